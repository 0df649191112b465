"""The variance that a regression's predictors explain, or that some add: the F test of R²."""

from collections.abc import Iterator
from types import MappingProxyType
from typing import NamedTuple

import numpy as np
import param
from numpy.random import Generator
from scipy import special

from samplescope.arrays import Array
from samplescope.charts.marks import Chart
from samplescope.families.designs.shared import declare, pictures
from samplescope.families.designs.shared.design import Design
from samplescope.families.designs.shared.hypothesis import Inference, omnibus
from samplescope.families.designs.shared.laws import Snedecor, chi_square_nodes
from samplescope.families.designs.shared.moments import Moments
from samplescope.families.designs.shared.recruits import Recruits
from samplescope.families.designs.shared.signed import NO_CLUSTERS, ONE_GROUP
from samplescope.settings.scales import WholeScale
from samplescope.settings.vocabulary import option
from samplescope.settings.words import counted, in_percent

MOST_PREDICTORS = 1000


class Squares(NamedTuple):
    """Each trial's size, the squares that the tested predictors add, and the residual ones."""

    size: Array
    added: Array
    residual: Array


class RSquared(Design):
    """The share of variance that a linear regression explains, or that some predictors add.

    Examples
    --------
    >>> one_more = ss.designs.RSquared(r_squared=0.25, null=0.2, predictors=5, added=1)
    >>> ss.plan(one_more).n
    127
    """

    family, title = "r_squared", "R² of a regression"
    effect_setting, null_effect = "r_squared", "null"
    arms, law_is_exact = 1, True
    refused = MappingProxyType(
        {**Design.refused, **ONE_GROUP, **dict.fromkeys(NO_CLUSTERS, "F needs independent rows")}
    )

    r_squared = declare.share(0.1, "R²", "The share of variance that all predictors explain.", 0)
    predictors = WholeScale(
        5, range(1, 31), (1, MOST_PREDICTORS), label="Predictors", doc="Without the intercept."
    )
    added = WholeScale(
        None,
        range(1, 31),
        (1, MOST_PREDICTORS),
        label="Of which tested",
        doc="How many of them are tested for what they add to the others.",
        unset="all",
    )
    null = declare.share(0, "R² without those", "What the other predictors explain alone.", 0)
    fixed_predictors = param.Boolean(
        False,
        label="The predictors are fixed",
        doc="As in an experiment. Otherwise they are normal, and drawn afresh in each study.",
    )

    @property
    def terms(self) -> int:
        """The number of predictors that are tested."""
        return int(self.added or self.predictors)

    @property
    def signal(self) -> float:
        """Cohen's f²: what they add, over what is left unexplained."""
        return float((self.r_squared - self.null) / (1 - self.r_squared))

    def clashes(self) -> Iterator[str]:
        yield from super().clashes()
        if self.terms > self.predictors:
            yield f"{option('added')} can be at most the {self.predictors} predictors."
        if self.null and self.terms == self.predictors:
            yield f"{option('null')} needs predictors that are not tested. Give {option('added')}."
        if self.r_squared < self.null:
            yield f"{option('r_squared')} includes {option('null')}, so it must be at least that."

    def draw(self, recruits: Recruits) -> Squares:
        size, rng = recruits.retained()[:, 0], recruits.rng
        df = (size - self.predictors - 1).clip(1)
        spread = size if self.fixed_predictors else rng.chisquare(df + self.terms)
        added = rng.noncentral_chisquare(self.terms, self.signal * spread)
        return Squares(size, added, rng.chisquare(df))

    def analyse(self, data: Squares) -> Inference:
        df = np.where(data.size > self.predictors + 1, data.size - self.predictors - 1, np.nan)
        return omnibus(
            special.fdtrc(self.terms, df, data.added / self.terms / (data.residual / df))
        )

    def law(self, sizes: Array) -> Snedecor:
        df = sizes[:, 0] - self.predictors - 1
        if self.fixed_predictors:
            return Snedecor(self.signal * sizes, self.terms, df)
        spread, weights = chi_square_nodes(df + self.terms)
        return Snedecor(self.signal * spread, self.terms, df, weights)

    def picture(self, data: Squares, rng: Generator) -> Chart:
        added, total = data.added.item(), (data.added + data.residual).item()
        scatter = np.array([[[[added, added], [added, total]]]]) / total * data.size
        sums = Moments(data.size[:, None], np.zeros((1, 1, 2)), scatter)
        outcome = "Outcome, net of the others" if self.added else "Outcome"
        return pictures.scatter(pictures.units_of(sums, rng)[0], "Fitted value", outcome)

    def effect_in_words(self, size: float) -> str:
        if self.terms == self.predictors:
            return f"an R² of {in_percent(size)} from {counted(self.terms, 'predictor')}"
        rise = f"a rise in R² from {in_percent(self.null)} to {in_percent(size)}"
        return f"{rise} from {self.terms} of {self.predictors} predictors"

    def truth_in_words(self) -> str:
        kind = (
            "fixed" if self.fixed_predictors else "jointly normal, and drawn afresh in each study"
        )
        return f"The outcome is linear in its predictors, with normal noise. They are {kind}."

    def test_in_words(self) -> str:
        return f"the {'overall' if self.terms == self.predictors else 'partial'} F test"
