"""The explorer in a notebook cell."""

import functools
import sys
from collections.abc import Mapping
from typing import Any

import pandas as pd
import panel as pn

from samplescope.engine.study import Study
from samplescope.errors import SettingError
from samplescope.families.generative.pilot.study import PilotStudy
from samplescope.families.generative.simulation import Simulation
from samplescope.families.networks.study import NetworkStudy
from samplescope_dashboard.explorer.explorer import Explorer
from samplescope_dashboard.explorer.generative import GenerativeExplorer
from samplescope_dashboard.explorer.networks import NetworkExplorer
from samplescope_dashboard.pages.your_data.planning import PilotExplorer
from samplescope_dashboard.ui.parts import Box
from samplescope_dashboard.ui.screen import Screen

EXPLORERS: dict[type, type[Explorer]] = {
    PilotStudy: PilotExplorer,
    Simulation: GenerativeExplorer,
    NetworkStudy: NetworkExplorer,
}


class NotebookExplorer(pn.viewable.Viewer):
    """A live explorer. Its `study` and `view` and its controls follow each other."""

    def __init__(self, explorer: Explorer) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._explorer = explorer
        self.study, self.view = explorer.study, explorer.view
        screen = explorer.screen
        self._surface = screen.show(Box(screen.notice, screen.delay, explorer.layout))
        explorer.start()

    @property
    def rows(self) -> pd.DataFrame:
        """The trials behind the study's curves on the screen, without those of pinned ones."""
        return self._explorer.study_rows

    def __panel__(self) -> Any:
        return self._surface


def notebook_explorer(study: Study, view: Mapping[str, Any]) -> NotebookExplorer:
    """Return the explorer for a study's family."""
    kind = next((kind for base, kind in EXPLORERS.items() if isinstance(study, base)), None)
    if kind is None:
        raise SettingError(f"Expected a study, such as GenerativeStudy(k=5); got {study!r}.")
    _load_panel()
    return NotebookExplorer(kind(Screen(), study, kind.view_class(**view)))


@functools.cache
def _load_panel() -> None:
    if "ipykernel" in sys.modules:
        pn.extension(inline=True)  # inline, so that it works offline
