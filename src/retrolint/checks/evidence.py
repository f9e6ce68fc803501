"""The text that the model was given which comes nearest to a finding."""

import re
from bisect import bisect_right
from collections import Counter
from functools import cached_property
from itertools import accumulate, islice

from retrolint.model.exchange import Exchange
from retrolint.model.finding import Finding, Passage
from retrolint.text import calendar
from retrolint.text.digits import digit_numbers
from retrolint.text.folding import SPACE, Folded, fold
from retrolint.text.languages import Language, language_of
from retrolint.text.number_words import spelled_numbers
from retrolint.text.sentences import Span, sentences
from retrolint.text.terms import terms

_MARGIN = 100  # characters of excerpt on either side
_WINDOW = 160  # characters within which hits count as one place
_REACH = 300  # how far a sentence is followed from a point in it
_MOST_STEMS = 14
_MOST_HITS = 12  # of one stem; a commoner one locates nothing
_SEPARATOR = "\n"
_WORD = re.compile(rb"[^ ]+")
_TIME = re.compile(r"\b\d\d?(?::\d\d?){1,2}(?: ?[ap]\.?m\b)?|\b\d\d? ?[ap]\.?m\b", re.I)
_MARKER = re.compile(r"\[\d\d?\]|\b\d\d?(?::|\. |  )(?=\d?\.? ?[A-Z])|(?<=:)\d\.? +(?=[A-Z])")


def nearest(exchange: Exchange, finding: Finding) -> Passage | None:
    """What `look_for` or the flagged text matches, else the most similar sentence, or for a number the number in it."""
    if finding.start is None or finding.end is None or not exchange.answer:
        return None
    given = _given(exchange)
    look_for = finding.evidence.get("look_for")
    start, end = _sentence_around(exchange.answer, finding.start, finding.end)
    if look_for and (found := given.literal(str(look_for), exchange.answer[start:end])):
        return given.passage(found)
    is_number = finding.rule == "grounding/number"
    if not is_number and (found := given.literal(finding.text or "", exchange.answer[start:end])):
        return given.passage(found)
    flagged_alone = finding.end - finding.start > 30
    sentence = given.most_similar((finding.text or "") if flagged_alone else exchange.answer[start:end])
    if is_number and (found := given.figure_like(finding, exchange.answer, sentence)):
        return given.passage(found)
    return given.passage(sentence) if sentence else None


class _Given:
    """The supporting contexts and the question, joined. Spans index `folded.text`."""

    def __init__(self, exchange: Exchange) -> None:
        self.exchange = exchange
        self._parts: list[tuple[int | None, str]] = [
            (index, context.text) for index, context in enumerate(exchange.contexts) if context.supports
        ]
        self._parts.append((None, exchange.question or ""))
        self._starts = list(accumulate((len(text) + len(_SEPARATOR) for _, text in self._parts), initial=1))
        self.folded = Folded(_SEPARATOR.join(text for _, text in self._parts))
        self._similar: dict[str, Span | None] = {}

    @cached_property
    def language(self) -> Language:
        return language_of((self.exchange.answer or "")[:300])

    def literal(self, text: str, sentence: str) -> Span | None:
        """Of several occurrences, the one closest to where the answer's sentence came from."""
        needle = fold(text).strip()
        starts = list(islice(self.folded.starts(needle + b" "), _MOST_HITS * 4)) if needle else []
        if not starts:
            return None
        similar = self.most_similar(sentence) if len(starts) > 1 else None
        start = min(starts, key=lambda at: abs(at - sum(similar) // 2)) if similar else starts[0]
        return start, start + len(needle)

    def most_similar(self, text: str) -> Span | None:
        if text not in self._similar:
            self._similar[text] = self._densest(text)
        return self._similar[text]

    def _densest(self, text: str) -> Span | None:
        """The sentence in which the most of a text's rarer stems meet. Of a record or a table, only that stretch."""
        table = terms(self.language)
        stems = dict.fromkeys(filter(None, map(table.term.__getitem__, fold(text).split())))
        scores: Counter[int] = Counter()
        places: dict[int, list[int]] = {}
        for stem in islice(stems, _MOST_STEMS):
            hits = list(islice(self.folded.hits(table.prefix[stem]), _MOST_HITS))
            windows = {(hit + shift) // _WINDOW * 2 + bool(shift): hit for hit in hits for shift in (0, _WINDOW // 2)}
            for window, hit in windows.items():
                is_asked = hit >= self._starts[-2] and len(self._parts) > 1  # a question is poor evidence
                scores[window] += (2 * _MOST_HITS - len(hits)) // (4 if is_asked else 1)
                places.setdefault(window, []).append(hit + 1)
        if not scores:
            return None
        hits = sorted(places[max(scores, key=scores.__getitem__)])
        middle = hits[len(hits) // 2]
        start, end = _sentence_around(self.folded.text, middle, middle + 1)
        if end - start > _REACH:
            return hits[0], self.folded.bytes.find(SPACE, hits[-1])
        return start, end

    def figure_like(self, finding: Finding, answer: str, sentence: Span | None) -> Span | None:
        """The number, date or time near a sentence that is most like the flagged one, if any is like it at all."""
        start, end = sentence or (1, _REACH)
        offset = self.folded.bytes.rfind(SPACE, 0, max(start - _WINDOW, 1)) + 1
        text, folded = self.folded.text[offset : end + _WINDOW], self.folded.bytes[offset : end + _WINDOW]
        flagged = _surroundings(answer, finding.start or 0, finding.end or 0)
        scored = []
        for left, right in _figure_spans(text, folded, finding.evidence.get("kind", "number"), self.language):
            is_inside = start <= offset + left < end
            scored.append((len(flagged & _surroundings(text, left, right)) + 2 * is_inside, -left, right))
        score, left, right = max(scored, default=(0, 0, 0))
        is_plain = finding.evidence.get("kind") == "number"
        return (offset - left, offset + right) if scored and (score > 1 or not is_plain) else None

    def passage(self, span: Span) -> Passage:
        part = min(max(bisect_right(self._starts, span[0]) - 1, 0), len(self._parts) - 1)
        index, text = self._parts[part]
        start, end = (min(max(at - self._starts[part], 0), len(text)) for at in span)
        offset = max(start - _MARGIN, 0)
        return Passage(index, start, end, text[offset : end + _MARGIN], offset)


_latest: list[_Given] = []


def _given(exchange: Exchange) -> _Given:
    """Findings come grouped by exchange, so the latest one is kept."""
    kept = _latest[:]
    if not kept or kept[0].exchange is not exchange:
        kept = _latest[:] = [_Given(exchange)]
    return kept[0]


def _sentence_around(text: str, start: int, end: int) -> Span:
    offset = max(start - _REACH, 0)
    spans = [(offset + left, offset + right) for left, right in sentences(text[offset : end + _REACH])]
    touched = [span for span in spans if span[1] > start and span[0] < end] or [(start, end)]
    return touched[0][0], touched[-1][1]


def _figure_spans(text: str, folded: bytes, kind: str, language: Language) -> list[Span]:
    """The figures of one kind. The parts of a date or a time, and a list marker, are no numbers."""
    moments = {"time": [match.span() for match in _TIME.finditer(text)]}
    moments["date"] = [(date.start, date.end) for date in calendar.numeric_dates(text)]
    named = calendar.weekdays(language) if kind == "weekday" else calendar.months(language)
    for word in _WORD.finditer(folded) if kind in ("date", "weekday") else ():
        date = word[0] in named and kind == "date" and calendar.named_date_at(text, folded, word.start(), language)
        if date or (word[0] in named and kind == "weekday"):
            moments.setdefault(kind, []).append((date.start, date.end) if date else word.span())
    if kind not in ("number", "year"):
        return moments.get(kind, [])
    taken = moments["time"] + moments["date"] * (kind == "number") + [match.span() for match in _MARKER.finditer(text)]
    found = [*digit_numbers(text, language), *spelled_numbers(text, folded, set(folded.split()), language)]
    found = [number for number in found if number.is_year or kind != "year"]
    return [(each.start, each.end) for each in found if not any(start <= each.start < end for start, end in taken)]


def _surroundings(text: str, start: int, end: int) -> set[object]:
    """What two figures may have in common: signs, length, and the words next to them."""
    marks = {character for character in text[start : end + 1] if not character.isalnum()} - set(" .,")
    before, after = fold(text[max(start - 20, 0) : start]).split()[-1:], fold(text[end : end + 24]).split()[:2]
    return {*marks, end - start, *(word[:4] for word in before + after), *(word[:5] + b">" for word in after[:1])}
