"""The header's links: a few headings, each a page or a menu of pages."""

from collections.abc import Mapping
from html import escape

from samplescope.engine.study import Study
from samplescope.settings.registry import is_built_in
from samplescope_dashboard.link import Link
from samplescope_dashboard.pages import EXPLORE, HOME, PageEntry
from samplescope_dashboard.ui.html import nav_link


def address(link: Link, page: str, keys: Mapping[str, str]) -> str:
    """Return the query of a page."""
    return link.to(None if page == HOME else page, keys)


def navigation(link: Link, pages: Mapping[str, PageEntry], shown: str) -> str:
    """Return the markup that leads to every page, and to every plug-in's study."""
    entries: list[tuple[str, str, str, Mapping[str, str]]]
    entries = [(entry.heading, entry.title, name, entry.keys) for name, entry in pages.items()]
    for name, study in Study.available().items():
        if not is_built_in(study):
            entries.append((EXPLORE, study.title, HOME, {"study": name}))
    here = shown, link.query().get("study") if shown == HOME else None
    links: dict[str, list[str]] = {}
    current = {}
    for heading, title, page, keys in entries:
        if is_here := (page, keys.get("study") if page == HOME else None) == here:
            current[heading] = "" if here == (HOME, None) else f": {title}"
        links.setdefault(heading, []).append(nav_link(address(link, page, keys), title, is_here))
    menus = [
        each[0] if len(each) == 1 else _menu(heading, current.get(heading), each)
        for heading, each in links.items()
    ]
    return f'<span class="brand">SampleScope</span><nav aria-label="Pages">{"".join(menus)}</nav>'


def _menu(heading: str, page: str | None, links: list[str]) -> str:
    """`page` follows the heading if the page that is shown is among the links."""
    current = "false" if page is None else "true"
    summary = (
        f'<summary aria-current="{current}">{heading}<span>{escape(page or "")}</span></summary>'
    )
    return f'<details class="menu">{summary}<div>{"".join(links)}</div></details>'
