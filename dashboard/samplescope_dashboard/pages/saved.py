"""Open a file that `samplescope sweep` or `samplescope plan` has saved."""

from functools import partial
from typing import Any

from samplescope.settings import registry
from samplescope_dashboard.compute.jobs import Errand
from samplescope_dashboard.link import Link
from samplescope_dashboard.sharing.saved_runs import Opened, open_saved
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.charts.gallery import ChartGallery
from samplescope_dashboard.ui.inputs.upload import Upload
from samplescope_dashboard.ui.latest import Latest
from samplescope_dashboard.ui.layout import reading_column
from samplescope_dashboard.ui.parts import Box, Markup
from samplescope_dashboard.ui.screen import Screen

INTRODUCTION = (
    "Open a sweep or a plan that was saved with --out or with path=. Nothing is "
    "simulated again. The file is held in memory for this tab alone, and is never part of a link."
)


def build(screen: Screen, link: Link) -> Any:
    """Return the page."""
    link.bind()
    facts, charts = Markup(), ChartGallery(screen, 380, "large")

    def show(name: str, opened: Opened) -> None:
        exported, drawn = opened
        upload.done()
        facts.markup = html.tag("h2", name) + html.paragraphs(map(str, exported.sentences))
        charts.show(drawn)
        screen.sources = [exported]

    async def read(name: str, data: bytes) -> None:
        errand = Errand(partial(open_saved, name, data, registry.users()))
        opened = await screen.client.submit(errand)
        await screen.draw(partial(show, name, opened))

    result = Box(facts, charts)
    upload = Upload(
        "Open a saved run",
        lambda name, data: opening.start(partial(read, name, data)),
        replaces=[result],
    )
    opening = Latest(screen, upload.fail)
    lead = Markup(html.tag("h1", "Saved runs") + html.paragraphs([INTRODUCTION], "prose"))
    return reading_column(lead, upload, result)
