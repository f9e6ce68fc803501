"""Whether a source gives a date, a weekday or a time of day."""

import datetime
import re
from collections.abc import Iterator
from functools import cache
from itertools import islice

from retrolint.checks.grounding.source import Source
from retrolint.text import calendar
from retrolint.text.calendar import Date, Day, Time
from retrolint.text.languages import CODES, Language, language

_WEEKDAY_RANGE = re.compile(
    rb" (mon|tue|wed|thu|fri|sat|sun)[a-z]* +(?:to |through |thru )?(mon|tue|wed|thu|fri|sat|sun)"
)
_SHORT_WEEKDAYS = (b"mon", b"tue", b"wed", b"thu", b"fri", b"sat", b"sun")
_ISO_DATE = re.compile(r"-(?<=\d{4}-)\d\d-\d\d")


def supports_date(source: Source, date: Date) -> bool:
    return any(_has_day(source, day) for day in date.days)


def supports_time(source: Source, time: Time) -> bool:
    for minutes in time.minutes:
        hour, minute = divmod(minutes, 60)
        for written in dict.fromkeys((hour, hour % 12 or 12, hour or 24)):
            for position in source.digit_starts(b" %d " % written, b" 0%d " % written):
                given = calendar.time_at(source.text, position)
                if given and minutes in given.minutes:
                    return True
                if not given and not minute and source.text.endswith((" at ", " until ", " by ", "-"), 0, position):
                    return True
        if not minute and source.words.has(b"%d%s" % (hour % 12 or 12, b"am" if hour < 12 else b"pm")):
            return True
        if source.digits.find(b" %02d%02d " % (hour, minute)) >= 0 and hour < 10:
            return True
        named = [word for word, value in source.language.values("clock").items() if value * 60 == minutes]
        if any(map(source.words.has, named)):
            return True
    return False


def supports_weekday(source: Source, weekday: int) -> bool:
    for tongue in _languages(source):
        if any(source.words.has(word) for word, day in calendar.weekdays(tongue).items() if day == weekday):
            return True
    short = _SHORT_WEEKDAYS[weekday]
    if any(source.text[at].isupper() and len(source.folded.word_at(at)) < 6 for at in source.folded.starts(short)):
        return True
    for match in _WEEKDAY_RANGE.finditer(source.folded.bytes):
        first, last = map(_SHORT_WEEKDAYS.index, match.groups())
        if (weekday - first) % 7 <= (last - first) % 7 and "," not in source.text[match.start() + 1 : match.end()]:
            return True
    if source.words.has(b"weekends" if weekday > 4 else b"weekdays"):
        return True
    dates = (calendar.numeric_date_around(source.text, match.start()) for match in _ISO_DATE.finditer(source.text))
    return any(weekday_of(date.days[0]) == weekday for date in islice(filter(None, dates), source.MOST_HITS))


def weekday_of(day: Day) -> int | None:
    try:
        return datetime.date(day[0] or 0, day[1] or 0, day[2] or 0).weekday()
    except ValueError:
        return None


def _has_day(source: Source, wanted: Day) -> bool:
    year, month, day = wanted
    if year and month and day and source.digits.find(b" %d%02d%02d" % (year, month, day)) >= 0:
        return True
    for given_year, _, given_day in _days_in(source, month or 0, day):
        # A text gives the year once, and then leaves it out.
        same_year = year in (None, given_year) or (
            given_year is None and source.digits.find(b" %d " % (year or 0)) >= 0
        )
        if same_year and day in (None, given_day):
            return True
    return False


def _days_in(source: Source, month: int, day: int | None = None) -> Iterator[Day]:
    folded = source.folded
    for tongue in _languages(source):
        for word in _month_names(tongue)[month]:
            for start in islice(folded.starts(word + b" "), source.MOST_HITS):
                if date := calendar.named_date_at(source.text, folded.bytes, start, tongue, lenient=True):
                    yield from date.days
                    yield from _rest_of_range(source.text, date)
    pairs = [b" %02d %02d " % (month, day), b" %02d %02d " % (day, month)] if day else [b" %02d " % month]
    pairs += [b" %d %d " % (month, day), b" %d %d " % (day, month)] if day else [b" %d " % month]
    for position in source.digit_starts(*pairs):
        if date := calendar.numeric_date_around(source.text, position):
            yield from (given for given in date.days if given[1] == month)
        elif day and source.text[position : position + 3].count("/"):
            yield None, month, day
        elif not day and re.search(r"(?<!\d)(?:19|20)\d\d-$", source.text[max(position - 6, 0) : position]):
            yield int(source.text[position - 5 : position - 1]), month, None


def _rest_of_range(text: str, date: Date) -> Iterator[Day]:
    """The other end of "March 3-5" and of "3 to 5 March"."""
    year, month, _ = date.days[0]
    after = re.match(r" ?(?:-|–|to|and) ?(\d\d?)\b", text[date.end : date.end + 9])
    before = re.search(r"\b(\d\d?)\w{0,2} ?(?:-|–|to|and) ?$", text[max(date.start - 10, 0) : date.start])
    return ((year, month, int(match[1])) for match in (after, before) if match)


def _languages(source: Source) -> Iterator[Language]:
    yield source.language
    yield from (language(code) for code in CODES if code in source.languages and code != source.language.code)


@cache
def _month_names(tongue: Language) -> dict[int, list[bytes]]:
    names = calendar.months(tongue)
    return {month: sorted((word for word in names if names[word] == month), key=len)[::-1] for month in range(13)}
