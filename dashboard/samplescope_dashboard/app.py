"""The dashboard, built once for each visitor."""

from typing import Any
from urllib.parse import urlencode

import panel as pn
import panel_material_ui as pmui

from samplescope.experiments.text import apply_text, to_text
from samplescope.generative.study import GenerativeStudy
from samplescope_dashboard.pages.generative import GenerativeExplorer, GenerativeView
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.forms import watch
from samplescope_dashboard.ui.layout import stack
from samplescope_dashboard.ui.screen import Screen

THEME = {
    "light": {"palette": {"primary": {"main": "#0b6cb0"}}},
    "dark": {"palette": {"primary": {"main": "#56b4e9"}}},
}


def create_app() -> Any:
    """Return the page that the visitor's link asks for."""
    query = {k: v[-1].decode(errors="replace") for k, v in pn.state.session_args.items()}
    query.pop("theme", None)
    study, view = GenerativeStudy(), GenerativeView()
    notice = html.Notice()
    notice.show(*apply_text([study, view], query))
    explorer = GenerativeExplorer(Screen(), study, view)
    browser = explorer.screen.browser
    for s in (study, view):
        watch(s, lambda: setattr(browser, "query", urlencode(to_text(study) | to_text(view))))
    explorer.start()
    body = stack(notice.view, explorer.layout, browser, styles={"padding": "1em 1.2em"})
    return pmui.Page(
        title="SampleScope",
        main=[body],
        theme_config=THEME,
        sx={
            "& .header": {"backgroundColor": "#12395b", "color": "white", "backgroundImage": "none"}
        },
    )
