"""The totals of one audited run."""

from collections.abc import Iterable
from typing import Any

import polars as pl
from msgspec import Struct

from retrolint.auditing.measures import Direction, Measure, Values, measure_each
from retrolint.checks.ruleset import Ruleset
from retrolint.model.finding import SEVERITIES, Finding, Severity

_MOST_GROUPS = 40
_SIZE_BANDS = 6
_LEAST_IN_BAND = 10


class RuleCount(Struct):
    rule: str
    severity: Severity
    findings: int
    exchanges: int
    confirmed: int
    dismissed: int
    precision: float | None  # the share confirmed, of those decided


class Group(Struct):
    """The exchanges with one scope, tag or model."""

    name: str
    exchanges: int
    measures: dict[str, Measure]


class SizeBand(Struct):
    """Checked answers whose prompts have between `low` and `high` characters."""

    low: int
    high: int
    measures: dict[str, Measure]


class RunSummary(Struct, kw_only=True):
    name: str
    exchanges: int
    outcomes: dict[str, int]
    checked: int  # answers whose grounding was checked
    suspects: int
    unchecked: dict[str, int]  # the other answers, by reason
    packs: dict[str, int]  # exchanges in which each pack had something to check
    measures: dict[str, Measure]
    better: dict[str, Direction]
    stored: list[str]  # the measures that are the harness's own scores
    reviewed: dict[str, Measure]  # the measures that change when dismissed findings are left out
    rules: list[RuleCount]
    findings: list[Finding]  # about the whole run
    breakdowns: dict[str, list[Group]]  # by scope, tag and model, where there are several
    by_context_size: list[SizeBand]
    sections: dict[str, dict[str, Any]]  # by pack
    failures: dict[str, int]  # rules that crashed, with how often


def summarise(
    name: str,
    exchanges: pl.DataFrame,
    flags: pl.DataFrame,
    with_known: pl.DataFrame,  # `flags` and those of the baseline, which measures count too
    values: Values,
    ruleset: Ruleset,
    findings: list[Finding],
    sections: dict[str, dict[str, Any]],
    failures: list[str],
) -> RunSummary:
    facts = exchanges.select("position", "id", "scope", "model", "tags", "context_chars")
    table = facts.join(values.frame, on="position", maintain_order="left")
    answered = exchanges.filter(outcome="answered")
    measures = _measures(table, values.better)
    return RunSummary(
        name=name,
        exchanges=len(exchanges),
        outcomes=_counts(exchanges["outcome"]),
        checked=answered["unchecked"].null_count(),
        suspects=int(exchanges["suspect"].sum()),
        unchecked=_counts(answered["unchecked"]),
        packs=_counts(exchanges["packs"].explode()),
        measures=measures | {name: Measure() for name in ruleset.measures if name not in measures},
        better=values.better | {name: spec.better for name, spec in ruleset.measures.items() if name not in measures},
        stored=values.stored,
        reviewed=_reviewed(table, with_known, values, ruleset),
        rules=rule_counts(flags),
        findings=findings,
        breakdowns=_breakdowns(table, values),
        by_context_size=size_bands(table, list(_flag_shares(values, ruleset))),
        sections=sections,
        failures=_counts(exchanges["failures"].explode()) | dict.fromkeys(failures, 1),
    )


def _measures(table: pl.DataFrame, names: Iterable[str]) -> dict[str, Measure]:
    items = None if table["id"].n_unique() == len(table) else table["id"]
    return measure_each([table[name] for name in names], items)


def _counts(column: pl.Series) -> dict[str, int]:
    """Commonest first."""
    counted = column.drop_nulls().cast(pl.String).rename("value").value_counts()
    return dict(counted.sort("count", "value", descending=[True, False]).iter_rows())


def _flag_shares(values: Values, ruleset: Ruleset) -> dict[str, list[str]]:
    """The computed measures that are a share of flagged exchanges, with the rules that they count."""
    computed = [name for name in values.better if name in ruleset.measures and name not in values.stored]
    return {name: rules for name in computed if (rules := ruleset.measures[name].rules)}


def _reviewed(table: pl.DataFrame, flags: pl.DataFrame, values: Values, ruleset: Ruleset) -> dict[str, Measure]:
    dismissed = pl.col("review").eq_missing("dismissed")
    if not flags.select(dismissed.any()).item():
        return {}
    # By measure: the rules that it rests on, and its value for an exchange that they do not flag.
    resting = {name: (rules, 0.0) for name, rules in _flag_shares(values, ruleset).items()}
    for name, spec in ruleset.measures.items():
        if spec.lowered_by and name in values.better and ruleset.checks.keys() >= set(spec.lowered_by):
            resting[name] = spec.lowered_by, 1.0
    for name, (rules, unflagged) in resting.items():
        counted = flags.filter(pl.col("rule").is_in(rules), pl.col("severity") != "note")
        cleared = counted.group_by("position").agg(cleared=dismissed.all()).filter("cleared")["position"]
        changes = pl.col("position").is_in(cleared.implode()) & pl.col(name).is_not_null()
        table = table.with_columns(pl.when(changes).then(unflagged).otherwise(name).alias(name))
    return _measures(table, resting)


def rule_counts(flags: pl.DataFrame) -> list[RuleCount]:
    confirmed, dismissed = ((pl.col("review") == state).sum() for state in ("confirmed", "dismissed"))
    rows = flags.group_by("rule", "severity").agg(
        findings=pl.len(),
        exchanges=pl.col("position").drop_nulls().n_unique(),
        confirmed=confirmed,
        dismissed=dismissed,
        precision=(confirmed / (confirmed + dismissed)).fill_nan(None),
    )
    counts = [RuleCount(**row) for row in rows.iter_rows(named=True)]
    return sorted(counts, key=lambda count: (-SEVERITIES.index(count.severity), -count.findings, count.rule))


def _breakdowns(table: pl.DataFrame, values: Values) -> dict[str, list[Group]]:
    breakdowns = {}
    for label, column in (("scope", "scope"), ("tag", "tags"), ("model", "model")):
        rows = table.explode(column) if column == "tags" else table
        sizes = _counts(rows[column])
        if any(size < len(table) for size in sizes.values()):
            breakdowns[label] = [
                Group(name, sizes[name], _measures(rows.filter(pl.col(column) == name), values.better))
                for name in sorted(list(sizes)[:_MOST_GROUPS])
            ]
    return breakdowns


def size_bands(table: pl.DataFrame, names: list[str]) -> list[SizeBand]:
    """Bands with about as many answers each."""
    if not names:
        return []
    table = table.filter(pl.col(names[0]).is_not_null())
    count = min(_SIZE_BANDS, len(table) // _LEAST_IN_BAND)
    size = pl.col("context_chars")
    banded = table.with_columns(((size.rank("min").cast(pl.Int64) - 1) * count // pl.len()).alias("position"))
    bands = banded.sort("context_chars", maintain_order=True).partition_by("position")
    if len(bands) < 2:
        return []
    return [SizeBand(band["context_chars"][0], band["context_chars"][-1], _measures(band, names)) for band in bands]
