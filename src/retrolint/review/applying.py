"""Brings decisions to bear on an audit."""

import polars as pl

from retrolint.auditing.audit import Audit
from retrolint.auditing.workspace import Workspace
from retrolint.review.decisions import Decisions
from retrolint.store.runs import Run

_SHOWN_FIELDS = ("key", "decision", "rule", "text", "id", "note")

# Decisions about other stored logs are not stale. Those about an earlier version of these very logs are.
_UNMATCHED = """
    SELECT key FROM decided ANTI JOIN (
        SELECT key FROM flags JOIN runs USING (run_id) WHERE run_id IN $runs OR source NOT IN $sources
    ) USING (key)
"""


def with_decisions(workspace: Workspace, runs: list[Run], decisions: Decisions) -> Audit:
    reviews, run_ids = decisions.reviews(), [run.run_id for run in runs]
    if allowed := decisions.allowed():
        found = workspace.store.query(
            "SELECT key, rule, text FROM flags WHERE run_id IN $runs AND rule IN $rules",
            runs=run_ids,
            rules=list({decision.rule for decision in allowed}),
        )
        for key in found.filter(decisions.is_allowed())["key"]:
            reviews.setdefault(key, "dismissed")
    return Audit(workspace, runs, reviews, notes=decisions.notes(), unmatched=_unmatched(workspace, runs, decisions))


def _unmatched(workspace: Workspace, runs: list[Run], decisions: Decisions) -> pl.DataFrame:
    """A rule that was switched off says nothing about its decisions. An allowed term waits for later runs."""
    switched_off = workspace.ruleset.rules.keys() - workspace.ruleset.checks.keys()
    rows = [
        (*(getattr(decision, name) for name in _SHOWN_FIELDS), decision.time and decision.time.isoformat())
        for _, decision in decisions.about_findings()
        if decision.decision != "open" and decision.rule not in switched_off
    ]
    decided = pl.DataFrame(rows, schema=dict.fromkeys([*_SHOWN_FIELDS, "time"], pl.String), orient="row")
    if decided.is_empty():
        return decided
    keys = workspace.store.query(
        _UNMATCHED,
        decided=decided.select("key"),
        runs=[run.run_id for run in runs],
        sources=list({run.source for run in runs}),
    )
    return decided.join(keys, on="key", how="semi").sort("rule", "text", "key")
