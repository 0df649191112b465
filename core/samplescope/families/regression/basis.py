"""What a study keeps of a fit of one response, and how that is saved."""

import base64
import difflib
import hashlib
import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from samplescope.arrays import Array
from samplescope.engine.compiled import packed
from samplescope.errors import SettingError
from samplescope.families.regression.models import MODELS, Equation, Estimated, Model
from samplescope.families.regression.pitfalls import Pitfalls
from samplescope.settings.validation import CustomParameter, short_repr
from samplescope.settings.vocabulary import option
from samplescope.tables.errors import listed


@dataclass(frozen=True, eq=False, repr=False)
class Basis:
    """A fit on centred and scaled terms, with rows of those terms to draw from."""

    model: Model
    fit: Estimated
    x: Array
    to_coefficients: Array
    """Turns weights on x into the coefficients of the same terms in the table's own units."""

    terms: Mapping[str, list[int]]
    """The columns of x for each coefficient, and for each factor, by name."""

    n: int
    name: str = "your own"
    """What a legend calls it. Like the words below, it is no part of the saved form."""

    assumption: str = ""
    setting: str = ""
    recipe: str = ""
    """Python that makes `fit`."""

    pitfalls: Pitfalls = field(default_factory=Pitfalls)

    def __repr__(self) -> str:
        return f"<a {self.model.title} fit to {self.n:,} rows>"

    def resolve(self, term: str) -> str:
        """Return the name that is meant, forgiving letter case, spaces and backticks."""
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

    def with_coefficients(self, term: str, coefficients: Array) -> Equation:
        """Return the fit with a term's coefficients changed.

        x is centred, so the average of x·w stays as it was, and with it about the share of yeses
        or of censored rows.
        """
        columns, contrast, weights = self.terms[term], self.contrast(term), self.fit.weights.copy()
        weights[columns] += (coefficients - contrast @ weights) / contrast[:, columns].diagonal()
        return Equation(weights, self.fit.sigma)

    def typical_bounds(self) -> dict[str, float]:
        """Return about half the errors that a fit to the pilot's own n has."""
        x, fit = self.x[:: 1 + len(self.x) // 2000], self.fit
        slopes = self.model.slope(x @ fit.weights, fit.sigma)
        prediction = np.mean(slopes**2 * ((x @ fit.variance) * x).sum(axis=1))
        parameters = np.trace(self.to_coefficients @ fit.variance @ self.to_coefficients.T)
        squares = {"prediction_error": prediction, "parameter_error": parameters}
        return {name: math.sqrt(square) / 2 for name, square in squares.items()}

    @cached_property
    def encoded(self) -> dict[str, Any]:
        """The basis as JSON-ready data."""
        model, fit = self.model, self.fit
        numbers = {"lower": model.lower, "upper": model.upper, "freedom": fit.freedom}
        content = {name: value for name, value in numbers.items() if math.isfinite(value)} | {
            "model": model.key,
            "weights": fit.weights.tolist(),
            "sigma": fit.sigma,
            "variance": fit.variance.tolist(),
            "x": encode_rows(self.x),
            "to_coefficients": self.to_coefficients.tolist(),
            "terms": dict(self.terms),
            "n": self.n,
        }
        return with_digest(content)

    @classmethod
    def decode(cls, saved: Mapping[str, Any]) -> "Basis":
        """Undo `encoded`."""
        model = MODELS[saved["model"]](saved.get("lower", -math.inf), saved.get("upper", math.inf))
        weights, variance = packed(saved["weights"]), packed(saved["variance"])
        freedom = saved.get("freedom", math.inf)
        fit = Estimated(weights, saved["sigma"], variance=variance, freedom=freedom)
        x = decode_rows(saved["x"], len(weights))
        return cls(model, fit, x, packed(saved["to_coefficients"]), saved["terms"], saved["n"])

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "encoded"}


class BasisParameter(CustomParameter):
    """The fit behind a study."""

    __slots__ = ()

    def allowed(self) -> str:
        return "a fitted model; call fit.study()"

    def offered(self) -> list[str]:
        return []

    def decode(self, value: Any) -> Any:
        if isinstance(value, Mapping):
            return Basis.decode(value)
        return value if isinstance(value, Basis) else None

    def encode(self, value: Any) -> Any:
        return value.encoded


def encode_rows(x: Array) -> str:
    """Write rows of numbers as text, with no digit lost."""
    return base64.b64encode(x.astype("<f8").tobytes()).decode()


def decode_rows(text: str, columns: int) -> Array:
    """Undo `encode_rows`."""
    return np.frombuffer(base64.b64decode(text), "<f8").reshape(-1, columns)


def with_digest(content: dict[str, Any]) -> dict[str, Any]:
    """Add what lets two saved fits be compared without reading all their rows."""
    digest = hashlib.sha256(json.dumps(content).encode()).hexdigest()
    return {"name": "your own", "digest": digest} | content


def _bare(name: str) -> str:
    return re.sub(r"[\s`]", "", name).replace("**", "^").casefold()
