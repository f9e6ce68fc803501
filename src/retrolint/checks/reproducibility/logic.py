"""When the reproducibility pack applies."""

from retrolint.checks.analysis import Analysis
from retrolint.checks.base import Options, PackLogic
from retrolint.model.finding import Result


class ReproducibilityLogic(PackLogic[Options]):
    def begin(self, analysis: Analysis, result: Result) -> bool:
        """No single exchange is checked, so none may count as checked."""
        return False
