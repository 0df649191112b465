"""The explorer of linear and ReLU models."""

from typing import Any

from samplescope.generative.study import GenerativeStudy
from samplescope_dashboard.explorer.generative import GenerativeExplorer, GenerativeView
from samplescope_dashboard.link import Link
from samplescope_dashboard.ui.screen import Screen


def build(screen: Screen, link: Link) -> Any:
    """Return the page."""
    study, view = GenerativeStudy(), GenerativeView()
    link.bind(study, view)
    explorer = GenerativeExplorer(screen, study, view)
    explorer.start()
    return explorer.layout
