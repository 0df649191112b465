"""The explorer of a regression that needs no pilot table."""

from typing import Any

from samplescope.families.regression.study import RegressionStudy
from samplescope_dashboard.link import Link
from samplescope_dashboard.ui.screen import Screen


def build(screen: Screen, link: Link) -> Any:
    """Return the page."""
    return link.explorer(screen, RegressionStudy()).layout
