"""How theory curves look, and the words that keep them apart from simulation."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from samplescope.charts.marks import GREEN, GREY, ORANGE, PURPLE, VERMILION, Dash, Line, Mark

STYLES: dict[str, tuple[str, str, Dash]] = {
    "rate": ("Rate (no constant)", ORANGE, "solid"),
    "prediction": ("Prediction c/√n (asymptotic)", GREEN, "dashed"),
    "ceiling": ("Ceiling √(p/2πn) (asymptotic)", PURPLE, "dashdot"),
    "theorem": ("Theorem", VERMILION, "dashdot"),
    "pinsker": ("Pinsker √(p/2n) (in-sample)", GREY, "dashdot"),
}


def theory_lines(
    x: ArrayLike, curves: Mapping[str, ArrayLike], labels: Mapping[str, str] | None = None
) -> list[Mark]:
    """Draw each theory curve that applies, with its usual label unless another is given."""
    lines: list[Mark] = []
    for name, y in curves.items():
        label, color, dash = STYLES[name]
        if np.isfinite(np.asarray(y, dtype=float)).any():
            lines.append(Line(x, y, color, (labels or {}).get(name, label), dash=dash))
    return lines
