"""Which numbers of an answer claim something, and which of those its source does not bear out."""

import re
from collections.abc import Iterator
from operator import attrgetter

from retrolint.checks.grounding import arithmetic
from retrolint.checks.grounding.counting import is_a_count, is_counted_otherwise
from retrolint.checks.grounding.number_support import supports_number, supports_roughly
from retrolint.checks.grounding.reading import Reading
from retrolint.checks.grounding.restated import is_restated
from retrolint.checks.grounding.rounding import Qualifier
from retrolint.text.folding import SPACE, key
from retrolint.text.han_numbers import han_numbers
from retrolint.text.number import Number
from retrolint.text.number_words import number_words, spelled_numbers
from retrolint.text.units import spellings

_QUALIFIERS: tuple[Qualifier, ...] = ("about", "above", "below")
_OPERATOR = re.compile(r"[=≈+×÷]|\d\)? ?[x*/] ?[$€£(]?\d|(?: - |% of )[$€£]?\d")
_SCORE = re.compile(r"(\d\d?)[-–](\d\d?)(?![\d%-]|[.,]\d)")
_IDIOM_CUES = frozenset(b"week 24 covid half out steps ways tips passages sources".split())
_IDIOM = re.compile(
    rb"(?:seven|7) days (?:a|of the|per) week|24 hours a day|24 7|covid 19|half time|out of (?:5|five|10|ten|100)\b"
    rb"|\d+ (?:steps|ways|tips|passages|sources)\b"
)
_YEAR_AND_DASH = re.compile(r"(?<=\d{4}[-–/])\d\d\b")
_COMPARATIVES = frozenset(b"higher lower bigger smaller larger cheaper faster slower longer shorter fewer".split())
_CALCULATION = 200  # characters on either side of its result


def stated_numbers(reading: Reading, digits: list[Number]) -> list[Number]:
    """Without the 12 of "B12", and without ways of speaking such as "one of them" and "First, drain the tank"."""
    text, folded = reading.text, reading.padded
    found = [number for number in digits if folded[number.start] == SPACE or not text[number.start - 1].isalpha()]
    spelled = spelled_numbers(text, reading.folded, reading.vocabulary, reading.language)
    claims = [number for number in (_as_meant(reading, each) for each in spelled) if _is_a_claim(reading, number)]
    for word in reading.vocabulary & reading.language.words("spans"):  # "a decade"
        starts = [at for at in reading.find_all(b"a " + word) if not text.endswith(("half ", "of "), 0, at)]
        claims += [Number(at, at + 2 + len(word), 1.0, unit=spellings()[word.decode()], spelled=True) for at in starts]
    if reading.is_foreign:
        # A sign on its own, such as 一, is as often part of a word.
        claims += [number for number in han_numbers(text) if number.end - number.start > 1 and number.value > 10]
    if claims:
        found = sorted(found + claims, key=attrgetter("start"))
    if found and not reading.vocabulary.isdisjoint(_IDIOM_CUES):
        found = [number for number in found if number.value > 100 or not _is_in_an_idiom(reading, number)]
    is_sport = not reading.vocabulary.isdisjoint(reading.language.words("results")) and not reading.source.has_fields
    return list(_with_scores(reading, found)) if is_sport else found


def _with_scores(reading: Reading, numbers: list[Number]) -> Iterator[Number]:
    """The score 3-1 is one figure, which a 3 here and a 1 there do not give."""
    end = 0
    for number in numbers:
        score = not number.unit and _SCORE.match(reading.text, number.start)
        if score and not reading.language.words("results").isdisjoint(
            reading.words_before(number.start, 5) + reading.words_after(score.end(), 2)
        ):
            end = score.end()
            yield Number(number.start, end, 0, kind="code")
        elif number.start >= end:
            yield number


def invented_numbers(reading: Reading, numbers: list[Number]) -> Iterator[Number]:
    verdicts: dict[object, bool] = {}
    given = []
    for number in numbers:
        written = reading.text[number.start : number.end], number.unit
        if not verdicts.get(written):
            verdicts[written] = _is_given(reading, number)
        given.append(verdicts[written])
    for index, number in enumerate(numbers):
        if not given[index]:
            nearby = range(max(index - arithmetic.OPERANDS, 0), min(index + 4, len(given)))
            restated = is_restated(reading, number, numbers[max(index - 1, 0) : index + 2])
            restated = restated or is_a_count(reading, number)
            given[index] = restated or _is_derived(reading, number, [numbers[at] for at in nearby if given[at]])
            if not given[index]:
                yield number


def _is_in_an_idiom(reading: Reading, number: Number) -> bool:
    idioms = _IDIOM.finditer(reading.folded, max(number.start - 7, 0), number.end + 18)
    return any(match.start() <= number.start < match.end() for match in idioms)


def _as_meant(reading: Reading, number: Number) -> Number:
    """ "A third goal" is no fraction."""
    if number.kind != "fraction" or number.unit or not reading.folded.startswith(b"a ", number.start):
        return number
    rank = number_words(reading.language).ordinals.get(reading.folded[number.start + 2 : number.end])
    noun = b"".join(reading.words_after(number.end, 1))
    if rank and reading.terms.term[noun] and reading.text.startswith(" ", number.end) and noun not in _COMPARATIVES:
        return Number(number.start + 2, number.end, rank, kind="ordinal", spelled=True)
    return number


def _is_a_claim(reading: Reading, number: Number) -> bool:
    text, lists = reading.text, reading.language.words
    if number.kind == "cardinal" and number.value <= 1:
        if number.unit:  # "a one-year deal", but not "one day"
            return text[number.end] == "-" or number.unit.name in ("week", "month", "year")
        return number.value == 1 and is_counted_otherwise(reading, number)
    before, after = reading.words_before(number.start, 1), reading.words_after(number.end, 2)
    if not number.unit and not lists("discourse").isdisjoint(after[: 2 if number.value < 6 else 0]):
        return False
    if reading.folded[number.start : number.end] in lists("number-homonyms"):
        return bool(after and reading.terms.term[after[0]]) and text[number.end] == " "
    if before == [b"and"] and number.value == 0.5:
        return False  # "an hour and a half"
    if (
        number.kind == "ordinal"
        and before
        and text[number.start].isupper()
        and text[number.end + 1 : number.end + 2].isupper()
    ):
        return False  # part of a name: "the Second World War"
    if number.kind == "ordinal":
        ranks_something = bool(after and text[number.end] in " -" and reading.terms.stem[after[0]])
        is_ranked = bool(before) and before[0] in lists("before-ranks")
        is_ranked = is_ranked and (number.value, before) != (1, [b"to"])  # "to first check the valve"
        return is_ranked and (number.value > 2 or (ranks_something and after[0] not in reading.language.stop_words))
    if number.kind == "fraction" and number.value < 0.5 and after and reading.terms.term[after[0]] and not number.unit:
        return False  # "a quarter final"
    if number.kind == "fraction" and text[number.start : number.end].isalpha():
        return number.value == 0.5 and before not in ([b"first"], [b"second"], [b"in"], [b"the"])
    return True


def _is_given(reading: Reading, number: Number) -> bool:
    source, text, end = reading.source, reading.text, number.end
    if number.kind == "code":
        parts = reading.folded[number.start : end].split()
        orders = [parts, parts[::-1]] if len(parts) == 2 else [parts]
        return any(source.folded.has(link.join(order)) for order in orders for link in (b" ", b"   ", b" to "))
    following = reading.folded[end + 1 : end + 24].partition(b" ")[0] if text.startswith(" ", end) else b""
    if supports_number(source, number, counted=reading.terms.term[following]):
        return True
    if number.value == 1 and number.unit and number.spelled:
        article = b"a " if text[number.start] in "oO" else b""  # "one year" for "a year"; "a decade" for "the decade"
        if source.folded.has(article + key(number.unit.name)):
            return True
    if number.value == 2 and number.spelled and not number.unit:
        return any(map(source.words.has, reading.language.words("pairs")))
    if number.value >= 1e6 and source.words.has(reading.folded[number.start : end] + b"s"):
        return True  # "a multi-billion industry"
    if _YEAR_AND_DASH.match(text, number.start):
        return bool(source.digits.find(b"%02d " % number.value) >= 0)  # the end of "2019-20"
    if number.is_year and re.search(
        rf"{number.value // 100:.0f}\d\d[-–/]{number.value % 100:02.0f}(?![\d/-])", source.text
    ):
        return True  # 1918 for "1914-18"
    sentence = reading.sentence_terms[reading.sentence_index(number.start)]
    topic = set() if reading.is_translation else reading.stems.intersection(sentence)
    return supports_roughly(source, number, _qualifiers(reading, number), topic)


def _qualifiers(reading: Reading, number: Number) -> frozenset[Qualifier]:
    before = reading.words_before(number.start, 3)
    found = {name for name in _QUALIFIERS if not reading.language.words(name).isdisjoint(before)}
    if _sign_before(reading, number) in ("~", "≈"):
        found.add("about")
    if reading.text.startswith("+", number.end):
        found.add("above")
    return frozenset(found)


def _sign_before(reading: Reading, number: Number) -> str:
    return reading.text[max(number.start - 3, 0) : number.start].rstrip()[-1:]


def _is_derived(reading: Reading, number: Number, operands: list[Number]) -> bool:
    if arithmetic.is_converted(number, operands):
        return True
    start, end = reading.sentence_at(number.start)
    start, end = max(start, number.start - _CALCULATION), min(end, number.end + _CALCULATION)
    is_formula = _OPERATOR.search(reading.text, start, end)
    is_constant = number.value in arithmetic.CONSTANTS or number.value == len(
        reading.text[start : number.start].split("+")
    )
    if is_formula and is_constant and _sign_before(reading, number) in tuple("x*/×÷("):
        return True
    is_shown = is_formula or not reading.language.words("arithmetic").isdisjoint(reading.folded[start:end].split())
    return bool(is_shown) and arithmetic.is_worked_out(number, operands, _qualifiers(reading, number))
