"""The names and numbers of a claim, and whether a source has them."""

from functools import cached_property
from typing import NamedTuple

from retrolint.text.folding import Folded
from retrolint.text.languages import Language
from retrolint.text.names import names
from retrolint.text.number import Number
from retrolint.text.numbers import numbers

_STEM = 5  # letters that two forms of a word are taken to share


class Anchor(NamedTuple):
    text: str
    words: tuple[bytes, ...] = ()  # of a name, any of which stands for it
    number: Number | None = None


def anchors(text: str, language: Language) -> list[Anchor]:
    found = [Anchor(text[n.start : n.end], tuple(word.key for word in n.words)) for n in names(text, language)]
    found += [Anchor(text[n.start : n.end], number=n) for n in numbers(text, language) if _is_a_figure(n, text)]
    return list({anchor.text: anchor for anchor in found}.values())


def _is_a_figure(number: Number, text: str) -> bool:
    """Not so "one", "first", or the 3 of "omega-3"."""
    if number.spelled:
        return number.kind == "cardinal" and number.value > 2
    return number.kind != "code" and not text[max(0, number.start - 2) : number.start].rstrip("-")[-1:].isalpha()


class Searchable:
    """A source's text. Its numbers are only read if a plain search does not find the one that is wanted."""

    def __init__(self, text: str, language: Language) -> None:
        self._folded = Folded.readable(text)
        self._language = language

    @cached_property
    def _values(self) -> set[float]:
        return {abs(value) for number in numbers(self._folded.text, self._language) for value in number.readings}

    def has_word(self, word: bytes) -> bool:
        start = word[: max(_STEM, len(word) - 3)] if len(word) > 3 else word + b" "
        return self._folded.find(b" " + start) >= 0

    def has(self, anchor: Anchor) -> bool:
        number = anchor.number
        if number is None:
            return any(map(self.has_word, anchor.words))
        if number.step == 1 and self._folded.has(b"%d" % abs(number.value)):
            return True
        if not self._values.isdisjoint(number.readings):
            return True
        return any(abs(abs(number.value) - value) <= number.step / 2 for value in self._values)
