import numpy as np
import pytest
from numpy.testing import assert_array_equal

import samplescope as ss
from samplescope.engine.trials import Experiment
from samplescope.families.generative.distances.between import total_variation
from samplescope.families.generative.fits.estimators import MaximumLikelihood
from samplescope.families.generative.model import Layer
from samplescope.numerics.censored.joint.likelihood import JointLikelihood
from samplescope.numerics.censored.scalar_fit import fit_scalar


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"bias": -1, "weights": "random"},
        {"known_sigma": True, "sigma": 0.3},
        {"activation": "linear", "x_distribution": "cauchy"},
        {"x_distribution": "constant", "covariance": "full"},
    ],
    ids=str,
)
def test_the_short_cut_gives_the_long_ways_rows_to_the_bit(settings):
    experiment = Experiment(ss.GenerativeStudy(**settings), 3)
    assert experiment.study.shortcut(experiment.metrics)
    for n in (1, 9, 200, 1500):
        assert experiment.rows(n, range(8)) == [experiment.trial(n, t)[0].row for t in range(8)]


def test_a_subclass_of_the_study_or_the_estimator_is_never_cut_short():
    class Study(ss.GenerativeStudy):
        def score(self, *_):
            return {"tv": 0.5}

    class Stubborn(MaximumLikelihood):
        def fit_layer(self, data, rng):
            return ss.Estimate(None, "gave_up")

    for study, tv in [(Study(), 0.5), (ss.GenerativeStudy(estimators=[Stubborn]), 1)]:
        assert Experiment(study, 0).rows(100, [0])[0]["tv"] == tv


def layouts(array):
    """Yield the same numbers at each offset in memory, in column order, and read-only."""
    for offset in (*range(0, 64, 8), 3):
        room = np.empty(array.nbytes + offset, np.uint8)[offset:].view(float).reshape(array.shape)
        room[...] = array
        yield room
    yield np.asfortranarray(array)
    yield np.broadcast_to(array, array.shape)


@pytest.mark.parametrize("n", [13, 1237])
def test_results_do_not_depend_on_where_arrays_lie_in_memory(n):
    study, rng = ss.GenerativeStudy(k=3), np.random.default_rng(0)
    (data,) = study.generate(n, rng)
    likelihood = JointLikelihood(data.x < 0, data.x, 8, rng)
    found = []
    for x, y in zip(layouts(data.x), layouts(data.y[:, 0]), strict=True):
        fit = fit_scalar(x, y)
        tv = total_variation(study.truth, [data.layer(fit.weights[None], np.eye(1))], x, rng)
        scores = likelihood.scores(x, np.eye(3) + 0.5)
        found.append([*fit.weights, fit.sigma, tv.value, tv.se, *scores.d_covariance.ravel()])
    assert_array_equal(found, [found[0]] * len(found))


@pytest.mark.parametrize(
    ("weights", "variance", "message"),
    [
        (np.ones(4), 1, r"Broken.fit_layer must return.*\(1, 4\)"),
        (np.full(5, np.nan), 1, "NaN"),
        (np.ones(5), np.nan, "NaN"),
    ],
)
def test_a_users_broken_estimate_is_an_error_and_never_a_score(weights, variance, message):
    class Broken(ss.GenerativeEstimator):
        def fit_layer(self, data, rng):
            return ss.Estimate(Layer(weights[None], np.zeros(1), np.array([[variance]]), True))

    with pytest.raises((RuntimeError, ss.SampleScopeError), match=message):
        Experiment(ss.GenerativeStudy(estimators=[Broken]), 0).rows(20, [0])
