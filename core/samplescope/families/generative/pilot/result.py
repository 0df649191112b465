"""A fitted censored regression."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from samplescope.arrays import Array
from samplescope.engine.seeding import Purpose, checked_seed, rng_at
from samplescope.errors import SampleScopeError, SettingError
from samplescope.families.generative.pilot.censoring import SIDES
from samplescope.families.generative.pilot.effects import QUANTITIES, marginal_effects
from samplescope.families.generative.pilot.estimation import Estimates, Outcome
from samplescope.families.generative.pilot.moments import Clipped
from samplescope.families.generative.pilot.sample import Sample
from samplescope.families.generative.pilot.study import Pilot, PilotStudy
from samplescope.results.report import Report, cell
from samplescope.settings.validation import number, short_repr
from samplescope.tables import read_table
from samplescope.tables.errors import OptionError

if TYPE_CHECKING:
    import holoviews as hv


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """Estimates, their uncertainty, predictions, and the way to a sample size."""

    data: Sample
    outcome: Outcome
    robust: bool

    @property
    def status(self) -> str:
        """One of converged, rank_deficient, no_finite_mle and not_converged; see `notes`."""
        return self.outcome.status

    @property
    def notes(self) -> list[str]:
        """What went wrong, what was dropped, and what deserves a second look."""
        return [*self.outcome.notes, *self.data.notes]

    @property
    def n_used(self) -> int:
        """The number of rows behind the estimates."""
        return self.outcome.estimates.n if self.outcome.estimates else len(self.data.y)

    @property
    def censored(self) -> pd.DataFrame:
        """For each response, how many complete rows are at the lower and at the upper limit."""
        counts = {name: (self.data.sides == side).sum(axis=0) for side, name in SIDES.items()}
        return pd.DataFrame(counts, self.data.responses)

    @property
    def coefficients(self) -> pd.DataFrame:
        """A row for each term that has an estimate, and a column for each response."""
        return self._by_term(self._estimates.coefficients)

    @property
    def standard_errors(self) -> pd.DataFrame:
        """Laid out as `coefficients`."""
        shape = self._estimates.coefficients.shape
        return self._by_term(
            np.sqrt(self._estimates.variance.diagonal()[: np.prod(shape)]).reshape(shape)
        )

    @property
    def covariance(self) -> pd.DataFrame:
        """Σ, the covariance of the noise."""
        return pd.DataFrame(self._estimates.covariance, self.data.responses, self.data.responses)

    @property
    def sigma(self) -> "pd.Series[float]":
        """Each response's σ."""
        return pd.Series(
            np.sqrt(self._estimates.covariance.diagonal()), self.data.responses, name="sigma"
        )

    @property
    def log_likelihood(self) -> float:
        """The maximum, or the supremum where a coefficient runs to infinity."""
        return self._estimates.log_likelihood

    @property
    def aic(self) -> float:
        """2 × parameters − 2 × log-likelihood."""
        return 2 * (self._estimates.parameters - self.log_likelihood)

    def table(self, level: float = 0.95) -> pd.DataFrame:
        """Return each coefficient with its standard error, z, p-value and Wald interval."""
        reach = ndtri((1 + number("level", level, 0.5, 0.9999)) / 2)
        estimate, se = self.coefficients.T.stack(), self.standard_errors.T.stack()
        z = estimate / se
        columns = {"estimate": estimate, "se": se, "z": z, "p": 2 * ndtr(-z.abs())}
        columns |= {"low": estimate - reach * se, "high": estimate + reach * se}
        return pd.DataFrame(columns).rename_axis(["response", "term"]).reset_index()

    def marginal_effects(self, on: str = "observed_mean", discrete: bool = True) -> pd.DataFrame:
        """Return average marginal effects on "observed_mean" or on "p_uncensored".

        With `discrete`, a dummy's effect is the change from its base level, not a derivative.
        """
        if on not in QUANTITIES:
            raise SettingError(f"on must be one of {', '.join(QUANTITIES)}; got {short_repr(on)}.")
        return marginal_effects(self.data, self._estimates, on, discrete)

    def predict(self, table: Any = None) -> pd.DataFrame:
        """Return latent_mean, p_uncensored, observed_mean and mean_if_uncensored for each row.

        By default the rows are those of the fit. An incomplete row gives NaN. With several
        responses, the columns have the response as a first level.
        """
        means, index = self._latent_means(table)
        parts = {}
        for name, mean, lower in zip(self.data.responses, means.T, self.data.lower, strict=True):
            law = Clipped(mean, self.sigma[name], float(lower), self.data.upper)
            columns = {"latent_mean": mean, "p_uncensored": law.p_uncensored()}
            columns |= {
                "observed_mean": law.observed_mean(),
                "mean_if_uncensored": law.mean_if_uncensored(),
            }
            parts[name] = pd.DataFrame(columns, index)
        return pd.concat(parts, axis=1) if len(parts) > 1 else parts[self.data.responses[0]]

    def sample(self, table: Any = None, seed: int = 0) -> pd.DataFrame:
        """Draw new responses from the fitted model, one for each row."""
        means, index = self._latent_means(table)
        white = rng_at(checked_seed(seed), Purpose.DATA).standard_normal(means.shape)
        latent = means + white @ np.linalg.cholesky(self._estimates.covariance).T
        return pd.DataFrame(
            latent.clip(self.data.lower, self.data.upper), index, self.data.responses
        )

    @property
    def assumption(self) -> str:
        """What a plan from `study` takes for granted."""
        return self.data.assumption

    def study(self) -> PilotStudy:
        """Return a study that takes this fit for the truth, and resamples the table's own x."""
        if self._estimates.runaway.any():
            raise SampleScopeError(f"A plan needs a finite fit. {' '.join(self.outcome.notes)}")
        if len(set(np.isfinite(self.data.lower))) > 1:
            raise SampleScopeError("A plan needs a lower limit for every response, or for none.")
        return PilotStudy(pilot=Pilot.of(self.data, self._estimates))

    def plot(self) -> "hv.Overlay | hv.Layout":
        """Return a HoloViews picture of observed against simulated responses."""
        from samplescope.charts.plots import side_by_side
        from samplescope.families.generative.pilot.fit_chart import fit_charts

        return side_by_side(fit_charts(self).values())

    def summary(self) -> Report:
        """Return everything worth reading, for a terminal or a notebook."""
        data = self.data
        facts = [f"{self.n_used:,} rows used. Status: {self.status}."]
        for name, y, sides, lower in zip(
            data.responses, data.y.T, data.sides.T, data.lower, strict=True
        ):
            at = [
                f"{len(rows):,} at the {SIDES[side]} limit {limit:.10g}"
                if (rows == limit).all()
                else f"{len(rows):,} at {SIDES[side]} limits "
                f"from {rows.min():.10g} to {rows.max():.10g}"
                for side, limit, rows in [(-1, lower, y[sides < 0]), (1, data.upper, y[sides > 0])]
                if np.isfinite(limit)
            ]
            sigma = f"; σ = {cell(self.sigma[name])}" if self.outcome.estimates else ""
            facts.append(f"{name}: {', '.join(at) or 'no limits'}{sigma}.")
        tables = []
        if self.outcome.estimates:
            facts.append(f"Log-likelihood {self.log_likelihood:,.3f}; AIC {self.aic:,.1f}.")
            spare = ["response"] if len(data.responses) == 1 else []
            kind = "robust" if self.robust else "classical"
            table = self.table().drop(columns=spare)
            table["z"] = table["z"].map("{:.2f}".format)
            table["p"] = table["p"].map(lambda p: f"{p:.4f}" if p >= 1e-4 else "<0.0001")
            tables = [(f"Coefficients, with {kind} standard errors and 95% intervals", table)]
            if len(effects := self.marginal_effects()):
                tables.append(
                    ("Average marginal effects on the observed mean", effects.drop(columns=spare))
                )
            if not spare:
                tables.append(("Σ", self.covariance.reset_index(names="")))
        return Report(
            f"Censored regression of {', '.join(data.responses)}", facts, tables, self.notes
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the result as JSON-ready data. What has no estimate is empty or None."""
        result: dict[str, Any] = {"status": self.status, "coefficients": {}, "standard_errors": {}}
        result |= dict.fromkeys(["covariance", "log_likelihood", "aic"])
        if estimates := self.outcome.estimates:
            names = self.data.responses
            result |= {
                "coefficients": self.coefficients.to_dict(),
                "standard_errors": self.standard_errors.to_dict(),
                "covariance": estimates.covariance.tolist(),
                "log_likelihood": self.log_likelihood,
                "aic": self.aic,
                "sigma": self.sigma.to_dict(),
                "log_sigma_se": {
                    n: float(np.sqrt(estimates.variance_of(j)[-1, -1])) for j, n in enumerate(names)
                },
                "tests": self.table().to_dict("records"),
                "marginal_effects": self.marginal_effects().to_dict("records"),
                "marginal_derivatives": self.marginal_effects(discrete=False).to_dict("records"),
            }
        return result | {
            "robust": self.robust,
            "n_used": self.n_used,
            "n_dropped": self.data.dropped,
            "censored": self.censored.to_dict("index"),
            "notes": self.notes,
        }

    def __repr__(self) -> str:
        return repr(self.summary())

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()

    @property
    def _estimates(self) -> Estimates:
        if self.outcome.estimates is None:
            raise SampleScopeError(f"This fit has no estimates. {' '.join(self.outcome.notes)}")
        return self.outcome.estimates

    def _by_term(self, values: Array) -> pd.DataFrame:
        return pd.DataFrame(values.T, self.data.design.terms, self.data.responses)[
            self._estimates.reported
        ]

    def _latent_means(self, source: Any) -> tuple[Array, Any]:
        weights = (self._estimates.coefficients + self._estimates.runaway).T
        if source is None:
            return self.data.x @ weights, None
        design = self.data.design
        # A level of the fit stays one, whatever company it keeps in the new table.
        levels = [level for each in design.covariates for level in each.levels or ()]
        reading = replace(self.data.reading, decimal=None, not_missing=levels)
        try:
            table = read_table(source, reading)
        except OptionError:  # this file has no such sheet, or another character set
            table = read_table(source, replace(reading, sheet=None, charset=None))
        rows = design.complete(table)
        means = np.full((len(table), weights.shape[1]), np.nan)
        means[rows] = design.matrix(table, rows) @ weights
        return means, source.index if isinstance(source, pd.DataFrame) else None
