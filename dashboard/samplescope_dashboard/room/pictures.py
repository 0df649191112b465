"""The room's small pictures, which a phone draws with no plotting library."""

import functools
import math
from collections import Counter
from collections.abc import Mapping, Sequence

from samplescope.engine.metric import Metric
from samplescope_dashboard.room.experiment import scatter
from samplescope_dashboard.room.room import Poll, Stage
from samplescope_dashboard.ui.documents import render
from samplescope_dashboard.ui.prose import line_markup

_LEFT, _RIGHT, _MIDDLE, _REACH = 20, 300, 40, 26  # in the strip's own units


def bars(poll: Poll, tallies: Sequence[Counter[str]]) -> str:
    """Return each choice with a bar for each closed round, and once it is given the answer."""
    closed = tallies[:-1] if poll.stage is Stage.VOTING else tallies
    correct = poll.lesson.correct if poll.stage is Stage.ANSWERED else ()
    choices = [
        (
            line_markup(text),
            text in correct,
            [(t[text], t[text] / (t.total() or 1)) for t in closed],
        )
        for text in poll.lesson.choices
    ]
    return render("bars.html", choices=choices)


def strip(scores: Mapping[int, float], own: int, metric: Metric) -> str:
    """Return the class's scores as dots along a line, with one seat's marked."""
    low, high, places = _places(tuple(scores.items()), metric.is_event)
    ends = ("no", "yes") if metric.is_event else (f"{low:.3g}", f"{high:.3g}")
    return render("strip.html", places=places, own=own, ends=ends, label=metric.label)


@functools.lru_cache(maxsize=8)
def _places(
    scores: Sequence[tuple[int, float]], is_event: bool
) -> tuple[float, float, dict[int, tuple[int, int]]]:
    finite = [score for _, score in scores if math.isfinite(score)]
    low, high = min(finite, default=0), max(finite, default=1)
    places = {}
    for seat, score in scores:
        across, up = scatter(seat)
        if is_event:
            share = 0.1 + 0.8 * score + 0.1 * across
        else:
            share = (score - low) / (high - low) if high > low and not math.isnan(score) else 0.5
        x = _LEFT + (_RIGHT - _LEFT) * min(max(share, 0), 1)
        places[seat] = round(x), round(_MIDDLE + _REACH * up)
    return low, high, places
