"""A multivariate censored regression as a whole: its likelihood, gradient and EM step."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from samplescope.arrays import Array
from samplescope.numerics.censored.joint.likelihood import JointLikelihood, Scores, block_size
from samplescope.numerics.rows import row_sums


@dataclass(frozen=True, eq=False)
class Parameters:
    """Coefficients, a row for each output, and Σ. Also the shape of a gradient."""

    coefficients: Array
    covariance: Array


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The log-likelihood at a point, −∞ where Σ is numerically singular, and its derivatives."""

    at: Parameters
    value: float
    gradient: Parameters
    scores: list[tuple[Array, Scores]]


class JointProblem:
    """Outputs censored below, regressed on a design whose columns satisfy XᵀX = nI.

    `lower` is one limit for all, or one for each y.
    """

    def __init__(
        self,
        design: Array,
        y: Array,
        start: Parameters,
        points: int,
        rng: Generator,
        lower: Array | float = 0.0,
    ) -> None:
        self.n, self._design, self._y, self._lower = len(y), design, y, lower
        self._blocks = []
        sigma = np.sqrt(np.diag(start.covariance))
        size = block_size(y.shape[1], points)
        for i in range(0, self.n, size):
            x, outputs = design[i : i + size], y[i : i + size]
            limits = lower[i : i + size] if isinstance(lower, np.ndarray) else lower
            guide = (limits - x @ start.coefficients.T) / sigma
            self._blocks.append(
                (x, outputs, JointLikelihood(outputs <= limits, guide, points, rng))
            )

    def scores(self, at: Parameters, shift: Array | float = 0.0) -> Iterator[tuple[Array, Scores]]:
        """Yield blocks of the design with their rows' scores, at means moved by `shift`."""
        for x, y, likelihood in self._blocks:
            yield x, likelihood.scores(y - x @ at.coefficients.T - shift, at.covariance)

    def evaluate(self, at: Parameters, keep_rows: int = 0) -> Evaluation:
        """Evaluate the likelihood, keeping the scores of the first blocks to `keep_rows` rows."""
        value, rows, kept = 0.0, 0, []
        d_coefficients, d_covariance = np.zeros(at.coefficients.shape), np.zeros(at.covariance.size)
        with np.errstate(all="ignore"):
            for x, scores in self.scores(at):
                value += scores.value.sum()
                d_coefficients += scores.d_mean.T @ x
                d_covariance += np.einsum("ni->i", scores.d_covariance.reshape(len(x), -1))
                if rows < keep_rows:
                    kept.append((x, scores))
                rows += len(x)
            finite = math.isfinite(value + d_coefficients.sum() + d_covariance.sum())
        gradient = Parameters(d_coefficients, d_covariance.reshape(at.covariance.shape))
        return Evaluation(at, float(value) if finite else -np.inf, gradient, kept)

    def uncensored_fit(self) -> Parameters | None:
        """Return least squares on the rows with no zero, if there are enough of them."""
        rows = np.flatnonzero(row_sums(self._y <= self._lower) == 0)
        x, y = self._design.take(rows, axis=0), self._y.take(rows, axis=0)
        if len(y) < 2 * (x.shape[1] + y.shape[1]):
            return None
        coefficients = np.linalg.lstsq(x, y)[0]
        residual = y - x @ coefficients
        return Parameters(coefficients.T, residual.T @ residual / (len(y) - x.shape[1]))

    def em_step(self, here: Evaluation) -> Parameters:
        """Return the least-squares fit to the completed data, which the gradient determines."""
        at, gradient, sigma = here.at, here.gradient, here.at.covariance
        move = sigma @ gradient.coefficients / self.n
        scatter = sigma + 2 * sigma @ gradient.covariance @ sigma / self.n - move @ move.T
        return Parameters(at.coefficients + move, (scatter + scatter.T) / 2)


def whitener(design: Array) -> Array:
    """Return T such that X = design @ T has XᵀX = nI, leaving out redundant directions."""
    gram = design.T @ design / len(design)
    scale = np.sqrt(np.where(gram.diagonal() > 0, gram.diagonal(), 1))
    variances, axes = np.linalg.eigh(gram / np.outer(scale, scale))
    kept = variances > 1e-12 * variances.max(initial=0)
    transform: Array = axes[:, kept] / np.sqrt(variances[kept]) / scale[:, None]
    return transform
