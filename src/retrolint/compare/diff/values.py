"""Each side's value of every measure, under names that mean the same on both."""

from dataclasses import dataclass

import polars as pl

from retrolint.auditing.measures import Direction
from retrolint.compare.diff.items import Pairing
from retrolint.compare.diff.scopes import answered
from retrolint.compare.diff.sides import Stored
from retrolint.compare.measure_names import stored_names

_OWN: dict[str, Direction] = {"pass": "more", "coverage": "more", "false_positive_rate": "less", "answer_rate": "more"}


@dataclass
class Measured:
    """`a` and `b` have a column for each measure, and a row for each row of their side."""

    a: pl.DataFrame
    b: pl.DataFrame
    better: dict[str, Direction]
    stored: list[str]

    def with_own(self, pairing: Pairing, grades_a: pl.DataFrame, grades_b: pl.DataFrame) -> "Measured":
        """With the measures that only a diff has."""
        a, b = _with_own(self.a, pairing.members_a, grades_a), _with_own(self.b, pairing.members_b, grades_b)
        own = {name: better for name, better in _OWN.items() if name not in self.better}
        return Measured(a, b, self.better | own, self.stored)


def load_values(a: Stored, b: Stored) -> Measured:
    runs = [values for side in (a, b) for values in side.audit.values.values()]
    scoped = any(all(side.rows[name].is_not_null().any() for name in ("answerable", "scope")) for side in (a, b))
    better: dict[str, Direction] = {}
    stored: dict[str, None] = {}
    frames = []
    for values, names in zip(runs, stored_names(runs, _OWN if scoped else ()), strict=True):
        better |= {names.get(name, name): direction for name, direction in values.better.items()}
        stored |= dict.fromkeys(names.values())
        frames.append(values.frame.sort("position").rename(names))
    count = len(a.audit.runs)
    of_a, of_b = (
        _with_all(pl.concat(side, how="diagonal_relaxed"), better) for side in (frames[:count], frames[count:])
    )
    for side, frame in ((a, of_a), (b, of_b)):
        side.rows = side.rows.with_columns(
            grades=frame.select("position", *stored).with_columns(position=0).hash_rows()
        )
    return Measured(of_a, of_b, better, list(stored))


def _with_all(frame: pl.DataFrame, names: dict[str, Direction]) -> pl.DataFrame:
    columns = [(pl.col(name) if name in frame.columns else pl.lit(None)).cast(pl.Float64).alias(name) for name in names]
    return frame.select("position", *columns)


def _with_own(frame: pl.DataFrame, members: pl.DataFrame, grades: pl.DataFrame) -> pl.DataFrame:
    """`pass` stands on the first row of each repeat of an item."""
    said, wanted = answered().cast(pl.Float64), pl.col("answerable")
    values = members.join(grades.drop("item"), on="row", how="left").select(
        "row",
        (pl.col("grade") == "PASS").cast(pl.Float64).alias("pass"),
        coverage=pl.when(wanted).then(said),
        false_positive_rate=pl.when(~wanted).then(said),
        answer_rate=pl.when(wanted.is_null()).then(said),
    )
    spread = pl.select(row=pl.int_range(len(frame), dtype=pl.UInt32)).join(values, "row", "left", maintain_order="left")
    return frame.hstack([spread[name] for name in _OWN if name not in frame.columns])
