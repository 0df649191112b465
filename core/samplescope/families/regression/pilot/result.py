"""A fitted regression."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.special import stdtr

from samplescope.arrays import Array
from samplescope.engine.seeding import Purpose, checked_seed, rng_at
from samplescope.errors import SampleScopeError
from samplescope.families.regression.clipped import Clipped
from samplescope.families.regression.models import Discrete
from samplescope.families.regression.pilot.censoring import SIDES
from samplescope.families.regression.pilot.effects import marginal_effects
from samplescope.families.regression.pilot.estimates import Estimates, Outcome
from samplescope.families.regression.pilot.sample import Sample
from samplescope.families.regression.pilot.studies import AnyFittedStudy, study_of, testable_terms
from samplescope.families.regression.pilot.summary import summarise
from samplescope.families.regression.wald import critical_value
from samplescope.results.report import Report
from samplescope.settings.validation import number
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
    recipe: str = ""
    """Python that makes it again."""

    @property
    def model(self) -> str:
        """One of tobit, linear, logistic, probit and poisson."""
        return self.data.model.key

    @property
    def terms(self) -> list[str]:
        """What `study` can test: each coefficient that has an estimate, and each whole factor."""
        # A factor of two levels and its one coefficient are the same test.
        names: dict[tuple[int, ...], str] = {}
        for name, columns in testable_terms(self.data, self._estimates).items():
            names.setdefault(tuple(columns), name)
        return list(names.values())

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
        return pd.DataFrame(self._noise, self.data.responses, self.data.responses)

    @property
    def sigma(self) -> "pd.Series[float]":
        """Each response's σ."""
        return pd.Series(np.sqrt(self._noise.diagonal()), self.data.responses, name="sigma")

    @property
    def log_likelihood(self) -> float:
        """The maximum, or the supremum where a coefficient runs to infinity."""
        return self._estimates.log_likelihood

    @property
    def aic(self) -> float:
        """2 × parameters − 2 × log-likelihood."""
        return 2 * (self._estimates.parameters - self.log_likelihood)

    def table(self, level: float = 0.95) -> pd.DataFrame:
        """Return each coefficient with its standard error, z, p-value and Wald interval.

        In the linear model z is a t statistic, and the p-value and the interval are exact.
        """
        freedom = self._estimates.freedom
        reach = critical_value(1 - number("level", level, 0.5, 0.9999), freedom)
        estimate, se = self.coefficients.T.stack(), self.standard_errors.T.stack()
        z = estimate / se
        columns = {"estimate": estimate, "se": se, "z": z, "p": 2 * stdtr(freedom, -z.abs())}
        columns |= {"low": estimate - reach * se, "high": estimate + reach * se}
        return pd.DataFrame(columns).rename_axis(["response", "term"]).reset_index()

    def marginal_effects(self, on: str = "observed_mean", discrete: bool = True) -> pd.DataFrame:
        """Return average marginal effects on "observed_mean", or for Tobit on "p_uncensored".

        Each follows a covariate through all of its terms. With `discrete`, a dummy's effect is the
        change from its base level, not a derivative.
        """
        return marginal_effects(self.data, self._estimates, on, discrete)

    def predict(self, table: Any = None) -> pd.DataFrame:
        """Return latent_mean, p_uncensored, observed_mean and mean_if_uncensored for each row.

        By default the rows are those of the fit. An incomplete row gives NaN. With several
        responses, the columns have the response as a first level. A yes/no response or a count has
        only latent_mean, its linear predictor, and observed_mean, its chance or its mean.
        """
        means, index = self._latent_means(table)
        if self._is_discrete:
            eta = means[:, 0]
            columns = {"latent_mean": eta, "observed_mean": self.data.form().mean(eta, 1)}
            return pd.DataFrame(columns, index)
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
        rng = rng_at(checked_seed(seed), Purpose.DATA)
        if self._is_discrete:
            drawn = self.data.form().draw(np.nan_to_num(means[:, 0]), 1, rng)[:, None]
            return pd.DataFrame(
                np.where(np.isnan(means), np.nan, drawn), index, self.data.responses
            )
        white = rng.standard_normal(means.shape)
        latent = means + white @ np.linalg.cholesky(self._estimates.covariance).T
        return pd.DataFrame(
            latent.clip(self.data.lower, self.data.upper), index, self.data.responses
        )

    @property
    def assumption(self) -> str:
        """What a plan from `study` takes for granted."""
        return " ".join([self.data.assumption, *self.outcome.doubts])

    def study(
        self,
        term: str | None = None,
        effect: float | None = None,
        alpha: float = 0.05,
        alternative: str = "two-sided",
    ) -> AnyFittedStudy:
        """Return a study that takes this fit for the truth, and resamples the table's own x.

        Parameters
        ----------
        term
            A coefficient or a whole factor, from `terms`, whose power or interval to plan for.
            Without one, a plan is for the error of the whole fit: TV, or the prediction error.
        effect
            The term's true coefficient, or for a factor the gap between its highest and lowest
            levels. By default it is as fitted, but the smallest that matters is a safer choice.
        alpha
            The level of the test. Intervals have the confidence 1 − alpha.
        alternative
            "two-sided", or "greater" or "less" to count effects of one sign alone.

        Returns
        -------
        Study
            For `plan`, `power`, `smallest_effect`, `justify`, `sweep` and `explore`.

        Examples
        --------
        >>> rng = np.random.default_rng(0)
        >>> table = pd.DataFrame({"dose": rng.normal(size=60), "pain": rng.normal(size=60)})
        >>> study = ss.fit(table, "pain", model="linear").study("dose", effect=0.25)
        >>> ss.plan(study, power=0.8).n
        169
        """
        if self._estimates.runaway.any():
            raise SampleScopeError(f"A plan needs a finite fit. {' '.join(self.outcome.notes)}")
        test = {"effect": effect, "alpha": alpha, "alternative": alternative}
        words = {"assumption": self.assumption, "recipe": self.recipe}
        return study_of(self.data, self._estimates, term, test, **words)

    def plot(self) -> "hv.Overlay | hv.Layout":
        """Return a HoloViews picture of observed against simulated responses."""
        from samplescope.charts.plots import side_by_side
        from samplescope.families.regression.pilot.fit_chart import fit_charts

        return side_by_side(fit_charts(self).values())

    def summary(self) -> Report:
        """Return everything worth reading, for a terminal or a notebook."""
        return summarise(self)

    def to_dict(self) -> dict[str, Any]:
        """Return the result as JSON-ready data. What has no estimate is empty or None."""
        result: dict[str, Any] = {"status": self.status, "coefficients": {}, "standard_errors": {}}
        result |= dict.fromkeys(["covariance", "log_likelihood", "aic"])
        if estimates := self.outcome.estimates:
            result |= {
                "coefficients": self.coefficients.to_dict(),
                "standard_errors": self.standard_errors.to_dict(),
                "log_likelihood": self.log_likelihood,
                "aic": self.aic,
                "tests": self.table().to_dict("records"),
                "marginal_effects": self.marginal_effects().to_dict("records"),
                "marginal_derivatives": self.marginal_effects(discrete=False).to_dict("records"),
            }
        if estimates and not self._is_discrete:
            result["covariance"] = estimates.covariance.tolist()
            result["sigma"] = self.sigma.to_dict()
            result["log_sigma_se"] = {
                name: float(np.sqrt(estimates.variance_of(j)[-1, -1]))
                for j, name in enumerate(self.data.responses)
            }
        return result | {
            "model": self.model,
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

    @property
    def _is_discrete(self) -> bool:
        return issubclass(self.data.model, Discrete)

    @property
    def _noise(self) -> Array:
        if self._is_discrete:
            raise SampleScopeError(f"The {self.data.model.title} model has no σ.")
        return self._estimates.covariance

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
