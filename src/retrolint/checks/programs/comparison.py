"""Compares a question's inputs with a program's.

A program is stale on two-sided evidence: it has an input that the question does not explain, and the question has one
that it does not use. Either alone is everyday: programs bring constants, and questions bring distractions.
"""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from retrolint.checks.programs.literals import Literal, Literals, Role
from retrolint.checks.programs.question import Item, Listing, Question, item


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


def plain(text: str) -> str:
    """Its words, each with a space on either side, so that `in` finds whole words."""
    return " ".join(["", *re.findall(r"[^\W_]+", text.casefold()), ""])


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
        written = re.findall(r"\d{1,30}(?:\.\d{1,30})?", f"{text} {text.replace(',', '')}")
        return set(map(float, set(written)))

    def has(self, value: Item) -> bool:
        if isinstance(value, str):
            return plain(value) in self._words
        return abs(value) in self._numbers or round(abs(value) * 100, 8) in self._numbers


def unrelated(comparisons: list[Sides]) -> Sides:
    """A question about a word and a program about numbers differ, though neither kind of input has two sides."""
    question = [one for sides in comparisons for one in sides.question]
    program = [one for sides in comparisons for one in sides.program]
    return Sides() if any(one.matched for one in question + program) else Sides(question, program)


def compare_lists(question: Question, program: Literals, supplied: Supplied, in_order: bool) -> Sides:
    """A list is used if the program has the same list, or else has no list like it and all of its items."""
    own = [_listing(items) for items in program.lists if not items[0].in_function or len(items) > 3]
    own += [_split(string) for string in program.strings if string.role is Role.INPUT]
    asked = [listing for listing in question.lists if any(_alike(listing, other) for other in own)]
    loose = {_item(literal) for literal in (*program.numbers, *program.strings)}
    mentioned = Supplied([question.asked])
    sides = Sides()
    for listing in asked:
        same = [other for other in own if _same(listing, other, in_order)]
        near = [other for other in own if _is_a_variant(listing, other, mentioned)]
        sides.question.append(Input(listing.text, bool(same) or (not near and loose.issuperset(listing.items))))
    for other in own:
        if any(_alike(listing, other) for listing in asked):
            explained = any(_same(listing, other, in_order) for listing in asked) or all(map(supplied.has, other.items))
            is_variant = any(_is_a_variant(listing, other, mentioned) for listing in asked)
            sides.program.append(
                Input(other.text, explained or (not is_variant and all(map(mentioned.has, other.items))))
            )
    return sides


def compare_sums(question: Question, program: Literals) -> Sides:
    """Only sums of the same length are compared, as a program may work through one in steps."""
    own = {_tokens(text): text for text in program.sums}
    asked = {_tokens(text): text for text in question.sums}
    if (
        len(own) != 1
        or len(asked) != 1
        or sum(len(re.findall(r"[\d.]+", text)) for text in own.values())
        < len([n for n in program.numbers if n.role is Role.INPUT])
    ):
        return Sides()
    (theirs,), (ours,) = asked, own
    if len(theirs) != len(ours) or re.search(r"(?i)\bmod|remainder", question.text):
        return Sides()
    same = Counter(theirs) == Counter(ours)
    return Sides([Input(asked[theirs], same)], [Input(own[ours], same)])


def _tokens(arithmetic: str) -> tuple[Item, ...]:
    spelled = arithmetic.replace("**", "^").replace("//", "/").translate(str.maketrans("×x÷−", "**/-"))
    return tuple(map(item, re.findall(r"\d+(?:\.\d+)?|[-+*/^%]", spelled)))


def _item(literal: Literal) -> Item:
    return item(literal.value.strip()) if isinstance(literal.value, str) else literal.value


def _listing(items: list[Literal]) -> Listing:
    return Listing(f"[{', '.join(literal.text for literal in items)}]", list(map(_item, items)), True)


def _split(string: Literal) -> Listing:
    """A string may be a list that the program goes on to split."""
    text = str(string.value)
    pieces = text.split(",") if "," in text else text.split()
    return Listing(string.text, [item(piece.strip()) for piece in pieces] if len(pieces) > 2 else [], False)


def _alike(asked: Listing, own: Listing) -> bool:
    if not own.items or {type(one) for one in asked.items} != {type(one) for one in own.items}:
        return False
    return any(str(one)[-1:].isalnum() for one in own.items)


def _same(asked: Listing, own: Listing, in_order: bool) -> bool:
    if isinstance(asked.items[0], str) and not asked.exact:  # running text does not say where an item ends
        return sorted(plain(asked.text).split()) in (
            sorted(plain(" ".join(map(str, own.items))).split()),
            sorted(plain(" ".join(map(str, own.items)) + " and").split()),
        )
    return asked.items == own.items if in_order else Counter(asked.items) == Counter(own.items)


def _is_a_variant(asked: Listing, own: Listing, mentioned: Supplied) -> bool:
    """Whether a list looks like this one with items lost, added or moved, which is so in no honest copy."""
    if not (asked.exact or isinstance(asked.items[0], float)) or not _alike(asked, own):
        return False
    theirs, ours = Counter(asked.items), Counter(own.items)
    added = ours - theirs
    if added and not theirs - ours:
        return not all(one not in theirs and mentioned.has(one) for one in added)
    return (theirs & ours).total() * 2 > theirs.total() and (asked.exact or theirs.total() == ours.total())
