"""The pages that are one study's explorer, and the choice between studies that share a page."""

from collections.abc import Iterable, Sequence
from typing import Any

import samplescope as ss
from samplescope.engine.study import Study
from samplescope.families.designs.shared.design import Design
from samplescope.families.generative.study import GenerativeStudy
from samplescope_dashboard.link import Link
from samplescope_dashboard.ui.html import nav_link
from samplescope_dashboard.ui.parts import Markup
from samplescope_dashboard.ui.screen import Screen

CLASSICS = (
    *(ss.DiscreteStudy, ss.UniformityStudy, ss.HalfspaceStudy, ss.SparseStudy),
    *(ss.CovarianceStudy, ss.DoubleDescentStudy, ss.NeighbourStudy, ss.HeavyTailStudy),
)


def explore(screen: Screen, link: Link) -> Any:
    """Return the explorer of linear and ReLU models, or of the study that the link names."""
    kind = chosen_study(link, all_studies())
    return link.explorer(screen, kind()).layout


def classics(screen: Screen, link: Link) -> Any:
    """Return the explorer of one of the classic problems."""
    kind = chosen_study(link, CLASSICS)
    explorer = link.explorer(screen, kind())
    if not (explorer.hidden or link.task):
        explorer.layout.insert(0, study_tabs(link, "classics", CLASSICS, kind))
    return explorer.layout


def all_studies() -> list[type[Study]]:
    """Return the studies that a link can name, the default one first."""
    return sorted(Study.available().values(), key=lambda kind: kind is not GenerativeStudy)


def chosen_study(link: Link, offered: Sequence[type[Study]]) -> type[Study]:
    """Return the study that the link names, or else the first, and keep it in the address."""
    by_name = {kind.family: kind for kind in offered}
    name = link.choose("study", list(by_name))
    if by_name[name] is not offered[0]:
        link.write(lambda: {"study": name})
    return by_name[name]


def study_tabs(
    link: Link, page: str, offered: Sequence[type[Study]], chosen: type[Study]
) -> Markup:
    """Return a link to each study's form of the page."""
    tabs = Markup()

    def row(kinds: Iterable[type[Study]]) -> str:
        anchors = (
            nav_link(link.to(page, {"study": kind.family}), kind.title, kind is chosen)
            for kind in kinds
        )
        return f'<div class="tabs">{"".join(anchors)}</div>'

    def show() -> None:
        designs = [kind for kind in offered if issubclass(kind, Design)]
        markup = row(kind for kind in offered if kind not in designs)
        if designs:
            state = " open" if chosen in designs else ""
            markup += f"<details{state}><summary>Study designs</summary>{row(designs)}</details>"
        tabs.markup = f'<div class="questions">{markup}</div>'

    link.follow_look(show)
    return tabs
