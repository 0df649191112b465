"""The true layers that a generative study's settings describe."""

from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from samplescope.engine.seeding import Purpose, rng_at
from samplescope.families.generative.covariance import spread_covariance
from samplescope.families.generative.covariates import Constant
from samplescope.families.generative.model import Layer, Model

if TYPE_CHECKING:
    from samplescope.families.generative.study import GenerativeStudy


def widths(study: "GenerativeStudy") -> list[int]:
    """Return the size of the input, and then of each layer's output."""
    inputs = 1 if isinstance(study.x_distribution, Constant) else study.k
    return [inputs, *[study.width or study.d] * (study.layers - 1), study.d]


def draw_truth(study: "GenerativeStudy") -> Model:
    """Return the true layers. Equal settings give equal ones."""
    layers = []
    for depth, (k, d) in enumerate(pairwise(widths(study))):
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
