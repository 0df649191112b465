"""Make the study that takes a fit for the truth."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from samplescope.arrays import Array, Indices
from samplescope.engine.compiled import packed
from samplescope.engine.seeding import Purpose, rng_at
from samplescope.errors import SampleScopeError, SettingError
from samplescope.families.regression.basis import Basis
from samplescope.families.regression.fitted import FittedStudy
from samplescope.families.regression.fitted_term import FittedTermStudy
from samplescope.families.regression.models.base import Coefficients
from samplescope.families.regression.pilot.estimates import Estimates
from samplescope.families.regression.pilot.layer_study import Pilot, PilotStudy
from samplescope.families.regression.pilot.sample import Sample, joined
from samplescope.families.regression.pilot.scaling import Scaling
from samplescope.families.regression.pilot.term_words import words_of_terms
from samplescope.families.regression.words import written
from samplescope.settings.validation import short_repr
from samplescope.settings.vocabulary import option

MAX_CELLS = 400_000  # of x; the rows travel to a worker with every batch
FEWEST_ROWS, FEWEST_CLUSTERS = 5000, 100
NEGLIGIBLE = 0.2  # a change in the log of a whole fit's variance, which moves its errors by 10%

AnyFittedStudy = PilotStudy | FittedStudy


def study_of(
    sample: Sample, estimates: Estimates, term: str | None, settings: dict[str, Any], **about: Any
) -> AnyFittedStudy:
    """Return the study of a fit. `about` is what its basis is to know beside the rows."""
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
    z = packed(scaling.apply(sample.x[rows]))
    about["setting"] = _setting(sample, estimates, len(rows))
    about["digest"] = sample.digest(about["robust"])
    if term is not None:
        basis = _basis(sample, estimates, scaling, rows, z, about)
        study = FittedTermStudy(pilot=basis, term=basis.resolve(str(term)), **settings)
        study.check()
        return study

    for name in settings.keys() - FittedStudy.declared().keys():
        raise SettingError(f"{option(name)} is about one term. Name it with {option('term')}.")
    if len(sample.responses) == 1:
        basis = _basis(sample, estimates, scaling, rows, z, about).measured_for(None)
        is_as_modelled = basis.spread is None or abs(math.log(basis.spread.inflation)) < NEGLIGIBLE
        if not (sample.model.takes_limits and is_as_modelled and not sample.model.by_row):
            return FittedStudy(pilot=basis, **settings)
    del about["robust"]
    pilot = Pilot.of(sample, estimates, scaling, z, about["digest"])
    return PilotStudy(pilot=replace(pilot, **about), **settings)


def testable_terms(sample: Sample, estimates: Estimates) -> dict[str, list[int]]:
    """Return the columns of each factor and each coefficient that has an estimate, by name."""
    design = sample.design
    terms: dict[str, list[int]] = {}
    for part, span in zip(design.parts, design.spans, strict=True):
        columns = [j for j in range(span.start, span.stop) if estimates.reported[j]]
        # One level that is left of several is no test of the factor.
        whole = len(columns) >= min(part.width, 2) and not estimates.runaway[:, span].round(3).any()
        terms |= {part.name: columns} if whole else {}
        terms |= {design.terms[j]: [j] for j in columns}
    return terms | ({design.terms[0]: [0]} if design.intercept and estimates.reported[0] else {})


def _rows_to_keep(sample: Sample) -> Indices:
    """Return all the rows or, of a large table, those of some whole units at random."""
    opens, n = sample.model.opens_cluster, len(sample.x)
    unit = np.arange(n) if opens is None else opens.cumsum().astype(int) - 1
    share = max(MAX_CELLS // sample.x.shape[1], FEWEST_ROWS) / n
    kept = max(round(share * (units := unit[-1] + 1)), FEWEST_CLUSTERS)
    return np.isin(unit, rng_at(0, Purpose.TRUTH).permutation(units)[:kept]).nonzero()[0]


def _basis(
    sample: Sample,
    estimates: Estimates,
    scaling: Scaling,
    rows: Indices,
    z: Array,
    about: dict[str, Any],
) -> Basis:
    kept, fit = np.flatnonzero(scaling.kept), estimates.scaled
    assert fit is not None
    terms = testable_terms(sample, estimates)
    return Basis(
        model=sample.model.take(rows),
        fit=replace(fit, sigma=sample.model.for_tests(fit, estimates.n).sigma),
        x=z,
        to_coefficients=packed(scaling.to_raw[kept]),
        terms={name: np.searchsorted(kept, columns).tolist() for name, columns in terms.items()},
        n=sample.recruited,
        unit=sample.unit,
        y=sample.y[rows, 0],
        yes=sample.yes,
        words=words_of_terms(sample),
        **about,
    )


def _setting(sample: Sample, estimates: Estimates, rows: int) -> str:
    unit, pilot, gaps = sample.unit.name, f"{len(sample.x):,} complete rows", ""
    if (opens := sample.model.opens_cluster) is not None:
        pilot = f"{opens.sum():,.0f} {unit} with {pilot}"
        gaps = f", with their gaps ({sample.dropped:,} rows were incomplete)" * bool(sample.dropped)
    limits = sample.limits_in_words and f", in which {sample.limits_in_words}"
    subset = "a random part of " if rows < len(sample.x) else ""
    sentences = [
        f"A {sample.in_words} was fitted to a pilot study of {pilot}{limits}.",
        _noise(sample, estimates),
        f"Each simulated study resampled its {unit} from {subset}the pilot{gaps}, and drew "
        "responses from the fitted model.",
    ]
    return " ".join(filter(None, sentences))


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
