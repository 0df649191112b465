"""What the page's scripts use of BokehJS beyond its documented models and properties."""

import pytest

from browser.test_explorer import QUICK
from browser.test_look import _PLOT

pytestmark = [pytest.mark.slow, pytest.mark.smoke]

# Asked of new models, since a script that assigns to a name would itself make it exist.
EXPECTED = {
    "typeof Bokeh.require": "function",
    "typeof new Bokeh.Models.BasicTickFormatter().doFormat": "function",
    "typeof new Bokeh.Models.BasicTicker().setv": "function",
    "typeof new Bokeh.Models.FixedTicker().change.connect": "function",
    "typeof new Bokeh.Models.Plot().properties.inner_width.change.connect": "function",
    "new Bokeh.Models.Plot().properties.inner_width.is_unset": True,
    "new Bokeh.Models.Plot().properties.inner_height.is_unset": True,
    "new Bokeh.Models.Plot({ width: 7 }).properties.width.get_value()": 7,
    "new Bokeh.Models.PanTool().active": False,
}
_NOTE_TEXTS = """() => {
  const canvas = CanvasRenderingContext2D.prototype, { fillText } = canvas
  window.painted = []
  canvas.fillText = function (...given) { painted.push(given[0]); fillText.apply(this, given) }
}"""


def test_each_name_exists(visit):
    page = visit(QUICK).done().page
    assert {code: page.evaluate(code) for code in EXPECTED} == EXPECTED


def test_bokeh_paints_the_page_s_numbers_and_a_zoomed_chart_pans(visit):
    app = visit(QUICK).done()
    app.lines()
    page, span = app.page, f"({_PLOT})('main').x_range"
    page.evaluate(_NOTE_TEXTS)
    page.evaluate(f"{span}.setv({{ start: 1000, end: 1100 }})")
    app.until(lambda: "1,040" in page.evaluate("painted"))  # Bokeh's own has no comma

    box = page.locator("[data-name=main] .figure").bounding_box()
    page.mouse.move(box["x"] + 200, box["y"] + 100)
    page.mouse.down()
    page.mouse.move(box["x"] + 400, box["y"] + 300, steps=5)
    page.mouse.up()
    app.until(lambda: page.evaluate(f"{span}.start") < 1000)


def test_a_replaced_figure_leaves_no_document_and_no_view_behind(visit):
    app = visit(QUICK).done()
    app.lines()
    old = app.page.evaluate_handle(f"({_PLOT})('main')")
    held = "plot => [Bokeh.documents.includes(plot.document), !!Bokeh.index.find_one(plot)]"
    assert old.evaluate(held) == [True, True]
    app.choose("Horizontal axis", "Layers")  # which is linear, and so another figure
    app.until(lambda: old.evaluate(held) == [False, False])
