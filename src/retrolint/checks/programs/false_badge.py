"""A claim of verification for a program that failed."""

from collections.abc import Iterable

from retrolint.checks.analysis import Analysis
from retrolint.checks.base import Check, Options
from retrolint.checks.programs.badge import admits_failure, badge
from retrolint.checks.programs.executions import executions
from retrolint.model.finding import Finding

_SHOWN = 200  # characters of the error


class FalseBadge(Check[Options]):
    def check(self, analysis: Analysis) -> Iterable[Finding]:
        stored = [execution for execution in analysis.part(executions) if execution.stored]
        if not stored:
            return
        last, span = stored[-1], analysis.part(badge)  # an attempt that failed and was then mended is no fault
        claim = analysis.answer[slice(*span)].lower() if span else ""
        program, failure = last.program, last.failure
        if failure is None:
            if program.verified is False and "verified" in claim:
                message = "The answer says that it was verified, and the record says that it was not."
                yield self.finding(message, analysis.answer, span, "warning", code=program.code)
            return
        # "I ran it, and it raises an error" reports a failure; "verified" and "ran clean" deny one.
        reports_failure = admits_failure(analysis) and (not claim or claim.startswith(("i ", "we ", "i'", "i’")))
        if (span or program.verified) and not reports_failure:
            who = "The answer claims verification" if span else "The record marks the answer as verified"
            last_line = (program.output or "").strip().rpartition("\n")[2][:_SHOWN]
            yield self.finding(
                f"{who}, but the program {failure}.",
                analysis.answer,
                span,
                details=[f"Its output ends: {last_line}"] if last_line else [],
                code=program.code,
                exit_code=program.exit_code,
            )
