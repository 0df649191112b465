"""The pages. A lesson can be built around any of them."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from samplescope_dashboard.atlas import page as atlas
from samplescope_dashboard.link import Link
from samplescope_dashboard.pages import figures, grids, networks, power, saved, studies, why
from samplescope_dashboard.ui.screen import Screen
from samplescope_dashboard.your_data import page as your_data


class PageEntry(NamedTuple):
    """A page's heading and name in the navigation, and how to build it for a visitor."""

    heading: str
    title: str
    build: Callable[[Screen, Link], Any]
    keys: Mapping[str, str] = {}
    """Where its link in the navigation starts."""


HOME = "explore"
EXPLORE, PLAN = "Explore", "Plan a study"
PAGES = {
    HOME: PageEntry(EXPLORE, "Linear and ReLU models", studies.explore),
    "map": PageEntry(EXPLORE, "Map", atlas.build),
    "classics": PageEntry(EXPLORE, "Classics", studies.classics),
    "why": PageEntry(EXPLORE, "Why it works", why.build),
    "figures": PageEntry(EXPLORE, "Figures", figures.build),
    "networks": PageEntry(EXPLORE, "Networks", networks.build),
    power.PAGE: PageEntry(PLAN, "Power", power.build, power.FIRST),
    "data": PageEntry(PLAN, "Your data", your_data.build),
    "grids": PageEntry(EXPLORE, "Grids", grids.build),
    "saved": PageEntry("Saved runs", "Saved runs", saved.build),
}
