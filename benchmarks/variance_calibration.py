"""How often the swing that `variance` reports covers the difference between two new runs of yes/no scores.

python benchmarks/variance_calibration.py
"""

import itertools

import numpy as np

from retrolint.compare.variance.components import Observations, Repeats
from retrolint.compare.variance.noise import expected_noise

TRIALS, NEW_PAIRS = 1000, 20


def scores(rng, skill, runs, shift):
    """Items by runs. `shift` is the standard deviation of a run's effect, in log odds."""
    chance = 1 / (1 + np.exp(-skill[:, None] - rng.normal(0, shift, runs)))
    return (rng.random(chance.shape) < chance).astype(float)


def trial(rng, items, runs, shift):
    skill = rng.normal(0.5, 2, items)
    item, run = (grid.ravel() for grid in np.indices((items, runs)))
    none = np.zeros_like(item)
    seen = Observations(scores(rng, skill, runs, shift).ravel(), item, item, run, none, none)
    noise = expected_noise(Repeats(seen), [])
    first, second = scores(rng, skill, 2 * NEW_PAIRS, shift).mean(0).reshape(2, -1)
    return np.mean(np.abs(first - second) <= noise.swing), noise.run_shift_p <= 0.05


def main():
    rng = np.random.default_rng(0)
    print("| Items | Runs | Run shift (log odds) | Swing covers | Shift reported |\n|--:|--:|--:|--:|--:|")
    for shift, items, runs in itertools.product((0, 0.3), (20, 500), (3, 10)):
        covered, reported = np.mean([trial(rng, items, runs, shift) for _ in range(TRIALS)], axis=0)
        print(f"| {items} | {runs} | {shift} | {covered:.1%} | {reported:.1%} |")


if __name__ == "__main__":
    main()
