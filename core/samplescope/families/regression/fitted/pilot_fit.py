"""What a study keeps of a fit of one response."""

import difflib
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from samplescope.arrays import Array
from samplescope.engine.pilot import Pilot
from samplescope.engine.unit import Unit
from samplescope.errors import SettingError
from samplescope.families.regression.fitted.measuring import measure_spread
from samplescope.families.regression.fitted.spread import Spread
from samplescope.families.regression.inference.analysis import Rows, has_errors, infer
from samplescope.families.regression.inference.wald import Inference, WaldTest
from samplescope.families.regression.models import EVERY_MODEL
from samplescope.families.regression.models.base import Coefficients, Estimated, Model
from samplescope.numerics.blas import one_blas_thread
from samplescope.numerics.compiled import packed
from samplescope.settings.validation import short_repr
from samplescope.settings.vocabulary import option
from samplescope.tables.errors import listed


class TermWords(NamedTuple):
    """What a term's name leaves unsaid."""

    qualifier: str = ""
    """Which levels it compares, and where."""

    partners: str = ""
    """The other terms that move when its column does."""

    groups: tuple[str, ...] = ()
    """If it compares two groups, their names, the base first."""

    layout: str = ""
    """A sentence on how its column's values are shared out."""


@dataclass(frozen=True, eq=False, repr=False)
class PilotFit(Pilot):
    """A fit on centred and scaled terms, with rows of those terms to draw from."""

    model: Model
    fit: Estimated
    to_coefficients: Array
    """Turns weights on x into the coefficients of the same terms in the table's own units."""

    terms: Mapping[str, list[int]]
    """The columns of x for each coefficient, and for each factor, by name."""

    term: str | None = None
    """The term for which the next two were measured."""

    spread: Spread | None = None
    evidence: Inference | None = None

    y: Array | None = None
    """The responses, from which those are measured. An older file's study has none."""

    robust: bool = False
    """Whether sandwich errors were asked for."""

    yes: str = ""
    """What counts as a yes, where that needs saying."""

    words: Mapping[str, TermWords] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<a {self.model.title} fit to {self.n:,} {self.unit.name}>"

    @property
    def units(self) -> int:
        """How many rows, or clusters, there are to draw from."""
        opens = self.model.opens_cluster
        return len(self.x) if opens is None else int(opens.sum())

    def resolve(self, term: str) -> str:
        """Return the name that is meant, forgiving letter case, spaces, backticks and C()."""
        if term in self.terms:
            return term
        matches = [name for name in self.terms if _bare(name) == _bare(term)]
        if len(matches) == 1:
            return matches[0]
        close = matches or difflib.get_close_matches(term, self.terms, n=1)
        hint = f" Did you mean {listed(close)}?" if close else ""
        raise SettingError(
            f"The fit has no estimate for {short_repr(term)}.{hint} Use {option('term')} with one "
            f"of {listed(list(self.terms), 20)}."
        )

    def contrast(self, term: str) -> Array:
        """Return the matrix that turns weights into a term's coefficients."""
        return self.to_coefficients[self.terms[term]]

    def evidence_on(self, term: str) -> Inference:
        """Return the pilot's estimate of a term, with its errors."""
        if self.evidence and term == self.term:
            return self.evidence
        contrast, fit = self.contrast(term), self.fit
        variance = contrast @ fit.variance @ contrast.T
        return Inference(contrast @ fit.weights, variance, fit.df_of(contrast))

    def direction(self, term: str) -> Array:
        """Return the one combination of the weights on which a term's power depends."""
        estimate, variance, _ = self.evidence_on(term)
        pattern = np.linalg.solve(variance, estimate) if estimate.any() else estimate + 1
        return np.asarray(pattern @ self.contrast(term))

    def measured_for(self, term: str | None) -> "PilotFit":
        """Return the fit with the spread that bears on a term, or on the whole fit."""
        if self.y is None:
            return self
        plain = replace(self, term=term, spread=None, evidence=None)
        with one_blas_thread():
            direction = None if term is None else plain.direction(term)
            spread = measure_spread(self.x, self.y, self.model, self.fit, direction)
            spread = spread or (Spread(self.fit.sigma) if self.robust else None)
            evidence = None if term is None else plain._evidence(term, spread is not None)
        return replace(plain, spread=spread, evidence=evidence)

    def _evidence(self, term: str, robust: bool) -> Inference:
        assert self.y is not None
        if not robust and self.model.opens_cluster is None:
            return self.evidence_on(term)
        test = WaldTest(self.contrast(term), robust=True)
        found = infer(Rows(self.x, self.y, self.model), self.fit, test)
        if not has_errors(found):
            raise SettingError(
                f"In the pilot, {term} rests on too few {self.unit.name} to show how much they "
                "differ: each group needs two at least. Test another term, or merge groups."
            )
        # A large pilot's spread is measured on some of its units.
        share = self.units / (self.n * (1 - self.unit.loss))
        return found._replace(variance=found.variance * share) if robust else self.evidence_on(term)

    def with_coefficients(self, term: str, coefficients: Array) -> Coefficients:
        """Return the fit with a term's coefficients changed.

        x is centred, so the average of x·w stays as it was, and with it about the share of yeses
        or of censored rows.
        """
        columns, contrast, weights = self.terms[term], self.contrast(term), self.fit.weights.copy()
        weights[columns] += (coefficients - contrast @ weights) / contrast[:, columns].diagonal()
        return Coefficients(weights, self.fit.sigma, self.fit.random_effects)

    def typical_bounds(self) -> dict[str, float]:
        """Return about half the errors that a fit to the pilot's own n has."""
        x, fit = self.x, self.fit
        slopes = self.model.slope(self.model.predictor(x, fit.weights), fit.sigma)
        prediction = np.mean(slopes**2 * ((x @ fit.variance) * x).sum(axis=1))
        parameters = np.trace(self.to_coefficients @ fit.variance @ self.to_coefficients.T)
        squares = {"prediction_error": prediction, "parameter_error": parameters}
        return {name: math.sqrt(square) / 2 for name, square in squares.items()}

    @classmethod
    def from_format_2(cls, saved: Mapping[str, Any], x: Array) -> "PilotFit":
        model = EVERY_MODEL[saved["model"]].of(**saved)
        weights, sigma = packed(saved["weights"]), saved["sigma"] if model.has_sigma else 0.0
        variance, df = packed(saved["variance"]), saved.get("freedom", math.inf)
        fit = Estimated(weights, sigma, variance=variance, df=df)
        about = {"n": saved["n"], "digest": saved["digest"], "unit": Unit()}
        to_coefficients, x = packed(saved["to_coefficients"]), x.reshape(-1, len(weights))
        return cls(model, fit, to_coefficients, saved["terms"], x=x, **about)


def _bare(name: str) -> str:
    name = re.sub(r"[\s`]", "", name).replace("**", "^").casefold()
    return re.sub(r"\b(?:c|factor)\(([^()]*)\)", r"\1", name)
