"""The explorer of linear and ReLU models, or of the study that the link names."""

from typing import Any

from samplescope.engine.study import Study
from samplescope_dashboard.link import Link
from samplescope_dashboard.ui.screen import Screen


def build(screen: Screen, link: Link) -> Any:
    """Return the page."""
    studies = Study.available()
    name = link.choose("study", list(studies))
    if name != next(iter(studies)):
        link.write(lambda: {"study": name})
    return link.explorer(screen, studies[name]()).layout
