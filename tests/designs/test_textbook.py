"""Every design of reference/designs.json, against answers from other tools."""

import math

import pytest

import samplescope as ss
from designs.cases import DESIGNS, REFERENCES, aim, published_n, right_n
from support import InProcess

ASK_FOR_N = [name for name, case in REFERENCES.items() if "power_at" not in case["target"]]
EXACT = [name for name, case in REFERENCES.items() if "exact_power" in case["check"]]
SIMULATED = [name for name in REFERENCES if "simulated_power" in REFERENCES[name]["check"]]
TRIALS = 20_000


def test_every_reference_is_stated():
    assert DESIGNS.keys() == REFERENCES.keys()


@pytest.mark.parametrize("name", ASK_FOR_N)
def test_the_plan(name):
    design, check = DESIGNS[name], REFERENCES[name]["check"]
    plan = ss.plan(design, **aim(name), executor=InProcess())
    assert plan.exact == (name in EXACT or "half_width" in REFERENCES[name]["target"])
    assert sum(plan.groups) == plan.n
    if plan.exact:
        assert (plan.n, plan.interval) == (right_n(name), (plan.n, plan.n))
        assert plan.sentence.startswith(f"{plan.n:,} {plan.unit}")
        return
    # Near 80%, power rises by 0.39 for each unit of log n. A plan's own error is 1% of n.
    implied = published_n(name) * math.exp((0.8 - check["simulated_power"]) / 0.39)
    error = math.hypot(0.01, check["standard_error"] / 0.39)
    assert abs(plan.n - implied) <= 3.5 * error * implied + design.sampling_unit.multiple_of


@pytest.mark.parametrize("name", EXACT)
def test_the_exact_power(name):
    found = ss.power(DESIGNS[name], published_n(name), trials=100, executor=InProcess())
    assert found.exact
    assert found.power == pytest.approx(REFERENCES[name]["check"]["exact_power"], abs=1e-5)


@pytest.mark.parametrize("name", SIMULATED)
def test_the_simulated_power(name):
    design, check = DESIGNS[name], REFERENCES[name]["check"]
    n = design.sampling_unit.allowed(published_n(name))
    found = ss.power(design, n, trials=TRIALS, executor=InProcess())
    error = math.hypot(check["standard_error"], math.sqrt(0.25 / TRIALS))
    share = found.simulated if found.exact else found.power
    assert share == pytest.approx(check["simulated_power"], abs=3.5 * error)


def test_random_predictors_cost_a_little_power():
    design = DESIGNS["r2_overall"].replace(fixed_predictors=False)
    assert design.exact_chance(95, "detected") == pytest.approx(0.66263, abs=1e-5)


def test_the_chance_of_a_narrow_interval():
    chance = DESIGNS["precision_mean"].exact_chance(116, "half_width", 3)
    assert chance == pytest.approx(REFERENCES["precision_mean"]["check"]["exact_chance"], abs=1e-5)


def test_the_notes_give_the_first_tooth_and_the_textbook():
    plan = ss.plan(DESIGNS["prop_one_rare"], executor=InProcess())
    assert "first reaches the target at 301, but holds it only from 340" in str(plan)
    assert "The textbook formula parts from it here: that gives 236" in str(plan)


def test_a_log_rank_plan_counts_its_events_and_parts_from_schoenfeld_at_two_to_one():
    even = ss.plan(DESIGNS["logrank_a"], executor=InProcess())
    assert even.textbook_n == 386
    assert 386 * even.sampling_unit.events == pytest.approx(247, abs=0.5)
    assert f"with about {even.events} events" in even.sentence
    uneven = ss.plan(DESIGNS["logrank_a"].replace(hazard_ratio=0.5, allocation=2))
    assert uneven.textbook_n > uneven.interval[1]
    assert "parts from it" in str(uneven)
