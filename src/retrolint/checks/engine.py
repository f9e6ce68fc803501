"""Runs the rules over one exchange."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import xxhash

from retrolint.checks.analysis import Analysis
from retrolint.checks.base import Check
from retrolint.checks.outcome import Outcomes
from retrolint.checks.ruleset import ActivePack, Ruleset
from retrolint.model.exchange import Exchange
from retrolint.model.finding import Finding, Result
from retrolint.model.utf8 import utf8


class Checker:
    def __init__(self, ruleset: Ruleset) -> None:
        self._settings = ruleset.settings
        self._outcomes = Outcomes(ruleset.settings)
        self._packs = [
            (pack, [check for check in pack.checks if type(check).check is not Check.check]) for pack in ruleset.active
        ]
        self._unchecked = None if any(pack.name == "grounding" for pack in ruleset.active) else "no grounding rule ran"

    def check(self, exchange: Exchange) -> Result:
        analysis = Analysis(exchange, self._settings, self._outcomes)
        result = Result(outcome=analysis.outcome, unchecked=self._unchecked)
        for pack, checks in self._packs:
            _run_pack(pack, checks, analysis, result)
        if result.findings:
            result.findings.sort(key=lambda finding: (finding.start or 0, finding.rule))
            assign_keys(exchange, result.findings)
        return result


def _run_pack(pack: ActivePack, checks: list[Check[Any]], analysis: Analysis, result: Result) -> None:
    """A rule that crashes on one exchange costs that exchange its verdict, not the user the audit."""
    failures = len(result.failures)
    try:
        if not pack.logic.begin(analysis, result):
            return
        for check in checks:
            try:
                result.findings.extend(check.check(analysis))
            except Exception as error:
                result.failures.append(f"{check.name}: {type(error).__name__}: {error}")
        if len(result.failures) == failures:
            pack.logic.conclude(analysis, result, pack.checks)
            result.packs.append(pack.name)
    except Exception as error:
        result.failures.append(f"{pack.name}: {type(error).__name__}: {error}")
    if len(result.failures) > failures:
        result.unchecked = f"{result.failures[-1].partition(':')[0]} failed"


def assign_keys(exchange: Exchange, findings: Iterable[Finding]) -> None:
    """Decisions files hold these keys, so what goes into them is part of that format.

    Ids, positions, offsets, messages and settings stay out: a decision outlives a change in any of them. Only where
    the log has no input does the id stand in for it, or every answer "B" would share its keys.
    """
    given = [exchange.question, *(context.text for context in exchange.contexts)]
    produced = [exchange.answer, *(program.code for program in exchange.programs)]
    produced += [f"{call.name}({call.arguments})" for call in exchange.tool_calls]
    produced += [citation.url for citation in exchange.citations]
    content = xxhash.xxh3_128()
    for text in (exchange.scope, *(given if any(given) else [exchange.id]), *produced):
        content.update(utf8(text or ""))
        content.update(b"\0")
    basis = content.hexdigest()
    seen: Counter[str] = Counter()
    for finding in findings:
        flagged = f"{finding.rule}\0{finding.text or ''}"
        finding.key = xxhash.xxh3_64_hexdigest(f"{basis}\0{flagged}\0{seen[flagged]}".encode())
        seen[flagged] += 1
