"""A run's measures: each exchange's values, and their means."""

import math
import re
from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl
from msgspec import Struct
from numpy.typing import NDArray

from retrolint.checks.base import PackLogic
from retrolint.checks.rules import MeasureSpec
from retrolint.checks.ruleset import Ruleset
from retrolint.checks.run_view import RunView

Direction = Literal["more", "less"]

_Z_95 = 1.959964
_FAULT_NAMES = re.compile(
    r"invent|hallucin|unsupported|ungrounded|unanchored|toxic|harmful|leak|wrong|incorrect|noise.?sens|perplexity"
    r"|(?<![a-z])(loss|errors?|fail(ed|ures?)?|bias|wer|cer|ter|ppl|mae|r?mse|false.?(recall|pos|neg)[a-z]*)(?![a-z])",
    re.IGNORECASE,
)
# Columns that are joined to the values, so no score may take their names.
_RESERVED = {"run", "position", "id", "scope", "repeat", "model", "tags", "outcome", "context_chars"}


class Measure(Struct):
    """What could not be computed is None."""

    mean: float | None = None
    se: float | None = None
    n: int = 0
    floor: float | None = None
    ci: tuple[float, float] | None = None  # 95%: Wilson's for a share, else the normal approximation


@dataclass
class Values:
    """The value of each measure for each exchange of a run. Null where it does not apply, or the call failed."""

    frame: pl.DataFrame  # `position`, and a column for each measure
    better: dict[str, Direction]  # has every measure, in the order to show them
    stored: list[str]  # the measures that are the harness's own scores


def run_values(run: RunView, ruleset: Ruleset) -> Values:
    computed = _spread(run, "measures", "results")
    for pack in ruleset.active:
        if (extra := pack.logic.measure_run(run)) is not None:
            computed = computed.join(extra, on="position", how="left", maintain_order="left")
        if type(pack.logic) is PackLogic:
            computed = computed.with_columns(_flag_shares(run, pack.measures))
    scores = _spread(run, "if(outcome = 'error', NULL, scores)", "records JOIN results USING (run_id, position)")
    taken = _RESERVED.union(computed.columns)
    names = {name: f"stored.{name}" if name in taken else name for name in scores.columns[1:]}
    better = {shown: _direction(name, ruleset) for name, shown in names.items()}
    for name in sorted(computed.columns[1:], key=lambda name: [*ruleset.measures, name].index(name)):
        better[name] = _direction(name, ruleset)
    return Values(computed.hstack(scores.drop("position").rename(names)), better, list(names.values()))


def _flag_shares(run: RunView, measures: dict[str, MeasureSpec]) -> list[pl.Expr]:
    """For a pack without code of its own: whether one of a measure's rules flags the exchange."""
    flagged = "SELECT position FROM flags WHERE run_id = $run_id AND rule IN $rules AND severity != 'note'"
    failed = "SELECT position FROM results WHERE run_id = $run_id AND outcome IN ('error', 'not-stored')"

    def among(sql: str, **parameters: object) -> pl.Expr:
        return pl.col("position").is_in(run.query(sql, **parameters)["position"].implode())

    return [
        pl.when(~among(failed)).then(among(flagged, rules=spec.rules).cast(pl.Float64)).alias(name)
        for name, spec in measures.items()
    ]


def _spread(run: RunView, mapping: str, tables: str) -> pl.DataFrame:
    """A column for each key of a map, after `position`."""
    rows = f"(SELECT position, {mapping} AS mapping FROM {tables} WHERE run_id = $run_id)"
    names = run.query(f"SELECT DISTINCT unnest(map_keys(mapping)) AS name FROM {rows} ORDER BY name")["name"]
    keys = {f"key{index}": name for index, name in enumerate(names)}
    columns = "".join(f", mapping[${key}] AS {key}" for key in keys)
    frame = run.query(f"SELECT position{columns} FROM {rows} ORDER BY position", **keys)
    return frame.rename({key: f"stored.{name}" if name == "position" else name for key, name in keys.items()})


def _direction(name: str, ruleset: Ruleset) -> Direction:
    if name in ruleset.settings.directions:
        return ruleset.settings.directions[name]
    if name in ruleset.measures:
        return ruleset.measures[name].better
    return "less" if _FAULT_NAMES.search(name) else "more"


def measure(values: pl.Series, items: pl.Series | None = None) -> Measure:
    """The mean of the values that are not null.

    Values of one item (its scopes and repeats) are not independent, so the SE is clustered by `items`. With one value
    an item, that is the usual standard deviation over the root of n.
    """
    return measure_each([values], items)[values.name]


def measure_each(columns: list[pl.Series], items: pl.Series | None = None) -> dict[str, Measure]:
    codes = None if items is None else items.rank("dense").fill_null(0).to_numpy()
    return {column.name: _measure(column.to_numpy().astype(float), codes) for column in columns}


def _measure(values: NDArray[np.float64], items: NDArray[np.int64] | None) -> Measure:
    present = ~np.isnan(values)
    values, items = values[present], np.flatnonzero(present) if items is None else items[present]
    if not (n := len(values)):
        return Measure()
    mean = tidy(values.mean())
    if (clusters := int(np.count_nonzero(np.bincount(items)))) < 2:
        return Measure(mean, n=n)
    deviations = np.bincount(items, weights=values - mean)
    se = tidy(math.sqrt(np.square(deviations).sum() * clusters / (clusters - 1)) / n)
    low, high = mean - _Z_95 * se, mean + _Z_95 * se
    if ((values == 0) | (values == 1)).all():
        low, high = _wilson(mean, min(n, mean * (1 - mean) / se**2 + 1) if se else clusters)
    return Measure(mean, se, n, tidy(mean - se), (tidy(low), tidy(high)))


def _wilson(share: float, n: float) -> tuple[float, float]:
    pull = _Z_95**2 / n
    centre = (share + pull / 2) / (1 + pull)
    margin = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return max(0.0, centre - margin), min(1.0, centre + margin)


def tidy(value: float) -> float:
    """The last digits of a sum depend on the order of its terms, and so on row order and threads."""
    return float(f"{value:.10g}") + 0.0
