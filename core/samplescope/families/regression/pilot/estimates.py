"""What the fit of a table comes to, whatever its model."""

from collections.abc import Sequence
from dataclasses import dataclass

from samplescope.arrays import Array, Mask
from samplescope.families.regression.models.base import Estimated

NO_FINITE_MLE = "no_finite_mle"


@dataclass(frozen=True, eq=False)
class Estimates:
    """A maximum in the table's own units, over all terms."""

    coefficients: Array
    covariance: Array
    """Of the noise. A model that has no σ has 1 here, which is known exactly."""

    variance: Array
    """Of the coefficients, response by response, and then of each log σ."""

    log_likelihood: float
    n: int
    parameters: int
    reported: Mask
    """The terms that have an estimate. The others are redundant, or run to infinity."""

    runaway: Array
    """What to add to the coefficients for the rows that are predicted with certainty."""

    df: Array
    """The degrees of freedom of each term's test. They are infinite for a z test."""

    scaled: Estimated | None = None
    """A single response's fit on the centred and scaled terms, with the runaway added."""

    def variance_of(self, response: int) -> Array:
        """Return the sampling covariance of one response's coefficients and its log σ."""
        d, k = self.coefficients.shape
        own = [*range(response * k, (response + 1) * k), d * k + response]
        return self.variance.take(own, axis=0).take(own, axis=1)


@dataclass(frozen=True)
class Outcome:
    """How a fit ended."""

    status: str
    notes: list[str]
    estimates: Estimates | None = None
    doubts: Sequence[str] = ()
    """Those of the notes that a plan from this fit must repeat."""
