"""What a user asks to have fitted, and what follows from the table where that is left open."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from samplescope.errors import SettingError
from samplescope.families.regression.formula.reader import read_formula
from samplescope.families.regression.formula.terms import Formula, Piece
from samplescope.families.regression.models.base import Kind, Model
from samplescope.families.regression.models.binary import Logistic
from samplescope.families.regression.models.mixed import Mixed
from samplescope.families.regression.models.normal import Linear, Tobit
from samplescope.families.regression.pilot.reading.censoring import AUTO, Limits
from samplescope.families.regression.pilot.reading.model_choice import suited_model
from samplescope.numerics.censored import MAX_JOINT_OUTPUTS
from samplescope.settings.validation import short_repr
from samplescope.settings.vocabulary import option
from samplescope.tables import Table
from samplescope.tables.errors import listed
from samplescope.tables.identifiers import (
    identifiers,
    remarks,
    repeating_identifier,
)


@dataclass(frozen=True)
class Request:
    """The arguments of `fit`. There are limits for each response."""

    model: type[Model] | None
    responses: Sequence[str]
    covariates: Sequence[str] | None
    formula: str | None
    categorical: Sequence[str]
    intercept: bool
    limits: Sequence[Limits]
    cluster: str | None

    def terms_in(self, table: Table) -> tuple[Formula, list[str]]:
        """Return the formula that is given, or that the covariates amount to, and notes."""
        named = [*self.responses, self.cluster, *(each for own in self.limits for each in own)]
        taken = {table.resolve(name) for name in named if isinstance(name, str) and table.has(name)}
        left_out: dict[str, list[str]] = {}

        def others(used: Sequence[str] = ()) -> list[str]:
            wanted = {*taken, *used, *map(table.resolve, self.categorical)}
            left_out["IDs"] = ids = identifiers(table, wanted)
            left_out["mostly empty"] = empty = remarks(table, {*wanted, *ids})
            return [name for name in table.columns if name not in {*taken, *used, *ids, *empty}]

        if self.formula is not None:
            formula = read_formula(self.formula, table, others)
            formula = replace(formula, intercept=formula.intercept and self.intercept)
        else:
            inputs = others() if self.covariates is None else map(table.resolve, self.covariates)
            formula = Formula([[Piece.column(n)] for n in dict.fromkeys(inputs)], self.intercept)
        remedy = f"To use one, name it in {option('covariates')}."
        return formula, [
            f"Left out as {why}: {listed(names)}. {remedy}"
            for why, names in left_out.items()
            if names
        ]

    def cluster_in(
        self, table: Table, formula: Formula, used: Sequence[str]
    ) -> tuple[str | None, str]:
        """Return the column whose equal values make a cluster, and why, if that is a guess."""
        named = None if self.cluster in (None, AUTO) else table.resolve(str(self.cluster))
        if formula.random is not None:
            if named not in (None, formula.random.cluster):
                raise SettingError(
                    f"The formula's clusters are those of {short_repr(formula.random.cluster)}. "
                    f"Leave out {option('cluster')}."
                )
            return formula.random.cluster, ""
        if self.cluster != AUTO or (found := repeating_identifier(table, used)) is None:
            return named, ""
        return found, f"Rows with the same {short_repr(found)} are a cluster."

    def model_for(
        self, table: Table, formula: Formula, outputs: list[str]
    ) -> tuple[type[Model], str]:
        """Return the model, and why, if that follows from the response."""
        if not outputs:
            raise SettingError("No response is chosen. Choose the column that is to be explained.")
        if not len(set(outputs)) == len(outputs) <= MAX_JOINT_OUTPUTS:
            raise SettingError(
                f"Choose at most {MAX_JOINT_OUTPUTS} responses, each once; got {listed(outputs)}."
            )
        model, reason, as_linear = self.model, "", option("model", Linear.key)
        if model is None and (len(outputs) > 1 or any(each != Limits() for each in self.limits)):
            model = Tobit
        elif model is None and formula.counts:
            model = Logistic
        elif model is None:
            model, why = suited_model(table[outputs[0]], formula.offset is not None)
            reason = f"The model is {model.title}, since {short_repr(outputs[0])} {why}."
            if model not in (Linear, Logistic) and not table[outputs[0]].readable()[1].any():
                scale = f"the log of a {model.ratio}" if model.ratio else "one before censoring"
                reason += f" So an effect is {scale}; for a plain difference, use {as_linear}."
            if formula.random and model is not Linear and model.kind != Kind.YES_NO:
                reason = (
                    f"Random effects make the model linear, though {short_repr(outputs[0])} "
                    f"{why}. A {model.title} one can have clusters in their place."
                )
                model = Linear
        model = Mixed if formula.random and model is Linear else model
        self._check(model, formula, outputs)
        return model, reason

    def _check(self, model: type[Model], formula: Formula, outputs: list[str]) -> None:
        if formula.random and not model.models_clusters:
            raise SettingError(
                f"Random effects are for the linear model. For a {model.title} one, leave them out "
                f"of the formula, and use {option('cluster', formula.random.cluster)}."
            )
        if model.models_clusters and not formula.random:
            raise SettingError("A mixed model needs a formula such as y ~ x + (1 | subject).")
        if formula.counts and model.kind != Kind.YES_NO:
            raise SettingError(
                f"cbind() gives successes and failures, which the {model.title} model cannot take. "
                f"Use {option('model', Logistic.key)}."
            )
        if not model.takes_limits and any(each.are_set for each in self.limits):
            raise SettingError(
                f"The {model.title} model has no limits. Leave them out, or use "
                f"{option('model', Tobit.key)}."
            )
        if len(outputs) > 1 and not model.takes_limits:
            raise SettingError(
                f"The {model.title} model takes one response; got {', '.join(outputs)}. Fit them "
                "one at a time."
            )
