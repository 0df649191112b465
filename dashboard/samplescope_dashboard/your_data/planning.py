"""The explorer of a fitted model: how many more rows would it take?"""

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

from samplescope.engine.study import Study
from samplescope.families.networks.study import NetworkStudy
from samplescope.families.networks.view import LearnedNetworkView
from samplescope.settings.text import apply_text, to_text
from samplescope.views.settings import MAX_N
from samplescope.views.view import View
from samplescope_dashboard.explorer.explorer import Explorer
from samplescope_dashboard.ui.inputs.forms import watch
from samplescope_dashboard.ui.parts import Box
from samplescope_dashboard.ui.screen import Screen
from samplescope_dashboard.your_data.shelf import Typed

_OF_THE_STUDY = ("dropout", "alpha", "success_rate")
_EFFECTS = ("effect", "odds_ratio", "rate_ratio")
_ON_A_SCALE = (
    *(*_EFFECTS, "alternative"),
    *("half_width_target", "prediction_error_target", "parameter_error_target"),
)
_OF_A_TABLE = ("dropout", "alpha", *_ON_A_SCALE)


class Aim(NamedTuple):
    """What a plan is for."""

    n: int
    """How many are in hand."""

    unit: str
    metric: str
    """The goal's metric. A skeleton's plan has none."""

    scale: Hashable
    """Within one table, equal for as long as an effect or a bound keeps its meaning."""


class Planning:
    """Holds an explorer for the current fit and goal, and none while there is no fit."""

    def __init__(self, screen: Screen, linked: Mapping[str, str], on_change: Any) -> None:
        self._screen, self._linked, self._on_change = screen, dict(linked), on_change
        self.explorer: Explorer | None = None
        self._aim = Aim(0, "", "", ())
        self._typed: Typed = {}
        self.view = Box()

    def pause(self) -> None:
        """Stop and hide the explorer, whose fit is no longer the current one."""
        self.view.visible = False
        if self.explorer is not None:
            self.explorer.suspend()

    def forget_table(self) -> None:
        """Leave out what the link says of a table that is not here."""
        self._linked = {k: v for k, v in self._linked.items() if k not in ("n", *_OF_A_TABLE)}

    def show(self, study: Study, aim: Aim, recipe: str, typed: Typed) -> list[str]:
        """Explore a study that is fitted to a table. Return what is wrong with the link.

        The sliders' ranges follow the fit, so each has a new explorer. The settings carry over,
        and `typed` keeps those that are about this table.
        """
        learned = isinstance(study, NetworkStudy)
        view = (LearnedNetworkView if learned else View).of(study, n=min(aim.n, MAX_N))
        view.metric = aim.metric or view.metric
        own = typed.get(None, {}) | typed.get(aim.scale, {}) if aim.metric else {}
        apply_text([study, view], self._carried_over(study, aim) | own)
        problems = apply_text([study, view], self._linked)
        before = typed.get(self._aim.scale, {}) if typed is self._typed and aim.metric else {}
        if before.keys() & _EFFECTS and not own.keys() & _EFFECTS:
            problems.append(
                "The effect that you typed was for another term or model. Type it anew."
            )
        hidden = [] if aim.metric in ("", "tv") else ["metric"]
        explorer = Explorer(self._screen, study, view, hidden=hidden)
        if (last := self.explorer) is not None:
            is_alike = type(last.study) is type(study) and self._aim.unit == aim.unit
            explorer.pins = last.pins if is_alike else []
            last.close()
        self.explorer, self._aim, self._typed, self._linked = explorer, aim, typed, {}
        explorer.on_pins, explorer.recipe = self._on_change, recipe
        explorer.lead = f"You have {aim.n:,} {aim.unit}. "
        for settings in (study, view):
            watch(settings, self._changed)
        self._changed()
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

    def _changed(self) -> None:
        assert self.explorer is not None
        text, scale = self.to_text(), self._aim.scale
        if self._aim.metric:
            here = {*self.explorer.study.declared(), *self.explorer.view.declared()}
            kept = {k: v for k, v in self._typed.get(None, {}).items() if k not in here}
            self._typed[None] = kept | {k: text[k] for k in _OF_THE_STUDY if k in text}
            self._typed[scale] = {k: text[k] for k in _ON_A_SCALE if k in text}
        self._on_change()

    def _carried_over(self, study: Study, aim: Aim) -> dict[str, str]:
        """Return those of the last explorer's settings that mean the same for any table."""
        if (last := self.explorer) is None or bool(aim.metric) != bool(self._aim.metric):
            return {}
        stale = {"n"} if aim.n != self._aim.n else set()
        stale |= {"metric"} if aim.metric != self._aim.metric else set()
        stale |= {"theory", "estimators"} if type(last.study) is not type(study) else set()
        stale |= {"estimators"} if isinstance(study, NetworkStudy) else set()
        return {k: v for k, v in self.to_text().items() if k not in {*stale, *_OF_A_TABLE}}
