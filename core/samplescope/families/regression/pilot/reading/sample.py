"""The rows that a regression is fitted on."""

import hashlib
import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from samplescope.arrays import Array, Indices, Mask
from samplescope.engine.unit import Unit
from samplescope.errors import SettingError
from samplescope.families.regression.formula.design import Design, filled
from samplescope.families.regression.formula.expression import Values
from samplescope.families.regression.formula.scaling import Scaling
from samplescope.families.regression.formula.terms import Formula
from samplescope.families.regression.models.base import Kind, Model
from samplescope.families.regression.pilot.reading.censoring import Response, warnings
from samplescope.families.regression.pilot.reading.grouping import grouped, random_terms
from samplescope.families.regression.pilot.reading.model_choice import suited_model
from samplescope.families.regression.pilot.reading.request import Request
from samplescope.families.regression.pilot.reading.responses import (
    computed,
    read_response,
    read_shares,
)
from samplescope.numerics.compiled import packed
from samplescope.settings.validation import short_repr
from samplescope.settings.vocabulary import option
from samplescope.settings.words import joined
from samplescope.tables import ReadOptions, Table, TableError, identifiers


@dataclass(frozen=True, eq=False)
class Sample:
    """Complete rows of terms and responses. Each cluster's rows stand together."""

    model: Model
    """With each row's own limits, offset and so on."""

    responses: list[str]
    design: Design
    inputs: Mapping[str, Values]
    """The table's columns from which x is made."""

    x: Array
    y: Array
    sides: Indices
    """For each y, −1 if the truth is that or less, 1 if it is that or more, and otherwise 0."""

    lower: Array
    upper: float
    """With `lower`, the limits that a prediction takes a row to have. A missing one is infinite."""

    places: Indices
    """Where each row stands among the table's complete ones."""

    cluster: str | None
    fixed_subjects: str | None
    """A column of subjects who each have a coefficient, unless the clusters were named."""

    random: tuple[Design, Scaling] | None
    """The terms that have random effects."""

    unit: Unit
    recruited: int
    dropped: int
    has_own_limits: bool
    yes: str
    reason: str
    """Why the model and the clusters are what they are, if they were not named."""

    notes: list[str]
    reading: ReadOptions

    @classmethod
    def of(cls, table: Table, request: Request) -> "Sample":
        """Read the columns, drop incomplete rows, and note what a reader of the fit should know."""
        formula, notes = request.terms_in(table)
        table, outputs, sources = _responses(table, request, formula)
        kind, why_model = request.model_for(table, formula, outputs)
        cluster, why_cluster = request.cluster_in(table, formula, [*sources, *formula.columns])
        if why_cluster:
            notes.append(
                f"If the rows of one {short_repr(cluster)} are independent, use "
                f"{option('cluster', 'none')}."
            )
        observed, trials = _observed(table, request, formula, kind, outputs)
        if len(outputs) > 1 and (cluster or formula.offset or any(r.has_upper for r in observed)):
            raise SettingError(
                "An upper limit, an offset and clusters each work with one response. Fit them one "
                f"at a time. {why_cluster} {' '.join(notes)}".strip()
            )

        inputs = formula.columns
        text = {*map(table.resolve, request.categorical), *formula.factors}
        text |= {name for name in inputs if not table.is_numeric(name)}
        present = {n: ~np.isnan(each.values) for n, each in zip(outputs, observed, strict=True)}
        present |= {name: filled(table, name, name in text) for name in inputs}
        present |= {cluster: identifiers.cluster_codes(table, cluster) >= 0} if cluster else {}
        rows = np.logical_and.reduce(list(present.values()))
        gaps = table.gaps({name: int((~some).sum()) for name, some in present.items()})
        if not rows.any():
            raise TableError(
                " ".join([f"No row is complete. {gaps} Choose other columns.", *table.notes])
            )

        design = Design.of(table, formula, text, rows, as_in_r=request.formula is not None)
        notes += table.notes
        if dropped := int((~rows).sum()):
            notes.append(f"Dropped {dropped:,} incomplete rows. {gaps}")
        for name in sources:
            notes += table[name].notes(as_levels=not table.is_numeric(name))
        for name, each in zip(outputs, observed, strict=True):
            notes += each.notes + _doubts(table, name, each, rows, kind, bool(formula.counts))
        for name in inputs:
            notes += table[name].notes(as_levels=name in text)

        places, opens, unit, recruited = grouped(table, cluster, rows, len(design.terms))
        x, plain, chosen = design.matrix(table, rows), design.plain, rows.nonzero()[0][places]
        x = x if opens is None else x[places]
        random = random_terms(table, formula, text, rows, opens)
        own = observed[0].own_limits
        model = kind.of(
            offset=None if design.offset is None else design.offsets(table, rows)[places],
            opens_cluster=opens,
            trials=None if trials is None else trials[chosen],
            z=random and packed(random[1].apply(random[0].matrix(table, rows)[places])),
            lower=own[-1][chosen] if -1 in own else observed[0].limits[-1],
            upper=own[1][chosen] if 1 in own else observed[0].limits[1],
        )
        return cls(
            model=model,
            responses=outputs,
            design=design,
            inputs={
                each.name: x[:, plain[each.name]]
                if each.name in plain
                else each.values(table, rows)[places]
                for each in design.covariates
            },
            x=x,
            y=np.column_stack([each.values[chosen] for each in observed]),
            sides=np.column_stack([each.sides[chosen] for each in observed]),
            lower=np.array([each.limits[-1] for each in observed]),
            upper=observed[0].limits[1],
            places=places,
            cluster=cluster,
            fixed_subjects=None
            if cluster or request.cluster is None
            else identifiers.repeating_person(table, [name for name in inputs if name in text]),
            random=random,
            unit=unit,
            recruited=recruited,
            dropped=dropped,
            has_own_limits=any(each.own_limits for each in observed),
            yes=observed[0].yes,
            reason=f"{why_model} {why_cluster}".strip(),
            notes=list(dict.fromkeys(notes + design.notes + _hidden_squares(x, plain))),
            reading=table.options,
        )

    def form(self, response: int = 0) -> Model:
        """Return the model of one response, with the limits that a prediction takes."""
        limits = {"lower": float(self.lower[response]), "upper": self.upper}
        return self.model.of(**vars(self.model) | limits)

    def form_for(self, table: Table, rows: Mask, response: int = 0) -> Model:
        """Return that model for new rows, each of which is a cluster and a trial of its own."""
        known = {
            "offset": None if self.design.offset is None else self.design.offsets(table, rows),
            "opens_cluster": np.ones(rows.sum()),
            "trials": None,
            "z": self.random and packed(self.random[1].apply(self.random[0].matrix(table, rows))),
        }
        return self.model.of(**vars(self.form(response)) | known)

    def digest(self, robust: bool) -> str:
        """Return what identifies the table and the model, whatever the rounding of their fit."""
        about = self.model.key, self.responses, self.design.terms, self.recruited, robust
        unit = self.unit.name, self.unit.rows, self.unit.loss
        found = hashlib.sha256(repr((about, unit, self.lower.tolist(), self.upper)).encode())
        for values in self.inputs.values():
            found.update(np.asarray(getattr(values, "codes", values), "<f8").tobytes())
        # These may be computed, and then their last bits depend on the libraries.
        for numbers in (self.y, self.sides, *self.model.by_row.values()):
            fraction, exponent = np.frexp(numbers)
            found.update(fraction.astype("<f4").tobytes() + exponent.astype("<i2").tobytes())
        return found.hexdigest()

    @property
    def in_words(self) -> str:
        """What is fitted, as in "linear regression of y on x"."""
        terms = [part.name for part in self.design.parts] or ["an intercept alone"]
        shown = [*terms[:40], *([f"{len(terms) - 40:,} more"] if terms[40:] else [])]
        words = f"{self.model.title} regression of {joined(self.responses)} on {joined(shown)}"
        extras = [f"the offset {self.design.offset.name}"] if self.design.offset else []
        if self.random:
            effects = [
                "intercept" if t == "intercept" else f"slope in {t}" for t in self.random[0].terms
            ]
            extras.append(f"a random {joined(effects)} by {self.cluster}")
        return f"{words} (with {joined(extras)})" if extras else words

    @property
    def limits_in_words(self) -> str:
        """Where a new row of each response is censored, if the model has limits."""
        if not self.model.takes_limits:
            return ""
        if self.has_own_limits:
            return f"{joined(self.responses)} is censored at each row's own limits"
        parts = []
        for name, lower in zip(self.responses, self.lower, strict=True):
            limits = [("below", lower), ("above", self.upper)]
            ends = " and ".join(
                f"{word} {v:.{4 if round(v, 6) != v else 10}g}"
                for word, v in limits
                if math.isfinite(v)
            )
            parts.append(f"{name} is {f'censored {ends}' if ends else 'never censored'}")
        return ", ".join(parts)

    @property
    def assumption(self) -> str:
        """What a plan takes for granted."""
        limits = self.limits_in_words and f": {self.limits_in_words}"
        assumed = (
            f"This assumes that a {self.in_words} holds, and that new {self.unit.name} are like "
            f"the pilot's{limits}."
        )
        return f"{self.reason} {assumed}".strip()


def _responses(
    table: Table, request: Request, formula: Formula
) -> tuple[Table, list[str], list[str]]:
    """Return the table with any computed response, the responses, and the columns behind them."""
    outputs = sources = [table.resolve(name) for name in request.responses]
    if formula.response:
        if outputs:
            raise SettingError(
                f"The formula names the response. Leave out {option('response')}, or begin the "
                "formula with ~."
            )
        table, name = computed(table, formula.response)
        outputs, sources = [name], formula.response.reads
    # A gain over a baseline may well be adjusted for that baseline.
    for name in set(sources if len(sources) == 1 else outputs) & set(formula.columns):
        raise SettingError(
            f"{short_repr(name)} is both a response and a covariate. Choose one role."
        )
    return table, outputs, sources


def _observed(
    table: Table, request: Request, formula: Formula, kind: type[Model], outputs: list[str]
) -> tuple[list[Response], Array | None]:
    """Return the responses and, if one is a share, each row's number of trials."""
    if formula.counts:
        shares, trials = read_shares(table, formula)
        return [shares], trials
    is_chosen = request.model is not None or len(outputs) > 1
    observed = []
    for name, stated in zip(outputs, request.limits, strict=True):
        limits = stated.found_in(table[name], is_chosen, len(outputs))
        observed.append(read_response(table[name], kind, limits, table))
    return observed, None


def _doubts(
    table: Table, name: str, response: Response, rows: Mask, kind: type[Model], is_a_share: bool
) -> list[str]:
    """Warn of a response that looks as if it were for another model, or had another limit."""
    if is_a_share:
        return []
    suited, why = suited_model(table[name])
    if suited.kind not in (kind.kind, Kind.MEASUREMENT) and not kind.models_clusters:
        return [f"Warning: {short_repr(name)} {why}. It may suit {option('model', suited.key)}."]
    if kind.kind != Kind.MEASUREMENT:
        return []
    values, sides = response.values[rows], response.sides[rows]
    return warnings(name, values, sides, response.limits, kind)


def _hidden_squares(x: Array, plain: Mapping[str, int]) -> list[str]:
    """Warn of a column that is another's square, since a marginal effect would hold it still."""
    top = x[:: 1 + len(x) // 200].astype(np.float32, casting="unsafe").clip(-1e18, 1e18)
    by_values = {top[:, j].tobytes(): name for name, j in plain.items()}
    return [
        f"Warning: {short_repr(square)} is the square of {short_repr(name)}, but the marginal "
        f"effects move one and hold the other still. Use {option('formula')} with I({name}^2) in "
        "its place."
        for name, j in plain.items()
        if (square := by_values.get((top[:, j] ** 2).tobytes(), name)) != name
        and len(np.unique(top[:, j])) > 3
    ]
