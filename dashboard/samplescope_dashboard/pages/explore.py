"""The explorer of linear and ReLU models, or of the study that the link names."""

from typing import Any

from samplescope.engine.study import Study
from samplescope_dashboard.link import Link
from samplescope_dashboard.pages.studies import chosen_study
from samplescope_dashboard.ui.screen import Screen


def build(screen: Screen, link: Link) -> Any:
    """Return the page."""
    return link.explorer(screen, chosen_study(link, list(Study.available().values()))()).layout
