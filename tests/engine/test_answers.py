"""A plan says whose n it gives, and whether that is final."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import samplescope as ss
from samplescope.cli import main
from samplescope.engine.execution.runner import Runner
from samplescope.engine.summary import fit_power_law
from support import ROOT, InProcess

BOTH = ss.GenerativeStudy(estimators=["mle", "least_squares"])
ONE = ss.GenerativeStudy()
ASKED = {"epsilon": 0.35, "success_rate": 0.5, "precision": 0.2, "max_n": 2000}


def plan(study, **options):
    return ss.plan(study, **ASKED | options, executor=InProcess())


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def test_several_estimators_give_a_grid_with_no_n_of_its_own():
    found = plan(BOTH)
    alone = {key: plan(BOTH, estimator=key) for key in ("mle", "least_squares")}
    assert not hasattr(found, "n")
    assert {key: found.plan(estimator=key) for key in alone} == alone
    assert alone["mle"] != alone["least_squares"]
    assert len(found.rows) == sum(each.trials for each in alone.values())
    for key, each in alone.items():
        assert f"estimator = {key}: {each}" in str(found)
    with pytest.raises(ss.SampleScopeError, match=r"2 points .* grid.plan\(estimator='mle'\)"):
        found.plan()


def test_a_grid_has_a_line_for_each_point_and_estimator(tmp_path):
    grid, other = plan(BOTH, k=[2, 4]), plan(BOTH, estimator="least_squares", k=[2, 4])
    grid.save(tmp_path / "grid.jsonl")
    for each in (grid, ss.load(tmp_path / "grid.jsonl")):
        table = each.summary()
        assert list(table["estimator"]) == ["mle", "least_squares"] * 2
        assert list(table["n"][1::2]) == list(other.summary()["n"])
        assert any("Least squares" in mark.label for mark in each.chart().marks)
    assert "(Least squares)" in str(other)


def test_a_file_of_one_estimator_says_how_to_go_on_with_it(tmp_path):
    path = tmp_path / "run"
    assert not plan(BOTH, estimator="mle", path=path, max_trials=100, precision=0.05).settled
    with pytest.raises(ss.SampleScopeError, match="estimator"):
        plan(BOTH, path=path)
    assert plan(BOTH, estimator="mle", path=path) == plan(ONE)


def test_plans_of_the_first_release_resume_to_the_answers_of_a_new_search(tmp_path):
    saved = ROOT / "tests" / "formats" / "1" / "plans.jsonl"
    path = shutil.copy(saved, tmp_path)
    asked = {"k": [1, 2], "d": [1, 2], "precision": 1, "executor": InProcess()}
    assert ss.plan(ONE, 0.3, 0.5, path=path, **asked).plans == ss.plan(ONE, 0.3, 0.5, **asked).plans


def test_the_command_gives_each_default_estimator_its_n(tmp_path):
    options = "--network cancer --f1 0.3 --success-rate 0.5 --precision 1 --max-n 500 --json"
    done = run("plan", *options.split(), "--csv", tmp_path / "n.csv", "--rows", tmp_path / "r.csv")
    printed, table = json.loads(done.stdout)["plans"], pd.read_csv(tmp_path / "n.csv")
    assert [line["estimator"] for line in printed] == list(table["estimator"]) == ["lasso", "hc"]
    assert [line["n"] for line in printed] == list(table["n"])
    assert set(pd.read_csv(tmp_path / "r.csv")["estimator"]) == {"lasso", "hc"}


@pytest.fixture
def interrupted(monkeypatch):
    """Press Ctrl-C after the fourth round of trials."""
    rounds, run_trials = iter(range(4)), Runner.run

    def run_or_stop(*arguments, **keywords):
        if next(rounds, None) is None:
            raise KeyboardInterrupt
        return run_trials(*arguments, **keywords)

    monkeypatch.setattr(Runner, "run", run_or_stop)


def test_a_stopped_search_gives_its_guess_as_provisional(interrupted, tmp_path):
    done = run("plan", "--epsilon", 0.3, "--out", tmp_path / "run")
    with pytest.warns(UserWarning, match="1 of 1 searches have not ended"):
        loaded = ss.load(tmp_path / "run")
    guess = loaded.guesses[0]
    assert (guess.provisional, guess.settled, guess.trials) == (True, False, len(loaded.rows))
    assert guess.sentence.startswith(f"Provisional: About {guess.n} samples")
    assert (done.exit_code, done.stdout) == (130, "")
    assert str(guess) in done.stderr
    assert str(guess) in str(loaded)
    assert loaded.chart("parameter_count").marks[-1].label == "no search has ended"


def test_a_saved_plan_that_was_not_reached_says_so(tmp_path):
    plan(ONE, epsilon=0.01, max_n=50, k=[2, 3], path=tmp_path / "run")
    words = "k = 3: TV ≤ 0.01 in 50% of trials is not reached by n = 50."
    assert words in str(ss.load(tmp_path / "run"))


def test_an_exponent_over_a_bent_curve_is_warned_of():
    options = "--epsilon 0.1,0.4,0.9 --k 8 --success-rate 0.5 --precision 0.1"
    grid = ss.plan(ONE.replace(k=8), [0.1, 0.4, 0.9], 0.5, precision=0.1, executor=InProcess())
    n = grid.summary()["n"]
    first = np.log(n[1] / n[0]) / np.log(4)
    words = f"do not lie on a line.* It is −{-first:.2f} between the first two points"
    with pytest.warns(UserWarning, match=words):
        assert not grid.exponents()["straight"].item()
    with pytest.warns(UserWarning, match=words):
        run("plan", *options.split())
    assert any("(not a line)" in mark.label for mark in grid.chart().marks)


def test_points_on_a_line_are_warned_of_once_in_a_hundred_times():
    rng, x, runs = np.random.default_rng(0), np.array([1, 2, 4, 8, 16]), 3000
    errors = np.array([0.01, 0.05, 0.02, 0.03, 0.01])
    ys = 3 * x**1.5 * np.exp(errors * rng.standard_normal((runs, 5)))
    warned = np.mean([not fit_power_law(x, y, errors * y).straight for y in ys])
    assert warned == pytest.approx(0.01, abs=4 * np.sqrt(0.01 * 0.99 / runs))


def test_a_grid_s_table_has_each_point_once_with_its_exponents():
    grid = plan(BOTH, k=[2, 4])
    (table,) = (chart.table for chart in grid.overview()[0].values() if "trials" in chart.table)
    assert list(table["n"]) == list(grid.summary()["n"])
    for _, curve in table.groupby("estimator"):
        slope = np.log(curve["n"].iloc[1] / curve["n"].iloc[0]) / np.log(2)
        assert list(curve["exponent_in_k"]) == pytest.approx([slope, slope])
