import pickle

import numpy as np
import pytest

import samplescope as ss
from samplescope.settings.text import apply_text, to_text


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"k": 0}, "k must be a whole number from 1 to 200; got 0"),
        ({"k": 2.5}, "k must be a whole number"),
        ({"k": True}, "k must be a whole number"),
        ({"k": 10**400}, "k must be a whole number"),
        ({"kappa": float("nan")}, "kappa must be a number from 1 to 10,000"),
        ({"kapa": 2}, "Did you mean 'kappa'"),
        ({"activation": "tanh"}, "activation must be one of relu, linear"),
        ({"x_distribution": "gauss"}, "x_distribution must be one of normal, laplace"),
        ({"x_distribution": {"name": "sparse", "density": 2}}, "density must be a number"),
        ({"estimators": []}, "estimators must be one or more of mle"),
        ({"estimators": ["mle", "mle"]}, "twice with the same settings"),
        ({"known_sigma": "yes"}, "known_sigma must be true or false"),
    ],
)
def test_a_bad_setting_is_named_with_its_range(settings, message):
    with pytest.raises(ss.SampleScopeError, match=message):
        ss.GenerativeStudy(**settings)


def test_a_bad_assignment_changes_nothing():
    study = ss.GenerativeStudy(k=np.int64(7))
    for name, value in [("k", -1), ("kay", 3)]:
        with pytest.raises(ss.SampleScopeError):
            setattr(study, name, value)
    assert study.changed() == {"k": 7}


def test_the_truth_follows_a_changed_setting():
    study = ss.GenerativeStudy()
    assert study.truth[0].weights.shape == (1, 5)
    study.k = 9
    assert study.truth[0].weights.shape == (1, 9)


def test_studies_share_no_options():
    one = ss.GenerativeStudy(x_distribution="sparse")
    copy = one.replace()
    one.estimators[0].max_kappa = 2
    one.x_distribution.density = 0.5
    assert ss.GenerativeStudy().estimators[0].max_kappa is None
    assert copy.x_distribution.density == 0.1


def test_a_watched_study_survives_pickle_dict_and_text():
    study = ss.GenerativeStudy(
        d=3, kappa=1 / 0.3, x_distribution={"name": "sparse", "density": 0.3}
    )
    study.param.watch(lambda _: None, "k")
    from_text = ss.GenerativeStudy()
    assert apply_text([from_text], to_text(study)) == []
    for copy in (
        pickle.loads(pickle.dumps(study)),
        ss.GenerativeStudy(**study.to_dict()),
        from_text,
    ):
        assert copy.identity() == study.identity()


def test_text_keeps_the_valid_keys_around_bad_ones():
    study = ss.GenerativeStudy()
    problems = apply_text([study], {"k": "true", "d": "3", "zzz": "1", "kappa": "2.5e1"})
    assert study.changed() == {"d": 3, "kappa": 25}
    assert len(problems) == 2


def test_a_setting_with_no_effect_does_not_change_the_identity():
    assert ss.GenerativeStudy(kappa=9).identity() == ss.GenerativeStudy().identity()
    assert ss.GenerativeStudy(kappa=9, d=2).identity() != ss.GenerativeStudy(d=2).identity()
