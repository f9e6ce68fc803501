"""A citation of the wrong source."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from retrolint.checks.analysis import Analysis
from retrolint.checks.base import Check, Options
from retrolint.checks.citations.anchors import Anchor, Searchable, anchors
from retrolint.checks.citations.claims import Claim, claims
from retrolint.checks.citations.markers import markers
from retrolint.checks.citations.sources import Source, sources
from retrolint.checks.fences import blanked
from retrolint.model.finding import Finding
from retrolint.text.folding import words
from retrolint.text.languages import language_of
from retrolint.text.markup import prose, without_references

_MOST_SOURCES = 500
_BEFORE_A_CLAIM = re.compile(r"[\s,;:)\]]*")


class _Fit(NamedTuple):
    anchors: int
    words: int


class Misplaced(Check[Options]):
    def check(self, analysis: Analysis) -> Iterable[Finding]:
        cited = [claim for claim in analysis.part(claims) if _can_be_judged(claim)]
        if not cited:
            return
        given = analysis.part(sources)
        if given.by_position and any(marker.number == 0 for marker in analysis.part(markers)):
            return  # the prompt counted from 0, which the log does not show
        reader = _Reader(analysis)
        for claim in cited:
            if found := reader.better_source(claim):
                source, there = found
                name = "another source" if source.number is None else f"source {source.number}"
                labels = list(dict.fromkeys(source.label for source in claim.sources))
                yield self.finding(
                    f"The cited source lacks {', '.join(there)}; {name} has {'them' if len(there) > 1 else 'it'}.",
                    analysis.answer,
                    _trimmed(analysis.answer, claim),
                    details=[f"Cited: {', '.join(labels)}. Found in: {source.label}."],
                    cited=labels,
                    found_in=source.label,
                    look_for=there[0],
                )


class _Reader:
    def __init__(self, analysis: Analysis) -> None:
        self._answer = analysis.answer
        self._language = language_of(analysis.answer)
        self._given = analysis.part(sources)
        self._texts: dict[Source, Searchable] = {}

    def better_source(self, claim: Claim) -> tuple[Source, list[str]] | None:
        """With the anchors that it has and the cited sources lack. What no source has is for grounding to flag."""
        spans = [(marker.start - claim.start, marker.end - claim.start) for marker in claim.markers]
        text = without_references(prose(blanked(self._answer[claim.start : claim.end], spans)), self._language)
        stated = anchors(text, self._language)
        missing = [anchor for anchor in stated if not any(self._of(source).has(anchor) for source in claim.sources)]
        if not missing:
            return None
        content = set(words(text)) - self._language.stop_words
        others = [source for source in self._given.all[:_MOST_SOURCES] if source.text and source not in claim.sources]
        fits = {s: self._fit([s], stated, content) for s in others if any(map(self._of(s).has, missing))}
        if not fits or len(content) < 2:
            return None
        best = max(fits, key=fits.__getitem__)
        theirs, ours = fits[best], self._fit(claim.sources, stated, content)
        there = [anchor for anchor in missing if self._of(best).has(anchor)]
        # An anchor alone proves little, so the wording has to point the same way; the more so for the question's own
        # subject, which a passage may just call "it".
        asked = Searchable(self._given.question, self._language)
        margin = 2 if all(map(asked.has, there)) else 1
        is_close = theirs.words * 2 >= len(content) or not ours.words
        if theirs.anchors > ours.anchors and theirs.words > ours.words * margin and is_close:
            return best, [anchor.text for anchor in there]
        return None

    def _fit(self, candidates: list[Source], stated: list[Anchor], content: set[bytes]) -> _Fit:
        texts = [self._of(source) for source in candidates]
        return _Fit(
            sum(any(text.has(anchor) for text in texts) for anchor in stated),
            sum(any(text.has_word(word) for text in texts) for word in content),
        )

    def _of(self, source: Source) -> Searchable:
        if source not in self._texts:
            self._texts[source] = Searchable(f"{source.title or ''} {source.text}", self._language)
        return self._texts[source]


def _can_be_judged(claim: Claim) -> bool:
    return bool(claim.sources) and all(source.text for source in claim.sources) and not claim.denies_the_source


def _trimmed(answer: str, claim: Claim) -> tuple[int, int]:
    """From its first word to the bracket that closes its marker."""
    opening = _BEFORE_A_CLAIM.match(answer, claim.start)
    closing = answer[claim.end : claim.end + 1] in (")", "]") and answer[claim.end - 1] not in ")]"
    return (opening.end() if opening else claim.start), claim.end + closing
