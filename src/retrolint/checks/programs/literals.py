"""The numbers, strings and lists that a program is written with, and what each is there for."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field
from enum import Enum
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Node

_NUMBERS = frozenset({"integer", "float", "number"})
_STRINGS = frozenset({"string", "template_string"})
_LISTS = frozenset({"list", "tuple", "set", "array"})
_SIGNS = frozenset({"unary_operator", "unary_expression"})
_OPERATIONS = frozenset({"binary_operator", "binary_expression"})
_CALLS = frozenset({"call", "call_expression", "new_expression"})
_ARGUMENTS = frozenset({"argument_list", "arguments"})
_ASSIGNMENTS = frozenset(
    {"assignment", "variable_declarator", "assignment_expression", "default_parameter", "expression_list"}
)
_FUNCTIONS = frozenset(
    {
        "function_definition",
        "function_declaration",
        "function_expression",
        "arrow_function",
        "lambda",
        "method_definition",
    }
)
_ITERATIONS = frozenset({"for_in_clause", "for_statement", "for_in_statement", "spread_element", "list_splat"})
_MEMBERS = frozenset({"attribute", "member_expression", "subscript", "subscript_expression"})
_SKIPPED = frozenset({"comment", "import_statement", "import_from_statement", "raise_statement", "throw_statement"})

_PRINTERS = frozenset("print log error warn info debug write alert input prompt exit title xlabel ylabel".split())
_TEXT_FUNCTIONS = frozenset(
    "len sorted reversed list set Set tuple Counter from enumerate map filter zip max min str int ord eval "
    "md5 sha1 sha256 sha512 update b64encode b64decode btoa atob quote encodeURIComponent".split()
)
_READERS = re.compile(r"open|input|read\w*|load\w*|fetch|urlopen|execute|query|listdir|glob|download|Ticker")
_FORMATTERS = frozenset(
    "round toFixed toPrecision toString quantize seed sleep padStart zfill ljust rjust exit".split()
)
_SETTINGS = frozenset(
    "repeat indent precision prec axis ndigits decimals base dpi timeout bins fontsize alpha seed random_state".split()
)
_COMPARISONS = ("<", "<=", ">", ">=")
_ESCAPES = {"n": "\n", "t": "\t"}


class Role(Enum):
    INPUT = "what the program works on"
    CONSTANT = "part of its method, like an alphabet or the digits to round to"


class Literal(NamedTuple):
    value: float | str
    text: str
    role: Role
    variable: str | None = None  # that it is the whole value of
    in_function: bool = False  # in one that has parameters
    bound: bool = False  # of a range or a comparison, so it may be off by one


@dataclass
class Literals:
    """Comments, docstrings and printed labels are left out: they often repeat the question."""

    numbers: list[Literal] = field(default_factory=list)
    strings: list[Literal] = field(default_factory=list)
    lists: list[list[Literal]] = field(default_factory=list)  # their items are among the numbers and strings too
    sums: list[str] = field(default_factory=list)  # arithmetic on nothing but numbers, such as `(3 + 4) * 2`
    general: bool = False  # it defines a function with parameters
    reads_data: bool = False  # from a file, a network or a keyboard

    @classmethod
    def joined(cls, parts: list["Literals"]) -> "Literals":
        whole = cls(general=any(part.general for part in parts), reads_data=any(part.reads_data for part in parts))
        for part in parts:
            whole.numbers += part.numbers
            whole.strings += part.strings
            whole.lists += part.lists
            whole.sums += part.sums
        return whole


class _Place(NamedTuple):
    node: "Node"
    outer: "_Place | None"
    in_function: bool


def literals(root: "Node") -> Literals:
    found = Literals()
    uses = Counter(re.findall(r"\w+", _text(root)))
    own_functions = set(re.findall(r"\b(?:def|function|const|let|var) (\w+)", _text(root)))
    stack = [_Place(root, None, False)]
    while stack:
        place = stack.pop()
        node, in_function = place.node, place.in_function
        kind = node.type
        if kind in _SKIPPED:
            continue
        if kind in _NUMBERS or (kind in _SIGNS and _number(node) is not None):
            _add_number(found, place)
            continue
        if kind in _STRINGS and _string(node) is not None:
            _add_string(found, place, uses, own_functions)
            continue
        if kind in _LISTS or (kind in _ARGUMENTS and node.named_child_count > 3):
            _add_list(found, place)
        elif kind in _OPERATIONS and _is_a_sum(place):
            found.sums.append(_text(node))
        elif kind in _CALLS and _READERS.fullmatch(_callee(node)):
            found.reads_data = True
        elif kind in _FUNCTIONS and _has_parameters(node):
            in_function = True
            found.general |= place.outer is None or place.outer.node.type not in (*_ARGUMENTS, "keyword_argument")
        stack += [_Place(child, place, in_function) for child in reversed(node.named_children)]
    return found


def _text(node: "Node | None") -> str:
    return node.text.decode(errors="replace") if node and node.text else ""


def _number(node: "Node") -> float | None:
    if node.type not in _NUMBERS and not (
        node.type in _SIGNS and node.named_child_count == 1 and node.named_children[0].type in _NUMBERS
    ):
        return None
    text = re.sub(r"[\s_]|n$", "", _text(node))
    try:
        value = float(int(text, 0) if re.match(r"-?0[xob]", text) else text)
    except (ValueError, OverflowError):
        return None
    return value if math.isfinite(value) else None


def _string(node: "Node") -> str | None:
    """None for a template with something in it, which is a label."""
    if node.type not in _STRINGS or any(
        c.type in ("interpolation", "template_substitution") for c in node.named_children
    ):
        return None
    inside = "".join(_text(c) for c in node.named_children if c.type not in ("string_start", "string_end"))
    return re.sub(r"""\\([nt'"\\])""", lambda escape: _ESCAPES.get(escape[1], escape[1]), inside)


def _callee(call: "Node") -> str:
    function = call.child_by_field_name("function") or call.child_by_field_name("constructor")
    member = function and (function.child_by_field_name("attribute") or function.child_by_field_name("property"))
    return _text(member or (function if function and function.type == "identifier" else None))


def _has_parameters(function: "Node") -> bool:
    parameters = function.child_by_field_name("parameters")
    return bool(function.child_by_field_name("parameter") or (parameters and parameters.named_child_count))


def _is_a_sum(place: _Place) -> bool:
    """Of the outermost operation only."""
    outer = place.outer
    while outer and outer.node.type == "parenthesized_expression":
        outer = outer.outer
    return not (outer and outer.node.type in _OPERATIONS) and bool(re.fullmatch(r"[-+*/%().\d\s]+", _text(place.node)))


def _variable(outer: "Node") -> str | None:
    if outer.type not in _ASSIGNMENTS:
        return None
    return _text(outer.child_by_field_name("left") or outer.child_by_field_name("name")) or "_"


def _passed_to(place: _Place) -> str | None:
    """The name of the function that the node is an argument of."""
    outer = place.outer
    if outer and outer.node.type == "keyword_argument":
        outer = outer.outer
    return _callee(outer.outer.node) if outer and outer.outer and outer.node.type in _ARGUMENTS else None


def _add_number(found: Literals, place: _Place) -> None:
    value = _number(place.node)
    if value is None or place.outer is None:
        return
    outer, function = place.outer.node, _passed_to(place)
    first_argument = outer.type in _ARGUMENTS and outer.named_child(0) == place.node
    constant = (
        (function in _FORMATTERS and not (function == "round" and first_argument))
        or (outer.type == "keyword_argument" and _text(outer.child_by_field_name("name")) in _SETTINGS)
        or (outer.type in _MEMBERS and abs(value) < 10)
        or (value == 100 and outer.type in _OPERATIONS and outer.named_child(1) == place.node)  # to a percentage
        or (0 < abs(value) < 1e-3 and (outer.type not in _ASSIGNMENTS or "e-" in _text(place.node)))
    )
    role = Role.CONSTANT if constant else Role.INPUT
    bound = (
        function in ("range", "arange", "randint")
        or _text(outer.child(1) if outer.child_count == 3 else None) in _COMPARISONS
    )
    found.numbers.append(Literal(value, _text(place.node), role, _variable(outer), place.in_function, bound))


def _add_string(found: Literals, place: _Place, uses: Counter[str], own_functions: set[str]) -> None:
    value = _string(place.node)
    if not value or place.outer is None:
        return
    outer, function = place.outer.node, _passed_to(place)
    variable = _variable(outer)
    is_a_remark = outer.type == "expression_statement" or (variable and uses[variable] == 1 and " " in value)
    if is_a_remark or function in _PRINTERS or re.search(r"\{\w*(?::[^{}]*)?\}|%[sd]|\w[:=] ?$", value):
        return
    if function is not None:
        last_of_several = function in ("findall", "sub", "search", "match") and outer.named_children[1:][-1:] == [
            place.node
        ]
        is_input = function in _TEXT_FUNCTIONS or function in own_functions or last_of_several
    elif outer.type in _MEMBERS:
        is_input = outer.named_child(0) == place.node and _text(outer.named_child(1)) not in ("join", "includes")
    else:
        is_input = outer.type in _ASSIGNMENTS | _ITERATIONS | _LISTS
    role = Role.INPUT if is_input and not _is_an_alphabet(value) else Role.CONSTANT
    found.strings.append(Literal(value, _text(place.node), role, variable, place.in_function))


def _is_an_alphabet(value: str) -> bool:
    letters = value.casefold()
    vowels = set("aeiou") <= set(letters) and not set(letters) & set("bcdfghjklmnpqrstvwxz")
    return (
        vowels
        or not any(map(str.isalnum, value))
        or any(run in letters for run in ("abcdefghij", "bcdfg", "0123456789"))
    )


def _add_list(found: Literals, place: _Place) -> None:
    items = []
    for child in place.node.named_children:
        value = _string(child) if child.type in _STRINGS else _number(child)
        if value is not None:
            items.append(Literal(value, _text(child), Role.INPUT, in_function=place.in_function))
        elif child.type != "comment":
            return
    if len(items) > 1:
        found.lists.append(items)
