"""What a visitor chooses about a table."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import param

from samplescope.families.networks.skeleton import SkeletonSettings
from samplescope.families.regression.models import MODELS
from samplescope.families.regression.models.normal import Tobit
from samplescope.families.regression.pilot.reading.censoring import AUTO, limit_from_text
from samplescope.settings.base import Settings
from samplescope.settings.text import as_text
from samplescope.settings.validation import short_repr
from samplescope.tables.errors import listed
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.compat import TextInput
from samplescope_dashboard.ui.inputs.forms import form, watch
from samplescope_dashboard.ui.inputs.widgets import Checklist, select, widget
from samplescope_dashboard.ui.parts import Box, Markup, Part, Slot
from samplescope_dashboard.your_data.goals import GOALS, LINKS, Goals
from samplescope_dashboard.your_data.reading import LABELS
from samplescope_dashboard.your_data.source import Source

REGRESSION, SKELETON = "censored", "categories"
"""What links call a regression of any model, and a skeleton."""

LISTS = ("response", "covariates", "categorical", "columns")
LIMITS = ("lower", "upper", "censored")
KEYS = ("kind", "model", "formula", "cluster", "term", *LIMITS, *LISTS)
FIRST = ("response", "term", "columns")
NO_FLAG = {"(none)": ""}
NO_CLUSTER = {"An ID that repeats": AUTO, "None": "none"}
_MODEL_TITLES = {model.title.capitalize(): key for key, model in MODELS.items()}
MODEL_MENU = {"Follow the response": AUTO} | _MODEL_TITLES
HINTS = {
    "response": "The column to explain.",
    "covariates": "Columns that it may depend on. Text becomes dummies.",
    "model": "Linear or Tobit for a measurement, logistic for yes or no, or one for a count.",
    "cluster": "Rows with the same value belong together, as a subject's visits do.",
    "term": "What the study is about.",
    "formula": "Optional, as in y ~ x + I(x^2) + log(z) + x:group + (1 | subject)",
    "lower": "The value that means “this or less”, a column of limits, or none. Empty: at a pile.",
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


class FitChoices:
    """The controls. Those that name columns are plain widgets, as each table has its own."""

    def __init__(self, goal: str, on_change: Callable[[], None]) -> None:
        self._on_change, self._quiet = on_change, False
        self.switches, self.skeleton = FitSwitches(), SkeletonSettings()
        self.goals = Goals(goal, self._changed)
        self.term, self._formula_response = "", ""
        self.guess = ""
        """What was guessed about the table, until the visitor chooses."""

        self._lists = {key: Checklist(LABELS[key]) for key in LISTS}
        self._widgets: dict[str, Any] = {
            "model": select(LABELS["model"], MODEL_MENU, AUTO),
            "cluster": select(LABELS["cluster"], NO_CLUSTER, AUTO),
            "term": select(LABELS["term"], {"": ""}, ""),
            "formula": widget(TextInput, LABELS["formula"]),
            "lower": widget(TextInput, LABELS["lower"]),
            "upper": widget(TextInput, LABELS["upper"]),
            "censored": select(LABELS["censored"], NO_FLAG, ""),
        } | {key: each.widget for key, each in self._lists.items()}
        self._hints = {key: Markup() for key in HINTS}
        self._fields = {
            key: Box(self._lists.get(key) or Slot(self._widgets[key]), hint, css="field")
            for key, hint in self._hints.items()
        }
        self._fields["formula"].css += " wide"
        self._switches = form([self.switches], ["intercept", "robust"])
        self._methods = form([self.skeleton], ["method", "bins", "missing"]).children
        self.first: list[Part] = [*(self._fields[key] for key in FIRST), self._methods[0]]
        others = (field for key, field in self._fields.items() if key not in FIRST)
        self.further = Box(*others, self._switches, *self._methods[1:], css="gallery strip")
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

    def offer(self, source: Source, linked: dict[str, str], earlier: dict[str, Any]) -> list[str]:
        """Start from a table's guess, earlier `values` or a link. Return what did not fit."""
        columns = source.table.columns
        is_decided, self.goals.is_linked = self.goals.is_pressed or self.goals.is_linked, False
        is_a_fit = self.is_a_fit if is_decided else bool(source.responses)
        names_columns = linked.keys() & {"response", "covariates"}
        values: dict[str, Any] = {key: [] for key in LISTS} | dict.fromkeys(LIMITS, "")
        values |= {
            "kind": REGRESSION if is_a_fit else SKELETON,
            "goal": self.goals.of_a_fit,
            "response": list(source.responses),
            "covariates": list(source.covariates),
            "model": AUTO,
            "cluster": AUTO,
            "formula": "" if names_columns else source.formula,
            "term": "" if names_columns or "formula" in linked else source.term,
        }
        kept, problems = _still_there(earlier, columns)
        values |= kept
        for key, text in linked.items():
            value: Any = list(filter(None, text.split(","))) if key in LISTS else text
            free = dict.fromkeys(["lower", "upper", "formula", "term"], (text,))
            menus = {"model": [AUTO, *MODELS], "cluster": [*NO_CLUSTER.values(), *columns]}
            known = {"kind": [REGRESSION, SKELETON], **menus, **free}.get(key, columns)
            if all(item in known for item in (value if key in LISTS else [value])):
                values[key] = value
            else:
                problems.append(f"{key} must be among {', '.join(known)}; got {text[:60]!r}.")
        self.goals.choose(values.pop("goal"))
        if values.pop("kind") == SKELETON:
            self.goals.choose(LINKS)
        self.term, self._formula_response = values.pop("term"), _left_of(values["formula"])
        with self._quietly():
            self._widgets["censored"].options = NO_FLAG | {name: name for name in columns}
            self._widgets["cluster"].options = NO_CLUSTER | {name: name for name in columns}
            for key, value in values.items():
                if key in LISTS:
                    self._lists[key].offer(columns, value)
                else:
                    self._widgets[key].value = value
        self._changed()
        self.guess = "" if kept else source.about_guess
        return problems

    def offer_terms(self, terms: Sequence[str], shown: str) -> list[str]:
        """List a new fit's terms. If the one that is shown is not the chosen one, say so."""
        with self._quietly():
            self._widgets["term"].param.update(options=list(terms) or [""], value=shown)
        if self.term in ("", shown) or not (terms and GOALS[self.goals.chosen].has_a_term):
            return []
        return [f"This fit has no term {short_repr(self.term)}, so the plan is for {shown}."]

    def arguments(self) -> dict[str, Any]:
        """Return the keywords of `fit` or of `learn_skeleton`."""
        values = self.values()
        if not self.is_a_fit:
            return {"columns": values["columns"] or None} | self.skeleton.changed()
        keywords = {key: values[key] for key in self._in_use() if key != "term"}
        keywords |= {key: limit_from_text(keywords[key]) for key in LIMITS[:2] if key in keywords}
        if "covariates" in keywords:
            taken = [*values["response"], *(keywords.get(key) for key in (*LIMITS, "cluster"))]
            keywords["covariates"] = [name for name in values["covariates"] if name not in taken]
        optional = {"formula", "censored", "categorical", "response"}
        given = {key: value for key, value in keywords.items() if value or key not in optional}
        given = {key: value for key, value in given.items() if value != AUTO}
        return given | self.switches.changed()

    def to_predict(self) -> dict[str, Any]:
        """Return the keywords of `learning_curve` that name columns."""
        values = self.values()
        named = [_left_of(values["formula"]), *values["response"]]
        return {
            "y": next(
                (name for name in named if name in self._lists["response"].widget.options), ""
            ),
            "covariates": values["covariates"],
            "groups": None if values["cluster"] == NO_CLUSTER["None"] else values["cluster"],
            "categorical": values["categorical"],
        }

    def to_text(self) -> dict[str, str]:
        """Return the choices that name columns, for the link of an example."""
        values, empty = self.values(), {"response": ",", "covariates": ","}
        text = {key: as_text(values[key]) or empty.get(key) for key in ["kind", *self._in_use()]}
        return {key: value for key, value in text.items() if value and value != AUTO}

    def values(self) -> dict[str, Any]:
        """Return the choices that belong to one table."""
        values = {key: each.value for key, each in self._widgets.items()}
        values |= {key: list(each.chosen) for key, each in self._lists.items()}
        kind = REGRESSION if self.is_a_fit else SKELETON
        own = {"kind": kind, "goal": self.goals.of_a_fit, "term": self.term}
        return values | own | {"formula": values["formula"].strip()}

    def _in_use(self) -> list[str]:
        """Return the choices that the goal, the model and any formula leave a say."""
        if not self.is_a_fit:
            return ["columns"]
        values, idle = self.values(), {"columns"}
        idle |= set() if values["model"] in (AUTO, Tobit.key) else set(LIMITS)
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
        self.guess = ""
        self._show()
        self._on_change()

    def _term_changed(self) -> None:
        self.term = str(self._widgets["term"].value)
        self._changed()

    def _response_changed(self) -> None:
        responses, covariates = self._lists["response"], self._lists["covariates"]
        chosen, columns = list(responses.chosen), responses.widget.options
        # Only Tobit fits several together, so otherwise a new response replaces the last.
        if self._widgets["model"].value != Tobit.key:
            chosen = chosen[-1:]
            self._follow_the_response()
        with self._quietly():
            responses.offer(columns, chosen)
            covariates.offer(columns, [name for name in covariates.chosen if name not in chosen])
        self._changed()

    def _formula_changed(self) -> None:
        before = self._formula_response or "".join(self._lists["response"].chosen)
        self._formula_response = _left_of(self._widgets["formula"].value)
        if self._formula_response not in ("", before):
            self._follow_the_response()
        self._changed()

    def _follow_the_response(self) -> None:
        """Forget the model and the limits, which were chosen for another response."""
        with self._quietly():
            for key, value in ({"model": AUTO} | dict.fromkeys(LIMITS, "")).items():
                self._widgets[key].value = value


def _left_of(formula: str) -> str:
    return formula.rpartition("~")[0].strip(" `")


def _still_there(earlier: dict[str, Any], columns: list[str]) -> tuple[dict[str, Any], list[str]]:
    """Return the earlier choices that a corrected table allows, and a word on the others."""
    if not earlier:
        return {}, []
    kept = earlier | {key: [name for name in earlier[key] if name in columns] for key in LISTS}
    # The fit itself will name any column that a formula misses.
    ticked = ["columns"] if earlier["kind"] == SKELETON else [] if earlier["formula"] else LISTS[:2]
    gone = [name for key in ticked for name in earlier[key] if name not in columns]
    for key, blanks in {"censored": [""], "cluster": list(NO_CLUSTER.values())}.items():
        if kept[key] not in (*blanks, *columns):
            gone, kept[key] = [*gone, kept[key]], blanks[0]
    return kept, [f"This table has no {listed(gone)}, which you had chosen."] if gone else []
