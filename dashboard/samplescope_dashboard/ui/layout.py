"""Layouts that follow the width they are given, on a phone, a projector or in a notebook."""

from collections.abc import Callable
from typing import Any

import panel as pn
import panel_material_ui as pmui

_NO_SCROLL_BUTTON = ".scroll-button { display: none; }"  # or it takes a cell of a grid
_WORKBENCH = """
:host { display: grid !important; column-gap: 1.6em !important; align-items: start; width: 100%;
  grid-template-columns: minmax(0, 1fr); grid-template-areas: "main" "controls" "notes" "side"; }
@container (min-width: 46em) {
  :host { grid-template-columns: 16em minmax(0, 1fr); grid-template-rows: auto auto 1fr;
    grid-template-areas: "controls main" "controls notes" "controls side"; }
}
@container (min-width: 74em) {
  :host(.three) { grid-template-columns: 16em minmax(0, 2.1fr) minmax(0, 1fr);
    grid-template-rows: auto 1fr; grid-template-areas: "controls main side" "controls notes side"; }
}
"""


def stack(*children: Any, gap: float = 0.6, **options: Any) -> pn.Column:
    """Return children one above another, `gap` em apart."""
    styles = {"gap": f"{gap}em", "min-width": "0"} | options.pop("styles", {})
    return pn.Column(*children, sizing_mode="stretch_width", margin=0, styles=styles, **options)


def row(*children: Any, **options: Any) -> pn.Row:
    """Return children side by side, wrapping when there is no room."""
    styles = {"gap": "0.4em 0.6em", "flex-wrap": "wrap", "align-items": "center"}
    return pn.Row(*children, sizing_mode="stretch_width", margin=0, styles=styles, **options)


def gallery(*children: Any, least: float = 19) -> pn.Column:
    """Return children in as many equal columns, at least `least` em wide, as fit."""
    columns = f"repeat(auto-fit, minmax(min({least}em, 100%), 1fr))"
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


def button(label: str, action: Callable[[], None], icon: str | None = None, **options: Any) -> Any:
    """Return a quiet button."""
    defaults = {"variant": "outlined", "size": "small", "margin": 0, "color": "primary"}
    return pmui.Button(label=label, icon=icon, on_click=lambda _: action(), **defaults | options)


class Fold:
    """A section that is built when it is first opened, so that a page loads quickly."""

    def __init__(self, label: str, build: Callable[[], Any]) -> None:
        self._build = build
        self.button = button(label, self.toggle, "expand_more", variant="text")
        self.body = stack(visible=False)

    @property
    def view(self) -> pn.Column:
        """The button above the body."""
        return stack(self.button, self.body)

    def toggle(self) -> None:
        """Open or close the section."""
        if not self.body.objects:
            self.body.objects = [self._build()]
        self.body.visible = not self.body.visible
        self.button.icon = "expand_less" if self.body.visible else "expand_more"


def reading_column(*children: Any) -> pn.Column:
    """Return a centred column, no wider than is comfortable to read."""
    return stack(*children, gap=1.2, styles={"max-width": "66em"}, align="center")
