"""The text that the model was given which comes nearest to a finding."""

from bisect import bisect_right
from collections import Counter
from functools import cached_property
from itertools import accumulate, islice

from retrolint.model.exchange import Exchange
from retrolint.model.finding import Finding, Passage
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
    if is_number and (number := given.number_like(finding.text or "", sentence)):
        return given.passage(number)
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
        """The sentence in which the most of a text's rarer stems meet."""
        table = terms(self.language)
        stems = dict.fromkeys(filter(None, map(table.term.__getitem__, fold(text).split())))
        scores: Counter[int] = Counter()
        anchors: dict[int, int] = {}
        for stem in islice(stems, _MOST_STEMS):
            hits = list(islice(self.folded.hits(table.prefix[stem]), _MOST_HITS))
            windows = {(hit + shift) // _WINDOW * 2 + bool(shift): hit for hit in hits for shift in (0, _WINDOW // 2)}
            for window, hit in windows.items():
                scores[window] += 2 * _MOST_HITS - len(hits) - (hit >= self._starts[-2] and len(self._parts) > 1) * 10
                anchors.setdefault(window, hit + 1)
        if not scores:
            return None
        point = anchors[max(scores, key=scores.__getitem__)]
        return _sentence_around(self.folded.text, point, point + 1)

    def number_like(self, written: str, sentence: Span | None) -> Span | None:
        """The number in or beside a sentence that is most like the written one in unit, length and digits."""
        start, end = sentence or (1, min(len(self.folded.text), _REACH))
        for reach in (0, _WINDOW):
            offset = self.folded.bytes.rfind(SPACE, 0, max(start - reach, 1)) + 1
            text, folded = self.folded.text[offset : end + reach], self.folded.bytes[offset : end + reach]
            found = [*digit_numbers(text, self.language)]
            found += spelled_numbers(text, folded, set(folded.split()), self.language)
            if found:
                best = max(found, key=lambda number: _likeness(written, text[number.start : number.end]))
                return offset + best.start, offset + best.end
        return None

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


def _likeness(written: str, other: str) -> int:
    marks = {character for character in written if not character.isalnum()}
    return 2 * len(marks.intersection(other)) + len(set(written) & set(other)) - abs(len(written) - len(other))
