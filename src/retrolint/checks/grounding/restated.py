"""Numbers that say what the source says in another form: a ratio, a period, a sum of units, or a signed change."""

import re

from msgspec.structs import replace

from retrolint.checks.grounding.date_support import supports_time
from retrolint.checks.grounding.number_search import numbers_between
from retrolint.checks.grounding.number_support import supports_number, supports_roughly
from retrolint.checks.grounding.reading import Reading
from retrolint.text.calendar import Time
from retrolint.text.number import Number
from retrolint.text.number_words import number_words

_RATIO = re.compile(rb" (\w{1,5}) (?:in|out of)(?: every)? (\w{1,7}) ")
_REACH = 40  # characters


def is_restated(reading: Reading, number: Number, neighbours: list[Number]) -> bool:
    return number.kind != "code" and (
        _has_the_other_sign(reading, number)
        or _is_a_ratio(reading, number)
        or _is_a_century(reading, number)
        or _is_a_decade(reading, number)
        or _is_an_hour(reading, number)
        or any(_adds_up(reading, number, other) for other in neighbours if other is not number)
    )


def _has_the_other_sign(reading: Reading, number: Number) -> bool:
    """One text has "-3%", and the other "fell by 3%"."""
    falls, source = reading.language.words("falls"), reading.source
    if number.value > 0:
        is_a_fall = not falls.isdisjoint(reading.words_before(number.start, 6) + reading.words_after(number.end, 3))
        return is_a_fall and supports_number(source, replace(number, value=-number.value, others=()))
    return any(
        not falls.isdisjoint(source.folded.bytes[max(given.start - _REACH, 0) : given.end + _REACH].split())
        for given in numbers_between(source, -number.value, -number.value)
    )


def _is_a_ratio(reading: Reading, number: Number) -> bool:
    """One text has "one in five", and the other "20%"."""
    source = reading.source
    if number.is_percent:
        hits = [hit for word in (b" one in ", b" out of ", b" 1 in ", b" in ten ") for hit in source.folded.hits(word)]
        found = (_RATIO.search(source.folded.bytes, max(hit - 6, 0), hit + 24) for hit in hits[:50])
        return any(abs(_percentage(reading, match) - number.value) < 1 for match in found if match)
    for match in _RATIO.finditer(reading.padded, max(number.start - 20, 0), number.end + 24):
        if match.start() <= number.start < match.end() - 2 and (share := _percentage(reading, match)) > 0:
            return any(given.is_percent for given in numbers_between(source, share * 0.93, share * 1.07))
    return False


def _percentage(reading: Reading, ratio: re.Match[bytes]) -> float:
    cardinals = number_words(reading.language).cardinals
    part, whole = (float(word) if word.isdigit() else cardinals.get(word, 0) for word in ratio.groups())
    return 100 * part / whole if 0 < part < whole else -100


def _is_a_century(reading: Reading, number: Number) -> bool:
    if number.kind != "ordinal" or reading.words_after(number.end, 1) != [b"century"]:
        return False
    years = numbers_between(reading.source, number.value * 100 - 100, number.value * 100 - 1)
    return any(given.is_year for given in years)


def _is_a_decade(reading: Reading, number: Number) -> bool:
    """One text has "the 1960s", and the other "the '60s" or "the sixties"."""
    if number.kind != "decade":
        return False
    tens, source = number.value % 100, reading.source
    spelled = [word[:-1] + b"ies" for word in number_words(reading.language).by_value.get(tens, ())]
    written = [b"%ds" % tens, b"19%ds" % tens, *spelled]
    return any(map(source.words.has, written)) or (
        number.value < 100 and any(numbers_between(source, 1900 + tens, 1909 + tens))
    )


def _is_an_hour(reading: Reading, number: Number) -> bool:
    if reading.words_after(number.end, 2) != [b"o", b"clock"] or not 0 < number.value <= 12:
        return False
    minutes = int(number.value) % 12 * 60
    return supports_time(reading.source, Time(number.start, number.end, (minutes, minutes + 720)))


def _adds_up(reading: Reading, number: Number, other: Number) -> bool:
    """One text has "2 hours and 15 minutes", and the other "135 minutes"."""
    first, second = sorted((number, other), key=lambda each: each.start)
    if not (first.unit and second.unit and first.unit.measures == second.unit.measures):
        return False
    if first.unit.factor <= second.unit.factor or second.start - first.end > 14 or not second.unit.factor:
        return False
    total = replace(second, value=first.unit.convert(first.value, second.unit) + second.value)
    return supports_number(reading.source, total) or supports_roughly(reading.source, total, frozenset(), set())
