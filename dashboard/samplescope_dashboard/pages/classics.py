"""The explorer of a die with k faces: learning it, or testing whether it is fair."""

from typing import Any

from samplescope.families.classics.learning import DiscreteStudy
from samplescope.families.classics.uniformity import UniformityStudy
from samplescope_dashboard.link import Link
from samplescope_dashboard.pages.studies import chosen_study, study_tabs
from samplescope_dashboard.ui.screen import Screen

STUDIES = (DiscreteStudy, UniformityStudy)


def build(screen: Screen, link: Link) -> Any:
    """Return the page."""
    kind = chosen_study(link, STUDIES)
    explorer = link.explorer(screen, kind())
    if not explorer.hidden:
        explorer.controls.insert(0, study_tabs(link, "classics", STUDIES, kind))
    return explorer.layout
