"""The numbers of a fitted regression."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr

from samplescope.arrays import Array, Indices
from samplescope.engine.seeding import Purpose, checked_seed, rng_at
from samplescope.errors import SampleScopeError
from samplescope.families.regression.models.base import Coefficients, Model
from samplescope.families.regression.pilot.effects import marginal_effects
from samplescope.families.regression.pilot.estimation import Estimates, Outcome
from samplescope.families.regression.pilot.reading.censoring import SIDES
from samplescope.families.regression.pilot.reading.sample import Sample
from samplescope.families.regression.pilot.studies import random_effects, testable_terms
from samplescope.numerics.large_sample import critical_value
from samplescope.settings.validation import number
from samplescope.tables import read_table
from samplescope.tables.errors import OptionError
from samplescope.tables.options import by_column


@dataclass(frozen=True, eq=False, repr=False)
class FitResult:
    """Estimates, their uncertainty, and predictions."""

    data: Sample
    outcome: Outcome
    robust: bool
    recipe: str = ""
    """Python that makes it again."""

    @property
    def model(self) -> str:
        """One of tobit, linear, logistic, probit, poisson, negative_binomial and mixed."""
        return self.data.model.key

    @property
    def cluster(self) -> str | None:
        """The column whose equal values make a cluster, if the rows have any."""
        return self.data.cluster

    @property
    def n_clusters(self) -> int | None:
        """The number of clusters with a complete row, if there are any."""
        opens = self.data.model.opens_cluster
        return None if opens is None else int(opens.sum())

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
        return [*self.outcome.notes, *filter(None, [self.data.reason]), *self.data.notes]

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
        variances = self._estimates.variance.diagonal()[: np.prod(shape)]
        return self._by_term(np.sqrt(variances).reshape(shape))

    @property
    def covariance(self) -> pd.DataFrame:
        """Σ, the covariance of the noise."""
        return pd.DataFrame(self._noise, self.data.responses, self.data.responses)

    @property
    def sigma(self) -> "pd.Series[float]":
        """Each response's σ."""
        return pd.Series(np.sqrt(self._noise.diagonal()), self.data.responses, name="sigma")

    @property
    def df(self) -> "pd.Series[float]":
        """The degrees of freedom of each coefficient's test. They are infinite for a z test."""
        return pd.Series(self._estimates.df, self.data.design.terms)[self._estimates.reported]

    @property
    def dispersion(self) -> dict[str, float]:
        """For the negative binomial, `dispersion` in the variance μ + dispersion × μ².

        Its inverse is `theta`, as in R. For any other model this is empty.
        """
        fit = self._estimates.scaled
        return self.data.model.dispersion(fit) if fit else {}

    @property
    def random_effects(self) -> pd.DataFrame:
        """The covariance of a mixed model's random effects."""
        if (found := random_effects(self.data, self._estimates.scaled)) is None:
            raise SampleScopeError("Only a formula with a term such as (1 | subject) has any.")
        return found

    @property
    def log_likelihood(self) -> float:
        """The maximum (restricted, in a mixed model), or the supremum where there is none."""
        return self._estimates.log_likelihood

    @property
    def aic(self) -> float:
        """2 × parameters − 2 × log-likelihood."""
        return 2 * (self._estimates.parameters - self.log_likelihood)

    def table(self, level: float = 0.95) -> pd.DataFrame:
        """Return each coefficient with its standard error, z, p-value and Wald interval.

        In the linear model, and with clusters, z is a t statistic with the degrees of freedom `df`.
        """
        df = np.tile(self.df, len(self.data.responses))
        alpha = 1 - number("level", level, 0.5, 0.9999)
        reach = np.array([critical_value(alpha, each) for each in df])
        estimate, se = self.coefficients.T.stack(), self.standard_errors.T.stack()
        z = estimate / se
        columns = {"estimate": estimate, "se": se, "z": z, "p": 2 * stdtr(df, -z.abs())}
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
        x, forms, laid_out = self._rows(table)
        parts = {}
        for name, form, fit in zip(self.data.responses, forms, self._each_fit, strict=True):
            columns = form.predictions(form.predictor(x, fit.weights), fit.sigma)
            parts[name] = laid_out(np.column_stack(list(columns.values())), list(columns))
        return pd.concat(parts, axis=1) if len(parts) > 1 else parts[self.data.responses[0]]

    def sample(self, table: Any = None, seed: int = 0) -> pd.DataFrame:
        """Draw new responses from the fitted model, one for each row.

        For successes out of trials they are shares. In another table, each row is one trial, and
        a cluster of its own.
        """
        (x, forms, laid_out), fits = self._rows(table), self._each_fit
        rng = rng_at(checked_seed(seed), Purpose.DATA)
        if len(fits) == 1:
            return laid_out(forms[0].sample(x, fits[0], rng)[:, None], self.data.responses)
        means = x @ np.array([fit.weights for fit in fits]).T
        latent = means + rng.standard_normal(means.shape) @ np.linalg.cholesky(self._noise).T
        return laid_out(latent.clip(self.data.lower, self.data.upper), self.data.responses)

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
            result |= self.dispersion
        if estimates and self.data.random:
            result["random_effects"] = self.random_effects.to_dict()
        if estimates and self.data.model.has_sigma:
            result["covariance"] = estimates.covariance.tolist()
            result["sigma"] = self.sigma.to_dict()
            result["log_sigma_se"] = {
                name: float(np.sqrt(estimates.variance_of(j)[-1, -1]))
                for j, name in enumerate(self.data.responses)
            }
        return result | {
            "model": self.model,
            "robust": self.robust,
            "cluster": self.cluster,
            "n_clusters": self.n_clusters,
            "n_used": self.n_used,
            "n_dropped": self.data.dropped,
            "censored": self.censored.to_dict("index"),
            "notes": self.notes,
        }

    @property
    def _estimates(self) -> Estimates:
        if self.outcome.estimates is None:
            raise SampleScopeError(f"This fit has no estimates. {' '.join(self.outcome.notes)}")
        return self.outcome.estimates

    @property
    def _each_fit(self) -> list[Coefficients]:
        """Each response's parameters, in the table's own units."""
        found = self._estimates
        weights, sigmas = found.coefficients + found.runaway, np.sqrt(found.covariance.diagonal())
        if found.scaled:
            return [replace(found.scaled, weights=weights[0])]
        return list(map(Coefficients, weights, sigmas.tolist()))

    @property
    def _noise(self) -> Array:
        if not self.data.model.has_sigma:
            raise SampleScopeError(f"The {self.data.model.title} model has no σ.")
        return self._estimates.covariance

    def _by_term(self, values: Array) -> pd.DataFrame:
        table = pd.DataFrame(values.T, self.data.design.terms, self.data.responses)
        return table[self._estimates.reported]

    def _rows(self, source: Any) -> tuple[Array, list[Model], Callable[..., pd.DataFrame]]:
        """Return a table's complete rows, each response's model of them, and a way to lay out."""
        data, responses = self.data, range(len(self.data.responses))
        if source is None:
            laid_out = partial(_laid_out, data.places, pd.RangeIndex(len(data.x)))
            return data.x, list(map(data.form, responses)), laid_out
        # A level of the fit stays one, whatever company it keeps in the new table.
        levels = [level for each in data.design.covariates for level in each.levels or ()]
        levels += [cell for some in by_column(data.reading.not_missing).values() for cell in some]
        reading = replace(data.reading, decimal=None, not_missing=levels)
        try:
            table = read_table(source, reading)
        except OptionError:  # this file has no such sheet, or another character set
            table = read_table(source, replace(reading, sheet=None, charset=None))
        rows = data.design.complete(table)
        index = source.index if isinstance(source, pd.DataFrame) else pd.RangeIndex(len(table))
        forms = [data.form_for(table, rows, j) for j in responses]
        return data.design.matrix(table, rows), forms, partial(_laid_out, rows.nonzero()[0], index)


def _laid_out(places: Indices, index: Any, values: Array, columns: list[str]) -> pd.DataFrame:
    """Put rows of values at their places in a table, and NaN in its other rows."""
    whole = np.full((len(index), len(columns)), np.nan)
    whole[places] = values
    return pd.DataFrame(whole, index, columns)
