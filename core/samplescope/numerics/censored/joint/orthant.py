"""Normal orthant probabilities by sequential conditioning on quasi-random points (GHK, Genz)."""

import functools

import numpy as np

from samplescope.arrays import Array
from samplescope.numerics.censored.joint.orthant_kernels import (
    average,
    differentiate,
    draw_within_bounds,
)
from samplescope.numerics.censored.joint.stacks import factorise
from samplescope.numerics.compiled import packed


class Orthants:
    """Pr(z ≤ upper) for each of m rows, where z = Le and e is standard normal.

    `upper` and `shifts` are (s, m), and the factors L are (s, s, m). Each row needs uniform shifts
    of its own: with shared points, the rows' errors would add up to a bias that n never shrinks.
    The error is least with the tightest bound first.
    """

    def __init__(self, upper: Array, factor: Array, shifts: Array, points: int) -> None:
        size, m = upper.shape
        if factor.shape != (size, size, m) or shifts.shape != upper.shape:
            raise ValueError(f"{factor.shape} and {shifts.shape} do not go with {upper.shape}.")
        points = points if size > 1 else 1  # one coordinate needs no draw, and is exact
        self._rule = packed(factor), _lattice(points, size - 1), packed(shifts)
        each = size, points, m
        weights, exponents = np.empty(each[1:]), np.empty(each[1:])
        self._steps = np.empty(each), np.empty(each), np.empty(each), weights
        draw_within_bounds(packed(upper), *self._rule, *self._steps, exponents)
        self.log_chance: Array = np.empty(m)
        average(weights, exponents, self.log_chance)

    def gradient(self) -> tuple[Array, Array]:
        """Return the derivatives of `log_chance` in `upper` and in L.

        They are the exact derivatives of the approximation, so a line search can trust them.
        """
        shape = self._rule[0].shape
        d_upper, d_factor = np.zeros(shape[1:]), np.zeros(shape)
        differentiate(*self._rule, *self._steps, d_upper, d_factor)
        return d_upper, d_factor


def log_orthant(upper: Array, covariance: Array, shifts: Array, points: int) -> Array:
    """Return log Pr(z ≤ upper), z ~ N(0, covariance), for rows of `upper` and `shifts`, (m, s)."""
    stack = np.repeat(packed(covariance)[:, :, None], len(upper), axis=2)
    factorise(stack)
    return Orthants(upper.T, stack, shifts.T, points).log_chance


@functools.cache
def _lattice(points: int, dimensions: int) -> Array:
    """Build a rank-1 lattice one coordinate at a time, each with the least worst-case error."""
    candidates = np.outer(np.arange(1, max(points // 2, 2), 2), np.arange(points)) % points / points
    kernel = 2 * np.pi**2 * (candidates**2 - candidates + 1 / 6)
    product = np.ones(points)
    lattice = np.empty((dimensions, points))
    for j in range(dimensions):
        # Rounding breaks exact ties the same way on every machine.
        best = int(np.round(kernel @ product, 6).argmin())
        lattice[j] = candidates[best]
        product *= 1 + 0.2 * 0.8**j * kernel[best]
    return lattice
