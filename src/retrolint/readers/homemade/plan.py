"""Looks at the first rows of a table and decides how all of them are read."""

from collections.abc import Iterable
from itertools import combinations, islice
from typing import Any

from retrolint.readers.clipping import clipping_length
from retrolint.readers.homemade.columns import Column, Path, columns_of, value_at
from retrolint.readers.homemade.guess import Guess, guess_fields, guess_side_by_side
from retrolint.readers.homemade.rows import RowReader, as_row
from retrolint.readers.mapping import Mapping, resolve
from retrolint.readers.native import FIELDS
from retrolint.readers.sources.lines import Entry
from retrolint.readers.sources.tables import Table
from retrolint.readers.values import Json, as_list, dumps

_SAMPLE_ROWS = 200
_SAMPLE_BYTES = 8 << 20
_FIELDS_SHOWN = 25
_TAKEN_AS_THEY_ARE = frozenset({"id", "scope", "repeat", "request", "response", "score", "answerable", "expected"})


class NotUnderstoodError(ValueError):
    """A file that can be parsed, but in which no answers or scores were found."""


def first_rows(entries: Iterable[Entry]) -> list[Json]:
    rows, room = [], _SAMPLE_BYTES
    for row in islice((row for _, row in entries if isinstance(row, dict)), _SAMPLE_ROWS):
        rows.append(row)
        if (room := room - len(dumps(row))) < 0:
            break
    return rows


def plan(table: Table, sample: list[Json], mapping: Mapping) -> tuple[RowReader, list[str]]:
    """The reader, and notes that say what it takes for what."""
    known = frozenset(name for row in sample for name in row)
    if "stored" in known and known <= FIELDS and not mapping.fields and not table.cells:
        return RowReader([Guess()], FIELDS, mapping, as_is=True), []
    sample = [as_row(row) for row in sample]
    columns = columns_of(sample, table.cells)
    _check_paths(mapping, sample, columns)
    taken = {column.path for column in columns if column.label.lower() in map(str.lower, mapping.paths.values())}
    settled = {name.partition(".")[0] for name in mapping.fields} - {"params", "scores", "stamp"}
    guesses = (not mapping.paths and guess_side_by_side(columns)) or [guess_fields(columns, taken, settled)]
    guess = guesses[0]
    if not is_understood(guess, mapping):
        raise NotUnderstoodError(_advice(columns))

    known = frozenset(name for row in sample for name in row)
    reader = RowReader(guesses, known, mapping, table.header, table.cells, table.decimal_comma, table.name)
    if "hidden" not in mapping.fields and ("contexts" in guess.fields or "contexts" in mapping.paths):
        records = [record for row in sample for record in reader.records(row) if isinstance(record, dict)]
        reader.clipped_at = clipping_length([item for record in records for item in as_list(record.get("contexts"))])
    reader.as_is = (
        known <= _TAKEN_AS_THEY_ARE
        and _is_native(guess)
        and not (mapping.fields or table.cells or table.header or table.name)
    )
    if not _is_native(guess) or guess.variants or guess.collections:
        _find_runs(table, reader)
    return reader, [note for guess in guesses for note in _notes(guess, reader, mapping)]


def has_answers(guess: Guess) -> bool:
    return not guess.fields.keys().isdisjoint(("answer", "response", "request", "program", "programs"))


def is_understood(guess: Guess, mapping: Mapping) -> bool:
    fields = {*guess.fields, *(name.partition(".")[0] for name in mapping.paths)}
    if has_answers(guess) or not fields.isdisjoint(("answer", "response", "request", "program")):
        return True
    if guess.fields.get("question", ("",))[-1] in ("messages", "conversation", "conversations", "chat"):
        return True
    # Without answers, a table is of retrievals or of scores, unless it has text that could be the answers.
    measured = guess.scores or not fields.isdisjoint(
        ("score", "scores", "contexts", "context_ids", "citations", "error")
    )
    return bool(measured) and (not guess.unused_text or "answer" in mapping.fields)


def _is_native(guess: Guess) -> bool:
    renamed = any(path != (name,) for name, path in guess.fields.items())
    return not (renamed or guess.given or guess.params or guess.tags or guess.scores.keys() - {"score"})


def _check_paths(mapping: Mapping, sample: list[Json], columns: list[Column]) -> None:
    labels = {column.label.lower() for column in columns}
    for name, source in mapping.paths.items():
        if source.lower() not in labels and all(resolve(row, source) is None for row in sample):
            raise NotUnderstoodError(f"--map {name}={source} finds nothing. {_fields_found(columns)}")


def _fields_found(columns: list[Column]) -> str:
    labels = [column.label[:60] for column in columns if not column.holds(dict)]
    return f"The fields are: {', '.join(labels[:_FIELDS_SHOWN]) or 'none'}{', ...' * (len(labels) > _FIELDS_SHOWN)}."


def _advice(columns: list[Column]) -> str:
    texts = [column for column in columns if column.holds(str) and not column.is_numeric]
    likely = [column for column in texts if column.is_prose] or texts
    label = likely[-1].label[:60] if likely else "FIELD"
    option = f"answer={label}" if label.replace(".", "_").isidentifier() else f"'answer={label}'"
    return f"no answers or scores were found. {_fields_found(columns)} Name the answer, as in --map {option}"


def _find_runs(table: Table, reader: RowReader) -> None:
    """Finds the fewest columns that explain why an item appears more than once. It has to see every row."""
    guess = reader.guesses[0]
    item = guess.fields.get("id") or guess.fields.get("question")
    suspects = [*guess.collections, *guess.variants, *filter(None, [guess.fields.get("model")])][:6]
    if (
        not suspects
        or item is None
        or not {"part", "id"}.isdisjoint({*reader.mapping.fields, *guess.fields.keys() - {"id"}})
    ):
        return
    identity = [item, *(guess.fields[name] for name in ("scope", "repeat") if name in guess.fields)]
    seen: set[tuple[int, ...]] = set()
    for _, row in table.entries():
        if isinstance(row, dict):
            seen.add(
                (
                    _digest(*(value_at(row, path) for path in identity)),
                    *(_digest(value_at(row, path)) for path in suspects),
                )
            )
    for size in range(len(suspects) + 1):
        for chosen in combinations(range(len(suspects)), size):
            if len({(key[0], *(key[index + 1] for index in chosen)) for key in seen}) == len(seen):
                paths: list[Path] = [suspects[index] for index in chosen]
                reader.id_columns = [path for path in paths if path in guess.collections]
                reader.part_columns = [path for path in paths if path not in guess.collections]
                return


def _digest(*values: Any) -> int:
    return hash(dumps(values))


def _notes(guess: Guess, reader: RowReader, mapping: Mapping) -> list[str]:
    taken = [f"{name} from {'.'.join(path)}" for name, path in guess.fields.items() if path != (name,)]
    taken += [
        f"{'context' if role == 'document' else 'more of the prompt'} from {'.'.join(path)}"
        for path, role in guess.given
    ]
    if guess.scores.keys() - {"score"}:
        taken.append(f"scores from {', '.join(guess.scores)}")
    if reader.part_columns:
        taken.append(f"one run for each {' and '.join('.'.join(path) for path in reader.part_columns)}")
    notes = [f"took {'; '.join(taken)}"] if taken else []
    if guess.unused_text:
        notes.append(
            f"left out the text in {', '.join(guess.unused_text[:_FIELDS_SHOWN])}; --map can name a field for it"
        )
    if reader.clipped_at:
        notes.append(
            f"contexts end at exactly {reader.clipped_at:,} characters; if the model saw no more, pass --map hidden="
        )
    return notes
