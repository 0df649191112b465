"""The structural conditions of the recovery theorem, checked for a given network."""

from dataclasses import dataclass

import numpy as np

from samplescope.engine.seeding import Purpose, rng_at
from samplescope.families.networks.learners.encoding import Encoding
from samplescope.families.networks.network import BayesianNetwork

MOMENT_ROWS = 100_000
_ZERO = 1e-9


@dataclass(frozen=True)
class Conditions:
    """The worst over all targets of each quantity that the theorem needs to be positive."""

    eigenvalue: float
    """Λ: the least eigenvalue of the neighbours' second moments."""

    weight: float
    """β: the smallest norm of a neighbour's block."""

    incoherence: float
    """α: 1 less how well the neighbours predict a non-neighbour."""

    @property
    def hold(self) -> bool:
        """Whether all three are positive. That alone does not guarantee recovery."""
        return min(self.eigenvalue, self.weight, self.incoherence) > _ZERO


def conditions(network: BayesianNetwork, kind: str = "effects") -> Conditions:
    """Compute Λ, β and α from exact moments or, for a large network, from sampled ones."""
    varying = np.flatnonzero(np.array(network.sizes) > 1)
    skeleton = network.skeleton[np.ix_(varying, varying)]
    encoding = Encoding([network.sizes[i] for i in varying], kind)
    rows, weights = network.weighted_rows(MOMENT_ROWS, rng_at(0, Purpose.THEORY))
    moments = encoding.gram(rows[:, varying], weights)
    eigenvalue, weight, incoherence = np.inf, np.inf, 1.0
    for target in np.flatnonzero(skeleton.any(axis=1)).tolist():
        neighbours = skeleton[target]
        columns = neighbours.repeat(encoding.widths)
        block = moments[np.ix_(columns, columns)]
        eigenvalue = min(eigenvalue, max(np.linalg.eigvalsh(block)[0], 0))
        slopes = moments[:, columns] @ np.linalg.pinv(block, rtol=1e-10, hermitian=True)
        squares = (slopes[encoding.columns(target)] ** 2).sum(axis=0)
        widths = encoding.widths[neighbours]
        weight = min(weight, np.sqrt(np.add.reduceat(squares, widths.cumsum() - widths).min()))
        strangers = ~neighbours & (np.arange(encoding.nodes) != target)
        totals = np.add.reduceat(np.abs(slopes).sum(axis=1), encoding.starts)
        incoherence = min(incoherence, 1 - totals[strangers].max(initial=0))
    return Conditions(float(eigenvalue), float(weight), float(incoherence))
