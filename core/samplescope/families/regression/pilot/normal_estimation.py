"""Fit a linear or a censored regression to awkward data: get it right, or name the cause."""

from dataclasses import replace

import numpy as np
from scipy.linalg import block_diag

from samplescope.arrays import Array, Mask
from samplescope.families.generative.joint_problem import Parameters
from samplescope.families.generative.scalar_fit import FAR, ScalarFit, fit_scalar
from samplescope.families.generative.status import Status
from samplescope.families.regression.models import Linear
from samplescope.families.regression.pilot.estimates import (
    NO_FINITE_MLE,
    Estimates,
    Outcome,
    dropped_terms,
    no_convergence,
    runaway_terms,
)
from samplescope.families.regression.pilot.inference import joint_maximum, scalar_maximum
from samplescope.families.regression.pilot.sample import Sample
from samplescope.families.regression.pilot.scaling import Scaling
from samplescope.settings.validation import short_repr


def estimate_normal(sample: Sample, robust: bool) -> Outcome:
    """Fit the sample."""
    whole = _Scaled(sample, slice(None))
    status, notes = dropped_terms(sample, whole.scaling.kept)
    for j, fit in enumerate(whole.fits):
        if cause := whole.dead_end(j, fit):
            return Outcome(NO_FINITE_MLE, [*notes, cause])

    finite, reported = whole, whole.scaling.kept
    runaway = np.zeros((len(whole.fits), len(reported)))
    for name, fit in zip(sample.responses, whole.fits, strict=True):
        if fit.separated is None or fit.runaway is None:
            continue
        finite = _Scaled(sample, ~fit.separated, kept=whole.scaling.kept)
        reported = whole.scaling.kept.copy()
        reported[whole.scaling.kept] = ~finite.scaling.entangled
        status = NO_FINITE_MLE
        lost, holds = whole.scaling.kept & ~reported, f"{short_repr(name)} is always at its limit"
        notes += runaway_terms(sample, lost, fit.separated, holds)
        if len(whole.fits) > 1:
            return Outcome(status, notes[:-1])
        runaway[0] = FAR * fit.sigma * whole.y_scale[0] * (whole.scaling.to_raw @ fit.runaway)

    ending, estimates = finite.estimates(robust, reported, runaway)
    if ending == Status.SINGULAR:
        cause = (
            "No finite fit: Σ collapses, because one response is determined by the others or too "
            "few rows have all of them uncensored. Drop a response, or fit them one at a time."
        )
        return Outcome(NO_FINITE_MLE, [*notes, cause])
    if estimates is None:
        return no_convergence(notes)
    return Outcome(
        status, notes, _exact(estimates, robust) if sample.model is Linear else estimates
    )


def _exact(found: Estimates, robust: bool) -> Estimates:
    """Turn the maximum likelihood of a linear model into least squares, with its t tests."""
    freedom = found.n - (found.parameters - 1)
    unbiased = found.n / freedom
    variance = found.variance * (1 if robust else unbiased)
    return replace(
        found, covariance=found.covariance * unbiased, variance=variance, freedom=freedom
    )


class _Scaled:
    """Some rows in units near 1, with each response fitted alone."""

    def __init__(self, sample: Sample, rows: Mask | slice, kept: Mask | None = None) -> None:
        self._sample = sample
        x, y, sides = sample.x[rows], sample.y[rows], sample.sides[rows]
        x = x if kept is None else x[:, kept]
        self.scaling = Scaling.of(x, sample.design.intercept)
        self._to_raw = (
            np.eye(sample.x.shape[1])[:, slice(None) if kept is None else kept]
            @ self.scaling.to_raw
        )
        self.y_centre = y.mean(axis=0) * sample.design.intercept
        self.y_scale = np.abs(y - self.y_centre).max(axis=0)
        self.y_scale[self.y_scale == 0] = 1
        self.z = self.scaling.apply(x)
        self.y = (y - self.y_centre) / self.y_scale
        self.lower, self.upper = (np.where(sides == s, self.y, s * np.inf) for s in (-1, 1))
        self.exact = (sides == 0).sum(axis=0)
        self.fits = [
            fit_scalar(self.z, *each)
            for each in zip(self.y.T, self.lower.T, self.upper.T, strict=True)
        ]

    def dead_end(self, j: int, fit: ScalarFit) -> str:
        """Return why a response has no estimates at all, or nothing."""
        name = short_repr(self._sample.responses[j])
        if fit.status == Status.ALL_CENSORED:
            return (
                f"No finite fit: every row of {name} is at a limit, so the data say nothing of its "
                "coefficients or σ. Check the limits, or collect rows between them."
            )
        if fit.status != Status.PERFECT_FIT:
            return ""
        if (exact := self.exact[j]) <= self.z.shape[1]:
            rows = "rows" if self._sample.model is Linear else "uncensored rows"
            return (
                f"No finite fit: {name} has {exact} {rows} for {self.z.shape[1]} terms, "
                "so they are fitted exactly and σ shrinks to 0. Use fewer terms, or more rows."
            )
        line = self._raw(fit.weights[None], [j])[0]
        formula = ", ".join(
            f"{t} {w:.6g}" for t, w in zip(self._sample.design.terms, line, strict=True)
        )
        return (
            f"No finite fit: the covariates determine {name} exactly ({formula}), so σ shrinks to "
            "0 and there are no standard errors. Is one of them computed from the response?"
        )

    def estimates(
        self, robust: bool, reported: Mask, runaway: Array
    ) -> tuple[Status, Estimates | None]:
        """Maximise over all responses, and go back to the table's units."""
        d, k = len(self.fits), self.z.shape[1]
        at = Parameters(
            np.array([f.weights for f in self.fits]), np.diag([f.sigma**2 for f in self.fits])
        )
        if d > 1:
            top = joint_maximum(self.z, self.y, at, self.lower, robust)
        elif self.fits[0].status in (Status.CONVERGED, Status.RANK_DEFICIENT):
            top = scalar_maximum(
                self.z, self.y[:, 0], at, self.lower[:, 0], self.upper[:, 0], robust
            )
        else:
            return Status.NOT_CONVERGED, None
        if top.status != Status.CONVERGED:
            return top.status, None
        noise = d * (d + 1) // 2
        units = block_diag(np.kron(np.diag(self.y_scale), self._to_raw), np.eye(d))
        return top.status, Estimates(
            coefficients=self._raw(top.at.coefficients, list(range(d))),
            covariance=top.at.covariance * np.outer(self.y_scale, self.y_scale),
            variance=units @ top.variance @ units.T,
            log_likelihood=top.log_likelihood - float(self.exact @ np.log(self.y_scale)),
            n=len(self.y),
            parameters=d * k + noise,
            reported=reported,
            runaway=runaway,
        )

    def _raw(self, coefficients: Array, responses: list[int]) -> Array:
        raw: Array = coefficients @ self._to_raw.T * self.y_scale[responses, None]
        raw[:, 0] += self.y_centre[responses]
        return raw
