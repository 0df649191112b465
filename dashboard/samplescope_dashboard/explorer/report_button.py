"""The button that writes a plan up as a report."""

from functools import partial

from samplescope.engine.study import Study
from samplescope.views.view import View
from samplescope_dashboard.compute.inquiries import pursue
from samplescope_dashboard.compute.jobs import Errand
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.bar import Bar, Button
from samplescope_dashboard.ui.latest import Latest
from samplescope_dashboard.ui.screen import Screen

LABEL = "Download a report"
ABOUT = (
    "For a grant or an ethics form: the methods, the assumptions, the curve, and n for other "
    "effects or targets."
)


class ReportButton(Bar):
    """Runs the report's further trials for the settings of the moment, and then saves the file."""

    def __init__(self, screen: Screen, study: Study, view: View) -> None:
        self._screen, self._study, self._view = screen, study, view
        self._button = Button(LABEL, self._press)
        self._work = Latest(screen, partial(self._rest, css="hint notice"))
        super().__init__(self._button, css="report-button")
        self._rest()

    def cancel(self) -> None:
        """Abandon any report that is under way."""
        self._work.stop()
        self._rest()

    def _press(self) -> None:
        if self._button.label != LABEL:
            self.cancel()
            return
        self.change(self._button, label="Cancel the report")
        self._work.start(partial(self._write, self._study.replace(), self._view.replace()))

    async def _write(self, study: Study, view: View) -> None:
        async def count(trials: int) -> None:
            text = html.tag("p", f"Simulating for the report: {trials:,} trials so far.", "hint")
            await self._screen.draw(partial(setattr, self, "markup", text))

        client = self._screen.client
        found = await pursue(client, view.write_up(study), count)
        page = await client.submit(Errand(found.to_html))
        await self._screen.draw(partial(self._deliver, page))

    def _deliver(self, page: str) -> None:
        self._screen.save("samplescope_report.html", page.encode())
        self._rest()

    def _rest(self, text: str = ABOUT, css: str = "hint") -> None:
        self.markup = html.tag("p", text, css)
        self.change(self._button, label=LABEL)
