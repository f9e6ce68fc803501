"""Turns a row into native records, once its columns are known."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from retrolint.readers import fields
from retrolint.readers.clipping import clipped_contexts
from retrolint.readers.dialects.messages import ROLES, is_message
from retrolint.readers.dialects.registry import dialect_of
from retrolint.readers.homemade.cells import is_missing, number, structure
from retrolint.readers.homemade.columns import Path, columns_of, value_at
from retrolint.readers.homemade.guess import Guess, guess_fields
from retrolint.readers.mapping import Mapping
from retrolint.readers.values import Json, as_dict, as_list, as_text, dig, first

_STRUCTURED = {
    "contexts", "context_ids", "context_scores", "citations", "expected_ids", "params", "scores", "stamp", "tags",
    "history", "stored", "tool_calls", "earlier_calls", "programs",
}  # fmt: skip
_NEVER_PROSE = {"id", "scope", "model", "finish_reason", "answerable"}


@dataclass
class RowReader:
    """Picklable. It is made from the first rows of a table, so every task reads the table in the same way."""

    guesses: list[Guess]  # several where each row holds the answers of several systems
    known: frozenset[str]  # the fields that those first rows had
    mapping: Mapping
    header: Json = field(default_factory=dict)
    cells: bool = False
    decimal_comma: bool = False
    part: str | None = None
    part_columns: list[Path] = field(default_factory=list)
    id_columns: list[Path] = field(default_factory=list)
    clipped_at: int | None = None
    as_is: bool = False  # the rows are native records

    def records(self, row: Json) -> Iterator[Json | Exception]:
        if self.as_is and row.keys() <= self.known:
            yield row
            return
        for guess in self.guesses:
            if not row.keys() <= self.known:
                guess = self._widened(guess, row)
            record = {name: value_at(row, path) for name, path in guess.fields.items()} | self.mapping.values(row)
            self._tidy(record)
            _gather_contexts(record, [(value_at(row, path), role) for path, role in guess.given])
            yield from self._add_columns(record, guess, row)
            self._place(record, guess, row)
            if self.clipped_at and not record.get("hidden"):
                record["hidden"] = clipped_contexts(as_list(record.get("contexts")), self.clipped_at)
            yield record

    def _widened(self, guess: Guess, row: Json) -> Guess:
        """With fields that the first rows lacked, such as an `error` that is written only when there is one."""
        columns = columns_of([{name: value for name, value in row.items() if name not in self.known}], self.cells)
        more = guess_fields(columns, set(), {*guess.fields, *self.mapping.fields})
        merged = {name: getattr(guess, name) | getattr(more, name) for name in ("fields", "scores", "params", "tags")}
        return Guess(**merged, given=guess.given + more.given, part=guess.part)

    def _tidy(self, record: Json) -> None:
        for name, value in record.items():
            if not isinstance(value, str):
                continue
            if name in _STRUCTURED:
                record[name] = None if is_missing(value) else structure(value)
            elif name in ("question", "program", "expected") and self.cells and _is_structured(name, structure(value)):
                record[name] = structure(value)
            elif name in ("latency_ms", "latency_s"):
                record[name] = number(value, self.decimal_comma)
            elif name in _NEVER_PROSE and self.cells:
                record[name] = value.strip()
        if isinstance(seconds := record.pop("latency_s", None), int | float):
            record.setdefault("latency_ms", seconds * 1000)
        _gather_program(record)
        _settle_turns(record)

    def _add_columns(self, record: Json, guess: Guess, row: Json) -> Iterator[Exception]:
        scores = {}
        for name, path in guess.scores.items():
            value = value_at(row, path)
            scores[name] = number(value, self.decimal_comma)
            if scores[name] is None and not is_missing(value):
                yield ValueError(f"{name} is {str(value)[:40]!r}, which is not a number; the row is kept as not graded")
        if scores:
            record["scores"] = scores | fields.scores(record.get("scores") or {})
        params = {name: value for name, path in guess.params.items() if (value := value_at(row, path)) is not None}
        if self.cells:
            params = {name: self._setting(value) for name, value in params.items() if not is_missing(value)}
        if params := as_dict(self.header.get("params")) | params:
            record["params"] = params | as_dict(record.get("params"))
        tags = [f"{name}={text.strip()}" for name, path in guess.tags.items() if (text := as_text(value_at(row, path)))]
        if tags:
            record["tags"] = [*as_list(record.get("tags")), *tags]

    def _setting(self, cell: Any) -> Any:
        value = number(cell, self.decimal_comma)
        return cell if value is None else int(value) if value.is_integer() else value

    def _place(self, record: Json, guess: Guess, row: Json) -> None:
        for name in ("model", "stamp"):
            if record.get(name) is None and record.get("request") is None:
                record[name] = self.header.get(name)
        pieces = [self.part, guess.part, *(fields.identifier(value_at(row, path)) for path in self.part_columns)]
        record["part"] = "/".join(filter(None, [*pieces, fields.identifier(record.get("part"))])) or None
        if self.id_columns and record.get("id") is not None:
            pieces = [
                fields.identifier(value) for value in (*(value_at(row, path) for path in self.id_columns), record["id"])
            ]
            record["id"] = "/".join(filter(None, pieces))


def _is_structured(name: str, value: Any) -> bool:
    if name == "expected":
        return isinstance(value, list) and len(value) == 1 and isinstance(value[0], str)  # Ragas's old `ground_truths`
    return is_message(dig(value, 0)) or (name == "program" and dig(value, "code") is not None)


def _gather_program(record: Json) -> None:
    ran = {"output": record.pop("program_output", None)} | {
        name: record.pop(name, None) for name in ("exit_code", "verified")
    }
    if isinstance(record.get("program"), str):
        record["program"] = {"code": record["program"], **ran}


def _settle_turns(record: Json) -> None:
    """A saved conversation ends with the answer, and some scripts keep the one answer in a list."""
    turns = as_list(record.get("question"))
    speaker = first(dig(turns, -1), "role", "from", "type")
    if ROLES.get(str(speaker).lower()) == "assistant" and record.get("response") is None:
        record["question"] = turns[:-1]
        if record.get("answer") is None:
            record["answer"] = turns[-1]
    if isinstance(answers := record.get("answer"), list) and len(answers) == 1 and isinstance(answers[0], str):
        record["answer"] = answers[0]


def _gather_contexts(record: Json, given: list[tuple[Any, str]]) -> None:
    ids, scores = as_list(record.pop("context_ids", None)), as_list(record.pop("context_scores", None))
    if ids or scores:
        contexts = as_list(record.get("contexts")) or [{"id": name} for name in ids]
        record["contexts"] = contexts = [item if isinstance(item, dict) else {"text": item} for item in contexts]
        for name, values in (("id", ids), ("score", scores)):
            if len(values) == len(contexts):
                record["contexts"] = contexts = [
                    {name: value} | item for item, value in zip(contexts, values, strict=True)
                ]
    more = as_list(record.get("more_contexts"))
    for value, role in [(record.pop("system", None), "system"), (record.pop("history", None), "user"), *given]:
        turns = structure(value)
        if is_message(dig(turns, 0)):
            more = [
                *more,
                *(
                    {"role": first(turn, "role", "from", "type"), "text": first(turn, "content", "value", "text")}
                    for turn in turns
                ),
            ]
        elif value and value != record.get("question"):
            more = [*more, {"role": role, "text": value}]
    if more:
        record["more_contexts"] = more


def as_row(value: Any) -> Any:
    """A response that was logged with nothing around it, as a native record. Any other row as it is."""
    is_bare = isinstance(value, dict) and value.keys().isdisjoint(
        ("request", "question", "answer", "messages", "query")
    )
    return {"response": value} if is_bare and dialect_of(value) else value
