"""The rows of a query over the store."""

import re
from collections.abc import Iterator
from typing import Annotated, Any

import polars as pl
from msgspec import Meta

from retrolint.checks.base import Check, Options
from retrolint.checks.generic._rule_file import message_of, path_of
from retrolint.checks.quoting import shortened
from retrolint.checks.run_view import RunView
from retrolint.model.errors import RetrolintError
from retrolint.model.finding import Finding
from retrolint.model.toml import choices, error_at
from retrolint.store.database import QueryError

_VIEWS = ("exchanges", "contexts", "findings")
_IDENTITY = ("position", "id", "scope", "repeat")
# Messages get posted and committed, so the only text that they take from a row is a name.
_NAMES = {"run", "id", "scope", "model", "revision", "tag", "rule", "outcome", "finish_reason"}
_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_MOST_ABOUT_RUN = 100
_MOST_DETAILS = 8


class SqlOptions(Options, kw_only=True):
    query: str
    message: str = ""
    seconds: Annotated[float, Meta(gt=0, le=3600)] = 30


class Sql(Check[SqlOptions]):
    """A row with a `position` or an `id` is about those exchanges, and any other about the run."""

    options_type = SqlOptions

    def __post_init__(self) -> None:
        self._message = message_of(self)

    def check_run(self, run: RunView) -> Iterator[Finding]:
        rows = self._rows(run)
        self._check_message(rows)
        if "run_id" in rows.columns and rows.schema["run_id"].is_integer():
            rows = rows.filter(run_id=run.run_id)
        # A query need not order its rows, and an audit must.
        order = [name for name, kind in rows.schema.items() if not kind.is_nested()]
        rows = rows.sort(order) if order else rows
        if not {"position", "id"} & set(rows.columns):
            yield from (self._finding(row, "") for row in rows.head(_MOST_ABOUT_RUN).iter_rows(named=True))
            return
        for index, position, answer in self._exchanges(run, rows).iter_rows():
            finding = self._finding(rows.row(index, named=True), answer or "")
            finding.position = position
            yield finding

    def _rows(self, run: RunView) -> pl.DataFrame:
        """The views hold only the audited run. `all_exchanges` and its like hold every run."""
        views = ", ".join(
            f"all_{view} AS NOT MATERIALIZED (FROM main.{view}), "
            f"{view} AS NOT MATERIALIZED (FROM main.{view} WHERE run_id = {run.run_id})"
            for view in _VIEWS
        )
        query = re.sub(r";\s*(?:--[^\n]*\s*)?\Z", "", self.options.query.strip())
        try:
            return run.store.user_query(f"WITH {views} FROM (\n{query}\n)", self.options.seconds)
        except QueryError as error:
            # DuckDB counts the line that is added above the query.
            cause = re.sub(r"LINE (\d+):", lambda line: f"LINE {int(line[1]) - 1}:", str(error))
            hint = "\nA rule is a single SELECT." if cause.startswith("Parser Error") else ""
            raise self._fault("query", cause + hint) from error

    def _check_message(self, rows: pl.DataFrame) -> None:
        for name in _PLACEHOLDER.findall(self._message):
            if name not in rows.columns:
                raise self._fault("message", f"the query has no column '{name}'.{choices(name, rows.columns)}")
            if not (rows.schema[name].is_numeric() or rows.schema[name] in (pl.Boolean, pl.Null) or name in _NAMES):
                raise self._fault(
                    "message",
                    f"{{{name}}} is text, which could put a prompt into a posted report. Take it out: the column is "
                    f"shown under the finding. A message takes numbers, and: {', '.join(sorted(_NAMES))}.",
                )

    def _exchanges(self, run: RunView, rows: pl.DataFrame) -> pl.DataFrame:
        """Each row's index, with the position and the answer of each exchange that it stands for."""
        keys = ["position"] if "position" in rows.columns else [name for name in _IDENTITY if name in rows.columns]
        try:
            wanted = rows.select(pl.col(keys).cast(pl.String)).with_row_index("wanted_row")
        except pl.exceptions.PolarsError as error:
            raise self._fault("query", f"{', '.join(keys)} must be as they are in `exchanges`.") from error
        same = " AND ".join(f'records."{name}"::VARCHAR IS NOT DISTINCT FROM wanted."{name}"' for name in keys)
        return run.query(
            f"""SELECT wanted_row, records.position, {"answer" if "text" in rows.columns else "NULL::VARCHAR"}
                FROM records JOIN wanted ON {same} WHERE run_id = $run_id ORDER BY records.position, wanted_row""",
            wanted=wanted,
        )

    def _finding(self, row: dict[str, Any], answer: str) -> Finding:
        message = _PLACEHOLDER.sub(lambda found: _shown(row[found[1]]), self._message)
        text = row.get("text")
        start = answer.find(text) if text and isinstance(text, str) else -1
        span = (start, start + len(str(text))) if start >= 0 else None
        said = {"run_id", *_IDENTITY, *_PLACEHOLDER.findall(self._message), *["text"] * bool(span)}
        details = [f"{name}: {_shown(value)}" for name, value in row.items() if name not in said and value is not None]
        return self.finding(message, answer, span, details=details[:_MOST_DETAILS])

    def _fault(self, setting: str, cause: str) -> RetrolintError:
        return error_at(path_of(self), setting, f"{self.name}: {cause}")


def _shown(value: object) -> str:
    return f"{value:,.4f}".rstrip("0").rstrip(".") if isinstance(value, float) else shortened(str(value))
