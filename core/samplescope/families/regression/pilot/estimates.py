"""What the fit of a table comes to, whatever its model."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

from samplescope.arrays import Array, Mask
from samplescope.families.generative.status import Status
from samplescope.families.regression.pilot.sample import Sample
from samplescope.settings.validation import short_repr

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

    freedom: float = math.inf
    """The degrees of freedom of its tests: infinite, except in the linear model."""

    dispersion: float = 1.0
    """A count's variance over a Poisson count's, if it is plainly above 1."""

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


def dropped_terms(sample: Sample, kept: Mask) -> tuple[str, list[str]]:
    """Return the status of a fit that keeps these terms, and a note on any others."""
    if kept.all():
        return str(Status.CONVERGED), []
    return str(Status.RANK_DEFICIENT), [
        f"Dropped {_listed(sample, ~kept)}: constant, or determined by the terms before. The "
        "likelihood and the predictions are the same whichever is dropped."
    ]


def runaway_terms(sample: Sample, terms: Mask, rows: Mask, what_holds: str) -> list[str]:
    """Say which terms single out some rows, and that the fit is of the others."""
    return [
        f"No finite estimate for {_listed(sample, terms)}: they single out {rows.sum():,} rows in "
        f"which {what_holds}, so a coefficient runs to infinity. Drop the term, or merge that "
        "group with another.",
        f"The other estimates are those of the remaining {(~rows).sum():,} rows.",
    ]


def no_convergence(notes: list[str]) -> Outcome:
    """Return the outcome of a climb that gave up."""
    return Outcome(
        str(Status.NOT_CONVERGED), [*notes, "The fit did not converge. Try fewer terms."]
    )


def _listed(sample: Sample, terms: Mask) -> str:
    return ", ".join(map(short_repr, compress(sample.design.terms, terms)))
