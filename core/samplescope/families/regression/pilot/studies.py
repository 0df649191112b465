"""Make the study that takes a fit for the truth."""

from dataclasses import replace
from typing import Any

import numpy as np

from samplescope.arrays import Array
from samplescope.engine.compiled import packed
from samplescope.engine.seeding import Purpose, rng_at
from samplescope.errors import SampleScopeError, SettingError
from samplescope.families.regression.basis import Basis
from samplescope.families.regression.fitted import FittedStudy, FittedTermStudy
from samplescope.families.regression.models import Estimated, Tobit
from samplescope.families.regression.pilot.estimates import Estimates
from samplescope.families.regression.pilot.layer_study import Pilot, PilotStudy
from samplescope.families.regression.pilot.pitfalls import pitfalls_of
from samplescope.families.regression.pilot.sample import Sample
from samplescope.families.regression.pilot.scaling import Scaling
from samplescope.settings.vocabulary import option

MAX_CELLS = 400_000  # of x; the rows travel to a worker with every batch

AnyFittedStudy = PilotStudy | FittedStudy


def study_of(
    sample: Sample, estimates: Estimates, term: str | None, test: dict[str, Any], **words: str
) -> AnyFittedStudy:
    """Return the study of a finite fit. `test` is the settings of a term's test."""
    if len(set(np.isfinite(sample.lower))) > 1:
        raise SampleScopeError("A plan needs a lower limit for every response, or for none.")
    scaling = Scaling.of(sample.x, sample.design.intercept)
    most = max(MAX_CELLS // sample.x.shape[1], 5000)
    x = sample.x[np.sort(rng_at(0, Purpose.TRUTH).permutation(len(sample.x))[:most])]
    words["setting"] = _setting(sample, len(x))
    if term is None:
        defaults = FittedTermStudy.declared()
        for name in (name for name, value in test.items() if value != defaults[name].default):
            raise SettingError(f"{option(name)} is about one term. Name it with {option('term')}.")
        if sample.model is Tobit:
            pilot = Pilot.of(sample, estimates, scaling, scaling.apply(x))
            return PilotStudy(pilot=replace(pilot, **words))  # type: ignore[arg-type]
    if len(sample.responses) > 1:
        raise SettingError("A term's test is about one response. Fit them one at a time.")
    basis = replace(_basis(sample, estimates, scaling, x), **words)  # type: ignore[arg-type]
    if term is None:
        return FittedStudy(pilot=basis)
    study = FittedTermStudy(pilot=basis, term=basis.resolve(str(term)), **test)
    study.check()
    return study


def testable_terms(sample: Sample, estimates: Estimates) -> dict[str, list[int]]:
    """Return the columns of each factor and each coefficient that has an estimate, by name."""
    design = sample.design
    terms: dict[str, list[int]] = {}
    for part, span in zip(design.parts, design.spans, strict=True):
        columns = [j for j in range(span.start, span.stop) if estimates.reported[j]]
        terms |= {part.name: columns} if columns else {}
        terms |= {design.terms[j]: [j] for j in columns}
    return terms | ({design.terms[0]: [0]} if design.intercept else {})


def _basis(sample: Sample, estimates: Estimates, scaling: Scaling, x: Array) -> Basis:
    kept = np.flatnonzero(scaling.kept)
    to_coefficients = scaling.to_raw[kept]
    to_weights = np.linalg.inv(to_coefficients)
    fit = Estimated(
        to_weights @ estimates.coefficients[0, kept],
        float(np.sqrt(estimates.covariance[0, 0])),
        variance=to_weights @ estimates.variance[np.ix_(kept, kept)] @ to_weights.T,
        freedom=estimates.freedom,
    )
    terms = {
        name: np.searchsorted(kept, columns).tolist()
        for name, columns in testable_terms(sample, estimates).items()
    }
    z = packed(scaling.apply(x))
    pitfalls = pitfalls_of(sample, estimates.dispersion)
    return Basis(
        sample.form(), fit, z, packed(to_coefficients), terms, len(sample.x), pitfalls=pitfalls
    )


def _setting(sample: Sample, rows: int) -> str:
    subset = f"a random {rows:,} of " * (rows < len(sample.x))
    limits = f" In it, {sample.limits_in_words}." * (sample.model is Tobit)
    return (
        f"A {sample.in_words} was fitted to a pilot table of {len(sample.x):,} complete rows."
        f"{limits}{''.join(f' {note}' for note in sample.codings)} Each simulated row takes its "
        f"covariates at random from {subset}those rows, and its response from the fitted model."
    )
