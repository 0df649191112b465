"""Make the study that takes a fit for the truth."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import block_diag

from samplescope.arrays import Array, Indices
from samplescope.engine.seeding import Purpose, rng_at
from samplescope.engine.study import Study
from samplescope.errors import SampleScopeError, SettingError
from samplescope.families.regression.fitted.pilot_fit import PilotFit
from samplescope.families.regression.fitted.study import FittedStudy
from samplescope.families.regression.fitted.term import FittedTermStudy
from samplescope.families.regression.formula.scaling import Scaling
from samplescope.families.regression.models.base import Coefficients
from samplescope.families.regression.pilot.estimation import Estimates
from samplescope.families.regression.pilot.reading.sample import Sample
from samplescope.families.regression.pilot.term_words import words_of_terms
from samplescope.numerics.compiled import packed
from samplescope.settings import registry
from samplescope.settings.validation import short_repr
from samplescope.settings.vocabulary import option
from samplescope.settings.words import joined, sentences, written

MAX_CELLS = 400_000  # of x; the rows travel to a worker with every batch
FEWEST_ROWS, FEWEST_CLUSTERS = 5000, 100
NEGLIGIBLE = 0.2  # a change in the log of a whole fit's variance, which moves its errors by 10%


def study_of(
    sample: Sample,
    estimates: Estimates,
    term: str | None,
    settings: dict[str, Any],
    robust: bool,
    **about: Any,
) -> Study:
    """Return the study of a fit. `about` is what its `Pilot` is to know beside the rows."""
    if len(set(np.isfinite(sample.lower))) > 1:
        raise SampleScopeError("A plan needs a lower limit for every response, or for none.")
    if len(sample.responses) > 1 and (term is not None or sample.has_own_limits):
        raise SettingError(
            "A term's test, and limits that differ by row, are planned for one response. Fit them "
            "one at a time."
        )
    if subjects := sample.fixed_subjects:
        raise SettingError(
            f"Each value of {short_repr(subjects)} has a coefficient, so a plan could only add "
            "rows to these same subjects. To count new ones, take it out of the covariates, and it "
            f"is the cluster. For more rows of these, use {option('cluster', 'none')}."
        )
    scaling, rows = Scaling.of(sample.x, sample.design.intercept), _rows_to_keep(sample)
    about |= {
        "x": packed(scaling.apply(sample.x[rows])),
        "n": sample.recruited,
        "unit": sample.unit,
    }
    about |= {"methods": _methods(sample, estimates, len(rows)), "digest": sample.digest(robust)}
    if term is None:
        for name in settings.keys() - FittedStudy.declared().keys():
            raise SettingError(f"{option(name)} is about one term. Name it with {option('term')}.")
    if len(sample.responses) > 1:
        return _layer_study(sample, estimates, scaling, about, settings)
    pilot = _pilot_fit(sample, estimates, scaling, rows, about | {"robust": robust})
    if term is not None:
        study = FittedTermStudy(pilot=pilot, term=pilot.resolve(str(term)), **settings)
        study.check()
        return study
    pilot = pilot.measured_for(None)
    is_as_modelled = pilot.spread is None or abs(math.log(pilot.spread.inflation)) < NEGLIGIBLE
    if sample.model.takes_limits and is_as_modelled and not sample.model.by_row:
        return _layer_study(sample, estimates, scaling, about, settings)
    return FittedStudy(pilot=pilot, **settings)


def _layer_study(
    sample: Sample,
    estimates: Estimates,
    scaling: Scaling,
    about: dict[str, Any],
    settings: dict[str, Any],
) -> Study:
    """Restate a whole Tobit fit as a ReLU layer, which the registered study "pilot" takes."""
    intercept, x = sample.design.intercept, about["x"]
    sigma = np.sqrt(np.diag(estimates.covariance))
    censored = np.isfinite(sample.lower).all() or np.isfinite(sample.upper)
    # With an upper limit alone, −y is the ReLU model.
    mirrored = censored and not np.isfinite(sample.lower).all()
    origin = sample.upper if mirrored else sample.lower if censored else 0
    sign = -1 if mirrored else 1
    bias = sign * (estimates.coefficients @ scaling.centre - origin) / sigma
    weights = sign * (estimates.coefficients * scaling.scale / sigma[:, None])[:, scaling.kept]
    back: Array = block_diag([1.0], scaling.to_raw)
    if intercept and x.shape[1] > 1:
        back = scaling.to_raw
        x, weights, bias = x[:, 1:], weights[:, 1:], bias + weights[:, 0]
    elif intercept:
        weights, bias = weights + bias[:, None], 0 * bias
    top = np.inf if mirrored or not censored else (sample.upper - sample.lower[0]) / sigma[0]
    layer = weights, bias, estimates.covariance / np.outer(sigma, sigma), bool(censored), float(top)
    family = registry.find("study", "pilot")
    assert family is not None
    study: Study = family.of_fit(layer, (sigma, back), about | {"x": packed(x)}, **settings)
    return study


def testable_terms(sample: Sample, estimates: Estimates) -> dict[str, list[int]]:
    """Return the columns of each factor and each coefficient that has an estimate, by name."""
    design = sample.design
    terms: dict[str, list[int]] = {}
    for part, span in zip(design.parts, design.spans, strict=True):
        columns = [j for j in range(span.start, span.stop) if estimates.reported[j]]
        # One level that is left of several is no test of the factor.
        whole = len(columns) >= min(part.width, 2) and not estimates.runaway[:, span].round(3).any()
        terms |= {part.name: columns} if whole and columns else {}
        terms |= {design.terms[j]: [j] for j in columns}
    return terms | ({design.terms[0]: [0]} if design.intercept and estimates.reported[0] else {})


def _rows_to_keep(sample: Sample) -> Indices:
    """Return all the rows or, of a large table, those of some whole units at random."""
    opens, n = sample.model.opens_cluster, len(sample.x)
    unit = np.arange(n) if opens is None else opens.cumsum().astype(int) - 1
    share = max(MAX_CELLS // sample.x.shape[1], FEWEST_ROWS) / n
    kept = max(round(share * (units := unit[-1] + 1)), FEWEST_CLUSTERS)
    return np.isin(unit, rng_at(0, Purpose.TRUTH).permutation(units)[:kept]).nonzero()[0]


def _pilot_fit(
    sample: Sample, estimates: Estimates, scaling: Scaling, rows: Indices, about: dict[str, Any]
) -> PilotFit:
    kept, fit = np.flatnonzero(scaling.kept), estimates.scaled
    assert fit is not None
    terms = testable_terms(sample, estimates)
    return PilotFit(
        model=sample.model.take(rows),
        fit=replace(fit, sigma=sample.model.for_tests(fit, estimates.n).sigma),
        to_coefficients=packed(scaling.to_raw[kept]),
        terms={name: np.searchsorted(kept, columns).tolist() for name, columns in terms.items()},
        y=sample.y[rows, 0],
        yes=sample.yes,
        words=words_of_terms(sample),
        **about,
    )


def _methods(sample: Sample, estimates: Estimates, rows: int) -> str:
    unit, pilot, gaps = sample.unit.name, f"{len(sample.x):,} complete rows", ""
    if (opens := sample.model.opens_cluster) is not None:
        pilot = f"{opens.sum():,.0f} {unit} with {pilot}"
        if sample.dropped:
            gaps = f", with their gaps ({sample.dropped:,} rows were incomplete)"
    limits = sample.limits_in_words and f", in which {sample.limits_in_words}"
    subset = "a random part of " if rows < len(sample.x) else ""
    return sentences(
        f"A {sample.in_words} was fitted to a pilot study of {pilot}{limits}.",
        _noise(sample, estimates),
        f"Each simulated study resampled its {unit} from {subset}the pilot{gaps}, and drew "
        "responses from the fitted model.",
    )


def _noise(sample: Sample, estimates: Estimates) -> str:
    """Give the fitted variances, without which nobody could check a plan."""
    if (fit := estimates.scaled) is None:
        return ""
    sizes = {"residual standard deviation": fit.sigma} if sample.model.has_sigma else {}
    if dispersion := sample.model.dispersion(fit).get("dispersion"):
        sizes["dispersion φ, in the variance μ + φμ²,"] = dispersion
    if (effects := random_effects(sample, fit)) is not None:
        for name, variance in zip(effects, np.diag(effects), strict=True):
            what = name if name == "intercept" else f"slope in {name}"
            sizes[f"standard deviation of the random {what}"] = math.sqrt(variance)
    said = joined([f"the {name} was {written(size)}" for name, size in sizes.items()])
    return said and f"There {said}."


def random_effects(sample: Sample, fit: Coefficients | None) -> pd.DataFrame | None:
    """Return the covariance of the random effects in the table's units, if there are any."""
    if sample.random is None or fit is None or fit.random_effects is None:
        return None
    design, scaling = sample.random
    covariance = fit.sigma**2 * scaling.to_raw @ fit.random_effects @ scaling.to_raw.T
    return pd.DataFrame(covariance, design.terms, design.terms)
