"""One measure across the replicates."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from retrolint.auditing.measures import tidy
from retrolint.compare.variance.agreement import agreement, by_item
from retrolint.compare.variance.components import Observations, Repeats, across_configurations, shares
from retrolint.compare.variance.noise import bands, default_changes, expected_noise
from retrolint.compare.variance.result import Components, ConfigurationSpread, FlakyItem, Spread

ITEMS_LISTED = 50
LABELS = ("item", "cluster", "replicate", "configuration", "seed_number")


@dataclass
class Layout:
    """What all measures share."""

    items: pl.DataFrame  # row n has the `id`, `scope`, `cluster` and `distinct_answers` of item n
    passes: list[int]  # how many replicates each configuration has

    @property
    def replicates(self) -> int:
        return sum(self.passes)

    def missing(self, cells: pl.DataFrame) -> int:
        items = cells.group_by("configuration").agg(pl.n_unique("item")).iter_rows()
        return int(sum(self.passes[configuration] * count for configuration, count in items)) - len(cells)

    def label(self, item: int) -> dict[str, Any]:
        return self.items.drop("cluster").row(item, named=True)


def spread(cells: pl.DataFrame, better: str, layout: Layout, changes: Sequence[float]) -> Spread:
    """`cells` are those that have a `value`."""
    seen = Observations(cells["value"].to_numpy(), *(cells[name].to_numpy() for name in LABELS))
    pooled = Repeats(seen)
    present = np.unique(seen.configuration).tolist()
    each = {n: Repeats(seen.where(seen.configuration == n)) if len(present) > 1 else pooled for n in present}
    components = across_configurations(pooled, list(each.values())) if len(each) > 1 else pooled.components()
    changes = changes or default_changes(pooled)
    counts = np.bincount(seen.replicate, minlength=layout.replicates).tolist()
    totals = np.bincount(seen.replicate, seen.values, layout.replicates)
    found = {replicate: band for one in each.values() for replicate, band in bands(one).items()}
    agreed = agreement(by_item(cells, "value"))
    within = [_within(each.get(index), changes) for index in range(len(layout.passes))]
    return Spread(
        better=better,
        mean=tidy(seen.values.mean()),
        per_run=[tidy(total / count) if count else None for total, count in zip(totals, counts, strict=True)],
        n=counts,
        bands=[found.get(replicate) for replicate in range(layout.replicates)],
        missing=layout.missing(cells),
        repeated_items=agreed.items,
        flipping_items=agreed.items - agreed.unanimous,
        agreement=agreed.pairwise,
        components=components,
        shares=shares(components),
        # An average would promise too little noise for one configuration, and too much for another.
        noise=max((one.noise for one in within if one.noise), key=lambda noise: noise.swing, default=None),
        by_configuration=within,
        flakiest=_flakiest(cells, layout),
    )


def _within(repeats: Repeats | None, changes: Sequence[float]) -> ConfigurationSpread:
    if repeats is None:
        return ConfigurationSpread(mean=None, components=Components(), noise=None)
    mean = tidy(repeats.seen.values.mean())
    return ConfigurationSpread(mean=mean, components=repeats.components(), noise=expected_noise(repeats, changes))


def _flakiest(cells: pl.DataFrame, layout: Layout) -> list[FlakyItem]:
    """Ranked by the sum of squares, so that one flip in two repeats does not outrank five in ten."""
    value = pl.col("value")
    groups = cells.group_by("item", "configuration", maintain_order=True).agg(
        squares=value.var(ddof=0) * pl.len(), freedom=pl.len() - 1, flips=value.n_unique() > 1
    )
    items = groups.group_by("item", maintain_order=True).agg(pl.sum("squares", "freedom"), pl.any("flips"))
    ranked = items.filter("flips").sort(-pl.col("squares").round_sig_figs(9), "item").head(ITEMS_LISTED)
    values: dict[int, list[float | None]] = {item: [None] * layout.replicates for item in ranked["item"]}
    for item, replicate, seen in cells.join(ranked, on="item").select("item", "replicate", "value").iter_rows():
        values[item][replicate] = seen
    return [
        FlakyItem(**layout.label(item), values=values[item], variance=tidy(squares / freedom))
        for item, squares, freedom in ranked.select("item", "squares", "freedom").iter_rows()
    ]
