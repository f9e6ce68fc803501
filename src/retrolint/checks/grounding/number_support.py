"""Whether a source gives a number: by value, rounded, or in another unit."""

import math
import re

from retrolint.checks.grounding.number_search import candidates, numbers_between
from retrolint.checks.grounding.rounding import Qualifier, conversion_range, honest_range
from retrolint.checks.grounding.source import Source
from retrolint.text.calendar import months
from retrolint.text.folding import key
from retrolint.text.number import Number
from retrolint.text.terms import terms
from retrolint.text.units import relatives

_REACH = 70  # characters around a number that say what it counts
_BESIDE = 40
_COUNTED = re.compile(r"[ -]([^\W\d_]{3,})")
_LABEL = re.compile(r"(?:\[|\n|^ |(?:passage|document|excerpt|source|chunk) ?#?)$", re.I)


def supports_number(source: Source, number: Number, counted: bytes = b"") -> bool:
    """Whether the source has the same value, however it is written. `counted` is the stem of the word after it."""
    is_plain = len(readings := number.readings) == 1
    for given in candidates(source, readings):
        # In a table, nearly every candidate is a bare number of another value.
        is_bare = is_plain and given.kind == "cardinal" and not (given.unit or given.others)
        if is_bare and not math.isclose(number.value, given.value):
            continue
        if _same_value(number, given) and not _counts_another_thing(source, number, given, counted):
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


def _counts_another_thing(source: Source, number: Number, given: Number, counted: bytes) -> bool:
    """ "Three goals" does not give "three years", nor "Passage 3" either."""
    if not 0 < given.value < 100:
        return False
    if given.unit:
        return bool(counted) and not number.unit and given.unit.measures in ("time", "share", "money")
    text = source.text
    if given.value < 10 and text[given.end] in ":]" and _LABEL.search(text, max(given.start - 10, 0), given.start):
        return True
    if number.kind == "ordinal" and given.kind != "ordinal" and counted and not source.has_records:
        return counted not in source.terms_around(given.start, given.end, _BESIDE)  # "a third robot", "three reactors"
    if number.unit is None or number.unit.measures not in ("time", "share"):
        return False
    if match := _COUNTED.match(text, given.end):
        word = key(match[1])
        if terms(source.language).term[word]:
            return word not in source.language.words("before-units")
    return _is_no_amount(source, given)


def _is_no_amount(source: Source, given: Number) -> bool:
    """The 10 of "April 10" and the "two" of "two of them" give no number of years."""
    fold = source.folded.bytes
    before, after = fold[max(given.start - 12, 0) : given.start].split(), fold[given.end : given.end + 12].split()
    if given.spelled:
        return after[:1] == [b"of"] or (given.value == 1 and source.language.words("joiners").isdisjoint(after[:1]))
    return not source.has_records and not months(source.language).keys().isdisjoint(before[-1:] + after[:1])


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
