"""What a study keeps of a fit of one response, and how that is saved."""

import base64
import difflib
import hashlib
import json
import math
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from samplescope.arrays import Array
from samplescope.engine.blas import one_blas_thread
from samplescope.engine.compiled import packed
from samplescope.engine.unit import Unit
from samplescope.errors import SettingError
from samplescope.families.regression.inference.analysis import Rows, has_errors, infer
from samplescope.families.regression.inference.wald import Inference, WaldTest
from samplescope.families.regression.measuring import measure_spread
from samplescope.families.regression.models import EVERY_MODEL
from samplescope.families.regression.models.base import Coefficients, Estimated, Model
from samplescope.families.regression.spread import Spread
from samplescope.settings.validation import CustomParameter, short_repr
from samplescope.settings.vocabulary import option
from samplescope.tables.errors import listed

ROWS = Unit("rows")


class TermWords(NamedTuple):
    """What a term's name leaves unsaid."""

    qualifier: str = ""
    """Which levels it compares, and where."""

    partners: str = ""
    """The other terms that move when its column does."""

    groups: tuple[str, ...] = ()
    """If it compares two groups, their names, the base first."""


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
    """How many units the pilot recruited."""

    unit: Unit = ROWS
    term: str | None = None
    """The term for which the next two were measured."""

    spread: Spread | None = None
    evidence: Inference | None = None

    y: Array | None = None
    """The responses, from which those are measured. From here on, nothing is saved."""

    robust: bool = False
    """Whether sandwich errors were asked for."""

    private: bool = True
    name: str = "your own"
    """What a legend calls it."""

    assumption: str = ""
    setting: str = ""
    recipe: str = ""
    """Python that makes `fit`."""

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

    def measured_for(self, term: str | None) -> "Basis":
        """Return the basis with the spread that bears on a term, or on the whole fit."""
        if self.y is None:
            if self.term in (None, term):
                return self
            raise SettingError("This study's file holds one term. For another, use fit.study().")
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

    @cached_property
    def encoded(self) -> dict[str, Any]:
        """The basis as JSON-ready data."""
        content = {
            "model": {"name": self.model.key} | _encoded(_fields(self.model)),
            "fit": _encoded(_fields(self.fit) | {"variance_errors": None}),
            "x": encode_rows(self.x),
            "to_coefficients": self.to_coefficients.tolist(),
            "terms": dict(self.terms),
            "n": self.n,
            "unit": asdict(self.unit),
            "term": self.term,
            "spread": self.spread and _encoded(_fields(self.spread)),
            "evidence": self.evidence and _encoded(self.evidence._asdict()),
        }
        return with_digest(content)

    @classmethod
    def decode(cls, saved: Mapping[str, Any]) -> "Basis":
        """Undo `encoded`."""
        form = dict(saved["model"])
        model, fit = (
            EVERY_MODEL[form.pop("name")](**_decoded(form)),
            Estimated(**_decoded(saved["fit"])),
        )
        return cls(
            model=model,
            fit=fit,
            x=decode_rows(saved["x"], len(fit.weights)),
            to_coefficients=packed(saved["to_coefficients"]),
            terms=saved["terms"],
            n=saved["n"],
            unit=Unit(**saved["unit"]),
            term=saved["term"],
            spread=saved["spread"] and Spread(**_decoded(saved["spread"])),
            evidence=saved["evidence"] and Inference(**_decoded(saved["evidence"])),
        )

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "encoded"}


def from_format_2(saved: dict[str, Any]) -> dict[str, Any]:
    """Restate a basis that was saved when a plan took its model to be true."""
    limits = {side: saved[side] for side in ("lower", "upper") if side in saved}
    fit = {
        "weights": np.array(saved["weights"]),
        "sigma": saved["sigma"] if EVERY_MODEL[saved["model"]].noise_setting else 0.0,
        "variance": np.array(saved["variance"]),
        "df": saved.get("freedom", math.inf),
    }
    added = {"unit": asdict(Unit())} | dict.fromkeys(["term", "spread", "evidence"])
    return saved | added | {"model": {"name": saved["model"]} | limits, "fit": _encoded(fit)}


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


def _fields(record: Any) -> dict[str, Any]:
    return {each.name: getattr(record, each.name) for each in fields(record)}


def _encoded(numbers: Mapping[str, Any]) -> dict[str, Any]:
    """Write numbers and arrays for JSON, which has no infinity."""

    def plain(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return {"shape": list(value.shape), "values": encode_rows(value)}
        return float(value) if math.isfinite(value) else str(value)

    return {name: plain(value) for name, value in numbers.items() if value is not None}


def _decoded(saved: Mapping[str, Any]) -> dict[str, Any]:
    def number(value: Any) -> Any:
        if isinstance(value, Mapping):
            return packed(decode_rows(value["values"], 1).reshape(value["shape"]))
        return float(value)

    return {name: number(value) for name, value in saved.items()}


def _bare(name: str) -> str:
    return re.sub(r"[\s`]", "", name).replace("**", "^").casefold()
