"""Every measure's spread: the stored scores, the computed measures, and the exact-set grade `pass`."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from retrolint.auditing.audit import Audit
from retrolint.compare.diff.scopes import graded
from retrolint.compare.measure_names import stored_names
from retrolint.compare.variance.result import Spread
from retrolint.compare.variance.spread import LABELS, Layout, spread


def spreads(audit: Audit, usable: pl.DataFrame, layout: Layout, changes: Sequence[float]) -> dict[str, Spread]:
    passes = _passes(usable)
    by_run = [audit.values[run.name] for run in audit.runs]
    renamed = stored_names(by_run, ["pass"] if len(passes) else [])
    columns, better = defaultdict(list), {}
    for run, values in enumerate(by_run):
        places = values.frame.select("position", run=pl.lit(run, pl.UInt32))
        for name, direction in values.better.items():
            shown = renamed[run].get(name, name)
            columns[shown].append(places.with_columns(value=values.frame[name].cast(pl.Float64)).drop_nulls())
            better[shown] = direction
    labels, found = usable.select("run", "position", *LABELS), {}
    for name, parts in columns.items():
        if len(cells := labels.join(pl.concat(parts), on=["run", "position"], maintain_order="left")):
            found[name] = spread(cells, better[name], layout, changes)
    if len(passes):
        ids = layout.items.group_by("cluster").agg(pl.first("id"), pl.max("distinct_answers")).sort("cluster")
        found["pass"] = spread(passes, "more", replace(layout, items=ids.with_columns(scope=None)), changes)
    return found


def _passes(usable: pl.DataFrame) -> pl.DataFrame:
    """Whether exactly the answerable scopes were answered. Here an item is a whole id."""
    members = usable.select("scope", "answerable", "outcome", item="cluster", cell="item", run="replicate", repeat=0)
    grades = graded(members.with_row_index("row")).drop_nulls().sort("row")
    return usable[grades["row"]].with_columns(item="cluster", value=(grades["grade"] == "PASS").cast(pl.Float64))
