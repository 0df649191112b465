"""The true layers that a generative study's settings describe, and settings that clash."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from samplescope.engine.seeding import Purpose, rng_at
from samplescope.families.generative.covariance import spread_covariance
from samplescope.families.generative.model import Layer, Model
from samplescope.families.generative.settings import GenerativeSettings
from samplescope.numerics.draws.covariates import Constant

MAX_GROWTH = 1e8


def draw_truth(study: GenerativeSettings) -> Model:
    """Return the true layers. Equal settings give equal ones."""
    layers = []
    for depth, (k, d) in enumerate(pairwise(study.widths)):
        weights = np.full((d, k), study.signal)
        if study.true_weights:
            weights = np.array(study.true_weights)
        elif study.weights == "random" or study.layers > 1:
            rng = rng_at(study.truth_seed, Purpose.TRUTH, depth, 0)
            weights *= rng.standard_normal((d, k)) / np.sqrt(k)
        bias = np.full(d, study.bias)
        if depth == 0 and isinstance(study.x_distribution, Constant):
            # x = 1 is an intercept already, and a second one could not be told from it.
            weights, bias = weights + study.bias, np.zeros(d)
        full = study.covariance == "full"
        rotate = rng_at(study.truth_seed, Purpose.TRUTH, depth, 1) if full else None
        usual = spread_covariance(d, study.kappa, study.sigma, rotate)
        covariance, relu = np.array(study.true_covariance or usual), study.activation == "relu"
        law = study.noise_law if study.has_wrong_noise else None
        layers.append(Layer(weights, bias, covariance, relu, law=law))
    return layers


def faults(study: GenerativeSettings, truth: Model) -> Iterator[str]:
    """Yield what is wrong with the settings together."""
    weights, covariance = study.true_weights, study.true_covariance
    constant = isinstance(study.x_distribution, Constant)
    if study.layers > 1 and (weights or covariance):
        name = "true_weights" if weights else "true_covariance"
        yield f"{name} describes a single layer. Set layers to 1, or leave it out."
    if constant and weights and study.k > 1:
        yield (
            f"Constant x is a single input, but true_weights has {study.k} columns. Give one "
            "column, or choose another law of x."
        )
    if constant and study.has_other_test_x and study.bias:
        yield (
            "With constant x the bias cannot be told from the weight, so test_x cannot be "
            "scored. Set bias to 0, or choose another law of x."
        )
    if covariance and study.covariance == "diagonal" and not truth[0].is_diagonal:
        yield "true_covariance has correlations, so set covariance to full to fit them."
    joint = study.covariance == "full" and max(study.widths[1:]) > 1
    if study.has_wrong_noise and joint and study.activation == "relu":
        yield (
            f"noise_law {study.noise_law.key} cannot be scored with both full covariance and "
            "ReLU, since the chance of several zeros at once is not known. Use diagonal "
            "covariance, or the linear activation."
        )
    signal = np.abs(weights).max() if weights else abs(study.signal) ** study.layers
    if signal / (truth[0].sigma.min() if covariance else study.sigma) > MAX_GROWTH:
        yield (
            f"{'The largest weight' if weights else '|signal| ** layers'} / sigma must be at "
            f"most {MAX_GROWTH:g}, or the noise is lost to rounding. Lower the "
            f"{'weights' if weights else 'signal or the number of layers'}."
        )
