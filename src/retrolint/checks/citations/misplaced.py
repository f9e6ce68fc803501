"""A citation of the wrong source."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from retrolint.checks.analysis import Analysis
from retrolint.checks.base import Check, Options
from retrolint.checks.citations.claims import Claim, claims
from retrolint.checks.citations.markers import markers
from retrolint.checks.citations.sources import Source, sources
from retrolint.checks.fences import blanked
from retrolint.model.finding import Finding
from retrolint.text.folding import Folded, words
from retrolint.text.languages import Language, language_of
from retrolint.text.markup import prose, without_references
from retrolint.text.names import names
from retrolint.text.number import Number
from retrolint.text.numbers import numbers

_STEM = 5  # letters that two forms of a word are taken to share
_MOST_SOURCES = 500


class _Anchor(NamedTuple):
    text: str
    words: tuple[bytes, ...] = ()  # of a name, any of which stands for it
    number: Number | None = None


class _Text:
    """A source, prepared for as much searching as it turns out to need."""

    def __init__(self, text: str, language: Language) -> None:
        self._folded = Folded.readable(text)
        self._language = language

    @cached_property
    def _values(self) -> set[float]:
        return {abs(value) for number in numbers(self._folded.text, self._language) for value in number.readings}

    def has_word(self, word: bytes) -> bool:
        return self._folded.find(b" " + (word[: max(_STEM, len(word) - 3)] if len(word) > 3 else word + b" ")) >= 0

    def has(self, anchor: _Anchor) -> bool:
        number = anchor.number
        if number is None:
            return any(map(self.has_word, anchor.words))
        if number.step == 1 and not number.spelled and self._folded.has(b"%d" % abs(number.value)):
            return True
        return any(
            abs(abs(own) - value) <= number.step / 2 for own in number.readings[:1] for value in self._values
        ) or not self._values.isdisjoint(number.readings)


class _Reader:
    def __init__(self, analysis: Analysis) -> None:
        self.language = language_of(analysis.answer)
        self.given = [source for source in analysis.part(sources).all if source.text][:_MOST_SOURCES]
        self._texts: dict[Source, _Text] = {}

    def of(self, source: Source) -> _Text:
        if source not in self._texts:
            self._texts[source] = _Text(f"{source.title or ''} {source.text}", self.language)
        return self._texts[source]


class Misplaced(Check[Options]):
    def check(self, analysis: Analysis) -> Iterable[Finding]:
        cited = [
            c for c in analysis.part(claims) if c.sources and all(s.text for s in c.sources) and not c.denies_the_source
        ]
        if not cited or len(analysis.part(sources).all) < 2:
            return
        if any(marker.number == 0 for marker in analysis.part(markers)) and analysis.part(sources).by_position:
            return  # the prompt counted from 0, which the log does not show
        reader = _Reader(analysis)
        for claim in cited:
            if finding := self._judge(claim, reader, analysis.answer):
                yield finding

    def _judge(self, claim: Claim, reader: _Reader, answer: str) -> Finding | None:
        spans = [(marker.start - claim.start, marker.end - claim.start) for marker in claim.markers]
        text = without_references(prose(blanked(answer[claim.start : claim.end], spans)), reader.language)
        anchors = _anchors(text, reader.language)
        missing = [anchor for anchor in anchors if not any(reader.of(source).has(anchor) for source in claim.sources)]
        if not missing:
            return None
        content = set(words(text)) - reader.language.stop_words

        def fit(candidates: list[Source]) -> tuple[int, int]:
            texts = [reader.of(source) for source in candidates]
            held = sum(any(one.has(anchor) for one in texts) for anchor in anchors)
            return held, sum(any(one.has_word(word) for one in texts) for word in content)

        others = [s for s in reader.given if s not in claim.sources and any(map(reader.of(s).has, missing))]
        best = max(others, key=lambda source: fit([source]), default=None)
        if best is None:
            return None  # no source has them, which is for the grounding rules to say
        (held, shared), (cited_held, cited_shared) = fit([best]), fit(claim.sources)
        there = [anchor.text for anchor in missing if reader.of(best).has(anchor)]
        # One name alone proves little, as a passage may call its subject "it". The wording has to point there too.
        if held <= cited_held or shared <= cited_shared or shared * 2 < len(content):
            return None
        number = f"source {best.number}" if best.number is not None else "another source"
        return self.finding(
            f"The cited source lacks {', '.join(there)}; {number} has {'them' if len(there) > 1 else 'it'}.",
            answer,
            _trimmed(answer, claim),
            details=[f"Cited: {', '.join(dict.fromkeys(s.label for s in claim.sources))}. Found in: {best.label}."],
            cited=list(dict.fromkeys(source.label for source in claim.sources)),
            found_in=best.label,
            missing=there,
            look_for=there[0],
        )


def _anchors(text: str, language: Language) -> list[_Anchor]:
    found = [_Anchor(text[n.start : n.end], tuple(word.key for word in n.words)) for n in names(text, language)]
    for number in numbers(text, language):
        is_a_figure = number.kind in ("cardinal", "decade") or not number.spelled
        if is_a_figure and number.kind != "code" and not (number.spelled and number.value < 3):
            found.append(_Anchor(text[number.start : number.end], number=number))
    return list({anchor.text: anchor for anchor in found}.values())


def _trimmed(answer: str, claim: Claim) -> tuple[int, int]:
    opening = re.compile(r"[\s,;:)\]]*").match(answer, claim.start)
    closing = answer[claim.end : claim.end + 1] in (")", "]") and answer[claim.end - 1] not in ")]"
    return (opening.end() if opening else claim.start), claim.end + closing
