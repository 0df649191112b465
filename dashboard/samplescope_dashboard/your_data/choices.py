"""What a visitor chooses about a table."""

from collections.abc import Callable
from typing import Any

import param

from samplescope.experiments.settings import Settings
from samplescope.experiments.text import as_text
from samplescope.experiments.validation import limit_from_text
from samplescope.pilot.skeleton import SkeletonSettings
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.compat import TextInput
from samplescope_dashboard.ui.forms import form, watch
from samplescope_dashboard.ui.parts import Box, Markup, Slot
from samplescope_dashboard.ui.widgets import Checklist, select, widget
from samplescope_dashboard.your_data.analysis import Source

KINDS = {"A response with a limit": "censored", "Links among categories": "categories"}


class FitSwitches(Settings):
    """The settings of a fit that do not depend on the table."""

    intercept = param.Boolean(True, label="Intercept", doc="Fit a constant as well.")
    robust = param.Boolean(
        False, label="Robust standard errors", doc="Sandwich errors in place of classical ones."
    )


class Choices:
    """The controls. Those that name columns are plain widgets, as each table has its own."""

    def __init__(self, on_change: Callable[[], None]) -> None:
        self._on_change, self._quiet = on_change, False
        self.switches, self.skeleton = FitSwitches(), SkeletonSettings()
        self._lists = {key: Checklist(key.title()) for key in ("response", "covariates", "columns")}
        self._widgets: dict[str, Any] = {
            "kind": select("Analysis", KINDS, "censored"),
            "response": self._lists["response"].widget,
            "covariates": self._lists["covariates"].widget,
            "lower": widget(TextInput, "Lower limit", value="0"),
            "upper": widget(TextInput, "Upper limit"),
            "columns": self._lists["columns"].widget,
        }
        self._censored = Box(
            self._hinted("response", "The column that piles up at a limit, or several."),
            self._hinted(
                "covariates", "Other columns that it may depend on. Text becomes dummies."
            ),
            self._hinted("lower", "The value that means “this or less”. Empty: none."),
            self._hinted("upper", "The value that means “this or more”. Empty: none."),
            form([self.switches], ["intercept", "robust"]),
        )
        self._categories = Box(
            self._hinted("columns", "With none ticked, all are used."),
            form([self.skeleton], ["method", "bins", "missing"]),
            visible=False,
        )
        self.view = Box(Slot(self._widgets["kind"]), self._censored, self._categories)
        for each in self._widgets.values():
            each.param.watch(lambda _: self._changed(), "value")
        for settings in (self.switches, self.skeleton):
            watch(settings, self._changed)

    @property
    def censored(self) -> bool:
        """Whether the analysis is a censored regression."""
        return bool(self._widgets["kind"].value == "censored")

    @property
    def keys(self) -> list[str]:
        """The names that `to_text` writes."""
        return list(self._widgets)

    def offer(self, source: Source, linked: dict[str, str], earlier: dict[str, Any]) -> list[str]:
        """Start from a table's guess, earlier `values` or a link. Return the link's faults."""
        columns, problems = source.table.columns, []
        values: dict[str, Any] = {
            "kind": "censored" if source.responses else "categories",
            "response": list(source.responses),
            "covariates": list(source.covariates),
            "lower": "0",
            "upper": "",
            "columns": [],
        } | earlier
        for key, text in linked.items():
            value: Any = (
                list(filter(None, text.split(","))) if isinstance(values[key], list) else text
            )
            known = {"kind": list(KINDS.values()), "lower": [text], "upper": [text]}.get(
                key, columns
            )
            if all(item in known for item in (value if isinstance(value, list) else [value])):
                values[key] = value
            else:
                problems.append(f"{key} must be among {', '.join(known)}; got {text[:60]!r}.")
        self._quiet = True
        for key, value in values.items():
            if key in self._lists:
                self._lists[key].offer(columns, value)
            else:
                self._widgets[key].value = value
        self._quiet = False
        self._changed()
        return problems

    def arguments(self) -> dict[str, Any]:
        """Return the keywords of `fit` or of `learn_skeleton`."""
        values = self.values()
        if not self.censored:
            return {"columns": values["columns"] or None} | self.skeleton.changed()
        limits = {key: limit_from_text(key, values[key]) for key in ("lower", "upper")}
        covariates = [name for name in values["covariates"] if name not in values["response"]]
        return (
            {"response": values["response"], "covariates": covariates}
            | limits
            | self.switches.changed()
        )

    def to_text(self) -> dict[str, str]:
        """Return the choices that name columns, for the link of an example."""
        keys = ["response", "covariates", "lower", "upper"] if self.censored else ["columns"]
        empty = {"lower": "none", "upper": "", "columns": ""}
        text = {k: as_text(self.values()[k]) or empty.get(k, ",") for k in ["kind", *keys]}
        return {key: value for key, value in text.items() if value}

    def values(self) -> dict[str, Any]:
        """Return the choices that belong to one table."""
        ticked = {key: list(each.chosen) for key, each in self._lists.items()}
        return {key: each.value for key, each in self._widgets.items()} | ticked

    def _hinted(self, key: str, hint: str) -> Box:
        control = self._lists.get(key) or Slot(self._widgets[key])
        return Box(control, Markup(html.tag("p", hint, "hint")), css="field")

    def _changed(self) -> None:
        if not self._quiet:
            self._censored.visible, self._categories.visible = self.censored, not self.censored
            self._on_change()
