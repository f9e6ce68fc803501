"""Sweeps a threshold over one signal."""

import polars as pl

from retrolint.checks.retrieval.knee import knee
from retrolint.compare.retrieval.result import Gate, QueryKind, Signal, Spread, SweepPoint

_MOST_POINTS = 200
_KINDS: tuple[QueryKind, ...] = ("right", "wrong", "silent")


def sweep_gate(rows: pl.DataFrame, signal: Signal, distances: bool) -> Gate | None:
    if (threshold := knee(rows, signal)) is None:
        return None
    sign = -1 if distances and signal == "score" else 1  # back to the retriever's own scale
    values = {kind: rows.filter(kind=kind)[signal].drop_nulls().sort() for kind in _KINDS}
    right, silent = len(rows.filter(kind="right")), len(rows.filter(kind="silent"))
    answerable = len(rows) - silent

    def point(at: float) -> SweepPoint:
        passing = {kind: len(series) - series.search_sorted(at, side="left") for kind, series in values.items()}
        return SweepPoint(
            sign * at, passing["right"] / answerable, passing["wrong"] / answerable, passing["silent"] / silent
        )

    at_knee = point(threshold)
    thresholds = {threshold, *_thinned(rows[signal].drop_nulls().unique().sort())}
    return Gate(
        threshold=at_knee.threshold,
        passes="at least" if sign > 0 else "at most",
        answered=at_knee.answered,
        answered_n=answerable,
        false_recall=at_knee.false_recall,
        false_recall_n=silent,
        false_recall_high=1 - 0.05 ** (1 / silent),  # a new query outdoes all of n this often, with 95% confidence
        wrong=at_knee.wrong,
        ungated=right / answerable,
        separates=right > 0 and at_knee.answered == right / answerable,
        auroc=_auroc(values["right"], values["silent"]),
        spreads={kind: _spread((series * sign).sort()) for kind, series in values.items() if len(series)},
        sweep=[point(at) for at in sorted(thresholds, reverse=sign < 0)],
    )


def _thinned(ordered: pl.Series) -> list[float]:
    """Evenly spaced quantiles, with both ends."""
    if len(ordered) <= _MOST_POINTS:
        return ordered.to_list()
    return ordered.gather([step * (len(ordered) - 1) // (_MOST_POINTS - 1) for step in range(_MOST_POINTS)]).to_list()


def _spread(ordered: pl.Series) -> Spread:
    median = (ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2]) / 2
    return Spread(len(ordered), ordered[0], median, ordered[-1], _thinned(ordered))


def _auroc(right: pl.Series, silent: pl.Series) -> float | None:
    """Ties count as half."""
    if right.is_empty() or silent.is_empty():
        return None
    beaten = sum(silent.search_sorted(right, side=side).cast(pl.Int64).sum() for side in ("left", "right"))
    return float(beaten) / 2 / len(right) / len(silent)
