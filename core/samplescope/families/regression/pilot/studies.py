"""Make the study that takes a fit for the truth."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from samplescope.arrays import Array, Indices
from samplescope.engine.compiled import packed
from samplescope.engine.seeding import Purpose, rng_at
from samplescope.errors import SampleScopeError, SettingError
from samplescope.families.regression.basis import Basis
from samplescope.families.regression.fitted import FittedStudy
from samplescope.families.regression.fitted_term import FittedTermStudy
from samplescope.families.regression.pilot.estimates import Estimates
from samplescope.families.regression.pilot.layer_study import Pilot, PilotStudy
from samplescope.families.regression.pilot.sample import Sample
from samplescope.families.regression.pilot.scaling import Scaling
from samplescope.families.regression.pilot.term_words import words_of_terms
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
    scaling, rows = Scaling.of(sample.x, sample.design.intercept), _rows_to_keep(sample)
    z, about["setting"] = packed(scaling.apply(sample.x[rows])), _setting(sample, len(rows))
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
        whole = columns and not estimates.runaway[:, span].round(3).any()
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


def _setting(sample: Sample, rows: int) -> str:
    unit, pilot = sample.unit.name, f"{len(sample.x):,} complete rows"
    if (opens := sample.model.opens_cluster) is not None:
        pilot = f"{opens.sum():,.0f} {unit} with {pilot}"
    limits = sample.limits_in_words and f", in which {sample.limits_in_words}"
    subset = "a random part of " if rows < len(sample.x) else ""
    return (
        f"A {sample.in_words} was fitted to a pilot study of {pilot}{limits}. Each simulated study "
        f"resampled its {unit} from {subset}the pilot, and drew responses from the fitted model."
    )
