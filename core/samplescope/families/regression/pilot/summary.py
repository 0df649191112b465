"""A fit laid out for reading."""

import numpy as np
import pandas as pd

from samplescope.families.regression.models.base import Kind, response_in_words
from samplescope.families.regression.pilot.reading.censoring import SIDES
from samplescope.families.regression.pilot.result import FitResult
from samplescope.planning.report import Report, cell


def summarise(fit: FitResult) -> Report:
    """Return a fit's facts, its tables and its notes."""
    data, model = fit.data, fit.data.model
    of_all = f", of {len(data.y):,}" if fit.n_used < len(data.y) else ""
    clusters = f", from {fit.n_clusters:,} {data.unit.name}" if data.cluster else ""
    facts = [f"{fit.n_used:,} rows used{of_all}{clusters}. Status: {fit.status}."]
    describe = _DESCRIPTIONS[model.kind]
    facts += [f"{name}: {describe(fit, j)}." for j, name in enumerate(data.responses)]
    if fit.outcome.estimates:
        restricted = "Restricted log" if model.models_clusters else "Log"
        facts.append(f"{restricted}-likelihood {fit.log_likelihood:,.3f}; AIC {fit.aic:,.1f}.")
    name = "Censored" if model.takes_limits else model.title.capitalize()
    title = f"{name} regression of {data.yes or ', '.join(data.responses)}"
    return Report(title, facts, _tables(fit) if fit.outcome.estimates else [], fit.notes)


def _answers(fit: FitResult, j: int) -> str:
    y = fit.data.y[:, j]
    trials = fit.data.model.by_row.get("trials", np.ones(len(y)))
    return f"{trials @ y:,.0f} yes and {trials @ (1 - y):,.0f} no"


def _counts(fit: FitResult, j: int) -> str:
    y, noise = fit.data.y[:, j], fit.dispersion if fit.outcome.estimates else {}
    fitted = "".join(f"; {name} {cell(value)}" for name, value in noise.items())
    return f"from {y.min():,.0f} to {y.max():,.0f}, with the mean {cell(y.mean())}{fitted}"


def _measurements(fit: FitResult, j: int) -> str:
    data = fit.data
    y, sides, lower = data.y[:, j], data.sides[:, j], data.lower[j]
    at = [
        f"{len(rows):,} at the {SIDES[side]} limit {limit:.10g}"
        if (rows == limit).all()
        else f"{len(rows):,} at {SIDES[side]} limits from {rows.min():.10g} to {rows.max():.10g}"
        for side, limit, rows in [(-1, lower, y[sides < 0]), (1, data.upper, y[sides > 0])]
        if np.isfinite(limit)
    ]
    sigma = f"; σ = {cell(fit.sigma.iloc[j])}" if fit.outcome.estimates else ""
    return f"{', '.join(at) or 'no limits'}{sigma}"


_DESCRIPTIONS = {Kind.YES_NO: _answers, Kind.COUNT: _counts, Kind.MEASUREMENT: _measurements}


def _tables(fit: FitResult) -> list[tuple[str, pd.DataFrame]]:
    model = fit.data.model
    spare = ["response"] if len(fit.data.responses) == 1 else []
    table = fit.table().drop(columns=spare)
    if model.ratio:
        table[model.ratio] = np.exp(table["estimate"].where(table["estimate"] < 700))
    table["z"] = table["z"].map("{:.2f}".format)
    table["p"] = table["p"].map(lambda p: f"{p:.4f}" if p >= 1e-4 else "<0.0001")
    table = table.rename(columns={"z": "t"} if np.isfinite(fit.df).all() else {})
    errors = "robust" if fit.robust else "classical"
    if fit.cluster and (fit.robust or not model.models_clusters):
        errors = "cluster-robust"
    tables = [(f"Coefficients, with {errors} standard errors and 95% intervals", table)]
    if fit.data.random:
        title = f"Covariance of the random effects by {fit.cluster}"
        tables.append((title, fit.random_effects.reset_index(names="")))
    if len(effects := fit.marginal_effects()):
        title = f"Average marginal effects on the {response_in_words(model.kind)[0]}"
        tables.append((title, effects.drop(columns=spare)))
    return tables + ([] if spare else [("Σ", fit.covariance.reset_index(names=""))])
