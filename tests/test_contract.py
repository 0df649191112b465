"""What every family of studies must do, a user's own included. A new one is tested unasked."""

import pickle
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import holoviews as hv
import numpy as np
import param
import pytest
from pandas.testing import assert_frame_equal

import samplescope as ss
from samplescope.engine.trials import Experiment
from samplescope.settings.registry import is_built_in
from samplescope.settings.text import apply_text, to_text
from samplescope.views.view import View
from samplescope_dashboard.your_data.examples import spending
from support import REFERENCE, InProcess, sweep

VISITS = REFERENCE / "regression" / "visits.csv"


def from_functions():
    def generate(n, rng, spread=1.0):
        return rng.normal(0, spread, n)

    def score(estimate, spread):
        return {"error": abs(estimate), "close": abs(estimate) < spread / 4}

    return ss.Study.from_functions(generate, [np.mean, np.median], score)


def from_classes():
    class Largest(ss.Estimator):
        def fit(self, data, rng):
            return ss.Estimate(data.max())

    class Tanks(ss.Study):
        top = param.Number(2.0, bounds=(1, 10))
        estimators = (Largest,)
        metrics = {"gap": ss.Metric("Gap", best=0)}  # noqa: RUF012

        def generate(self, n, rng):
            return rng.uniform(0, self.top, n)

        def score(self, estimate, data, rng, metrics):
            return {"gap": self.top - estimate.model}

    return Tanks(top=3)


def own_network_estimator():
    class Correlated(ss.NetworkEstimator):
        def fit(self, data, rng):
            centred = data.codes - data.codes.mean(axis=0)
            edges = abs(centred.T @ centred) > 0.05 * len(centred)
            return ss.Estimate(ss.Structure(edges & ~np.eye(len(edges), dtype=bool)))

    return ss.NetworkStudy(estimators=[Correlated])


STUDIES = {name: kind for name, kind in ss.Study.available().items() if is_built_in(kind)} | {
    "pilot": lambda: ss.fit(spending(), "spending").study(),
    "fitted": lambda: ss.fit(spending(), "children", model="poisson").study(),
    "fitted term": lambda: ss.fit(spending(), "spending").study("area", effect=50),
    "mixed": lambda: ss.fit(VISITS, formula="score ~ week + (week | subject)").study("week"),
    "clustered counts": lambda: ss.fit(VISITS, formula="falls ~ arm + offset(years)").study("arm"),
    "clustered shares": lambda: ss.fit(VISITS, formula="cbind(grown, seeds) ~ week").study(),
    "clustered with a limit": lambda: ss.fit(VISITS, "cost", "arm").study("arm", dropout=0.1),
    "functions": from_functions,
    "classes": from_classes,
    "own network estimator": own_network_estimator,
}


@pytest.fixture(params=STUDIES)
def study(request):
    return STUDIES[request.param]()


@pytest.fixture(scope="module")
def worker():
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        yield pool


def test_rows_have_every_metric_and_depend_on_their_address_alone(study, worker):
    every = list(study.metrics)
    rows = sweep(study, [study.sampling_unit.allowed(1), 60], trials=3, metrics=every).rows
    assert len(rows) == 2 * 3 * len(study.estimators)
    for name, metric in study.metrics.items():
        assert rows[name].between(*metric.limits).all()
    last = study.replace(estimators=study.estimators[-1:])
    alone = ss.sweep(last, 60, trials=2, metrics=every, executor=worker).rows
    same = rows.merge(alone[["n", "trial", "estimator"]])
    assert_frame_equal(same[alone.columns], alone, check_exact=True)
    # A few trials of yes or no can agree by chance.
    trials = 30 if any(metric.is_event for metric in study.metrics.values()) else 2
    first, sizes = study.replace(estimators=study.estimators[:1]), [18, 60]
    sizes[0] = study.sampling_unit.allowed(sizes[0])
    one, other = (sweep(first, sizes, trials=trials, metrics=every, seed=s).rows for s in (0, 1))
    assert not one.equals(other)


def test_settings_survive_a_pickle_a_dict_and_a_link(study):
    rebuilt = type(study)(**study.to_dict() | ({"pilot": study.pilot} if study.needs_data else {}))
    linked = rebuilt if study.private else type(study)()
    assert study.private or apply_text([linked], to_text(study)) == []
    shipped = pickle.loads(Experiment(study, 0).payload)[0]
    for copy in (shipped, rebuilt, linked):
        assert copy.to_dict() == study.to_dict()


def test_a_file_resumes_opens_and_draws(study, tmp_path):
    sizes = [study.sampling_unit.allowed(30), 60]
    sweep(study, sizes, trials=1, path=(path := tmp_path / "run.jsonl"))
    sweep(study, sizes, trials=2, path=path)
    loaded = ss.load(path)
    assert_frame_equal(loaded.rows, sweep(study, sizes, trials=2).rows)
    assert loaded.study.to_dict() == study.to_dict()
    assert study.needs_data or type(loaded.study) is type(study)
    drawn = [y for dots in loaded.plot().traverse(lambda e: e, hv.Scatter) for y in dots["n"]]
    assert sorted(drawn) == sorted(loaded.summary()["n"])
    assert "<table" in loaded._repr_html_()


def test_every_metric_can_be_viewed_and_planned_for(study):
    study = study.replace(estimators=study.estimators[-1:])
    for metric in study.metrics:
        target = (view := View.of(study, metric=metric)).target(study)
        bound = {target.keyword: target.threshold} if view.target_settings(metric) else {}
        limits = {"precision": 0.5, "max_n": 20, "max_trials": 100, "executor": InProcess()}
        plan = ss.plan(study, metric=metric, success_rate=view.success_rate, **bound, **limits)
        assert plan.target == target
        assert plan.rows[metric].notna().any()
    report = view.report(view.rerun(Experiment(study, 0), 60, 0), study)
    assert report.text.endswith(".")
    assert report.charts or len(report.table)
