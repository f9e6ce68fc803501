"""The interface that every container implements."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from retrolint.readers.failures import MALFORMED, as_failure
from retrolint.readers.values import Json, dicts

PLACE = "@place"  # in a row or a record: the file and line that it came from

# Native records. None stands for an entry that is not a model call, a string for a note, an exception for a problem.
Records = Iterable[Json | str | Exception | None]


@dataclass(frozen=True)
class Container:
    """Both functions take a parsed file. JSON lines and tables are given as a list of their rows."""

    name: str
    recognises: Callable[[Any], bool]
    read: Callable[[Any], Records]
    row_by_row: bool = False  # no row needs another, so a log of any size can be streamed


def guarded(read: Callable[[], Records]) -> Records:
    """Keeps one malformed entry from costing the entries after it."""
    try:
        yield from read()
    except MALFORMED as error:
        yield as_failure(error)


def has_row(document: Any, *names: str) -> bool:
    """Whether the document, or one of its first rows, has all of these fields."""
    rows = dicts(document[:50] if isinstance(document, list) else document)
    return any(all(name in row for name in names) for row in rows)
