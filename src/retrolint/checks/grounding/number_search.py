"""Finds the numbers of a source that may have some value, without reading the others."""

import math
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from retrolint.checks.grounding.source import Source
from retrolint.text.digits import digit_number_at
from retrolint.text.folding import key
from retrolint.text.han_numbers import han_numbers
from retrolint.text.languages import Language, language
from retrolint.text.number import Number
from retrolint.text.number_words import number_words, spelled_number_at

_DIGITS = frozenset(b"0123456789")
_VULGAR_FRACTION = re.compile("[¼½¾⅓⅔⅛⅜⅝⅞]")


def candidates(source: Source, values: tuple[float, ...]) -> Iterator[Number]:
    """The numbers that start with the same digits or word as one of the values, likeliest first."""
    # The exact needles mostly settle the question, so the others are worked out only when they do not.
    for needles in _exact_needles, _other_needles:
        for needle in needles(values, source.language):
            if needle in source.numbers_read:
                yield from source.numbers_read[needle]
                continue
            find = source.digits.find if needle[1] in _DIGITS else source.folded.find
            found: list[Number] = []
            at, hits = find(needle), 0
            while at >= 0 and hits < source.MOST_HITS:
                if number := _number_at(source, at + 1, needle):
                    found.append(number)
                    yield number
                at, hits = find(needle, at + 1), hits + 1
            source.numbers_read[needle] = found
    if not source.text.isascii():
        yield from islice(_erased_by_folding(source, values), source.MOST_HITS)


def numbers_between(source: Source, low: float, high: float, is_percent: bool = False) -> Iterator[Number]:
    for given in candidates(source, _leads_between(low, high)):
        if not (low <= given.value <= high or given.others or given.unit or is_percent):
            continue
        values = [given.value, *given.others]
        if is_percent and not given.unit:
            values.append(given.value * 100)
        if given.is_percent and high < 1:
            values.append(given.value / 100)
        if given.kind in ("cardinal", "fraction") and [value for value in values if low <= value <= high]:
            yield given


@lru_cache(maxsize=1 << 12)
def _leads_between(low: float, high: float) -> tuple[float, ...]:
    """A value for each pair of leading digits that the numbers of a range start with."""
    least, most = sorted((abs(low), abs(high)))
    value = max(least if low * high > 0 else 0, most / 10, 1e-9)
    found: list[float] = []
    while value <= most and len(found) < 100:
        place = 10.0 ** (math.floor(math.log10(value)) - 1)
        found.append(round(math.floor(value / place + 1e-9) * place, 12))
        value = found[-1] + place * 1.001
    return (*found, most)


def _number_at(source: Source, position: int, needle: bytes) -> Number | None:
    if needle[1] in _DIGITS:
        return digit_number_at(source.text, position, source.language)
    tongue = source.language if needle.strip() in number_words(source.language).all else language("en")
    return spelled_number_at(source.text, source.folded.bytes, position, tongue)


def _erased_by_folding(source: Source, values: tuple[float, ...]) -> Iterator[Number]:
    if any(map(_is_simple_fraction, values)):
        signs = _VULGAR_FRACTION.finditer(source.text)
        yield from filter(None, (digit_number_at(source.text, sign.start(), source.language) for sign in signs))
    if source.is_foreign:
        yield from han_numbers(source.text)


def _is_simple_fraction(value: float) -> bool:
    return value * 24 % 1 < 0.01 < value % 1


@lru_cache(maxsize=1 << 14)
def _exact_needles(values: tuple[float, ...], _: Language) -> tuple[bytes, ...]:
    return tuple(dict.fromkeys(needle for value in values for needle in _written(float(abs(value)))))


@lru_cache(maxsize=1 << 14)
def _other_needles(values: tuple[float, ...], tongue: Language) -> tuple[bytes, ...]:
    sizes, tables = [float(abs(value)) for value in values], (number_words(tongue), number_words(language("en")))
    leads = [lead for size in sizes for lead in _leading_word_values(size)]
    spelled = [b" %s " % word for table in tables for lead in leads for word in table.by_value.get(lead, ())]
    rough = [needle for size in sizes for needle in _leading_digits(size, is_exact=len(values) == 1)]
    exact = set(_exact_needles(values, tongue))
    return tuple(needle for needle in dict.fromkeys(spelled + rough) if needle not in exact)


def _written(value: float) -> list[bytes]:
    if value.is_integer() and value < 1e15:
        return [b" %d " % value, b" %s " % f"{value:,.0f}".replace(",", " ").encode()]
    return [b" " + key(f"{value:.10g}")]


def _leading_digits(value: float, is_exact: bool) -> list[bytes]:
    """In the fold, 1,200 and 1.2 million both start with ` 1 2`, and 0.05 holds ` 05`."""
    if is_exact and value.is_integer() and value < 100:
        return [b" 0%d " % value, b" 00%d " % value]
    first, second = (digit.encode() for digit in f"{value:.6e}"[:3:2])
    needles = [b" " + first + second, b" %s %s" % (first, second), b" 0" + first, b" 00" + first]
    if second == b"0":
        needles.append(b" %s " % first)
    if value < 100 and _is_simple_fraction(value):
        needles += [b" %d " % value, b" 1 ", b" 2 3 ", b" 3 4 "]
    return needles


def _leading_word_values(value: float) -> list[float]:
    """What the first word may be worth, were the value spelled out: 20 for 25, and a half for 50%."""
    share = value / 100 if value > 1 else value
    leads = [value, value / 100]
    leads += [part for part in (1 / 3, 1 / 4) if abs(share / part - round(share / part)) < 0.04 and share < 1]
    leads += [0.5] * (value % 1 == 0.5 or value == 5e5) + [12] * (value == 24)  # half a million, two dozen
    leads += [value // 100] * (1100 <= value < 2100)  # fifteen hundred, nineteen ten
    while value >= 1000:
        leads.append(1000 ** int(math.log(value, 1000) + 1e-9))
        value /= 1000
    leads += [value // 10 * 10] * (value >= 20) + [100, value // 100, value // 100 * 100] * (value >= 100)
    return [*leads, value // 1]
