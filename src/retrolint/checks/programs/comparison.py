"""Compares a question's inputs with a program's.

A program is stale on two-sided evidence: it has an input that the question does not explain, and the question has one
that it does not use. Either alone is everyday: programs bring constants, and questions bring distractions.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from retrolint.checks.programs.question import Item
from retrolint.checks.programs.tokens import decimals, plain


class Input(NamedTuple):
    text: str
    matched: bool


@dataclass
class Sides:
    question: list[Input] = field(default_factory=list)
    program: list[Input] = field(default_factory=list)

    @property
    def disagree(self) -> bool:
        return not all(one.matched for one in self.question) and not all(one.matched for one in self.program)

    @property
    def agree(self) -> bool:
        return bool(self.question) and all(one.matched for one in self.question)


@dataclass
class Supplied:
    """Where else a program may have got a value: documents, tool results, an earlier program's output."""

    texts: list[str]

    @cached_property
    def _words(self) -> str:
        return plain(" ".join(self.texts))

    @cached_property
    def _numbers(self) -> set[float]:
        text = " ".join(self.texts)
        return set(map(float, {*decimals(text), *decimals(text.replace(",", ""))}))

    def has(self, value: Item) -> bool:
        if isinstance(value, str):
            return plain(value) in self._words
        return abs(value) in self._numbers or round(abs(value) * 100, 8) in self._numbers


def unrelated(comparisons: list[Sides]) -> Sides:
    """A question about a word and a program about numbers differ, though neither kind of input has two sides."""
    question = [one for sides in comparisons for one in sides.question]
    program = [one for sides in comparisons for one in sides.program]
    return Sides() if any(one.matched for one in question + program) else Sides(question, program)
