"""One state of a page: the live page is built from a link, run to its end, and written down."""

import json
from collections.abc import Callable, Collection, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

from samplescope.errors import SettingError
from samplescope.planning.report import render
from samplescope_dashboard.explorer.explorer import Explorer
from samplescope_dashboard.explorer.live.source import Live
from samplescope_dashboard.explorer.subjects import symbol
from samplescope_dashboard.link import Link
from samplescope_dashboard.ui.bar import Bar
from samplescope_dashboard.ui.charts.view import ChartView
from samplescope_dashboard.ui.inputs.forms import Control
from samplescope_dashboard.ui.layout import Fold
from samplescope_dashboard.ui.parts import Box, Part, Slot
from samplescope_dashboard.ui.screen import Screen

SAMPLES = 5  # the trials that Resample goes through
LONGEST_TABLE = 60
_NEED_PYTHON = ("slot", "upload", "checklist", "tabKey")

Build = Callable[[Screen, Link], Part]
Node = dict[str, Any]
"""A part's state, with its children's in place of their names."""


@dataclass
class State:
    """What a page shows for some values of its controls."""

    values: Mapping[str, str]
    page: Node
    problem: str = ""
    trials: list[Node] = field(default_factory=list)
    """The part that shows one trial, and then what each press of Resample makes of it."""

    curve: Node | None = None
    """What stays on the chart when it is pinned."""


class Rehearsal:
    """A live page that no browser shows."""

    def __init__(self, build: Build, query: Mapping[str, str]) -> None:
        self._screen, self.link = Screen(), Link(query)
        self._root = build(self._screen, self.link)
        self.main: list[Control] = []
        """The controls that a visitor sees first."""

    @classmethod
    async def open(cls, build: Build, query: Mapping[str, str]) -> "Rehearsal":
        """Return the page, once it has all its controls."""
        page = cls(build, query)
        await page.unfold()
        return page

    async def unfold(self) -> None:
        """Note the main controls, and then build those that are folded away."""
        if not self._runs:  # it has a table to fit first
            await self._screen.settle()
        column = list((self.explorer.controls if self.explorer else self._root).walk())
        self.main = [each for each in column if isinstance(each, Control) and "." not in each.key]
        for fold in (part for part in column if self.explorer and isinstance(part, Fold)):
            fold.open()

    @property
    def explorer(self) -> Explorer | None:
        """The page's explorer, if it has one."""
        return next((each for each in self._runs if isinstance(each, Explorer)), None)

    @property
    def _runs(self) -> list[Live]:
        return [each for each in self._screen.sources if isinstance(each, Live)]

    def controls(self) -> list[Control]:
        """Return all the controls."""
        return [part for part in self._root.walk() if isinstance(part, Control)]

    async def record(
        self, values: Mapping[str, str], known_trials: dict[Hashable, list[Node]]
    ) -> State:
        """Run the page. `values` are those of the controls that are kept, by key."""
        await self._screen.settle()
        problems = (each.notice.messages for each in self._runs)
        state = State(values, _node(self._root, values), " ".join(next(filter(None, problems), ())))
        if (explorer := self.explorer) and explorer.snapshot:
            state.curve = _curve(explorer, [c for c in self.controls() if c.key in values])
            comparison, first = explorer.snapshot.comparison, _node(explorer.trial.view, values)
            experiment = comparison.logs[comparison.focus].experiment
            key = experiment.identity(), comparison.view.n, json.dumps(first)
            state.trials = known_trials.setdefault(key, fresh := [first])
            while state.trials is fresh and len(fresh) < SAMPLES:
                explorer.view.trial += 1
                await self._screen.settle()
                fresh.append(_node(explorer.trial.view, values))
        return state

    def check(self) -> None:
        """Raise if the link that it was built from had a fault."""
        if self.link.problems:
            raise SettingError(" ".join(self.link.problems))


def _node(part: Part, kept: Collection[str], control: Control | None = None) -> Node:
    """Return a part's state, without whatever only Python could answer."""
    control = part if isinstance(part, Control) else control
    if control and isinstance(part, Slot) and part.widget is control.field.widget:
        widget = part.widget
        shown = {"key": control.key, "shown": _shown(control), "disabled": widget.disabled}
        return part.state() | shown | {"kind": "dial" if control.key in kept else "slot"}
    state = part.state()
    if isinstance(part, Box):
        children = (child for child in part.children if _is_kept(child, kept))
        nodes = [_node(child, kept, control) for child in children]
        state["children"] = [node for node in nodes if node["kind"] not in _NEED_PYTHON]
    elif isinstance(part, Bar):
        state["buttons"] = [
            each | {"disabled": not each["offline"]}
            for each in state["buttons"]
            if each["offline"] or each["pressed"]  # which says what is shown
        ]
        state["visible"] &= bool(state["buttons"] or state["markup"])
    elif isinstance(part, ChartView):
        has_table = 0 < len(table := part.chart.table) <= LONGEST_TABLE
        state["numbers"] = render("table.html", table=table) if has_table else ""
        state["lacks"] = ["svg", "png"] if has_table else ["table", "svg", "png"]
        if part.name != "main":  # six digits place a point to well within a pixel
            rounded = json.loads(state["chart"], parse_float=lambda x: float(f"{float(x):.6g}"))
            state["chart"] = json.dumps(rounded, separators=(",", ":"))
    return state


def _is_kept(part: Part, kept: Collection[str]) -> bool:
    if not isinstance(part, Control):
        return True
    return any(each.key in kept for each in part.walk() if isinstance(each, Control))


def _shown(control: Control) -> str:
    widget = control.field.widget
    chosen = widget.value if isinstance(widget.value, list) else [widget.value]
    labels = [label for label, value in getattr(widget, "options", {}).items() if value in chosen]
    return ", ".join(labels) or str(widget.value)


def _curve(explorer: Explorer, controls: list[Control]) -> Node:
    assert explorer.snapshot is not None
    comparison = explorer.snapshot.comparison
    curve, view = explorer.snapshot.curves[comparison.focus], comparison.view
    x, y = explorer.chart.chart.x, explorer.chart.chart.y
    about = [
        f"{symbol(each.settings, each.name)} = {_shown(each)}"
        for each in controls
        if each.key != view.axis and (each.settings is not explorer.view or each.key == "n")
    ]
    means = [None if value != value else value for value in y.drawable(curve["mean"]).tolist()]
    return {"axes": [x.label, y.label], "about": about, "x": list(map(float, curve.x)), "y": means}
