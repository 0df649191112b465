"""Laws of the true noise. Whichever it is, the estimators assume the normal one."""

import math
from abc import abstractmethod
from typing import Any

import numpy as np
import param
from scipy.special import ndtr

from samplescope.arrays import Array
from samplescope.settings.base import Option

NODES = 4096
_SHARES = (np.arange(NODES) + 0.5) / NODES


class NoiseLaw(Option):
    """A symmetric law of mean 0 and variance 1."""

    @property
    def distribution(self) -> Any:
        """The law, as SciPy has it."""
        from scipy import stats  # which takes long to import

        return self._derive("distribution", lambda: self._from(stats))

    @property
    def nodes(self) -> tuple[Array, Array]:
        """Quantiles that each stand for an equal share of the law, and the log-density there."""

        def place() -> tuple[Array, Array]:
            nodes = self.distribution.ppf(_SHARES)
            return nodes, self.distribution.logpdf(nodes)

        return self._derive("nodes", place)

    def share_below(self, z: Array) -> Array:
        """Return the distribution function, as finely as the nodes tell it, and quickly."""
        return np.asarray(np.interp(z, self.nodes[0], _SHARES, left=0, right=1))

    def tv_to_normal(self) -> float:
        """Return the TV between this law and N(0, 1), to six places or more."""
        # The gap between two distribution functions moves by 2 TV in all, half on each side of 0.
        edges = np.append(np.linspace(0, 4 * math.sqrt(3), 20_001), np.inf)  # √3 is a corner
        return float(np.abs(np.diff(self.distribution.cdf(edges) - ndtr(edges))).sum())

    @abstractmethod
    def _from(self, stats: Any) -> Any: ...


class NormalNoise(NoiseLaw):
    """The bell curve, which the estimators assume."""

    key, title = "normal", "Normal"

    def _from(self, stats: Any) -> Any:
        return stats.norm()


class LaplaceNoise(NoiseLaw):
    """A sharper peak and longer tails than the estimators assume."""

    key, title = "laplace", "Laplace"

    def _from(self, stats: Any) -> Any:
        return stats.laplace(scale=math.sqrt(0.5))


class StudentNoise(NoiseLaw):
    """Heavier tails than the estimators assume, with the odd outlier."""

    key, title = "student_t", "Student t"

    degrees = param.Number(
        5.0,
        bounds=(3, 1000),
        softbounds=(3, 30),
        step=1,
        label="Degrees of freedom",
        doc="Fewer give heavier tails. With many, the noise is nearly normal.",
    )

    def _from(self, stats: Any) -> Any:
        return stats.t(self.degrees, scale=math.sqrt(1 - 2 / self.degrees))


class UniformNoise(NoiseLaw):
    """Flat between two ends, with none of the tails that the estimators assume."""

    key, title = "uniform", "Uniform"

    def _from(self, stats: Any) -> Any:
        return stats.uniform(-math.sqrt(3), 2 * math.sqrt(3))


NOISE_LAWS = (NormalNoise, LaplaceNoise, StudentNoise, UniformNoise)
