"""The controls that say how an upload is written, and the page's words for every option."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import param

from samplescope.families.networks.skeleton import SkeletonSettings
from samplescope.families.regression.models import MODELS
from samplescope.settings.base import Settings, in_words
from samplescope.settings.vocabulary import typed
from samplescope.tables.options import cells_from_text
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.inputs.forms import form, watch
from samplescope_dashboard.ui.inputs.widgets import select
from samplescope_dashboard.ui.parts import Box, Markup, Slot

LABELS = {
    "response": "Response",
    "covariates": "Covariates",
    "model": "Model",
    "formula": "Formula",
    "cluster": "Cluster",
    "robust": "Robust standard errors",
    "term": "Term of interest",
    "categorical": "Numbers that are labels",
    "lower": "Lower limit",
    "upper": "Upper limit",
    "censored": "Censoring flag",
    "columns": "Columns",
    "sheet": "Sheet",
}


class ReadingSettings(Settings):
    """How a file is written."""

    na_values = param.String(
        "",
        label="Also missing",
        doc="Cells that mean missing, with commas between: -999, or age=99 for one column.",
    )
    not_missing = param.String(
        "", label="Not missing", doc="Cells such as NA, - or -999 that are true values."
    )
    spellings: "param.Selector[str]" = param.Selector(
        default="auto",
        objects={"Merge all but codes": "auto", "Keep apart": "exact", "Merge": "merge"},
        label="Similar spellings",
        doc="Levels such as Town and town. Codes are those such as 0117 and 117, or Aa and aa.",
    )
    decimal: "param.Selector[str]" = param.Selector(
        default="",
        objects={"Detect it": "", "Point": ".", "Comma": ","},
        label="Decimal mark",
        doc="For numbers such as 1,234 that could be either.",
    )
    charset = param.String(
        "",
        label="Character set",
        doc="Such as cp1251, gbk or shift_jis. UTF-8, UTF-16 and Windows-1252 need no name.",
    )


def as_control(name: str, value: object) -> str:
    """Write an option as the page shows it, for a message."""
    parameter = (ReadingSettings.declared() | SkeletonSettings.declared()).get(name)
    label = parameter.label if parameter else LABELS.get(name, in_words(name).capitalize())
    if isinstance(parameter, param.Selector):
        value = next((title for title, v in parameter.get_range().items() if v == value), None)
    if name == "model" and value is not None:
        value = MODELS[str(value)].title.capitalize()
    if name == "robust":
        value = None
    return f"“{label}”" if value is None else f"“{label}” = {typed(value)}"


def keywords(reading: Mapping[str, str]) -> dict[str, Any]:
    """Return the library's keywords for what `Reading.values` gave."""
    lists = ("na_values", "not_missing")
    return {
        name: cells_from_text(text) if name in lists else text for name, text in reading.items()
    }


class Reading(Box):
    """The controls of one file. They are hidden while there is none."""

    def __init__(self, on_change: Callable[[], None]) -> None:
        self._settings, self._quiet = ReadingSettings(), False
        self._title, self._sheet = Markup(), select(LABELS["sheet"], {"": ""}, "")
        self._form, self.sheet = Box(css="gallery small"), Slot(self._sheet)
        """The sheet's menu, which stands beside the upload."""

        self.sheet.visible = False
        super().__init__(self._title, self._form, visible=False)

        def changed(*_: Any) -> None:
            if not self._quiet:
                on_change()

        watch(self._settings, changed)
        self._sheet.param.watch(changed, "value")

    def values(self) -> dict[str, str]:
        """Return the choices that differ from their defaults, as typed."""
        chosen = self._settings.changed() | {"sheet": self._sheet.value}
        return {name: text.strip() for name, text in chosen.items() if text.strip()}

    def show(self, name: str, values: Mapping[str, str], sheets: Sequence[str]) -> None:
        """Offer the controls of a file. A workbook's first sheet is the one that was read."""
        if not self._form.children:  # built late, since most visits upload nothing
            self._form.children = form([self._settings], self._settings.declared()).children
        self._quiet = True
        declared = self._settings.declared().items()
        self._settings.param.update({name: values.get(name, p.default) for name, p in declared})
        options = list(sheets) if len(sheets) > 1 else [""]
        self._sheet.param.update(options=sorted(options), value=options[0])
        self._quiet = False
        self._title.markup = html.tag("h3", f"How {name} is written", "part")
        self.sheet.visible, self.visible = len(sheets) > 1, True

    def hide(self) -> None:
        """Take the controls away, while no file is shown."""
        self.sheet.visible = self.visible = False
