"""Upload, choose columns, see the fit, see the curve, download the results."""

from functools import partial
from typing import Any

from samplescope.experiments.text import apply_text, to_text
from samplescope.experiments.validation import brief
from samplescope_dashboard.compute.jobs import Errand
from samplescope_dashboard.explorer.python import IMPORT
from samplescope_dashboard.link import Link
from samplescope_dashboard.sharing.files import Exported, csv_bytes
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.bar import Bar, Button
from samplescope_dashboard.ui.chart_gallery import ChartGallery
from samplescope_dashboard.ui.latest import Latest
from samplescope_dashboard.ui.layout import Workbench
from samplescope_dashboard.ui.parts import Box, Markup, Slot
from samplescope_dashboard.ui.screen import Screen
from samplescope_dashboard.ui.upload import Upload
from samplescope_dashboard.ui.widgets import select
from samplescope_dashboard.your_data import analysis
from samplescope_dashboard.your_data.analysis import Analysis, Source
from samplescope_dashboard.your_data.choices import Choices
from samplescope_dashboard.your_data.examples import EXAMPLES
from samplescope_dashboard.your_data.planning import Planning

INTRODUCTION = (
    "Fit a pilot table, then learn how many rows it would take. An upload (CSV, TSV, gzip or "
    "xlsx) is held in memory for this tab alone, and is never part of a link."
)
UPLOAD = "upload"
RESAMPLES = 50
FITTING = html.tag("h2", "Fitting…", "soft")


class YourData:
    """The page's table, its analysis, and the plan that follows."""

    def __init__(self, screen: Screen, link: Link) -> None:
        self._screen, self._link = screen, link
        self._source: Source | None = None
        self._uploaded: tuple[str, Source] | None = None
        self._upload_choices: dict[str, Any] = {}
        self._reading: dict[str, str] = {}
        self._analysis: Analysis | None = None
        self._exported = Exported()
        screen.sources.append(self._exported)
        self._notice, self._link_notice = html.Notice(), html.Notice()
        self._analysing = Latest(screen, self._fail)
        self._choices = Choices(lambda: self._analysing.start(self._analyse))

        self._origin = self._read_link(link)
        self._table = select("Table", self._tables(), self._origin)
        self._table.param.watch(lambda _: self._choose_table(), "value")
        self._decimal = select(
            "Decimal mark of the next upload", {"Detect it": "", "Point": ".", "Comma": ","}, ""
        )
        self._credit, self._report = Markup(), Markup(FITTING)
        self._charts = ChartGallery(screen, 300, "large")
        self._downloads = Bar(
            Button("Estimates (CSV)", partial(self._download, "csv")),
            Button("Whole result (JSON)", partial(self._download, "json")),
            visible=False,
        )
        self._next = Markup()
        result = Box(self._link_notice, self._notice, self._report, self._downloads, self._charts)
        plan = Box(self._next, self._planning.view)
        self._upload = Upload("Upload a table", self._receive, replaces=[result, plan])
        self._opening = Latest(screen, self._upload.fail)
        controls = Box(
            Markup(html.tag("p", INTRODUCTION, "prose")),
            self._upload,
            Slot(self._decimal),
            Slot(self._table),
            self._credit,
            self._choices.view,
        )
        bench = Workbench(controls, result, Box(), Box(), beside=False)
        self.layout = Box(bench, plan)
        self._opening.start(partial(self._open_example, self._origin))

    def _read_link(self, link: Link) -> str:
        origin = link.take("table") or "spending"
        self._linked = {k: text for k in self._choices.keys if (text := link.take(k)) is not None}
        own = [self._choices.switches, self._choices.skeleton]
        keys = ["intercept", "robust", "method", "bins", "missing"]
        link.problems += apply_text(
            own, {k: text for k in keys if (text := link.take(k)) is not None}
        )
        if origin not in EXAMPLES:
            link.problems.append(
                "A link does not carry an uploaded table. Upload it again."
                if origin == UPLOAD
                else f"table must be one of {', '.join(EXAMPLES)}; got {brief(origin)}."
            )
            origin, self._linked = "spending", {}
        self._planning = Planning(self._screen, link.take_rest(), link.changed)
        link.write(lambda: {"table": self._origin} | to_text(own[0]) | to_text(own[1]))
        link.write(
            lambda: {} if self._origin == UPLOAD else self._linked or self._choices.to_text()
        )
        link.write(self._planning.to_text)
        return origin

    def _tables(self) -> dict[str, str]:
        mine = {f"Yours: {self._uploaded[0]}": UPLOAD} if self._uploaded else {}
        return mine | {example.title: name for name, example in EXAMPLES.items()}

    def _choose_table(self) -> None:
        if self._table.value == self._origin:
            return
        if self._table.value == UPLOAD and self._uploaded:
            self._opening.stop()
            self._use(UPLOAD, self._uploaded[1])
        else:
            self._opening.start(partial(self._open_example, self._table.value))

    async def _open_example(self, name: str) -> None:
        source = await self._screen.client.submit(Errand(partial(analysis.open_example, name)))
        await self._screen.draw(partial(self._use, name, source))

    def _receive(self, name: str, data: bytes) -> None:
        async def open_upload() -> None:
            decimal = self._decimal.value or None
            read = partial(analysis.open_upload, data, decimal)
            source = await self._screen.client.submit(Errand(read))
            self._uploaded, self._upload_choices = (name, source), {}
            self._reading = {"decimal": decimal} if decimal else {}
            await self._screen.draw(partial(self._use, UPLOAD, source))

        self._opening.start(open_upload)

    def _use(self, origin: str, source: Source) -> None:
        if self._origin == UPLOAD != origin:
            self._upload_choices = self._choices.values()
        self._origin, self._source = origin, source
        self._upload.done()
        self._report.markup = FITTING
        self._fade()
        self._charts.show({})
        self._table.param.update(options=self._tables(), value=origin)
        size = f"{len(source.table):,} rows and {len(source.table.columns)} columns."
        credit = EXAMPLES[origin].credit if origin in EXAMPLES else ""
        self._credit.markup = html.tag("p", f"{credit} {size}", "hint")
        linked, self._linked = self._linked, {}
        earlier = self._upload_choices if origin == UPLOAD else {}
        self._link_notice.show(*self._choices.offer(source, linked, earlier))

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
                await self._screen.draw(
                    partial(self._show, analysis.with_frequencies(result, resampled))
                )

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
        self._exported.started, self._exported.sentences = True, [result.report]
        self._notice.show()
        self._report.markup, self._report.faded = result.report._repr_html_(), False
        self._charts.show(
            {f"fit {i}": chart for i, chart in enumerate(result.charts.values())},
            300 if result.skeleton is None else 460,
        )

    def _plan(self, result: Analysis, arguments: dict[str, Any]) -> None:
        self._next.markup = html.tag("h2", "How many rows would it take?", "part") + html.tag(
            "p", result.no_plan
        )
        recipe = self._recipe(arguments)
        self._exported.code = "" if result.study else f"{IMPORT}\n{recipe}\nprint(fit)\n"
        if result.study is not None:
            recipe += "\nstudy = fit.study()"
            self._notice.show(*self._planning.show(result.study, result.n, recipe))
            self._link.changed()

    def _recipe(self, arguments: dict[str, Any]) -> str:
        """Return Python that makes `fit` from the table."""
        if self._origin == UPLOAD and self._uploaded:
            table = f"table = {self._uploaded[0]!r}"
            arguments = arguments | self._reading
        else:
            table = (
                "from samplescope_dashboard.your_data.examples import EXAMPLES\n\n"
                f"table = EXAMPLES[{self._origin!r}].load()"
            )
        function = "fit" if self._choices.censored else "learn_skeleton"
        keywords = ", ".join(f"{name}={value!r}" for name, value in arguments.items())
        return f"{table}\nfit = ss.{function}(table, {keywords})"

    def _download(self, kind: str) -> None:
        if (result := self._analysis) is not None:
            content = csv_bytes(result.table) if kind == "csv" else result.details.encode()
            self._screen.save(f"samplescope_fit.{kind}", content)


def build(screen: Screen, link: Link) -> Any:
    """Return the page."""
    return YourData(screen, link).layout
