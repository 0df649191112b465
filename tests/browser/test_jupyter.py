import json
import re
from importlib.resources import files

import nbformat
import pytest
from playwright.sync_api import expect

from browser.driver import Dashboard, serving
from browser.test_embedding import OWN_APP, follows_its_slider
from browser.test_explorer import curve

pytestmark = pytest.mark.slow

QUICK = "trials=20, epsilon=0.2, success_rate=0.5"
PLOT = "import samplescope as ss\nresult = ss.sweep(ss.GenerativeStudy(k=2), [20, 50], trials=4)\n"
SLOW_TO_FIND_KERNELS = """{
    const usual = fetch
    window.fetch = async (request, ...rest) => {
        if (request.url?.includes("api/sessions")) await new Promise((go) => setTimeout(go, 4000))
        return usual(request, ...rest)
    }
}"""
OPTIONS = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--log-level=ERROR",
    "--ServerApp.base_url=/user/ada/",
    "--IdentityProvider.token=test",
    "--LabApp.expose_app_in_browser=True",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
]


class Lab(Dashboard):
    def __init__(self, browser, address, path):
        url = f"{address}/user/ada/lab/workspaces/{path.stem}/tree/{path.name}?token=test"
        super().__init__(browser, url, height=4500, strict=True)
        self.path = path
        self.sees("| Idle")

    def command(self, name):
        self.page.evaluate("async name => { await jupyterapp.commands.execute(name) }", name)

    def run(self, *cells):
        """Run cells to their end, so that no earlier output of theirs is left."""
        for cell in cells:
            self.page.evaluate(
                "cell => { jupyterapp.shell.currentWidget.content.activeCellIndex = cell }", cell
            )
            self.command("notebook:run-cell")
            assert self.page.locator(".jp-OutputArea", has_text="Traceback").all_inner_texts() == []

    def draws(self, *cells):
        for cell in cells:
            expect(self.page.locator(".jp-Cell").nth(cell).locator("canvas").first).to_be_visible()

    def save_and_reload(self):
        self.command("docmanager:save")
        self.page.reload()
        self.sees("| Idle")

    def stub_cdns(self):
        """Answer for the CDNs with the installed files, and return the addresses asked for."""
        asked = []

        def answer(route):
            asked.append(url := route.request.url.partition("?")[0])
            if name := re.search(r"cdn.bokeh.org/bokeh/release/(.*)-[\d.]+min.js", url):
                file = files("bokeh") / f"server/static/js/{name[1]}.min.js"
            else:
                file = files("panel") / "dist" / url.partition("/dist/")[2].replace("%5E", "^")
            route.fulfill(path=file, headers={"Access-Control-Allow-Origin": "*"})

        self.page.route(re.compile(r"https://cdn\.(bokeh|holoviz)\.org/"), answer)
        self.expected.append(r"outside request: https://cdn\.(bokeh|holoviz)\.org/")
        return asked


@pytest.fixture(scope="module")
def jupyter(chromium, tmp_path_factory):
    folder = tmp_path_factory.mktemp("jupyter")
    with pytest.MonkeyPatch.context() as patch:
        for name in ("CONFIG", "RUNTIME", "DATA"):
            patch.setenv(f"JUPYTER_{name}_DIR", str(folder / name))
        with serving("jupyter-lab", *OPTIONS, cwd=folder) as server:
            yield server.address, folder


@pytest.fixture
def notebook(chromium, jupyter, tmp_path):
    """Open a notebook of these cells, and afterwards check for errors and outside requests."""
    address, folder = jupyter
    path, opened = folder / f"{tmp_path.name}.ipynb", []

    def open_notebook(*codes):
        cells = [nbformat.v4.new_code_cell(code) for code in codes]
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        path.write_text(json.dumps(nbformat.v4.new_notebook(cells=cells, metadata=kernel)))
        opened.append(Lab(chromium, address, path))
        return opened[0]

    yield open_notebook
    (lab,) = opened
    problems = list(lab.problems)
    lab.page.evaluate("() => jupyterapp.serviceManager.sessions.shutdownAll()")
    lab.page.close()
    assert problems == []


@pytest.mark.smoke
def test_two_explorers_are_live_and_bound_both_ways(notebook):
    lab = notebook(
        f"import samplescope as ss\nstudy = ss.GenerativeStudy(k=3)\n"
        f"one = ss.explore(study, {QUICK})\none",
        f"ss.explore(ss.GenerativeStudy(k=2), controls='k', {QUICK})",
        "study.k = 7",
        "print(f'k is {study.k}, with {len(one.rows)} rows')",
    )
    lab.run(0)
    lab.done().shows_curve(curve(k=3))
    lab.run(1)
    expect(lab.page.get_by_text("Done: ")).to_have_count(2)
    expect(lab.page.locator(".jp-Cell").nth(1).get_by_role("slider")).to_have_count(1)
    lab.run(2)
    expect(lab.slider("Inputs k")).to_have_attribute("aria-valuetext", "7")
    lab.shows_curve(curve(k=7))
    lab.slider("Inputs k").press("ArrowRight")
    lab.shows_curve(curve(k=8))
    lab.shows_curve(curve(k=2), index=1)
    lab.run(3)
    lab.sees("k is 8, with 200 rows")


@pytest.mark.smoke
def test_outputs_are_small_and_outlive_a_rerun_and_a_reload(notebook):
    lab = notebook(OWN_APP, "app", PLOT + "result.plot()")
    asked = lab.stub_cdns()
    lab.run(0, 0, 1, 2)
    follows_its_slider(lab)
    lab.click("More settings")
    lab.sees("Noise σ").done().save_and_reload()
    lab.draws(0, 1, 2)
    assert 50_000 < lab.path.stat().st_size < 500_000
    # The saved outputs have k = 3, no answer and fewer controls.
    expect(lab.slider("Inputs k")).to_have_attribute("aria-valuetext", "4")
    expect(lab.slider("Noise σ")).to_be_visible()
    follows_its_slider(lab, k=4)
    lab.shows_curve(curve(k=5), index=1)
    # Panel itself asks for style sheets when one of its panes changes.
    assert all(url.endswith(".css") for url in asked)


def test_a_reloaded_explorer_is_live_though_its_kernel_is_found_late(notebook):
    lab = notebook(OWN_APP)
    lab.stub_cdns()
    lab.run(0)
    lab.draws(0)
    lab.page.add_init_script(SLOW_TO_FIND_KERNELS)
    lab.save_and_reload()
    follows_its_slider(lab)


def test_a_saved_plot_is_drawn_with_no_kernel(notebook):
    lab = notebook(PLOT + "result.plot()")
    lab.run(0)
    lab.command("docmanager:save")
    lab.page.evaluate("() => jupyterapp.serviceManager.sessions.shutdownAll()")
    # The request to start another kernel is never answered.
    lab.page.route("**/api/sessions?*", lambda r: r.request.method == "POST" or r.continue_())
    lab.page.reload()
    lab.draws(0)


def test_the_cdn_stands_in_for_a_server_with_another_release(notebook):
    lab = notebook(PLOT + "result.plot()")
    asked = lab.stub_cdns()
    lab.page.route("**/panel-preview/static/js/*", lambda route: route.fulfill(body="// older"))
    lab.expected.append("integrity|Fetch API cannot load")
    lab.run(0)
    lab.draws(0)
    assert len(asked) == 4


@pytest.mark.parametrize("ours", [0, 1], ids=["after", "before"])
def test_a_users_own_extensions_get_along_with_ours(notebook, ours):
    cells = ["import holoviews as hv, panel as pn\nhv.extension('bokeh')\npn.extension()"]
    cells.insert(ours, OWN_APP)
    lab = notebook(*cells, "hv.Curve([1, 2])")
    lab.stub_cdns()
    lab.run(0, 1, 2)
    lab.draws(ours, 2)
    lab.save_and_reload()
    lab.draws(ours, 2)
    follows_its_slider(lab)


def test_an_explorer_is_live_in_the_mode_for_vs_code(notebook):
    lab = notebook(
        "%env VSCODE_PID=1\nimport samplescope as ss\n"
        f"app = ss.explore(ss.GenerativeStudy(k=3), {QUICK})",
        "import panel as pn\nassert pn.config.comms == 'vscode'\napp",
    )
    lab.run(0)
    lab.page.wait_for_function("window.Bokeh?.Panel && !window._bokeh_is_initializing")
    lab.run(1)
    lab.done().slider("Inputs k").press("ArrowRight")
    lab.shows_curve(curve(k=4))


def test_three_functions_are_shown_cleanly_and_a_restart_is_noticed(notebook):
    lab = notebook(
        "import samplescope as ss\n"
        "study = ss.Study.from_functions(lambda n, rng, sd=1.0: rng.normal(0, sd, n), "
        "lambda data: data.mean(), lambda mean: {'error': abs(mean)})\n"
        "ss.explore(study, trials=20, at_most=0.5)"
    )
    lab.run(0)
    lab.done().slider("sd").press("ArrowRight")
    lab.page.wait_for_timeout(3500)
    notice = lab.page.get_by_text("Python is not answering")
    expect(notice).to_be_hidden()
    expect(lab.page.get_by_text("Parameters of")).to_have_count(0)
    lab.expected.append("[Cc]omm|[Kk]ernel|disposed")
    lab.page.evaluate("() => jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    lab.slider("sd").press("ArrowRight")
    expect(notice).to_be_visible()
