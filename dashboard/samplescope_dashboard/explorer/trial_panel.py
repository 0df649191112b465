"""One concrete trial at the chosen n, beside the curve that sums up many."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any

from samplescope.experiments.trials import Experiment
from samplescope_dashboard.compute.jobs import Memo
from samplescope_dashboard.compute.ledger import Place
from samplescope_dashboard.explorer.orders import Orders
from samplescope_dashboard.explorer.scene import Scene
from samplescope_dashboard.explorer.view import View
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.bar import Bar, Button
from samplescope_dashboard.ui.chart_gallery import ChartGallery
from samplescope_dashboard.ui.parts import Box, Markup


class TrialPanel(ABC):
    """Has a worker rerun one trial, and shows what comes back."""

    def __init__(
        self, view: View, rerun: Callable[[Experiment, int, int], Any], gallery: ChartGallery
    ) -> None:
        self._rerun, self.gallery = rerun, gallery
        self._shown: tuple[Any, Any] | None = None
        resample = Button("Resample", lambda: setattr(view, "trial", view.trial + 1))
        self._title = Bar(resample, markup=html.tag("h2", "One trial"))
        self.text = Markup()
        self._settings, self._chooser = view, Box()
        self._offered: tuple[list[str], int] | None = None
        self.view = Box(self._title, self._chooser, self.text, gallery)

    @abstractmethod
    def show(self, trial: Any, scene: Scene) -> None:
        """Draw what `rerun` returned."""

    def follow(self, scene: Scene, orders: Orders, meanwhile: str) -> None:
        """Ask for the scene's trial, and show it once it is there."""
        n, number, ledger = scene.view.n, scene.view.trial, scene.ledgers[scene.focus]
        key = "trial", n, number
        self._title.markup = html.tag("h2", f"One trial at n = {n:,}")
        self._offer(scene)
        trial = orders.result(
            key, Memo(Place(ledger, n), key, partial(self._rerun, ledger.experiment, n, number))
        )
        if trial is None:
            self.clear(meanwhile)
        elif self._shown != (trial, scene):
            self._shown = trial, scene
            self.show(trial, scene)

    def _offer(self, scene: Scene) -> None:
        """Show a button for each of several estimators, with the one that is drawn pressed."""
        estimators = scene.study.estimators
        if self._offered == (offered := ([each.key for each in estimators], scene.focus)):
            return
        buttons = [
            Button(each.title, partial(setattr, self._settings, "trial_of", each.key))
            for each in estimators
        ]
        bar = Bar(*buttons, markup=html.tag("p", "Whose trial:", "soft"), css="chooser")
        bar.press_only(buttons[scene.focus])
        self._offered, self._chooser.children = offered, [bar] if len(buttons) > 1 else []

    def clear(self, text: str = "") -> None:
        """Fade the charts, which no longer match the settings."""
        self._shown = None
        self.text.markup = html.tag("p", text, "soft")
        self.gallery.fade()
