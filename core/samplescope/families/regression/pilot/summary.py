"""A fit laid out for reading."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from samplescope.families.regression.models import Binary, Linear, Poisson, Tobit
from samplescope.families.regression.pilot.censoring import SIDES
from samplescope.results.report import Report, cell

if TYPE_CHECKING:
    from samplescope.families.regression.pilot.result import Fit


def summarise(fit: "Fit") -> Report:
    """Return a fit's facts, its tables and its notes."""
    data = fit.data
    of_all = f", of {len(data.y):,}" * (fit.n_used < len(data.y))
    facts = [f"{fit.n_used:,} rows used{of_all}. Status: {fit.status}."]
    facts += [f"{name}: {_response(fit, j)}." for j, name in enumerate(data.responses)]
    if fit.outcome.estimates:
        facts.append(f"Log-likelihood {fit.log_likelihood:,.3f}; AIC {fit.aic:,.1f}.")
    kind = "Censored" if data.model is Tobit else data.model.title.capitalize()
    title = f"{kind} regression of {', '.join(data.responses)}"
    return Report(title, facts, _tables(fit) if fit.outcome.estimates else [], fit.notes)


def _response(fit: "Fit", j: int) -> str:
    data = fit.data
    y, sides, lower = data.y[:, j], data.sides[:, j], data.lower[j]
    if issubclass(data.model, Binary):
        return f"{y.sum():,.0f} yes and {len(y) - y.sum():,.0f} no"
    if data.model is Poisson:
        return f"from {y.min():,.0f} to {y.max():,.0f}, with the mean {cell(y.mean())}"
    at = [
        f"{len(rows):,} at the {SIDES[side]} limit {limit:.10g}"
        if (rows == limit).all()
        else f"{len(rows):,} at {SIDES[side]} limits from {rows.min():.10g} to {rows.max():.10g}"
        for side, limit, rows in [(-1, lower, y[sides < 0]), (1, data.upper, y[sides > 0])]
        if np.isfinite(limit)
    ]
    sigma = f"; σ = {cell(fit.sigma.iloc[j])}" if fit.outcome.estimates else ""
    return f"{', '.join(at) or 'no limits'}{sigma}"


def _tables(fit: "Fit") -> list[tuple[str, pd.DataFrame]]:
    model = fit.data.model
    spare = ["response"] if len(fit.data.responses) == 1 else []
    table = fit.table().drop(columns=spare)
    if model.ratio:
        table[model.ratio] = np.exp(table["estimate"].where(table["estimate"] < 700))
    table["z"] = table["z"].map("{:.2f}".format)
    table["p"] = table["p"].map(lambda p: f"{p:.4f}" if p >= 1e-4 else "<0.0001")
    table = table.rename(columns={"z": "t"} if model is Linear else {})
    kind = "robust" if fit.robust else "classical"
    tables = [(f"Coefficients, with {kind} standard errors and 95% intervals", table)]
    if len(effects := fit.marginal_effects()):
        on = "chance of a yes" if issubclass(model, Binary) else "observed mean"
        tables.append((f"Average marginal effects on the {on}", effects.drop(columns=spare)))
    return tables + ([] if spare else [("Σ", fit.covariance.reset_index(names=""))])
