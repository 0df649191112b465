"""Success need not rise with n."""

import json

import numpy as np
import pytest

import samplescope as ss
from samplescope.engine.search.ladder import Search
from samplescope.engine.target import Target
from samplescope.engine.trials import Experiment
from samplescope.planning.plans.answer import Plan
from samplescope.planning.plans.planner import Planner
from support import InProcess

MAX_N = 100_000
# Each gives the chance of success at some n, with straight lines in log n between them.
LOW_HUMP = {16: 0, 256: 0.55, 600: 0.85, 800: 0.915, 1024: 0.93, 1600: 0.89, 4096: 0.62, MAX_N: 0.5}
BETWEEN_RUNGS = {128: 0, 256: 0.3, 450: 0.97, 600: 0.97, 1024: 0.3, 2000: 0}
RISES_AGAIN = {64: 0, 256: 0.6, 500: 0.96, 700: 0.96, 1024: 0.7, 4096: 0.3, 50_000: 1}


def chance(curve, n):
    return np.interp(np.log(n), np.log(list(curve)), list(curve.values()))


def searched(curve, rng, rate=0.9, precision=0.1, max_trials=30_000, look_ahead=False):
    search = Search(rate, precision, MAX_N, max_trials, look_ahead)
    while wanted := search.wanted():
        new = {
            n: rng.binomial(t - search.trials.get(n, 0), chance(curve, n))
            for n, t in wanted.items()
        }
        search.record(wanted, {n: search.successes.get(n, 0) + new[n] for n in wanted})
    assert search.total <= max_trials
    return search


def plan_of(search):
    target = Target("f1", 0.8, search.success_rate, True, "F1 ≥ 0.8")
    planner = Planner(ss.NetworkStudy(estimators=["hc"]), target, max_n=MAX_N)
    planner._search, planner.rows = search, {n: [{"status": "converged"}] for n in search.trials}
    return planner.plan()


@pytest.mark.parametrize("curve", [LOW_HUMP, BETWEEN_RUNGS])
def test_a_window_is_found_with_the_fall_after_it(curve):
    sizes, rng, runs = np.arange(1, MAX_N), np.random.default_rng(0), 20
    exact = sizes[chance(curve, sizes) >= 0.9][0]
    plans = [plan_of(searched(curve, rng, look_ahead=True)) for _ in range(runs)]
    found = [plan for plan in plans if plan.n == pytest.approx(exact, rel=0.25) and plan.fall]
    assert len(found) >= 0.95 * runs - 3 * np.sqrt(runs * 0.95 * 0.05)
    for plan in found:
        assert plan.fall.n > plan.n
        assert chance(curve, plan.fall.n) < 0.9
        assert "success falls again" in str(plan)
        assert Plan.from_dict(json.loads(json.dumps(plan.to_dict())), plan.target) == plan


def test_where_success_rises_again_the_answer_is_where_it_holds_for_good():
    sizes, rng = np.arange(1, MAX_N), np.random.default_rng(0)
    exact = sizes[chance(RISES_AGAIN, sizes) < 0.9][-1] + 1
    for _ in range(10):
        plan = plan_of(searched(RISES_AGAIN, rng, look_ahead=True))
        assert (plan.n, plan.fall) == (pytest.approx(exact, rel=0.2), None)


def test_success_that_levels_off_too_low_is_said_to():
    plan = plan_of(searched({16: 0, 1000: 0.8}, np.random.default_rng(0), look_ahead=True))
    assert plan.plateau.success == pytest.approx(0.8, abs=4 * np.sqrt(0.8 * 0.2 / 288))
    assert 300 < plan.plateau.n < 7000
    assert "not reached by n = 100,000. Success levels off near " in str(plan)
    assert Plan.from_dict(json.loads(json.dumps(plan.to_dict())), plan.target) == plan


@pytest.mark.parametrize("level", [0.75, 0.77, 0.79])
def test_success_that_levels_off_just_below_the_rate_is_not_reached(level):
    rng = np.random.default_rng(0)
    plans = [
        plan_of(searched({10: 0, 200: level}, rng, 0.8, 0.04, look_ahead=True)) for _ in range(20)
    ]
    assert np.mean([plan.reached for plan in plans]) <= 0.05 + 3 * np.sqrt(0.05 * 0.95 / 20)


def test_success_that_is_still_rising_is_not_said_to_level_off():
    rng = np.random.default_rng(0)
    assert not any(searched({1000: 0, MAX_N: 0.7}, rng).plateau for _ in range(20))


def test_a_hump_below_the_rate_is_not_reached_and_its_top_is_named():
    plan = plan_of(searched({64: 0, 500: 0.7, 4000: 0}, np.random.default_rng(0)))
    assert (plan.reached, plan.settled) == (False, True)
    assert 250 <= plan.fall.best_n <= 1000
    assert "not reached by n = 100,000. Success is highest near n = " in str(plan)


def test_a_window_left_unexplored_for_lack_of_trials_is_not_ruled_out():
    rng = np.random.default_rng(0)
    for _ in range(10):
        assert not searched(LOW_HUMP, rng, max_trials=150).settled


@pytest.mark.parametrize("rate", [0.5, 0.9])
def test_a_rising_curve_has_no_fall_and_looking_ahead_adds_little(rate):
    rising = {50: 0, 200: 0.6, 400: 0.95, 800: 1}
    plain, ahead = (
        [searched(rising, np.random.default_rng(s), rate, look_ahead=look) for s in range(40)]
        for look in (False, True)
    )
    assert not any(each.fall for each in plain + ahead)
    assert max(max(each.trials) for each in plain) < 4096  # the next rung
    assert sum(each.total for each in ahead) < 1.5 * sum(each.total for each in plain)


def test_the_fall_is_in_the_text_the_table_and_the_saved_file(monkeypatch, tmp_path):
    def rows(experiment, n, trials):
        scores = dict.fromkeys(experiment.metrics, float(50 <= n < 600))
        return [
            {"n": n, "trial": t, "estimator": "hc", "status": "converged"} | scores for t in trials
        ]

    monkeypatch.setattr(Experiment, "rows", rows)
    study, path = ss.NetworkStudy(estimators=["hc"]), tmp_path / "run.jsonl"
    plan = ss.plan(study, f1=0.8, executor=InProcess(), path=path)
    assert plan.n == pytest.approx(50, rel=0.05)
    assert 600 <= plan.fall.n <= 600 * 2**0.5
    words = f"With more samples success falls again, to 0% at n = {plan.fall.n}."
    loaded = ss.load(path)
    assert loaded.plans == [plan]
    assert words in str(plan)
    assert words in str(loaded)
    assert list(loaded.summary().loc[0, ["falls_by", "falls_to"]]) == [plan.fall.n, 0]


def test_a_lucky_start_on_a_flat_curve_does_not_settle_a_rough_search():
    flat = {1: 0, 2: 0.55, 4: 0.75, 10: 0.86, 21: 0.9, 100: 0.94}
    answers = [
        searched(flat, np.random.default_rng(seed), precision=0.3).crossing.n for seed in range(100)
    ]
    assert min(answers) > 21 / 3
