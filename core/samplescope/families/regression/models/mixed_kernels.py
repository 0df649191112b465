"""The compiled parts of a linear mixed model.

A cluster's rows have the covariance σ²V, where V = I + ZΛΛᵀZᵀ and Λ is lower triangular. With the
weights and σ profiled out, the restricted likelihood depends on the rows only through each
cluster's sums Zᵀ[Z X y] (Bates, Mächler, Bolker and Walker, 2015). The cluster is the last index of
every array, so that each step of the algebra is one vectorised loop over all clusters.
"""

import math
from typing import NamedTuple

import numpy as np

from samplescope.families.regression.models.glm_kernels import REDUNDANT
from samplescope.numerics.compiled import Cube, Matrix, Vector, inline, kernel, routine
from samplescope.numerics.elementary import log
from samplescope.numerics.linear import add_multiple, cholesky, dot, invert, solve, total
from samplescope.numerics.newton import maximise, whole_step

STEP = 1e-5  # of the finite differences, relative to θ
FLAT = 1e-7  # the least curvature that the likelihood is taken to have


class Reml(NamedTuple):
    """The data's sums, and room to work in. θ holds Λ's lower triangle, row by row."""

    sums: Cube
    """(q, q + k + 1, clusters): Zᵀ[Z X y]."""

    gram: Matrix
    """[X y]ᵀ[X y]."""

    df: int
    root: Matrix
    """Λ."""

    factor: Matrix
    """The Cholesky factor of [X y]ᵀV⁻¹[X y], at the θ last evaluated."""

    gradient: Vector
    """The likelihood's, there."""

    solved: Cube
    rest: Cube


@kernel
def fit_reml(
    x: Matrix,
    z: Matrix,
    y: Vector,
    opens_cluster: Vector,
    weights: Vector,
    covariance: Matrix,
    variances: Cube,
) -> tuple[float, bool]:
    """Fill in the weights and ΛΛᵀ. Return σ, or 0 if x is deficient, and whether the fit ended.

    `variances` gets the weights' variance, and then its change with each independent error in θ.
    """
    (n, k), q = x.shape, z.shape[1]
    columns, gram, factor = np.empty((k + 1, n)), np.empty((k + 1, k + 1)), np.empty((k + 1, k + 1))
    for i in range(n):
        for j in range(k):
            columns[j, i] = x[i, j]
        columns[k, i] = y[i]
    # Taking least squares' fit off y keeps a large mean from cancelling the residuals' digits.
    _fill_gram(columns, gram)
    if n <= k or not cholesky(gram, k, factor, REDUNDANT):
        return 0.0, False
    solve(factor, k, gram[k], weights)
    for j in range(k):
        add_multiple(columns[k], -weights[j], columns[j])
    _fill_gram(columns, gram)

    clusters, size = int(total(opens_cluster)), len(variances) - 1
    sums, cluster = np.zeros((q, q + k + 1, clusters)), -1
    for i in range(n):
        cluster += int(opens_cluster[i])
        for a in range(q):
            for c in range(q + k + 1):
                sums[a, c, cluster] += z[i, a] * (z[i, c] if c < q else columns[c - q, i])
    solved, rest = np.empty((q, 2 * q + k + 1, clusters)), np.empty(sums.shape)
    reml = Reml(sums, gram, n - k, np.zeros((q, q)), factor, np.empty(size), solved, rest)
    theta = _start(reml)
    converged = maximise(_evaluate, _curvature, whole_step, reml, theta, size, 1e-2)

    _fill_variances(reml, theta, variances)
    for j in range(k - 1, -1, -1):
        for later in range(j + 1, k):
            factor[k, j] -= factor[later, j] * factor[k, later]
        factor[k, j] /= factor[j, j]
        weights[j] += factor[k, j]
    for a in range(q):
        for b in range(q):
            covariance[a, b] = dot(reml.root[a], reml.root[b])
    sigma = float(factor[k, k]) / math.sqrt(n - k)
    return sigma, converged and sigma < math.inf


@kernel
def filter_clusters(
    z: Matrix, opens_cluster: Vector, covariance: Matrix, values: Matrix, whiten: bool
) -> float:
    """Multiply some columns by V's Cholesky factor, or by its inverse. Return log |V|.

    This is Kalman's filter: each row is set against what the cluster's earlier rows predict.
    """
    (n, q), width = z.shape, values.shape[1]
    unknown, effects, gain = np.empty((q, q)), np.empty((q, width)), np.empty(q)
    log_determinant = 0.0
    for i in range(n):
        if opens_cluster[i]:
            for a in range(q):
                for b in range(q):
                    unknown[a, b] = covariance[a, b]
                for c in range(width):
                    effects[a, c] = 0.0
        variance = 1.0
        for a in range(q):
            gain[a] = 0.0
            for b in range(q):
                gain[a] += unknown[a, b] * z[i, b]
            variance += gain[a] * z[i, a]
        sd = math.sqrt(variance)
        log_determinant += log(variance)
        for c in range(width):
            predicted = 0.0
            for a in range(q):
                predicted += z[i, a] * effects[a, c]
            white = (values[i, c] - predicted) / sd if whiten else values[i, c]
            values[i, c] = white if whiten else predicted + sd * white
            for a in range(q):
                effects[a, c] += gain[a] * white / sd
        for a in range(q):
            for b in range(q):
                unknown[a, b] -= gain[a] * gain[b] / variance
    return log_determinant


@routine
def _start(reml: Reml) -> Vector:
    """Return a diagonal Λ, with each entry scaled until its slope has changed sign."""
    theta, slopes = np.zeros(len(reml.gradient)), np.empty(len(reml.gradient))
    q = len(reml.root)
    for a in range(q):
        theta[a * (a + 3) // 2] = 1.0
    for multiple in (6.0, 2.5, 1.6):
        _evaluate(reml, theta, slopes)
        for a in range(q):
            j = a * (a + 3) // 2
            theta[j] *= multiple if slopes[j] > 0 else 1 / multiple
    return theta


@routine
def _evaluate(reml: Reml, theta: Vector, gradient: Vector) -> float:
    """Return the restricted log-likelihood, but for a constant, and fill in its gradient."""
    sums, gram, df, root, factor, last_gradient, solved, rest = reml
    q, width, k = len(root), sums.shape[1], len(gram) - 1
    for a in range(q):
        for b in range(a + 1):
            root[a, b] = theta[a * (a + 1) // 2 + b]
    value = -0.5 * _solve_clusters(sums, root, solved)

    for j in range(k + 1):
        for other in range(j + 1):
            factor[j, other] = gram[j, other]
            for a in range(q):
                factor[j, other] -= dot(solved[a, q + j], solved[a, q + other])
    if not cholesky(factor, k + 1, factor, 0.0):
        return -math.inf
    for j in range(k + 1):
        value -= math.log(factor[j, j]) * (df if j == k else 1)

    # `rest` becomes ZᵀV⁻¹[Z X y], and its part for [X y] is then divided by the factor.
    for a in range(q):
        for c in range(width):
            _set_multiple(rest[a, c], 1.0, sums[a, c])
            for b in range(q):
                _subtract_product(rest[a, c], solved[b, a], solved[b, c])
        for j in range(k + 1):
            for other in range(j):
                add_multiple(rest[a, q + j], -factor[j, other], rest[a, q + other])
            _set_multiple(rest[a, q + j], 1 / factor[j, j], rest[a, q + j])
    for a in range(q):
        row = last_gradient[a * (a + 1) // 2 :][: a + 1]
        row[:] = 0.0
        for b in range(q):
            slope = -total(rest[a, b])
            for j in range(k + 1):
                slope += dot(rest[a, q + j], rest[b, q + j]) * (df if j == k else 1)
            add_multiple(row, slope, root[b])
    _set_multiple(gradient, 1.0, last_gradient)
    return value


@routine
def _solve_clusters(sums: Cube, root: Matrix, solved: Cube) -> float:
    """With LLᵀ = I + ΛᵀZᵀZΛ, fill in L⁻¹ΛᵀZᵀ[Z X y] and then Lᵀ. Return Σ log |V|."""
    q, width, clusters = sums.shape
    for a in range(q):
        for c in range(width):
            _set_multiple(solved[a, c], root[a, a], sums[a, c])
            for b in range(a + 1, q):
                add_multiple(solved[a, c], root[b, a], sums[b, c])
        for b in range(q):
            solved[a, width + b] = 1.0 * (a == b)
            for c in range(b, q):
                add_multiple(solved[a, width + b], root[c, b], solved[a, c])
    log_determinant, scale = 0.0, np.empty(clusters)
    for a in range(q):
        pivot = solved[a, width + a]
        for i in range(clusters):
            scale[i] = log(pivot[i])
        log_determinant += total(scale)
        for i in range(clusters):
            scale[i] = 1 / math.sqrt(pivot[i])
        for c in range(width + q):
            plane = solved[a, c]
            for i in range(clusters):
                plane[i] *= scale[i]
        for b in range(a + 1, q):
            for c in range(width + q):
                _subtract_product(solved[b, c], solved[a, width + b], solved[a, c])
    return log_determinant


@routine
def _curvature(reml: Reml, theta: Vector, information: Matrix) -> None:
    _differences(reml, theta, information, np.empty((len(theta), 0, 0)))


@routine
def _differences(reml: Reml, theta: Vector, information: Matrix, moved: Cube) -> None:
    """Fill in minus the Hessian, made positive definite, and the variance a step along each θ."""
    size, slopes, here = len(theta), np.empty(len(theta)), reml.gradient.copy()
    for j in range(size):
        there = theta.copy()
        there[j] += _step(theta[j])
        _evaluate(reml, there, slopes)
        _fill_variance(reml, moved[j])
        for other in range(size):
            information[j, other] = (here[other] - slopes[other]) / _step(theta[j])
    ridge, factor = FLAT, np.empty((size, size))
    while ridge < math.inf:
        for j in range(size):
            information[j, j] += ridge
        if cholesky(information, size, factor, 0.0):
            return
        ridge *= 4


@routine
def _fill_variances(reml: Reml, theta: Vector, variances: Cube) -> None:
    size, errors = len(theta), variances[1:].reshape(len(theta), -1)
    information, slopes = np.empty((size, size)), np.empty(size)
    _evaluate(reml, theta, slopes)
    _differences(reml, theta, information, variances[1:])
    _evaluate(reml, theta, slopes)
    _fill_variance(reml, variances[0])
    cholesky(information, size, information, 0.0)
    for j in range(size):
        add_multiple(errors[j], -1.0, variances[0].reshape(-1))
        _set_multiple(errors[j], 1 / _step(theta[j]), errors[j])
        for other in range(j):
            add_multiple(errors[j], -information[j, other], errors[other])
        _set_multiple(errors[j], 1 / information[j, j], errors[j])


@routine
def _fill_variance(reml: Reml, variance: Matrix) -> None:
    k = len(reml.gram) - 1
    if len(variance):
        invert(reml.factor[:k], reml.factor[k, k] ** 2 / reml.df, variance)


@routine
def _fill_gram(columns: Matrix, gram: Matrix) -> None:
    for j in range(len(gram)):
        for other in range(j + 1):
            gram[j, other] = dot(columns[j], columns[other])


@inline()
def _step(at: float) -> float:
    return STEP * max(abs(at), 0.1)


@inline()
def _set_multiple(target: Vector, amount: float, source: Vector) -> None:
    for i in range(len(target)):
        target[i] = amount * source[i]


@inline()
def _subtract_product(target: Vector, a: Vector, b: Vector) -> None:
    for i in range(len(target)):
        target[i] -= a[i] * b[i]
