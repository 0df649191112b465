"""The step at the heart of the proof: a model far from the truth in TV has a low likelihood."""

from dataclasses import replace

import numpy as np
import pandas as pd

from samplescope.charts.marks import BLUE, GREEN, GREY, ORANGE, VERMILION, Axis, Chart, Dots, Line
from samplescope.engine.seeding import Purpose, rng_at
from samplescope.engine.trials import Experiment
from samplescope.families.generative.distances.between import kl_divergence, total_variation
from samplescope.families.generative.distances.density import log_densities
from samplescope.families.generative.simulation import Simulation

MODELS = 120
MAX_TV = 0.4


def likelihood_ratio_chart(experiment: Experiment, n: int, trial: int) -> Chart:
    """Draw models around a one-layer truth by their TV and their log-likelihood ratio."""
    study = experiment.study
    assert isinstance(study, Simulation)
    outcome = experiment.trial(n, trial)[0]
    (truth,), (data,) = study.truth, outcome.data
    rng = rng_at(experiment.seed, Purpose.DISPLAY, trial)
    fresh = study.sample_x(2000, rng)

    # Each model's weights move far enough to shift a typical mean by up to about σ.
    models = []
    for size in np.linspace(0.01, 1, MODELS):
        move = rng.standard_normal(truth.weights.shape)
        move *= size * truth.sigma[0] / (np.quantile(np.abs(fresh @ move.T), 0.9) + 1e-9) * 2
        noise = truth.covariance * np.exp(0.4 * size * rng.standard_normal())
        models.append(replace(truth, weights=truth.weights + move, covariance=noise))
    models += outcome.estimate.model or []
    totals = log_densities([truth, *models], data.x, data.y, rng).mean(axis=1)
    table = pd.DataFrame(
        {
            "tv": [total_variation([truth], [model], fresh, rng).value for model in models],
            "observed": totals[1:] - totals[0],
            "expected": [-kl_divergence([truth], [model], fresh, rng).value for model in models],
            "is_fit": np.arange(len(models)) >= MODELS,
        }
    )
    around, fit = table[:MODELS], table[MODELS:]
    across = Axis("TV from the truth, ε", -0.01, max([MAX_TV, *(1.05 * fit["tv"])]))
    up = Axis("Log-likelihood ratio per sample", -0.6, max([0.1, *(1.2 * fit["observed"])]))
    tv = np.linspace(0, across.high, 50)
    marks = [
        Line(tv, 0 * tv, GREY, width=1),
        Dots(around["tv"], around["observed"], BLUE, f"Observed on {n:,} samples", 0.8, size=6),
        Dots(around["tv"], around["expected"], GREEN, "Expected (−KL)", marker="x", size=5),
        Line(tv, -2 * tv**2, GREEN, "−2ε²: bounds the expected ratio", dash="dashed"),
        Line(tv, -(tv**2) / 4, ORANGE, "−ε²/4: bounds the observed one, once n ≳ 1/ε²"),
        Dots(fit["tv"], fit["observed"], VERMILION, "The fit", marker="diamond", size=16),
    ]
    return Chart(across, up, marks, "", table)
