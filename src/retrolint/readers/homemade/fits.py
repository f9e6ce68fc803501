"""Whether what a column holds suits the field that its name suggests."""

import re
from collections.abc import Callable
from dataclasses import replace

from retrolint.readers.dialects.request import TURN_FIELDS
from retrolint.readers.homemade import names
from retrolint.readers.homemade.cells import structure
from retrolint.readers.homemade.columns import Column
from retrolint.readers.values import as_integer, as_number, first, parsed

_BARE_OUTPUTS = ("output", "response")
_FILE_NAME = re.compile(r"[^\n]{1,200}\.(?:pdf|txt|md|mdx|rst|html?|docx?|pptx?|csv|json|py)\b.{0,25}", re.IGNORECASE)


def _is_scalar(column: Column) -> bool:
    return sum(isinstance(value, (dict, list)) for value in column.values) * 2 <= len(column.values)


def _is_text(column: Column) -> bool:
    if column.holds_objects:
        return column.holds_messages
    return not column.values or column.holds(str, list)


def _is_answer(column: Column) -> bool:
    if not _is_scalar(column) and not column.holds_messages and any(isinstance(item, dict) for item in column.items):
        return False
    if any(pattern.fullmatch(name) for pattern in names.PATTERNS["answer"][:3] for name in (column.name, column.leaf)):
        # `timing.generation` is a number of seconds, and `usage.output` one of tokens.
        may_be_a_number = "answer" in column.leaf or column.leaf.startswith("pred") or column.label in _BARE_OUTPUTS
        return _is_text(column) or (may_be_a_number and not column.holds_objects)
    about_the_answer = column.name.startswith(("answer_", "response_", "output_")) and not column.is_prose
    return _is_scalar(column) and _is_text(column) and not column.is_numeric and not about_the_answer


def holds_links(column: Column) -> bool:
    bare = [item for item in column.items if not first(item, "text", "content", "page_content", "snippet")]
    return any(str(first(item, "url", "link") or item).startswith("http") for item in bare)


def holds_passages(column: Column) -> bool:
    """As opposed to the ids or file names of passages."""
    texts = [item for item in column.items if isinstance(item, str) and not _FILE_NAME.fullmatch(item)]
    return any(isinstance(item, dict | list) for item in column.items) or any(
        " " in text.strip() or (len(text) > 10 and not text.isascii()) for text in texts
    )


def _is_context(column: Column) -> bool:
    if column.name in ("contexts", "context"):
        return not column.is_numeric
    is_list = any(isinstance(structure(value), list) for value in column.values[:20])
    return not (column.holds_objects or column.is_numeric or holds_links(column)) and (
        column.is_prose or is_list or not column.values
    )


def _is_request(column: Column) -> bool:
    return column.holds_requests or (
        column.label == "request" and any(first(parsed(value), *TURN_FIELDS) for value in column.values[:20])
    )


_FITS: dict[str, Callable[[Column], bool]] = {
    "request": _is_request,
    "response": lambda column: column.holds_responses,
    "id": _is_scalar,
    "repeat": lambda column: all(as_integer(value) is not None for value in column.values),
    "expected": lambda column: not column.holds_objects or column.name == "expected",
    "answer": _is_answer,
    "question": lambda column: _is_text(column) and (column.name == "question" or not column.is_numeric),
    "contexts": _is_context,
    "system": lambda column: column.is_prose or column.name != "system",
    "history": lambda column: column.holds_messages,
    "citations": lambda column: column.name == "citations" or holds_links(column),
    "program": lambda column: column.name == "program" or any(re.search(r"[=(\n]", str(v)) for v in column.values),
    "verified": _is_scalar,
    "reasoning": lambda column: len(column.path) == 1 and _is_scalar(column) and not column.is_numeric,
    "model": lambda column: _is_scalar(column) and not column.is_numeric,
    "params": lambda column: any(isinstance(structure(value), dict) for value in column.values),
    "time": lambda column: not column.is_numeric or all((as_number(value) or 0) > 1e8 for value in column.values),
}


def fits(column: Column, field: str) -> bool:
    return field not in _FITS or _FITS[field](column)


def is_score(column: Column) -> bool:
    if not column.values:
        return column.name == "score"
    in_words = column.name == "score" or (
        names.VERDICT.fullmatch(column.leaf) and replace(column, cells=True).is_numeric
    )
    in_quotes = any(isinstance(value, str) and "." in value and as_number(value) is not None for value in column.values)
    in_words = in_words or (in_quotes and replace(column, cells=True).is_numeric)
    is_gold = names.names_field(column.name, "expected")
    return bool(in_words or column.is_numeric) and names.may_be_a_score(column.name) and not is_gold
