"""Every measure on both sides, tested, and the choice of those that decide the verdict."""

import polars as pl

from retrolint.auditing.measures import measure_each
from retrolint.compare import statistics
from retrolint.compare.diff.items import Pairing
from retrolint.compare.diff.result import Comparison
from retrolint.compare.diff.values import Measured
from retrolint.compare.statistics import Paired
from retrolint.model.errors import RetrolintError
from retrolint.model.toml import choices

_GRADE = "score"
_STAND_INS = ("pass", "matches_gold", "mrr")  # for a harness that stored no grade
_NEVER_DECIDING = {"latency_ms"}


class _Side:
    """What every measure's comparison needs of one side, worked out once."""

    def __init__(self, members: pl.DataFrame, values: pl.DataFrame) -> None:
        self.members, self.values = members, values
        self.of_members = values.drop("position")[members["row"]]
        self.means = measure_each(self.of_members.get_columns(), members["item"])


def compare_measures(
    pairing: Pairing, values: Measured, wanted: str | None
) -> tuple[dict[str, Comparison], str | None]:
    """The comparisons, deciding ones first, and the primary measure if one decides alone."""
    sides = _Side(pairing.members_a, values.a), _Side(pairing.members_b, values.b)
    found = {name: one for name in values.better if (one := _compare(sides, values, name, wanted))}
    deciding = _deciding(found, wanted, pairing.pairs["item"].n_unique()) if len(pairing.pairs) else []
    # The others are corrected for all, so that a long table does not always hold a star.
    for family, judged in ((list(found), found.keys() - deciding), (deciding, set(deciding))):
        tested = [name for name in family if statistics.can_reject(found[name].paired)]
        adjusted = dict(zip(tested, statistics.holm([found[name].paired.p or 0 for name in tested]), strict=True))
        for name in judged:
            _judge(found[name], adjusted.get(name, found[name].paired.p), name in deciding)
    return {name: found[name] for name in [*deciding, *found]}, deciding[0] if len(deciding) == 1 else None


def cell_means(members: pl.DataFrame, values: pl.Series, by: str = "cell") -> pl.DataFrame:
    """The `mean`, `count` and sum of `squares` of each cell's values, over its repeats."""
    rows = members.select("item", key=by, value=values.gather(members["row"])).drop_nulls("value")
    value = pl.col("value")
    if rows["key"].n_unique() == len(rows):
        return rows.select("key", "item", mean=value, count=pl.lit(1, pl.UInt32), squares=0.0)
    return rows.group_by("key").agg(
        pl.first("item"), mean=value.mean(), count=pl.len(), squares=value.var(0) * pl.len()
    )


def test_differences(differences: pl.DataFrame, yes_no: bool, least_se: float = 0) -> Paired:
    """From rows of `item` and `difference`."""
    items = differences.group_by("item").agg(total=pl.sum("difference"), size=pl.len().cast(pl.Float64))
    items = items.sort("total", "size")
    return statistics.paired(items["total"].to_numpy(), items["size"].to_numpy(), yes_no, least_se)


def is_yes_no(*values: pl.Series) -> bool:
    return all(((side == 0) | (side == 1)).all() for side in values)


def _compare(sides: tuple[_Side, _Side], values: Measured, name: str, wanted: str | None) -> Comparison | None:
    present = [side.of_members[name] for side in sides]
    stored = name in values.stored
    if not stored and name != wanted and _says_nothing(name, present):
        return None
    a, b = (side.means[name] for side in sides)
    by = "item" if name == "pass" and not stored else "cell"
    means_a, means_b = (cell_means(side.members, side.values[name], by) for side in sides)
    cells = means_a.join(means_b, on="key", suffix="_b").with_columns(difference=pl.col("mean_b") - pl.col("mean"))
    items = [means["item"].n_unique() for means in (means_a, means_b)]
    left_out = [
        side.members["item"].n_unique() - count if by == "item" else column.null_count()
        for side, count, column in zip(sides, items, present, strict=True)
    ]
    return Comparison(
        a=a,
        b=b,
        paired=test_differences(cells, is_yes_no(*present), _chance_se(cells)),
        welch=statistics.welch(a, b, *items),
        better=values.better[name],
        stored=stored,
        left_out=(left_out[0], left_out[1]),
    )


def _says_nothing(name: str, present: list[pl.Series]) -> bool:
    both = pl.concat(present).drop_nulls()
    return both.is_empty() or (name == "answer_rate" and (both == 1).all())


def _chance_se(cells: pl.DataFrame) -> float:
    """0 for sides with equal repeats, whose differences are symmetric without help."""
    if (cells["count"] == cells["count_b"]).all():
        return 0
    a, b = pl.col("count").cast(pl.Float64), pl.col("count_b").cast(pl.Float64)
    squares = pl.col("squares") + pl.col("squares_b") + pl.col("difference") ** 2 * a * b / (a + b)
    return statistics.chance_se(*cells.select(squares / (a + b - 1), a, b).to_numpy().T)


def _deciding(found: dict[str, Comparison], wanted: str | None, items: int) -> list[str]:
    if wanted:
        if wanted not in found:
            raise RetrolintError(f"--measure: these runs have no measure '{wanted}'.{choices(wanted, list(found))}")
        return [wanted]
    usable = [name for name, one in found.items() if one.paired.n and name not in _NEVER_DECIDING]
    if grades := [name for name in usable if found[name].stored]:
        return [_GRADE] if _GRADE in grades else grades
    return [name for name in _STAND_INS if name in usable and found[name].paired.n * 2 >= items][:1] or usable


def _judge(comparison: Comparison, p: float | None, deciding: bool) -> None:
    comparison.deciding, comparison.adjusted_p = deciding, p
    if p is not None and p <= statistics.ALPHA and (delta := comparison.paired.delta):
        comparison.moved = "better" if (delta > 0) == (comparison.better == "more") else "worse"
