"""How many more labelled rows? The learning curve of some models on the visitor's own table."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import param

from samplescope.charts.marks import Chart
from samplescope.engine.trials import Row
from samplescope.errors import SettingError
from samplescope.planning.code import IMPORT, call
from samplescope.planning.learning.curve import LearningCurve
from samplescope.planning.learning.examples import Examples
from samplescope.planning.learning.measure import trials_of, validation_of
from samplescope.planning.learning.menu import MENU, require_scikit_learn
from samplescope.planning.learning.validation import CrossValidation
from samplescope.planning.report import Report
from samplescope.settings.base import Settings
from samplescope.settings.vocabulary import speaking
from samplescope.tables import Table
from samplescope_dashboard.compute.jobs import Errand
from samplescope_dashboard.explorer.live.progress import Progress
from samplescope_dashboard.sharing.files import Exported
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.charts.gallery import ChartGallery
from samplescope_dashboard.ui.inputs.forms import form, watch
from samplescope_dashboard.ui.latest import Latest
from samplescope_dashboard.ui.layout import Workbench
from samplescope_dashboard.ui.parts import Box, Markup
from samplescope_dashboard.ui.screen import Screen
from samplescope_dashboard.your_data.reading import as_control

MOST_ROWS = 50_000
TITLE = "How many more labelled rows would a machine-learning model need?"
ONWARD = "And how many bring a regression's predicted mean close to the true one?"
INVITATION = "Tick a model to measure its score on your own rows, and to forecast it for more."
_AS_CONTROL = {"groups": "cluster", "scoring": "Score"}


class LearningSettings(Settings):
    """The models to try, and what is asked of them."""

    models = param.ListSelector(
        [],
        objects={title: name for name, title in MENU.items()},
        label="Models to try",
        doc="Each is fitted to ever more of your rows, and scored on others.",
    )
    scoring: "param.Selector[str]" = param.Selector(
        objects={
            "Accuracy or R², to suit the response": "",
            "Accuracy": "accuracy",
            "Balanced accuracy": "balanced_accuracy",
            "Area under the ROC curve": "roc_auc_ovr",
            "F1, averaged over classes": "f1_macro",
            "R²": "r2",
            "Mean absolute error (negated)": "neg_mean_absolute_error",
        },
        label="Score",
        doc="With a rare class, accuracy flatters: take balanced accuracy.",
    )
    wanted = param.Number(None, label="Wanted score", doc="Type one, such as 0.9, to see its rows.")
    pin_to = param.Number(
        None,
        bounds=(1e-9, None),
        label="Test the score to ±",
        doc="Type a margin, such as 0.02, for the size of a test set.",
    )
    all_columns = param.Boolean(
        True, label="Use every column", doc="All but IDs. Otherwise, the ticked covariates."
    )


def _in_words(name: str, value: object) -> str:
    return as_control(_AS_CONTROL.get(name, name), value)


@speaking(_in_words)
def _validation(table: Table, asked: Mapping[str, Any]) -> CrossValidation:
    require_scikit_learn()
    if len(table) > MOST_ROWS:
        raise SettingError(
            f"The page fits models to at most {MOST_ROWS:,} rows. Use samplescope learning-curve."
        )
    columns = (asked[name] for name in ("y", "covariates", "groups", "categorical"))
    return validation_of(
        asked["model"], Examples.of_table(table, *columns), asked["scoring"], None, 0
    )


def _trial(table: Table, asked: Mapping[str, Any], trial: int) -> tuple[list[Row], int, int]:
    """Return a trial's rows, the number of folds, and that of all the trials."""
    validation = _validation(table, asked)
    return validation.trial(trial), validation.folds, len(trials_of(validation))


@speaking(_in_words)
def _answer(
    table: Table, asked: Mapping[str, Any], rows: list[Row], aims: Mapping[str, Any] | None
) -> tuple[list[str], Report, Chart]:
    """Return the headlines, the report and the chart. With no aims, more trials are to come."""
    curve = LearningCurve(_validation(table, asked), pd.DataFrame(rows))
    report, wanted = curve.report(), aims["wanted"] if aims else None
    said = [curve.forecast(curve.horizon, name).sentence for name in curve.models]
    if wanted is not None:
        said = [curve.rows_for(wanted, name).sentence for name in curve.models]
    facts = [each for each in report.facts if not any(each in sentence for sentence in said)]
    if aims and aims["pin_to"]:
        facts.insert(0, curve.test_size(aims["pin_to"]).sentence)
    if aims and len(curve.models) > 1:
        facts.append(curve.test_size_to_compare().sentence)
    return said, replace(report, facts=facts), curve.chart(wanted)


class Learning(Box):
    """The controls of a learning curve, and the curve once a model is ticked."""

    def __init__(self, screen: Screen, settings: LearningSettings) -> None:
        self._screen, self.settings = screen, settings
        self._table: Table | None = None
        self._columns: Mapping[str, Any] = {}
        self._recipe, self._reading = "", dict[str, Any]()
        self._known: tuple[object, list[Row], int] = (None, [], 0)
        """What was last asked, its rows so far, and how many trials it has in all."""

        self._work, self._exported = Latest(screen, self._fail), Exported(title="Learning curve")
        screen.sources.append(self._exported)
        self._notice, self._headline = html.Notice(), Markup()
        self._progress, self._facts = Markup(), Markup()
        self._charts = ChartGallery(screen, 380, "large")
        first = form([settings], ["models"])
        self._others = form([settings], list(settings.declared())[1:])
        main = Box(self._notice, self._headline, self._charts)
        bench = Workbench(
            Box(first, self._others), main, Box(self._progress, self._facts), Box(), False
        )
        title, onward = Markup(html.tag("h2", TITLE)), Markup(html.tag("h2", ONWARD, "part"))
        super().__init__(title, bench, onward, css="stack part", visible=False)
        watch(settings, self._start)

    def offer(
        self, table: Table, columns: Mapping[str, Any], recipe: str, reading: Mapping[str, Any]
    ) -> None:
        """Take a table, the keywords that name its columns, and the Python that reads it."""
        self._table, self._columns, self._recipe, self._reading = (
            table,
            columns,
            recipe,
            dict(reading),
        )
        self.visible = True
        self._start()

    def withdraw(self) -> None:
        """Stop and hide, since there is no table or the goal is another."""
        self._work.stop()
        self._table, self.visible, self._exported.started = None, False, False

    def _start(self) -> None:
        self._others.visible, self._exported.started = bool(self.settings.models), False
        self._work.stop()
        if self._table is None:
            return
        self._clear(INVITATION)
        if self.settings.models and not self._columns["y"]:
            self._clear("Tick the response: the column to predict.")
        elif self.settings.models:
            self._clear("Measuring…")
            self._work.start(partial(self._measure, self._table))

    async def _measure(self, table: Table) -> None:
        settings, submit = self.settings.replace(), self._screen.client.submit
        asked = {"model": settings.models, **self._columns, "scoring": settings.scoring or None}
        asked |= {"covariates": None} if settings.all_columns else {}
        key, rows, total = self._known
        if key != (table, asked):
            rows, total = [], 1
        while (done := len({row["trial"] for row in rows})) < total:
            more, folds, total = await submit(Errand(partial(_trial, table, asked, done)))
            self._known = (table, asked), (rows := rows + more), total
            progress = Progress(done + 1, total, afterwards="Working out the answers")
            await self._screen.draw(partial(setattr, self._progress, "markup", progress.markup()))
            if done + 1 == folds < total:
                early = await submit(Errand(partial(_answer, table, asked, rows, None)))
                await self._screen.draw(partial(self._charts.show, {"learning": early[2]}))
        said, report, chart = await submit(
            Errand(partial(_answer, table, asked, rows, settings.values()))
        )
        self._exported.rows, self._exported.code = pd.DataFrame(rows), self._python(asked)
        await self._screen.draw(partial(self._show, said, report, chart, Progress(total, total)))

    def _show(self, said: list[str], report: Report, chart: Chart, progress: Progress) -> None:
        self._headline.markup = html.paragraphs(said, "facts verdicts")
        self._progress.markup = progress.markup()
        self._facts.markup = html.paragraphs(report.facts) + html.paragraphs(
            report.notes, "facts soft"
        )
        self._charts.show({"learning": chart})
        self._exported.sentences, self._exported.started = [*said, report], True

    def _python(self, asked: Mapping[str, Any]) -> str:
        usual: dict[str, Any] = {
            "groups": "auto",
            "categorical": [],
            "covariates": None,
            "scoring": None,
        }
        given = {name: asked[name] for name, value in usual.items() if asked[name] != value}
        made = call(
            "ss.learning_curve",
            repr(asked["model"]),
            "table",
            repr(asked["y"]),
            **given,
            **self._reading,
        )
        wanted = (
            ""
            if self.settings.wanted is None
            else f"print(curve.rows_for({self.settings.wanted}))\n"
        )
        return (
            f"{IMPORT}\n{self._recipe}\ncurve = {made}\nrows = curve.rows\nprint(curve)\n{wanted}"
        )

    def _clear(self, text: str) -> None:
        self._notice.show()
        self._headline.markup = html.tag("p", text, "soft")
        self._progress.markup = self._facts.markup = ""
        self._charts.show({})

    def _fail(self, message: str) -> None:
        self._clear("")
        self._notice.show(message)
