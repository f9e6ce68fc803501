"""The numbers, dates and times of an answer, sorted into those that its source gives and those that it does not."""

import re
from collections.abc import Iterator
from operator import attrgetter
from typing import Literal, NamedTuple

from retrolint.checks.analysis import Analysis
from retrolint.checks.grounding import arithmetic, date_support
from retrolint.checks.grounding.number_support import Qualifier, supports_number, supports_roughly
from retrolint.checks.grounding.reading import Reading
from retrolint.text import calendar
from retrolint.text.digits import digit_numbers
from retrolint.text.number import Number
from retrolint.text.number_words import spelled_numbers

Kind = Literal["number", "year", "date", "weekday", "time", "relative-date"]

_QUALIFIERS: tuple[Qualifier, ...] = ("about", "above", "below")
_OPERATOR = re.compile(r"[=≈+×÷]|\d\)? ?[x*/] ?[$€£(]?\d| - [$€£]?\d")
_IDIOM = re.compile(
    rb"(?:seven|7) days (?:a|of the|per) week|24 hours a day|24 7|covid 19|half time|out of (?:5|five|10|ten|100)\b"
)


class Figure(NamedTuple):
    start: int
    end: int
    kind: Kind
    is_given: bool


class Figures:
    def __init__(self, analysis: Analysis) -> None:
        self._reading = reading = analysis.part(Reading)
        self._source = reading.source
        self._verdicts: dict[object, bool] = {}
        digits = list(digit_numbers(reading.text, reading.language))
        self.times = list(calendar.times(reading.text)) if digits else []
        self.all = [*self._dates(bool(digits)), *self._weekdays(), *self._times(), *self._relative_dates()]
        taken = bytearray(len(reading.text))
        for figure in self.all:
            taken[figure.start : figure.end] = b"\1" * (figure.end - figure.start)
        spelled = spelled_numbers(reading.text, reading.folded, reading.vocabulary, reading.language)
        self.numbers = [n for n in (*digits, *spelled) if not taken[n.start] and self._is_a_claim(n)]
        self.numbers.sort(key=attrgetter("start"))
        self.all += self._judged_numbers()
        self.all.sort()
        self.invented = [figure for figure in self.all if not figure.is_given and not self._is_allowed(figure)]

    def _is_allowed(self, figure: Figure) -> bool:
        reading = self._reading
        return reading.allows(figure.start, figure.end) or reading.is_copied(*reading.sentence_at(figure.start))

    def _dates(self, has_digits: bool) -> Iterator[Figure]:
        reading = self._reading
        dates = list(calendar.numeric_dates(reading.text)) if has_digits else []
        for word in reading.vocabulary.intersection(calendar.months(reading.language)):
            found = (
                calendar.named_date_at(reading.text, reading.folded, at, reading.language)
                for at in reading.find_all(word)
            )
            dates += filter(None, found)
        for date in dates:
            if date.days not in self._verdicts:
                self._verdicts[date.days] = date_support.supports_date(self._source, date)
            is_given = self._verdicts[date.days] or self._is_in_a_name(date.start, date.end)
            yield Figure(date.start, date.end, "date", is_given)

    def _is_in_a_name(self, start: int, end: int) -> bool:
        """Theresa May and April Jones."""
        word = self._reading.folded[start:end]
        return word.isalpha() and any(self._source.text[at].isupper() for at in self._source.folded.starts(word + b" "))

    def _weekdays(self) -> Iterator[Figure]:
        reading = self._reading
        weekdays = calendar.weekdays(reading.language)
        for word in reading.vocabulary.intersection(weekdays):
            is_given = self._source.words.has(word) or date_support.supports_weekday(self._source, weekdays[word])
            yield from (Figure(at, at + len(word), "weekday", is_given) for at in reading.find_all(word))

    def _times(self) -> Iterator[Figure]:
        for time in self.times:
            if time.minutes not in self._verdicts:
                literal = self._reading.folded[time.start : time.end].strip()
                is_given = self._source.folded.has(literal) or date_support.supports_time(self._source, time)
                self._verdicts[time.minutes] = is_given
            yield Figure(time.start, time.end, "time", self._verdicts[time.minutes])

    def _relative_dates(self) -> Iterator[Figure]:
        reading = self._reading
        if reading.vocabulary.isdisjoint(reading.language.words("relative-cues")) or reading.is_translation:
            return
        for match in reading.language.pattern("relative-dates").finditer(reading.padded):
            start, end = match.start(), match.end() - 2
            if reading.words_before(start, 1) != [b"the"]:
                yield Figure(start, end, "relative-date", self._source.folded.has(match[0].strip()))

    def _is_a_claim(self, number: Number) -> bool:
        """Not part of a name, as in "B12", nor a way of speaking, as in "one of them" and "First, drain the tank"."""
        reading = self._reading
        text, start = reading.text, number.start
        if not number.spelled and start and text[start - 1].isalpha() and reading.folded[start - 1] != 32:
            return False
        if number.value in (0.5, 5, 7, 10, 19, 24, 100) and _IDIOM.search(
            reading.folded, max(start - 7, 0), number.end + 18
        ):
            return False
        if not number.spelled:
            return True
        before, after = reading.words_before(start, 1), reading.words_after(number.end, 2)
        if reading.language.words("discourse").intersection(after) and not number.unit:
            return False
        counts = bool(after and text[number.end] in " -" and reading.terms.term[after[0]])
        is_one_word = text[start : number.end].isalpha()
        if number.kind == "ordinal":
            is_ranked = bool(before) and before[0] in reading.language.words("before-ranks")
            return is_ranked and (counts or number.value > 2)
        if number.kind == "fraction":
            return not is_one_word or (number.value == 0.5 and before not in ([b"first"], [b"second"], [b"in"]))
        return number.value > 1 or (number.unit is not None and text[number.end] == "-")

    def _judged_numbers(self) -> Iterator[Figure]:
        given = [self._is_given(number) for number in self.numbers]
        for index, number in enumerate(self.numbers):
            if not given[index]:
                nearby = range(max(index - arithmetic.OPERANDS, 0), min(index + 4, len(given)))
                given[index] = self._is_derived(number, [self.numbers[at] for at in nearby if given[at]])
            is_year = number.end - number.start == 4 and 1000 <= number.value <= 2100 and not number.unit
            yield Figure(number.start, number.end, "year" if is_year else "number", given[index])

    def _is_given(self, number: Number) -> bool:
        reading, source = self._reading, self._source
        written = reading.text[number.start : number.end]
        if number.kind == "code":
            return source.folded.find(b" %s " % reading.folded[number.start : number.end]) >= 0
        if (written, number.unit) in self._verdicts:
            return True
        following = reading.folded[number.end + 1 : number.end + 24].split(b" ", 1)[0]
        counts = reading.text[number.end : number.end + 1] == " " and bool(reading.terms.term[following])
        is_given = supports_number(source, number, counts) or self._is_roughly_given(number)
        if is_given:
            self._verdicts[written, number.unit] = True
        return is_given

    def _is_roughly_given(self, number: Number) -> bool:
        reading, source = self._reading, self._source
        if number.value == 2 and number.spelled and not number.unit:
            if any(map(source.words.has, reading.language.words("pairs"))):
                return True
        if number.value >= 1e6 and source.words.has(reading.folded[number.start : number.end] + b"s"):
            return True  # "a multi-billion industry"
        if number.value < 100 and re.fullmatch(r"\d{4}[-–/]", reading.text[max(number.start - 5, 0) : number.start]):
            return source.digits.find(b"%02d " % number.value) >= 0  # the end of "2019-20"
        topic = set() if reading.is_translation else reading.stems_in(*reading.sentence_at(number.start))
        return supports_roughly(source, number, self._qualifiers(number), topic)

    def _qualifiers(self, number: Number) -> frozenset[Qualifier]:
        reading = self._reading
        before = reading.words_before(number.start, 3)
        found = {name for name in _QUALIFIERS if reading.language.words(name).intersection(before)}
        if reading.text[max(number.start - 2, 0) : number.start].strip()[-1:] in ("~", "≈"):
            found.add("about")
        if reading.text.startswith("+", number.end):
            found.add("above")
        return frozenset(found)

    def _is_derived(self, number: Number, operands: list[Number]) -> bool:
        reading = self._reading
        if arithmetic.is_converted(number, operands):
            return True
        start, end = reading.sentence_at(number.start)
        start, end = max(start, number.start - 200), min(end, number.end + 200)
        is_formula = _OPERATOR.search(reading.text, start, end)
        if is_formula and number.value in arithmetic.CONSTANTS:
            if reading.text[max(number.start - 3, 0) : number.start].strip()[-1:] in tuple("x*/×÷("):
                return True
        is_shown = is_formula or reading.language.words("arithmetic").intersection(reading.folded[start:end].split())
        return bool(is_shown) and arithmetic.is_worked_out(number, operands, self._qualifiers(number))
