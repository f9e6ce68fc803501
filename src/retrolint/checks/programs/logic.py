"""When the programs pack applies."""

from retrolint.checks.analysis import Analysis
from retrolint.checks.base import Options, PackLogic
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
