"""The explorer of a fitted model: how many more rows would it take?"""

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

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


class Aim(NamedTuple):
    """What a plan is for."""

    n: int
    """The rows in hand."""

    metric: str
    """The goal's metric. A skeleton's plan has none."""

    units: Hashable
    """Equal for as long as an effect, or a bound on an error, keeps its meaning."""


class Planning:
    """Holds an explorer for the current fit and goal, and none while there is no fit."""

    def __init__(self, screen: Screen, linked: Mapping[str, str], on_change: Any) -> None:
        self._screen, self._linked, self._on_change = screen, dict(linked), on_change
        self.explorer: Explorer | None = None
        self._aim = Aim(0, "", ())
        self.view = Box()

    def pause(self) -> None:
        """Stop and hide the explorer, whose fit is no longer the current one."""
        self.view.visible = False
        if self.explorer is not None:
            self.explorer.suspend()

    def forget_table(self) -> None:
        """Leave out what the link says of a table that is not here: its n, and all in its units."""
        self._linked = {k: v for k, v in self._linked.items() if k != "n" and not _has_units(k)}

    def show(self, study: Study, aim: Aim, recipe: str) -> list[str]:
        """Explore a study that is fitted to a table. Return what is wrong with the link.

        The sliders' ranges follow the fit, so each has a new explorer. The settings carry over.
        """
        learned = isinstance(study, NetworkStudy)
        view = (LearnedNetworkView if learned else View).of(study, n=min(aim.n, MAX_N))
        view.metric = aim.metric or view.metric
        apply_text([study, view], self._carried_over(study, aim))
        problems = apply_text([study, view], self._linked)
        hidden = [] if aim.metric in ("", "tv") else ["metric"]
        explorer = Explorer(self._screen, study, view, hidden=hidden)
        if (last := self.explorer) is not None:
            explorer.pins = last.pins if type(last.study) is type(study) else []
            last.close()
        self.explorer, self._aim, self._linked = explorer, aim, {}
        explorer.on_pins, explorer.recipe = self._on_change, recipe
        explorer.lead = f"You have {aim.n:,} rows. "
        for settings in (study, view):
            watch(settings, self._on_change)
        self.view.children, self.view.visible = [explorer.layout], True
        explorer.start()
        return problems

    def to_text(self) -> dict[str, str]:
        """Return the explorer's settings, but never the fit."""
        if (explorer := self.explorer) is None:
            return self._linked
        text = to_text(explorer.study) | to_text(explorer.view) | {"n": str(explorer.view.n)}
        if text.get("metric") == self._aim.metric:
            del text["metric"]
        return {key: value for key, value in text.items() if key not in explorer.view.fixed}

    def _carried_over(self, study: Study, aim: Aim) -> dict[str, str]:
        """Return those of the last explorer's settings that still mean the same."""
        if (last := self.explorer) is None or bool(aim.metric) != bool(self._aim.metric):
            return {}
        stale = {"n"} if aim.n != self._aim.n else set()
        stale |= {"metric"} if aim.metric != self._aim.metric else set()
        stale |= {"theory", "estimators"} if type(last.study) is not type(study) else set()
        stale |= {"estimators"} if isinstance(study, NetworkStudy) else set()
        same_units = aim.units == self._aim.units
        kept = self.to_text().items()
        return {k: v for k, v in kept if k not in stale and (same_units or not _has_units(k))}


def _has_units(key: str) -> bool:
    return key == "effect" or key.endswith("_target")
