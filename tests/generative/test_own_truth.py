import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import samplescope as ss
from samplescope.cli import main
from samplescope.settings.text import apply_text
from support import InProcess, summary, sweep

W = np.array([[1, -2, 0.5], [0.1, 0, 1 / 3]])
SIGMA = np.array([[2, 0.7], [0.7, 1]])
OWN = {"true_weights": W, "true_covariance": SIGMA, "covariance": "full"}


def test_the_data_follow_the_given_truth():
    study, n = ss.GenerativeStudy(activation="linear", **OWN), 40_000
    assert (study.k, study.d) == (3, 2)
    (data,) = study.generate(n, np.random.default_rng(0))
    weights = np.linalg.lstsq(data.x, data.y)[0].T
    assert weights == pytest.approx(W, abs=4 * np.sqrt(2 / n))
    assert np.cov((data.y - data.x @ W.T).T) == pytest.approx(SIGMA, abs=4 * np.sqrt(8 / n))


def test_the_usual_truth_typed_in_gives_the_usual_rows():
    typed = ss.GenerativeStudy(true_weights=np.ones(5), true_covariance=[[1]])
    usual, own = (sweep(each, 50, trials=5).rows["tv"] for each in (ss.GenerativeStudy(), typed))
    assert list(own) == list(usual)


def test_the_prediction_holds_for_a_truth_of_ones_own():
    study = ss.GenerativeStudy(**OWN)
    found = summary(study, 2000, 60)
    assert abs(found["mean"] - study.theory(2000)["prediction"].item()) < 4 * found["se"]


def test_changing_the_array_afterwards_does_not_change_the_study():
    study = ss.GenerativeStudy(true_weights=(weights := W.copy()))
    weights[:] = 0
    assert np.array_equal(study.truth[0].weights, W)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"true_weights": [[1, 2], [3]]}, "true_weights must be a matrix .* equal length"),
        ({"true_weights": [[1, np.inf]]}, "finite"),
        ({"true_weights": [["a"]]}, "finite numbers"),
        ({"true_weights": np.ones((1, 201))}, "200"),
        ({"true_weights": W, "k": 4}, "true_weights"),
        ({"true_weights": W, "layers": 2}, "single layer"),
        ({"true_weights": W, "x_distribution": "constant"}, "3 columns"),
        ({"true_weights": W, "true_covariance": np.eye(3)}, "true_covariance"),
        ({"true_covariance": W}, "square"),
        ({"true_covariance": [[1, 0.5], [0.2, 1]]}, "symmetric"),
        ({"true_covariance": [[1, 2], [2, 1]]}, "positive definite"),
        ({"true_covariance": SIGMA}, "set covariance to full"),
    ],
)
def test_a_bad_truth_is_refused_by_name(settings, words):
    with pytest.raises(ss.SampleScopeError, match=words):
        sweep(ss.GenerativeStudy(**settings), 20, trials=1)


def test_it_is_saved_and_resumed_to_the_last_bit(tmp_path):
    study, path = ss.GenerativeStudy(**OWN), tmp_path / "run.jsonl"
    sweep(study, 60, trials=2, path=path)
    saved = ss.load(path).study
    assert np.array_equal(saved.truth[0].weights, W)
    resumed = sweep(saved, 60, trials=4, path=path).rows
    pd.testing.assert_frame_equal(resumed, sweep(study, 60, trials=4).rows)
    with pytest.raises(ss.SampleScopeError, match="true_weights"):
        sweep(study.replace(true_weights=2 * W), 60, trials=4, path=path)


def test_a_links_text_gives_the_same_truth():
    study = ss.GenerativeStudy()
    keys = {"true_covariance": "2,0.7;0.7,1", "true_weights": f"1 −2 .5; 0.1 0 {1 / 3!r}"}
    assert apply_text([study], keys | {"covariance": "full"}) == []
    assert study.identity() == ss.GenerativeStudy(**OWN).identity()


def test_the_command_takes_a_matrix_as_one_value():
    words = ["plan", "--true-weights", "1,-2;0,1", "--epsilon", "0.3", "--workers", "1", "--json"]
    printed = json.loads(CliRunner().invoke(main, words).stdout)
    study = ss.GenerativeStudy(true_weights=[[1, -2], [0, 1]])
    assert printed["n"] == ss.plan(study, 0.3, executor=InProcess()).n


@pytest.mark.parametrize("weights", [[[1, -2], [0, 1]], [[1], [2]], [1, 2]], ids=str)
def test_a_toml_file_takes_nested_lists_and_a_box_takes_them_printed(tmp_path, weights):
    (config := tmp_path / "run.toml").write_text(f"true_weights = {weights}\nn = 20\ntrials = 1")
    CliRunner().invoke(main, ["sweep", str(config), "--out", str(path := tmp_path / "run.jsonl")])
    pasted = [ss.GenerativeStudy(true_weights=str(w)) for w in (weights, np.array(weights))]
    for study in (ss.load(path).study, *pasted):
        assert np.array_equal(study.truth[0].weights, np.atleast_2d(weights))
