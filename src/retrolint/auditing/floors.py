"""Gates on a run's measures."""

from msgspec import Struct

from retrolint.auditing.measures import Direction
from retrolint.auditing.summary import RunSummary
from retrolint.model.errors import RetrolintError
from retrolint.model.toml import choices


class Floor(Struct):
    """The worst that a measure's mean may be: its least where more is better, its most where less is."""

    run: str
    measure: str
    better: Direction
    limit: float | None
    mean: float | None
    holds: bool


def judge_floor(summary: RunSummary, name: str, limit: float | RunSummary) -> Floor:
    """A run as the limit stands for its mean, made worse by one SE. A null on either side fails."""
    if name not in summary.measures:
        hint = choices(name, list(summary.measures))
        raise RetrolintError(f"--floor: the run '{summary.name}' has no measure '{name}'.{hint}")
    better = summary.better[name]
    sign = 1 if better == "more" else -1
    bound = _bound(limit, name, sign) if isinstance(limit, RunSummary) else limit
    mean = _mean(summary, name)
    holds = mean is not None and bound is not None and sign * mean >= sign * bound
    return Floor(summary.name, name, better, bound, mean, holds)


def _mean(summary: RunSummary, name: str) -> float | None:
    return summary.reviewed.get(name, summary.measures[name]).mean


def _bound(baseline: RunSummary, name: str, sign: int) -> float | None:
    measure = baseline.reviewed.get(name) or baseline.measures.get(name)
    if measure is None or measure.mean is None:
        return None
    return measure.mean - sign * (measure.se or 0)
