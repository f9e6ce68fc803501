"""What the model was given, as one text that can be asked about."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice

import stringzilla

from retrolint.model.exchange import Exchange
from retrolint.text.folding import SPACE, Folded, is_foreign
from retrolint.text.languages import Language, detect
from retrolint.text.number import Number
from retrolint.text.terms import terms

_SURE_PREFIX = 6  # a space and five letters; a shorter hit may be "car" in "carbon"
_MOST_SEARCHING = 200_000_000  # bytes; beyond this it is cheaper to search a list of the distinct words
# In a fold without letters, the 15 of "USD15" starts a word.
_WITHOUT_LETTERS = bytes(code if 48 <= code <= 57 else SPACE for code in range(256))


def given_text(exchange: Exchange) -> str:
    parts: list[str] = []
    for context in exchange.contexts:
        if context.supports:
            parts += filter(None, (context.title, context.text, context.id, context.url))
    return "\n\n".join([*parts, exchange.question or ""] if parts else [exchange.question or ""])


class Source:
    """Nothing is parsed up front: each question is a search, and only the text at its hits is read."""

    MOST_HITS = 400  # of one search, so that a table of a million numbers costs no more than a page of them

    def __init__(self, text: str, language: Language, searches: int = 0) -> None:
        self.language = language
        self.folded = Folded.readable(text)
        self.text = self.folded.text
        self.is_short = searches * len(self.text) < _MOST_SEARCHING  # enough to be searched in full for every phrase
        # For questions about one word, whose position does not matter.
        self.words = self.folded if self.is_short else Folded(" ".join(dict.fromkeys(self.text.split())))
        self.has_records = "{" in self.text or "_" in self.text
        self.digits = stringzilla.Str(stringzilla.translate(self.folded.bytes, _WITHOUT_LETTERS))
        self.numbers_read: dict[bytes, list[Number]] = {}
        self.labels: dict[bytes, list[tuple[str, int]]] = {}  # the values of fields, by their first word
        self._terms = terms(language)

    def absent(self, stems: Iterable[bytes]) -> set[bytes]:
        """The stems that no word here has."""
        find, folded, needles, stem_of = self.words.find, self.words.bytes, self._terms.needles, self._terms.stem
        has_compounds = self.has_records or self.language.capitalises_nouns
        missing = set()
        for stem in stems:
            prefix, variants = needles[stem]
            at = find(prefix)
            if len(prefix) < _SURE_PREFIX:
                while at >= 0 and stem_of[folded[at + 1 : find(b" ", at + 1)]] != stem:
                    at = find(prefix, at + 1)
            if at >= 0 or (variants and max(map(find, variants)) >= 0):
                continue
            if not (has_compounds and self._has_in_a_compound(prefix)):
                missing.add(stem)
        return missing

    def digit_starts(self, *needles: bytes) -> Iterator[int]:
        """Where digits start that match one of the needles, each of which begins with a space."""
        for needle in dict.fromkeys(needles):
            position = -1
            for _ in range(self.MOST_HITS):
                if (position := self.digits.find(needle, position + 1)) < 0:
                    break
                yield position + 1

    def some_hits(self, needle: bytes) -> Iterator[int]:
        """In `words`."""
        return islice(self.words.hits(needle), self.MOST_HITS)

    def has_capitals(self, letters: bytes) -> bool:
        """Whether they stand as a word in capitals, or in a text that has none."""
        text, starts = self.words.text, self.words.starts(letters + b" ")
        return any(text[start : start + len(letters)].isupper() or text.islower() for start in starts)

    def has_capitalised(self, prefix: bytes) -> bool:
        return any(self.words.text[start].isupper() for start in self.words.starts(prefix))

    def terms_around(self, start: int, end: int, reach: int) -> set[bytes]:
        window = self.folded.bytes[max(start - reach, 0) : end + reach]
        return set(map(self._terms.term.__getitem__, window.split()))

    @cached_property
    def is_foreign(self) -> bool:
        return is_foreign(self.text[len(self.text) // 2 :][:400]) or is_foreign(self.text[:400])

    @property
    def has_fields(self) -> bool:
        """Records in braces, or lines such as `pets: false`."""
        has = self.folded.has
        return "{" in self.text or has(b"false") or has(b"null") or (has(b" no") and ": no\n" in self.text)

    @cached_property
    def initials(self) -> bytes:
        """Of the words that an acronym may stand for."""
        skipped = self.language.stop_words
        return bytes(word[0] for word in self.folded.bytes.split() if word not in skipped)

    @cached_property
    def languages(self) -> set[str]:
        """Instructions are often in another language than the passages, so several stretches are sampled."""
        fold = self.folded.bytes
        step = max(len(fold) // 5, 250)
        found = {detect(fold[start : start + 250]) for start in range(0, len(fold), step)}
        return {code for code in found if code}

    def _has_in_a_compound(self, prefix: bytes) -> bool:
        """Inside a key such as `freeShipping`, or a German noun."""
        words = self.words
        if len(prefix) > 4 and self.has_records:
            at = words.find(prefix[1:])
            return at >= 0 and words.text[at].isupper() and words.bytes[at - 1] != SPACE
        return self.language.capitalises_nouns and len(prefix) >= _SURE_PREFIX and words.find(prefix[1:]) >= 0
