"""Names that mean the same measure in every run that is compared."""

from collections.abc import Iterable, Sequence

from retrolint.auditing.measures import Values


def stored_names(runs: Sequence[Values], own: Iterable[str]) -> list[dict[str, str]]:
    """For each run, what its stored scores are called.

    A score becomes `stored.NAME` where any of the runs computes NAME, or it is one of the command's `own` measures.
    """
    computed = {name for values in runs for name in values.better if name not in values.stored}.union(own)
    return [{name: f"stored.{name}" if name in computed else name for name in values.stored} for values in runs]
