"""The explorer's column of controls."""

from collections.abc import Callable, Collection
from functools import partial
from typing import Any

from samplescope.engine.study import Study
from samplescope.views.view import View
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.inputs.forms import Control, Gesture
from samplescope_dashboard.ui.inputs.mentions import speaks_of
from samplescope_dashboard.ui.layout import Fold
from samplescope_dashboard.ui.parts import Box, Markup, Part

TARGET = "target"
"""Stands for whichever settings bound the chosen metric."""

MOST_UNFOLDED = 6


def controls_of(
    study: Study, view: View, hidden: Collection[str], gesture: Gesture, task: str
) -> Box:
    """Return the main controls, led by any that a task speaks of, then a fold for the others."""

    def control(name: str) -> Part:
        if name == TARGET:
            return TargetControls(view, control, hidden)
        owner = study if name in study.declared() else view
        built = Control(owner, name, view.remedies.get(name), hidden, gesture)
        if name in view.typed:
            built.allow_typing(view.ratios.get(name, ()))
        return built

    def form(names: list[str]) -> Box:
        return Box(*map(control, names), css="form")

    targets = view.target_settings()
    unused = {*hidden, *view.fixed, *view.trial_controls, *targets, "trial", "trial_of"}
    unused |= {TARGET} if set(targets) <= set(hidden) else set()
    unused |= {name for name in ("metric", "axis") if len(view.declared()[name].objects) == 1}
    if len(study.param.estimators.get_range()) == 1 and not study.estimators[0].declared():
        unused.add("estimators")
    names = dict.fromkeys([*study.declared(), "metric", TARGET, *view.declared()])
    shown = [name for name in names if name not in unused]
    own = [name for name in study.declared() if name != "estimators"]
    usual = ["n", *own, "metric", TARGET, "success_rate", "axis", "estimators"]
    main = [name for name in view.main_controls or usual if name in shown]
    if not hidden:
        settings = study.declared() | view.declared()
        settings[TARGET] = settings[view.target_keys.get(view.metric, "success_rate")]
        main = list(dict.fromkeys([*(n for n in shown if speaks_of(task, settings[n])), *main]))
    rest = [name for name in shown if name not in main]
    if len(shown) <= MOST_UNFOLDED:
        main, rest = main + rest, []
    column = Box(form(main))
    # An introduction may speak of a control that is not there, and a table's page has its own.
    if not (hidden or study.needs_data):
        column.insert(0, Markup(html.tag("p", view.introduction or study.explanation(), "prose")))
    if rest:
        column.append(Fold("More settings", partial(form, rest)))
    return column


class TargetControls(Box):
    """The controls of the chosen metric's target. Each is built when it is first needed."""

    def __init__(self, view: View, build: Callable[[str], Part], hidden: Collection[str]) -> None:
        super().__init__(css="form")
        self._view, self._build, self._hidden = view, build, hidden
        self._built: dict[str, Part] = {}
        view.param.watch(self._follow, "metric")
        self._follow()

    def _follow(self, *_: Any) -> None:
        wanted = [n for n in self._view.target_settings(self._view.metric) if n not in self._hidden]
        self._built |= {name: self._build(name) for name in wanted if name not in self._built}
        for name, control in self._built.items():
            control.visible = name in wanted
        self.children, self.visible = list(self._built.values()), bool(wanted)
