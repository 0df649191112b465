"""Studies made of plain functions: their answers, their settings and their error messages."""

import itertools
import sys

import numpy as np
import pytest
from scipy import stats
from sklearn.cluster import KMeans
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge

import samplescope as ss
from samplescope.plugins import load_plugin
from support import ROOT, InProcess, sweep

from_functions = ss.Study.from_functions


def regression(n, rng, k=3, sigma=1.0):
    x = rng.normal(size=(n, k))
    return x, x.sum(axis=1) + rng.normal(0, sigma, n)


def squared_error(model):
    return {"error": np.sum((model.coef_ - 1) ** 2)}


def normal(n, rng):
    return rng.normal(size=n)


def size(estimate):
    return {"error": abs(estimate)}


def test_the_t_test_needs_128_samples_for_a_medium_effect():
    (study,) = load_plugin(ROOT / "examples" / "t_test.py")
    assert study().theory([126, 128])["rejects"].tolist() == pytest.approx(
        [0.7952, 0.8015], abs=1e-4
    )
    plan = ss.plan(
        study(), metric="rejects", success_rate=0.8, precision=0.06, executor=InProcess()
    )
    standard_error = (plan.interval[1] - plan.interval[0]) / (2 * 1.96)
    assert plan.n == pytest.approx(128, abs=3 * standard_error)


def test_least_squares_has_its_known_error():
    study = from_functions(regression, LinearRegression(fit_intercept=False), squared_error)
    found = sweep(study.replace(sigma=2), [20, 60], trials=300, k=[2, 5]).summary()
    exact = 4 * found["k"] / (found["n"] - found["k"] - 1)
    assert (abs(found["mean"] - exact) < 4 * found["se"]).all()


def test_a_bound_on_either_side_gives_the_closed_form():
    study = from_functions(normal, np.mean, lambda mean: {"error": abs(mean), "gain": -abs(mean)})
    below = ss.plan(study, metric="error", at_most=0.2, executor=InProcess())
    above = ss.plan(study, metric="gain", at_least=-0.2, executor=InProcess())
    assert (below.n, below.interval) == (above.n, above.interval)
    standard_error = (below.interval[1] - below.interval[0]) / (2 * 1.96)
    assert below.n == pytest.approx((stats.norm.ppf(0.95) / 0.2) ** 2, abs=3 * standard_error)


def test_one_estimator_can_appear_twice_with_other_settings():
    fits = {"light": Ridge(alpha=0.01), "heavy": Ridge(alpha=100)}
    rows = sweep(from_functions(regression, fits, squared_error), 30, trials=3).rows
    light = from_functions(regression, Ridge(alpha=0.01), squared_error)
    varied = sweep(light, 30, trials=3, alpha=[0.01, 100]).rows
    assert sorted(rows["error"]) == sorted(varied["error"])
    twice = ss.GenerativeStudy(d=2, estimators=["mle", {"name": "mle", "max_kappa": 1}])
    by_name = sweep(twice, 30, trials=2).rows.groupby("estimator")["tv"].mean()
    assert list(by_name.index) == ["mle", "mle_2"]
    assert by_name.nunique() == 2


def test_an_estimator_that_spoils_the_data_spoils_them_for_no_other():
    def greedy(data):
        data[:] = 0
        return 0.0

    both = sweep(from_functions(normal, {"greedy": greedy, "mean": np.mean}, size), 9, trials=2)
    alone = sweep(from_functions(normal, np.mean, size), 9, trials=2)
    assert list(both.rows.query("estimator == 'mean'")["error"]) == list(alone.rows["error"])


def test_a_fit_that_returns_none_is_a_failed_trial_and_misses_any_target():
    study = from_functions(normal, lambda data: None if data[0] < 0 else 0.0, size)
    rows = sweep(study, 10, trials=400).rows
    assert len(rows) == 400
    assert (rows["status"] == "failed").mean() == pytest.approx(0.5, abs=4 * 0.025)
    assert not ss.plan(study, at_most=1, max_n=50, executor=InProcess()).reached


def test_a_sample_that_scikit_learn_refuses_is_a_failed_trial():
    def classes(n, rng):
        return rng.normal(size=(n, 1)), rng.random(n) < 0.5

    study = from_functions(classes, LogisticRegression(), lambda m: {"slope": m.coef_})
    assert sweep(study, 1, trials=2).summary()["failed"].item() == 1


@pytest.mark.parametrize(
    ("functions", "message"),
    [
        ((lambda n, rng: None, np.mean, size), "generate must return a data set"),
        ((lambda n: [n], np.mean, size), r"generate must be a function of \(n, rng\)"),
        ((normal, 3, size), "fit must be a function"),
        ((normal, lambda data: None, size), "fit never gave an estimate"),
        ((normal, lambda data: data[5, 5], size), "IndexError.*raised in fit"),
        ((normal, Ridge(), size), r"generate must return \(x, y\)"),
        ((normal, np.mean, lambda mean: mean), "score must return a dict"),
        ((normal, np.sort, size), r"score must give one number.*shape \(100,\)"),
        ((normal, np.mean, lambda mean, truth: {}), "nothing would be passed for its 'truth'"),
        ((lambda n, rng, seed=1: 0, np.mean, size), "setting 'seed'.*my_seed"),
        ((normal, np.mean, lambda mean: {"n": mean}), "has a metric 'n'"),
    ],
)
def test_a_mistake_is_met_at_once_and_names_its_function(functions, message):
    with pytest.raises(ss.SampleScopeError, match=message):
        from_functions(*functions)


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ({"metric": "kl"}, "needs a bound. Use at_most="),
        ({"metric": "kl", "at_least": 1}, "Lower is better for KL"),
        ({"metric": "kll", "at_most": 1}, "metric must be one of tv,"),
        ({"at_most": 2}, "TV lies between 0 and 1"),
        ({"at_most": 0.1, "epsilon": 0.1}, "Give one target"),
        ({"at_most": 0.1, "at_least": 0.1}, "not both"),
        ({"f1": 0.5}, "has no f1"),
    ],
)
def test_a_target_that_makes_no_sense_is_refused(target, message):
    with pytest.raises(ss.SampleScopeError, match=message):
        ss.plan(ss.GenerativeStudy(), **target)


def test_a_share_is_not_taken_for_a_bound_on_an_event():
    study = from_functions(normal, np.mean, lambda mean: {"close": abs(mean) < 0.2})
    with pytest.raises(ss.SampleScopeError, match=r"takes no bound.*success_rate=0.8"):
        ss.plan(study, metric="close", at_least=0.8)


def test_a_shared_setting_cannot_have_two_defaults():
    def score(model, sigma=5.0):
        return {"error": sigma}

    with pytest.raises(ss.SampleScopeError, match=r"share the setting sigma.*1.0 and 5.0"):
        from_functions(regression, LinearRegression(), score)


def test_an_unsupervised_model_is_fitted_to_x_alone():
    study = from_functions(
        lambda n, rng: rng.normal(size=(n, 1)),
        KMeans(1),
        lambda model, data: {"gap": abs(model.cluster_centers_.item() - data.mean())},
    )
    assert sweep(study, [10], trials=3).rows["gap"].tolist() == pytest.approx([0] * 3, abs=1e-12)


def test_a_plan_says_when_fits_often_fail():
    study = from_functions(normal, lambda data: None if data[0] > 0 else data.mean(), size)
    plan = ss.plan(study, at_most=0.2, success_rate=0.4, executor=InProcess())
    near = plan.rows[plan.rows["n"].between(plan.n / 1.25, plan.n * 1.25)]
    assert plan.failed == pytest.approx(0.5, abs=4 * 0.5 / np.sqrt(len(near)))
    assert f"Near that n, {plan.failed:.0%} of fits fail." in str(plan)
    assert "of fits fail" in str(ss.plan(study, at_most=0.2, max_n=500, executor=InProcess()))


def test_an_event_stays_one_when_it_is_given_a_label():
    study = from_functions(
        normal,
        np.mean,
        lambda mean: {"close": abs(mean) < 0.2},
        metrics={"close": ss.Metric("Hit")},
    )
    assert study.metrics["close"] == ss.Metric("Hit", is_event=True)


def test_an_event_may_be_nan_where_it_does_not_apply():
    turns = itertools.cycle([True, np.nan, False])
    assert from_functions(normal, np.mean, lambda _: {"hit": next(turns)}).metrics["hit"].is_event


@pytest.mark.parametrize(
    "where", ["import tools.inner\ndef fit(x):", "def fit(x):\n import tools.inner"]
)
def test_a_change_in_a_helper_module_stops_a_resume(where, tmp_path, monkeypatch):
    (tmp_path / "tools").mkdir()
    (tmp_path / "tools" / "__init__.py").touch()
    (tmp_path / "tools" / "inner.py").write_text("SHIFT = 0\nmean = lambda x: x.mean() + SHIFT")
    monkeypatch.syspath_prepend(tmp_path)
    for name in ("tools", "tools.inner"):
        sys.modules.pop(name, None)
    exec(f"{where}\n return tools.inner.mean(x)", script := {"__name__": "__main__"})
    study, path = from_functions(normal, script["fit"], size), tmp_path / "run.jsonl"
    sweep(study, [10], trials=2, path=path)
    sys.modules["tools.inner"].unused = 1
    assert len(sweep(study, [10], trials=3, path=path).rows) == 3
    sys.modules["tools.inner"].SHIFT = 100
    with pytest.raises(ss.SampleScopeError, match="code"):
        sweep(study, [10], trials=4, path=path)


def test_a_setting_may_be_called_base():
    study = ss.Study.from_functions(
        lambda n, rng, base=0.3: (base, rng.random()),
        lambda data: data[0],
        lambda found: {"error": found},
    )
    assert list(ss.sweep(study.replace(base=0.5), 5, trials=1).rows["error"]) == [0.5]
