"""The pages. A lesson can be built around any of them."""

from collections.abc import Callable
from typing import Any, NamedTuple

from samplescope_dashboard.link import Link
from samplescope_dashboard.pages import figures, grids, networks, saved, studies, why
from samplescope_dashboard.ui.screen import Screen
from samplescope_dashboard.your_data import page as your_data


class PageEntry(NamedTuple):
    """A page's name in the navigation, and how to build it for a visitor."""

    title: str
    build: Callable[[Screen, Link], Any]


HOME = "explore"
PAGES = {
    HOME: PageEntry("Explore", studies.explore),
    "classics": PageEntry("Classics", studies.classics),
    "why": PageEntry("Why it works", why.build),
    "figures": PageEntry("Figures", figures.build),
    "networks": PageEntry("Networks", networks.build),
    "power": PageEntry("Power", studies.power),
    "data": PageEntry("Your data", your_data.build),
    "grids": PageEntry("Grids", grids.build),
    "saved": PageEntry("Saved runs", saved.build),
}
