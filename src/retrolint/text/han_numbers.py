"""Numbers written in Chinese characters."""

import re
from collections.abc import Iterator

from retrolint.text.number import Number

_DIGITS = dict(zip("零一二三四五六七八九", range(10), strict=True)) | {"〇": 0, "两": 2, "兩": 2}
_PLACES = {"十": 10, "百": 100, "千": 1000}
_GROUPS = {"万": 10**4, "萬": 10**4, "亿": 10**8, "億": 10**8}
_NUMERAL = re.compile(f"[{''.join(_DIGITS)}十][{''.join([*_DIGITS, *_PLACES, *_GROUPS])}]{{0,24}}")


def han_numbers(text: str) -> Iterator[Number]:
    for match in _NUMERAL.finditer(text):
        yield Number(match.start(), match.end(), float(_value(match[0])), spelled=True)


def _value(numeral: str) -> int:
    total = group = digits = 0
    for sign in numeral:
        if sign in _DIGITS:
            digits = digits * 10 + _DIGITS[sign]  # a year is written digit by digit
        elif sign in _PLACES:
            group, digits = group + (digits or 1) * _PLACES[sign], 0
        else:
            total, group, digits = total + (group + digits) * _GROUPS[sign], 0, 0
    return total + group + digits
