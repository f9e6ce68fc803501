"""The names of an answer, sorted into those that its source gives and those that leak."""

from collections.abc import Iterator
from itertools import groupby
from typing import Literal, NamedTuple

from retrolint.checks.analysis import Analysis
from retrolint.checks.grounding import lookalikes, name_support, short_names
from retrolint.checks.grounding.abbreviations import accounted_for
from retrolint.checks.grounding.reading import Reading
from retrolint.text.lexicon import is_common_word
from retrolint.text.names import Name, Word, names

Kind = Literal["completion", "expansion", "recombination", "new", "misspelling"]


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
        missing -= set(accounted_for(self._reading, name)) if missing else set()
        if not missing:
            yield from self._recombination(name)
            return
        known = [word for word in name.words if word not in missing and self._names_something(word, missing)]
        for is_missing, group in groupby(name.words, missing.__contains__):
            if is_missing:
                yield from self._classified(name, list(group), known)

    def _only_apart(self, name: Name) -> set[Word]:
        """Words that the source has, but not as this name: "the world" and "a cup", or "south" and "Korea"."""
        reading, source, (first, *rest) = self._reading, self._source, name.words
        if not rest or not source.is_short or reading.is_translation or reading.allows(name.start, name.end):
            return set()
        if first.key in self._reading.language.words("place-prefixes") and not self._is_common(rest[0]):
            beginnings = (first.key[:4], first.key[:1] + b" ")
            before = (source.folded.bytes[max(at - 12, 0) : at] for at in source.folded.starts(rest[0].key[:5]))
            return set() if any(b" " + each in text for text in before for each in beginnings) else {first}
        uninflected = slice(5 if reading.language.code == "ru" else None)
        if any(source.has_capitalised(word.key[uninflected]) or not self._is_common(word) for word in name.words):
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
        return not all(map(self._is_common, missing)) and self._source.has_capitalised(given.key)

    def _supports(self, word: Word, name: Name) -> bool:
        if word.key not in self._supported:
            self._supported[word.key] = word.key in self._reading.allowed or self._is_given(word)
        if not self._supported[word.key]:
            return False
        # "A mark" does not give the name of Mark Twain.
        is_also_a_word = len(name.words) > 1 and word.key in self._reading.language.words("ambiguous")
        if is_also_a_word and word.key not in self._reading.allowed and word.text[0].isupper():
            return self._source.has_capitalised(word.key) or not self._source.words.has(word.key)
        return True

    def _is_given(self, word: Word) -> bool:
        if name_support.supports_word(self._source, word):
            return True
        if self._reading.is_translation:
            is_a_word = self._reading.language.code in ("en", "de") and self._is_common(word)  # "the Senate"
            return is_a_word or lookalikes.has_translation(self._source, word)
        return False

    def _is_common(self, word: Word) -> bool:
        return is_common_word(word.text, self._reading.language)

    def _classified(self, name: Name, missing: list[Word], known: list[Word]) -> Iterator[Leak]:
        meant = {word: lookalikes.near_miss(self._source, word) for word in missing}
        for correct, group in groupby(missing, meant.get):
            words = list(group)
            start, end = name.offset + words[0].start, name.offset + words[-1].end
            if correct:
                yield Leak(start, end, "misspelling", correct)
            elif code := short_names.code_for(self._source, self._reading.text[start:end]):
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
        if lookalikes.belong_to_others(self._source, first, last):
            yield Leak(name.start, name.end, "recombination", last.text)
