"""TV between a truth whose noise is not normal and a fit whose noise is.

Both routes average (1 − q/p)₊ under the truth p. That lies in [0, 1] however far off the fit q is.
"""

import numpy as np
from numpy.random import Generator
from scipy.linalg import solve_triangular

from samplescope.arrays import Array
from samplescope.families.generative.density import log_densities
from samplescope.families.generative.model import Layer, Model
from samplescope.families.generative.normal import chances, log_pdf

TEST_ROWS = 8192
MOST_ROWS = 16 * TEST_ROWS
FEWEST_NODES = 8


def tv_by_quadrature(truth: Layer, fit: Layer, x: Array, rng: Generator) -> Array:
    """Return a term for each row of x, whose mean is the TV of a single output."""
    assert truth.law is not None
    x, (nodes, log_p) = x[:MOST_ROWS], truth.law.nodes
    # Many rows share the nodes out between them, so the cost hardly depends on their number.
    turns = min(2 ** max(len(x).bit_length() - 5, 0), len(nodes) // FEWEST_NODES)
    turn = (np.arange(len(x)) + rng.integers(turns)) % turns
    noise, log_p = (each.reshape(-1, turns).take(turn, axis=1) for each in (nodes, log_p))
    (mean_p,), (mean_q,) = truth.mean(x).T, fit.mean(x).T
    (sigma_p,), (sigma_q,) = truth.sigma, fit.sigma
    y = mean_p + sigma_p * noise
    log_ratio = log_pdf((y - mean_q) / sigma_q) + (np.log(sigma_p / sigma_q) - log_p)
    terms: Array = (_excess(log_ratio) * (y > truth.lower)).mean(axis=0)
    if truth.relu:
        zeros = truth.law.distribution.cdf(-mean_p / sigma_p) - chances(-mean_q / sigma_q)
        terms += np.maximum(zeros, 0)
    return terms


def tv_by_sampling(truth: Model, estimate: Model, x: Array, rng: Generator) -> Array:
    """Return a term for each row of x, whose mean is the joint TV of all outputs."""
    log_ratio = np.zeros(len(x))
    for p, q in zip(truth, estimate, strict=True):
        y = p.sample(x, rng)
        log_ratio += log_densities([q], x, y, rng)[0] - _log_density(p, x, y)
        x = y
    return _excess(log_ratio)


def _excess(log_ratio: Array) -> Array:
    return -np.expm1(np.minimum(log_ratio, 0))


def _log_density(layer: Layer, x: Array, y: Array) -> Array:
    """Return log p(y | x). Under ReLU the outputs must be independent."""
    assert layer.law is not None
    law, residual = layer.law.distribution, y - layer.mean(x)
    white = solve_triangular(layer.cholesky, residual.T, lower=True, check_finite=False).T
    terms = law.logpdf(white) - np.log(layer.cholesky.diagonal())
    zero = y <= layer.lower
    with np.errstate(divide="ignore"):
        terms[zero] = np.log(law.cdf(white[zero]))
    total: Array = terms.sum(axis=1)
    return total
