"""A page's files against the page, with its trials run here and stopped at will."""

import io
import re
from dataclasses import replace
from functools import partial

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import samplescope as ss
from networks.test_bif import SMALL
from samplescope.engine.search.tally import Fall
from samplescope.engine.trials import run_batch
from samplescope.families.generative.charts.paper_figures import FIGURES, reproduce
from samplescope.families.networks.view import LearnedNetworkView
from samplescope.planning.plans.answer import Plan
from samplescope.planning.plans.planner import Planner
from samplescope.views.view import View
from samplescope_dashboard.compute.cache import Cache
from samplescope_dashboard.explorer.explorer import Explorer
from samplescope_dashboard.explorer.live.run_jobs import RunJobs
from samplescope_dashboard.pages.figures import FiguresPage, FiguresView
from samplescope_dashboard.sharing.export import file_maker
from samplescope_dashboard.sharing.files import summary_bytes
from samplescope_dashboard.sharing.saved_runs import open_saved
from samplescope_dashboard.ui.screen import Screen
from samplescope_dashboard.your_data.examples import patients
from support import InProcess


class Unanswered(RunJobs):
    """Notes what is asked for, and sends nothing to the workers."""

    def result(self, key, job):
        return None


@pytest.fixture
def screen(monkeypatch):
    monkeypatch.setattr(ss, "sweep", partial(ss.sweep, executor=InProcess()))
    screen = Screen()
    screen.client.log = Cache().log
    return screen


def stop(live, counts):
    """Show a run that was stopped with so many trials at its points, taken in turn."""
    live.started = live.stopped = True
    jobs = Unanswered(live.screen.client)
    frames = live.pictures(jobs)
    next(frames)
    for i, place in enumerate(jobs._trials):
        if trials := range(place.so_far.done, counts[i % len(counts)]):
            place.log.record(place.n, run_batch(place.log.experiment, place.n, trials))
    live._show(next(frames), jobs)


def table(screen, name):
    return pd.read_csv(io.BytesIO(file_maker(name, screen)()))


def reproduced_rows(screen):
    """Return the trials' CSV, having checked that the exported Python gives its rows."""
    rows, names = table(screen, "trials.csv"), {}
    exec(file_maker("view.py", screen)().decode().partition("\nplan = ")[0], names)
    columns = [name for name in rows if name != "unfinished"]
    keys = [name for name in columns if rows[name].dtype.kind != "f"]
    ours, theirs = (t[columns].sort_values(keys, ignore_index=True) for t in (rows, names["rows"]))
    assert_frame_equal(ours, theirs, check_dtype=False)
    return rows


@pytest.mark.slow
@pytest.mark.parametrize("axis", ["n", "signal"])
def test_a_stopped_explorer_s_files_hold_its_pins_and_say_that_it_stopped(screen, axis):
    study = ss.GenerativeStudy(estimators=["mle", "least_squares"])
    view = View.of(study, trials=3, axis=axis, theory=[])
    explorer = Explorer(screen, study, view, [ss.GenerativeStudy(k=2)])
    stop(explorer, [3, 0, 1, 2])
    rows, summary = reproduced_rows(screen), table(screen, "summary.csv")
    assert set(rows["curve"]) == {
        "Maximum likelihood, k = 5",
        "Least squares, k = 5",
        "Maximum likelihood, k = 2",
    }
    by_point = rows.groupby(["curve", axis], sort=False)["tv"]
    assert list(by_point.size()) == list(summary["trials"])
    assert list(by_point.mean()) == pytest.approx(list(summary["mean"]))
    note = f"The run was stopped at {len(rows)} of {9 * (10 if axis == 'n' else 11)} trials."
    assert set(rows["unfinished"]) == set(summary["unfinished"]) == {note}
    assert note in file_maker("plot.svg", screen)().decode()
    assert len(explorer.study_rows) == rows["curve"].str.endswith("k = 5").sum()


def test_a_guess_is_marked_on_the_page_and_in_every_file(screen):
    explorer = Explorer(screen, study := ss.GenerativeStudy(), View.of(study, trials=1))
    stop(explorer, [1])
    comparison = explorer.snapshot.comparison
    planner = Planner(comparison.study, comparison.target)
    inquiry = planner.inquire(comparison.logs[0].experiment)
    asks = next(inquiry)
    while planner.plan() is None:
        asks = inquiry.send([ask.experiment.rows(ask.n, range(ask.trials)) for ask in asks])
    guess = comparison.searches[0].plan = planner.plan()
    stop(explorer, [1])

    headline = explorer._headline.markup
    assert f"Provisional: About {guess.n} samples" in headline
    assert "The search was stopped" in headline
    assert "<b>" not in headline
    assert "Measured" not in explorer._facts.markup
    image = file_maker("plot.svg", screen)().decode()
    assert "Provisional answer" in image
    assert f"n ≈ {guess.n}?" in image
    summary = table(screen, "summary.csv")
    assert summary["n_needed"].isna().all()
    assert set(summary["answer"]) == {str(guess)}
    assert str(guess) in explorer.sentences


def test_each_estimator_s_answer_and_fall_are_on_its_own_lines(screen):
    study = ss.NetworkStudy(estimators=["hc", "lasso"])
    view = View.of(study, trials=1, f1=0.1)  # which every trial at the marker reaches
    explorer = Explorer(screen, study, view, [study.replace(penalty=0.3)])
    stop(explorer, [0])
    comparison = explorer.snapshot.comparison
    missed = Plan(None, None, comparison.target, 100_000, 500, settled=True)
    window = replace(missed, n=300, interval=(280, 330), fall=Fall(500, 8000, 0.25))
    comparison.searches[0].plan, comparison.searches[1].plan = missed, window
    stop(explorer, [1])

    assert re.findall("<li>(.*?)</li>", re.sub("</?b>", "", explorer._headline.markup)) == [
        "Hill climbing: not reached by n = 100,000.",
        "Lasso: about 300 (280–330). With more samples success falls again, to 25% at n = 8,000.",
    ]
    lucky = [text.split(":")[0] for text in explorer.sentences if "may be luck" in text]
    assert lucky == ["Simulated at n = 1,000 (Hill climbing)"]
    summary = table(screen, "summary.csv")
    assert summary["n"].max() >= 8000
    lines = summary.drop_duplicates("curve")
    assert list(lines["n_needed"].fillna(0)) == [0, 300, 0]
    assert list(lines["answer"]) == [
        f"Hill climbing: {missed}",
        f"Lasso: {window}",
        "No search is run for a pinned curve.",
    ]


def test_a_run_that_was_stopped_before_any_trial_has_python_that_runs(screen):
    stop(Explorer(screen, ss.GenerativeStudy()), [0])
    names = {}
    exec(file_maker("view.py", screen)().decode().partition("\nplan = ")[0], names)
    assert names["rows"].empty


def test_a_curve_pinned_from_an_earlier_upload_is_reproduced_from_its_file(
    screen, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    explorer = Explorer(
        screen, study := ss.NetworkStudy(estimators=["hc"]), View.of(study, trials=1)
    )
    for name, text in {"old.bif": SMALL, "it's new.bif": SMALL.replace("wet", "damp")}.items():
        explorer.pin()
        (tmp_path / name).write_text(text)
        explorer.study.network = replace(ss.read_bif(name), name=name)
        stop(explorer, [1])
    assert set(reproduced_rows(screen)["curve"]) == {"network = old.bif", "network = it's new.bif"}


def test_a_learned_network_s_python_has_the_methods_that_are_ticked(screen):
    study = ss.learn_skeleton(patients(), "hc").study()
    explorer = Explorer(screen, study, LearnedNetworkView.of(study, trials=1))
    explorer.recipe = (
        "from samplescope_dashboard.your_data.examples import patients\n"
        "study = ss.learn_skeleton(patients(), 'hc').study()"
    )
    study.estimators = ss.NetworkStudy().estimators
    stop(explorer, [1, 0, 0])
    assert set(reproduced_rows(screen)["estimator"]) == {"lasso", "hc"}


def test_a_stopped_figure_s_python_gives_its_rows(screen):
    stop(FiguresPage(screen, FiguresView(figure="3b", trials=2)), [2, 0, 0, 1, 0, 0])
    assert len(reproduced_rows(screen)) == 9


def test_a_figure_s_summary_names_each_metric():
    charts, rows = reproduce(FIGURES["3a"], 1, executor=InProcess())
    summary = pd.read_csv(io.BytesIO(summary_bytes(charts)))
    assert not summary.duplicated(["chart", "curve", "signal"]).any()
    for metric in ("tv", "parameter_error"):
        assert list(summary["mean"][summary["metric"] == metric]) == pytest.approx(
            list(rows[metric])
        )


def test_running_one_figure_in_full_does_not_carry_over_to_the_next(screen):
    def press(bar, label):
        bar.receive([label in each["label"] for each in bar.state()["buttons"]].index(True))

    page = FiguresPage(screen, view := FiguresView(trials=12))
    for _ in range(2):
        press(page.progress, "In full")
    press(page._chooser, "2a")
    assert view.trials == 2000
    press(page._chooser, "3a")
    assert (view.figure, view.trials) == ("3a", 12)

    reloaded = FiguresPage(screen, view := FiguresView(trials=2000))
    press(reloaded._chooser, "2b")
    assert view.trials == FiguresView().trials


def test_a_saved_plan_shows_each_estimator_and_says_what_was_not_reached(tmp_path):
    study, path = ss.GenerativeStudy(estimators=["mle", "least_squares"]), tmp_path / "run.jsonl"
    ss.plan(study, 0.01, 0.5, max_n=50, k=[2, 3], path=path, executor=InProcess())
    exported, _ = open_saved(str(path), path.read_bytes(), {})
    assert sum("is not reached by n = 50" in text for text in exported.sentences) == 4
    exec(exported.python(), names := {})
    assert_frame_equal(exported.rows, names["rows"])
    assert set(exported.rows["estimator"]) == {"mle", "least_squares"}
