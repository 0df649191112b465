"""A short cut through the commonest trial: one output, maximum likelihood, and TV alone.

At small n, wrapping the numbers in layers, data and estimates costs more than computing them. This
calls the same kernels on the same draws without the wrapping, so its rows are equal to the bit.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from samplescope.arrays import Array
from samplescope.engine.seeding import Purpose, trial_rng
from samplescope.engine.study import Shortcut
from samplescope.families.generative.model import Layer, LayerData
from samplescope.numerics.censored.exact_tv import mean_tv
from samplescope.numerics.censored.scalar_kernel import fit_censored
from samplescope.numerics.compiled import packed
from samplescope.numerics.draws.ziggurat import standard_normal
from samplescope.numerics.rows import respond


def scalar_trial(
    truth: Layer, form: LayerData, sample_x: Callable[[int, Generator], Array], test_rows: int
) -> Shortcut:
    """Return the short cut. It leaves every fit that fails to the long way."""
    (weights, bias, sigma), lower, upper = truth.single, truth.lower, truth.upper
    intercept, known = form.intercept, form.known_covariance is not None
    terms = np.empty(0)

    def run(seed: int, n: int, trial: int) -> dict[str, float] | None:
        data_rng, score_rng = (trial_rng(seed, p, n, trial) for p in (Purpose.DATA, Purpose.SCORE))
        x, y = sample_x(n, data_rng), standard_normal(data_rng, n, 1)
        respond(x, weights, bias, sigma, lower, upper, y)
        design = packed(np.column_stack([np.ones(n), x])) if intercept else x
        fit = np.empty(design.shape[1])
        y = y.ravel()
        fit_sigma, converged = fit_censored(design, y, y, lower, upper, fit, sigma, known, True)
        if not converged:
            return None
        score_rng.bit_generator.random_raw(2)  # the other metrics' seeds
        fresh = sample_x(test_rows, score_rng)
        fitted: tuple[Array, float, float]
        fitted = (fit[1:], fit.item(0), fit_sigma) if intercept else (fit, 0.0, fit_sigma)
        tv, se = mean_tv(fresh, weights, bias, sigma, *fitted, lower, upper, terms)
        return {"tv": tv, "tv_se": se}

    return lambda seed, n, trials: (run(seed, n, trial) for trial in trials)
