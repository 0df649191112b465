"""Theory curves, in looks that keep them apart from simulation and from each other."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from samplescope.charts.marks import GREEN, GREY, ORANGE, PURPLE, VERMILION, Dash, Line, Mark, band
from samplescope.engine.pilot import FromPilot
from samplescope.engine.study import Study

_STYLES: dict[str, tuple[str, Dash]] = {
    "rate": (ORANGE, "solid"),
    "prediction": (GREEN, "dashed"),
    "exact": (GREEN, "solid"),
    "floor": (VERMILION, "dashed"),
    "ceiling": (PURPLE, "dashdot"),
    "theorem": (VERMILION, "dashdot"),
    "bound": (GREY, "dashdot"),
}


def curves_for(study: Study | type[Study], metric: str) -> list[str]:
    """Return the names of the theory curves that go with a metric."""
    return [name for name, curve in study.theory_curves.items() if metric in curve.metrics]


def theory_lines(
    study: Study,
    x: ArrayLike,
    curves: Mapping[str, ArrayLike],
    labels: Mapping[str, str] | None = None,
) -> list[Mark]:
    """Draw each theory curve that applies, with its usual label unless another is given."""
    lines: list[Mark] = []
    for name, y in curves.items():
        curve = study.theory_curves[name]
        color, dash = _STYLES[curve.kind]
        if np.isfinite(np.asarray(y, dtype=float)).any():
            label = (labels or {}).get(name, curve.label)
            lines += [band(x, 0, y, color, 0.13, label)] if curve.kind == "floor" else []
            lines.append(Line(x, y, color, label, dash=dash))
    return lines


def pilot_line(study: FromPilot, low: float, high: float) -> Line:
    """Return an upright line at the pilot's own n."""
    n, unit = study.pilot.n, study.sampling_unit.name
    return Line([n, n], [low, high], PURPLE, f"The {n:,} {unit} in hand", 0.6, width=5)
