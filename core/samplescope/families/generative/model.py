"""A conditional distribution of y given x, true or fitted."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import Generator

from samplescope.arrays import Array, make_read_only
from samplescope.families.generative.noise import NoiseLaw
from samplescope.numerics.compiled import packed
from samplescope.numerics.draws.ziggurat import standard_normal
from samplescope.numerics.rows import respond


@dataclass(frozen=True, eq=False)
class Layer:
    """y = φ(Wx + b + η), where φ is ReLU or the identity, and η ~ N(0, Σ) unless it has a `law`."""

    weights: Array
    bias: Array
    covariance: Array
    relu: bool
    upper: float = np.inf
    """A second limit, at which a single ReLU output saturates."""

    law: NoiseLaw | None = None
    """If given, η = Lz for the Cholesky factor L of Σ and independent draws z from this law."""

    @property
    def lower(self) -> float:
        """The limit below which outputs are censored."""
        return 0.0 if self.relu else -np.inf

    @property
    def outputs(self) -> int:
        """The dimension of y."""
        return len(self.weights)

    @cached_property
    def sigma(self) -> Array:
        """The standard deviation of each coordinate of the noise."""
        return np.sqrt(np.diag(self.covariance))

    @cached_property
    def is_diagonal(self) -> bool:
        """Whether the outputs are independent given x."""
        return int(np.count_nonzero(self.covariance)) == self.outputs

    @cached_property
    def cholesky(self) -> Array:
        """The lower-triangular L with LLᵀ = Σ."""
        return np.linalg.cholesky(self.covariance)

    @cached_property
    def single(self) -> tuple[Array, float, float]:
        """The weights, bias and σ of a layer with one output, as kernels take them."""
        (weights,) = packed(self.weights)
        return weights, float(self.bias.item()), math.sqrt(self.covariance.item())

    def inputs(self, x: Array) -> Array:
        """Return x as kernels take it."""
        if x.shape[1:] != self.weights.shape[1:]:
            raise ValueError(f"Weights of the shape {self.weights.shape} do not fit x, {x.shape}.")
        return packed(x)

    def mean(self, x: Array) -> Array:
        """Return Wx + b, the mean before φ, for each row of x."""
        mean: Array = x.dot(self.weights.T)
        mean += self.bias
        return mean

    def noise(self, n: int, rng: Generator) -> Array:
        """Draw n rows of η."""
        white = self._white(n, rng)
        return white * self.sigma if self.is_diagonal else white @ self.cholesky.T

    def activate(self, z: Array) -> Array:
        """Apply φ."""
        if not self.relu:
            return z
        return np.maximum(z, 0) if self.upper == np.inf else z.clip(0, self.upper)

    def sample(self, x: Array, rng: Generator) -> Array:
        """Draw one y for each row of x."""
        if self.outputs > 1:
            return self.activate(self.mean(x) + self.noise(len(x), rng))
        y = self._white(len(x), rng)
        respond(self.inputs(x), *self.single, self.lower, self.upper, y)
        return y

    def _white(self, n: int, rng: Generator) -> Array:
        if self.law is None:
            return standard_normal(rng, n, self.outputs)
        return packed(self.law.distribution.rvs((n, self.outputs), random_state=rng))


Model = Sequence[Layer]
"""Layers in order, each taking the output of the one before."""


def is_scalar(model: Model) -> bool:
    """Whether there is one layer with one output, so that TV given x is exact."""
    return len(model) == 1 and model[0].outputs == 1


def read_only(model: Model) -> Model:
    """Return a model that refuses edits. Trials run on a study's copy, which would not see them."""
    for layer in model:
        make_read_only(layer.weights, layer.bias, layer.covariance, layer.sigma)
    return tuple(model)


def forward(model: Model, x: Array, rng: Generator) -> list[Array]:
    """Return x followed by a draw of each layer's output."""
    activations = [x]
    for layer in model:
        activations.append(layer.sample(activations[-1], rng))
    return activations


@dataclass(frozen=True, eq=False)
class LayerData:
    """All that an estimator may know about one layer: its data and the form of the model."""

    x: Array
    y: Array
    relu: bool
    intercept: bool = False
    full_covariance: bool = False
    known_covariance: Array | None = None
    upper: float = np.inf

    @cached_property
    def design(self) -> Array:
        """x, after a column of ones when the model has an intercept."""
        return np.column_stack([np.ones(len(self.x)), self.x]) if self.intercept else self.x

    def layer(self, coefficients: Array, covariance: Array) -> Layer:
        """Build the fitted layer from one row of coefficients on `design` for each output."""
        if self.intercept:
            return Layer(coefficients[:, 1:], coefficients[:, 0], covariance, self.relu, self.upper)
        return Layer(coefficients, np.zeros(len(coefficients)), covariance, self.relu, self.upper)
