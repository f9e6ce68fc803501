"""Auditing runs, and looking at one item."""

from collections.abc import Mapping
from typing import Unpack

from retrolint.api.options import Options, open_workspace
from retrolint.auditing.audit import Audit
from retrolint.auditing.details import Item
from retrolint.auditing.floors import judge_floor
from retrolint.auditing.summary import RunSummary
from retrolint.auditing.workspace import Source, Workspace
from retrolint.compare.one_item import in_scope
from retrolint.model.errors import RetrolintError
from retrolint.review.applying import with_decisions
from retrolint.review.file import DecisionsFile
from retrolint.store.runs import Run


def audit(
    *sources: Source,
    baseline: Source | None = None,
    floors: Mapping[str, float | Source] | None = None,
    run: str | None = None,
    stamp: Mapping[str, str] | None = None,
    **options: Unpack[Options],
) -> Audit:
    """Runs the rule packs over logs or stored runs. A floor is a number, or the run to take it from."""
    if not sources:
        raise RetrolintError("Name at least one log or stored run.")
    workspace, limits = open_workspace(options), dict(floors or {})
    from_runs = {name: limit for name, limit in limits.items() if not isinstance(limit, int | float)}
    groups = [sources, [baseline] if baseline else [], *([source] for source in from_runs.values())]
    with workspace.load(*groups, name=run, stamp=dict(stamp or {})) as (runs, known, *references):
        result = reviewed_audit(workspace, runs)
        result.baseline = known
        bounds: dict[str, float | RunSummary] = {n: v for n, v in limits.items() if isinstance(v, int | float)}
        for name, reference in zip(from_runs, references, strict=True):
            if len(reference) > 1:
                raise RetrolintError(f"--floor {name}: '{from_runs[name]}' is {len(reference)} runs. Name one.")
            [bounds[name]] = reviewed_audit(workspace, reference).summaries
        result.floors = [judge_floor(summary, *bound) for bound in bounds.items() for summary in result.summaries]
    return result


def show(source: Source, id: str, scope: str | None = None, **options: Unpack[Options]) -> Item:
    """Every scope and repeat of one item, in full."""
    workspace = open_workspace(options)
    with workspace.load([source]) as [runs]:
        result = reviewed_audit(workspace, runs)
        rows = result.exchanges.filter(id=id)
        if rows.is_empty():
            first = result.exchanges["id"].unique(maintain_order=True).head(5)
            raise RetrolintError(f"'{source}' has no exchange with the id '{id}'. Its ids begin: {', '.join(first)}.")
        rows = in_scope(rows, id, scope)
        return Item(result.details(rows, with_bodies=True), workspace.ruleset)


def reviewed_audit(workspace: Workspace, runs: list[Run]) -> Audit:
    """The audit of checked runs, with the decisions made so far."""
    return with_decisions(workspace, runs, DecisionsFile(workspace.settings.decisions).read())
