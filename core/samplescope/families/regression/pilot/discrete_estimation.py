"""Fit a yes/no response or a count to awkward data: get the right answer, or name the cause."""

import numpy as np
from scipy.linalg import block_diag
from scipy.special import chdtrc, gammaln

from samplescope.arrays import Array, Mask
from samplescope.families.generative.recession import recession_direction
from samplescope.families.generative.scalar_fit import FAR
from samplescope.families.generative.status import Status
from samplescope.families.regression import kernels
from samplescope.families.regression.models import Discrete, Poisson
from samplescope.families.regression.pilot.estimates import (
    NO_FINITE_MLE,
    Estimates,
    Outcome,
    dropped_terms,
    no_convergence,
    runaway_terms,
)
from samplescope.families.regression.pilot.sample import Sample
from samplescope.families.regression.pilot.scaling import Scaling
from samplescope.settings.validation import short_repr

OVERDISPERSED = 1.2
EVENTS_PER_TERM = 5


def estimate_discrete(sample: Sample, robust: bool) -> Outcome:
    """Fit the sample. If some rows are separated, fit the others."""
    model, y, name = sample.form(), sample.y[:, 0].copy(), short_repr(sample.responses[0])
    assert isinstance(model, Discrete)
    whole = scaling = Scaling.of(sample.x, sample.design.intercept)
    status, notes = dropped_terms(sample, whole.kept)
    z, to_raw, reported = whole.apply(sample.x), whole.to_raw, whole.kept.copy()
    runaway = np.zeros(len(reported))
    if not z.shape[1]:
        return no_convergence(notes)
    if model.fit(z, y).model is None:
        direction, separated = _separation(model, z, y)
        if separated.all() or np.ptp(y) == 0:
            return Outcome(NO_FINITE_MLE, [*notes, _complete_separation(name, y)])
        if not separated.any():
            return Outcome(str(Status.NOT_CONVERGED), [*notes, _nearly_separated(name)])
        rest = sample.x[~separated][:, whole.kept]
        scaling = Scaling.of(rest, sample.design.intercept)
        reported[whole.kept] = ~scaling.entangled
        runaway = FAR * to_raw @ direction / np.median(np.abs(z[separated] @ direction))
        z, y = scaling.apply(rest), y[~separated]
        to_raw = np.eye(len(reported))[:, whole.kept] @ scaling.to_raw
        outcome = "is always 0" if isinstance(model, Poisson) else "is certain (separation)"
        status = NO_FINITE_MLE
        notes += runaway_terms(sample, whole.kept & ~reported, separated, f"{name} {outcome}")
    if not z.shape[1] or (found := model.fit(z, y).model) is None:
        return no_convergence(notes)

    # One more climb, from the top, gives the variance there and each row's slope.
    weights, variance, slopes = found.weights, found.variance, np.empty(len(y))
    _, value = kernels.climb_glm(model.link, z, y, weights, variance, slopes)
    if robust:
        variance = variance @ ((z.T * slopes**2) @ z) @ variance
    is_count = isinstance(model, Poisson)
    dispersion = _dispersion(y, model.mean(z @ weights, 1), len(weights)) if is_count else 1.0
    estimates = Estimates(
        coefficients=(to_raw @ weights)[None],
        covariance=np.eye(1),
        variance=block_diag(to_raw @ variance @ to_raw.T, [0.0]),
        log_likelihood=value - float(gammaln(y + 1).sum()),
        n=len(y),
        parameters=len(weights),
        reported=reported,
        runaway=runaway[None],
        dispersion=dispersion,
    )
    if is_count:
        doubts = _overdispersion(name, dispersion, robust)
    else:
        doubts = _few_events(name, y, len(weights) - sample.design.intercept)
    return Outcome(status, notes + doubts, estimates, doubts)


def _separation(model: Discrete, z: Array, y: Array) -> tuple[Array, Mask]:
    """Return a direction in which the likelihood rises for ever, and the rows that it lifts."""
    free = y == 0 if isinstance(model, Poisson) else np.ones(len(y), dtype=bool)
    held = np.vstack([z[~free], np.zeros(z.shape[1])])
    direction, strict = recession_direction(held, (z * np.where(y > 0, 1, -1)[:, None])[free])
    separated = np.zeros(len(y), dtype=bool)
    separated[free] = strict
    return direction, separated


def _complete_separation(name: str, y: Array) -> str:
    if np.ptp(y) == 0:
        return f"No finite fit: {name} is the same in every complete row. Collect more rows."
    return (
        f"No finite fit: the covariates predict {name} perfectly in every row (complete "
        "separation), so the coefficients run to infinity. Use fewer terms or more rows, and "
        "check that no covariate is computed from the response."
    )


def _nearly_separated(name: str) -> str:
    return (
        f"The fit did not converge: some rows of {name} are predicted almost with certainty (near "
        "separation), so the data hardly bound a coefficient. Use fewer terms or more rows."
    )


def _dispersion(y: Array, mean: Array, parameters: int) -> float:
    pearson, freedom = float(((y - mean) ** 2 / mean.clip(1e-300)).sum()), len(y) - parameters
    if freedom < 1 or pearson < OVERDISPERSED * freedom or chdtrc(freedom, pearson) > 0.01:
        return 1.0
    return pearson / freedom


def _overdispersion(name: str, dispersion: float, robust: bool) -> list[str]:
    if dispersion == 1:
        return []
    times = f"{dispersion:,.1f}"
    errors = (
        "These robust errors allow for it" if robust else "Classical standard errors are too small"
    )
    return [
        f"Warning: {name} varies {times} times as much as a Poisson count does (overdispersion). "
        f"{errors}, and a real study needs about {times} times the rows that a plan from this "
        "fit gives."
    ]


def _few_events(name: str, y: Array, terms: int) -> list[str]:
    if (rarer := int(min(y.sum(), len(y) - y.sum()))) >= EVENTS_PER_TERM * terms:
        return []
    return [
        f"Warning: the rarer answer of {name} is in {rarer} rows, for {terms} "
        f"term{'s' * (terms > 1)}. With so few, fitted effects tend to be too large."
    ]
