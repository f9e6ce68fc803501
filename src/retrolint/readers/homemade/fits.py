"""Whether what a column holds suits the field that its name suggests."""

import re
from collections.abc import Callable
from dataclasses import replace

from retrolint.readers import fields
from retrolint.readers.dialects.request import TURN_FIELDS
from retrolint.readers.homemade import names
from retrolint.readers.homemade.cells import is_missing, structure
from retrolint.readers.homemade.columns import Column
from retrolint.readers.values import as_dict, as_integer, as_number, first, parsed, snake_case

_BARE_OUTPUTS = ("output", "response")
# The end of a sentence, or more words in a row than a title has.
_RUNNING_TEXT = re.compile(r"\w\w[.!?](?:\s|$)|[。！？]|[^|;,\n]{100}")
_VERDICT = re.compile(
    r"(?:not_|partially_|partly_|no_|in|un|non_?)?(?:correct|faithful|grounded|supported|relevant|accurate|consistent"
    r"|factual|hallucinat(?:ed|ion))|pass(?:ed)?|fail(?:ed)?|wrong|partial|refuted|contradicted"
)
_NOT_THE_ANSWER = ("question", "contexts", "citations", "reasoning", "history")


def _is_scalar(column: Column) -> bool:
    return sum(isinstance(value, (dict, list)) for value in column.values) * 2 <= len(column.values)


def _is_text(column: Column) -> bool:
    if column.holds_objects:
        return column.holds_messages
    return not column.values or column.holds(str, list)


def _is_beside_the_answer(column: Column) -> bool:
    """`generation_model` names a model, and `output.context` holds what was retrieved."""
    if column.leaf.endswith("model"):
        return not column.is_prose
    return len(column.path) > 1 and any(names.names_field(column.leaf, name) for name in _NOT_THE_ANSWER)


def _is_answer(column: Column) -> bool:
    if _is_beside_the_answer(column):
        return False
    if not _is_scalar(column) and not column.holds_messages and any(isinstance(item, dict) for item in column.items):
        return False
    if names.rank("answer", column.name, column.leaf) in range(names.PLAIN_ANSWER + 1):
        # `timing.generation` is a number of seconds, and `usage.output` one of tokens.
        may_be_a_number = "answer" in column.leaf or column.leaf.startswith("pred") or column.label in _BARE_OUTPUTS
        return _is_text(column) or (may_be_a_number and not column.holds_objects)
    about_the_answer = not column.is_prose and re.match(r"(?:answer|response|outputs?|generation)_", column.name)
    return _is_scalar(column) and _is_text(column) and not column.is_numeric and not about_the_answer


def _holds_links(column: Column) -> bool:
    bare = [item for item in column.items if not first(item, "text", "content", "page_content", "snippet")]
    return any(str(first(item, "url", "link") or item).startswith("http") for item in bare)


def holds_passages(column: Column) -> bool:
    """As opposed to the ids, file names or titles of passages."""
    texts = [text for item in column.items if not fields.is_file_name(text := fields.context(item).text)]
    if not holds_records(column):
        texts = [text for text in texts if not _is_a_title(text)]
    return any(" " in text.strip() or text[:1] == "{" or (len(text) > 10 and not text.isascii()) for text in texts)


def _is_a_title(text: str) -> bool:
    words = text[:1000].split()
    is_capitalised = text[:1].isupper() and sum(word[0].islower() for word in words) * 2 <= len(words)
    return is_capitalised and not _RUNNING_TEXT.search(text, 0, 1000)


def holds_verdicts(column: Column) -> bool:
    """Words that grade an answer. Yes, no and numbers may be answers themselves."""
    values = [value for value in column.values if not is_missing(value)]
    return sum(bool(_VERDICT.fullmatch(snake_case(str(value)[:40]))) for value in values) * 2 > len(values)


def holds_records(column: Column) -> bool:
    return any(isinstance(item, dict | list) for item in column.items)


def _is_context(column: Column) -> bool:
    if column.name in ("contexts", "context"):
        return not column.is_numeric
    if column.holds_objects and column.leaf.endswith(("chunks", "docs", "documents", "passages")):
        return all(isinstance(text, str) for item in column.items for text in as_dict(item).values())  # under their ids
    is_list = any(isinstance(structure(value), list) for value in column.values[:20])
    return not (column.holds_objects or column.is_numeric or _holds_links(column)) and (
        column.is_prose or is_list or not column.values
    )


def _is_gold(column: Column) -> bool:
    """Structured gold is an object too, but one with a written `answer` in it is a folder of labels."""
    if column.holds_objects:
        answers = [first(item, "answer") for item in column.items]
        return column.name == "expected" and not replace(column, values=answers).is_prose
    return not (column.name == "references" and holds_records(column))


def _is_request(column: Column) -> bool:
    return column.holds_requests or (
        column.label == "request" and any(first(parsed(value), *TURN_FIELDS) for value in column.values[:20])
    )


_FITS: dict[str, Callable[[Column], bool]] = {
    "request": _is_request,
    "response": lambda column: column.holds_responses,
    "id": _is_scalar,
    "repeat": lambda column: all(as_integer(value) is not None for value in column.values),
    "expected": _is_gold,
    "answer": _is_answer,
    "question": lambda column: _is_text(column) and (column.name == "question" or not column.is_numeric),
    "contexts": _is_context,
    "system": lambda column: column.is_prose or column.name != "system",
    "history": lambda column: column.holds_messages,
    "citations": lambda column: column.name == "citations" or _holds_links(column),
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
