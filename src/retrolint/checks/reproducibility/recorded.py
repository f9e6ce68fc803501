"""What a log records of how its calls were made."""

from retrolint.checks.run_view import RunView
from retrolint.store.configurations import Setup, setups

_ANY_REPLY = "SELECT 1 FROM records WHERE run_id = $run_id AND (answer IS NOT NULL OR cardinality(scores) > 0) LIMIT 1"
_ANY_STAMP = """SELECT 1 FROM (SELECT run_id, stamp FROM runs UNION ALL SELECT run_id, stamp FROM records)
                WHERE run_id = $run_id AND json_extract_string(stamp, $key) IS NOT NULL LIMIT 1"""


def all_setups(run: RunView) -> list[Setup]:
    return run.once(_setups)


def _setups(run: RunView) -> list[Setup]:
    return setups(run.store, run.run_id)


def recorded_setups(run: RunView) -> list[Setup]:
    """A log that keeps neither the request nor its parameters says nothing about how the call was made."""
    recorded = [setup for setup in all_setups(run) if setup.params or (setup.requests and setup.model)]
    # Requests that were never answered leave nothing to reproduce.
    return recorded if recorded and len(run.query(_ANY_REPLY)) else []


def is_stamped(run: RunView, key: str) -> bool:
    """Whether --stamp, or the records' own `stamp`, supplies this fact."""
    return len(run.query(_ANY_STAMP, key=key)) > 0
