"""A measured learning curve, and all that follows from it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from samplescope.arrays import Array
from samplescope.charts.display import plot
from samplescope.charts.marks import Chart
from samplescope.engine.metric import USUAL_POWER
from samplescope.engine.study import CONVERGED
from samplescope.engine.summary import Z95
from samplescope.errors import SettingError
from samplescope.planning.learning.answers import Forecast, HeldOutSize, RowsNeeded
from samplescope.planning.learning.cautions import cautions
from samplescope.planning.learning.chart import learning_chart
from samplescope.planning.learning.forecast import HORIZON, Trend
from samplescope.planning.learning.jackknife import covariance_of_a_row
from samplescope.planning.learning.validation import CrossValidation
from samplescope.planning.report import Report
from samplescope.planning.rows import json_ready
from samplescope.settings.validation import number, short_repr, whole_number
from samplescope.settings.vocabulary import option
from samplescope.settings.words import about, percent, with_article, written

if TYPE_CHECKING:
    import holoviews as hv

FEWEST_SIZES = 3
_SPOKEN = {"r2": "an R²", "roc_auc": "an AUC", "f1": "an F1", "f1_macro": "an f1_macro"}


@dataclass(frozen=True, eq=False, repr=False)
class LearningCurve:
    """Some models' scores against the rows that they are fitted to. Higher is always better.

    Where a method is given no `model`, it takes the one whose forecast ends highest.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> x, y = load_digits(return_X_y=True)
    >>> curve = ss.learning_curve("neighbours", x[::3], y[::3])
    >>> curve.n, curve.horizon, curve.rows_for(0.999).reached
    (599, 2396, False)
    """

    validation: CrossValidation
    rows: pd.DataFrame
    """A line for each fit: model, n, trial, status, score, and the rows that it really had.

    A classifier's largest fits also have their score on a random half of the fold.
    """

    def __post_init__(self) -> None:
        self._trends  # noqa: B018 - a model that cannot be fitted shows now

    @property
    def scoring(self) -> str:
        """What the score is called."""
        return self.validation.scoring or "score"

    @property
    def n(self) -> int:
        """The labelled rows in hand."""
        return len(self.validation.examples.y)

    @property
    def horizon(self) -> int:
        """The largest n that is forecast."""
        return HORIZON * int(self.n * self.rows["n"].max() // self.validation.largest)

    @property
    def models(self) -> list[str]:
        """The models' names."""
        return list(self.validation.models)

    def summary(self) -> pd.DataFrame:
        """Return each model's mean score at each n, its standard error and the share that failed.

        The error is that from the rows in hand, which more shuffles of them do not shrink.
        """
        folds, lines = self.validation.folds, []
        # A half's score differs from its fold's by as much as a fold's varies by chance.
        squares = (self.rows["score_on_half"] - self.rows["score"]) ** 2
        least = squares.groupby(self.rows["model"]).mean().fillna(0).to_dict()
        for (model, n), fits in self.rows.groupby(["model", "n"], sort=False):
            scores = fits.sort_values("trial")["score"].to_numpy()
            variance = np.maximum(scores.reshape(-1, folds).var(1, ddof=1).mean(), least[model])
            se = math.sqrt(variance / folds)
            lines.append((model, n, len(fits), scores.mean(), se, np.isnan(scores).mean()))
        table = pd.DataFrame(lines, columns=["model", "n", "trials", "score", "se", "failed"])
        return table.sort_values(
            "model",
            key=lambda names: names.map(self.models.index),
            kind="stable",
            ignore_index=True,
        )

    def forecast(self, n: int, model: str | None = None) -> Forecast:
        """Return the score to expect from n rows, with a 90% band. n is at most `horizon`."""
        name, n = self._chosen(model), whole_number("n", n, 1, 10**12)
        if not (smallest := int(self._trends[name].n[0])) <= n <= self.horizon:
            raise SettingError(
                f"The curve runs from {smallest:,} rows to {self.horizon:,}; got {n:,}. Backtests "
                f"support no forecast beyond {HORIZON} times the rows in hand."
            )
        score, low, high = map(float, self._trends[name].at(n))
        sentence = (
            f"With {n:,} rows, expect {self._scored} of {self._written(score)}"
            f"{self._whose(name)} (90% band {self._written(low)} to {self._written(high)})."
        )
        return Forecast(sentence, name, n, score, low, high)

    def rows_for(self, score: float, model: str | None = None) -> RowsNeeded:
        """Return how many rows reach a score, with a 90% band, or that this is out of sight."""
        name, score = self._chosen(model), self.wanted(score)
        trend, goal = self._trends[name], f"{self._scored} of {written(score)}{self._whose(name)}"
        sizes = np.geomspace(trend.n[0], self.horizon, 2000)
        n, high, low = (_holds_from(sizes, each >= score) for each in trend.at(sizes))
        if n is None:
            rows = f"{about(low)} rows" if low and low > self.n else "the rows that you have"
            chance = f" The band leaves a chance of it with {rows}." if low else ""
            last = self.forecast(self.horizon, name).sentence
            sentence = f"{goal[0].upper()}{goal[1:]} is out of sight. {last}{chance}"
            return RowsNeeded(sentence, name, score, None, low, None)
        ends = [f"{about(end)}" if end else f"over {self.horizon:,}" for end in (low, high)]
        band = f"up to {ends[1]}" if low == trend.n[0] else " to ".join(ends)
        band = "" if high == trend.n[0] else f" (90% band {band})"
        size = f"{n:,} rows or fewer" if n == trend.n[0] else f"About {about(n)} rows"
        more = f"{about(n - self.n)} more than you have" if n > self.n else "no more than you have"
        sentence = f"{size}{band} reach {goal}. That is {more}."
        return RowsNeeded(sentence, name, score, n, low, high)

    def test_size(self, half_width: float, model: str | None = None) -> HeldOutSize:
        """Return the rows of a test set whose 95% interval for the score is ± `half_width`."""
        name, reach = self._chosen(model), number("half_width", half_width, 1e-12)
        # With no error seen, the rule of three still asks for 3 / half_width rows.
        fewest = 3 / reach if self._best == 1 else 2
        n = math.ceil(max(self._covariance([name]).item() * (Z95 / reach) ** 2, fewest))
        whose = self._score_name + self._whose(name)
        return HeldOutSize(
            f"A test set of about {about(n)} rows finds the {whose} to ± {written(reach)}, with "
            "95% confidence.",
            n,
        )

    def test_size_to_compare(
        self, *models: str, difference: float | None = None, power: float = USUAL_POWER
    ) -> HeldOutSize:
        """Return the rows of a test set that tells two models apart, at two-sided α = 0.05.

        By default they are the best two, and differ as they do on the rows in hand.
        """
        if len(names := list(dict.fromkeys(map(self._chosen, models))) or self._ranked[:2]) != 2:
            raise SettingError(f"Name two different models of {', '.join(self.models)}.")
        power, contrast = number("power", power, 0.06, 0.999), np.array([1, -1])
        variance = float(contrast @ self._covariance(names) @ contrast)
        measured = abs(contrast @ [self._trends[name].score[-1] for name in names])
        gap = measured if difference is None else number("difference", difference, 1e-12)
        if not (gap and variance > 0):
            return HeldOutSize(f"On these rows, {' and '.join(names)} score exactly alike.", None)
        n = math.ceil(variance * ((Z95 + ndtri(power)) / gap) ** 2)
        sentence = (
            f"A test set of about {about(n)} rows tells {names[0]} from {names[1]} with "
            f"{percent(power)} power, if they differ by {written(gap, 2)}."
        )
        if difference is None and gap < Z95 * math.sqrt(variance / self.n):
            sentence += " That is their gap on your rows, which may well be luck."
        return HeldOutSize(sentence, n)

    @property
    def notes(self) -> list[str]:
        """How the rows were read and used, and any size at which fits failed."""
        folds, trials = self.validation.folds, self.rows["trial"].nunique()
        notes = [
            f"Each score is the mean of {trials} fits: {folds}-fold cross-validation, so up to "
            f"{self.rows['n'].max():,} rows are measured and more are forecast. New rows are "
            "taken to be like these.",
            *filter(None, [self.validation.examples.grouping]),
            *self.validation.examples.notes,
            *cautions(self.validation, self._trends[self._ranked[0]]),
        ]
        for name, failed in self.rows[self.rows["status"] != CONVERGED].groupby("model"):
            sizes = ", ".join(f"{n:,}" for n in sorted(set(failed["n"])))
            notes.append(
                f"At n = {sizes}, {name} has no score, since some fits failed: {_cause(failed)}"
            )
        return notes

    def wanted(self, score: float) -> float:
        """Check a score to aim for. A loss may be given without its minus sign."""
        score = number("score", score)
        score = -abs(score) if self.scoring.startswith("neg_") else score
        if score > self._best and self._best in (0, 1):
            raise SettingError(
                f"The {self.scoring} is at most {self._best:g}; got {written(score)}."
            )
        return score

    def plot(self, wanted: float | None = None) -> "hv.Overlay":
        """Draw the measured scores, and their forecasts with 90% bands. `wanted` adds a line."""
        return plot(self.chart(wanted))

    def chart(self, wanted: float | None = None) -> Chart:
        """Return what `plot` draws."""
        level = None if wanted is None else self.wanted(wanted)
        chart = learning_chart(self._trends, self.n, self.horizon, self._score_name, level)
        return replace(chart, table=self.summary())

    def to_dict(self) -> dict[str, Any]:
        """Return the measured scores as JSON-ready data."""
        facts = {"scoring": self.scoring, "n": self.n, "horizon": self.horizon, "notes": self.notes}
        return facts | {"summary": json_ready(self.summary())}

    def report(self) -> Report:
        """Return what is printed."""
        sizes = dict.fromkeys([min(self.n, self.horizon), self.horizon])
        facts = [self.forecast(n, name).sentence for name in self._ranked for n in sizes]
        title = f"Learning curve of {self.n:,} rows, by {self.scoring}"
        return Report(title, facts, [("Measured", self.summary())], self.notes)

    def __repr__(self) -> str:
        return repr(self.report())

    def _repr_html_(self) -> str:
        return self.report()._repr_html_()

    @cached_property
    def _best(self) -> float:
        """A perfect score. One that is neither a loss nor a share is given room to rise."""
        scores = self.rows["score"].dropna()
        if self.scoring.startswith("neg_") or not (self.validation.scoring or scores.max() > 0):
            return 0.0
        return 1.0 if scores.max() <= 1 else float(scores.max() + np.ptp(scores) + 1e-9)

    @cached_property
    def _trends(self) -> dict[str, Trend]:
        trends, summary = {}, self.summary()
        for name in self.models:
            own = summary[summary["model"] == name]
            scored = own[own["failed"][::-1].cummax()[::-1] == 0]
            if len(scored) < FEWEST_SIZES:
                failed = self.rows[
                    (self.rows["model"] == name) & (self.rows["status"] != CONVERGED)
                ]
                raise SettingError(
                    f"{name} could not be fitted and scored with {failed['n'].max():,} rows: "
                    f"{_cause(failed[failed['n'] == failed['n'].max()])} Check that the model and "
                    f"{option('scoring')} suit these data."
                )
            n, score, se = (scored[column].to_numpy(float) for column in ("n", "score", "se"))
            room = 0.5 / self.n * (1 if self._best == 1 else self._best - score.min() or 1e-12)
            trends[name] = Trend(n, score, se, self._best + room, self._best)
        return trends

    @cached_property
    def _ranked(self) -> list[str]:
        return sorted(self.models, key=lambda name: -self._trends[name].at(self.horizon)[0])

    @cached_property
    def _covariances(self) -> dict[tuple[str, ...], Array]:
        return {}

    def _covariance(self, names: Sequence[str]) -> Array:
        if (key := tuple(names)) not in self._covariances:
            self._covariances[key] = covariance_of_a_row(self.validation, names)
        return self._covariances[key]

    def _chosen(self, model: str | None) -> str:
        if model is not None and model not in self.models:
            raise SettingError(
                f"model must be one of {', '.join(self.models)}; got {short_repr(model)}."
            )
        return model or self._ranked[0]

    @property
    def _scored(self) -> str:
        return _SPOKEN.get(self.scoring) or with_article(self.scoring)

    @property
    def _score_name(self) -> str:
        return self._scored.partition(" ")[2]

    def _whose(self, name: str) -> str:
        return f" from {name}" if len(self.models) > 1 else ""

    def _written(self, score: float) -> str:
        return f"{score:z.3f}".replace("-", "−") if self._best == 1 else written(score)


def _holds_from(sizes: Array, is_met: Any) -> int | None:
    misses = np.flatnonzero(~is_met)
    return math.ceil(sizes[misses.max(initial=-1) + 1] - 1e-9) if is_met[-1] else None


def _cause(failed: pd.DataFrame) -> str:
    return f"{str(failed['status'].mode()[0]).splitlines()[0][:200].rstrip('. ')}."
