"""Learning curves: against scikit-learn's, against known truths, and for leaks."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import sparse, stats
from sklearn.datasets import load_digits
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold, learning_curve
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

import samplescope as ss
from samplescope.cli import main
from samplescope.planning.learning.forecast import Trend
from support import InProcess

DIGITS = tuple(part[::3] for part in load_digits(return_X_y=True))


def curve(*arguments, **keywords):
    return ss.learning_curve(*arguments, **{"executor": InProcess(), **keywords})


def two_clouds(n, seed=0, k=5, apart=1.5):
    rng = np.random.default_rng(seed)
    y = rng.random(n) < 0.5
    return rng.normal(size=(n, k)) + apart * y[:, None] * np.eye(1, k), y


@pytest.fixture(scope="module")
def digits():
    return curve({"near": KNeighborsClassifier(), "bayes": GaussianNB()}, *DIGITS)


def test_it_agrees_with_scikit_learn_within_the_rows_in_hand(digits):
    ours = digits.rows.query("model == 'near'").groupby("n")["score"]
    folds = RepeatedStratifiedKFold(n_repeats=3, random_state=0)
    theirs = learning_curve(
        KNeighborsClassifier(),
        *DIGITS,
        train_sizes=ours.mean().index,
        cv=folds,
        shuffle=True,
        random_state=0,
    )[2]
    error = np.hypot(ours.sem(), stats.sem(theirs, 1))
    # The smallest size is left out: there, having each class in its share is a plain gain.
    assert (np.abs(ours.mean() - theirs.mean(1)) < 4 * error).iloc[1:].all()
    assert ours.mean().iloc[0] > theirs.mean(1)[0]


def test_the_forecast_holds_the_exact_error_of_least_squares():
    rng, k, held = np.random.default_rng(0), 40, []
    for _ in range(8):
        x = rng.normal(size=(300, k))
        found = curve(
            LinearRegression(),
            x,
            x[:, 0] + rng.normal(size=300),
            scoring="neg_mean_squared_error",
            shuffles=1,
        )
        forecast = found.forecast(600)
        held.append(forecast.low < -(1 + (k + 1) / (600 - k - 2)) < forecast.high)
    assert sum(held) >= 6
    assert found.rows_for(1.4).n == found.rows_for(-1.4).n


def test_rows_for_inverts_the_forecast_and_knows_its_horizon(digits):
    wanted = digits.forecast(1200)
    needed = digits.rows_for(wanted.score)
    assert (needed.model, needed.n) == ("near", pytest.approx(1200, rel=0.01))
    assert digits.forecast(needed.low).high == pytest.approx(wanted.score, abs=1e-3)
    hopeless = digits.rows_for(0.99, "bayes")
    assert (hopeless.reached, "out of sight" in str(hopeless)) == (False, True)
    assert "or fewer" in str(digits.rows_for(0.2))
    with pytest.raises(ss.SampleScopeError, match="no forecast beyond 4 times"):
        digits.forecast(2397)
    with pytest.raises(ss.SampleScopeError, match="at most 1; got 95"):
        digits.rows_for(95)


def test_preprocessing_is_fitted_inside_each_trial():
    rng = np.random.default_rng(0)
    model = make_pipeline(SelectKBest(k=10), GaussianNB())
    found = curve(model, rng.normal(size=(100, 2000)), np.arange(100) % 2, shuffles=2)
    assert found.summary()["score"].max() < 0.5 + 3 * 0.05  # choosing on all rows gives 0.8
    assert not hasattr(model[0], "scores_")


def test_a_subjects_rows_stay_together():
    rng = np.random.default_rng(0)
    subjects = rng.permutation(np.arange(60).repeat(5))
    x, y = rng.normal(size=(60, 4))[subjects], (np.arange(60) % 2)[subjects]
    model = KNeighborsClassifier(1)
    assert curve(model, x, y).summary()["score"].iloc[-1] > 0.95
    together = curve(model, x, y, groups=[f"s{each}" for each in subjects])
    assert together.summary()["score"].max() < 0.5 + 3 * 0.065
    assert not (together.rows["rows"] % 5).any()
    table = pd.DataFrame(x).add_prefix("x").assign(patient_id=subjects, sick=y)
    assert "kept together" in str(found := curve(model, table, "sick"))
    assert found.summary()["score"].max() < 0.5 + 3 * 0.065


def test_an_id_among_the_inputs_keeps_subjects_together_and_a_visits_does_not():
    rng = np.random.default_rng(0)
    x = pd.DataFrame({"a": rng.normal(size=60).repeat(6), "user": np.arange(60).repeat(6)})
    x["visit_id"], y = np.tile(range(6), 60), rng.permutation(60).repeat(6) % 2
    found = curve(DecisionTreeClassifier(), x, y, shuffles=1)
    assert "the same 'user' are kept together" in str(found)
    assert found.summary()["score"].max() < 0.5 + 3 * 0.065
    unnamed = curve(DecisionTreeClassifier(), x[["a"]], y, shuffles=1)
    assert "Warning: rows with the same 'a' always have the same label" in str(unnamed)
    with pytest.raises(ss.SampleScopeError, match=r"same 'visit_id' .* 15 groups; got 6"):
        curve(DecisionTreeClassifier(), x[["a", "visit_id"]], y)


def test_what_would_mislead_is_pointed_out():
    x, y = two_clouds(200)
    copied = pd.DataFrame(x).iloc[[*range(200), *range(50)]]
    assert "20% of the rows copy another" in str(curve(GaussianNB(), copied, [*y, *y[:50]]))
    assert len(curve(GaussianNB(), pd.DataFrame(x > 0, dtype=int), y, shuffles=1).notes) == 1
    assert "only 3 values" in str(curve(LinearRegression(), x, np.arange(200) % 3, shuffles=1))

    def loss(model, x, y):
        return np.mean(model.predict(x) != y)

    found = curve(GaussianNB(), *two_clouds(400, k=60, apart=3), scoring=loss, shuffles=1)
    assert "If it is a loss, give its negative" in found.notes[-1]


def test_the_error_of_an_accuracy_holds_the_luck_of_the_classes_shares():
    y = np.arange(500) < 25
    found = curve(DummyClassifier(), np.zeros((500, 1)), y, shuffles=20, sizes=[50, 100, 400])
    binomial = (0.05 * 0.95 / 500) ** 0.5
    assert found.summary()["se"].iloc[-1] == pytest.approx(binomial, rel=3 / 200**0.5)
    assert "commonest class has an accuracy of 0.950" in str(found)


@pytest.mark.parametrize(("words", "yes"), [(("yes", "no"), "yes"), (("ham", "spam"), "spam")])
def test_a_score_of_one_class_takes_the_yes_or_else_the_rarer(words, yes):
    x, y = two_clouds(200)
    labels = np.where(y | (x[:, 1] > 0), *words)
    found = curve(GaussianNB(), x, labels, scoring="f1", shuffles=1)
    assert f"The score is that of finding '{yes}'." in found.notes
    assert found.rows.equals(curve(GaussianNB(), x, labels == yes, scoring="f1", shuffles=1).rows)


def test_no_band_passes_a_perfect_score():
    n = np.array([50, 100, 200, 400.0])
    trend = Trend(n, 1 - np.array([0.3, 0.05, 0.005, 0]), 0 * n, 1.001, 1)
    score, low, high = trend.at(2000)
    assert low < score == high == 1


def test_a_rare_class_is_in_every_fit_and_every_fold():
    x, y = two_clouds(400, apart=0)[0], np.arange(400) < 4
    found = curve(LogisticRegression(), x + 3 * y[:, None], y, scoring="roc_auc")
    assert (found.validation.folds, set(found.rows["status"])) == (4, {"converged"})
    with pytest.raises(ss.SampleScopeError, match="rarest class has only 2 rows"):
        curve(LogisticRegression(), x, np.arange(400) < 2, scoring="roc_auc")


def test_a_size_whose_fits_fail_is_reported_and_not_averaged():
    found = curve(KNeighborsClassifier(25), *two_clouds(120), shuffles=1)
    assert found.summary()["failed"].tolist() == [1, 1, 0, 0, 0, 0]
    assert "has no score, since some fits failed: ValueError" in str(found)
    with pytest.raises(ss.SampleScopeError, match="could not be fitted and scored with 96 rows"):
        curve(LinearRegression(), *two_clouds(120), scoring="accuracy", shuffles=1)


def test_a_test_set_for_an_accuracy_is_the_binomial_one():
    found = curve([GaussianNB(), DummyClassifier()], *two_clouds(1000))
    accuracy = found.summary().query("model == 'GaussianNB'")["score"].iloc[-1]
    assert found.test_size(0.02).n == pytest.approx(accuracy * (1 - accuracy) * 98**2, rel=0.15)
    # The constant guess is right on its own class alone, so the two differ on half of the rows.
    variance = 0.5 - (accuracy - 0.5) ** 2
    assert found.test_size_to_compare(difference=0.05).n == pytest.approx(
        variance * (2.8 / 0.05) ** 2, rel=0.15
    )


def test_a_test_set_for_another_score_and_for_groups():
    x, y = two_clouds(500, k=1)
    area = stats.norm.cdf(1.5 / 2**0.5)
    both = stats.multivariate_normal([0, 0], [[1, 0.5], [0.5, 1]]).cdf([1.5 / 2**0.5] * 2)
    found = curve(GaussianNB(), x, y, scoring="roc_auc", shuffles=1).test_size(0.02).n
    assert found == pytest.approx(4 * (both - area**2) * 98**2, rel=0.3)
    copies = curve(
        GaussianNB(), x.repeat(3, 0), y.repeat(3), scoring="roc_auc", groups=np.arange(1500) // 3
    )
    assert copies.test_size(0.02).n == pytest.approx(3 * found, rel=0.2)


def test_any_inputs_any_score_and_any_executor():
    x, y = two_clouds(100)
    texts = ["good fine" if each else "bad fine" for each in y]
    perfect = curve(make_pipeline(CountVectorizer(), MultinomialNB()), texts, y, shuffles=1)
    assert perfect.forecast(400).low < perfect.forecast(400).score == 1
    assert perfect.test_size(0.01).n == 300

    def profit(model, x, y):
        return 100 * np.mean(model.predict(x) == y) - 20

    tree = DecisionTreeClassifier(max_features=1)
    here = curve(tree, sparse.csr_matrix(x), y, scoring=profit, shuffles=1)
    assert 0 < here.forecast(300).score < 80
    assert curve(tree, sparse.csr_matrix(x), y, scoring=profit, shuffles=1, executor=2).rows.equals(
        here.rows
    )


def test_the_command_reads_an_untidy_table(tmp_path):
    x, y = two_clouds(150, k=2, apart=3)
    table = pd.DataFrame({"id": range(150), "a": x[:, 0].round(2), "b": x[:, 1].round(2)})
    table["town"], table["label"] = np.where(x[:, 1] > 0, "Bath", None), np.where(y, "yes", "no")
    table.loc[:2, "label"], table.loc[5:9, "a"] = None, np.nan
    table.to_csv(path := tmp_path / "rows.csv", index=False, sep=";", decimal=",")
    words = "--response label --models linear,neighbours --wanted 0.8 --half-width 0.05 --json"
    result = CliRunner().invoke(
        main, ["learning-curve", str(path), *words.split(), "--plot", str(tmp_path / "c.svg")]
    )
    found = json.loads(result.output)
    assert (found["n"], found["scoring"], len(found["wanted"])) == (147, "accuracy", 2)
    assert "Left out, since they only tell rows apart: 'id'." in found["notes"]
    assert found["wanted"][0]["n"] < 147 and found["test_size_to_compare"]  # noqa: PT018
    assert "rows in hand" in (tmp_path / "c.svg").read_text("utf-8")
