"""Seeded simulations of `diff`'s paired test: false alarms, interval coverage, and power at the stated change.

python benchmarks/diff_calibration.py [TRIALS]
"""

import sys
from dataclasses import dataclass

import numpy as np

from retrolint.compare import statistics
from retrolint.compare.statistics import Paired


@dataclass(frozen=True)
class Design:
    """Items differ in difficulty, and all the scopes and repeats of an item share its luck in a run."""

    items: int
    scopes: int = 1
    repeats: tuple[int, int] = (1, 1)
    yes_no: bool = True
    easy: bool = False  # nine in ten pass, which skews the differences

    def trial(self, random: np.random.Generator, change: float) -> Paired:
        """B's true mean is A's less `change`."""
        ability = random.beta(*((9, 1) if self.easy else (2.1, 0.9)), (self.items, 1, 1))
        kept = 1 - change / (0.9 if self.easy else 0.7)
        a, b = (
            self._values(random, ability * share, count) for share, count in zip((1, kept), self.repeats, strict=True)
        )
        least_se = 0.0
        if self.repeats[0] != self.repeats[1]:
            both = np.concatenate([a, b], axis=2)
            counts = (np.full(both.shape[:2], count) for count in self.repeats)
            least_se = statistics.chance_se(both.var(axis=2, ddof=1), *counts)
        totals = (b.mean(axis=2) - a.mean(axis=2)).sum(axis=1)
        return statistics.paired(totals, np.full(self.items, float(self.scopes)), self.yes_no, least_se)

    def _values(self, random: np.random.Generator, ability: np.ndarray, repeats: int) -> np.ndarray:
        shape = (self.items, self.scopes, repeats)
        luck = np.where(random.random(shape) < 0.6, random.random((self.items, 1, 1)), random.random(shape))
        return (luck < ability).astype(float) if self.yes_no else ability + (luck - 0.5) * 0.6


DESIGNS = {
    "yes/no": {},
    "yes/no, 5 repeats": {"repeats": (5, 5)},
    "yes/no, 7 scopes": {"scopes": 7},
    "yes/no, 5 repeats against 1, easy": {"repeats": (5, 1), "easy": True},
    "continuous": {"yes_no": False},
    "continuous, 3 scopes, 3 repeats": {"yes_no": False, "scopes": 3, "repeats": (3, 3)},
}


def calibrate(design: Design, trials: int) -> tuple[float, float, float]:
    """The share of false alarms, the coverage of a true change, and the power at the change called detectable."""
    random = np.random.default_rng(0)
    unchanged = [design.trial(random, 0) for _ in range(trials)]
    change = float(np.median([test.detectable or 1 for test in unchanged]))
    changed = [design.trial(random, change) for _ in range(trials)]
    covered = np.mean([test.ci[0] <= -change <= test.ci[1] for test in changed])
    return _alarms(unchanged), float(covered), _alarms(changed)


def _alarms(tests: list[Paired]) -> float:
    return float(np.mean([test.p <= statistics.ALPHA for test in tests]))


if __name__ == "__main__":
    trials = int(sys.argv[1]) if sys.argv[1:] else 4000
    print("| Design | Items | False alarms | Coverage | Power |\n|---|--:|--:|--:|--:|")
    for name, options in DESIGNS.items():
        for items in (20, 500):
            shares = " | ".join(f"{share:.1%}" for share in calibrate(Design(items, **options), trials))
            print(f"| {name} | {items} | {shares} |")
