"""TV between a truth whose noise is not normal and a fit whose noise is.

Both routes average (1 − q/p)₊ under the truth p. That lies in [0, 1] however far off the fit q is.
"""

import math

import numpy as np
from numpy.random import Generator
from scipy.linalg import solve_triangular

from samplescope.arrays import Array
from samplescope.families.generative.distances.density import log_densities
from samplescope.families.generative.model import Layer, Model
from samplescope.numerics.compiled import Matrix, Vector, kernel, packed
from samplescope.numerics.elementary import exp
from samplescope.numerics.normal import LOG_ROOT_TWO_PI, chances

TEST_ROWS = 8192
MOST_ROWS = 16 * TEST_ROWS
FEWEST_NODES = 8


def tv_by_quadrature(truth: Layer, fit: Layer, x: Array, rng: Generator) -> Array:
    """Return a term for each row of x, whose mean is the TV of a single output."""
    assert truth.law is not None
    x, (nodes, log_p) = x[:MOST_ROWS], truth.law.nodes
    # Many rows share the nodes out between them, so the cost hardly depends on their number.
    turns = min(2 ** max(len(x).bit_length() - 5, 0), len(nodes) // FEWEST_NODES)
    shift = rng.integers(turns)
    noise, log_p = (np.roll(each.reshape(-1, turns), shift, axis=1) for each in (nodes, log_p))
    (mean_p,), (mean_q,) = packed(truth.mean(x).T), packed(fit.mean(x).T)
    (sigma_p,), (sigma_q,), terms = truth.sigma, fit.sigma, np.zeros(len(x))
    add_excess(mean_p, sigma_p, mean_q, sigma_q, truth.lower, noise, log_p, terms)
    if truth.relu:
        zeros = truth.law.share_below(-mean_p / sigma_p) - chances(-mean_q / sigma_q)
        terms += np.maximum(zeros, 0)
    return terms


@kernel
def add_excess(
    mean_p: Vector,
    sigma_p: float,
    mean_q: Vector,
    sigma_q: float,
    lower: float,
    noise: Matrix,
    log_p: Matrix,
    terms: Vector,
) -> None:
    """Add each row's mean of (1 − q/p)₊ over one column of nodes. Rows take the columns in turn."""
    count, turns = noise.shape
    constant, unit, share = math.log(sigma_p / sigma_q) - LOG_ROOT_TWO_PI, 1 / sigma_q, 1 / count
    for start in range(0, len(terms), turns):
        p, q, total = mean_p[start:], mean_q[start:], terms[start : start + turns]
        for j in range(count):
            for i in range(len(total)):
                y = p[i] + sigma_p * noise[j, i]
                z = (y - q[i]) * unit
                log_ratio = constant - log_p[j, i] - 0.5 * z * z
                ratio = 1.0 if log_ratio > 0 else exp(log_ratio)
                total[i] += (1 - ratio) * share * (y > lower)


def tv_by_sampling(truth: Model, estimate: Model, x: Array, rng: Generator) -> Array:
    """Return a term for each row of x, whose mean is the joint TV of all outputs."""
    log_ratio = np.zeros(len(x))
    for p, q in zip(truth, estimate, strict=True):
        y = p.sample(x, rng)
        log_ratio += log_densities([q], x, y, rng)[0] - _log_density(p, x, y)
        x = y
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
