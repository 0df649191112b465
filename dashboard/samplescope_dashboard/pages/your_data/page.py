"""Upload, choose columns, see the fit, see the curve, download the results."""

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
from samplescope_dashboard.pages.your_data.choices import Choices
from samplescope_dashboard.pages.your_data.planning import Planning
from samplescope_dashboard.pages.your_data.reading import keywords
from samplescope_dashboard.pages.your_data.shelf import File
from samplescope_dashboard.pages.your_data.source import Source
from samplescope_dashboard.pages.your_data.tables import FIRST_EXAMPLE, NOT_KEPT, UPLOAD, Tables
from samplescope_dashboard.sharing.files import Exported, csv_bytes
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.bar import Bar, Button
from samplescope_dashboard.ui.chart_gallery import ChartGallery
from samplescope_dashboard.ui.latest import Latest
from samplescope_dashboard.ui.layout import Workbench
from samplescope_dashboard.ui.parts import Box, Markup
from samplescope_dashboard.ui.screen import Screen
from samplescope_dashboard.your_data.examples import EXAMPLES

INTRODUCTION = (
    "Fit a pilot table, then learn how many rows it would take. Upload a CSV file, a workbook, or "
    "a Stata, SPSS or Parquet file. It is held in the server's memory for this tab alone, until "
    "half an hour after you leave, and is never part of a link."
)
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
        self._choices = Choices(self._chosen)

        origin = self._read_link(link)
        self._report = Markup(FITTING)
        self._charts = ChartGallery(screen, 300, "large")
        self._downloads = Bar(
            Button("Estimates (CSV)", partial(self._download, "csv")),
            Button("Whole result (JSON)", partial(self._download, "json")),
            visible=False,
        )
        self._next = Markup()
        result = Box(self._link_notice, self._notice, self._report, self._downloads, self._charts)
        plan = Box(self._next, self._planning.view)
        self._tables = Tables(screen, origin, self._use, self._lose_upload, [result, plan])
        introduction = Markup(html.tag("p", INTRODUCTION, "prose"))
        controls = Box(introduction, self._tables, self._choices.view)
        reading = self._tables.reading
        self.layout = Box(Workbench(controls, result, reading, Box(), beside=False), plan)

    @property
    def _file(self) -> File | None:
        """The upload that is shown, if one is."""
        return self._tables.file if self._tables.origin == UPLOAD else None

    @property
    def _table_name(self) -> str:
        return self._file.name if self._file else EXAMPLES[self._tables.origin].title

    def _read_link(self, link: Link) -> str:
        origin = link.take("table") or FIRST_EXAMPLE
        self._linked = {k: text for k in self._choices.keys if (text := link.take(k)) is not None}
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
        link.write(self._planning.to_text)
        return origin

    def _lose_upload(self) -> None:
        self._linked = {}
        self._planning.forget_n()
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
        if self._source is not None and self._file is not None:
            self._file.choices = self._choices.values()
        self._analysing.start(self._analyse)

    async def _analyse(self) -> None:
        if self._source is None:
            return
        await self._screen.draw(self._fade)
        table, client, censored = self._source.table, self._screen.client, self._choices.censored
        arguments = self._choices.arguments()
        analyse = analysis.analyse_censored if censored else analysis.analyse_categories
        result: Analysis = await client.submit(Errand(partial(analyse, table, arguments)))
        await self._screen.draw(partial(self._show, result))
        await self._screen.draw(partial(self._plan, result, arguments))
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
        self._next.markup = ""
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

    def _plan(self, result: Analysis, arguments: dict[str, Any]) -> None:
        self._next.markup = html.tag("h2", "How many rows would it take?", "part") + html.tag(
            "p", result.about_plan
        )
        recipe = self._recipe(arguments)
        self._exported.code = "" if result.study else f"{IMPORT}\n{recipe}\nprint(fit)\n"
        if result.study is not None:
            recipe += "\nstudy = fit.study()"
            self._notice.show(
                *self._planning.show(result.study, self._table_name, result.n, recipe)
            )
            self._link.changed()

    def _recipe(self, arguments: dict[str, Any]) -> str:
        """Return Python that makes `fit` from the table."""
        if self._file is not None:
            table = f"table = {self._file.name!r}"
            arguments = arguments | keywords(self._file.reading)
        else:
            table = (
                "from samplescope_dashboard.your_data.examples import EXAMPLES\n\n"
                f"table = EXAMPLES[{self._tables.origin!r}].load()"
            )
        function = "fit" if self._choices.censored else "learn_skeleton"
        written = ", ".join(f"{name}={value!r}" for name, value in arguments.items())
        return f"{table}\nfit = ss.{function}(table, {written})"

    def _download(self, kind: str) -> None:
        if (result := self._analysis) is not None:
            content = csv_bytes(result.table) if kind == "csv" else result.json()
            self._screen.save(f"samplescope_fit.{kind}", content)


def build(screen: Screen, link: Link) -> Any:
    """Return the page."""
    return YourData(screen, link).layout
