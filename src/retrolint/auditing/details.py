"""Exchanges with their findings and evidence, for showing."""

from collections import defaultdict

from msgspec import Struct

from retrolint.checks.evidence import nearest
from retrolint.checks.ruleset import Ruleset
from retrolint.checks.run_view import RunView
from retrolint.model.exchange import Exchange
from retrolint.model.finding import Finding, Outcome

_ABOUT_THE_CONTEXT = ("grounding/", "citations/misplaced")


class Detail(Struct, kw_only=True):
    run: str
    position: int
    id: str
    scope: str | None
    repeat: int
    outcome: Outcome
    unchecked: str | None
    risk: float | None
    suspect: bool
    exchange: Exchange
    findings: list[Finding]


class Item(Struct):
    """Every scope and repeat of one id, with its bodies."""

    details: list[Detail]
    ruleset: Ruleset


def add_evidence(details: list[Detail], run: RunView, ruleset: Ruleset) -> None:
    """Fills in the evidence that is too costly to find for findings that nobody looks at."""
    by_rule: defaultdict[str, list[tuple[Exchange, Finding]]] = defaultdict(list)
    for detail in details:
        for finding in detail.findings:
            if finding.rule.startswith(_ABOUT_THE_CONTEXT) and (passage := nearest(detail.exchange, finding)):
                finding.evidence["nearest"] = passage
            by_rule[finding.rule].append((detail.exchange, finding))
    for rule, shown in by_rule.items():
        ruleset.checks[rule].explain(run, shown)
