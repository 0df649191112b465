"""The choice between the studies that share a page."""

from collections.abc import Sequence
from html import escape

from samplescope.engine.study import Study
from samplescope_dashboard.link import Link
from samplescope_dashboard.ui.parts import Markup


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

    def show() -> None:
        anchors = "".join(
            f'<a href="?{escape(link.to(page, {"study": kind.family}))}" '
            f'aria-current="{str(kind is chosen).lower()}">{escape(kind.title)}</a>'
            for kind in offered
        )
        tabs.markup = f'<div class="tabs">{anchors}</div>'

    link.follow_look(show)
    return tabs
