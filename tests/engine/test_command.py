"""The command's help, its flags and its figures."""

import json
import re

import holoviews as hv
import pytest
from click.testing import CliRunner
from matplotlib.legend import Legend

import samplescope as ss
from samplescope.cli import main
from samplescope_dashboard.your_data.examples import spending
from support import InProcess, sweep


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda line: CliRunner().invoke(main, line.split(), catch_exceptions=False).output


@pytest.mark.parametrize("command", ["sweep", "plan", "power"])
def test_help_fits_a_screen_and_says_where_the_rest_is(run, command):
    usual = run(f"{command} --help")
    assert len(usual.splitlines()) <= 45
    assert "--kappa" not in usual
    assert "--kappa" in run(f"{command} --study generative --help")
    assert "--kappa" not in run(f"{command} --study network --help")
    assert "--cluster" in run(f"{command} --help-all")


def test_a_flag_needs_no_value(run):
    def summary(flags):
        return json.loads(run(f"sweep --n 20 --trials 3 --json --workers 1 {flags}"))["summary"]

    assert summary("--known-sigma") == summary("--known-sigma true") != summary("")
    assert summary("--no-known-sigma") == summary("")


def test_a_sweep_takes_a_pilot(run):
    spending().to_csv("pilot.csv", index=False)
    said = run("sweep pilot.csv --response spending --term children --n 90 --trials 50 --json")
    study = ss.fit("pilot.csv", "spending").study("children")
    (line,) = json.loads(said)["summary"]
    assert line["mean"] == pytest.approx(sweep(study, 90, trials=50).rows["detected"].mean())


def inches(pdf):
    box = re.search(rb"/MediaBox \[ 0 0 ([\d.]+) ([\d.]+) \]", pdf.read_bytes())
    return [float(points) / 72 for points in box.groups()]


def test_a_plot_is_saved_as_a_pdf_of_the_chosen_size(run, tmp_path):
    run("sweep --n 20,200 --trials 3 --plot command.pdf --plot-size 3.5,2.5")
    ss.save_plot(sweep(ss.GenerativeStudy(), [20, 200], trials=3).plot(), "python.pdf", size=(4, 3))
    assert inches(tmp_path / "command.pdf") == pytest.approx([3.5, 2.5])
    assert inches(tmp_path / "python.pdf") == pytest.approx([4, 3])


def is_seen(label):
    return label.get_text() and label.get_color() != "none"


@pytest.mark.parametrize(
    "result",
    [
        lambda: sweep(ss.GenerativeStudy(), [10, 100, 10_000], trials=5, k=[2, 4, 8]),
        lambda: ss.plan(ss.GenerativeStudy(), 0.3, precision=0.3, executor=InProcess()),
    ],
    ids=["sweep", "plan"],
)
def test_through_matplotlib_no_tick_overprints_and_the_legend_is_off_the_data(result):
    figure = hv.render(result().plot(), backend="matplotlib")
    figure.draw_without_rendering()
    (axes,) = figure.axes
    for axis in (axes.xaxis, axes.yaxis):
        labels = [each for each in axis.get_ticklabels(which="both") if is_seen(each)]
        boxes = [each.get_window_extent() for each in labels]
        assert [box.count_overlaps(boxes) for box in boxes] == [1] * len(boxes) != []
    (legend,) = axes.findobj(Legend)
    assert not legend.get_window_extent().overlaps(axes.get_window_extent())


def test_an_option_with_no_value_does_not_swallow_the_next(run):
    assert "--effect needs a value" in run("plan --study regression --effect --power 0.8")
