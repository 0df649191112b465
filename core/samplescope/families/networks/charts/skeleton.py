"""A table's skeleton: how stable each edge is, and which edges a plan covers."""

from dataclasses import replace

import numpy as np
import pandas as pd

from samplescope.arrays import Mask
from samplescope.charts.marks import BLUE, GREY, VERMILION, Chart, Dots, Line, Mark
from samplescope.families.networks.charts.graph import graph_chart, positions, segments
from samplescope.families.networks.skeleton import Skeleton

# The shares of resamples from and below which an edge is drawn in each way.
STABILITIES = [
    (0.9, np.inf, "Found again in 90% or more", BLUE, 4.0),
    (0.5, 0.9, "In 50% to 90%", BLUE, 1.5),
    (0.0, 0.5, "In under 50%", VERMILION, 1.5),
]


def skeleton_chart(found: Skeleton, resampled: Mask | None = None) -> Chart:
    """Draw the edges, dashed where the network of `found.study()` lacks them.

    `resampled` holds the edges learned from each bootstrap resample, if there are any yet.
    """
    edges, planned, names = found.structure.edges, found.dag | found.dag.T, found.data.names
    share = np.zeros(edges.shape) if resampled is None else resampled.mean(axis=0)
    kinds = [(0.0, np.inf, "An edge", BLUE, 2.0)] if resampled is None else STABILITIES
    places = positions(edges)
    marks: list[Mark] = []
    for low, high, label, color, width in kinds:
        alike = edges & (share >= low) & (share < high)
        if (solid := alike & planned).any():
            marks.append(Line(*segments(places, solid), color, label, width=width))
        if (dashed := alike & ~planned).any():
            label += ", not in the plan"
            marks.append(Line(*segments(places, dashed), color, label, dash="dashed", width=width))

    one, other = np.nonzero(np.triu(edges if resampled is None else edges | (share > 0)))
    table = pd.DataFrame({"one": np.take(names, one), "other": np.take(names, other)})
    table["in_plan"] = planned[one, other]
    if resampled is not None:
        drawn = edges[one, other]
        table = table.assign(found=drawn, frequency=share[one, other], resamples=len(resampled))
        hover = [
            f"{row.one} — {row.other}: {row.frequency:.0%} of {len(resampled)} resamples"
            for row in table[drawn].itertuples()
        ]
        x, y = ((places[one] + places[other]) / 2)[drawn].T
        marks.append(Dots(x, y, GREY, alpha=0.0, size=12, hover=hover))
        table = table.sort_values("frequency", ascending=False, kind="stable", ignore_index=True)
    return replace(graph_chart(names, places, marks), table=table)
