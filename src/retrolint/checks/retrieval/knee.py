"""The most lenient threshold that silences every must-stay-silent query."""

from decimal import ROUND_FLOOR, Decimal

import polars as pl

from retrolint.checks.retrieval.queries import IS_ANSWERABLE, IS_SILENT, Queries

_LEAST_PLACES = 3


def gated(queries: Queries) -> pl.DataFrame:
    """The queries that a gate can be judged on. One with no hits has no score, and never passes."""
    return queries.frame.filter(IS_ANSWERABLE | IS_SILENT, (pl.col("hits") == 0) | pl.col("score").is_not_null())


def knee(rows: pl.DataFrame, signal: str) -> float | None:
    """A query passes where its signal is at least this. None without both kinds of query, or without scores."""
    values = rows[signal].drop_nulls().sort()
    if values.is_empty() or rows.filter(IS_SILENT).is_empty() or rows.filter(IS_ANSWERABLE).is_empty():
        return None
    silent = rows.filter(IS_SILENT)[signal].drop_nulls().sort()
    if silent.is_empty():
        return float(values[0])
    above = values.filter(values > silent[-1])
    return _just_above(silent[-1], above[0] if len(above) else float("inf"))


def _just_above(value: float, limit: float) -> float:
    """A number to put in a config file: the next with three decimal places, or as many as keep it within `limit`."""
    exact = Decimal(repr(value))
    for places in range(_LEAST_PLACES, 17 - max(exact.adjusted(), 0)):
        step = Decimal(1).scaleb(-places)
        if value < (candidate := float(exact.quantize(step, ROUND_FLOOR) + step)) <= limit:
            return candidate
    return min(limit, value + abs(value))
