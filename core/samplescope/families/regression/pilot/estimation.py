"""Fit one response to awkward data: get the right answer, or name the cause."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from scipy.linalg import block_diag
from scipy.special import chdtrc

from samplescope.arrays import Array, Mask
from samplescope.families.regression.formula.scaling import Scaling
from samplescope.families.regression.inference.analysis import Rows, certain_rows
from samplescope.families.regression.inference.sandwich import sandwich
from samplescope.families.regression.models.base import Estimated, Kind, Linearised, Model
from samplescope.families.regression.pilot.reading.sample import Sample
from samplescope.numerics.censored.scalar_fit import FAR
from samplescope.numerics.censored.status import Status
from samplescope.settings.validation import short_repr
from samplescope.settings.vocabulary import option
from samplescope.settings.words import counted
from samplescope.tables.errors import listed

BLOCK_ROWS = 50_000
OVERDISPERSED = 1.2
EVENTS_PER_TERM = 5
_CERTAIN = {
    Kind.MEASUREMENT: "is always at its limit",
    Kind.YES_NO: "is certain (separation)",
    Kind.COUNT: "is always 0",
}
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


def estimate(sample: Sample, robust: bool) -> Outcome:
    """Fit the sample. If some rows are predicted with certainty, fit the others."""
    model, x, y = sample.model, sample.x, sample.y[:, 0].copy()
    whole = Scaling.of(x, sample.design.intercept)
    z, fitted, reported = whole.apply(x), whole.kept.copy(), whole.kept.copy()
    status, notes = _dropped_terms(sample, whole.kept)
    if not z.shape[1]:
        return Outcome(str(Status.NOT_CONVERGED), [*notes, "No term is left. Choose others."])
    found, to_raw, runaway = model.fit(z, y), whole.to_raw, np.zeros(z.shape[1])
    if found.model is None and found.status != Status.PERFECT_FIT:
        direction, certain = certain_rows(z, y, model)
        if certain.all() or np.ptp(y) == 0:
            return Outcome(NO_FINITE_MLE, [*notes, _all_certain(sample)])
        if certain.any():
            runaway = FAR * direction / np.median(np.abs(z[certain] @ direction))
            model, x, y = model.without_others((~certain).nonzero()[0]), x[~certain], y[~certain]
            rest = Scaling.of(x[:, whole.kept], sample.design.intercept)
            fitted[whole.kept], reported[whole.kept] = rest.kept, ~rest.entangled
            z = rest.apply(x[:, whole.kept])
            to_raw = np.eye(len(fitted))[:, whole.kept] @ rest.to_raw
            status = NO_FINITE_MLE
            notes += _runaway_terms(sample, whole.kept & ~reported, certain)
            found = model.fit(z, y) if z.shape[1] else found
    if found.status == Status.PERFECT_FIT:
        return Outcome(NO_FINITE_MLE, [*notes, _exact_fit(sample, z, y, model, to_raw)])
    if (fit := found.model) is None:
        cause = (
            "The fit did not converge: the data hardly bound a coefficient, as when some rows are "
            "predicted almost with certainty. Use fewer terms or more rows."
        )
        return Outcome(str(Status.NOT_CONVERGED), [*notes, cause])

    weights = to_raw @ fit.weights
    variance, df = _errors(Rows(z, y, model), fit, to_raw, robust)
    if (lone := reported & (df == 0)).any():
        notes.append(
            f"No standard error for {_listed(sample, lone)}: that needs two {sample.unit.name} or "
            "more in each group that is compared."
        )
    runaway *= fit.sigma if model.has_sigma else 1
    to_whole = np.linalg.solve(whole.to_raw[whole.kept], to_raw[whole.kept])
    estimates = Estimates(
        coefficients=weights[None],
        covariance=np.array([[fit.sigma**2 if model.has_sigma else 1.0]]),
        variance=variance,
        log_likelihood=model.log_likelihood(x[:, fitted], y, replace(fit, weights=weights[fitted])),
        n=len(y),
        parameters=z.shape[1] + model.noise_parameters,
        reported=reported & ~lone,
        runaway=(whole.to_raw @ runaway)[None],
        df=df,
        scaled=_restated(fit, to_whole, runaway),
    )
    doubts = _few_events(sample, model, y, z.shape[1] - sample.design.intercept)
    if model.can_spread and not (model.noise_parameters or robust or sample.cluster):
        residuals = model.residuals(y, model.predictor(z, fit.weights), 0.0)
        notes += _overdispersion(sample, float(residuals @ residuals), len(y) - z.shape[1])
    return Outcome(status, notes + doubts, estimates, doubts)


def _errors(rows: Rows, fit: Estimated, to_raw: Array, robust: bool) -> tuple[Array, Array]:
    """Return the covariance of the coefficients and of log σ, and each coefficient's df."""

    def contrast(width: int) -> Array:
        return np.asarray(block_diag(to_raw, np.eye(width - to_raw.shape[1])))

    if rows.model.opens_cluster is not None and (robust or not rows.model.models_clusters):
        problem = rows.model.linearised(rows.x, rows.y, fit)
        variance, df = sandwich(problem, contrast(problem.design.shape[1]))
    else:
        information, spread = np.sum([_products(each, robust) for each in _in_blocks(rows, fit)], 0)
        root = contrast(len(information)) @ np.linalg.inv(information)
        variance = root @ spread @ root.T if robust else root @ contrast(len(information)).T
        df = np.array([fit.df_of(row[None]) if row.any() else 0 for row in to_raw])
    if len(variance) == len(to_raw):  # σ is estimated apart from the weights, if at all
        variance = block_diag(variance, [0.5 / fit.df])
    return variance, df[: len(to_raw)]


def _in_blocks(rows: Rows, fit: Estimated) -> Iterator[Linearised]:
    """Linearise independent rows a block at a time, since all at once can double the memory."""
    x, y, model, _ = rows
    size = BLOCK_ROWS if model.opens_cluster is None else len(y)
    for start in range(0, len(y), size):
        some = np.arange(start, min(start + size, len(y)))
        yield model.take(some).linearised(x[some], y[some], fit)


def _products(problem: Linearised, robust: bool) -> tuple[Array, Array]:
    """Return the information and, if `robust`, the sum of the scores' outer products."""
    design, residuals, opens = problem
    information = design.T @ design
    if not robust:
        return information, information
    scores = design * residuals[:, None]
    scores = scores if opens is None else np.add.reduceat(scores, opens.nonzero()[0])
    return information, scores.T @ scores


def _restated(fit: Estimated, change: Array, runaway: Array) -> Estimated:
    errors = fit.variance_errors
    return replace(
        fit,
        weights=change @ fit.weights + runaway,
        variance=change @ fit.variance @ change.T,
        variance_errors=None if errors is None else change @ errors @ change.T,
    )


def _dropped_terms(sample: Sample, kept: Mask) -> tuple[str, list[str]]:
    if kept.all():
        return str(Status.CONVERGED), []
    return str(Status.RANK_DEFICIENT), [
        f"Dropped {_listed(sample, ~kept)}: constant, or determined by the terms before. The "
        "likelihood and the predictions are the same whichever is dropped."
    ]


def _runaway_terms(sample: Sample, terms: Mask, rows: Mask) -> list[str]:
    return [
        f"No finite estimate for {_listed(sample, terms)}: they single out {rows.sum():,} rows in "
        f"which {short_repr(sample.responses[0])} {_CERTAIN[sample.model.kind]}, so a coefficient "
        "runs to infinity. Drop the term, or merge that group with another.",
        f"The other estimates are those of the remaining {(~rows).sum():,} rows.",
    ]


def _all_certain(sample: Sample) -> str:
    name = short_repr(sample.responses[0])
    if sample.sides.all():
        return (
            f"No finite fit: every row of {name} is at a limit, so the data say nothing of its "
            "coefficients or σ. Check the limits, or collect rows between them."
        )
    if np.ptp(sample.y) == 0:
        return f"No finite fit: {name} is exactly the same in every complete row. Collect more."
    return (
        f"No finite fit: the covariates predict {name} perfectly in every row (complete "
        "separation), so the coefficients run to infinity. Use fewer terms or more rows, and "
        "check that no covariate is computed from the response."
    )


def _exact_fit(sample: Sample, z: Array, y: Array, model: Model, to_raw: Array) -> str:
    name, exact = short_repr(sample.responses[0]), model.sides(y) == 0
    if exact.sum() <= z.shape[1]:
        return (
            f"No finite fit: {name} has {exact.sum()} {'' if exact.all() else 'uncensored '}rows "
            f"for {z.shape[1]} terms, so they are fitted exactly and σ shrinks to 0. Use fewer "
            "terms, or more rows."
        )
    line = to_raw @ np.linalg.lstsq(z[exact], (y - model.offset)[exact])[0]
    formula = ", ".join(f"{t} {w:.6g}" for t, w in zip(sample.design.terms, line, strict=True))
    return (
        f"No finite fit: the covariates determine {name} exactly ({formula}), so σ shrinks to "
        "0 and there are no standard errors. Is one of them computed from the response?"
    )


def _overdispersion(sample: Sample, pearson: float, df: int) -> list[str]:
    if df < 1 or pearson < OVERDISPERSED * df or chdtrc(df, pearson) > 0.01:
        return []
    return [
        f"{short_repr(sample.responses[0])} varies {pearson / df:,.1f} times as much as this model "
        "says (overdispersion). Plans carry that spread. For standard errors here that do too, "
        f"use {option('robust', True)}."
    ]


def _few_events(sample: Sample, model: Model, y: Array, terms: int) -> list[str]:
    if model.kind != Kind.YES_NO:
        return []
    trials = model.by_row.get("trials", np.ones(len(y)))
    if (rarer := min(trials @ y, trials @ (1 - y))) >= EVENTS_PER_TERM * terms:
        return []
    return [
        f"Warning: the rarer answer of {short_repr(sample.responses[0])} is given {rarer:.0f} "
        f"times, for {counted(terms, 'term')}. With so few, fitted effects tend to "
        "be too large."
    ]


def _listed(sample: Sample, terms: Mask) -> str:
    return listed(list(compress(sample.design.terms, terms)))
