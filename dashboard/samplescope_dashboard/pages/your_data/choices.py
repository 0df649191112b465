"""What a visitor chooses about a table."""

import contextlib
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import param

from samplescope.families.networks.skeleton import SkeletonSettings
from samplescope.families.regression.models import MENU, MODELS, Model, Tobit
from samplescope.families.regression.pilot.censoring import limit_from_text
from samplescope.settings.base import Settings
from samplescope.settings.text import as_text
from samplescope.settings.validation import short_repr
from samplescope.tables.errors import listed
from samplescope_dashboard.pages.your_data.goals import GOALS, LINKS, Goals
from samplescope_dashboard.pages.your_data.reading import LABELS
from samplescope_dashboard.pages.your_data.source import Source
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.compat import TextInput
from samplescope_dashboard.ui.forms import form, watch
from samplescope_dashboard.ui.parts import Box, Markup, Part, Slot
from samplescope_dashboard.ui.widgets import Checklist, select, widget

KINDS = ("censored", "categories")
"""What links call a regression of any model, and a skeleton."""

LISTS = ("response", "covariates", "categorical", "columns")
LIMITS = ("lower", "upper", "censored")
KEYS = ("kind", "model", "formula", "term", *LIMITS, *LISTS)
NO_FLAG = {"(none)": ""}
HINTS = {
    "response": "The column to explain.",
    "covariates": "Columns that it may depend on. Text becomes dummies.",
    "model": "Choose it by the kind of response.",
    "term": "The coefficient, or the whole factor, that the study is about.",
    "formula": "Optional, for squares, logs and interactions: y ~ x + I(x^2) + log(z) + x:group",
    "lower": "The value that means “this or less”, or a column of limits. Empty: none.",
    "upper": "The same for “this or more”. A cell such as >10 or <0.05 has its own limit.",
    "censored": "A column with 1 or < where the value is only a limit.",
    "categorical": "Covariates such as a site's code, to become dummies too.",
    "columns": "With none ticked, all are used.",
}


class FitSwitches(Settings):
    """The settings of a fit that do not depend on the table."""

    intercept = param.Boolean(True, label="Intercept", doc="Fit a constant as well.")
    robust = param.Boolean(
        False, label="Robust standard errors", doc="Sandwich errors in place of classical ones."
    )


class Choices:
    """The controls. Those that name columns are plain widgets, as each table has its own.

    `on_change` is called when the fit must be made again, and `on_aim` when only the plan must.
    """

    def __init__(
        self, goal: str, on_change: Callable[[], None], on_aim: Callable[[], None]
    ) -> None:
        self._on_change, self._on_aim, self._quiet = on_change, on_aim, False
        self.switches, self.skeleton = FitSwitches(), SkeletonSettings()
        self.goals = Goals(goal, self._aim_changed)
        self._suited: Mapping[str, str] = {}
        self._was_a_fit, self._term, self._formula_response = self.is_a_fit, "", ""
        self._lists = {key: Checklist(LABELS[key]) for key in LISTS}
        self._widgets: dict[str, Any] = {
            "model": select(LABELS["model"], MENU, Tobit.key),
            "term": select(LABELS["term"], {"": ""}, ""),
            "formula": widget(TextInput, LABELS["formula"]),
            "lower": widget(TextInput, LABELS["lower"], value="0"),
            "upper": widget(TextInput, LABELS["upper"]),
            "censored": select(LABELS["censored"], NO_FLAG, ""),
        } | {key: each.widget for key, each in self._lists.items()}
        self.guess = Markup()
        self._hints = {key: Markup() for key in HINTS}
        self._fields = {
            key: Box(self._lists.get(key) or Slot(self._widgets[key]), hint, css="field")
            for key, hint in self._hints.items()
        }
        self._fields["formula"].css += " wide"
        self._switches = form([self.switches], ["intercept", "robust"])
        self._methods = form([self.skeleton], ["method", "bins", "missing"]).children
        self.controls: list[Part] = [*self._fields.values(), self._switches, *self._methods]
        special = {
            "term": self._term_changed,
            "response": self._response_changed,
            "formula": self._formula_changed,
        }
        for key, each in self._widgets.items():
            each.param.watch(partial(self._heard, special.get(key, self._changed)), "value")
        for settings in (self.switches, self.skeleton):
            watch(settings, self._changed)
        self._show()

    @property
    def is_a_fit(self) -> bool:
        """Whether the analysis is a regression."""
        return self.goals.chosen != LINKS

    @property
    def term(self) -> str:
        """The term that is shown as chosen."""
        return str(self._widgets["term"].value)

    def offer(self, source: Source, linked: dict[str, str], earlier: dict[str, Any]) -> list[str]:
        """Start from a table's guess, earlier `values` or a link. Return what did not fit."""
        columns, self._suited = source.table.columns, source.suited
        is_decided, self.goals.is_linked = self.goals.is_pressed or self.goals.is_linked, False
        values: dict[str, Any] = {key: [] for key in LISTS} | {
            "kind": KINDS[not (self.is_a_fit if is_decided else source.responses)],
            "response": list(source.responses),
            "covariates": list(source.covariates),
            "model": source.model,
            "formula": "" if linked.keys() & {"response", "covariates"} else source.formula,
            "lower": "0",
        }
        values |= {
            "term": "" if linked.keys() & {"response", "covariates", "formula"} else source.term,
            "upper": "",
            "censored": "",
        }
        kept, problems = _still_there(earlier, columns)
        values |= kept
        for key, text in linked.items():
            value: Any = list(filter(None, text.split(","))) if key in LISTS else text
            free = dict.fromkeys(["lower", "upper", "formula", "term"], (text,))
            known = {"kind": KINDS, "model": list(MODELS), **free}.get(key, columns)
            if all(item in known for item in (value if key in LISTS else [value])):
                values[key] = value
            else:
                problems.append(f"{key} must be among {', '.join(known)}; got {text[:60]!r}.")
        self.goals.choose(self.goals.of_a_fit if values.pop("kind") == KINDS[0] else LINKS)
        self._term, self._formula_response = values.pop("term"), _left_of(values["formula"])
        with self._quietly():
            self._widgets["censored"].options = NO_FLAG | {name: name for name in columns}
            for key, value in values.items():
                if key in LISTS:
                    self._lists[key].offer(columns, value)
                else:
                    self._widgets[key].value = value
        self._changed()
        self.guess.markup = "" if kept else html.tag("p", source.about_guess, "hint")
        return problems

    def offer_terms(self, terms: Sequence[str]) -> list[str]:
        """List a new fit's terms. If the chosen one is not among them, say so."""
        lost = self._term not in ("", *terms) and bool(terms)
        shown = self._term if self._term in terms else next(iter(terms), "")
        with self._quietly():
            self._widgets["term"].param.update(options=list(terms) or [""], value=shown)
        problem = f"This fit has no term {short_repr(self._term)}, so the plan is for {shown}."
        return [problem] * (lost and GOALS[self.goals.chosen].has_a_term)

    def arguments(self) -> dict[str, Any]:
        """Return the keywords of `fit` or of `learn_skeleton`."""
        values = self.values()
        if not self.is_a_fit:
            return {"columns": values["columns"] or None} | self.skeleton.changed()
        keywords = {key: values[key] for key in self._in_use() if key != "term"}
        keywords |= {key: limit_from_text(keywords[key]) for key in LIMITS[:2] if key in keywords}
        if "covariates" in keywords:
            taken = [*values["response"], *(keywords.get(key) for key in LIMITS)]
            keywords["covariates"] = [name for name in values["covariates"] if name not in taken]
        optional = {"formula", "censored", "categorical", "response"}
        given = {key: value for key, value in keywords.items() if value or key not in optional}
        return given | self.switches.changed()

    def to_text(self) -> dict[str, str]:
        """Return the choices that name columns, for the link of an example."""
        values, empty = self.values(), {"response": ",", "covariates": ",", "lower": "none"}
        text = {key: as_text(values[key]) or empty.get(key) for key in ["kind", *self._in_use()]}
        return {key: value for key, value in text.items() if value}

    def values(self) -> dict[str, Any]:
        """Return the choices that belong to one table."""
        values = {key: each.value for key, each in self._widgets.items()}
        values |= {key: list(each.chosen) for key, each in self._lists.items()}
        own = {"kind": KINDS[not self.is_a_fit], "term": self._term}
        return values | own | {"formula": values["formula"].strip()}

    def _in_use(self) -> list[str]:
        """Return the choices that the goal, the model and any formula leave a say."""
        if not self.is_a_fit:
            return ["columns"]
        values, idle = self.values(), {"columns"}
        idle |= set() if values["model"] == Tobit.key else set(LIMITS)
        idle |= set() if GOALS[self.goals.chosen].has_a_term else {"term"}
        idle |= {"covariates"} if values["formula"] else set()
        idle |= {"response"} if values["formula"].find("~") > 0 else set()
        return [key for key in HINTS if key not in idle]

    def _show(self) -> None:
        in_use = self._in_use()
        for key, field in self._fields.items():
            # These two keep their places, so that the formula does not jump away as it is typed.
            overruled = self.is_a_fit and key in ("response", "covariates") and key not in in_use
            field.visible, field.children[0].visible = key in in_use or overruled, not overruled
            hint = f"{LABELS[key]}: as in the formula. Clear that to tick columns."
            self._hints[key].markup = html.tag("p", hint if overruled else HINTS[key], "hint")
        self._switches.visible = self.is_a_fit
        for control in self._methods:
            control.visible = not self.is_a_fit

    @contextlib.contextmanager
    def _quietly(self) -> Iterator[None]:
        self._quiet = True
        try:
            yield
        finally:
            self._quiet = False

    def _heard(self, react: Callable[[], None], _: Any) -> None:
        if not self._quiet:
            react()

    def _changed(self) -> None:
        self._was_a_fit, self.guess.markup = self.is_a_fit, ""
        self._show()
        self._on_change()

    def _aim_changed(self) -> None:
        if self.is_a_fit != self._was_a_fit:
            self._changed()
        else:
            self._show()
            self._on_aim()

    def _term_changed(self) -> None:
        self._term = self.term
        self._on_aim()

    def _response_changed(self) -> None:
        responses, covariates = self._lists["response"], self._lists["covariates"]
        chosen, columns = list(responses.chosen), responses.widget.options
        # Only measurements are fitted together, so any other response replaces the rest.
        if len(chosen) > 1 and not self._suited.keys().isdisjoint(chosen):
            chosen = chosen[-1:]
        with self._quietly():
            responses.offer(columns, chosen)
            covariates.offer(columns, [name for name in covariates.chosen if name not in chosen])
        self._suit_model(chosen)

    def _formula_changed(self) -> None:
        response = _left_of(self._widgets["formula"].value)
        is_new = response != self._formula_response
        self._formula_response = response
        self._suit_model(
            [response] if is_new and response in self._lists["response"].widget.options else []
        )

    def _suit_model(self, responses: Sequence[str]) -> None:
        """Move the model to one that suits any new responses, if the present one does not."""
        model = self._widgets["model"]
        suited = MODELS[self._suited.get(responses[0], Tobit.key) if responses else model.value]
        if _kind_of_response(suited) != _kind_of_response(MODELS[model.value]):
            with self._quietly():
                model.value = suited.key
        self._changed()


def _left_of(formula: str) -> str:
    return formula.rpartition("~")[0].strip(" `")


def _kind_of_response(model: type[Model]) -> str:
    return Tobit.suits if issubclass(model, Tobit) else model.suits


def _still_there(earlier: dict[str, Any], columns: list[str]) -> tuple[dict[str, Any], list[str]]:
    """Return the earlier choices that a corrected table allows, and a word on the others.

    A table with few of the chosen columns is another table, and keeps none.
    """
    if not earlier:
        return {}, []
    keys = ["response", "covariates"] if earlier["kind"] == "censored" else ["columns"]
    chosen = list(dict.fromkeys(name for key in keys for name in earlier[key]))
    if earlier["kind"] == "censored" and earlier["formula"]:
        # The fit itself will name any other column that the formula misses.
        left = _left_of(earlier["formula"])
        named = [name for name in columns if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", left)]
        earlier = earlier | {"response": named[:1] or earlier["response"]}
        chosen = earlier["response"]
    gone = [name for name in chosen if name not in columns]
    has_response = earlier["kind"] == "censored" and set(earlier["response"]) & set(columns)
    if not has_response and 2 * len(gone) >= len(chosen):
        return {}, []
    kept = earlier | {key: [name for name in earlier[key] if name in columns] for key in LISTS}
    if kept["censored"] and kept["censored"] not in columns:
        gone, kept["censored"] = [*gone, kept["censored"]], ""
    return kept, [f"This table has no {listed(gone)}, which you had chosen."] * bool(gone)
