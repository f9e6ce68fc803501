"""How often the repeats of an item agree. Only repeats in one configuration are compared."""

import polars as pl

from retrolint.auditing.measures import tidy
from retrolint.compare.variance.result import Agreement


def by_item(cells: pl.DataFrame, column: str) -> pl.DataFrame:
    """For each item with something to compare: its `repeats`, the most `distinct` values, and the `pairwise` share."""
    count = pl.col("len").cast(pl.Int64)
    alike = cells.drop_nulls(column).group_by("item", "configuration", column).len()
    groups = alike.group_by("item", "configuration").agg(
        repeats=count.sum(), distinct=pl.len(), agreeing=(count * (count - 1)).sum()
    )
    repeats = pl.col("repeats")
    items = groups.filter(repeats > 1).group_by("item")
    pairwise = pl.sum("agreeing") / (repeats * (repeats - 1)).sum()
    return items.agg(repeats.sum(), pl.max("distinct"), pairwise=pairwise).sort("item")


def agreement(items: pl.DataFrame) -> Agreement:
    pairwise = tidy(items["pairwise"].to_numpy().mean()) if len(items) else None
    return Agreement(items=len(items), unanimous=int((items["distinct"] == 1).sum()), pairwise=pairwise)
