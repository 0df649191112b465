"""The explorer of a fitted model: how many more rows would it take?"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from samplescope.engine.study import Study
from samplescope.families.networks.study import NetworkStudy
from samplescope.families.networks.view import LearnedNetworkView
from samplescope.results.view import View
from samplescope.results.view_settings import MAX_N
from samplescope.settings.text import apply_text, to_text
from samplescope_dashboard.explorer.explorer import Explorer
from samplescope_dashboard.ui.forms import watch
from samplescope_dashboard.ui.parts import Box
from samplescope_dashboard.ui.screen import Screen


class Planning:
    """Holds an explorer for the current fit, and none while there is no fit."""

    def __init__(self, screen: Screen, linked: Mapping[str, str], on_change: Any) -> None:
        self._screen, self._linked, self._on_change = screen, dict(linked), on_change
        self.explorer: Explorer | None = None
        self._n = 0
        self.view = Box()

    def pause(self) -> None:
        """Stop and hide the explorer, whose fit is no longer the current one."""
        self.view.visible = False
        if self.explorer is not None:
            self.explorer.suspend()

    def forget_n(self) -> None:
        """Leave out the link's n, which is the size of a table that is not here."""
        self._linked.pop("n", None)

    def show(self, study: Study, name: str, n: int, recipe: str) -> list[str]:
        """Explore a study fitted to a table's n rows. Return what is wrong with the link."""
        learned = isinstance(study, NetworkStudy)
        kind, truth = (LearnedNetworkView, "network") if learned else (View, "pilot")
        # A pinned curve's label names the table.
        setattr(study, truth, replace(getattr(study, truth), name=name))
        if self.explorer is None or type(self.explorer.study) is not type(study):
            self.explorer = Explorer(self._screen, study, kind.of(study))
            self.explorer.on_pins = self._on_change
            self.view.children, self._n = [self.explorer.layout], 0
            for settings in (study, self.explorer.view):
                watch(settings, self._on_change)
        explorer = self.explorer
        explorer.study.param.update(
            {key: getattr(study, key) for key in [truth, *["estimators"] * learned]}
        )
        if n != self._n:
            explorer.view.n = min(n, MAX_N)
        self._n, explorer.lead, explorer.recipe = n, f"You have {n:,} rows. ", recipe
        problems = apply_text([explorer.study, explorer.view], self._linked)
        self._linked = {}
        self.view.visible = True
        explorer.start()
        return problems

    def to_text(self) -> dict[str, str]:
        """Return the explorer's settings, but never the fit."""
        if (explorer := self.explorer) is None:
            return self._linked
        text = to_text(explorer.study) | to_text(explorer.view) | {"n": str(explorer.view.n)}
        return {key: value for key, value in text.items() if key not in explorer.view.fixed}
