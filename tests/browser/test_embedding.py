"""An app of the user's own, under `panel serve`."""

import pytest

import samplescope as ss
from browser.driver import Dashboard, serving
from browser.test_explorer import curve

pytestmark = pytest.mark.slow

OWN_APP = """\
import panel as pn
import samplescope as ss

study = ss.GenerativeStudy(k=3)
app = ss.explore(study, trials=20, epsilon=0.2, success_rate=0.5)
k = pn.widgets.IntSlider.from_param(study.param.k)
answer = pn.bind(lambda answer: f"Bound: {answer}", app.param.answer)
rows = pn.pane.DataFrame(app.param.rows, max_rows=4, float_format="{:.9f}".format)
pn.Column(k, app.plot, answer, rows).servable()"""


def shows_results(page, k):
    study = ss.GenerativeStudy(k=k)
    page.shows_curve(curve(k=k))
    page.sees(f"Bound: {ss.plan(study, 0.2, 0.5, max_n=100_000).sentence}")
    page.sees(f"{ss.sweep(study, [10_000], trials=20).rows['tv'].iloc[-1]:.9f}")


def follows_its_slider(page, k=3):
    shows_results(page, k)
    page.slider("").press("ArrowRight")
    shows_results(page, k + 1)


@pytest.mark.smoke
def test_an_app_of_ones_own_is_live_for_each_visitor(chromium, tmp_path):
    refuse = "lambda _: study.param.update(signal=10, layers=10, sigma=0.01)"
    (tmp_path / "own.py").write_text(
        f"{OWN_APP}\npn.widgets.Button(label='Refuse', on_click={refuse}).servable()\n"
        "pn.Param(study, parameters=['d']).servable()"
    )
    with (
        (tmp_path / "log").open("w") as log,
        serving("panel", "serve", "own.py", "--address=127.0.0.1", cwd=tmp_path, log=log) as server,
    ):
        first = Dashboard(chromium, f"{server.address}/own", strict=True)
        follows_its_slider(first)
        assert (
            first.open_menu("TV").download("Save SVG of TV against Samples n").startswith(b"<?xml")
        )
        second = Dashboard(chromium, f"{server.address}/own", strict=True)
        shows_results(second, k=3)
        second.click("Refuse")
        second.sees("Lower the signal").sees("Bound: None")
        second.page.close()
        shows_results(first, k=4)
        # Read while it runs, since Bokeh logs an error for a tab that closes as it shuts down.
        assert "Traceback" not in (tmp_path / "log").read_text()
        first.page.close()
    assert first.problems + second.problems == []
