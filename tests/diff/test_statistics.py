import math

import numpy as np
import pytest
from diff_calibration import DESIGNS, Design, calibrate
from scipy import stats

from retrolint.compare import statistics

TRIALS = 500


def allowance(trials):
    """A true rate of 5% shows as up to this much more or less in so few trials."""
    return 2.5 * math.sqrt(0.05 * 0.95 / trials)


def paired(differences, yes_no):
    return statistics.paired(np.array(differences, float), np.ones(len(differences)), yes_no)


@pytest.mark.parametrize(("up", "down"), [(0, 4), (3, 11), (40, 62), (5, 5)])
def test_yes_no_outcomes_get_mcnemars_exact_test(up, down):
    result = paired([1] * up + [-1] * down + [0] * 16, yes_no=True)
    assert (result.test, result.p) == ("exact", pytest.approx(stats.binomtest(up, up + down).pvalue))
    assert (result.ci[0] <= 0 <= result.ci[1]) == (result.p > 0.05)


@pytest.mark.parametrize("items", [9, 15])
def test_repeats_get_the_exact_permutation_test(items):
    differences = np.random.default_rng(items).choice([-1 / 3, 1 / 3, 2 / 3, 1], items)
    expected = stats.permutation_test([differences], np.sum, permutation_type="samples", n_resamples=np.inf)
    assert paired(differences, yes_no=True).p == pytest.approx(expected.pvalue)


def test_continuous_scores_agree_with_scipy(diff):
    random = np.random.default_rng(5)
    a, b = random.normal(0.5, 0.1, 30), random.normal(0.55, 0.2, 30)
    score = diff(*([{"id": n, "score": x} for n, x in enumerate(side)] for side in (a, b)))["measures"]["score"]
    for name, expected in ("paired", stats.ttest_rel(b, a)), ("welch", stats.ttest_ind(b, a, equal_var=False)):
        assert [score[name]["p"], *score[name]["ci"]] == pytest.approx(
            [expected.pvalue, *expected.confidence_interval()]
        )


def test_too_little_data_gives_nulls():
    assert (paired([], True).delta, paired([1], True).p, paired([1, 0, 0], True).detectable) == (None, None, None)


@pytest.mark.parametrize("items", [20, 500])
def test_false_alarms_coverage_and_power(items):
    rates = np.array([calibrate(Design(items, **options), TRIALS) for options in DESIGNS.values()])
    alarms, coverage, power = rates.T
    assert alarms.mean() <= 0.05 + allowance(TRIALS * len(DESIGNS))
    assert alarms.max() <= 0.05 + allowance(TRIALS)
    assert 0.94 <= coverage.mean() <= 0.97
    assert coverage.min() >= 0.95 - allowance(TRIALS)
    assert power.min() >= 0.72


@pytest.mark.parametrize("items", [20, 500])
def test_many_measures_do_not_breed_false_alarms(items):
    random, alarms = np.random.default_rng(0), 0
    designs = [Design(items, yes_no=index % 4 != 0) for index in range(8)]
    for _ in range(TRIALS):
        tests = [design.trial(random, 0) for design in designs]
        ps = [test.p for test in tests if statistics.can_reject(test)]
        alarms += min(statistics.holm(ps)) <= statistics.ALPHA
    assert alarms / TRIALS <= 0.05


def test_the_command_treats_scopes_and_repeats_as_one_item(diff):
    """Each of many scores is one trial. An item's scopes and repeats agree, which fools a test that counts rows."""
    random, trials = np.random.default_rng(0), 100

    def run(repeats):
        passes = random.random((20, trials)) < 0.6
        scores = [{f"m{trial}": int(value) for trial, value in enumerate(row)} for row in passes]
        return [{"id": n, "scope": s, "scores": one} for n, one in enumerate(scores) for s in "xyz" * repeats]

    measures = diff(run(3), run(2))["measures"]
    tests = [measures[f"m{trial}"]["paired"] for trial in range(trials)]
    assert np.mean([test["p"] <= 0.05 for test in tests]) <= 0.05
    assert np.mean([test["ci"][0] <= 0 <= test["ci"][1] for test in tests]) >= 0.95
    assert not any(one["moved"] for one in measures.values())
