"""Sampling without a seed."""

from collections.abc import Iterator

from retrolint.checks.base import Check, Options
from retrolint.checks.reproducibility.recorded import is_stamped, recorded_setups
from retrolint.checks.run_view import RunView
from retrolint.model.finding import Finding
from retrolint.store.configurations import Setup, as_shown

_GREEDY = {"temperature": ("0", "0.0"), "top_k": ("1",), "top_p": ("0",), "do_sample": ("false",)}


class Unseeded(Check[Options]):
    def check_run(self, run: RunView) -> Iterator[Finding]:
        loose = [setup for setup in recorded_setups(run) if setup.seeded < setup.exchanges and _samples(setup)]
        if loose and not is_stamped(run, "seed"):
            temperature = loose[0].params.get("temperature")
            at = f"temperature {temperature:g}" if isinstance(temperature, int | float) else "the default temperature"
            yield self.finding(
                f"Answers were sampled at {at} with no seed, so a rerun will give other answers.",
                exchanges=sum(setup.exchanges - setup.seeded for setup in loose),
            )


def _samples(setup: Setup) -> bool:
    """Providers sample unless told not to, but only a stored request shows that they were not told."""
    if any(as_shown(setup.params.get(name)) in values for name, values in _GREEDY.items()):
        return False
    return "temperature" in setup.params or setup.params.get("do_sample") is True or setup.requests > 0
