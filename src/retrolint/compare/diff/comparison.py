"""Runs the steps of a diff in order, and puts the result together."""

import hashlib
import os
from typing import get_args

import polars as pl

from retrolint.auditing.audit import Audit
from retrolint.compare.diff import scopes
from retrolint.compare.diff.canonical import Volatile
from retrolint.compare.diff.changes import request_changes, serving_changes, stamp_changes
from retrolint.compare.diff.classes import classify, differs
from retrolint.compare.diff.grid import Flips
from retrolint.compare.diff.leaks import compare_leaks
from retrolint.compare.diff.outcomes import compare_measures
from retrolint.compare.diff.pairing import pair
from retrolint.compare.diff.result import (
    LOSSES,
    Answers,
    Diff,
    Grade,
    Method,
    Pairs,
    RequestClass,
    Requests,
    Side,
    leading,
)
from retrolint.compare.diff.sides import Stored, load_sides
from retrolint.compare.diff.values import load_values
from retrolint.compare.diff.verdict import decide, with_outcomes
from retrolint.compare.diff.views import add_requests, brief_pairs
from retrolint.compare.one_item import in_scope
from retrolint.model.errors import RetrolintError

_EXAMPLES = 20
_NAMES_KEPT = 100
_PAIR_COLUMNS = [
    *("id", "scope", "paired_by", "request", "same_answer", "regraded", "flip"),
    *(f"{name}_{side}" for side in "ab" for name in ("run", "id", "repeat", "outcome", "sha256", "size")),
]


class Comparer:
    """Pairs and classes two sides. Use it while the store is open."""

    def __init__(self, audit_a: Audit, audit_b: Audit, volatile: Volatile) -> None:
        self._a, self._b = a, b = load_sides(audit_a, audit_b, volatile)
        self._values = load_values(a, b)
        self._pairing = pair(a, b)
        classified = classify(a, b, pl.concat([self._pairing.pairs, self._pairing.spares]))
        paired, self._leaves = len(self._pairing.pairs), classified.leaves
        self._pairs = with_outcomes(classified.pairs.head(paired), self._values)
        # A spare repeat is evidence only where it shows something that its anchor does not.
        spares, drifts = classified.pairs.slice(paired), self._pairs["drifts"]
        self._drifted_spares = spares.filter(pl.col("drifts") & ~drifts.gather(spares["anchor"]))
        self._with_spares = classified.pairs

    def diff(self, measure: str | None) -> Diff:
        """Leaves the `sentence` and the `notes` to the layer that does the wording."""
        a, b, pairing = self._a, self._b, self._pairing
        grades = scopes.graded(pairing.members_a), scopes.graded(pairing.members_b)
        values = self._values.with_own(pairing, *grades)
        measures, primary = compare_measures(pairing, values, measure)
        said_a, said_b = (side.rows.select(scopes.answered().cast(pl.Float64)).to_series() for side in (a, b))
        flips = Flips(pairing, values, (said_a, said_b), leading(measures))
        pairs = self._pairs.with_columns(flips.of_pairs())
        serving, served_otherwise = serving_changes(pairs)
        if not serving:
            serving, served_otherwise = serving_changes(self._with_spares)
        evidence = pl.concat([self._with_spares.head(len(pairs)), self._drifted_spares])
        coverage, by_scope = scopes.tallies(pairing.members_a, pairing.members_b)
        item_grades = scopes.item_grades(grades[0]), scopes.item_grades(grades[1])
        return Diff(
            verdict="config-drift" if evidence["drifts"].any() else decide(pairs, values, measures, served_otherwise),
            sentence="",
            notes=[],
            a=_side(a, pairing.members_a, len(pairs)),
            b=_side(b, pairing.members_b, len(pairs)),
            requests=_requests(pairs, len(a.rows), len(b.rows), len(self._drifted_spares)),
            changes=request_changes(a, b, evidence, self._leaves),
            serving=serving,
            stamps=stamp_changes(a, b, pairs),
            answers=Answers(
                compared=pairs["same_answer"].count(),
                identical=int(pairs["same_answer"].sum()),
                regraded=int(pairs["regraded"].sum()),
            ),
            primary=primary,
            measures=measures,
            leaks=compare_leaks(a, b, pairing),
            flips=flips.counts(pairs["flip"]),
            coverage=coverage,
            scopes=by_scope,
            grades=_count_grades(*item_grades),
            grid=flips.grid(item_grades),
            examples=brief_pairs(a, b, _examples(pairs), self._values),
            pairs=pairs.select(_PAIR_COLUMNS).with_columns(pl.col("run_a", "run_b").cast(pl.String)),
        )

    def show(self, id: str, scope: str | None) -> Pairs:
        a, b = self._a, self._b
        rows = self._pairs.filter((pl.col("id_a") == id) | (pl.col("id_b") == id))
        if rows.is_empty():
            for side in (a, b):
                if id in side.rows["id"]:
                    raise RetrolintError(f"--show: '{id}' is in {_name(side)}, and has no partner in the other run.")
            first = self._pairs["id"].unique(maintain_order=True).head(5)
            raise RetrolintError(f"--show: no pair has the id '{id}'. The ids begin: {', '.join(first)}.")
        rows = in_scope(rows, id, scope)
        pairs = brief_pairs(a, b, rows, self._values)
        for one, row in zip(pairs, rows.iter_slices(1), strict=True):
            add_requests(a, b, one, row, self._leaves)
        return Pairs(_name(a), _name(b), pairs)


def _name(side: Stored) -> str:
    names = [run.name for run in side.audit.runs]
    if len(names) == 1:
        return names[0]
    return f"{shared}*" if (shared := os.path.commonprefix(names)) else f"{names[0]} and {len(names) - 1} more"  # noqa: RUF071


def _side(side: Stored, members: pl.DataFrame, paired: int) -> Side:
    unmatched = side.rows.select("row", "id", "scope", "repeat", "run").join(members, on="row", how="anti").sort("row")
    several = len(side.audit.runs) > 1
    return Side(
        name=_name(side),
        runs=[run.name for run in side.audit.runs],
        exchanges=len(side.rows),
        errors=int((members["outcome"] == "error").sum()),
        spare=len(members) - paired,
        unmatched=len(unmatched),
        unmatched_names=[
            " · ".join(filter(None, [run * several, id, scope, f"repeat {repeat}" * (repeat > 0)]))
            for _, id, scope, repeat, run in unmatched.head(_NAMES_KEPT).iter_rows()
        ],
    )


def _requests(pairs: pl.DataFrame, exchanges_a: int, exchanges_b: int, changed_spares: int) -> Requests:
    identical = pairs.filter(request="identical")
    hashes = identical["sha256_a"].sort()
    digest = hashes[0] if len(hashes) == 1 else hashlib.sha256("\n".join(hashes.to_list()).encode()).hexdigest()
    wire = set(pl.concat([pairs["wire_a"], pairs["wire_b"]]).drop_nulls().unique())
    classes = {name: int((pairs["request"] == name).sum()) for name in get_args(RequestClass)}
    return Requests(
        paired=len(pairs),
        only_a=exchanges_a - len(pairs),
        only_b=exchanges_b - len(pairs),
        **classes,
        seed_only=len(pairs.filter(~pl.col("drifts"), request="changed")),
        changed_spares=changed_spares,
        paired_by={way: count for way in get_args(Method) if (count := int((pairs["paired_by"] == way).sum()))},
        bytes=None if not wire else "mixed" if len(wire) > 1 else "wire" if True in wire else "rendered",
        sha256=digest if len(hashes) else None,
        size=int(identical["size_a"].sum()),
    )


def _count_grades(a: pl.DataFrame, b: pl.DataFrame) -> dict[Grade, tuple[int, int]] | None:
    counts = {grade: (len(a.filter(grade=grade)), len(b.filter(grade=grade))) for grade in scopes.GRADES}
    return counts if len(a) or len(b) else None


def _examples(pairs: pl.DataFrame) -> pl.DataFrame:
    """Pairs that flipped for the worse, then for the better, then those that only read differently."""
    worse, flipped = pl.col("flip").is_in(LOSSES), pl.col("flip") != "same"
    rank = pl.when(worse).then(0).when(flipped | pl.col("regraded")).then(1).when(differs("reply")).then(2)
    ranked = pairs.with_columns(rank=rank, length=pl.col("id").str.len_bytes()).drop_nulls("rank")
    order = ["rank", "length", "id", "scope", "row_a"]
    return ranked.bottom_k(_EXAMPLES, by=order).sort(order)
