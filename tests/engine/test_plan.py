import numpy as np
import pytest
from scipy import stats

import samplescope as ss
from samplescope.engine.search.ladder import Search
from support import InProcess, reference

REQUIRED = reference("distances.json")["linear"]["required_n"]


def exact_chance(n, k, epsilon):
    """Pr(TV ≤ ε) for the linear model with normal x and known σ."""
    if n < k:
        return 0.0
    return stats.f.cdf((2 * np.tan(np.pi * epsilon / 2)) ** 2 * (n - k + 1) / k, k, n - k + 1)


def search_with(chance, success_rate, rng, max_n=100_000):
    search = Search(success_rate, 0.04, max_n, 30_000)
    while wanted := search.wanted():
        new = {n: rng.binomial(t - search.trials.get(n, 0), chance(n)) for n, t in wanted.items()}
        search.record(wanted, {n: search.successes.get(n, 0) + new[n] for n in wanted})
    return search


@pytest.mark.parametrize("case", REQUIRED, ids=lambda case: f"k={case['k']}")
def test_the_plan_matches_the_exact_law(case):
    study = ss.GenerativeStudy(k=case["k"], activation="linear", known_sigma=True)
    plan = ss.plan(study, epsilon=case["epsilon"], success_rate=case["success_rate"])
    assert plan.n == pytest.approx(case["n"], rel=0.07)
    low, high = plan.interval
    assert low <= plan.n <= high <= low * 1.05**2
    assert plan.rows.query("n == @plan.n")["tv"].le(case["epsilon"]).mean() >= case["success_rate"]
    assert len(plan.rows) == plan.trials


@pytest.mark.parametrize("case", REQUIRED[:2], ids=lambda case: f"k={case['k']}")
def test_the_interval_covers_the_exact_answer_95_times_in_100(case):
    rng, runs = np.random.default_rng(0), 150
    crossings = [
        search_with(lambda n: exact_chance(n, case["k"], case["epsilon"]), 0.9, rng).crossing
        for _ in range(runs)
    ]
    covered = np.mean([np.ceil(c.low) <= case["n"] <= np.ceil(c.high) for c in crossings])
    assert covered >= 0.95 - 3 * np.sqrt(0.95 * 0.05 / runs)


@pytest.mark.parametrize("step", [1, 2, 7, 900])
def test_a_sudden_step_is_found(step):
    search = search_with(lambda n: float(n >= step), 0.9, np.random.default_rng(0))
    assert search.settled
    assert np.ceil(search.crossing.n) == pytest.approx(step, rel=0.05)


def test_a_plateau_just_below_the_rate_is_not_reached():
    rng = np.random.default_rng(0)
    for _ in range(10):
        assert search_with(lambda n: 0.8 * n / (n + 50), 0.9, rng, max_n=5000).crossing.n > 5000


def test_not_reached_is_a_normal_answer():
    plan = ss.plan(ss.GenerativeStudy(), epsilon=0.001, max_n=2000)
    assert (plan.n, plan.interval, plan.reached) == (None, None, False)
    assert str(plan) == "TV ≤ 0.001 in 90% of trials is not reached by n = 2,000."


def test_a_plan_is_the_same_on_any_executor_and_says_when_it_stopped_early():
    plans = [ss.plan(ss.GenerativeStudy(), max_trials=200, executor=e) for e in (None, InProcess())]
    assert plans[0] == plans[1]
    assert f"Stopped early, after {plans[0].trials} trials" in str(plans[0])
    assert 150 < plans[0].trials <= 200


@pytest.mark.parametrize("bad", [{"epsilon": 0}, {"success_rate": 90}, {"estimator": "ols"}])
def test_a_bad_target_is_named(bad):
    with pytest.raises(ss.SampleScopeError, match=f"{next(iter(bad))}(=| must be)"):
        ss.plan(ss.GenerativeStudy(), **bad)
