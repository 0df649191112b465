"""The explorer of linear and ReLU models."""

from typing import Any

from samplescope.families.generative.study import GenerativeStudy
from samplescope_dashboard.explorer.generative import GenerativeExplorer, GenerativeView
from samplescope_dashboard.link import Link
from samplescope_dashboard.ui.screen import Screen


def build(screen: Screen, link: Link) -> Any:
    """Return the page."""
    return link.explorer(screen, GenerativeExplorer, GenerativeStudy(), GenerativeView()).layout
