"""Draw a graph so that every label can be read."""

from collections.abc import Sequence

import numpy as np

from samplescope.arrays import Array, Mask
from samplescope.charts.marks import GREY, Axis, Chart, Dots, Mark, Text

MAX_LABELLED = 60


def positions(skeleton: Mask) -> Array:
    """Place the nodes in the unit square, neighbours close and no two labels overlapping."""
    import networkx as nx  # late, since no trial needs it

    size = len(skeleton)
    hops = nx.floyd_warshall_numpy(nx.from_numpy_array(skeleton.astype(int)))
    hops[np.isinf(hops)] = hops[np.isfinite(hops)].max() + 1  # keeps loose parts near
    distances = {i: dict(enumerate(row)) for i, row in enumerate(hops)}
    layout = nx.kamada_kawai_layout(nx.empty_graph(size), distances)
    places = np.array([layout[i] for i in range(size)])
    places -= places.mean(axis=0)
    places = places @ np.linalg.svd(places)[2][::-1].T  # the long way runs down the page
    places = (places - places.min(axis=0)) / np.maximum(np.ptp(places, axis=0), 1e-6)
    room = np.array([0.2, 0.075]) * min(1, np.sqrt(40 / size))
    for _ in range(150 if size <= MAX_LABELLED else 0):
        apart = (places[:, None] - places[None]) / room
        distance = np.linalg.norm(apart, axis=2, keepdims=True) + 1e-9
        push = (apart / distance * np.maximum(1 - distance, 0)).sum(axis=1)
        places = (places + room * 0.3 * push).clip(0, 1)
    return np.asarray(places)


def segments(places: Array, edges: Mask) -> tuple[Array, Array]:
    """Return x and y of a line through each edge, broken between edges."""
    ends = places[np.argwhere(np.triu(edges))]
    broken = np.concatenate([ends, np.full((len(ends), 1, 2), np.nan)], axis=1).reshape(-1, 2)
    return broken[:, 0], broken[:, 1]


def graph_chart(names: Sequence[str], places: Array, edge_marks: Sequence[Mark]) -> Chart:
    """Return the nodes and their names over some edges."""
    x, y = places.T
    is_labelled = len(names) <= MAX_LABELLED
    marks = [*edge_marks, Dots(x, y, GREY, size=9 if is_labelled else 4, hover=names)]
    if is_labelled:
        marks.append(Text(x, y, text=[short(name) for name in names], offset=(0, 12)))
    return Chart(Axis("", -0.14, 1.14, ticks={}), Axis("", -0.04, 1.08, ticks={}), marks)


def short(name: str) -> str:
    """Cut a name to what fits beside a node."""
    return name if len(name) <= 14 else name[:13] + "…"
