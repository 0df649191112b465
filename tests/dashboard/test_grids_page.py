"""The Grids page and its files, with some searches run here and the rest left undone."""

from functools import partial

import pytest

import samplescope as ss
from dashboard.test_exports import Unanswered, reproduced_rows, table
from samplescope.engine.trials import run_batch
from samplescope.views.grid import grid_view
from samplescope_dashboard.compute.cache import Cache
from samplescope_dashboard.compute.jobs import Memo
from samplescope_dashboard.pages.grids import GridsPage
from samplescope_dashboard.sharing.export import file_maker
from samplescope_dashboard.ui.screen import Screen
from support import InProcess, run_async


@pytest.fixture
def screen(monkeypatch):
    async def run_here(job):
        if isinstance(job, Memo):
            return job._function()
        for place, count in job._wanted.items():
            if trials := range(place.so_far.done, count):
                place.log.record(place.n, run_batch(place.log.experiment, place.n, trials))
        return None

    monkeypatch.setattr(ss, "plan", partial(ss.plan, executor=InProcess()))
    screen = Screen()
    screen.client.log, screen.client.submit = Cache().log, run_here
    return screen


def stopped_page(screen, estimators, searches):
    view = grid_view(ss.GenerativeStudy)(down="none", steps=2, epsilon=0.35, precision=0.2)
    page = GridsPage(screen, ss.GenerativeStudy(estimators=estimators), view, set())
    page.started = page.stopped = True
    jobs = Unanswered(screen.client)
    frames = page.pictures(jobs)
    run_async(page._run_in_turn(next(frames).args[2][:searches]))
    page._show(next(frames), jobs)
    return page


def test_a_stopped_grid_of_two_estimators_says_so_and_exports_what_it_shows(screen):
    page = stopped_page(screen, ["mle", "least_squares"], searches=3)
    assert "Provisional: 1 of 4 searches have not ended" in page._warnings.markup
    assert b"Provisional: 1 of 4" in file_maker("page.html", screen)()
    summary = table(screen, "summary.csv")
    assert list(summary["estimator"]) == ["mle", "least_squares", "mle"]
    assert list(summary["exponent_in_k"].notna()) == [True, False, True]
    assert summary["unfinished"].str.contains("stopped").all()
    assert len(reproduced_rows(screen)) == summary["trials"].sum()


def test_a_grid_of_one_estimator_names_it(screen):
    page = stopped_page(screen, ["least_squares"], searches=2)
    assert "(Least squares)" in page._title.markup
    assert page._warnings.markup == ""
