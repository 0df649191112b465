"""The explorer in a notebook cell, or in a Panel app of the user's own."""

import functools
import logging
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import panel as pn
import param

from samplescope.charts.notebook import show_in_notebooks
from samplescope.engine.grid import check_is_study
from samplescope.engine.study import Study
from samplescope.errors import SettingError
from samplescope.planning.plans.answer import Plan
from samplescope.planning.plans.grid import PlanGrid
from samplescope.planning.plans.plan import plan_setup
from samplescope.settings.text import as_text
from samplescope.views.view import View
from samplescope_dashboard.explorer.explorer import Explorer
from samplescope_dashboard.explorer.main_chart import Snapshot
from samplescope_dashboard.link import Link
from samplescope_dashboard.publishing.dials import Wishes
from samplescope_dashboard.publishing.files import save_page
from samplescope_dashboard.ui.inputs.forms import watch
from samplescope_dashboard.ui.parts import Box, Part
from samplescope_dashboard.ui.screen import Screen

log = logging.getLogger("samplescope")

Names = str | Iterable[str] | None


class _Rows(param.Parameter[pd.DataFrame]):
    """A table that is built only when it is read, since most explorers' never is."""

    __slots__ = ()

    def __get__(self, app: Any, kind: Any = None) -> Any:
        return self.default if app is None else app._rows()


class ExplorerApp(pn.viewable.Viewer):
    """A live explorer, to show whole or to build an app from. `samplescope.explore` makes one.

    It starts to compute when it, or its `plot`, is first shown in a browser.

    Attributes
    ----------
    study, view
        The settings. They and the controls follow each other.
    plot
        The live chart alone, as a Panel object.
    answer
        The `Plan` for the current settings, or None while there is not even a guess. Several
        estimators give a `PlanGrid` of the searches that have ended.
    rows
        The trials run so far for the current settings' curves, without those of pinned ones.

    `answer` and `rows` are read-only parameters: watch or bind to `app.param.answer`.
    """

    answer = param.ClassSelector(class_=(Plan, PlanGrid), constant=True, doc="The n that it takes.")
    rows = _Rows(constant=True, doc="The trials behind the study's curves.")

    def __init__(self, explorer: Explorer) -> None:
        self._rows = functools.cache(pd.DataFrame)
        super().__init__()  # type: ignore[no-untyped-call]
        self._explorer = explorer
        self.study, self.view = explorer.study, explorer.view
        explorer.on_snapshot = self._publish
        watch(self.study, self._publish)
        watch(self.view, self._publish)
        explorer.start()

    @functools.cached_property
    def plot(self) -> pn.viewable.Viewable:
        """The live chart with its legend, and the reason if the settings are refused."""
        plot = self._show(self._explorer.notice, self._explorer.chart)
        plot.margin = (5, 10)  # as Panel's own panes have
        return plot

    @functools.cached_property
    def _whole(self) -> pn.viewable.Viewable:
        return self._show(self._explorer.layout)

    def save(self, path: str | os.PathLike[str], **stops: Iterable[Any] | None) -> None:
        """Write the explorer as one HTML file, whose controls work with no Python and no network.

        Name one or two controls, each with the values to offer, or with None to have some chosen:
        `app.save("k.html", k=[2, 5, 10], epsilon=None)`. With none named, the file has those that
        `controls=` chose. Every combination is simulated now. The file at `path` is replaced.
        """
        texts = {key: None if v is None else as_text(_listed(v)) for key, v in stops.items()}
        if not (texts or self._explorer.hidden):
            raise SettingError(
                "Name the controls that the file is to have, as in app.save(path, n=[10, 100])."
            )
        hidden = set() if texts else self._explorer.hidden
        study, view, pins = self.study.replace(), self.view.replace(), list(self._explorer.pins)

        def build(screen: Screen, link: Link) -> Part:
            link.bind(own := study.replace(), own_view := view.replace())
            explorer = Explorer(screen, own, own_view, (pin.study for pin in pins), hidden)
            explorer.start()
            return explorer.layout

        save_page(Path(path), build, Wishes(stops=texts, only=bool(texts)), study.title)

    def __panel__(self) -> pn.viewable.Viewable:
        return self._whole

    def __repr__(self) -> str:
        return f"<ExplorerApp of {self.study!r}>"

    def _show(self, *parts: Part) -> pn.viewable.Viewable:
        screen = self._explorer.screen
        return screen.show(Box(screen.notice, screen.delay, *parts))

    def _publish(self) -> None:
        snapshot = self._current_snapshot()
        self._rows = functools.cache(
            lambda: self._explorer.study_rows if snapshot else pd.DataFrame()
        )
        try:
            with param.parameterized.batch_call_watchers(self), param.edit_constant(self):
                self.answer = snapshot and _answer(snapshot)
                if self.param.watchers.get("rows"):
                    self.rows = self._rows()
        except Exception:  # a fault in the user's callback must not end the simulation
            log.exception("A callback on an explorer's answer or rows failed")

    def _current_snapshot(self) -> Snapshot | None:
        """Return what is on the screen, unless the settings have moved on since."""
        snapshot = self._explorer.snapshot
        return snapshot if snapshot and snapshot.comparison.shows(self.study, self.view) else None


def _listed(values: Any) -> list[Any]:
    """Return values as Python's own types, whether they came as a list, an array or just one."""
    several = isinstance(values, Iterable) and not isinstance(values, str)
    return [v.item() if isinstance(v, np.generic) else v for v in (values if several else [values])]


def _answer(snapshot: Snapshot) -> Plan | PlanGrid | None:
    if len(snapshot.plans) == 1:
        return snapshot.plans[0]
    study, view = snapshot.comparison.study, snapshot.comparison.view
    ended = [None if plan is None or plan.provisional else plan for plan in snapshot.plans]
    return PlanGrid(plan_setup(study, view.aim(), view.seed, {}), ended) if any(ended) else None


def explorer_app(
    study: Study, controls: Names, hide: Names, settings: Mapping[str, Any]
) -> ExplorerApp:
    """Return the explorer of a study, with these settings of its view."""
    check_is_study(study)
    for name in settings.keys() & study.declared().keys():
        raise SettingError(
            f"{name} is the study's setting. Pass study.replace({name}=...) instead."
        )
    view = View.of(study, **settings)
    query = {}
    for key, names in {"controls": controls, "hide": hide}.items():
        if names is not None:
            query[key] = names if isinstance(names, str) else ",".join(map(str, names))
    link = Link(query)
    hidden = link.hidden(study, view)
    if link.problems:
        raise SettingError(" ".join(link.problems))
    show_in_notebooks()
    return ExplorerApp(Explorer(Screen(), study, view, (), hidden))
