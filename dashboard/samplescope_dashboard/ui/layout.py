"""Layouts that follow the width they are given, on a phone, a projector or in a notebook."""

from collections.abc import Callable
from typing import Any

import panel as pn

from samplescope_dashboard.ui.bar import Bar, Button

_NO_SCROLL_BUTTON = ".scroll-button { display: none; }"  # or it takes a cell of a grid
_WORKBENCH = """
:host { display: grid !important; column-gap: 1.6em !important; align-items: start; width: 100%;
  grid-template-columns: minmax(0, 1fr); grid-template-areas: "main" "controls" "notes" "side"; }
@container (min-width: 46rem) {
  :host { grid-template-columns: 16rem minmax(0, 1fr); grid-template-rows: auto auto 1fr;
    grid-template-areas: "controls main" "controls notes" "controls side"; }
}
@container (min-width: 74rem) {
  :host(.three) { grid-template-columns: 16rem minmax(0, 2.1fr) minmax(0, 1fr);
    grid-template-rows: auto 1fr; grid-template-areas: "controls main side" "controls notes side"; }
}
"""


def stack(*children: Any, gap: float = 0.6, **options: Any) -> pn.Column:
    """Return children one above another, `gap` em apart."""
    styles = {"gap": f"{gap}em", "min-width": "0"} | options.pop("styles", {})
    return pn.Column(*children, sizing_mode="stretch_width", margin=0, styles=styles, **options)


def gallery(*children: Any, least: float = 19) -> pn.Column:
    """Return children in as many equal columns, at least `least` em wide, as fit."""
    columns = f"repeat(auto-fit, minmax(min({least}rem, 100%), 1fr))"
    styles = {"display": "grid", "grid-template-columns": columns}
    return stack(*children, gap=1, styles=styles, stylesheets=[_NO_SCROLL_BUTTON])


def workbench(controls: Any, main: Any, notes: Any, side: Any, beside: bool = True) -> pn.Column:
    """Lay out controls, a main picture, notes on it and details, which go below unless `beside`.

    On a phone the controls come straight after the picture, so that both are in view.
    """
    areas = {"controls": controls, "main": main, "notes": notes, "side": side}
    for area, child in areas.items():
        child.styles = {**child.styles, "grid-area": area}
    grid = stack(*areas.values(), gap=1.2, stylesheets=[_WORKBENCH, _NO_SCROLL_BUTTON])
    grid.css_classes = ["three"] if beside else []
    return stack(grid, styles={"container-type": "inline-size"})


class Fold:
    """A section that is built when it is first opened, so that a page loads quickly."""

    def __init__(self, label: str, build: Callable[[], Any]) -> None:
        self._label, self._build = label, build
        self._button = Button(f"{label} ▾", self.toggle, quiet=True)
        self._bar = Bar(self._button)
        self._body: Any = None
        self.view = stack(self._bar)

    def toggle(self) -> None:
        """Open or close the section."""
        if self._body is None:
            self._body = self._build()
            self.view.append(self._body)
        else:
            self._body.visible = not self._body.visible
        self._bar.change(self._button, label=f"{self._label} {'▴' if self._body.visible else '▾'}")


def reading_column(*children: Any) -> pn.Column:
    """Return a centred column, no wider than is comfortable to read."""
    return stack(*children, gap=1.2, styles={"max-width": "66rem"}, align="center")
