"""Ungrounded names and numbers that are new in B, or gone from it."""

import polars as pl

from retrolint.compare.diff.items import Pairing
from retrolint.compare.diff.result import Leak, Leaks
from retrolint.compare.diff.sides import Stored

_RULES = ["grounding/entity", "grounding/number"]
_KEPT = 100
_SAME = ["cell", "rule", "folded"]


def compare_leaks(a: Stored, b: Stored, pairing: Pairing) -> Leaks:
    """Over the pairs in which neither call failed: a dead server leaks nothing, and has mended nothing."""
    pairs = pairing.pairs.filter(pl.col("outcome_a") != "error", pl.col("outcome_b") != "error")
    in_a, in_b = _leaks(a, pairs, "row_a"), _leaks(b, pairs, "row_b")
    new, gone = in_b.join(in_a, on=_SAME, how="anti"), in_a.join(in_b, on=_SAME, how="anti")
    return Leaks(
        new=len(new), gone=len(gone), kept=len(in_a) - len(gone), first_new=_first(new), first_gone=_first(gone)
    )


def _leaks(side: Stored, pairs: pl.DataFrame, row: str) -> pl.DataFrame:
    found = side.store.query(
        """SELECT run_id, position, key, rule, text, lower(text) AS folded FROM flags
           WHERE run_id IN $runs AND rule IN $rules AND severity != 'note' AND text IS NOT NULL""",
        runs=[run.run_id for run in side.audit.runs],
        rules=_RULES,
    )
    dismissed = [key for key, review in side.audit.reviews.items() if review == "dismissed"]
    standing = found.filter(~pl.col("key").is_in(dismissed)).join(side.places, on=["run_id", "position"])
    placed = standing.join(pairs.select("cell", "id", "scope", row=row), on="row")
    return placed.group_by(_SAME).agg(pl.min("id", "text"), pl.first("scope"))


def _first(leaks: pl.DataFrame) -> list[Leak]:
    columns = ["id", "scope", "rule", "text"]
    return [Leak(*leak) for leak in leaks.bottom_k(_KEPT, by=columns).select(columns).sort(columns).iter_rows()]
