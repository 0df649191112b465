"""Average marginal effects, with standard errors by the delta method."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np
import pandas as pd

from samplescope.arrays import Array, Indices
from samplescope.errors import SettingError
from samplescope.families.regression.formula.design import Covariate
from samplescope.families.regression.formula.expression import Values, has_a_step
from samplescope.families.regression.models.base import Quantity
from samplescope.families.regression.pilot.estimation import Estimates
from samplescope.families.regression.pilot.reading.sample import Sample
from samplescope.settings.validation import short_repr

STEP = 1e-5


def marginal_effects(sample: Sample, estimates: Estimates, on: str, discrete: bool) -> pd.DataFrame:
    """Return each covariate's effect on a quantity, through all its terms, averaged over rows."""
    rows = []
    for j, name in enumerate(sample.responses):
        effects, variance = _Effects(sample, estimates, j, on), estimates.variance_of(j)
        for covariate in sample.design.covariates:
            for term, kind, found in effects.of(covariate, discrete):
                se = np.sqrt(max(float(found[1:] @ variance @ found[1:]), 0))
                rows.append((name, term, kind, float(found[0]), float(se)))
    return pd.DataFrame(rows, columns=["response", "term", "kind", "effect", "se"])


class _Effects:
    """Works out one response's effects, each with its derivatives in the weights and log σ."""

    def __init__(self, sample: Sample, estimates: Estimates, j: int, on: str) -> None:
        self._sample, self._reported = sample, estimates.reported
        known = sample.form(j).quantities()
        if on not in known:
            raise SettingError(f"on must be one of {', '.join(known)}; got {short_repr(on)}.")
        self._level, self._slope = known[on]
        self._weights = estimates.coefficients[j] + estimates.runaway[j]
        self._eta = sample.model.predictor(sample.x, self._weights)
        self._sigma = float(np.sqrt(estimates.covariance[j, j]))

    def of(self, covariate: Covariate, discrete: bool) -> Iterator[tuple[str, str, Array]]:
        """Yield a covariate's effects, leaving out those that are not defined or not estimated."""
        name, design, now = covariate.name, self._sample.design, self._sample.inputs[covariate.name]
        own = [(t, s) for t, s in zip(design.parts, design.spans, strict=True) if name in t.reads]
        if not own:  # it is an offset's, or has only a random effect
            return
        columns = np.concatenate([np.arange(span.start, span.stop) for _, span in own])

        def terms_at(values: Values) -> Array:
            inputs = {**self._sample.inputs, name: values}
            return np.hstack([term.values(inputs.__getitem__) for term, _ in own])

        if isinstance(now, pd.Categorical):
            names = [name + level for level in now.categories[1:]]
            codes = (np.full(len(now), code) for code in range(len(now.categories)))
            settings = (terms_at(pd.Categorical.from_codes(c, dtype=now.dtype)) for c in codes)
        elif np.isin(now, (0, 1)).all():
            names, settings = [name], (terms_at(np.full(len(now), v)) for v in (0.0, 1.0))
        else:
            if not any(has_a_step(p.expression) for term, _ in own for p in term.pieces):
                is_alone = len(columns) == 1 and name in design.plain
                rates = np.ones((1, 1)) if is_alone else _rates(terms_at, now)
                if self._is_known(columns, rates):
                    yield name, "derivative", self._derivative(columns, rates)
            return
        base = next(settings)
        before = self._average_at(columns, base) if discrete and np.isfinite(base).all() else 0
        for term, setting in zip(names, settings, strict=True):
            if self._is_known(columns, change := setting - base):
                if discrete:
                    yield term, "change", self._average_at(columns, setting) - before
                else:
                    yield term, "derivative", self._derivative(columns, change)

    def _is_known(self, columns: Indices, change: Array) -> bool:
        moved = change.any(axis=0)
        return bool(np.isfinite(change).all() and self._reported[columns][moved].all())

    def _average_at(self, columns: Indices, setting: Array) -> Array:
        """Return the quantity's mean, with some of x's columns set to other values."""
        x = self._sample.x
        eta = self._eta + (setting - x[:, columns]) @ self._weights[columns]
        value, d_eta, d_sigma = self._with_derivatives(self._level, eta) / len(x)
        d_weights = d_eta @ x
        d_weights[columns] = d_eta @ setting
        return np.concatenate([[value.sum()], d_weights, [d_sigma.sum()]])

    def _derivative(self, columns: Indices, rates: Array) -> Array:
        """Return the quantity's mean rate of change, where some of x's columns have these rates."""
        x = self._sample.x
        slope, d_eta, d_sigma = self._slopes
        rate = rates @ self._weights[columns]
        d_weights = rate * self._mean_curvature if len(rate) == 1 else (rate * d_eta) @ x
        d_weights[columns] += (slope[:, None] * rates).sum(axis=0)
        return np.concatenate([[(rate * slope).sum()], d_weights, [(rate * d_sigma).sum()]])

    @cached_property
    def _slopes(self) -> Array:
        return self._with_derivatives(self._slope, self._eta) / len(self._eta)

    @cached_property
    def _mean_curvature(self) -> Array:
        return np.asarray(self._slopes[1] @ self._sample.x)

    def _with_derivatives(self, quantity: Quantity, eta: Array) -> Array:
        """Return each row's quantity, and its derivatives in the linear predictor and in log σ."""
        sigma = self._sigma
        up, down = (quantity(eta + h * sigma, sigma) for h in (STEP, -STEP))
        wide, narrow = (quantity(eta, sigma * np.exp(h)) for h in (STEP, -STEP))
        return np.array([up + down, (up - down) / (STEP * sigma), (wide - narrow) / STEP]) / 2


def _rates(terms_at: Callable[[Values], Array], values: Array) -> Array:
    """Return how fast the terms change with a variable. A small value takes a small step."""
    spread = values.std() or 1
    step = STEP * np.where(values == 0, spread, np.minimum(np.abs(values), spread))
    up, down = values + step, values - step
    with np.errstate(all="ignore"):
        return np.asarray((terms_at(up) - terms_at(down)) / (up - down)[:, None])
