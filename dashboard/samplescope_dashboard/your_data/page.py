"""Say what the study is for, choose a table and its columns, and see the plan and the fit."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from samplescope.planning.code import IMPORT
from samplescope.settings.text import apply_text, to_text
from samplescope.settings.validation import short_repr
from samplescope.tables import Table
from samplescope_dashboard.compute.shared import once
from samplescope_dashboard.link import Link
from samplescope_dashboard.sharing.files import Exported, csv_bytes
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.bar import Bar, Button
from samplescope_dashboard.ui.charts.gallery import ChartGallery
from samplescope_dashboard.ui.inputs.forms import watch
from samplescope_dashboard.ui.latest import Latest
from samplescope_dashboard.ui.layout import Fold
from samplescope_dashboard.ui.parts import Box, Markup
from samplescope_dashboard.ui.screen import Screen
from samplescope_dashboard.your_data import analysis
from samplescope_dashboard.your_data.analysis import TableAnalysis
from samplescope_dashboard.your_data.choices import KEYS, FitChoices
from samplescope_dashboard.your_data.examples import EXAMPLES
from samplescope_dashboard.your_data.goals import GOALS
from samplescope_dashboard.your_data.learning import Learning, LearningSettings
from samplescope_dashboard.your_data.planning import Aim, Planning
from samplescope_dashboard.your_data.reading import keywords
from samplescope_dashboard.your_data.shelf import File, Typed
from samplescope_dashboard.your_data.source import Source
from samplescope_dashboard.your_data.tables import FIRST_EXAMPLE, NOT_KEPT, UPLOAD, Tables

INTRODUCTION = (
    "A pilot table can be a CSV file, a workbook, or a Stata, SPSS or Parquet file. It is held in "
    "the server's memory for this tab alone, until half an hour after you leave, and is never "
    "part of a link."
)
MORE = "Model, covariates and more"
RESAMPLES = 50
FITTING = html.tag("h2", "Fitting…", "soft")

T = TypeVar("T")


class YourData:
    """The page's table, its analysis, and the plan that follows."""

    def __init__(self, screen: Screen, link: Link) -> None:
        self._screen, self._link = screen, link
        self._source: Source | None = None
        self._analysis: TableAnalysis | None = None
        self._exported = Exported()
        screen.sources.append(self._exported)
        self._notice, self._link_notice = html.Notice(), html.Notice()
        self._analysing = Latest(screen, self._fail)
        has_goal = link.has("goal")
        self._choices = FitChoices(_linked_goal(link), self._chosen)
        self._choices.goals.is_linked = has_goal
        self._arguments: dict[str, Any] = {}
        self._typed_for_examples: defaultdict[str, Typed] = defaultdict(dict)

        origin = self._read_link(link)
        self._report = Markup(FITTING)
        self._charts = ChartGallery(screen, 300, "large")
        self._downloads = Bar(
            Button("Estimates (CSV)", partial(self._download, "csv")),
            Button("Whole result (JSON)", partial(self._download, "json")),
            visible=False,
        )
        self._reason, self._warnings, self._assumed = Markup(), Markup(), Markup()
        summary = Box(self._report, self._downloads)
        self._result = Box(summary, self._charts, css="gallery large part")
        self._plan_part = Box(self._warnings, self._planning.view, self._assumed, css="stack pilot")
        self._parts = Box(self._plan_part, self._result)
        notices = Box(self._link_notice, self._notice)
        self._opened_for: str | None = None
        """The table whose error opened the further choices. Another closes them."""

        self._more = Fold(MORE, lambda: Box(self._choices.further, self._tables.reading))
        self._tables: Tables = Tables(
            screen,
            origin,
            self._use,
            self._lose_upload,
            self._more.open,
            [self._learning, notices, self._parts],
        )
        first = Box(self._tables, *self._choices.first, css="gallery strip")
        privacy = Markup(html.tag("p", INTRODUCTION, "hint"))
        self.layout = Box(
            self._choices.goals,
            first,
            self._reason,
            self._more,
            self._learning,
            notices,
            self._parts,
            privacy,
        )

    @property
    def _file(self) -> File | None:
        """The upload that is shown, if one is."""
        return self._tables.file if self._tables.origin == UPLOAD else None

    @property
    def _table_name(self) -> str:
        return self._file.name if self._file else EXAMPLES[self._tables.origin].title

    def _read_link(self, link: Link) -> str | None:
        origin = link.take("table")
        self._linked = {k: text for k in KEYS if (text := link.take(k)) is not None}
        own = [self._choices.switches, self._choices.skeleton]
        keys = ["intercept", "robust", "method", "bins", "missing"]
        texts = {k: text for k in keys if (text := link.take(k)) is not None}
        link.problems += apply_text(own, texts)
        if origin is None and self._linked:
            origin = FIRST_EXAMPLE
        if origin not in (*EXAMPLES, UPLOAD, None):
            known = ", ".join(EXAMPLES)
            link.problems.append(f"table must be one of {known}; got {short_repr(origin)}.")
            origin = FIRST_EXAMPLE
            self._linked = {}
        settings = LearningSettings()
        texts = {k: text for k in settings.declared() if (text := link.take(k)) is not None}
        link.problems += apply_text([settings], texts)
        self._learning = Learning(self._screen, settings)
        watch(settings, link.changed)
        self._planning = Planning(self._screen, link.take_rest(), link.changed)
        link.write(self._to_text)
        return origin

    def _to_text(self) -> dict[str, str]:
        choices, origin = self._choices, self._tables.origin
        text = {"table": origin} | to_text(choices.switches) | to_text(choices.skeleton)
        text |= to_text(self._learning.settings)
        if origin != UPLOAD:
            text |= self._linked or choices.to_text()
        return text | {"goal": choices.goals.chosen} | self._planning.to_text()

    def _lose_upload(self) -> None:
        self._linked = {}
        self._planning.forget_table()
        self._screen.notice.show(*self._link.problems, NOT_KEPT)

    def _use(self, source: Source) -> None:
        if self._opened_for not in (None, self._table_name) and self._more.is_open:
            self._more.toggle()
        self._source, self._opened_for = source, None
        self._report.markup = FITTING
        self._fade()
        self._charts.show({})
        linked, self._linked = self._linked, {}
        earlier = self._file.choices if self._file else {}
        self._link_notice.show(*self._choices.offer(source, linked, earlier))

    def _chosen(self) -> None:
        self._link_notice.show()  # what it said was about earlier choices
        if self._source is not None and self._file is not None:
            self._file.choices = self._choices.values()
        self._analysis = None
        self._analysing.start(self._analyse)

    async def _analyse(self) -> None:
        if self._source is None:
            return
        await self._screen.draw(self._fade)
        table, choices, example = self._source.table, self._choices, self._tables.origin
        arguments = self._arguments = choices.arguments()
        await self._screen.draw(partial(self._offer_learning, table))

        async def work_out(step: object, call: Callable[[], T]) -> T:
            key = None if example == UPLOAD else repr((example, arguments, step))
            return await once(self._screen.client, key, call)

        if choices.is_a_fit:
            aim = choices.term, GOALS[choices.goals.chosen].has_a_term
            analyse = partial(analysis.analyse_regression, table, arguments, *aim)
            result = await work_out(aim, analyse)
        else:
            result = await work_out(None, partial(analysis.analyse_categories, table, arguments))
        await self._screen.draw(partial(self._show, result))
        await self._screen.draw(partial(self._plan, result))
        if result.skeleton is None:
            return
        resampled = []
        for i in range(RESAMPLES):
            resampled.append(await work_out(i, partial(result.skeleton.resampled_edges, i)))
            if len(resampled) % 10 == 0:
                stable = partial(analysis.with_frequencies, result, resampled)
                await self._screen.draw(partial(self._show, await work_out([i], stable)))

    def _offer_learning(self, table: Table) -> None:
        if self._choices.goals.chosen == "predict":
            self._learning.offer(table, self._choices.to_predict(), *self._table_recipe())

    def _fade(self) -> None:
        self._learning.withdraw()
        self._analysis, self._downloads.visible = None, False
        self._exported.started = False
        self._report.faded = self._report.markup != FITTING
        self._plan_part.visible = False
        self._charts.fade()
        self._planning.pause()
        self._link.changed()

    def _fail(self, message: str) -> None:
        self._notice.show(message)
        self._report.markup, self._reason.markup = "", ""
        if not (self._more.is_open or self._choices.goals.chosen == "predict"):
            self._more.open()  # which holds the remedies
            self._opened_for = self._table_name
        self._charts.show({})

    def _show(self, result: TableAnalysis) -> None:
        self._analysis, self._downloads.visible = result, True
        report = replace(result.report, facts=[f"From {self._table_name}.", *result.report.facts])
        self._exported.started, self._exported.sentences = True, [report, result.about_plan]
        self._notice.show()
        self._report.markup, self._report.faded = report._repr_html_(), False
        charts = {f"fit {i}": chart for i, chart in enumerate(result.charts.values())}
        self._charts.show(charts, None if result.skeleton is None else dict.fromkeys(charts, 460))

    def _plan(self, result: TableAnalysis) -> None:
        goal, recipe = GOALS[self._choices.goals.chosen], self._recipe()
        problems, study = self._choices.offer_terms(result.terms, result.term), result.study
        reason = f"{self._choices.guess} {result.reason}".strip()
        self._reason.markup = html.tag("p", reason, "hint")
        # A fit's warnings bear on its plan, and that comes first on the page.
        notes = [] if result.skeleton else result.report.notes
        warnings = " ".join(note for note in notes if note.startswith("Warning:"))
        self._warnings.markup = html.tag("p", warnings if study else result.about_plan, "notice")
        self._assumed.markup = html.paragraphs([result.about_plan] if study else [])
        parts = [self._plan_part, self._result]
        self._parts.children = parts if result.skeleton is None else parts[::-1]
        self._plan_part.visible = True
        self._exported.code = "" if study else f"{IMPORT}\n{recipe}\nprint(fit)\n"
        if study is None:
            self._planning.pause()
            return
        # A pinned curve's label names the table.
        words: dict[str, Any] = {"name": self._table_name}
        if result.skeleton is None:
            words |= {"recipe": recipe, "private": self._file is not None}
        truth = "network" if result.skeleton else "pilot"
        study = study.replace(**{truth: replace(getattr(study, truth), **words)})
        term = result.term if goal.has_a_term else None
        recipe += f"\nstudy = fit.study({term!r})" if term else "\nstudy = fit.study()"
        typed = self._file.typed if self._file else self._typed_for_examples[self._tables.origin]
        aim = Aim(result.n, result.unit, goal.metric, (result.scale, term))
        problems += self._planning.show(study, aim, recipe, typed)
        self._notice.show(*problems)
        self._link.changed()

    def _recipe(self) -> str:
        """Return Python that makes `fit` from the table."""
        table, reading = self._table_recipe()
        arguments = self._arguments | reading
        function = "fit" if self._choices.is_a_fit else "learn_skeleton"
        written = ", ".join(f"{name}={value!r}" for name, value in arguments.items())
        return f"{table}\nfit = ss.{function}(table, {written})"

    def _table_recipe(self) -> tuple[str, dict[str, Any]]:
        """Return Python that makes `table`, and the keywords that say how to read it."""
        if self._file is not None:
            return f"table = {self._file.name!r}", keywords(self._file.reading)
        examples = "from samplescope_dashboard.your_data.examples import EXAMPLES"
        return f"{examples}\n\ntable = EXAMPLES[{self._tables.origin!r}].load()", {}

    def _download(self, kind: str) -> None:
        if (result := self._analysis) is not None:
            content = csv_bytes(result.table) if kind == "csv" else result.json()
            self._screen.save(f"samplescope_fit.{kind}", content)


def _linked_goal(link: Link) -> str:
    """Links from before there were goals have none, and were all about TV."""
    if link.has("goal") or not link.has("kind", "epsilon", "metric", "n") or link.has("term"):
        return link.choose("goal", list(GOALS))
    return "tv"


def build(screen: Screen, link: Link) -> Any:
    """Return the page."""
    return YourData(screen, link).layout
