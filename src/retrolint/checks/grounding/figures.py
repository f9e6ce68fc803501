"""The numbers, dates and times of an answer, and which of them its source does not give."""

import re
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from retrolint.checks.analysis import Analysis
from retrolint.checks.grounding import date_support
from retrolint.checks.grounding.quantities import invented_numbers, stated_numbers
from retrolint.checks.grounding.reading import Reading
from retrolint.text import calendar
from retrolint.text.digits import digit_numbers
from retrolint.text.number import Number

Kind = Literal["number", "year", "date", "weekday", "time", "relative-date"]

_AFTER_AN_HOUR = re.compile(r":| ?(?:[ap]\.? ?m|h|o['’]c|uhr)", re.I)


class Figure(Struct, order=True, gc=False):
    start: int
    end: int
    kind: Kind
    is_given: bool = False


class Figures:
    def __init__(self, analysis: Analysis) -> None:
        self._reading = reading = analysis.part(Reading)
        self._source = reading.source
        self._verdicts: dict[object, bool] = {}
        self._known_weekdays: set[int | None] = set()  # of the dates that the source gives
        digits = list(digit_numbers(reading.text, reading.language))
        self.times = list(calendar.times(reading.text)) if any(map(self._may_be_a_time, digits)) else []
        moments = [*self._dates(digits), *self._times()]
        if not reading.vocabulary.isdisjoint(calendar.calendar_words(reading.language)):
            moments += [*self._named_dates(), *self._weekdays()]
        moments += self._relative_dates()
        taken = {position for moment in moments for position in range(moment.start, moment.end)}
        self.numbers = [number for number in stated_numbers(reading, digits) if number.start not in taken]
        self.starts = [moment.start for moment in moments] + [number.start for number in self.numbers]
        missing = [moment for moment in moments if not moment.is_given]
        invented = invented_numbers(reading, self.numbers)
        missing += (Figure(number.start, number.end, "year" if number.is_year else "number") for number in invented)
        self.invented = sorted(figure for figure in missing if not self._is_excused(figure))

    def _may_be_a_time(self, number: Number) -> bool:
        return number.value < 25 and bool(_AFTER_AN_HOUR.match(self._reading.text, number.end))

    def _is_excused(self, figure: Figure) -> bool:
        reading = self._reading
        sentence = reading.sentence_at(figure.start)
        if sentence not in self._verdicts:
            self._verdicts[sentence] = reading.is_copied(*sentence)
        return self._verdicts[sentence] or reading.allows(figure.start, figure.end)

    def _dates(self, digits: list[Number]) -> Iterator[Figure]:
        text = self._reading.text
        if any(number.kind == "code" or text.startswith(("-", "/"), number.end) for number in digits):
            yield from map(self._judged_date, calendar.numeric_dates(text))

    def _named_dates(self) -> Iterator[Figure]:
        reading = self._reading
        for word in calendar.months(reading.language).keys() & reading.vocabulary:
            for at in reading.find_all(word):
                if date := calendar.named_date_at(reading.text, reading.folded, at, reading.language):
                    yield self._judged_date(date)

    def _judged_date(self, date: calendar.Date) -> Figure:
        if date.days not in self._verdicts:
            self._verdicts[date.days] = date_support.supports_date(self._source, date)
            if self._verdicts[date.days]:
                self._known_weekdays.add(date_support.weekday_of(date.days[0]))
        return Figure(date.start, date.end, "date", self._verdicts[date.days])

    def _weekdays(self) -> Iterator[Figure]:
        reading = self._reading
        weekdays = calendar.weekdays(reading.language)
        for word in weekdays.keys() & reading.vocabulary:
            is_given = self._source.words.has(word) or weekdays[word] in self._known_weekdays
            is_given = is_given or date_support.supports_weekday(self._source, weekdays[word])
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
