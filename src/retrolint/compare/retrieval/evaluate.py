"""Evaluates the retriever of one stored run."""

import polars as pl

from retrolint.auditing.measures import measure
from retrolint.checks.retrieval.knee import gated
from retrolint.checks.retrieval.measures import SIGNALS, ranking_values
from retrolint.checks.retrieval.queries import IS_ANSWERABLE, IS_SILENT, load_queries
from retrolint.checks.run_view import RunView
from retrolint.compare.retrieval.gates import sweep_gate
from retrolint.compare.retrieval.result import Gate, Latency, Miss, Retrieval, Signal

_MOST_MISSES = 100


def evaluate(run: RunView, cutoffs: list[int]) -> Retrieval:
    queries, cutoffs = load_queries(run), sorted(set(cutoffs))
    frame = queries.frame
    measures = {column.name: measure(column, frame["id"]) for column in frame.select(**ranking_values(cutoffs))}
    answerable, silent = len(frame.filter(IS_ANSWERABLE)), len(frame.filter(IS_SILENT))
    gates: dict[Signal, Gate | None] = {s: sweep_gate(gated(queries), s, queries.distances) for s in SIGNALS}
    return Retrieval(
        run=run.name,
        queries=len(frame),
        answerable=answerable,
        silent=silent,
        left_out=dict(frame.filter(~IS_ANSWERABLE, ~IS_SILENT)["kind"].value_counts().sort("kind").iter_rows()),
        hit_at={k: measures[f"hit@{k}"].mean for k in cutoffs},
        recall_at={k: measures[f"recall@{k}"].mean for k in cutoffs},
        mrr=measures["mrr"].mean,
        measures=measures,
        latency_ms=_latency(frame.filter(~pl.col("failed"))["latency_ms"].drop_nulls()),
        gates=gates,
        no_gates=None if any(gates.values()) else _why_no_gates(answerable, silent),
        misses=_misses(frame),
    )


def _latency(times: pl.Series) -> Latency | None:
    if times.is_empty():
        return None
    return Latency(len(times), *(round(times.quantile(q, "linear") or 0, 6) for q in (0.5, 0.9, 0.95, 0.99, 1)))


def _why_no_gates(answerable: int, silent: int) -> str:
    if not silent:
        return "no query must stay silent (`answerable` false)"
    return "the hits have no scores" if answerable else "no query has expected ids"


def _misses(frame: pl.DataFrame) -> list[Miss]:
    worst = frame.filter(kind="wrong").sort("rank", descending=True, maintain_order=True).head(_MOST_MISSES)
    return [Miss(*row) for row in worst.select("id", "scope", "rank", "top", "expected").iter_rows()]
