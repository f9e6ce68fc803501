"""The result of an audit."""

from collections import defaultdict
from collections.abc import Generator, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import msgspec
import polars as pl

from retrolint.auditing.details import Detail, add_evidence
from retrolint.auditing.floors import Floor
from retrolint.auditing.measures import Values, run_values
from retrolint.auditing.summary import RunSummary, summarise
from retrolint.auditing.workers import Workers
from retrolint.auditing.workspace import Workspace
from retrolint.checks.run_view import RunView
from retrolint.model.errors import RetrolintError
from retrolint.model.finding import SEVERITIES, Finding, Review, Severity
from retrolint.store.loading import load_exchanges
from retrolint.store.runs import Run, list_runs

FailOn = Literal["error", "warning", "note", "never"]

_PAGE_CHARS = 64_000_000
_SEVERITY = pl.Enum(SEVERITIES)
_DETAIL_COLUMNS = ["run", "position", "id", "scope", "repeat", "outcome", "unchecked", "risk", "suspect"]
_FINDING_COLUMNS = ["key", "rule", "severity", "start", "end", "text", "message", "evidence"]
_PLACE_COLUMNS = ["id", "scope", "repeat", "file", "line"]
# A finding is known from a baseline if the same rule flagged the same text as severely for the same item.
_SIGHTING = "hash(rule, severity, lower(text), scope, if(has_id, id, question_hash))"


def failing(fail_on: FailOn) -> pl.Expr:
    """Selects the findings that fail a run."""
    severities: tuple[Severity, ...] = () if fail_on == "never" else SEVERITIES[SEVERITIES.index(fail_on) :]
    return pl.col("severity").is_in(severities) & pl.col("review").ne_missing("dismissed")


@dataclass
class Audit:
    """A view of checked runs in the store. Each frame is read when it is first used."""

    workspace: Workspace = field(repr=False)
    runs: list[Run]
    reviews: Mapping[str, Review] = field(default_factory=dict, repr=False)  # by finding key
    baseline: list[Run] = field(default_factory=list, repr=False)  # findings that these runs have too are left out
    floors: list[Floor] = field(default_factory=list, repr=False)
    fail_on: FailOn = field(default="error", repr=False)
    notes: Mapping[str, str] = field(default_factory=dict, repr=False)  # from reviews, by finding key
    unmatched: pl.DataFrame = field(default_factory=pl.DataFrame, repr=False)  # decisions that match no finding
    _views: dict[int, RunView] = field(default_factory=dict, repr=False)
    _is_open: bool = field(default=False, repr=False)
    # The terminal shows some of what the report before it has just loaded.
    _latest_details: dict[tuple[str, int], Detail] = field(default_factory=dict, repr=False)

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Holds the store over several reads, and first undoes what other commands did to its results meanwhile."""
        if self._is_open:
            yield
            return
        with self.workspace.store.opened():
            stored = {(run.run_id, run.digest): run for run in list_runs(self.workspace.store)}
            current = [stored.get((run.run_id, run.digest)) for run in self.runs + self.baseline]
            if None in current:
                raise RetrolintError("A run of this audit was removed or has grown since. Audit it again.")
            if stale := [run for run in current if run and run.checked_with != self.workspace.ruleset.fingerprint]:
                self.workspace.check(stale)
            self._is_open = True
            try:
                yield
            finally:
                self._is_open, self._latest_details = False, {}

    @cached_property
    def exchanges(self) -> pl.DataFrame:
        """A row for each exchange, without its texts. `run` and `position` identify it."""
        return self._query(
            """SELECT run_id, position, id, scope, repeat, outcome, unchecked, risk, suspect, model, tags,
                      context_chars, file, line, packs, failures
               FROM records JOIN results USING (run_id, position) WHERE run_id IN $runs"""
        )

    @cached_property
    def findings(self) -> pl.DataFrame:
        """A row for each finding, with `evidence` as JSON text. One about a whole run has no `position`."""
        return self._findings([*_PLACE_COLUMNS, *_FINDING_COLUMNS])

    @cached_property
    def ranked(self) -> pl.DataFrame:
        """`findings` with their exchange's `risk`, most severe and riskiest first. Without evidence, so fit to post."""
        facts = self.exchanges.select("run", "position", *_PLACE_COLUMNS, "risk")
        found = self._findings([name for name in _FINDING_COLUMNS if name != "evidence"])
        placed = facts.join(found, on=["run", "position"], how="right", maintain_order="right")
        order = pl.col("severity"), pl.col("position").is_null(), pl.col("risk").fill_null(0)
        return placed.sort(order, descending=True, maintain_order=True)

    @cached_property
    def flags(self) -> pl.DataFrame:
        """Only `run`, `position`, `rule`, `severity` and `review` of each finding: small enough for any run."""
        return self._findings(["rule", "severity", *["key"] * bool(self.reviews)]).drop("key", strict=False)

    @cached_property
    def known(self) -> int:
        """How many findings were left out because the baseline has them."""
        if not self.baseline:
            return 0
        return len(self._query("SELECT run_id, position FROM flags WHERE run_id IN $runs")) - len(self.flags)

    @cached_property
    def queue(self) -> pl.DataFrame:
        """The exchanges with a finding that is not dismissed, most severe and riskiest first."""
        standing = self.flags.filter(pl.col("review").ne_missing("dismissed"))
        worst = standing.group_by("run", "position").agg(pl.col("severity").max())
        flagged = self.exchanges.select("run", "position", "risk").with_row_index().join(worst, on=["run", "position"])
        order = flagged.sort("severity", "risk", "index", descending=[True, True, False], nulls_last=True)
        return self.exchanges[order["index"]].with_columns(order["severity"])

    @cached_property
    def values(self) -> dict[str, Values]:
        """Each exchange's value of each measure, by run."""
        with self.opened():
            return {run.name: run_values(self.view(run), self.workspace.ruleset) for run in self.runs}

    @cached_property
    def summaries(self) -> list[RunSummary]:
        with self.opened():
            return [self._summarise(run) for run in self.runs]

    @cached_property
    def measures(self) -> pl.DataFrame:
        """A row for each measure of each run."""
        schema = {"run": str, "measure": str, "mean": float, "se": float, "n": int, "floor": float, "better": str}
        rows = [
            (summary.name, name, measure.mean, measure.se, measure.n, measure.floor, summary.better[name])
            for summary in self.summaries
            for name, measure in summary.measures.items()
        ]
        return pl.DataFrame(rows, schema=schema, orient="row")

    @cached_property
    def leaked(self) -> pl.DataFrame:
        """Ungrounded names, commonest first: `term`, the `answers` that have it, and the same by run in `runs`."""
        found = self._findings(["key", "severity", "text"], "rule = 'grounding/entity' AND severity != 'note'")
        found = found.filter(pl.col("review").ne_missing("dismissed"))
        by_run = found.group_by("run", folded=pl.col("text").str.to_lowercase(), maintain_order=True).agg(
            term=pl.col("text").min(), answers=pl.col("position").n_unique()
        )
        terms = by_run.group_by("folded").agg(pl.min("term"), pl.sum("answers"), runs=pl.struct("run", "answers"))
        return terms.drop("folded").sort("answers", "term", descending=[True, False])

    def details(self, rows: pl.DataFrame, with_bodies: bool = False) -> list[Detail]:
        """Some rows of `exchanges` or `queue`, in their order, with texts, findings and evidence."""
        places = rows.select("run", "position").rows()
        with self.opened():
            if with_bodies or not self._latest_details.keys() >= set(places):
                self._latest_details = {}
                for run in self.runs:
                    if len(chosen := rows.filter(run=run.name).select(_DETAIL_COLUMNS).sort("position")):
                        found = self._details(run, chosen, Workers(jobs=1), with_bodies)
                        self._latest_details |= {(run.name, detail.position): detail for detail in found}
            return [self._latest_details[place] for place in places]

    def all_details(self) -> Generator[Detail, None, None]:
        """Every exchange, in order and in bounded memory."""
        page = (pl.col("context_chars") + 4_000).cum_sum() // _PAGE_CHARS
        with self.opened(), Workers(self.workspace.jobs) as workers:
            for run in self.runs:
                rows = self.exchanges.filter(run=run.name).select(*_DETAIL_COLUMNS, page=page)
                for chosen in rows.partition_by("page", include_key=False):
                    yield from self._details(run, chosen, workers)

    def view(self, run: Run) -> RunView:
        return self._views.setdefault(run.run_id, RunView(self.workspace.store, run.run_id, run.name))

    def fails(self, fail_on: FailOn | None = None) -> bool:
        """Whether a floor is broken, or a finding that is not dismissed is at least this severe."""
        if not all(floor.holds for floor in self.floors):
            return True
        return not self.flags.filter(failing(fail_on or self.fail_on)).is_empty()

    @property
    def checked_nothing(self) -> bool:
        """No rule had anything to look at, and there is no stored score either."""
        measured = any(summary.packs or any(m.n for m in summary.measures.values()) for summary in self.summaries)
        return not measured and self.flags["position"].drop_nulls().is_empty()

    def _details(self, run: Run, rows: pl.DataFrame, workers: Workers, with_bodies: bool = False) -> list[Detail]:
        findings = defaultdict(list)
        for finding in self._finding_objects(run, "position IN (FROM wanted)", wanted=rows.select("position")):
            findings[finding.position].append(finding)
        exchanges = load_exchanges(self.workspace.store, run.run_id, rows["position"], with_bodies)
        details = [
            Detail(**row, exchange=exchange, findings=findings[position])
            for row, (position, exchange) in zip(rows.iter_rows(named=True), exchanges, strict=True)
        ]
        add_evidence(details, self.view(run), self.workspace.ruleset, workers)
        return details

    def _summarise(self, run: Run) -> RunSummary:
        ruleset = self.workspace.ruleset
        sections = {pack.name: pack.logic.summarise(self.view(run)) for pack in ruleset.active}
        return summarise(
            run.name,
            self.exchanges.filter(run=run.name),
            self.flags.filter(run=run.name),
            (replace(self, runs=[run], baseline=[]) if self.baseline else self).flags.filter(run=run.name),
            self.values[run.name],
            ruleset,
            findings=self._finding_objects(run, "position IS NULL"),
            sections={name: section for name, section in sections.items() if section},
            failures=self.workspace.failures.get(run.run_id, []),
        )

    def _finding_objects(self, run: Run, where: str, **parameters: object) -> list[Finding]:
        rows = self._findings(_FINDING_COLUMNS, f"run_id = {run.run_id} AND {where}", **parameters).drop("run")
        return [
            Finding(**row | {"evidence": msgspec.json.decode(row["evidence"])}) for row in rows.iter_rows(named=True)
        ]

    def _findings(self, columns: list[str], where: str = "true", **parameters: object) -> pl.DataFrame:
        placed = "flags LEFT JOIN records USING (run_id, position)"
        if self.baseline:
            where += f" AND {_SIGHTING} NOT IN (SELECT {_SIGHTING} FROM {placed} WHERE run_id IN $baseline)"
            parameters["baseline"] = [run.run_id for run in self.baseline]
        tables = placed if self.baseline or set(columns) & set(_PLACE_COLUMNS) else "flags"
        within = ["coalesce(start, 0)", "rule", "key"] if "start" in columns else []
        selected = ", ".join(f'"{name}"' for name in columns)
        sql = f"SELECT run_id, position, {selected} FROM {tables} WHERE run_id IN $runs AND {where}"
        review: Any = pl.lit(None, pl.String)
        if self.reviews:
            review = pl.col("key").replace_strict(self.reviews, default=None, return_dtype=pl.String)
        return self._query(sql, *within, **parameters).with_columns(pl.col("severity").cast(_SEVERITY), review=review)

    def _query(self, sql: str, *then_by: str, **parameters: object) -> pl.DataFrame:
        """Rows by run and position, with the run's name in place of its id."""
        names = {run.run_id: run.name for run in self.runs}
        # DuckDB sorts within its memory limit, where Polars would copy the whole frame twice.
        order = ", ".join(["list_position($runs, run_id)", "position NULLS FIRST", *then_by])
        with self.opened():
            rows = self.workspace.store.query(f"{sql} ORDER BY {order}", runs=list(names), **parameters)
        run = pl.col("run_id").replace_strict(names, return_dtype=pl.Enum(names.values()))
        return rows.select(run.alias("run"), pl.exclude("run_id"))
