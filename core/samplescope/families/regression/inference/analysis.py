"""Analyse one simulated study, as a careful analyst would."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from samplescope.arrays import Array, Mask
from samplescope.engine.study import Estimate
from samplescope.families.regression.inference.sandwich import sandwich
from samplescope.families.regression.inference.wald import Inference, WaldTest
from samplescope.families.regression.models.base import Estimated, Model
from samplescope.numerics.censored.recession import recession_direction, split_space
from samplescope.numerics.censored.status import Status
from samplescope.numerics.compiled import packed

TOO_FEW_UNITS = "no_standard_error"
LEAST_DF = 0.5


class Rows(NamedTuple):
    """All that an estimator may know: the data, the form of the model, and any test to make."""

    x: Array
    y: Array
    model: Model
    test: WaldTest | None = None


class Analysis(NamedTuple):
    """What a study found."""

    fit: Estimated | None
    """None if a term had to be dropped, so that the fit does not cover every row."""

    inference: Inference | None


def analyse(rows: Rows) -> Estimate[Analysis]:
    """Fit the rows, and test. Trouble in a term that is not tested only drops that term."""
    found = _analyse_as_given(rows)
    x, y, model, test = rows
    droppable = test is not None and x.shape[1] > len(test.contrast) + 1
    if not (droppable and found.status in (Status.SEPARATED, Status.RANK_DEFICIENT)):
        return found
    assert test is not None
    rest = np.flatnonzero(~certain_rows(x, y, model)[1])
    if not len(rest):
        return found
    seen, unseen = split_space(x[rest])
    if np.abs(test.contrast @ unseen).max(initial=0) > 1e-8 * np.abs(test.contrast).max():
        return found
    test = replace(test, contrast=packed(test.contrast @ seen))
    reduced = _analyse_as_given(Rows(x[rest] @ seen, y[rest], model.without_others(rest), test))
    return found if reduced.model is None else Estimate(Analysis(None, reduced.model.inference))


def certain_rows(x: Array, y: Array, model: Model) -> tuple[Array, Mask]:
    """Return a direction in which the likelihood rises for ever, and the rows that it lifts."""
    sides = model.sides(y)
    held, certain = np.vstack([x[sides == 0], np.zeros(x.shape[1])]), sides != 0
    direction, certain[sides != 0] = recession_direction(held, (x * sides[:, None])[sides != 0])
    return direction, certain


def infer(rows: Rows, fit: Estimated, test: WaldTest) -> Inference:
    """Return the tested coefficients of a fit, with their errors."""
    contrast = test.contrast
    if test.robust:
        variance, each = sandwich(rows.model.linearised(rows.x, rows.y, fit), contrast)
        df = float(each[0])
        if len(each) > 1:
            # Hotelling's T², since several variances and their covariances are all estimated.
            pooled = len(each) / (1 / each.clip(1e-9)).sum()
            df = pooled - len(each) + 1
            variance *= pooled / max(df, LEAST_DF)
    else:
        fit = rows.model.for_tests(fit, len(rows.y))
        variance, df = contrast.dot(fit.variance).dot(contrast.T), fit.df_of(contrast)
    return Inference(contrast.dot(fit.weights), variance, df)


def has_errors(inference: Inference) -> bool:
    """Whether the data leave enough over to estimate the standard errors."""
    variance = inference.variance
    size = variance[0, 0] if len(variance) == 1 else np.linalg.eigvalsh(variance)[0]
    return bool(inference.df >= LEAST_DF and size > 1e-14 * variance[-1, -1])


def _analyse_as_given(rows: Rows) -> Estimate[Analysis]:
    found = rows.model.fit(rows.x, rows.y)
    if (fit := found.model) is None:
        return Estimate(None, found.status)
    inference = infer(rows, fit, rows.test) if rows.test else None
    if inference and not has_errors(inference):
        return Estimate(None, TOO_FEW_UNITS)
    return Estimate(Analysis(fit, inference))
