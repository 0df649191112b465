"""What `fit` returns."""

from typing import TYPE_CHECKING, Any

from samplescope.charts.display import plot
from samplescope.engine.study import Study
from samplescope.errors import SampleScopeError, SettingError
from samplescope.families.regression.pilot.fit_chart import fit_charts
from samplescope.families.regression.pilot.result import FitResult
from samplescope.families.regression.pilot.studies import study_of, testable_terms
from samplescope.families.regression.pilot.summary import summarise
from samplescope.planning.report import Report
from samplescope.settings.validation import short_repr
from samplescope.tables.errors import listed

if TYPE_CHECKING:
    import holoviews as hv


class Fit(FitResult):
    """A fitted regression: its estimates, their uncertainty, and the way to a sample size.

    Examples
    --------
    >>> fit = ss.fit(pd.DataFrame({"x": [0, 1, 2, 3], "y": [0.9, 3.1, 5.1, 6.9]}), "y")
    >>> fit.model, fit.coefficients["y"].round(2).tolist()
    ('linear', [1.0, 2.0])
    """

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
        *,
        odds_ratio: float | None = None,
        rate_ratio: float | None = None,
        dropout: float | None = None,
    ) -> Study:
        """Return a study that takes this fit for the truth, with the pilot's own rows and spread.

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
        odds_ratio, rate_ratio
            The effect as a ratio, in a logistic model or in one of a count.
        dropout
            The share of those recruited who give no outcome. By default it is the pilot's share
            of incomplete rows or, with clusters, of clusters that have no complete row.

        Returns
        -------
        Study
            For `plan`, `power`, `smallest_effect`, `justify`, `sweep` and `explore`.

        Examples
        --------
        >>> rng = np.random.default_rng(0)
        >>> table = pd.DataFrame({"dose": rng.normal(size=60), "pain": rng.normal(size=60)})
        >>> study = ss.fit(table, "pain").study("dose", effect=0.25)
        >>> ss.plan(study, power=0.8).n
        173
        """
        if self._estimates.runaway.any() and term is None:
            raise SampleScopeError(f"A plan needs a finite fit. {' '.join(self.outcome.notes)}")
        named = {*self.data.design.terms, *(part.name for part in self.data.design.parts)}
        if term in named - testable_terms(self.data, self._estimates).keys():
            raise SettingError(
                f"The fit has no estimate for {short_repr(term)}, only for {listed(self.terms)}. "
                f"{' '.join(self.outcome.notes)} A study with no pilot can still plan for it, from "
                "a base rate and an effect: see RegressionStudy, or the Power page."
            )
        given = {"effect": effect, "odds_ratio": odds_ratio, "rate_ratio": rate_ratio}
        given |= {"dropout": dropout, "alpha": None if alpha == 0.05 else alpha}
        settings: dict[str, Any] = {name: v for name, v in given.items() if v is not None}
        settings |= {} if alternative == "two-sided" else {"alternative": alternative}
        about = {"assumption": self.assumption, "recipe": self.recipe}
        return study_of(self.data, self._estimates, term, settings, self.robust, **about)

    def plot(self) -> "hv.Overlay | hv.Layout":
        """Return a HoloViews picture of observed against simulated responses."""
        return plot(*fit_charts(self).values())

    def summary(self) -> Report:
        """Return everything worth reading, for a terminal or a notebook."""
        return summarise(self)

    def __repr__(self) -> str:
        return repr(self.summary())

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()
