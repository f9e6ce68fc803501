"""What a literal is there for, going by where it stands."""

import re
from collections.abc import Container
from enum import Enum

from retrolint.checks.programs import nodes
from retrolint.checks.programs.nodes import Place, text_of

_PRINTS = re.compile("print|log|error|warn|info|debug|write|alert|input|prompt|exit|title|[xy]label")
_TAKES_TEXT = re.compile(
    r"len|sorted|reversed|list|[sS]et|tuple|Counter|from|enumerate|map|filter|zip|max|min|str|int|ord|eval"
    r"|md5|sha\d+|update|b64..code|btoa|atob|quote|encodeURIComponent"
)
_TAKES_A_SETTING = re.compile("round|toFixed|toPrecision|toString|quantize|seed|sleep|padStart|zfill|[lr]just|exit")
_SETTING = re.compile("repeat|indent|prec(?:ision)?|axis|ndigits|decimals|base|dpi|timeout|bins|fontsize|alpha|seed")
_TEMPLATE_OR_LABEL = re.compile(r"\{\w*(?::[^{}]*)?\}|%[sd]|\w[:=] ?$")
_ALPHABET = re.compile("abcdefghij|bcdfg|0123456789")


class Role(Enum):
    INPUT = "what the program works on"
    CONSTANT = "part of its method, like an alphabet or the digits to round to"
    LABEL = "words for people, which often repeat the question"


def number_role(value: float, place: Place) -> Role:
    parent, function = place.parent, place.passed_to
    is_constant = (
        (_TAKES_A_SETTING.fullmatch(function) and not (function == "round" and place.is_first))
        or (parent.type == "keyword_argument" and _SETTING.fullmatch(text_of(parent.child_by_field_name("name"))))
        or (parent.type in nodes.MEMBERS and abs(value) < 10)  # an index
        or (value == 2 and not place.is_first and _operator(place) in ("**", "%", "/", "//"))  # a square, or a half
        or (value == 100 and parent.type in nodes.OPERATIONS and not place.is_first)  # to or from a percentage
        or (0 < abs(value) < 1e-3 and (not place.variable or "e-" in text_of(place.node)))  # a tolerance
    )
    return Role.CONSTANT if is_constant else Role.INPUT


def is_a_bound(place: Place) -> bool:
    return place.passed_to in ("range", "arange", "randint") or _operator(place) in ("<", "<=", ">", ">=")


def _operator(place: Place) -> str:
    return text_of(place.parent.child(1)) if place.parent.child_count == 3 else ""


def string_role(value: str, place: Place, own_functions: Container[str]) -> Role:
    parent, function = place.parent, place.passed_to
    if parent.type == "expression_statement" or _PRINTS.fullmatch(function) or _TEMPLATE_OR_LABEL.search(value):
        return Role.LABEL
    if function in ("findall", "sub", "search", "match"):
        is_input = not place.is_first and parent.named_children[-1] == place.node
    elif function:
        is_input = function in own_functions or bool(_TAKES_TEXT.fullmatch(function))
    elif parent.type in nodes.MEMBERS:
        is_input = place.is_first and text_of(parent.named_child(1)) not in ("join", "includes")
    else:
        is_input = parent.type in nodes.ASSIGNMENTS | nodes.ITERATIONS | nodes.LISTS
    return Role.INPUT if is_input and not _is_an_alphabet(value.casefold()) else Role.CONSTANT


def _is_an_alphabet(letters: str) -> bool:
    only_vowels = set("aeiou") <= set(letters) and set(letters).isdisjoint("bcdfghjklmnpqrstvwxz")
    return only_vowels or not any(map(str.isalnum, letters)) or bool(_ALPHABET.search(letters))
