"""Theory curves: TV as a function of n."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy.special import wrightomega

from samplescope.arrays import Array
from samplescope.families.generative.distances.tilting import TiltedLayer
from samplescope.families.generative.model import Layer, LayerData
from samplescope.numerics.censored.joint.fit import Coordinates
from samplescope.numerics.censored.joint.likelihood import JointLikelihood, block_size
from samplescope.numerics.censored.joint.problem import Parameters, whitener
from samplescope.numerics.normal import log_cdf_and_slope

POINTS = 32


def theorem_epsilon(n: Array, size: float, log_argument: float, constant: float) -> Array:
    """Solve the theorem's n = C (D/ε²) log(A/ε) for ε, given D, A and C."""
    twice_log = wrightomega(np.log(2 * log_argument**2 * n / (constant * size)))
    epsilon: Array = log_argument * np.exp(-twice_log / 2)
    return epsilon


def prediction_constant(
    truth: Sequence[Layer], forms: Sequence[LayerData], x: Array, rng: Generator
) -> float:
    """Return c = E√(sᵀI⁻¹s) / √(2π), where s is a row's score; mean TV tends to c/√n.

    `forms` say which parameters each layer's fit estimates. The expectation is over the rows of
    x and outputs drawn for them, with rare positives oversampled.
    """
    weight, layers = np.ones(len(x)), []
    for layer, form in zip(truth, forms, strict=True):
        tilted = TiltedLayer(layer, x, 1 / len(truth))
        y = tilted.sample(rng)
        weight /= tilted.tilt(y)
        layers.append((layer, replace(form, x=x, y=y)))
        x = y
    # Different layers' scores are uncorrelated, as are those of independent outputs.
    squares = np.zeros(len(weight))
    for layer, data in layers:
        if data.full_covariance and layer.outputs > 1:
            squares += _leverage(_joint_scores(layer, data, rng), weight)
        else:
            for scores in _scalar_scores(layer, data):
                squares += _leverage([scores].copy, weight)
    return float(np.average(np.sqrt(squares), weights=weight) / np.sqrt(2 * np.pi))


def _leverage(blocks: Callable[[], Iterable[Array]], weight: Array) -> Array:
    """Return sᵀI⁻¹s for each row, reading the scores twice so as never to hold them all."""
    information, start = np.zeros(()), 0
    for scores in blocks():
        information = information + (scores.T * weight[start : start + len(scores)]) @ scores
        start += len(scores)
    inverse = np.linalg.pinv(information / weight.sum(), rtol=1e-12, hermitian=True)
    squares = [np.einsum("in,in->n", inverse @ scores.T, scores.T) for scores in blocks()]
    return np.asarray(np.maximum(np.concatenate(squares), 0))


def _scalar_scores(layer: Layer, data: LayerData) -> Iterator[Array]:
    """Yield each output's scores in w/σ and, unless it is known, log σ."""
    # NumPy is slow along a short axis, so the rows run along the last one.
    design = whitener(data.design).T @ data.design.T
    estimated = data.known_covariance is None
    for y, mean, sigma in zip(data.y.T, layer.mean(data.x).T, layer.sigma, strict=True):
        exact = (y > layer.lower) & (y < layer.upper)
        stretch = np.where(y >= layer.upper, -1.0, 1.0) / sigma
        z = (y - mean) * stretch
        slope = np.where(exact, -z, log_cdf_and_slope(z)[1])  # of a row's log-likelihood, in z
        scores = np.empty((len(design) + estimated, len(y)))
        np.multiply(design, sigma * (-stretch * slope), out=scores[: len(design)])
        scores[len(design) :] = -slope * z - exact
        yield scores.T


def _joint_scores(layer: Layer, data: LayerData, rng: Generator) -> Callable[[], Iterator[Array]]:
    design = data.design @ whitener(data.design)
    base = Parameters(np.zeros((layer.outputs, design.shape[1])), layer.covariance)
    coordinates = Coordinates(base, fix_covariance=data.known_covariance is not None)
    mean, size = layer.mean(data.x), block_size(layer.outputs, POINTS)
    parts = [slice(i, i + size) for i in range(0, len(mean), size)]
    zero, guide = (data.y <= 0) & layer.relu, -mean / layer.sigma
    likelihoods = [JointLikelihood(zero[part], guide[part], POINTS, rng) for part in parts]

    def blocks() -> Iterator[Array]:
        for part, likelihood in zip(parts, likelihoods, strict=True):
            scores = likelihood.scores(data.y[part] - mean[part], layer.covariance)
            yield coordinates.row_scores(design[part], scores)

    return blocks
