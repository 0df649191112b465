"""The six small problems, against other code's simulations, other solvers and their theory."""

import numpy as np
import pytest
from scipy import optimize, stats
from sklearn.linear_model import Ridge
from sklearn.svm import SVC

import samplescope as ss
from samplescope.engine.trials import Experiment
from support import InProcess, summary, sweep


def trial(study, estimator, n, number=0):
    return Experiment(study.with_estimator(estimator), 0).trial(n, number)[0]


@pytest.mark.parametrize(
    ("study", "n", "mean", "se"),
    [
        (ss.HalfspaceStudy(k=10, estimators=["max_margin"]), 1000, 0.0047, 0.0001),
        (ss.HalfspaceStudy(k=10, estimators=["average"]), 1000, 0.0363, 0.0005),
        (ss.CovarianceStudy(k=50), 1000, 0.467, 0.001),
        (ss.NeighbourStudy(k=5), 1000, 0.1651, 0.0005),
    ],
    ids=str,
)
def test_the_mean_error_is_that_of_a_separate_simulation(study, n, mean, se):
    found = summary(study, n, 150, "error")
    assert abs(found["mean"] - mean) < 4 * np.hypot(found["se"], se)


@pytest.mark.parametrize("n", [2, 40, 3000])
def test_the_widest_margin_is_a_support_vector_machines(n):
    found = trial(ss.HalfspaceStudy(k=5), "max_margin", n)
    (x, labels), plane = found.data, found.estimate.model
    # Mirrored points leave a machine with an intercept no use for it.
    theirs = SVC(kernel="linear", C=1e10, tol=1e-6).fit([*x, *-x], [*labels, *-labels]).coef_[0]
    assert plane / np.linalg.norm(plane) == pytest.approx(theirs / np.linalg.norm(theirs), abs=1e-4)
    fresh = np.random.default_rng(0).normal(size=(200_000, 5))
    wrong = np.mean(fresh @ plane * fresh[:, 0] < 0)
    assert found.row["error"] == pytest.approx(wrong, abs=4 * (wrong / 200_000) ** 0.5)


def test_basis_pursuit_solves_the_linear_programme_on_both_sides_of_the_cliff():
    outcomes = []
    for number in range(30):
        found = trial(ss.SparseStudy(), None, 20, number)
        matrix, y, truth = found.data
        parts = optimize.linprog(np.ones(200), A_eq=np.hstack([matrix, -matrix]), b_eq=y).x
        assert found.estimate.model == pytest.approx(parts[:100] - parts[100:], abs=1e-5)
        outcomes.append(found.row["exact"])
        assert outcomes[-1] == np.allclose(parts[:100] - parts[100:], truth, atol=1e-7)
    assert set(outcomes) == {0, 1}


def test_recovery_is_even_at_the_cliff():
    study = ss.SparseStudy(k=200, nonzero=20)
    assert abs(ss.plan(study, success_rate=0.5, executor=InProcess()).n - study.cliff) < 3


@pytest.mark.parametrize("n", [10, 20, 40, 100])
def test_least_squares_has_its_exact_error_and_both_fits_are_the_usual_ones(n):
    study = ss.DoubleDescentStudy(k=30, sigma=0.5)
    found = summary(study.with_estimator("least_squares"), n, 1000, "error")
    assert abs(found["mean"] - study.theory(n)["least_squares"].item()) < 4 * found["se"]
    plain, ridge = (trial(study, name, n) for name in ("least_squares", "ridge"))
    x, y, _ = plain.data
    assert plain.estimate.model == pytest.approx(np.linalg.pinv(x) @ y)
    assert ridge.estimate.model == pytest.approx(Ridge(7.5, fit_intercept=False).fit(x, y).coef_)


def test_ridge_nears_its_limit():
    study = ss.DoubleDescentStudy(k=300, estimators=["ridge"])
    limit = study.theory(300)["ridge"].item()
    assert summary(study, 300, 40, "error")["mean"] == pytest.approx(limit, rel=0.05)


@pytest.mark.parametrize(
    "study",
    [ss.HalfspaceStudy(), ss.CovarianceStudy(k=1), ss.CovarianceStudy(), ss.HeavyTailStudy()],
    ids=str,
)
def test_a_bound_lies_above_the_first_estimator(study):
    found = sweep(study.replace(estimators=study.estimators[:1]), [30, 300], trials=200).summary()
    assert (found["mean"] < study.theory(found["n"])["bound"]).all()


def test_the_heavy_tail_is_paretos_and_the_median_wins_only_when_sure():
    study, law = ss.HeavyTailStudy(tail=2.5), stats.pareto(2.5)
    values = study.generate(5000, np.random.default_rng(0))
    assert stats.kstest(values * law.std() + law.mean(), law.cdf).pvalue > 0.001
    rows = sweep(study, 200, trials=6000).rows
    errors = rows.groupby("estimator")["error"].quantile([0.5, 0.99]) * 200**0.5
    # Four standard errors of each quantile, from another simulation's.
    assert errors[:, 0.5].tolist() == pytest.approx([0.55, 0.69], abs=0.04)
    assert errors[:, 0.99].tolist() == pytest.approx([2.86, 2.10], rel=0.2)
    assert errors["median_of_means", 0.99] < errors["mean", 0.99]


def test_n_is_drawn_against_the_logarithm_of_one_over_delta():
    rates = [0.5, 0.9, 0.99]
    grid = ss.plan(ss.GenerativeStudy(k=2), 0.1, rates, precision=0.1, executor=InProcess())
    chart = grid.chart()
    assert list(chart.x.ticks) == pytest.approx(np.log([2, 10, 100]))
    assert list(chart.x.ticks.values()) == ["50%", "90%", "99%"]
    steps = np.diff(grid.summary()["n"].astype(float)) / np.diff(np.log([2, 10, 100]))
    assert steps[1] == pytest.approx(steps[0], rel=0.35)


@pytest.mark.parametrize("seed", range(3))
def test_a_rate_too_high_for_a_plateaus_trials_is_still_reached(seed):
    aim = {"success_rate": 0.999, "estimator": "mean", "max_trials": 30_000, "seed": seed}
    plan = ss.plan(ss.HeavyTailStudy(), **aim, executor=InProcess())
    assert plan.interval[0] < 830 < plan.interval[1]
