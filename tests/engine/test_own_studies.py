"""A study is what it says it is: its truth cannot be edited unseen, and a subclass stays one."""

import copy

import numpy as np
import param
import pytest
from pandas.testing import assert_frame_equal

import samplescope as ss
from samplescope.settings import registry
from samplescope_dashboard.your_data.examples import patients, spending
from support import sweep

NETWORKS = {
    "named": ss.NetworkStudy,
    "tree": lambda: ss.NetworkStudy(network="tree"),
    "learned": lambda: ss.learn_skeleton(patients(), "hc").study(),
}
LAYERS = {
    "generative": lambda: ss.GenerativeStudy(d=2, layers=2),
    "pilot": lambda: ss.fit(spending(), "spending").study(),
}


class Louder(ss.GenerativeStudy):
    @property
    def truth(self):
        truth = super().truth
        truth[0].weights[:] = 3
        return truth


class Scaled(ss.GenerativeStudy):
    scale = param.Number(1.0)

    def sample_x(self, n, rng):
        return self.scale * super().sample_x(n, rng)


@pytest.mark.parametrize(
    "make", [ss.GenerativeStudy, ss.NetworkStudy, lambda: ss.fit(spending(), "spending").study()]
)
def test_the_truth_cannot_be_assigned(make):
    study = make()
    with pytest.raises(ss.SampleScopeError, match=r"truth follows from the settings.*subclass"):
        study.truth = study.truth


@pytest.mark.parametrize("name", LAYERS)
def test_layers_cannot_be_edited(name):
    truth = LAYERS[name]().truth
    for array in (truth[-1].weights, truth[0].bias, truth[0].covariance, truth[0].sigma):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 2
    with pytest.raises(TypeError):
        truth[0] = truth[-1]


@pytest.mark.parametrize("name", NETWORKS)
def test_a_true_network_cannot_be_edited(name):
    truth = NETWORKS[name]().truth
    for array in (truth.nodes[1].table, truth.nodes[1].flat, truth.dag):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0
    with pytest.raises(TypeError):
        truth.nodes[0] = truth.nodes[1]


def test_an_edit_of_ones_own_network_reaches_the_next_run_and_no_earlier_one(tmp_path):
    network = copy.deepcopy(ss.NetworkStudy().truth)
    study = ss.NetworkStudy(network=network, estimators=["hc"])
    before = sweep(study, 200, trials=2, path=tmp_path / "before")
    network.nodes[0].table[:] = 0.5
    share = study.replace().generate(2000, np.random.default_rng(0)).codes[:, 0].mean()
    assert share == pytest.approx(0.5, abs=4 * 0.5 / np.sqrt(2000))
    with pytest.raises(ss.SampleScopeError, match="other settings: network"):
        sweep(study, 200, trials=3, path=tmp_path / "before")
    assert before.study.truth.nodes[0].table == pytest.approx([0.01, 0.99])
    network.nodes[0].table[0] = 0.9
    with pytest.raises(ss.SampleScopeError, match="'asia' must be probabilities that sum to 1"):
        sweep(study, 200)


def test_a_subclass_may_shape_its_truth():
    own, stock = (sweep(s, 50, trials=2).rows for s in (Louder(), ss.GenerativeStudy(signal=3)))
    assert_frame_equal(own, stock)


@pytest.mark.parametrize("study", [Louder(), Scaled(scale=2)], ids=repr)
def test_a_subclass_is_saved_and_resumed_as_itself(study, tmp_path):
    path = tmp_path / "run.jsonl"
    sweep(study, 50, trials=1, path=path)
    loaded = ss.load(path).study
    assert type(loaded) is type(study)
    sweep(loaded, 50, trials=2, path=path)
    assert_frame_equal(ss.load(path).rows, sweep(study, 50, trials=2).rows)


@pytest.mark.parametrize(
    ("first", "then"), [(Louder, ss.GenerativeStudy), (ss.GenerativeStudy, Louder)]
)
def test_a_subclass_and_its_family_never_share_a_file(first, then, tmp_path):
    sweep(first(), 50, trials=1, path=(path := tmp_path / "run.jsonl"))
    with pytest.raises(ss.SampleScopeError, match=r"the kind of study is .*'Louder'"):
        sweep(then(), 50, trials=2, path=path)


def test_without_its_subclass_a_file_gives_its_rows_but_no_more(tmp_path):
    with registry.temporary():

        class Wider(Scaled):
            extra = param.Number(1.0)

        result = sweep(Wider(extra=2), [20, 50], trials=2, path=tmp_path / "wider")
        assert type(ss.load(tmp_path / "wider").study) is Wider
    loaded = ss.load(tmp_path / "wider")
    assert_frame_equal(loaded.rows, result.rows)
    assert repr(loaded.study) == "Wider(extra=2.0)"
    assert list(loaded.plot().Curve.Mean.dimension_values(1)) == list(result.summary()["mean"])
    with pytest.raises(ss.SampleScopeError, match=r"No study called 'Wider'.*Define or import"):
        sweep(loaded.study, 50)


def test_a_built_in_name_cannot_be_taken():
    with pytest.raises(ss.SampleScopeError, match="law of x 'normal', but that one is built in"):

        class Normal(ss.Covariates):
            def sample(self, n, k, rng):
                return rng.random((n, k))

    assert ss.GenerativeStudy().sample_x(100, np.random.default_rng(0)).min() < 0


def test_a_class_defined_again_replaces_the_first_and_never_shares_its_file(tmp_path):
    def define(width):
        class Box(ss.Covariates):
            def sample(self, n, k, rng):
                return width * rng.random((n, k))

        return Box

    define(1)
    sweep(ss.GenerativeStudy(x_distribution="box"), 50, trials=1, path=tmp_path / "run")
    second = define(2)
    assert ss.Covariates.available()["box"] is second
    with pytest.raises(ss.SampleScopeError, match=r"your own code.*has changed"):
        sweep(ss.GenerativeStudy(x_distribution="box"), 50, trials=2, path=tmp_path / "run")
    define(1)
    sweep(ss.GenerativeStudy(x_distribution="box"), 50, trials=2, path=tmp_path / "run")


def test_an_estimator_may_keep_what_it_learns_but_not_a_misspelt_setting():
    class Mean(ss.Estimator):
        shrinkage = param.Number(0.0)

        def fit(self, data, rng):
            assert not hasattr(self, "coef_")
            self.coef_ = self.last = data.mean()
            return ss.Estimate(self.coef_)

    study = ss.Study.from_functions(lambda n, rng: rng.random(n), Mean, lambda e: {"level": e})
    assert sweep(study, 50, trials=3).rows["level"].nunique() == 3
    with pytest.raises(ss.SampleScopeError, match="Did you mean 'shrinkage'"):
        Mean().shrinkge = 1
