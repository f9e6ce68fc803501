"""An answer, analysed once beside its source for every grounding rule."""

import re
from bisect import bisect_right
from functools import cached_property

from retrolint.checks.analysis import Analysis
from retrolint.checks.grounding.source import Source, given_text
from retrolint.text.folding import fold, is_foreign, words
from retrolint.text.languages import CODES, detect, language
from retrolint.text.markup import prose, without_references
from retrolint.text.sentences import Span, sentences
from retrolint.text.terms import terms

_ENDS_MID_WORD = re.compile(r"(?:[^\W_]|\d[.,]|-)\Z")
_GOES_ON = re.compile(r"(?<=[^\W_])[^\W_]|(?<=\d)(?:[.,]\d| [mb]illion)")


class Reading:
    """`text` is the answer with all but its prose blanked out, and `folded` the fold of that."""

    def __init__(self, analysis: Analysis) -> None:
        self.text = prose(analysis.answer)
        self.folded = fold(self.text)
        self.vocabulary = set(self.folded.split())
        self._answer = analysis.answer
        self._given = given = given_text(analysis.exchange)
        self.detected = analysis.settings.language or detect(self.vocabulary)
        code = self.detected or detect(set(words(given[-400:]))) or "en"
        self.language = language(code if code in CODES else "ru" if code == "uk" else "en")
        if (unreferenced := without_references(self.text, self.language)) is not self.text:
            self.text, self.folded = unreferenced, fold(unreferenced)
            self.vocabulary = set(self.folded.split())
        self.terms = terms(self.language)
        self.source = Source(given, self.language)
        self.source.expect(len(self.vocabulary))
        self.is_foreign = is_foreign(self.text)
        self.allowed = frozenset(word for term in analysis.settings.allow for word in words(term))
        self.sentences = sentences(self.text)
        self._starts = [start for start, _ in self.sentences]

    @cached_property
    def stems(self) -> set[bytes]:
        """Of the content words."""
        found = set(map(self.terms.term.__getitem__, self.vocabulary))
        return found - {None, *map(self.terms.term.__getitem__, self.allowed)}  # type: ignore[return-value]

    @cached_property
    def absent(self) -> set[bytes]:
        """The stems that the source lacks."""
        return self.source.absent(self.stems)

    @cached_property
    def is_translation(self) -> bool:
        """Whether the answer is in another language than its source, so that their words cannot be compared."""
        if len(self.absent) * 2 < len(self.stems) or not self.detected:
            return False
        found = self.source.languages
        if self.source.is_foreign:
            return True
        return bool(found - {self.detected}) and (
            self.detected not in found or len(self.absent) > 0.7 * len(self.stems)
        )

    @cached_property
    def compares_words(self) -> bool:
        return (self.detected or "en") in CODES and not self.is_foreign and not self.is_translation

    @cached_property
    def compares_names(self) -> bool:
        """A name cannot be looked up in a script that spells it otherwise."""
        return not self.is_foreign and not (self.is_translation and self.source.is_foreign)

    def allows(self, start: int, end: int) -> bool:
        return bool(self.allowed) and self.allowed.issuperset(self.folded[start:end].split())

    def is_copied(self, start: int, end: int) -> bool:
        """Whether a stretch of the answer is in the source as it stands, and not as the 5 is in "2.5" or "50"."""
        copy, given = self._answer[start:end].strip(), self._given
        at = given.find(copy) if self.source.is_short or end - start == len(self._answer) else -1
        while at >= 0 and (_ENDS_MID_WORD.search(given, max(at - 2, 0), at) or _GOES_ON.match(given, at + len(copy))):
            at = given.find(copy, at + len(copy))
        return at >= 0

    def asserts(self, start: int, end: int) -> bool:
        """Whether a sentence states something, rather than asks, declines or offers help."""
        text = b" %s " % b" ".join(self.folded[start:end].split())
        return self.text[end - 1] not in "?:" and not self.language.pattern("small-talk").search(text)

    def absent_words(self, start: int, end: int, stems: set[bytes], most: int = 30) -> list[str]:
        """One word for each of some stems, as the answer first writes it."""
        term, found = self.terms.term, {}
        for word in self.folded[start:end].split():
            if (stem := term[word]) in stems and stem not in found:
                at = self.padded.find(b" %s " % word, start)
                found[stem] = self.text[at : at + len(word)]
                if len(found) == most:
                    break
        return list(found.values())

    def stems_in(self, start: int, end: int) -> set[bytes]:
        return self.stems.intersection(map(self.terms.term.__getitem__, self.folded[start:end].split()))

    def sentence_index(self, position: int) -> int:
        return max(bisect_right(self._starts, position) - 1, 0)

    def sentence_at(self, position: int) -> Span:
        return self.sentences[self.sentence_index(position)]

    def words_before(self, position: int, count: int) -> list[bytes]:
        """Within the sentence."""
        start = max(self.sentence_at(position)[0], position - 16 * count)
        return self.folded[start:position].split()[-count:]

    def words_after(self, position: int, count: int) -> list[bytes]:
        end = min(self.sentence_at(position - 1)[1], position + 16 * count)
        return self.folded[position:end].split()[:count]

    @cached_property
    def padded(self) -> bytes:
        return b" %s " % self.folded

    def find_all(self, phrase: bytes) -> list[int]:
        """Where whole words start."""
        needle, found = b" %s " % phrase, []
        position = self.padded.find(needle)
        while position >= 0:
            found.append(position)
            position = self.padded.find(needle, position + 1)
        return found
