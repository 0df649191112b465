"""The figures of Jalal, Kang, Uppal, Ramchandran and Price (2023), as presets."""

import math
from collections.abc import Callable
from concurrent.futures import Executor
from typing import Any

import numpy as np
import pandas as pd

from samplescope.charts.figure import Figure, Measure, Plot, Series
from samplescope.charts.marks import Chart
from samplescope.families.generative.study import GenerativeStudy
from samplescope.planning.sweeps.sweep import sweep

QUICK_TRIALS = 20


def _whole(spacing: Callable[..., Any], low: int, high: int, count: int) -> list[int]:
    return [round(value) for value in spacing(low, high, count)]


def _against_baseline(n: int) -> list[Series]:
    study = GenerativeStudy(d=3, x_distribution="constant")
    truncated = study.replace(estimators=["truncated"])
    return [Series("Maximum likelihood", study, n), Series("Truncated", truncated, n)]


FIGURES = {
    "2a": Figure(
        "Figure 2a: TV against n",
        "One output. TV falls as 1/√n for normal and Laplace x alike, and four times the inputs "
        "cost a little under twice the error.",
        "n",
        _whole(np.geomspace, 100, 100_000, 10),
        [
            Series(f"k = {k}, {law.title()} x", GenerativeStudy(k=k, x_distribution=law))
            for k in (5, 20)
            for law in ("normal", "laplace")
        ],
        trials=2000,
    ),
    "2b": Figure(
        "Figure 2b: TV against k",
        "One output, normal x. At a fixed n, TV grows about as √k, so the n needed grows as k.",
        "k",
        _whole(np.linspace, 5, 80, 10),
        [Series(f"n = {n:,}", GenerativeStudy(), n) for n in (1000, 10_000)],
        trials=2000,
    ),
    "3a": Figure(
        "Figure 3a: against the signal",
        "Three outputs, constant x, Σ = I, n = 10,000. As the signal falls, nearly every output "
        "is 0: the parameters cannot be learned, yet maximum likelihood keeps TV small. The "
        "truncated fit ignores how many zeros there are, and pays for it. Where most trials have "
        "an output that is never positive, the median parameter error is infinite and not drawn.",
        "signal",
        range(-5, 6),
        _against_baseline(10_000),
        [
            Plot("Mean TV", [Measure("tv")]),
            Plot("Median parameter error", [Measure("parameter_error")], median=True),
        ],
    ),
    "3b": Figure(
        "Figure 3b: TV against κ",
        "Three outputs, constant x, signal 1, n = 5,000, diagonal Σ. Maximum likelihood barely "
        "feels the condition number.",
        "kappa",
        (1, 2, 5, 10, 25, 50, 125, 250, 625),
        _against_baseline(5000),
        [Plot("Mean TV", [Measure("tv")], log=False)],
    ),
    "4a": Figure(
        "Figure 4a: against d",
        "Constant x, Σ = I, n = 5,000, diagonal fit. The paper plots Pinsker's bound; TV itself "
        "is drawn below it. Both grow as √d.",
        "d",
        range(5, 21, 3),
        [Series("", GenerativeStudy(x_distribution="constant"), 5000)],
        [
            Plot(
                "Mean over trials",
                [
                    Measure("kl", "Pinsker's bound √(KL/2)", lambda row: math.sqrt(row["kl"] / 2)),
                    Measure("tv", "TV"),
                ],
                log=False,
            )
        ],
        trials=2000,
    ),
    "4b": Figure(
        "Figure 4b: three laws of x",
        "One output, k = 5. The mixture is easier than the others, with no trial dropped: its "
        "far-out rows pin the weights down.",
        "n",
        _whole(np.geomspace, 100, 10_000, 10),
        [
            Series(f"{law.title()} x", GenerativeStudy(x_distribution=law))
            for law in ("normal", "laplace", "mixture")
        ],
        trials=2500,
    ),
}


def reproduce(
    figure: Figure, trials: int, seed: int = 0, executor: Executor | None = None
) -> tuple[list[Chart], pd.DataFrame]:
    """Simulate a figure, and return its charts and every trial's row."""
    tables = []
    for series in figure.series:
        axes: dict[str, Any] = {"n": series.n} | {figure.x: figure.xs}
        result = sweep(
            series.study,
            trials=trials,
            seed=seed,
            metrics=figure.metrics,
            executor=executor,
            **axes,
        )
        tables.append(result.rows.assign(series=series.label))
    rows: list[Any] = [
        {x: group.to_dict("records") for x, group in table.groupby(figure.x)} for table in tables
    ]
    return figure.charts(rows), pd.concat(tables, ignore_index=True)
