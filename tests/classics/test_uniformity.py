import itertools

import numpy as np
import pytest
from scipy import stats

import samplescope as ss
from samplescope.families.classics.uniformity import Collisions
from support import InProcess, summary


@pytest.mark.parametrize("k", [2, 3, 10, 101])
@pytest.mark.parametrize("distance", [0.05, 0.5])
def test_the_far_distribution_is_at_the_stated_distance(k, distance):
    far = ss.UniformityStudy(k=k, distance=distance).alternative
    assert far.min() >= 0
    assert far.sum() == pytest.approx(1)
    assert np.abs(far - 1 / k).sum() / 2 == pytest.approx(distance)


def test_collisions_are_the_equal_pairs():
    rolls = np.random.default_rng(0).integers(6, size=40)
    pairs = sum(one == other for one, other in itertools.combinations(rolls, 2))
    assert Collisions().statistic(np.bincount(rolls)) == pairs


@pytest.mark.parametrize("test", ["collisions", "learn_first"])
def test_for_a_coin_the_chance_of_a_right_verdict_is_binomial(test):
    n, distance = 40, 0.2
    heads = np.arange(n + 1)
    pairs = (heads * (heads - 1) + (n - heads) * (n - heads - 1)) / 2
    rejected = {"collisions": pairs > 780 * 1.08 / 2, "learn_first": abs(heads - 20) > 4}[test]
    fair, far = (stats.binom.pmf(heads, n, p) for p in (0.5, 0.5 + distance))
    study = ss.UniformityStudy(k=2, distance=distance, estimators=[test])
    found = summary(study, n, 4000, "correct")
    assert abs(found["mean"] - (fair @ ~rejected) * (far @ rejected)) < 4 * found["se"]


@pytest.mark.parametrize("n", [100, 220])
def test_the_prediction_for_collisions_is_near_the_simulation(n):
    study = ss.UniformityStudy(estimators=["collisions"])
    found = summary(study, n, 1500, "correct")
    assert abs(found["mean"] - study.theory(n)["collisions"].item()) < 4 * found["se"]


@pytest.mark.slow
@pytest.mark.parametrize(("test", "exponent"), [("collisions", 0.5), ("learn_first", 1)])
def test_testing_takes_the_root_of_k_and_learning_takes_k(test, exponent):
    few, many = (
        ss.plan(ss.UniformityStudy(k=k, estimators=[test]), precision=0.05, executor=InProcess()).n
        for k in (256, 4096)
    )
    assert np.log(many / few) / np.log(16) == pytest.approx(exponent, abs=0.06)
