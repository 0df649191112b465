import itertools

import numpy as np
import pytest
from scipy import stats
from scipy.integrate import quad

import samplescope as ss
from samplescope.engine.trials import Experiment
from samplescope.families.classics import bounds
from samplescope.families.classics.learning import DiscreteView
from support import InProcess, summary, sweep


@pytest.mark.parametrize(
    ("k", "n", "exact", "flat_prior", "best_prior"),
    [
        (2, 100, 0.039795, 0.031085, 0.0363),
        (10, 1000, 0.037815, 0.032915, 0.0359),
        (100, 1000, 0.124483, 0.105722, 0.1077),
    ],
)
def test_the_curves_have_the_reference_values(k, n, exact, flat_prior, best_prior):
    theory = ss.DiscreteStudy(k=k).theory(n).iloc[0]
    assert theory["exact"] == pytest.approx(exact, abs=1e-6)
    assert bounds.bayes_risk(k, n, 1.0) == pytest.approx(flat_prior, abs=1e-6)
    assert theory["lower_bound"] == pytest.approx(best_prior, abs=1e-4)


@pytest.mark.parametrize("constant", [0, 0.5, 30])
@pytest.mark.parametrize("p", [(0.5, 0.3, 0.2), (0.9, 0.1, 0), (1, 0, 0)])
def test_the_exact_mean_is_the_sum_over_every_sample(p, constant):
    n = 7
    counts = np.array([c for c in itertools.product(range(n + 1), repeat=3) if sum(c) == n])
    errors = np.abs((counts + constant) / (n + 3 * constant) - p).sum(axis=1) / 2
    expected = stats.multinomial(n, p).pmf(counts) @ errors
    assert bounds.exact_mean_tv(np.array(p, float), n, constant) == pytest.approx(expected)


def test_the_bayes_risk_is_the_average_error_of_the_posterior_median():
    k, n, a = 3, 6, 0.7

    def error(count):
        posterior = stats.beta(a + count, (k - 1) * a + n - count)
        median = posterior.median()
        return quad(lambda p: abs(p - median) * posterior.pdf(p), 0, 1, points=[median])[0]

    expected = sum(stats.betabinom.pmf(c, n, a, (k - 1) * a) * error(c) for c in range(n + 1))
    assert bounds.bayes_risk(k, n, a) == pytest.approx(k * expected / 2, rel=1e-6)


def test_striding_over_the_counts_changes_no_digit_that_is_shown(monkeypatch):
    quick = bounds.bayes_risk(3, 200_000, 100.0)
    monkeypatch.setattr(bounds, "MOST_TERMS", 10**6)
    assert quick == pytest.approx(bounds.bayes_risk(3, 200_000, 100.0), rel=1e-7)


@pytest.mark.parametrize("k", [2, 7, 1000, 100_000])
def test_the_bounds_are_in_order_and_meet_the_known_limit(k):
    theory = ss.DiscreteStudy(k=k).theory([1, 2, 10, 1000, 10**6, 10**8])
    assert (theory["exact"] <= theory["upper_bound"] + 1e-12).all()
    assert (theory["lower_bound"] < theory["exact"]).all()
    assert (theory["lower_bound"] > 0).all()
    assert theory["lower_bound"].is_monotonic_decreasing
    last = theory.iloc[-1]
    assert last["exact"] == pytest.approx(last["minimax"], rel=1e-3)
    assert last["lower_bound"] == pytest.approx(last["minimax"], rel=0.05)


@pytest.mark.parametrize("estimator", ["empirical", "add_constant"])
@pytest.mark.parametrize("truth", [{}, {"distribution": "zipf"}, {"probabilities": [8, 1, 0, 1]}])
def test_the_simulation_follows_the_exact_curve(truth, estimator):
    study = ss.DiscreteStudy(estimators=[estimator], **truth)
    found = summary(study, 25, 1000)
    assert abs(found["mean"] - study.theory(25)["exact"].item()) < 4 * found["se"]


def test_an_error_of_exactly_the_target_meets_it():
    rows = sweep(ss.DiscreteStudy(k=2), 100, trials=500).rows
    assert set(rows["tv"]) <= {heads / 100 for heads in range(51)}


def test_a_coins_plan_is_the_binomials():
    plan = ss.plan(ss.DiscreteStudy(k=2), 0.02, 0.9, executor=InProcess())
    assert abs(plan.n - (stats.norm.ppf(0.95) / 0.04) ** 2) < np.ptp(plan.interval)


def test_an_unseen_symbol_makes_kl_infinite_unless_a_constant_is_added():
    study = ss.DiscreteStudy(estimators=["empirical", "add_constant"])
    rows = sweep(study, 5, trials=3, metrics=["kl"]).rows
    assert list(np.isinf(rows["kl"])) == list(rows["estimator"] == "empirical")


@pytest.mark.parametrize(
    ("probabilities", "words"),
    [
        ([0.5, -0.1], "0 or more"),
        ([0, 0], "not all 0"),
        ([1], "k"),
        ([1, np.nan], "finite numbers"),
        ("0,5 0,5", "points for decimals"),
        ("0,7, 0,3", "points for decimals"),
        ("1/0, 1", "finite numbers"),
        ("1,,2", "finite numbers"),
        ([[1, 2], [3, 4]], "a list"),
    ],
)
def test_a_bad_truth_is_refused(probabilities, words):
    with pytest.raises(ss.SampleScopeError, match=words):
        ss.DiscreteStudy(probabilities=probabilities)


@pytest.mark.parametrize("text", ["1/4, 3/4", "25%,75%", "[0.25 0.75]", "1\t3\r\n", "1\r\n3\r\n"])
def test_a_truth_is_read_as_people_type_and_paste_it(text):
    assert ss.DiscreteStudy(probabilities=text).truth.tolist() == [0.25, 0.75]


def test_a_users_estimator_has_the_bounds_but_no_exact_curve():
    class Blind(ss.Estimator):
        def fit(self, data, rng):
            return ss.Estimate(np.full(len(data), 1 / len(data)))

    study = ss.DiscreteStudy(probabilities=[3, 1], estimators=[Blind])
    assert set(sweep(study, 10, trials=2).rows["tv"]) == {0.25}
    assert study.theory(10).isna().any().pipe(lambda gaps: list(gaps.index[gaps])) == ["exact"]


def test_the_histogram_holds_the_trials_own_estimate():
    study = ss.DiscreteStudy(k=6, distribution="zipf")
    trial = Experiment(study, 0).trial(30, 0)[0]
    table = DiscreteView().report(trial, study).charts["histogram"].table
    assert list(table["truth"] * 2.45) == pytest.approx([1 / i for i in range(1, 7)])
    assert (table["estimate"] - table["truth"]).clip(0).sum() == pytest.approx(trial.row["tv"])
