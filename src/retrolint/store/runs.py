"""The list of stored runs."""

from datetime import datetime
from fnmatch import fnmatchcase
from pathlib import PurePath
from typing import Any

import msgspec
import polars as pl

from retrolint.model.errors import RetrolintError
from retrolint.model.toml import choices
from retrolint.store.database import Store
from retrolint.store.naming import name_candidates


class Run(msgspec.Struct, kw_only=True):
    """A row of `runs`."""

    run_id: int
    name: str
    source: str
    options: str
    digest: str
    part: str
    parts: int
    format: str
    exchanges: int
    skipped: int
    unread: int
    problems: list[str]
    notes: list[str]
    stamp: dict[str, Any]
    ingested_at: datetime
    checked_with: str | None


def list_runs(store: Store) -> list[Run]:
    """Oldest first."""
    rows = store.rows("SELECT to_json(stored) FROM runs AS stored ORDER BY run_id")
    return [msgspec.json.decode(row, type=Run) for (row,) in rows]


def find_runs(store: Store, pattern: str) -> list[Run]:
    """The runs that a name, a glob of names, or the end of a log's path stands for."""
    runs = list_runs(store)
    found = (
        [run for run in runs if run.name == pattern]
        or [run for run in runs if fnmatchcase(run.name, pattern)]
        or [run for run in runs if pattern in name_candidates(PurePath(run.source), run.part)][-1:]
    )
    if not found:
        hint = choices(pattern, [run.name for run in runs][-12:])
        raise RetrolintError(f"'{pattern}' is neither a file nor a stored run.{hint}")
    return found


def save_run(store: Store, run: Run) -> None:
    row = {
        name: msgspec.json.encode(value).decode() if isinstance(value, list | dict) else value
        for name, value in msgspec.structs.asdict(run).items()
    }
    store.rows("DELETE FROM runs WHERE run_id = $run", run=run.run_id)
    store.append("runs", pl.DataFrame([row], schema_overrides={"checked_with": pl.String}))


def delete_results(store: Store, run: Run) -> None:
    for table in ("results", "flags"):
        store.rows(f"DELETE FROM {table} WHERE run_id = $run", run=run.run_id)


def delete_run(store: Store, run: Run) -> None:
    """Leaves its texts, which other runs may share, to `delete_unused_texts`."""
    delete_results(store, run)
    for table in ("records", "runs"):
        store.rows(f"DELETE FROM {table} WHERE run_id = $run", run=run.run_id)


def delete_unused_texts(store: Store) -> None:
    store.rows(
        """DELETE FROM texts WHERE NOT EXISTS (
               FROM (SELECT unnest([question_hash] || [c.hash FOR c IN contexts]) AS hash FROM records) AS used
               WHERE used.hash = texts.hash)"""
    )
