"""The first question of the page: what is the study for?"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.bar import Bar, Button
from samplescope_dashboard.ui.parts import Box, Markup


class Goal(NamedTuple):
    """A button's label, what the page then answers, and the metric that measures it."""

    label: str
    about: str
    metric: str = ""

    @property
    def has_a_term(self) -> bool:
        return self.metric in ("detected", "half_width")


LINKS = "links"
GOALS = {
    "detect": Goal(
        "To detect an effect",
        "How many give a good chance of a significant result, if the effect is real?",
        "detected",
    ),
    "precision": Goal(
        "To pin an effect down",
        "How many make its confidence interval as narrow as you need?",
        "half_width",
    ),
    "predict": Goal(
        "To predict",
        "How many rows give a machine-learning model the score that you want? And how many bring a "
        "regression's predicted mean close to the true one, in the response's units?",
        "prediction_error",
    ),
    "tv": Goal(
        "To learn the whole distribution",
        "How many bring every predicted probability close to the truth (TV)? That is often "
        "too few to detect a given effect.",
        "tv",
    ),
    LINKS: Goal(
        "To find links among categories",
        "Which columns depend directly on each other, and how many rows find all those links?",
    ),
}


class Goals(Box):
    """A button for each goal."""

    def __init__(self, chosen: str, on_change: Callable[[], None]) -> None:
        self._on_change = on_change
        self._buttons = {k: Button(g.label, partial(self._press, k)) for k, g in GOALS.items()}
        self._bar, self._about = Bar(*self._buttons.values(), css="chooser"), Markup()
        self.of_a_fit = "detect"
        """The latest goal other than links."""

        self.is_pressed = False
        """Whether the visitor has chosen, so that no guess from a table may overrule it."""

        self.is_linked = False
        """The same for the link's goal, which holds for the first table alone."""

        self._bar.markup = html.tag("h2", "What is the study for?")
        super().__init__(self._bar, self._about, css="field")
        self.choose(chosen)

    def choose(self, key: str) -> None:
        """Show a goal as chosen, and tell nobody."""
        self.chosen = key
        self.of_a_fit = self.of_a_fit if key == LINKS else key
        self._bar.press_only(self._buttons[key])
        self._about.markup = html.tag("p", GOALS[key].about, "hint")

    def _press(self, key: str) -> None:
        self.is_pressed = True
        if key != self.chosen:
            self.choose(key)
            self._on_change()
