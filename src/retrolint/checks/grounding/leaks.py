"""The names of an answer, sorted into those that its source gives and those that leak."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Literal, NamedTuple

from retrolint.checks.analysis import Analysis
from retrolint.checks.grounding import name_support
from retrolint.checks.grounding.reading import Reading
from retrolint.text.folding import key
from retrolint.text.lexicon import is_common_word, is_known_name
from retrolint.text.names import Name, Word, names

Kind = Literal["completion", "expansion", "recombination", "new", "misspelling"]

_LONG_TITLE = re.compile(r"[A-Z]\w+(?: (?:(?:and|for|of|on|the) ){0,2}[A-Z]\w+){2,9}")
_ACRONYM = re.compile(r" \(([A-Z]{2,7})\)")


class Leak(NamedTuple):
    start: int
    end: int
    kind: Kind
    known: str = ""  # the part or form of the name that the source does have


class Names:
    def __init__(self, analysis: Analysis) -> None:
        self._reading = reading = analysis.part(Reading)
        self._source = reading.source
        self._supported: dict[bytes, bool] = {}
        self.all = names(reading.text, reading.language) if reading.compares_names else []
        self.leaks: list[Leak] = []
        grounded = set()
        for name in self.all:
            folded = reading.folded[name.start : name.end]
            if folded in grounded or (len(folded) > 3 and self._source.is_short and self._source.folded.has(folded)):
                grounded.add(folded)
            else:
                self.leaks += self._leaks(name)

    def _leaks(self, name: Name) -> Iterator[Leak]:
        missing = {word for word in name.words if not self._supports(word, name)}
        missing = missing or self._only_apart(name)
        missing -= set(self._given_otherwise(name)) if missing else set()
        if not missing:
            yield from self._recombination(name)
            return
        known = [word for word in name.words if word not in missing and self._names_something(word, missing)]
        for is_missing, group in groupby(name.words, missing.__contains__):
            if is_missing:
                yield from self._classified(name, list(group), known)

    def _only_apart(self, name: Name) -> set[Word]:
        """Words that the source has, but not as this name: "the world" and "a cup", or "south" and "Korea"."""
        source, (first, *rest) = self._source, name.words
        if (
            not rest
            or not source.is_short
            or self._reading.is_translation
            or self._reading.allows(name.start, name.end)
        ):
            return set()
        if first.key in self._reading.language.words("place-prefixes") and not self._is_common(rest[0]):
            beginnings = (first.key[:4], first.key[:1] + b" ")
            before = (source.folded.bytes[max(at - 12, 0) : at] for at in source.folded.starts(rest[0].key[:5]))
            return set() if any(b" " + each in text for text in before for each in beginnings) else {first}
        if any(name_support.is_capitalised_in(source, word) or not self._is_common(word) for word in name.words):
            return set()
        stems = [self._reading.terms.prefix[self._reading.terms.stem[word.key]] for word in name.words[:2]]
        is_together = any(
            stems[1] in source.folded.bytes[max(at - 25, 0) : at + 35] for at in source.folded.hits(stems[0])
        )
        return set() if is_together or source.text.islower() else set(name.words)

    def _names_something(self, given: Word, missing: set[Word]) -> bool:
        """ "Denver Nuggets" completes "the Nuggets", but "Insert Shape" completes nothing."""
        if not self._is_common(given):
            return True
        return not all(map(self._is_common, missing)) and name_support.is_capitalised_in(self._source, given)

    def _supports(self, word: Word, name: Name) -> bool:
        if word.key not in self._supported:
            self._supported[word.key] = word.key in self._reading.allowed or self._is_given(word)
        if not self._supported[word.key]:
            return False
        # "A mark" does not give the name of Mark Twain.
        is_also_a_word = len(name.words) > 1 and word.key in self._reading.language.words("ambiguous")
        if is_also_a_word and word.key not in self._reading.allowed and word.text[0].isupper():
            return name_support.is_capitalised_in(self._source, word) or not self._source.words.has(word.key)
        return True

    def _is_given(self, word: Word) -> bool:
        if name_support.supports_word(self._source, word):
            return True
        if self._reading.is_translation:
            is_a_word = self._reading.language.code in ("en", "de") and self._is_common(word)  # "the Senate"
            return is_a_word or name_support.has_translation(self._source, word)
        return False

    def _is_common(self, word: Word) -> bool:
        return is_common_word(word.text, self._reading.language)

    def _given_otherwise(self, name: Name) -> Iterator[Word]:
        """The words that an acronym, an alias or an abbreviation accounts for."""
        text, words = self._reading.text, name.words
        for first in range(len(words)):
            for last in range(first, min(first + 6, len(words))):
                phrase = text[name.offset + words[first].start : name.offset + words[last].end]
                if name_support.supports_phrase(self._source, phrase, words[first : last + 1]):
                    yield from words[first : last + 1]
        if self._spells_a_given_acronym(name):
            yield from words
        for word in words:
            if (word.text[1:] != word.text[1:].lower() and self._is_defined(word)) or (
                text.startswith(".", name.offset + word.end) and self._abbreviates(word, name)
            ):
                yield word

    def _is_defined(self, acronym: Word) -> bool:
        """By words of the source, as in "interquartile range (IQR)"."""
        reading = self._reading
        if (at := reading.text.find(f"({acronym.text})")) < 0 or len(acronym.key) > 7:
            return False
        before = reading.words_before(at, len(acronym.key) + 3)
        letters = re.compile(b".*?".join(bytes([letter]) for letter in key(acronym.text.removesuffix("s"))))
        tails = (before[first:] for first in reversed(range(len(before))))
        spelled = next((tail for tail in tails if letters.match(b" ".join(tail))), None)
        return bool(spelled and not reading.absent.intersection(reading.terms.term[word] for word in spelled))

    def _spells_a_given_acronym(self, name: Name) -> bool:
        """The source has "CDC", and the answer "Centers for Disease Control and Prevention"."""
        text = self._reading.text
        for title in _LONG_TITLE.finditer(text, max(name.start - 80, 0), name.end + 80):
            if title.start() <= name.start < title.end():
                initials = key("".join(word[0] for word in title[0].removeprefix("The ").split() if word[0].isupper()))
                stated = _ACRONYM.match(text, title.end())
                acronyms = [initials, initials[:3], *([key(stated[1])] if stated else [])]
                return any(
                    len(acronym) > 2 and name_support.has_capitals(self._source, acronym) for acronym in acronyms
                )
        return False

    def _abbreviates(self, word: Word, name: Name) -> bool:
        is_final = not self._reading.text[name.offset + word.end + 1 :][:2].strip()
        return not is_final and 2 < len(word.key) < 6 and name_support.is_capitalised_in(self._source, word)

    def _classified(self, name: Name, missing: list[Word], known: list[Word]) -> Iterator[Leak]:
        meant = {word: name_support.near_miss(self._source, word) for word in missing}
        for correct, group in groupby(missing, meant.get):
            words = list(group)
            start, end = name.offset + words[0].start, name.offset + words[-1].end
            if correct and is_known_name(words[0].text, self._reading.language):
                continue  # it is the source that misspells it
            if correct:
                yield Leak(start, end, "misspelling", correct)
            elif code := name_support.code_for(self._source, self._reading.text[start:end]):
                yield Leak(start, end, "expansion", code)
            elif known:
                yield Leak(start, end, "completion", known[-1].text)
            else:
                yield Leak(start, end, "new")

    def _recombination(self, name: Name) -> Iterator[Leak]:
        """The source has Harry Potter and Ron Weasley, and the answer Harry Weasley."""
        if len(name.words) != 2 or not self._source.is_short or self._reading.is_translation:
            return
        first, last = name.words
        if self._reading.text[name.offset + first.end : name.offset + last.start] != " ":
            return
        if self._is_common(first) or {first.key, last.key} & self._reading.allowed:
            return
        if name_support.belong_to_others(self._source, first, last):
            yield Leak(name.start, name.end, "recombination", last.text)
