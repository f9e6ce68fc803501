"""A folder in which each call has a file of its own, or a request file and a response file."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from retrolint.readers import limits
from retrolint.readers.base import Batch, Log, Problem, Task
from retrolint.readers.containers.registry import container_of
from retrolint.readers.dialects.registry import dialect_of
from retrolint.readers.homemade import names
from retrolint.readers.homemade.nesting import find_rows
from retrolint.readers.homemade.plan import first_rows, plan
from retrolint.readers.mapping import Mapping
from retrolint.readers.sources.files import DAMAGED, as_utf8, read_whole
from retrolint.readers.sources.lines import Entry, explain
from retrolint.readers.sources.tables import Table
from retrolint.readers.tasks import Reader, cause_of
from retrolint.readers.values import MALFORMED, Json, load_record, loads

_HALF = re.compile(
    r"(?:(.+?)[._-])?(req(?:uest)?|res(?:p|ponse)?)(?:[._-](.+?))?\.(?:json|txt|sse)(?:\.gz|\.zst)?", re.I
)
_MADE_UP = re.compile(r"[0-9a-f]{12}|\d{4}-\d\d-\d\d|\d{8}[T_-]\d|chatcmpl")  # a name that pairs with nothing
_LARGEST_CALL = 32 * limits.MEGABYTE


@dataclass(frozen=True)
class Call:
    name: str
    files: tuple[tuple[str, Path], ...]  # each with what it holds: "request", "response" or "record"
    size: int


def half_of_a_call(file: Path) -> tuple[str, str] | None:
    """The call's name and the half that the file holds, as its name says. A bare `request.json` has no name."""
    if found := _HALF.fullmatch(file.name):
        return "-".join(filter(None, (found[1], found[3]))), "request" if found[2].lower().startswith(
            "req"
        ) else "response"
    return None


class Recogniser:
    """Tells a file of one call from a log. Files of the same shape get the same verdict, so most are only parsed."""

    def __init__(self, mapping: Mapping) -> None:
        self._mapping = mapping
        self._verdicts: dict[Any, bool] = {}

    def holds_one_call(self, file: Path, size: int) -> bool | None:
        """None where the file is not valid JSON."""
        try:
            if size > _LARGEST_CALL or not isinstance(document := loads(as_utf8(read_whole(file))), dict):
                return False
            shape = tuple((name, type(value)) for name, value in document.items())
            if shape not in self._verdicts:
                self._verdicts[shape] = self._is_call(document)
            return self._verdicts[shape]
        except (*MALFORMED, *DAMAGED, OSError):
            return None

    def _is_call(self, document: Json) -> bool:
        if container := container_of(document):
            return container.row_by_row
        found = find_rows(document, self._mapping)
        return len(found) == 1 and found[0].rows[0] is document and found[0].worth >= 2


def _entry(call: Call) -> Entry:
    row: Json = {}
    for half, file in call.files:
        data = as_utf8(read_whole(file))
        if half != "record":
            row[half] = data.decode()
        elif isinstance(record := load_record(data), dict):
            is_bare = "request" not in record and dialect_of(record)
            row = {"response": data.decode()} if is_bare else record
    if not any(names.PATTERNS["id"][rank].fullmatch(name) for name in row for rank in (0, 1)):
        row["call_id" if _MADE_UP.search(call.name) else "id"] = call.name
    return None, row


def _entries(calls: list[Call]) -> Iterator[Entry]:
    for call in calls:
        try:
            yield _entry(call)
        except json.JSONDecodeError as error:
            yield error.lineno, ValueError(explain(error))
        except (*MALFORMED, *DAMAGED, OSError) as error:
            yield None, ValueError(cause_of(error))


def _read(reader: Reader, calls: list[Call], progress: float) -> Batch:
    batch = Batch(progress=progress)
    for call, entry in zip(calls, _entries(calls), strict=True):
        reader.file = str(call.files[-1][1])
        one = reader.read([entry])
        batch.exchanges += one.exchanges
        batch.problems += one.problems
        batch.skipped += one.skipped
        batch.matched |= one.matched
    return batch


def call_tasks(log: Log, calls: list[Call], reader: Reader) -> Iterator[Task]:
    table = Table(partial(_entries, calls), "calls")
    try:
        sample = first_rows(table.entries())
        if container := container_of(sample):
            log.format, reader = container.name, replace(reader, container=container.name)
        else:
            rows, notes = plan(table, sample, reader.mapping)
            reader = replace(reader, rows=rows)
            yield partial(Batch, notes=notes)
    except MALFORMED as error:
        yield partial(Batch, problems=[Problem(reader.file, None, cause_of(error))])
        return
    start, room = 0, limits.TASK_BYTES
    for end, call in enumerate(calls, 1):
        room -= call.size
        if room < 0 or end - start >= limits.TASK_RECORDS or end == len(calls):
            yield partial(_read, replace(reader), calls[start:end], (end - start) / len(calls))
            start, room = end, limits.TASK_BYTES
