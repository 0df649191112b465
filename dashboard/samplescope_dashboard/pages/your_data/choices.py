"""What a visitor chooses about a table."""

from collections.abc import Callable
from typing import Any

import param

from samplescope.families.generative.pilot.censoring import limit_from_text
from samplescope.families.networks.skeleton import SkeletonSettings
from samplescope.settings.base import Settings
from samplescope.settings.text import as_text
from samplescope.tables.errors import listed
from samplescope_dashboard.pages.your_data.reading import LABELS
from samplescope_dashboard.pages.your_data.source import Source
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.compat import TextInput
from samplescope_dashboard.ui.forms import form, watch
from samplescope_dashboard.ui.parts import Box, Markup, Slot
from samplescope_dashboard.ui.widgets import Checklist, select, widget

KINDS = {"A response with a limit": "censored", "Links among categories": "categories"}
LISTS = ("response", "covariates", "categorical", "columns")
NO_FLAG = {"(none)": ""}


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
        self._lists = {key: Checklist(LABELS[key]) for key in LISTS}
        self._widgets: dict[str, Any] = {
            "kind": select("Analysis", KINDS, "censored"),
            "lower": widget(TextInput, LABELS["lower"], value="0"),
            "upper": widget(TextInput, LABELS["upper"]),
            "censored": select(LABELS["censored"], NO_FLAG, ""),
        } | {key: each.widget for key, each in self._lists.items()}
        self._guess = Markup()
        self._censored = Box(
            self._guess,
            self._hinted("response", "The column that piles up at a limit, or several."),
            self._hinted(
                "covariates", "Other columns that it may depend on. Text becomes dummies."
            ),
            self._hinted("categorical", "Covariates such as a site's code, to become dummies too."),
            self._hinted(
                "lower",
                "The value that means “this or less”, or the name of a column of limits. Empty: "
                "none. A cell such as <0.05 has its own.",
            ),
            self._hinted("upper", "The same for “this or more”."),
            self._hinted("censored", "A column with 1 or < where the value is only a limit."),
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
        """Start from a table's guess, earlier `values` or a link. Return what did not fit."""
        columns = source.table.columns
        values: dict[str, Any] = {key: [] for key in LISTS} | {
            "kind": "censored" if source.responses else "categories",
            "response": list(source.responses),
            "covariates": list(source.covariates),
            "lower": "0",
            "upper": "",
            "censored": "",
        }
        kept, problems = _still_there(earlier, columns)
        values |= kept
        for key, text in linked.items():
            value: Any = list(filter(None, text.split(","))) if key in LISTS else text
            known = {"kind": list(KINDS.values()), "lower": [text], "upper": [text]}.get(
                key, columns
            )
            if all(item in known for item in (value if key in LISTS else [value])):
                values[key] = value
            else:
                problems.append(f"{key} must be among {', '.join(known)}; got {text[:60]!r}.")
        self._quiet = True
        self._widgets["censored"].options = NO_FLAG | {name: name for name in columns}
        for key, value in values.items():
            if key in LISTS:
                self._lists[key].offer(columns, value)
            else:
                self._widgets[key].value = value
        self._quiet = False
        self._changed()
        self._guess.markup = "" if kept else html.tag("p", source.about_guess, "hint")
        return problems

    def arguments(self) -> dict[str, Any]:
        """Return the keywords of `fit` or of `learn_skeleton`."""
        values = self.values()
        if not self.censored:
            return {"columns": values["columns"] or None} | self.skeleton.changed()
        limits = {key: limit_from_text(values[key]) for key in ("lower", "upper")}
        taken = [*values["response"], *limits.values(), values["censored"]]
        covariates = [name for name in values["covariates"] if name not in taken]
        return (
            {"response": values["response"], "covariates": covariates}
            | limits
            | {key: values[key] for key in ("censored", "categorical") if values[key]}
            | self.switches.changed()
        )

    def to_text(self) -> dict[str, str]:
        """Return the choices that name columns, for the link of an example."""
        of_a_fit = ["response", "covariates", "categorical", "lower", "upper", "censored"]
        keys = ["kind", *(of_a_fit if self.censored else ["columns"])]
        empty = {"response": ",", "covariates": ",", "lower": "none"}
        text = {key: as_text(self.values()[key]) or empty.get(key) for key in keys}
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
            self._guess.markup = ""
            self._on_change()


def _still_there(earlier: dict[str, Any], columns: list[str]) -> tuple[dict[str, Any], list[str]]:
    """Return the earlier choices that a corrected table allows, and a word on the others.

    A table with few of the chosen columns is another table, and keeps none.
    """
    if not earlier:
        return {}, []
    keys = ["response", "covariates"] if earlier["kind"] == "censored" else ["columns"]
    chosen = list(dict.fromkeys(name for key in keys for name in earlier[key]))
    gone = [name for name in chosen if name not in columns]
    has_response = earlier["kind"] == "censored" and set(earlier["response"]) & set(columns)
    if not has_response and 2 * len(gone) >= len(chosen):
        return {}, []
    kept = earlier | {key: [name for name in earlier[key] if name in columns] for key in LISTS}
    if kept["censored"] and kept["censored"] not in columns:
        gone, kept["censored"] = [*gone, kept["censored"]], ""
    return kept, [f"This table has no {listed(gone)}, which you had chosen."] * bool(gone)
