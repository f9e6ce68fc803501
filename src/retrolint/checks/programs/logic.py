"""When the programs pack applies."""

from typing import Any

from retrolint.checks.analysis import Analysis
from retrolint.checks.base import Check, Options, PackLogic
from retrolint.checks.programs.executions import executions
from retrolint.model.finding import Result


class ProgramsLogic(PackLogic[Options]):
    def begin(self, analysis: Analysis, result: Result) -> bool:
        exchange, answer = analysis.exchange, analysis.answer
        if not (
            exchange.programs or exchange.earlier_calls or exchange.tool_calls or "```" in answer or "~~~" in answer
        ):
            return False
        return analysis.outcome != "error" and bool(analysis.part(executions))

    def conclude(self, analysis: Analysis, result: Result, checks: list[Check[Any]]) -> None:
        found = [finding for finding in result.findings if finding.rule == "programs/stale"]
        was_compared = all("code" in finding.evidence for finding in found)  # any other finding says why it was not
        if was_compared and any(check.name == "programs/stale" for check in checks):
            result.values["stale_program_rate"] = float(bool(found))
