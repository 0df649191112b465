"""One concrete trial at the chosen n, beside the curve that sums up many."""

from collections.abc import Callable
from functools import partial

from samplescope.charts.generative_trial import TrialPictures
from samplescope.experiments.trials import Experiment, Row
from samplescope_dashboard.compute.jobs import Memo
from samplescope_dashboard.explorer.scene import Scene
from samplescope_dashboard.explorer.tracks import Orders
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.chart_gallery import ChartGallery
from samplescope_dashboard.ui.layout import button, row, stack


class TrialPanel:
    """Shows the charts that `pictures` draws of a trial, on a worker."""

    def __init__(
        self,
        pictures: Callable[[Experiment, int, int], TrialPictures],
        caption: Callable[[Row], str],
        resample: Callable[[], None],
        gallery: ChartGallery,
    ) -> None:
        self._pictures, self._caption, self._gallery = pictures, caption, gallery
        self._shown: TrialPictures | None = None
        self._title = html.pane(html.tag("h2", "One trial"), styles={"flex": "1 1 8em"})
        self._text = html.pane()
        header = row(self._title, button("Resample", resample, "casino"))
        self.view = stack(header, self._text, gallery.view)

    def follow(self, scene: Scene, orders: Orders, meanwhile: str) -> None:
        """Ask for the scene's trial, and show it once it is there."""
        n, number, ledger = scene.view.n, scene.view.trial, scene.ledger
        key = "trial", n, number
        draw = partial(self._pictures, ledger.experiment, n, number)
        self._title.object = html.tag("h2", f"One trial at n = {n:,}")
        pictures = orders.result(key, Memo(ledger, key, draw, n))
        if pictures is None:
            self.clear(meanwhile)
        elif pictures is not self._shown:
            self._show(pictures)

    def clear(self, text: str = "") -> None:
        """Fade the charts, which no longer match the settings."""
        self._shown = None
        self._text.object = html.tag("p", text, "soft")
        self._gallery.fade()

    def _show(self, pictures: TrialPictures) -> None:
        self._shown = pictures
        self._text.object = html.tag("p", self._caption(pictures.row), "facts")
        self._gallery.show(pictures.charts)
