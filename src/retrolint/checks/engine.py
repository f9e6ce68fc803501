"""Runs the rules over exchanges."""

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

# Each rule sees this many exchanges in turn: its tables stay in the processor's caches, and so do their analyses.
_GROUP = 32


class Checker:
    def __init__(self, ruleset: Ruleset) -> None:
        self._settings = ruleset.settings
        self._outcomes = Outcomes(ruleset.settings)
        self._packs = [
            (pack, [check for check in pack.checks if type(check).check is not Check.check]) for pack in ruleset.active
        ]
        self._unchecked = None if any(pack.name == "grounding" for pack in ruleset.active) else "no grounding rule ran"

    def check(self, exchange: Exchange) -> Result:
        return self.check_all([exchange])[0]

    def check_all(self, exchanges: list[Exchange]) -> list[Result]:
        groups = (exchanges[start : start + _GROUP] for start in range(0, len(exchanges), _GROUP))
        return [result for group in groups for result in self._check_group(group)]

    def _check_group(self, exchanges: list[Exchange]) -> list[Result]:
        analyses = [Analysis(exchange, self._settings, self._outcomes) for exchange in exchanges]
        results = [Result(outcome=analysis.outcome, unchecked=self._unchecked) for analysis in analyses]
        for pack, checks in self._packs:
            _run_pack(pack, checks, list(zip(analyses, results, strict=True)))
        for exchange, result in zip(exchanges, results, strict=True):
            if result.findings:
                result.findings.sort(key=lambda finding: (finding.start or 0, finding.rule))
                assign_keys(exchange, result.findings)
        return results


def _run_pack(pack: ActivePack, checks: list[Check[Any]], cases: list[tuple[Analysis, Result]]) -> None:
    """A crash costs that exchange its verdict, not the user the audit."""
    begun = []
    for analysis, result in cases:
        try:
            if pack.logic.begin(analysis, result):
                begun.append((analysis, result, len(result.failures)))
        except Exception as error:
            _note_crash(result, pack.name, error)
    for check in checks:
        for analysis, result, _ in begun:
            try:
                result.findings += check.check(analysis)
            except Exception as error:
                _note_crash(result, check.name, error)
    for analysis, result, earlier_failures in begun:
        try:
            if len(result.failures) == earlier_failures:
                pack.logic.conclude(analysis, result, pack.checks)
                result.packs.append(pack.name)
        except Exception as error:
            _note_crash(result, pack.name, error)


def _note_crash(result: Result, name: str, error: Exception) -> None:
    result.failures.append(f"{name}: {type(error).__name__}: {error}")
    result.unchecked = f"{name} failed"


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
