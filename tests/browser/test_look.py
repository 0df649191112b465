"""What is drawn, and where: formulas, a projector, a phone, and zooming."""

import io
import itertools

import numpy as np
import pytest
from matplotlib.image import imread
from playwright.sync_api import expect
from scipy import ndimage

from browser.driver import Dashboard, serving
from browser.test_explorer import QUICK, curve

pytestmark = pytest.mark.slow

ROOTS = r"""# The root $\sqrt{n}$
## Question
Is it $n$?
## Predict
- [x] $\sqrt{n}$
## Preset
page=saved
## Explanation
$$\sqrt{n}$$
"""

_PLOT = """name => Bokeh.documents.flatMap(d => [...d.all_models])
    .find(m => m.renderers?.some?.(r => r.data_source?.name == `${name} text`) && m.x_range)"""
_LABEL_BOXES = f"""name => {{
  const plot = ({_PLOT})(name), {{ glyph, data_source: {{ data }} }} = plot.renderers.at(-1)
  const {{ x_scale, y_scale }} = Bokeh.index.find_one(plot).frame
  const ruler = document.createElement("canvas").getContext("2d")
  ruler.font = `${{glyph.text_font_size.value}} ${{glyph.text_font.value}}`
  return data.text.map((text, i) => [text, x_scale.compute(data.x[i]) + data.dx[i],
    y_scale.compute(data.y[i]) + data.dy[i], ruler.measureText(text).width,
    parseFloat(glyph.text_font_size.value)])
}}"""
_LINE_PIXELS = f"""name => {{
  const plot = ({_PLOT})(name), {{ x_scale, y_scale }} = Bokeh.index.find_one(plot).frame
  const {{ x, y }} = plot.renderers.find(r => r.name == "line").data_source.data
  return x.map((xs, i) => [[...x_scale.v_compute(xs)], [...y_scale.v_compute(y[i])]])
}}"""


def has_a_root_sign(formula):
    """Whether the picture has a stroke that runs along its top, above another, separate mark."""
    ink = imread(io.BytesIO(formula.screenshot()))[..., :3]
    ink = np.abs(ink - ink[0, 0]).max(axis=2) > 0.15
    marks = ndimage.find_objects(ndimage.label(ink, np.ones((3, 3)))[0])
    if len(marks) < 2:
        return False
    (sign_rows, sign_columns), (rows, columns) = sorted(marks, key=lambda m: m[0].start)[:2]
    overhead = ink[sign_rows.start : rows.start, columns].any(axis=0).mean()
    return overhead > 0.9 and sign_columns.start < columns.start


@pytest.mark.smoke
def test_roots_are_drawn_in_a_lesson_s_title_choices_and_explanation(chromium, tmp_path):
    (tmp_path / "roots.md").write_text(ROOTS)
    sharp = chromium.browser.new_context(device_scale_factor=3)
    with serving("samplescope", "serve", "--lessons", tmp_path) as server:
        app = Dashboard(sharp, f"{server.address}/dashboard?page=lessons&lesson=roots")
        for place in ("h1", "button"):
            assert has_a_root_sign(app.page.locator(f"{place} svg").first), place
        assert not has_a_root_sign(app.page.locator(".prose svg").first)
        app.page.locator(".question button").first.click()
        app.sees("Open a saved run")
        title, page = (app.page.locator("h1").nth(i).bounding_box()["y"] for i in (0, 1))
        assert title < page
        app.page.get_by_text("Explanation").click()
        for place in (".explanation h3", ".explanation .block"):
            assert has_a_root_sign(app.page.locator(f"{place} svg").first), place
        # They are outlines, so no font of this machine's can have helped.
        expect(app.page.locator(".formula svg text")).to_have_count(0)
    sharp.close()
    assert app.problems == []


@pytest.mark.parametrize(
    ("query", "chart"),
    [
        ("trials=20", "main"),
        ("page=lessons&lesson=tv&vote=1", "densities"),
        ("page=figures&figure=3b&trials=2", "figure 0"),
    ],
)
def test_on_a_projector_the_picture_and_its_legend_are_in_view(visit, query, chart):
    app = visit(f"{query}&present=true", width=1280, height=720).done()
    expect(app.page.locator(f"[data-name='{chart}']")).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("query", ["trials=20", "page=lessons&lesson=lower-bound&vote=1"])
def test_on_a_projector_the_answer_stays_in_view_while_the_last_control_moves(visit, query):
    app = visit(f"{query}&present=true", width=1280, height=720).done()
    app.page.locator(".controls").get_by_role("slider").last.press("ArrowLeft")
    app.rest().done()
    for part in (".headline", "[data-name=main]"):
        expect(app.page.locator(part)).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("present", ["false", "true"])
@pytest.mark.parametrize("query", ["trials=20", "page=grids&steps=2"])
def test_the_notes_begin_below_the_pictures(visit, query, present):
    app = visit(f"{query}&present={present}", width=1280, height=720).done().rest()
    parts = app.page.locator(".main > *, .main .chart").locator("visible=true").all()
    bottom = max(box["y"] + box["height"] for box in (part.bounding_box() for part in parts))
    assert bottom <= app.page.locator(".notes").bounding_box()["y"]


def test_a_lesson_keeps_its_secret_and_then_shows_what_it_points_to(visit):
    app = visit("page=lessons&lesson=coin&present=true", width=1280, height=720)
    expect(app.page.get_by_text("Done: ")).to_be_attached()
    secrets = [".headline", ".chart", "[role=slider]", "text=Try it", "text=Explanation"]
    for secret in secrets:
        expect(app.page.locator(secret).locator("visible=true")).to_have_count(0)
    app.click("Skip")
    for shown in [*secrets[:4], "text=Resample >> nth=-1", ".side .chart"]:
        expect(app.page.locator(shown).first).to_be_in_viewport(ratio=1)


def test_a_long_formula_is_not_cut_off(visit):
    app = visit("page=lessons&lesson=lower-bound&vote=3&present=true", width=1280, height=720)
    app.page.get_by_text("Explanation").click()
    formula = app.page.locator(".formula.block svg")
    formula.scroll_into_view_if_needed()
    expect(formula).to_be_in_viewport(ratio=1)


def test_no_curve_strikes_a_label_on_the_first_screen(visit):
    app = visit(width=1280, height=720).done().rest()
    lines = app.page.evaluate(_LINE_PIXELS, "main")
    for text, x, y, width, size in app.page.evaluate(_LABEL_BOXES, "main"):
        for xs, ys in lines:
            along = np.linspace(0, len(xs) - 1, 2000)
            across, down = (np.interp(along, range(len(xs)), each) for each in (xs, ys))
            assert not any((abs(across - x) < width / 2) & (abs(down - y) < size / 2)), text
    expect(app.page.locator("[data-name=main] .legend li")).to_have_count(5)


@pytest.mark.parametrize("present", ["false", "true"])
def test_a_tick_at_the_top_of_its_axis_is_not_cut_off(visit, present):
    app = visit(f"page=why&present={present}").done().rest()
    picture = imread(io.BytesIO(app.page.locator(".figure").first.screenshot()))
    first_inked_row = np.flatnonzero((picture[..., :3].max(axis=2) < 0.6).any(axis=1))[0]
    assert first_inked_row > 3  # the style sheet hides the outermost two pixels


@pytest.mark.parametrize(
    ("query", "chart", "least"),
    [
        (f"{QUICK}&k=80&bias=-20", "main", 6),
        ("page=networks&network=alarm&estimators=hc&trials=1&f1=0.05", "graph", 37),
    ],
)
def test_on_a_phone_no_label_prints_over_another(visit, query, chart, least):
    app = visit(query, width=390).done()
    app.until(lambda: sum(map(bool, app.texts(chart))) >= least)
    labels = [each for each in app.rest().page.evaluate(_LABEL_BOXES, chart) if each[0]]
    assert len(labels) >= least
    for (one, x, y, width, size), (other, x2, y2, width2, _) in itertools.combinations(labels, 2):
        assert abs(x - x2) >= (width + width2) / 2 or abs(y - y2) >= 0.99 * size, (one, other)
    assert app.page.evaluate("document.documentElement.scrollWidth") == 390


@pytest.mark.smoke
def test_a_chart_zooms_and_stays_so_until_reset_or_given_another_axis(visit):
    app = visit(QUICK).done()
    app.shows_curve(curve())

    def span():
        return app.page.evaluate(f"(r => r.end / r.start)(({_PLOT})('main').x_range)")

    whole, mouse = span(), app.page.mouse
    box = app.page.locator("[data-name=main] .figure").bounding_box()
    mouse.move(box["x"] + 200, box["y"] + 100)
    mouse.down()
    mouse.move(box["x"] + 400, box["y"] + 300, steps=5)
    mouse.up()
    app.until(lambda: span() < whole**0.5)
    boxed = span()
    app.open_menu("TV").click("Zoom of TV")
    app.click("More trials")
    app.sees("Done: 400 trials")
    assert span() == pytest.approx(boxed**0.5)
    app.click("Reset of TV")
    assert span() == whole

    app.open_menu("TV").click("Zoom of TV")
    expect(reset := app.page.get_by_role("button", name="Reset of TV")).to_be_visible()
    app.choose("Horizontal axis", "Inputs k")
    expect(reset).to_be_hidden()


def test_buttons_stand_out_in_the_dark(visit):
    app = visit(QUICK).done()
    app.click("Dark")
    app.until(lambda: "theme=dark" in app.page.url)
    app.open_menu("TV")
    for name in ("Pin curve", "Stop", "Table of TV"):
        pixels = imread(io.BytesIO(app.page.get_by_role("button", name=name).screenshot()))
        luminance = pixels[..., :3] ** 2.2 @ [0.2126, 0.7152, 0.0722]
        assert np.median(luminance) < 0.02
        assert (luminance.max() + 0.05) / (np.median(luminance) + 0.05) > 7, name
