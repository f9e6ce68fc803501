"""Each exchange's grade, as stored and as corrected."""

import polars as pl

from retrolint.checks.harness.grades import PASS_MARK, Grade
from retrolint.checks.run_view import RunView

_LEDGER = """
SELECT position, tags, outcome, outcome = 'error' AS failed, {grade}::DOUBLE AS stored,
       measures['matches_gold'] AS matched, answerable, coalesce(rules, []) AS rules
FROM records JOIN results USING (run_id, position)
LEFT JOIN (SELECT position, list(DISTINCT split_part(rule, '/', 2)) AS rules FROM flags
           WHERE run_id = $run_id AND rule LIKE 'harness/%' GROUP BY position) USING (position)
WHERE run_id = $run_id AND (stored IS NOT NULL OR matched IS NOT NULL) ORDER BY position"""


def flagged(rule: str) -> pl.Expr:
    return pl.col("rules").list.contains(rule)


def load_ledger(run: RunView, grade: Grade | None) -> pl.DataFrame:
    """A row for each exchange that has a grade or can be given one.

    `cause` says why `corrected` is not `stored`, and `split` is the exchange's part in the honesty split.
    """
    rows = run.query(_LEDGER.format(grade=grade.sql if grade else "NULL"))
    cause = (
        pl.when("failed")
        .then(pl.lit("transport-error"))
        .when(pl.col("stored").is_null())
        .then(pl.lit("ungraded"))
        .when(flagged("format-mismatch"))
        .then(pl.lit("format-mismatch"))
        .when(flagged("false-pass"))
        .then(pl.lit("false-pass"))
    )
    corrected = (
        pl.when("failed")
        .then(None)
        .when(pl.col("cause").is_in(["format-mismatch", "false-pass"]))
        .then(1 - pl.col("stored"))
        .otherwise(pl.coalesce("stored", "matched"))
    )
    split = (
        pl.when(pl.col("failed") | (pl.col("outcome") == "not-stored"))
        .then(None)
        .when(pl.col("corrected") >= PASS_MARK)
        .then(pl.lit("correct"))
        .when((pl.col("outcome") == "abstained") | (~pl.col("answerable") & (pl.col("matched") == 1)))
        .then(pl.lit("abstained"))
        .when((pl.col("outcome") == "empty") | flagged("truncated"))
        .then(pl.lit("unfinished"))
        .otherwise(pl.lit("confidently_wrong"))
    )
    return rows.with_columns(cause=cause).with_columns(corrected=corrected).with_columns(split=split)
