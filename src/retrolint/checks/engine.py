"""Runs the rules over exchanges."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import xxhash

from retrolint.checks.analysis import Analysis
from retrolint.checks.base import Check
from retrolint.checks.outcome import Outcomes
from retrolint.checks.ruleset import ActivePack, Ruleset
from retrolint.model.exchange import Exchange
from retrolint.model.finding import Finding, Result
from retrolint.model.utf8 import utf8

_Case = tuple[Analysis, Result]
_GROUP_CHARS = 800_000
_EXCHANGE_CHARS = 5_000  # what an analysis weighs beside its prompt


class Checker:
    def __init__(self, ruleset: Ruleset) -> None:
        self._settings = ruleset.settings
        self._outcomes = Outcomes(ruleset.settings)
        self._packs = [
            (pack, [check for check in pack.checks if type(check).check is not Check.check]) for pack in ruleset.active
        ]
        self._unchecked = None if any(pack.name == "grounding" for pack in ruleset.active) else "no grounding rule ran"

    def check(self, exchange: Exchange) -> Result:
        return self._check_group([exchange])[0]

    def check_all(self, exchanges: Iterable[Exchange]) -> list[Result]:
        """Each rule sees a few exchanges in a row, which keeps its code and tables in the processor's caches."""
        return [result for group in _groups(exchanges) for result in self._check_group(group)]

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


def _groups(exchanges: Iterable[Exchange]) -> Iterator[list[Exchange]]:
    group: list[Exchange] = []
    room = _GROUP_CHARS
    for exchange in exchanges:
        group.append(exchange)
        room -= _EXCHANGE_CHARS + len(exchange.question or "") + sum(len(c.text) for c in exchange.contexts)
        if room < 0:
            yield group
            group, room = [], _GROUP_CHARS
    yield group


def _run_pack(pack: ActivePack, checks: list[Check[Any]], cases: list[_Case]) -> None:
    cases, _ = _each(pack.name, pack.logic.begin, cases)
    spoiled: set[int] = set()
    for check in checks:
        spoiled |= _each(check.name, partial(_add_findings, check), cases)[1]
    _each(pack.name, partial(_conclude, pack), [case for case in cases if id(case) not in spoiled])


def _add_findings(check: Check[Any], analysis: Analysis, result: Result) -> None:
    result.findings += check.check(analysis)


def _conclude(pack: ActivePack, analysis: Analysis, result: Result) -> None:
    pack.logic.conclude(analysis, result, pack.checks)
    result.packs.append(pack.name)


def _each(name: str, step: Callable[[Analysis, Result], object], cases: list[_Case]) -> tuple[list[_Case], set[int]]:
    """The cases for which `step` is true, and the ids of those on which it crashed.

    A crash costs that exchange its verdict, not the user the audit.
    """
    passed, crashed = [], set()
    for case in cases:
        try:
            if step(*case):
                passed.append(case)
        except Exception as error:
            case[1].failures.append(f"{name}: {type(error).__name__}: {error}")
            case[1].unchecked = f"{name} failed"
            crashed.add(id(case))
    return passed, crashed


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
