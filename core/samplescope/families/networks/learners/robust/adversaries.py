"""The worst distribution within a KL or a Wasserstein ball, for a given regression."""

import heapq
import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import scipy

from samplescope.arrays import Array, Indices
from samplescope.families.networks.learners.encoding import Encoding
from samplescope.families.networks.learners.robust.moves import AllMoves, GreedyMoves
from samplescope.numerics.compiled import Vector, kernel, packed
from samplescope.numerics.elementary import exp
from samplescope.numerics.linear import dot, total

MAX_ENUMERATED = 100_000


@dataclass(frozen=True, eq=False)
class Attack:
    """The worst distribution, and what it does to the data's rows."""

    risk: float
    gram: Callable[[], Array]
    """Computes its Gram matrix, which the last round has no use for."""

    rows: Indices
    mass: Array
    """For KL, each row's new weight; for Wasserstein, how much of the row is moved."""

    moved_to: Indices | None = None


class Adversary(ABC):
    """Knows the distinct rows of the data, their shares, and the ball's radius ε."""

    greedy = False

    def __init__(self, encoding: Encoding, rows: Indices, shares: Array, epsilon: float) -> None:
        self.encoding, self.rows, self.shares, self.epsilon = encoding, rows, shares, epsilon
        self.encoded = encoding.encode(rows)
        self.gram = (self.encoded.T * shares) @ self.encoded

    @abstractmethod
    def attack(self, residual_map: Array) -> Attack:
        """Return the worst case of the loss ½‖E(x) @ residual_map‖²."""


class KullbackLeibler(Adversary):
    """May reweight the rows, by at most ε in KL divergence."""

    @cached_property
    def _columns(self) -> Array:
        return packed(self.encoded.T)

    def attack(self, residual_map: Array) -> Attack:
        residuals = residual_map.T @ self._columns
        losses = np.einsum("cn,cn->n", residuals, residuals) / 2
        shortfall, weights = losses - losses.max(), np.empty(len(losses))

        def excess(log_sharpness: float) -> float:
            """Set the weights, and return how far outside the ball they are."""
            return tilt(self.shares, shortfall, math.exp(log_sharpness), weights) - self.epsilon

        # If even the sharpest tilt stays in the ball, all weight goes to the worst rows.
        if excess(30) > 0:
            excess(scipy.optimize.brentq(excess, -30, 30, xtol=1e-10))
        return Attack(
            float(weights @ losses), partial(self._gram, weights), np.arange(len(weights)), weights
        )

    def _gram(self, weights: Array) -> Array:
        # BLAS does half the work for a product of a matrix with its own transpose.
        scaled = self._columns * np.sqrt(weights)
        return scaled @ scaled.T


class Wasserstein(Adversary):
    """May move rows to other states, at a mean L1 cost of at most ε."""

    def __init__(
        self,
        encoding: Encoding,
        rows: Indices,
        shares: Array,
        epsilon: float,
        greedy: bool | None = None,
    ) -> None:
        super().__init__(encoding, rows, shares, epsilon)
        too_many = len(rows) * math.prod(encoding.sizes.tolist()) > MAX_ENUMERATED
        self.greedy = too_many if greedy is None else greedy
        within_budget = math.ceil(epsilon / shares.min())
        self._moves = (
            GreedyMoves(encoding, rows, within_budget) if self.greedy else AllMoves(encoding, rows)
        )

    def attack(self, residual_map: Array) -> Attack:
        residuals = self.encoded @ residual_map
        moves = self._moves.propose(residual_map, residuals)
        chosen = _knapsack(moves.gains, moves.costs, self.shares[moves.rows], self.epsilon)
        places, options = np.array(list(chosen), dtype=np.intp).reshape(-1, 2).T
        mass = np.array(list(chosen.values()))
        rows, moved_to = moves.rows[places], moves.destination(places, options)
        before, after = self.encoded[rows], self.encoding.encode(moved_to)
        gram = self.gram + (after.T * mass) @ after - (before.T * mass) @ before
        risk = self.shares @ (residuals**2).sum(axis=1) / 2 + mass @ moves.gains[places, options]
        return Attack(float(risk), lambda: gram, rows, mass, moved_to)


def _knapsack(
    gains: Array, costs: Array, shares: Array, budget: float
) -> dict[tuple[int, int], float]:
    """Spend the budget on the best gain per cost, and return the mass for each (row, option).

    A row that has moved whole can go on to a costlier option, for the difference in cost.
    """
    ratios = gains / np.maximum(costs, 0.5)
    first = ratios.argmax(axis=1)
    best = ratios[np.arange(len(first)), first]
    queue = [(-float(best[row]), int(row), int(first[row]), -1) for row in np.flatnonzero(best > 0)]
    heapq.heapify(queue)
    mass: dict[tuple[int, int], float] = {}
    while queue and budget > 1e-15:
        _, row, option, previous = heapq.heappop(queue)
        price = costs[row, option] - (costs[row, previous] if previous >= 0 else 0)
        mass[row, option] = amount = float(min(shares[row], budget / price))
        budget -= amount * price
        if previous >= 0:
            mass[row, previous] -= amount
        extra = costs[row] - costs[row, option]
        onward = np.where(extra > 0, (gains[row] - gains[row, option]) / np.maximum(extra, 0.5), 0)
        if onward.max() > 0:
            heapq.heappush(queue, (-float(onward.max()), row, int(onward.argmax()), option))
    return {key: amount for key, amount in mass.items() if amount > 0}


@kernel
def tilt(shares: Vector, shortfall: Vector, sharpness: float, weights: Vector) -> float:
    """Fill in weights in proportion to share × exp(sharpness × shortfall), for shortfalls ≤ 0.

    Returns their KL divergence from the shares.
    """
    for i in range(len(weights)):
        weights[i] = shares[i] * exp(sharpness * shortfall[i])
    whole = total(weights)
    for i in range(len(weights)):
        weights[i] /= whole
    return sharpness * dot(weights, shortfall) - math.log(whole)
