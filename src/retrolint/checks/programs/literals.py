"""The numbers, strings and lists that programs are written with."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from retrolint.checks.programs import nodes
from retrolint.checks.programs.nodes import Place, number_of, string_of, text_of
from retrolint.checks.programs.roles import Role, is_a_bound, number_role, string_role

if TYPE_CHECKING:
    from tree_sitter import Node

_READS_DATA = re.compile(r"open|input|read\w*|load\w*|fetch|urlopen|execute|query|listdir|glob|download|Ticker")
_DEFINITION = re.compile(r"\b(?:def|function|const|let|var) (\w+)")


class Literal(NamedTuple):
    value: float | str
    text: str
    role: Role
    variable: str | None = None  # that it is the whole value of
    in_function: bool = False  # in one that has parameters
    bound: bool = False  # of a range or a comparison, so it may be off by one


@dataclass
class Literals:
    """Comments, docstrings and printed labels are left out."""

    numbers: list[Literal] = field(default_factory=list)
    strings: list[Literal] = field(default_factory=list)
    lists: list[list[Literal]] = field(default_factory=list)  # their items are among the numbers and strings too
    sums: list[str] = field(default_factory=list)  # arithmetic on nothing but numbers, such as `(3 + 4) * 2`
    names: Counter[str] = field(default_factory=Counter)
    general: bool = False  # a function with parameters is defined
    reads_data: bool = False  # from a file, a network or a keyboard


def literals(roots: Iterable["Node"]) -> Literals:
    found, own_functions = Literals(), set[str]()
    for root in roots:
        own_functions.update(_DEFINITION.findall(text_of(root)))
        stack = [Place(root, None, False)]
        while stack:
            place = stack.pop()
            if place.node.type not in nodes.REMARKS and not _add_literal(found, place, own_functions):
                in_function = _add_structure(found, place) or place.in_function
                stack += [Place(child, place, in_function) for child in reversed(place.node.named_children)]
    # A sentence in a variable that nothing reads is a comment by other means.
    found.strings = [one for one in found.strings if not (found.names[one.variable or ""] == 1 and " " in one.text)]
    return found


def _add_literal(found: Literals, place: Place, own_functions: set[str]) -> bool:
    node, kind = place.node, place.node.type
    if kind in nodes.NAMES:
        found.names[text_of(node)] += 1
    elif (kind in nodes.NUMBERS or kind in nodes.SIGNS) and (number := number_of(node)) is not None:
        role = number_role(number, place)
        found.numbers.append(Literal(number, text_of(node), role, place.variable, place.in_function, is_a_bound(place)))
    elif kind in nodes.STRINGS and (string := string_of(node)) is not None:
        if string and (role := string_role(string, place, own_functions)) is not Role.LABEL:
            found.strings.append(Literal(string, text_of(node), role, place.variable, place.in_function))
    else:
        return False
    return True


def _add_structure(found: Literals, place: Place) -> bool:
    """Returns whether the node is a function with parameters."""
    node, kind = place.node, place.node.type
    if kind in nodes.LISTS or (kind in nodes.ARGUMENTS and node.named_child_count > 3):
        _add_list(found, place)
    elif kind in nodes.OPERATIONS and _is_a_sum(place):
        found.sums.append(text_of(node))
    elif kind in nodes.CALLS and _READS_DATA.fullmatch(nodes.callee(node)):
        found.reads_data = True
    elif kind in nodes.FUNCTIONS and nodes.has_parameters(node) and not place.passed_to:  # not a mere callback
        found.general = True
        return True
    return False


def _add_list(found: Literals, place: Place) -> None:
    items = []
    for child in place.node.named_children:
        value = string_of(child) if child.type in nodes.STRINGS else number_of(child)
        if value is not None:
            items.append(Literal(value, text_of(child), Role.INPUT, in_function=place.in_function))
        elif child.type != "comment":
            return
    if len(items) > 1:
        found.lists.append(items)


def _is_a_sum(place: Place) -> bool:
    """Of the outermost operation only."""
    outer = place.outer
    while outer and outer.node.type == "parenthesized_expression":
        outer = outer.outer
    if outer and outer.node.type in nodes.OPERATIONS:
        return False
    return bool(re.fullmatch(r"[-+*/%().\d\s]+", text_of(place.node)))
