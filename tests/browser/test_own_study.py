"""Any target, and a study of the user's own, on the page."""

import contextlib

import pytest
from playwright.sync_api import expect

import samplescope as ss
from browser.driver import serving, upload
from samplescope.plugins import load_plugin
from support import InProcess, sweep

pytestmark = pytest.mark.slow

PLUGIN = """
import numpy as np
import samplescope as ss

def generate(n, rng, mean=0.5):
    return rng.normal(mean, 1, n)

def score(estimate, mean):
    return {"<b>error</b>": abs(estimate - mean), "right sign": estimate > 0}

def theory(n):
    return {"<b>error</b>": np.sqrt(2 / np.pi / n)}

study = ss.Study.from_functions(generate, np.mean, score, name="location", theory=theory)
"""
LESSON = "# Signs\n## Question\nWhich?\n## Preset\n{}\n## Explanation\nSo."
ERROR = "<b>error</b>"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    (folder / "mine.py").write_text(PLUGIN)
    (folder / "signs.md").write_text(LESSON.format("study=location&metric=right sign&mean=0.3"))
    return folder


@pytest.fixture(scope="module")
def room(chromium, folder, server_log):
    options = ["--plugin", "mine.py", "--lessons", "."]
    with serving("samplescope", "serve", *options, cwd=folder, log=server_log) as server:
        yield server


@pytest.fixture
def study(folder):
    return load_plugin(folder / "mine.py")[0]()


def answer(study, **target):
    return ss.plan(study, max_n=100_000, executor=InProcess(), **target).sentence


def test_the_headline_follows_the_metric(visit):
    app = visit("metric=kl&at_most=0.1&trials=20")
    app.sees(answer(ss.GenerativeStudy(), metric="kl", at_most=0.1))
    app.until(lambda: "kl_target=0.1" in app.page.url)
    expect(app.slider("Target ε")).to_have_count(0)
    app.click("More settings")
    app.choose("Metric", "TV")
    app.sees(answer(ss.GenerativeStudy(), epsilon=0.05))
    expect(app.slider("Target ε")).to_be_visible()
    expect(app.slider("Target KL")).to_have_count(0)


def test_a_plug_in_s_study_has_a_page_with_its_sliders(visit, room, study, folder):
    app = visit("trials=20", room)
    app.go("Explore", "Location")
    bound = study.metrics[ERROR].typical
    app.sees(answer(study, metric=ERROR, at_most=bound)).done().sees("The estimate is")
    sizes, predicted = app.lines()["Theory"]
    assert predicted == pytest.approx(study.theory(sizes)[ERROR].tolist())
    app.shows_curve(sweep(study, sizes).summary(), f"Mean {ERROR}")

    app.choose("Metric", "Chance of “right sign”")
    app.slider("mean").press("ArrowLeft")
    app.until(lambda: "mean=0.49" in app.page.url)
    app.page.reload()
    app.sees(answer(study.replace(mean=0.49), metric="right sign"))
    app.choose("Horizontal axis", "mean")
    means = [0, 0.2, 0.4, 0.49, 0.6, 0.8, 1]
    along = sweep(study, 100, mean=means).summary("right sign")
    app.shows_curve(along, "Chance of “right sign”", x="setting_mean")

    app.done().click("Export")
    names = {}
    with contextlib.chdir(folder):
        exec(app.download("Python").decode(), names)
    assert app.download("Trials CSV").decode("utf-8-sig").splitlines()[0] == ",".join(names["rows"])
    assert names["rows"]["right sign"].mean() == pytest.approx(along["mean"].mean())
    app.sees(names["plan"].sentence)


def test_it_has_lessons_and_its_saved_runs_open_with_or_without_it(visit, room, study, tmp_path):
    app = visit("page=lessons&lesson=signs", room)
    app.sees(answer(study.replace(mean=0.3), metric="right sign"))
    sweep(study, [10, 40], trials=5).save(tmp_path / "run.jsonl")
    for app, has_theory in [(visit("page=saved", room), True), (visit("page=saved"), False)]:
        upload(app, "run.jsonl", (tmp_path / "run.jsonl").read_bytes())
        app.sees("location(), seed 0: 10 rows")
        assert ("Theory" in app.lines(ERROR)) == has_theory
