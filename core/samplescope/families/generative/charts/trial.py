"""One trial of a generative study, in pictures."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import ndtr

from samplescope.arrays import Array
from samplescope.charts import marks
from samplescope.charts.marks import Axis, Chart, Mark, axis_over
from samplescope.engine.seeding import Purpose, rng_at
from samplescope.engine.trials import Experiment, Row
from samplescope.families.generative.distances.between import total_variation
from samplescope.families.generative.model import Layer, LayerData, forward
from samplescope.families.generative.simulation import Simulation
from samplescope.numerics.normal import log_pdf

TRUTH, FIT = marks.GREEN, marks.BLUE
MAX_DOTS = 400


@dataclass(frozen=True, eq=False)
class TrialPictures:
    """A trial's row, and charts of it by name."""

    row: Row
    charts: dict[str, Chart]


def trial_pictures(experiment: Experiment, n: int, trial: int) -> TrialPictures:
    """Rerun one trial of the curve, and draw its last layer."""
    study = experiment.study
    assert isinstance(study, Simulation)
    outcome = experiment.trial(n, trial)[0]
    if outcome.estimate.model is None:
        return TrialPictures(outcome.row, {})
    truth, fit = study.truth[-1], outcome.estimate.model[-1]
    rng = rng_at(experiment.seed, Purpose.DISPLAY, trial)
    x = _telling_input(truth, forward(study.truth[:-1], study.fresh_x(50, rng), rng)[-1])
    charts = {"data": _data(truth, fit, outcome.data[-1])}
    charts["densities"] = _densities(truth, fit, x, rng)
    if truth.outputs > 1:
        charts |= {"pair": _pair(truth, fit, x, rng), "covariance": _covariances(truth, fit)}
    return TrialPictures(outcome.row, charts)


def _telling_input(truth: Layer, candidates: Array) -> Array:
    """Pick the fresh input at which both the zeros and the positives of y show best."""
    distance = np.abs(truth.mean(candidates) / truth.sigma - 0.5)[:, :2].sum(axis=1)
    return candidates[[int(distance.argmin())]]


def _y_name(layer: Layer) -> str:
    return "y" if layer.outputs == 1 else "y₁"


def _data(truth: Layer, fit: Layer, data: LayerData) -> Chart:
    x, y = data.x[:MAX_DOTS], data.y[:MAX_DOTS, 0]
    mean = truth.mean(x)[:, 0]
    varies = bool(np.ptp(mean) > 0)
    position = mean if varies else np.arange(1.0, len(y) + 1)
    order = np.argsort(position)
    # A few huge rows would squash all the others into one spot.
    away = np.abs(position - np.median(position))
    shown = away <= max(6 * np.quantile(away, 0.75), 6 * truth.sigma[0])
    across = axis_over("True mean before noise, w·x" if varies else "Sample", [position[shown]])
    true_y, fitted_y = truth.activate(mean), fit.activate(fit.mean(x)[:, 0])
    path = np.linspace(across.low, across.high, 200) if varies else position
    drawn = [
        marks.Dots(position, y, marks.GREY, "Data", 0.55, size=5),
        marks.Dots(position[order], fitted_y[order], FIT, "Fit at each x", 0.9, marker="x", size=5),
        marks.Line(path, truth.activate(path) if varies else true_y, TRUTH, "Truth"),
    ]
    count = len(data.y)
    title = f"The {count:,} samples" if count > 1 else "The sample"
    if shown.sum() < count:
        title = f"{shown.sum():,} of the {count:,} samples"
    table = pd.DataFrame({"true mean": mean, "y": y, "truth": true_y, "fit": fitted_y})
    return Chart(across, axis_over(_y_name(truth), [y[shown], true_y[shown]]), drawn, title, table)


def _noise_density(layer: Layer, z: Array) -> Array:
    # Normal noise does without SciPy's laws, whose import would hold up the first picture.
    return np.asarray(layer.law.distribution.pdf(z) if layer.law else np.exp(log_pdf(z)))


def _noise_below(layer: Layer, z: float) -> float:
    return float(layer.law.distribution.cdf(z) if layer.law else ndtr(z))


def _densities(truth: Layer, fit: Layer, x: Array, rng: Generator) -> Chart:
    means = [float(layer.mean(x)[0, 0]) for layer in (truth, fit)]
    sigmas = [float(layer.sigma[0]) for layer in (truth, fit)]
    reach = 3.8 * sigmas[0]
    start = min(max(means[0] - reach, truth.lower), max(truth.upper - reach, truth.lower))
    end = min(max(means[0], start) + reach, truth.upper)
    y = np.linspace(start, end, 160)
    forms = list(zip((truth, fit), means, sigmas, strict=True))
    p, q = (_noise_density(layer, (y - m) / s) / s for layer, m, s in forms)
    table = pd.DataFrame({"y": y, "truth": p, "fit": q}).iloc[::8]
    top = 1.3 * max(p.max(), min(q.max(), 3 * p.max()))
    atoms = []
    for limit, side, name in [(truth.lower, -1, "y = 0"), (truth.upper, 1, "y at its top")]:
        if limit in (start, end):
            # An atom is a bar whose area is its probability, so that areas stay probabilities.
            width, place = 0.9 * sigmas[0], 0 if side < 0 else len(y)
            mass = [_noise_below(layer, side * (m - limit) / s) for layer, m, s in forms]
            y = np.insert(y, place, np.sort([limit, limit + side * width] * 2))
            p, q = (
                np.insert(f, place, [0, m / width, m / width, 0])
                for m, f in zip(mass, (p, q), strict=True)
            )
            top = max(top, 1.3 * max(mass) / width)
            atoms.append({"y": f"Pr({name})", "truth": mass[0], "fit": mass[1]})
    texts = [f"{atom['y']}: {atom['truth']:.2f}, fit {atom['fit']:.2f}" for atom in atoms]
    heights = [0.93 * top, 0.82 * top][: len(texts)]
    drawn: list[Mark] = [marks.Text([y[0]] * len(texts), heights, text=texts, align="left")]
    table = pd.DataFrame([*atoms, *table.to_dict("records")])
    tv = total_variation([_first_output(truth)], [_first_output(fit)], x, rng).value
    drawn += [
        marks.Line(y, p, TRUTH, "Truth"),
        marks.Line(y, q, FIT, "Fit", dash="dashed"),
        marks.band(y, np.minimum(p, q), p, marks.ORANGE, 0.75, f"TV here = {tv:.2g}"),
    ]
    title = f"The law of {_y_name(truth)} at one fresh x"
    return Chart(axis_over(_y_name(truth), [y]), Axis("Density", 0, top), drawn, title, table)


def _first_output(layer: Layer) -> Layer:
    return replace(
        layer, weights=layer.weights[:1], bias=layer.bias[:1], covariance=layer.covariance[:1, :1]
    )


def _pair(truth: Layer, fit: Layer, x: Array, rng: Generator) -> Chart:
    inputs = np.repeat(x, 4000, axis=0)
    p, q = (layer.sample(inputs, rng)[:, :2] for layer in (truth, fit))
    drawn: list[Mark] = [
        marks.Dots(p[:300, 0], p[:300, 1], TRUTH, "Truth", 0.5, size=5),
        marks.Dots(q[:300, 0], q[:300, 1], FIT, "Fit", 0.7, marker="x", size=5),
    ]
    across, up = axis_over("y₁", [p[:300, 0]]), axis_over("y₂", [p[:300, 1]], pad=0.1)
    places = {"only y₁ = 0": (True, False), "only y₂ = 0": (False, True), "both 0": (True, True)}
    shares = [[((y == 0) == where).all(axis=1).mean() for where in places.values()] for y in (p, q)]
    table = pd.DataFrame({"where": list(places), "truth": shares[0], "fit": shares[1]})
    if truth.relu:
        lines = [f"{w}: {a:.0%}, fit {b:.0%}" for w, a, b in table.itertuples(index=False)]
        up = Axis(up.label, up.low, up.at(1.35))
        heights = [up.at(0.94 - 0.11 * i) for i in range(3)]
        drawn.append(marks.Text([across.at(0.99)] * 3, heights, text=lines, align="right"))
    return Chart(across, up, drawn, "Draws of two outputs at that x", table)


def _covariances(truth: Layer, fit: Layer) -> Chart:
    d = truth.outputs
    i, j = np.divmod(np.arange(d * d), d)
    gap = max(0.6, d / 8)
    values = np.concatenate([truth.covariance.ravel(), fit.covariance.ravel()])
    x, y = np.concatenate([j, j + d + gap]), -np.tile(i, 2).astype(float)
    shade = np.sqrt(np.minimum(np.abs(values) / truth.covariance.max(), 1)) * 0.7
    names = [
        f"{name}[{a + 1}, {b + 1}]" for name in ("Σ", "Fitted Σ") for a, b in zip(i, j, strict=True)
    ]
    hover = np.array([f"{name} = {value:.3g}" for name, value in zip(names, values, strict=True)])
    signs = [(values >= 0, marks.BLUE, ""), (values < 0, marks.VERMILION, "Negative")]
    drawn: list[Mark] = [
        marks.Tiles(x[part], y[part], color, label, shade=shade[part], hover=list(hover[part]))
        for part, color, label in signs
        if part.any()
    ]
    if d <= 3:
        drawn.append(marks.Text(x, y, text=[f"{value:.2g}" for value in np.round(values, 3)]))
    middle = (d - 1) / 2
    across = Axis("", -0.6, 2 * d + gap - 0.4, ticks={middle: "Σ", middle + d + gap: "Fitted Σ"})
    table = pd.DataFrame(
        {"row": i + 1, "column": j + 1, "truth": values[: d * d], "fit": values[d * d :]}
    )
    return Chart(across, Axis("", 0.4 - d, 0.6, ticks={}), drawn, "Σ beside its estimate", table)
