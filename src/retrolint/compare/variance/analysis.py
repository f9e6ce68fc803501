"""From audited runs to their `Variance`."""

from collections.abc import Sequence

import polars as pl

from retrolint.auditing.audit import Audit
from retrolint.compare.diff.canonical import Volatile
from retrolint.compare.variance.agreement import agreement, by_item
from retrolint.compare.variance.cells import load_cells
from retrolint.compare.variance.grouping import describe_configurations, group_replicates
from retrolint.compare.variance.items import identify_items, identify_replicates
from retrolint.compare.variance.measures import spreads
from retrolint.compare.variance.notes import notes
from retrolint.compare.variance.result import Replicate, Spread, Variance, VaryingItem
from retrolint.compare.variance.spread import ITEMS_LISTED, Layout
from retrolint.model.errors import RetrolintError
from retrolint.model.toml import choices


def analyse(audit: Audit, measure: str | None, changes: Sequence[float], volatile: Volatile) -> Variance:
    store = audit.workspace.store
    cells, paired_by = identify_items(load_cells(store, audit.runs, volatile))
    if not cells.filter(~pl.col("failed"))["item"].is_duplicated().any():
        raise RetrolintError(
            "No item was answered more than once. Name two or more runs of the same items, or a run with repeats. "
            "If they have ids under another name, point to them with --map id=PATH."
        )
    cells, names = identify_replicates(cells, audit.runs)
    cells = group_replicates(cells).with_columns(seed_number=pl.col("seed").rank("dense").fill_null(0).cast(pl.Int64))
    configurations = describe_configurations(store, cells, names)
    usable = cells.filter(~pl.col("failed"), ~pl.col("stray"))
    answers = by_item(usable, "answer")
    layout = Layout(_item_labels(cells, answers), [len(one.runs) for one in configurations])
    measures = spreads(audit, usable, layout, changes)
    agreed = agreement(answers)
    result = Variance(
        runs=_replicates(cells, names),
        configurations=configurations,
        paired_by=paired_by,
        items=len(layout.items),
        items_with_identical_answers=agreed.unanimous if agreed.items else None,
        answers=agreed,
        outcomes=agreement(by_item(usable.filter(pl.col("outcome") != "not-stored"), "outcome")),
        most_varied=_most_varied(answers, layout),
        missing=layout.missing(cells),
        errors=int(cells["failed"].sum()),
        stray_requests=int(cells["stray"].sum()),
        primary=_primary(measure, measures, audit),
        measures=measures,
        notes=[],
    )
    result.notes = notes(result, usable)
    return result


def _primary(wanted: str | None, measures: dict[str, Spread], audit: Audit) -> str | None:
    """The harness's own grade where there is one."""
    if wanted is not None:
        if wanted not in measures:
            raise RetrolintError(f"--measure: these runs have no '{wanted}'.{choices(wanted, list(measures))}")
        return wanted
    stored = [name for values in audit.values.values() for name in values.stored]
    stored = [f"stored.{name}" if f"stored.{name}" in measures else name for name in stored]
    varying = [name for name, one in measures.items() if one.flipping_items]
    # A computed measure that never moves says less than the answers themselves.
    return next((name for name in ("score", *stored, "pass", "matches_gold", *varying) if name in measures), None)


def _item_labels(cells: pl.DataFrame, answers: pl.DataFrame) -> pl.DataFrame:
    turn = pl.when(pl.col("turn") > 1).then(pl.format(" (turn {})", "turn")).otherwise(pl.lit(""))
    items = cells.unique("item", keep="first").join(answers, on="item", how="left").sort("item")
    return items.select("scope", "cluster", id=pl.col("id") + turn, distinct_answers=pl.col("distinct").fill_null(0))


def _most_varied(answers: pl.DataFrame, layout: Layout) -> list[VaryingItem]:
    ranked = answers.filter(pl.col("distinct") > 1).sort("pairwise", -pl.col("repeats"), "item").head(ITEMS_LISTED)
    return [
        VaryingItem(**layout.label(item), repeats=repeats)
        for item, repeats in ranked.select("item", "repeats").iter_rows()
    ]


def _replicates(cells: pl.DataFrame, names: list[str]) -> list[Replicate]:
    seeds = pl.col("seed").filter(~pl.col("failed"))
    rows = cells.group_by("replicate").agg(
        pl.first("configuration"),
        seed=pl.when(seeds.n_unique() == 1).then(seeds.first()),
        exchanges=pl.len(),
        errors=pl.sum("failed"),
    )
    facts = rows.sort("replicate").drop("replicate").iter_rows(named=True)
    return [Replicate(name=name, **row) for name, row in zip(names, facts, strict=True)]
