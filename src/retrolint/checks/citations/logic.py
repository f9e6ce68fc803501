"""When the citations pack applies."""

from typing import Any

from retrolint.checks.analysis import Analysis
from retrolint.checks.base import Check, Options, PackLogic
from retrolint.checks.citations.pages import pages
from retrolint.checks.citations.sources import references
from retrolint.model.finding import Result


class CitationsLogic(PackLogic[Options]):
    def begin(self, analysis: Analysis, result: Result) -> bool:
        if analysis.outcome not in ("answered", "abstained"):
            return False
        return bool(analysis.part(references) or analysis.part(pages))

    def conclude(self, analysis: Analysis, result: Result, checks: list[Check[Any]]) -> None:
        flagged = any(
            finding.rule.startswith("citations/") and finding.severity != "note" for finding in result.findings
        )
        result.values["bad_citation_rate"] = float(flagged)
