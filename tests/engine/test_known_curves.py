"""Plans of studies whose chance of success is known exactly at every n."""

import numpy as np
import pytest
from benchmarks.known_curves import CURVES, chances, measure, search, true_n
from scipy import stats

import samplescope as ss
from support import InProcess

HARD = ["Plateau just above the rate", "Saw-tooth, fine", "Saw-tooth, very fine"]


@pytest.mark.parametrize("name", CURVES)
def test_the_interval_covers_the_true_n(name):
    runs, is_hard = 60, name in HARD
    (covered, n, _), level = measure(name, runs), 0.9 if is_hard else 0.95
    assert covered >= level - 3 * np.sqrt(level * (1 - level) / runs)
    assert is_hard or n == pytest.approx(true_n(name), rel=0.04, abs=1)


@pytest.mark.parametrize("name", CURVES)
def test_the_answer_was_simulated_and_met_the_rate(name):
    for seed in range(3):
        found = search(name, seed)
        n, rate = found.crossing.n, CURVES[name].rate
        assert found.successes[n] >= rate * found.trials[n]
        assert chances(name)[n] > rate - 4 * np.sqrt(rate * (1 - rate) / found.trials[n])


def planned(draw, fit, score, **target):
    study = ss.Study.from_functions(draw, fit, score)
    return ss.plan(study, **target, success_rate=0.8, executor=InProcess())


def test_an_exact_test_s_answer_is_past_its_last_trough():
    plan = planned(
        lambda n, rng: (rng.binomial(n, 0.99), n),
        lambda data: stats.binom.sf(data[0] - 1, data[1], 0.85),
        lambda p: {"rejects": p <= 0.025},
        metric="rejects",
    )
    assert plan.n == true_n("Saw-tooth, coarse") == 35


def test_an_interval_of_no_width_at_a_tiny_n_is_not_the_answer():
    plan = planned(
        lambda n, rng: (rng.binomial(n, 0.02) / n, n),
        lambda data: 1.96 * np.sqrt(data[0] * (1 - data[0]) / data[1]),
        lambda width: {"width": width},
        metric="width",
        at_most=0.01,
    )
    assert plan.n == pytest.approx(true_n("Trivial success at first"), rel=0.08)


def test_two_equal_shares_at_a_tiny_n_are_not_the_answer():
    def reach(data):
        a, b, n = data
        return abs(a - b) + 1.6449 * np.sqrt((a * (1 - a) + b * (1 - b)) / n)

    plan = planned(
        lambda n, rng: (*rng.binomial(n, 0.97, 2) / n, n),
        reach,
        lambda end: {"equivalent": end < 0.03},
        metric="equivalent",
    )
    assert plan.n == pytest.approx(565, rel=0.08)  # by the double binomial sum
