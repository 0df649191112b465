import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from pandas.testing import assert_frame_equal
from scipy.stats import chi2

import samplescope as ss
from samplescope.charts.marks import Text
from samplescope.cli import main
from samplescope_dashboard.your_data.examples import patients
from support import ROOT, InProcess, sweep

STUDY = ss.GenerativeStudy()


def plan(study, *targets, **options):
    return ss.plan(study, *targets, executor=InProcess(), **options)


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="module")
def grid():
    return plan(STUDY, [0.15, 0.3], 0.5, k=[2, 4, 8], precision=0.15)


def test_each_point_is_the_plan_of_its_own_settings(grid):
    assert list(grid.summary()["epsilon"]) == [0.15, 0.3] * 3
    assert grid.plans[3] == plan(STUDY.replace(k=4), 0.3, 0.5, precision=0.15)


def test_the_charts_show_the_summary(grid):
    charts, table = grid.overview()[0], grid.summary()
    assert list(charts) == ["needed", "by size", "heat map 0"]
    assert charts["heat map 0"].of_kind(Text)[0].text == [f"{n:,}" for n in table["n"]]
    easy = table[table["epsilon"] == 0.3]
    slope = np.polyfit(np.log(easy["k"]), np.log(easy["n"].astype(float)), 1)[0]
    assert grid.exponents("k")["exponent"][1] == pytest.approx(slope)
    assert any(f"epsilon = 0.3: exponent {slope:.2f}" in m.label for m in charts["needed"].marks)
    assert len(grid.exponents("parameter_count")) == 2
    assert sorted(n for dots in grid.plot().Scatter for n in dots["n"]) == sorted(table["n"])
    assert list(grid.heat_map().Labels.I["text"]) == [f"{n:,}" for n in table["n"]]


def test_the_exponent_in_k_follows_the_exact_law():
    # With σ known and n far above k, the n needed is proportional to a quantile of χ² on k.
    study, ks = ss.GenerativeStudy(activation="linear", known_sigma=True), [2, 6, 18]
    found = plan(study, 0.03, 0.5, k=ks, precision=0.08).exponents().iloc[0]
    expected = np.polyfit(np.log(ks), np.log(chi2.ppf(0.5, ks)), 1)[0]
    assert abs(found["exponent"] - expected) < 4 * found["exponent_se"] < 0.12


def test_a_point_that_is_not_reached_stays_in_the_grid():
    study = STUDY.replace(estimators=["mle", "least_squares"])
    found = plan(study, 0.15, estimator=["mle", "least_squares"], max_n=300, precision=0.3, k=[2])
    assert list(found.summary()["reached"]) == [True, False]
    assert found.heat_maps()[0].of_kind(Text)[0].text[1] == "not reached"


def test_options_a_toml_file_and_python_give_the_same_rows(tmp_path):
    study = ss.GenerativeStudy(x_distribution="sparse", d=2)
    expected = sweep(study, [20, 50], trials=3, seed=4, k=[2, 3], **{"sparse.density": [0.5, 1]})
    options = "--n 20,50 --trials 3 --seed 4 --k 2,3 --d 2 --x-distribution sparse"
    done = run("sweep", *options.split(), "--set", "sparse.density=.5,1", "--out", tmp_path / "a")
    assert done.exit_code == 0
    (tmp_path / "grid.toml").write_text(
        'n = [20, 50]\ntrials = 9\nseed = 4\nk = [2, 3]\nd = 2\nx_distribution = "sparse"\n'
        'sparse.density = [0.5, 1]\nout = "b"\nrows = "rows.csv"\nplot = "plot.svg"\n',
        encoding="utf-16",
    )
    printed = json.loads(run("sweep", tmp_path / "grid.toml", "--trials", 3, "--json").stdout)
    assert_frame_equal(pd.DataFrame(printed["summary"]), expected.summary())
    for rows in (
        *(ss.load(tmp_path / name).rows for name in "ab"),
        pd.read_csv(tmp_path / "rows.csv"),
    ):
        assert_frame_equal(rows, expected.rows)
    assert "sparse.density = 0.5" in (tmp_path / "plot.svg").read_text()


def test_the_plan_command_gives_the_library_s_grid_and_draws_it(grid, tmp_path):
    options = "--epsilon 0.15,0.3 --success-rate 0.5 --k 2,4,8 --precision 0.15 --json"
    images = ["--plot", tmp_path / "n.svg", "--heat-map", tmp_path / "map.svg"]
    printed = json.loads(run("plan", *options.split(), *images).stdout)
    assert [each["n"] for each in printed["plans"]] == list(grid.summary()["n"])
    assert printed["exponents"] == grid.exponents().to_dict("records")
    assert "exponent" in (tmp_path / "n.svg").read_text()
    assert f">{grid.plans[0].n}<" in (tmp_path / "map.svg").read_text()


def test_a_varied_setting_with_no_effect_is_named():
    with pytest.warns(UserWarning, match="Varying kappa changes nothing here. No effect at d = 1"):
        sweep(STUDY, 10, trials=1, kappa=[1, 100])


def test_a_run_resumes_whatever_the_order_of_its_options(tmp_path):
    for options in ("--k 1,2 --d 1,2", "--d 1,2 --k 1,2"):
        done = run("sweep", *options.split(), "--n", 9, "--trials", 1, "--out", tmp_path / "a")
        assert done.exit_code == 0


def test_plans_from_a_table_of_categories_for_several_targets(tmp_path):
    patients().to_csv(table := tmp_path / "table.csv", index=False)
    options = "--method hc --columns smoke,lung,bronc --f1 0.5,0.9 --success-rate 0.5 --precision 1"
    assert run("plan", table, *options.split(), "--out", tmp_path / "run").exit_code == 0
    study = ss.learn_skeleton(table, "hc", columns=["smoke", "lung", "bronc"]).study()
    loaded = ss.load(tmp_path / "run")
    assert list(loaded.summary()["target_f1"]) == [0.5, 0.9]
    assert loaded.plans[1] == plan(study, success_rate=0.5, f1=0.9, precision=1)
    assert "the table to read" in run("plan", table, *options.split(), "--csv", table).output


def test_a_plug_in_s_settings_can_be_varied():
    options = "--x-distribution student_t --set student_t.df=2,9 --n 30 --trials 2 --json"
    done = run("sweep", "--plugin", ROOT / "examples" / "plugin.py", *options.split())
    assert [each["student_t.df"] for each in json.loads(done.stdout)["summary"]] == [2, 9]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("sweep --k 0,5", "k must be a whole number from 1 to 200; got 0"),
        ("sweep --n ten", "n must be a whole number"),
        ("sweep --network asia --k 3", "--k does not apply to the network study"),
        ("sweep --set sparse.density=0.1", "needs sparse to be chosen"),
        ("sweep --plot figure.doc", "must end in .png or .svg"),
        ("sweep --out rows.csv", "JSON Lines"),
        ("sweep --workers 0", "workers must be"),
        ("sweep absent.toml", "Cannot read absent.toml"),
        ("plan --response y", "Name its file"),
        ("plan --k 2,3 --heat-map map.png", "needs two varied"),
        ("plan --k 2,3 --against kk", "--against must be k or parameter_count"),
        ("plan a.csv --response y --method hc", "--response cannot go with --method"),
        ("sweep --csv a.csv --rows a.csv", "--rows would overwrite a.csv"),
        ("plan --epsilon 2", "epsilon must be"),
    ],
)
def test_a_bad_command_is_refused_at_once(command, message):
    done = run(*command.split())
    assert done.exit_code
    assert message in done.output


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("k = [2,", "not valid TOML"),
        ("trails = 5", "Did you mean 'trials'"),
        ("k = [[1]]", "plain"),
        ("", "sets nothing"),
    ],
)
def test_a_bad_toml_file_is_refused(text, message, tmp_path):
    (tmp_path / "grid.toml").write_text(text)
    assert message in run("sweep", tmp_path / "grid.toml").output
