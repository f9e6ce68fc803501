"""An answer, analysed once beside its source for every grounding rule."""

import re
from bisect import bisect_right
from functools import lru_cache
from itertools import islice

from retrolint.checks.analysis import Analysis
from retrolint.checks.grounding.source import Source, given_text
from retrolint.model.utf8 import contains
from retrolint.text.folding import fold, is_foreign, words
from retrolint.text.languages import CODES, closest_language, detect_beside, language_of
from retrolint.text.markup import prose, without_references
from retrolint.text.sentences import Span, sentences
from retrolint.text.terms import terms

_ENDS_MID_WORD = re.compile(r"(?:[^\W_]|\d[.,]|-)\Z")
_GOES_ON = re.compile(r"(?<=[^\W_])[^\W_]|(?<=\d)(?:[.,]\d| [mb]illion)")
_LISTED = 30  # absent words


class Reading:
    """`text` is the answer with all but its prose blanked out, and `folded` the fold of that."""

    def __init__(self, analysis: Analysis) -> None:
        self._answer = analysis.answer
        self.given = given_text(analysis.exchange)
        text = prose(analysis.answer)
        folded = fold(text)
        self.detected = analysis.settings.language or detect_beside(folded[:600], self.given[-400:])
        self.language = closest_language(self.detected) if self.detected else language_of(self.given[-400:])
        self.terms = terms(self.language)
        self.allowed = _allowed(tuple(analysis.settings.allow))
        self.text = without_references(text, folded, self.language)
        self.folded = folded if self.text is text else fold(self.text)
        self.padded = b" %s " % self.folded
        self.sentences = sentences(self.text)
        self._later_starts = [start for start, _ in self.sentences[1:]]
        self._read_terms()
        self.source = Source(self.given, self.language, searches=len(self.vocabulary))
        self.absent = self.source.absent(self.stems)
        self.specific = self.absent - self.terms.general  # the absent stems that may carry a fact
        self.is_foreign = is_foreign(self.text)
        self.is_translation = self._is_translation()
        self.compares_words = (self.detected or "en") in CODES and not self.is_foreign and not self.is_translation
        # A name cannot be looked up in a script that spells it otherwise.
        self.compares_names = not self.is_foreign and not (self.is_translation and self.source.is_foreign)

    def _read_terms(self) -> None:
        term = self.terms.term.__getitem__
        self.sentence_words = [self.folded[start:end].split() for start, end in self.sentences]
        self.vocabulary: set[bytes] = set().union(*self.sentence_words)
        # In place of each of those words, its stem if it is a content word, and else b"".
        self.sentence_terms = [[*map(term, own)] for own in self.sentence_words]
        self.stems: set[bytes] = set().union(*self.sentence_terms)
        self.stems -= {b"", *map(term, self.allowed)}

    def _is_translation(self) -> bool:
        """Whether the answer is in another language than its source, so that their words cannot be compared."""
        if len(self.absent) * 5 < len(self.stems) * 3 or not self.detected:
            return False
        found = self.source.languages
        is_unlike = self.detected not in found or len(self.absent) > 0.7 * len(self.stems)
        return self.source.is_foreign or (is_unlike and bool(found - {self.detected}))

    def allows(self, start: int, end: int) -> bool:
        return bool(self.allowed) and self.allowed.issuperset(self.folded[start:end].split())

    def is_copied(self, start: int, end: int) -> bool:
        """Whether a stretch of the answer is in the source as it stands, and not as the 5 is in "2.5" or "50"."""
        copy, given = self._answer[start:end].strip(), self.given
        is_there = (self.source.is_short or end - start == len(self._answer)) and contains(given, copy)
        at = given.find(copy) if is_there else -1
        while at >= 0 and (_ENDS_MID_WORD.search(given, max(at - 2, 0), at) or _GOES_ON.match(given, at + len(copy))):
            at = given.find(copy, at + len(copy))
        return at >= 0

    def asserts(self, sentence: int) -> bool:
        """Whether a sentence states something, rather than asks, declines or offers help."""
        tokens = self.sentence_words[sentence]
        if self.text[self.sentences[sentence][1] - 1] in "?:":
            return False
        is_cued = not self.language.words("small-talk-cues").isdisjoint(tokens)
        return not (is_cued and self.language.pattern("small-talk").search(b" %s " % b" ".join(tokens)))

    def words_with(self, stems: set[bytes], sentence: int | None = None) -> list[str]:
        """One word for each of some stems, from one sentence or from all."""
        found = islice(self.word_by_stem(stems, sentence).values(), _LISTED)
        if self.text.isascii():
            return [*map(bytes.decode, found)]
        offset = 0 if sentence is None else self.sentences[sentence][0]
        return [self.text[(at := self.padded.find(b" %s " % word, offset)) : at + len(word)] for word in found]

    def word_by_stem(self, stems: set[bytes], sentence: int | None = None) -> dict[bytes, bytes]:
        """The last word that has each stem, in one sentence or in all."""
        found = {}
        for index in range(len(self.sentences)) if sentence is None else (sentence,):
            for at, stem in enumerate(self.sentence_terms[index]):
                if stem in stems:
                    found[stem] = self.sentence_words[index][at]
        return found

    def sentence_index(self, position: int) -> int:
        return bisect_right(self._later_starts, position)

    def sentence_at(self, position: int) -> Span:
        return self.sentences[bisect_right(self._later_starts, position)]

    def words_before(self, position: int, count: int) -> list[bytes]:
        """Within the sentence."""
        start = max(self.sentence_at(position)[0], position - 16 * count)
        return self.folded[start:position].split()[-count:]

    def words_after(self, position: int, count: int) -> list[bytes]:
        end = min(self.sentence_at(position - 1)[1], position + 16 * count)
        return self.folded[position:end].split()[:count]

    def find_all(self, phrase: bytes) -> list[int]:
        """Where whole words start."""
        needle, found = b" %s " % phrase, []
        position = self.padded.find(needle)
        while position >= 0:
            found.append(position)
            position = self.padded.find(needle, position + 1)
        return found


@lru_cache(maxsize=8)
def _allowed(listed: tuple[str, ...]) -> frozenset[bytes]:
    return frozenset(word for term in listed for word in words(term))
