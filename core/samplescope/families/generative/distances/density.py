"""Log-densities of fixed outputs under several models, with errors that cancel in their ratios."""

import numpy as np
from numpy.random import Generator
from scipy.linalg import solve_triangular

from samplescope.arrays import Array
from samplescope.families.generative.model import Layer, Model
from samplescope.numerics.censored.joint.likelihood import JointLikelihood, block_size
from samplescope.numerics.censored.joint.orthant import log_orthant
from samplescope.numerics.normal import chances, log_cdf_and_slope, log_pdf
from samplescope.numerics.rows import row_sums

POINTS = 8
RARE = 0.5
"""A row expects fewer positive outputs than this when positives count as rare."""


def log_densities(layers: Model, x: Array, y: Array, rng: Generator) -> Array:
    """Return log p(y | x), (layers, rows). The first layer guides the quadrature of all."""
    if not layers[0].relu:
        return np.array([_gaussian(layer, y - layer.mean(x)) for layer in layers])
    if all(layer.is_diagonal for layer in layers):
        return np.array([_independent(layer, layer.mean(x), y) for layer in layers])
    size = block_size(y.shape[1], POINTS)
    return np.hstack(
        [_correlated(layers, x[i : i + size], y[i : i + size], rng) for i in range(0, len(y), size)]
    )


def _gaussian(layer: Layer, residual: Array) -> Array:
    white = solve_triangular(layer.cholesky, residual.T, lower=True, check_finite=False)
    total: Array = log_pdf(white).sum(axis=0) - np.log(layer.cholesky.diagonal()).sum()
    return total


def _independent(layer: Layer, mean: Array, y: Array) -> Array:
    z = (y - mean) / layer.sigma
    terms = log_pdf(z) - np.log(layer.sigma)
    zero = y <= 0
    terms[zero] = log_cdf_and_slope(z[zero])[0]
    total: Array = terms.sum(axis=1)
    return total


def _correlated(layers: Model, x: Array, y: Array, rng: Generator) -> Array:
    guide = layers[0].mean(x) / -layers[0].sigma
    is_silent = (row_sums(y > 0) == 0) & (row_sums(chances(-guide)) < RARE)
    usual, silent = np.flatnonzero(~is_silent), np.flatnonzero(is_silent)
    seen = y.take(usual, axis=0)
    likelihood = JointLikelihood(seen <= 0, guide.take(usual, axis=0), POINTS, rng)
    shifts = rng.random((len(silent), y.shape[1]))
    result = np.empty((len(layers), len(y)))
    for row, layer in zip(result, layers, strict=True):
        mean = layer.mean(x)
        row[usual] = likelihood.value(seen - mean.take(usual, axis=0), layer.covariance)
        row[silent] = _log_silence(mean.take(silent, axis=0), layer.covariance, shifts)
    return result


def _log_silence(mean: Array, covariance: Array, shifts: Array) -> Array:
    """Return log Pr(y = 0) where it is near 0, by adding up the ways for y not to be 0.

    The direct quadrature would miss the rare positives, and they are all that two such models
    differ in. Here output j is the first positive one, and is conditioned on first.
    """
    rows, d = mean.shape
    chance = np.zeros(rows)
    for j in range(d if rows else 0):
        order, signs = [j, *range(j)], np.array([-1.0] + [1.0] * j)
        block = covariance[order][:, order] * signs * signs[:, None]
        upper = mean.T[order] * -signs[:, None]
        chance += np.exp(log_orthant(upper.T, block, shifts[:, : j + 1], POINTS))
    return np.log1p(-np.minimum(chance, 1 - 1e-12))
