"""Content words, reduced to stems that can be searched for."""

import re
from collections.abc import Callable
from functools import cache
from typing import TypeVar

from retrolint.text.calendar import calendar_words
from retrolint.text.folding import spell_out
from retrolint.text.languages import Language, forms
from retrolint.text.number_words import number_words

T = TypeVar("T")

_CAPACITY = 200_000  # words
_LONGEST_PREFIX = 7  # letters; words that share as many are kin, whatever the stemmer says
_SPELLINGS = [(b"our", b"or"), (b"is", b"iz"), (b"ys", b"yz"), (b"tr", b"ter"), (b"enc", b"ens"), (b"ae", b"e")]
_UNSTABLE_END = re.compile(rb"(?<=...)[ie]$|(?<=..b)l$")  # the stem of "happy" is "happi"


class Memo(dict[bytes, T]):
    """A bounded cache that is read at the speed of a dict."""

    def __init__(self, compute: Callable[[bytes], T]) -> None:
        self._compute = compute

    def __missing__(self, word: bytes) -> T:
        if len(self) >= _CAPACITY:
            self.clear()
        value = self[word] = self._compute(word)
        return value


class Terms:
    def __init__(self, language: Language) -> None:
        self._language = language
        groups = [forms(group) for group in language.lists["words"].get("irregular", "").split(",") if group]
        self._base = {word: language.stem(group[0]) for group in groups for word in group}
        self._irregular = {language.stem(group[0]): group for group in groups}
        self._ignored = language.stop_words | number_words(language).all | calendar_words(language)
        self.stem = Memo(self._stem)
        self._framing = {self.stem[word] for word in language.words("framing")}
        self.general = frozenset(self.stem[word] for word in language.words("general"))
        self.term = Memo(self._term)  # the stem of a content word, and b"" for any other word
        self.prefix = Memo(self._prefix)  # how words with a stem begin, after a space
        self.needles = Memo(self._needles)  # that prefix, and how else they may begin

    def _stem(self, word: bytes) -> bytes:
        return self._base.get(word) or self._language.stem(spell_out(word))

    def _term(self, word: bytes) -> bytes:
        if len(word) < 3 or spell_out(word) in self._ignored or re.search(rb"\d", word):
            return b""
        stem = self.stem[word]
        return b"" if stem in self._framing else stem

    def _prefix(self, stem: bytes) -> bytes:
        return b" " + _UNSTABLE_END.sub(b"", stem)[:_LONGEST_PREFIX]

    def _needles(self, stem: bytes) -> tuple[bytes, tuple[bytes, ...]]:
        found = [b" %s " % word for word in self._irregular.get(stem, ())]
        if self._language.code == "en" and len(stem) > 4:
            for british, american in _SPELLINGS:
                for one, other in (british, american), (american, british):
                    if stem.find(one, 3) >= max(len(stem) - 5, 3) and one != b"e":
                        found.append(b" " + stem[:3] + stem[3:].replace(one, other))
        return self.prefix[stem], tuple(found)


@cache
def terms(language: Language) -> Terms:
    return Terms(language)
