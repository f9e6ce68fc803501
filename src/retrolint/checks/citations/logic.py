"""When the citations pack applies."""

from retrolint.checks.analysis import Analysis
from retrolint.checks.base import Options, PackLogic
from retrolint.checks.citations.pages import pages
from retrolint.checks.citations.sources import references
from retrolint.model.finding import Result


class CitationsLogic(PackLogic[Options]):
    def begin(self, analysis: Analysis, result: Result) -> bool:
        if analysis.outcome not in ("answered", "abstained"):
            return False
        return bool(analysis.part(references) or analysis.part(pages))
