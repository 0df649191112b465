"""Say what the study is for, choose a table and its columns, and see the plan and the fit."""

from dataclasses import replace
from functools import partial
from typing import Any

from samplescope.settings.text import apply_text, to_text
from samplescope.settings.validation import short_repr
from samplescope_dashboard.compute.jobs import Errand
from samplescope_dashboard.explorer.python import IMPORT
from samplescope_dashboard.link import Link
from samplescope_dashboard.pages.your_data import analysis
from samplescope_dashboard.pages.your_data.analysis import Analysis
from samplescope_dashboard.pages.your_data.choices import KEYS, Choices
from samplescope_dashboard.pages.your_data.goals import GOALS
from samplescope_dashboard.pages.your_data.planning import Aim, Planning
from samplescope_dashboard.pages.your_data.reading import keywords
from samplescope_dashboard.pages.your_data.shelf import File
from samplescope_dashboard.pages.your_data.source import Source
from samplescope_dashboard.pages.your_data.tables import FIRST_EXAMPLE, NOT_KEPT, UPLOAD, Tables
from samplescope_dashboard.sharing.files import Exported, csv_bytes
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.bar import Bar, Button
from samplescope_dashboard.ui.chart_gallery import ChartGallery
from samplescope_dashboard.ui.latest import Latest
from samplescope_dashboard.ui.parts import Box, Markup
from samplescope_dashboard.ui.screen import Screen
from samplescope_dashboard.your_data.examples import EXAMPLES

INTRODUCTION = (
    "A pilot table can be a CSV file, a workbook, or a Stata, SPSS or Parquet file. It is held in "
    "the server's memory for this tab alone, until half an hour after you leave, and is never "
    "part of a link."
)
ONE_RESPONSE = "An effect is about one response. Tick just one, or choose another goal above."
RESAMPLES = 50
FITTING = html.tag("h2", "Fitting…", "soft")


class YourData:
    """The page's table, its analysis, and the plan that follows."""

    def __init__(self, screen: Screen, link: Link) -> None:
        self._screen, self._link = screen, link
        self._source: Source | None = None
        self._analysis: Analysis | None = None
        self._exported = Exported()
        screen.sources.append(self._exported)
        self._notice, self._link_notice = html.Notice(), html.Notice()
        self._analysing = Latest(screen, self._fail)
        has_goal = link.has("goal")
        self._choices = Choices(_linked_goal(link), self._chosen, self._aimed)
        self._choices.goals.is_linked = has_goal
        self._arguments: dict[str, Any] = {}

        origin = self._read_link(link)
        self._report = Markup(FITTING)
        self._charts = ChartGallery(screen, 300, "large")
        self._downloads = Bar(
            Button("Estimates (CSV)", partial(self._download, "csv")),
            Button("Whole result (JSON)", partial(self._download, "json")),
            visible=False,
        )
        self._next = Markup()
        self._result = Box(
            Box(self._report, self._downloads), self._charts, css="gallery large part"
        )
        self._plan_part = Box(self._next, self._planning.view, css="stack part")
        self._parts = Box(self._plan_part, self._result)
        notices = Box(self._link_notice, self._notice)
        self._tables = Tables(screen, origin, self._use, self._lose_upload, [notices, self._parts])
        controls = Box(self._tables, *self._choices.controls, css="gallery strip")
        privacy = Markup(html.tag("p", INTRODUCTION, "hint"))
        self.layout = Box(
            *(self._choices.goals, controls, self._choices.guess, notices, self._parts),
            *(self._tables.reading, privacy),
        )

    @property
    def _file(self) -> File | None:
        """The upload that is shown, if one is."""
        return self._tables.file if self._tables.origin == UPLOAD else None

    @property
    def _table_name(self) -> str:
        return self._file.name if self._file else EXAMPLES[self._tables.origin].title

    def _read_link(self, link: Link) -> str:
        origin = link.take("table") or FIRST_EXAMPLE
        self._linked = {k: text for k in KEYS if (text := link.take(k)) is not None}
        own = [self._choices.switches, self._choices.skeleton]
        keys = ["intercept", "robust", "method", "bins", "missing"]
        link.problems += apply_text(
            own, {k: text for k in keys if (text := link.take(k)) is not None}
        )
        if origin not in (*EXAMPLES, UPLOAD):
            link.problems.append(
                f"table must be one of {', '.join(EXAMPLES)}; got {short_repr(origin)}."
            )
            origin = FIRST_EXAMPLE
            self._linked = {}
        self._planning = Planning(self._screen, link.take_rest(), link.changed)
        link.write(lambda: {"table": self._tables.origin} | to_text(own[0]) | to_text(own[1]))
        link.write(
            lambda: {} if self._tables.origin == UPLOAD else self._linked or self._choices.to_text()
        )
        link.write(lambda: {"goal": self._choices.goals.chosen})
        link.write(self._planning.to_text)
        return origin

    def _lose_upload(self) -> None:
        self._linked = {}
        self._planning.forget_table()
        self._screen.notice.show(*self._link.problems, NOT_KEPT)

    def _use(self, source: Source) -> None:
        self._source = source
        self._report.markup = FITTING
        self._fade()
        self._charts.show({})
        linked, self._linked = self._linked, {}
        earlier = self._file.choices if self._file else {}
        self._link_notice.show(*self._choices.offer(source, linked, earlier))

    def _chosen(self) -> None:
        self._link_notice.show()  # what it said was about earlier choices
        self._keep_choices()
        self._analysis = None
        self._analysing.start(self._analyse)

    def _aimed(self) -> None:
        self._keep_choices()
        if self._analysis is not None:
            self._plan(self._analysis)
        self._link.changed()

    def _keep_choices(self) -> None:
        if self._source is not None and self._file is not None:
            self._file.choices = self._choices.values()

    async def _analyse(self) -> None:
        if self._source is None:
            return
        await self._screen.draw(self._fade)
        table, client, is_a_fit = self._source.table, self._screen.client, self._choices.is_a_fit
        arguments = self._arguments = self._choices.arguments()
        analyse = analysis.analyse_regression if is_a_fit else analysis.analyse_categories
        result: Analysis = await client.submit(Errand(partial(analyse, table, arguments)))
        await self._screen.draw(partial(self._show, result))
        await self._screen.draw(partial(self._plan, result))
        resampled = []
        for i in range(RESAMPLES if result.skeleton else 0):
            assert result.skeleton is not None
            resampled.append(
                await client.submit(Errand(partial(result.skeleton.resampled_edges, i)))
            )
            if len(resampled) % 10 == 0:
                stable = Errand(partial(analysis.with_frequencies, result, resampled))
                await self._screen.draw(partial(self._show, await client.submit(stable)))

    def _fade(self) -> None:
        self._analysis, self._downloads.visible = None, False
        self._exported.started = False
        self._report.faded = self._report.markup != FITTING
        self._next.markup, self._plan_part.visible = "", False
        self._charts.fade()
        self._planning.pause()
        self._link.changed()

    def _fail(self, message: str) -> None:
        self._notice.show(message)
        self._report.markup = ""
        self._charts.show({})

    def _show(self, result: Analysis) -> None:
        self._analysis, self._downloads.visible = result, True
        report = replace(result.report, facts=[f"From {self._table_name}.", *result.report.facts])
        self._exported.started, self._exported.sentences = True, [report, result.about_plan]
        self._notice.show()
        self._report.markup, self._report.faded = report._repr_html_(), False
        charts = {f"fit {i}": chart for i, chart in enumerate(result.charts.values())}
        self._charts.show(charts, None if result.skeleton is None else dict.fromkeys(charts, 460))

    def _plan(self, result: Analysis) -> None:
        goal, recipe = GOALS[self._choices.goals.chosen], self._recipe()
        problems, term = self._choices.offer_terms(result.terms), self._choices.term
        study = result.tested if goal.has_a_term else result.study
        # A fit's warnings bear on its plan, and that comes first on the page.
        warnings = [note for note in result.report.notes if note.startswith("Warning:")]
        said = [ONE_RESPONSE if result.study and not study else result.about_plan]
        if result.skeleton is None:
            said += warnings
        self._next.markup = html.tag("h2", "How many rows would it take?") + html.paragraphs(said)
        parts = [self._plan_part, self._result]
        self._parts.children = parts if result.skeleton is None else parts[::-1]
        self._plan_part.visible = True
        self._exported.code = "" if study else f"{IMPORT}\n{recipe}\nprint(fit)\n"
        if study is None:
            self._planning.pause()
            return
        # A pinned curve's label names the table.
        truth, words = "pilot", {"name": self._table_name, "recipe": recipe}
        if result.skeleton is not None:
            truth, words = "network", {"name": self._table_name}
        tested = {"term": term} if goal.has_a_term else {}
        study = study.replace(**{truth: replace(getattr(study, truth), **words)}, **tested)
        recipe += f"\nstudy = fit.study({repr(term) * goal.has_a_term})"
        units = self._table_name, result.report.title, term
        problems += self._planning.show(study, Aim(result.n, goal.metric, units), recipe)
        self._notice.show(*problems)
        self._link.changed()

    def _recipe(self) -> str:
        """Return Python that makes `fit` from the table."""
        arguments = self._arguments
        if self._file is not None:
            table = f"table = {self._file.name!r}"
            arguments = arguments | keywords(self._file.reading)
        else:
            table = (
                "from samplescope_dashboard.your_data.examples import EXAMPLES\n\n"
                f"table = EXAMPLES[{self._tables.origin!r}].load()"
            )
        function = "fit" if self._choices.is_a_fit else "learn_skeleton"
        written = ", ".join(f"{name}={value!r}" for name, value in arguments.items())
        return f"{table}\nfit = ss.{function}(table, {written})"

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
