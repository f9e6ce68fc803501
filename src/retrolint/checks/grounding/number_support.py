"""Whether a source gives a number: by value, rounded, or in another unit."""

import math
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from retrolint.checks.grounding.rounding import Qualifier, conversion_range, honest_range
from retrolint.checks.grounding.source import Source
from retrolint.text.digits import digit_number_at
from retrolint.text.folding import key
from retrolint.text.han_numbers import han_numbers
from retrolint.text.languages import Language, language
from retrolint.text.number import Number
from retrolint.text.number_words import number_words, spelled_number_at
from retrolint.text.terms import terms
from retrolint.text.units import relatives

_MOST_HITS = 400  # of one search, so that a table of a million numbers costs no more than a page of them
_REACH = 70  # characters around a number that say what it counts
_VULGAR_FRACTION = re.compile("[¼½¾⅓⅔⅛⅜⅝⅞]")
_COUNTED = re.compile(r"[ -]([^\W\d_]{3,})")
_LABEL = re.compile(r"(?:\[|\n|^ |(?:passage|document|excerpt|source|chunk) ?#?)$", re.I)


def supports_number(source: Source, number: Number, counts_something: bool = False) -> bool:
    """Whether the source has the same value, however it is written."""
    for given in _candidates(source, number.readings):
        if _same_value(number, given) and not _counts_another_thing(source, number, given, counts_something):
            return True
    return False


def supports_roughly(source: Source, number: Number, qualifiers: frozenset[Qualifier], topic: set[bytes]) -> bool:
    """Some number of a long text is close to any other, so a rounded one must share a unit or a stem of `topic`."""
    if number.kind == "vague":
        return _has_magnitude(source, number.value)
    low, high = honest_range(number, qualifiers)
    for given in numbers_between(source, low, high, number.is_percent) if low < high else ():
        if (
            given.value != number.value
            and not _units_differ(number, given)
            and (given.is_year or number.kind != "decade")
        ):
            shares_unit = number.unit is not None and number.unit == given.unit
            if shares_unit or number.kind == "decade" or not topic or _shares_topic(source, given, topic):
                return True
    return _is_converted(source, number, qualifiers)


def _same_value(number: Number, given: Number) -> bool:
    if given.kind == "code" or (given.kind == "vague") != (number.kind == "vague") or _units_differ(number, given):
        return False
    if number.value == given.value:
        return True
    # 0.4 gives 40%, and a half gives 50%, but not 50.
    if given.kind == "fraction" or number.kind == "fraction":
        if given.is_percent or number.is_percent:
            return any(abs(own - other) < 0.7 for own in number.readings[-2:] for other in given.readings if own > 1)
        return not {number.value, *number.others}.isdisjoint({given.value, *given.others})
    return any(math.isclose(own, other) for own in number.readings for other in given.readings)


def _units_differ(number: Number, given: Number) -> bool:
    if number.unit is None or given.unit is None or number.unit == given.unit:
        return False
    return {number.unit.name, given.unit.name} != {"pound", "sterling"} and not (given.others or number.others)


def _counts_another_thing(source: Source, number: Number, given: Number, counts_something: bool) -> bool:
    """ "Three goals" does not give "three years", nor "Passage 3" either."""
    if not 0 < given.value < 100:
        return False
    if given.unit:
        return counts_something and not number.unit and given.unit.measures in ("time", "share", "money")
    text = source.text
    if given.value < 10 and text[given.end] in ":]" and _LABEL.search(text, max(given.start - 10, 0), given.start):
        return True
    if number.unit and number.unit.measures in ("time", "share") and (match := _COUNTED.match(text, given.end)):
        word = key(match[1])
        return bool(terms(source.language).term[word]) and word not in source.language.words("before-units")
    return False


def _shares_topic(source: Source, given: Number, topic: set[bytes]) -> bool:
    return not topic.isdisjoint(source.terms_around(given.start, given.end, _REACH)) or source.has_records


def _is_converted(source: Source, number: Number, qualifiers: frozenset[Qualifier]) -> bool:
    if number.unit is None:
        return False
    low, high = conversion_range(number, qualifiers)
    for unit in relatives(number.unit):
        bounds = number.unit.convert(low, unit), number.unit.convert(high, unit)
        if 0.05 < max(map(abs, bounds)) < 1e6:
            if any(given.unit == unit for given in numbers_between(source, *bounds)):
                return True
            if bounds[0] <= 1 <= bounds[1] and any(source.folded.has(a + key(unit.name)) for a in (b"a ", b"an ")):
                return True
    return False


def _has_magnitude(source: Source, least: float) -> bool:
    found = numbers_between(source, least / 2, least * 500)
    return any(not given.is_year for given in found)


def numbers_between(source: Source, low: float, high: float, is_percent: bool = False) -> Iterator[Number]:
    samples = _leads_between(low, high)
    for given in _candidates(source, samples):
        values = (given.value, *given.others, *([given.value * 100] if is_percent and not given.unit else ()))
        values += (given.value / 100,) if given.is_percent and high < 1 else ()
        if given.kind in ("cardinal", "fraction") and any(low <= value <= high for value in values):
            yield given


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


def _candidates(source: Source, values: tuple[float, ...]) -> Iterator[Number]:
    """The numbers of the source that start with the same digits or word as one of the values."""
    for needle in _needles(values, source.language):
        if needle in source.numbers_read:
            yield from source.numbers_read[needle]
            continue
        found = []
        for number in _read_hits(source, needle):
            found.append(number)
            yield number
        source.numbers_read[needle] = found
    if not source.text.isascii() and source.is_foreign:
        yield from islice(han_numbers(source.text), _MOST_HITS)
    if not source.text.isascii() and any(value * 24 % 1 < 0.01 < value % 1 for value in values):
        signs = (match.start() for match in _VULGAR_FRACTION.finditer(source.text))  # which the fold erases
        yield from filter(None, (digit_number_at(source.text, at, source.language) for at in signs))


def _read_hits(source: Source, needle: bytes) -> Iterator[Number]:
    is_digits = needle[1:2].isdigit()
    find = source.digits.find if is_digits else source.folded.find
    position = -1
    for _ in range(_MOST_HITS):
        if (position := find(needle, position + 1)) < 0:
            return
        if is_digits:
            number = digit_number_at(source.text, position + 1, source.language)
        else:
            tongue = source.language if needle.strip() in number_words(source.language).all else language("en")
            number = spelled_number_at(source.text, source.folded.bytes, position + 1, tongue)
        if number:
            yield number


@lru_cache(maxsize=1 << 14)
def _needles(values: tuple[float, ...], tongue: Language) -> tuple[bytes, ...]:
    """In the fold, 1,200 and 1.2 million both start with ` 1 2`, and 0.05 holds ` 05`."""
    exact, digits, spelled = [], [], []
    for value in map(abs, values):
        lead = (f"{value:.6e}".replace(".", "")).encode()
        first, second = lead[:1], lead[1:2]
        if value.is_integer() and value < 1e15:
            exact += [b" %d " % value, b" %s " % key(f"{value:,.0f}")]
        else:
            exact.append(b" " + key(f"{value:.10g}"))
        if value.is_integer() and value < 100 and len(values) == 1:
            digits += [b" 0%d " % value, b" 00%d " % value]
        else:
            digits += [b" " + first + second, b" %s %s" % (first, second), b" 0" + first, b" 00" + first]
            digits += [b" %s " % first] if second == b"0" else []
        if value % 1 > 0 and value < 100:
            digits += [b" %d " % value, b" 1 ", b" 2 3 ", b" 3 4 "] if value * 12 % 1 < 0.01 else []
        spelled += _leading_words(value, tongue)
    return tuple(dict.fromkeys(exact + spelled + digits))


def _leading_words(value: float, tongue: Language) -> list[bytes]:
    leads = {value, value / 100, value / 2}  # 50% may be "half", and 24 "two dozen"
    leads |= {1 / 3} if 32 < value < 34 or 66 < value < 68 or 0.6 < value < 0.7 else set()
    leads |= {0.25} if value in (75, 0.75) else {0.5} if value % 1 == 0.5 or value == 5e5 else set()
    leads.discard(value / 2 if value != 24 else -1)
    while value >= 1000:
        leads.add(1000 ** int(math.log(value, 1000) + 1e-9))
        value /= 1000
    leads |= {
        value // 1,
        value // 10 * 10 if value >= 20 else -1,
        100 if value >= 100 else -1,
        value // 100 * 100 or -1,
    }
    tables = {number_words(tongue), number_words(language("en"))}
    return sorted({b" %s " % word for table in tables for lead in leads for word in table.by_value.get(lead, ())})
