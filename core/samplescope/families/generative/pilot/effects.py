"""Average marginal effects, with standard errors by the delta method."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from samplescope.arrays import Array
from samplescope.families.generative.pilot.estimation import Estimates
from samplescope.families.generative.pilot.moments import Clipped
from samplescope.families.generative.pilot.sample import Sample

Quantity = Callable[[Clipped], Array]

# Each quantity, and its derivative in the latent mean.
QUANTITIES: dict[str, tuple[Quantity, Quantity]] = {
    "observed_mean": (Clipped.observed_mean, Clipped.p_uncensored),
    "p_uncensored": (Clipped.p_uncensored, Clipped.p_slope),
}
STEP = 1e-5


def marginal_effects(sample: Sample, estimates: Estimates, on: str, discrete: bool) -> pd.DataFrame:
    """Return each term's effect on a quantity, averaged over the sample's rows."""
    rows = [
        (name, *effect)
        for j, name in enumerate(sample.responses)
        for effect in _effects(sample, estimates, j, on, discrete)
    ]
    return pd.DataFrame(rows, columns=["response", "term", "kind", "effect", "se"])


def _effects(
    sample: Sample, estimates: Estimates, j: int, on: str, discrete: bool
) -> Iterator[tuple[str, str, float, float]]:
    x, terms, (level, slope) = sample.x, sample.design.terms, QUANTITIES[on]
    weights = estimates.coefficients[j] + estimates.runaway[j]
    law = Clipped(
        x @ weights,
        float(np.sqrt(estimates.covariance[j, j])),
        float(sample.lower[j]),
        sample.upper,
    )
    variance = estimates.variance_of(j)

    def average(quantity: Quantity, span: slice, setting: Array) -> Array:
        """Return the mean with some terms set, then its derivatives in the weights and log σ."""
        at = replace(law, mean=law.mean + (setting - x[:, span]) @ weights[span])
        up, down = (quantity(replace(at, mean=at.mean + h * at.sigma)) for h in (STEP, -STEP))
        d_mean = (up - down) / (2 * STEP * at.sigma * len(x))
        d_weights = d_mean @ x
        d_weights[span] = d_mean.sum() * setting
        wide, narrow = (
            quantity(replace(at, sigma=at.sigma * np.exp(h))).mean() for h in (STEP, -STEP)
        )
        return np.concatenate([[(up + down).mean() / 2], d_weights, [(wide - narrow) / (2 * STEP)]])

    factor = average(slope, slice(0), np.empty(0))
    for covariate, span in zip(sample.design.covariates, sample.design.spans, strict=True):
        size = span.stop - span.start
        is_dummy = discrete and (covariate.levels is not None or np.isin(x[:, span], (0, 1)).all())
        base = average(level, span, np.zeros(size)) if is_dummy else factor
        for offset, i in enumerate(range(span.start, span.stop)):
            if not estimates.reported[i]:
                continue
            if is_dummy:
                effect = average(level, span, np.eye(size)[offset]) - base
            else:
                effect = weights[i] * factor
                effect[1 + i] += factor[0]
            se = np.sqrt(max(float(effect[1:] @ variance @ effect[1:]), 0))
            yield terms[i], "change" if is_dummy else "derivative", float(effect[0]), float(se)
