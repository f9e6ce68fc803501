"""What the rules about whole runs share."""

from retrolint.checks.analysis import Analysis
from retrolint.checks.base import Options, PackLogic
from retrolint.checks.run_view import RunView
from retrolint.model.finding import Result
from retrolint.store.configurations import Setup, setups


class Reproducibility(PackLogic[Options]):
    def begin(self, analysis: Analysis, result: Result) -> bool:
        """No single exchange is checked, so none may count as checked."""
        return False


def recorded_setups(run: RunView) -> list[Setup]:
    """A log that keeps neither the request nor its parameters says nothing about how the call was made."""
    replied = "answer IS NOT NULL OR len(map_keys(scores)) > 0"
    if not run.store.rows(f"SELECT 1 FROM records WHERE run_id = $run AND ({replied}) LIMIT 1", run=run.run_id):
        return []  # requests that were never answered leave nothing to reproduce
    return [setup for setup in setups(run.store, run.run_id) if setup.params or (setup.requests and setup.model)]


def is_stamped(run: RunView, key: str) -> bool:
    """Whether --stamp, or the records' own `stamp`, supplies this fact."""
    return bool(
        run.store.rows(
            """SELECT 1 FROM (SELECT run_id, stamp FROM runs UNION ALL SELECT run_id, stamp FROM records)
               WHERE run_id = $run AND json_extract_string(stamp, $key) IS NOT NULL LIMIT 1""",
            run=run.run_id,
            key=key,
        )
    )
