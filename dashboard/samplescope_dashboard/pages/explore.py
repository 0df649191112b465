"""The explorer of linear and ReLU models, or of the study that the link names."""

from typing import Any

from samplescope.engine.study import Study
from samplescope.families.generative.study import GenerativeStudy
from samplescope_dashboard.link import Link
from samplescope_dashboard.pages.studies import chosen_study
from samplescope_dashboard.ui.screen import Screen


def build(screen: Screen, link: Link) -> Any:
    """Return the page."""
    offered = sorted(Study.available().values(), key=lambda kind: kind is not GenerativeStudy)
    return link.explorer(screen, chosen_study(link, offered)()).layout
