"""Seeded simulations, whose true variance components are known."""

import numpy as np
import pytest
from scipy import stats

from retrolint.compare.variance.components import Observations, Repeats, across_configurations
from retrolint.compare.variance.noise import bands, expected_noise

ITEM, SHIFT, SEED, CHANCE = 1.0, 0.09, 0.36, 0.16


def simulate(rng, items=60, seeds=(1, 2, 3, 4, 5, 6), shift=SHIFT, missing=0.0):
    item, run = (grid.ravel() for grid in np.indices((items, len(seeds))))
    seed = np.array(seeds)[run]
    difficulty = rng.normal(0, ITEM**0.5, items)[item]
    values = difficulty + rng.normal(0, shift**0.5, len(seeds))[run] + rng.normal(0, CHANCE**0.5, len(item))
    values += rng.normal(0, SEED**0.5, (items, max(seeds) + 1))[item, seed]
    return Observations(values, item, item, run, np.zeros_like(item), seed).where(rng.random(len(item)) >= missing)


def averaged(estimates, *names):
    return [np.mean([getattr(estimate, name) for estimate in estimates]) for name in names]


def test_a_full_table_gives_the_textbook_estimates():
    seen = simulate(np.random.default_rng(0), items=30)
    table = seen.values.reshape(30, 6)
    rows, columns = table.mean(1), table.mean(0)
    error = np.square(table - rows[:, None] - columns + table.mean()).sum() / (29 * 5)
    repeats = Repeats(seen)
    found = repeats.components()
    expected = [rows.var(ddof=1) - error / 6, columns.var(ddof=1) - error / 30, error]
    assert [found.item, found.run_shift, found.sampling] == pytest.approx(expected)
    assert repeats.run_shift_p == pytest.approx(stats.f.sf(30 * columns.var(ddof=1) / error, 5, 145))


@pytest.mark.parametrize(("items", "missing"), [(20, 0), (500, 0), (60, 0.4)])
def test_known_components_are_recovered(items, missing):
    rng = np.random.default_rng(1)
    estimates = [Repeats(simulate(rng, items, missing=missing)).components() for _ in range(150)]
    assert averaged(estimates, "item", "sampling") == pytest.approx([ITEM, SEED + CHANCE], rel=0.06)
    assert averaged(estimates, "run_shift") == pytest.approx([SHIFT], rel=0.15)
    assert estimates[0].seed is None and estimates[0].nondeterminism is None


def test_a_run_that_lacks_the_hard_items_has_not_shifted():
    seen = simulate(np.random.default_rng(2), items=400, shift=0)
    easy = seen.values.reshape(400, 6).mean(1)[seen.item] > 0
    repeats = Repeats(seen.where(easy | (seen.replicate != 0)))
    low, high = bands(repeats)[0]
    assert repeats.run_shift < 0.003
    assert 0.5 < low < seen.values[easy & (seen.replicate == 0)].mean() < high


@pytest.mark.parametrize(("seeds", "missing"), [((1, 1, 2, 2, 3, 3), 0), ((1, 1, 1, 1, 2), 0), ((1, 1, 2, 3, 3), 0.3)])
def test_shared_seeds_split_sampling(seeds, missing):
    rng = np.random.default_rng(3)
    estimates = [Repeats(simulate(rng, 100, seeds, missing=missing)).components() for _ in range(80)]
    found = averaged(estimates, "item", "seed", "nondeterminism", "sampling")
    assert found == pytest.approx([ITEM, SEED, CHANCE, SEED + CHANCE], rel=0.06)


def test_one_seed_throughout_measures_only_nondeterminism():
    found = Repeats(simulate(np.random.default_rng(4), 500, (7, 7, 7))).components()
    assert found.seed is None
    assert found.sampling == found.nondeterminism == pytest.approx(CHANCE, rel=0.1)


@pytest.mark.parametrize("runs_of_first", [3, 5])
def test_a_configuration_is_not_pooled_as_noise(runs_of_first):
    rng, estimates = np.random.default_rng(5), []
    for _ in range(80):
        seen = simulate(rng, 100, shift=0, missing=0.1)
        seen.configuration = (seen.replicate >= runs_of_first).astype(int)
        seen.values += seen.configuration + rng.normal(0, 0.5, (100, 2))[seen.item, seen.configuration]
        each = [Repeats(seen.where(seen.configuration == index)) for index in (0, 1)]
        estimates.append(across_configurations(Repeats(seen), each))
    # Two means that are 1 apart have the variance 0.5, and each item's own reaction adds 0.25.
    found = averaged(estimates, "item", "configuration", "sampling")
    assert found == pytest.approx([ITEM, 0.75, SEED + CHANCE], rel=0.06)
    assert averaged(estimates, "run_shift")[0] < 0.004


@pytest.mark.parametrize("items", [20, 500])
@pytest.mark.parametrize("shift", [0, 0.02])
def test_the_swing_covers_two_new_runs_about_95_times_in_100(items, shift):
    rng = np.random.default_rng(6)
    true = (2 * (shift + (SEED + CHANCE) / items)) ** 0.5
    swings = np.array([expected_noise(Repeats(simulate(rng, items, shift=shift)), []).swing for _ in range(150)])
    assert 0.93 < np.mean(2 * stats.norm.cdf(swings / true) - 1) < 0.98


@pytest.mark.parametrize("scopes", [1, 5])
def test_a_run_shift_is_rarely_claimed_without_one_even_if_scopes_move_together(scopes):
    rng, noises = np.random.default_rng(7), []
    for _ in range(300):
        one = simulate(rng, 20, shift=0)
        seen = Observations(*(np.repeat(array, scopes) for array in vars(one).values()))
        seen.item = seen.item * scopes + np.tile(np.arange(scopes), len(one.item))
        noises.append(expected_noise(Repeats(seen), []))
    assert np.mean([noise.run_shift_p <= 0.05 for noise in noises]) <= 0.07
    assert np.mean([noise.swing_sd for noise in noises]) == pytest.approx((2 * (SEED + CHANCE) / 20) ** 0.5, rel=0.15)


def test_the_plan_has_the_power_that_it_promises():
    rng = np.random.default_rng(8)
    [plan] = expected_noise(Repeats(simulate(rng, 300, range(1, 13), shift=0)), [0.08]).plans
    for samples in (plan.items, plan.repeats * 300):
        power = stats.norm.cdf(0.08 / (2 * (SEED + CHANCE) / samples) ** 0.5 - 1.96)
        assert 0.75 < power < 0.95


def test_no_number_of_items_outweighs_a_run_shift():
    [plan] = expected_noise(Repeats(simulate(np.random.default_rng(9), 300)), [0.1]).plans
    assert plan.items is None and plan.repeats > 20
