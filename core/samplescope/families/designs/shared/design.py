"""What every design has: the shared settings, trials in blocks, and power by calculation."""

import functools
import math
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from types import MappingProxyType
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import ArrayLike

from samplescope.arrays import Array
from samplescope.charts.marks import Chart
from samplescope.engine.calculable import Calculable
from samplescope.engine.metric import Metric, Theory
from samplescope.engine.seeding import Purpose, trial_rng
from samplescope.engine.study import Estimate, Estimator, Shortcut
from samplescope.engine.unit import Unit
from samplescope.errors import SettingError
from samplescope.families.designs.shared import declare
from samplescope.families.designs.shared.effect import StatedEffect
from samplescope.families.designs.shared.hypothesis import Hypothesis, Inference
from samplescope.families.designs.shared.laws import Law
from samplescope.families.designs.shared.recruits import Recruits, retention, variance_of_a_mean
from samplescope.settings.scales import Scale, WholeScale, even_stops, log_stops
from samplescope.settings.validation import Parameter, sample_sizes
from samplescope.settings.vocabulary import option
from samplescope.settings.words import in_percent

SHARED = (
    *("allocation", "dropout", "cluster_size", "icc", "non_inferiority", "equivalence"),
    *("alpha", "alternative"),
)
_LAST = ("test", "tested", "scale", *SHARED, "estimators")
UNTESTABLE = "no_standard_error"
MOST_SUMMED, MOST_DRAWN = 100_000_000, 500_000
BLOCK_TRIALS, BLOCK_CELLS = 256, 16_384
"""A block has this many trials, or fewer if they would draw more numbers than this."""
BLOCKED_SHARE = 2  # groups keep a ratio such as 3:2 exactly, and one such as 10:7 by rounding
ROUGHLY = 0.011  # how far an allocation may lie from a ratio of whole numbers, as 0.33 does


class Sample(NamedTuple):
    """The data of some trials, which are arrays with the trial for their first axis."""

    data: Any
    design: "Design"


class PlannedTest(Estimator):
    """The design's own test."""

    key, title = "test", "The planned test"

    def fit(self, data: Sample, rng: Generator) -> Estimate[Inference]:
        with np.errstate(all="ignore"):
            found = data.design.analyse(data.data)
            fails = np.isnan(data.design.hypothesis.p_value(found)).any()
        return Estimate(None, UNTESTABLE) if fails else Estimate(found)


class Design(Calculable):
    """A study design. A subclass says how to draw many trials at once, and how to test them."""

    metrics: ClassVar[Mapping[str, Metric]] = MappingProxyType(
        {"detected": Metric("Detection", is_test=True, steady=True)}
    )
    core_metrics = default_metrics = ("detected",)
    default_target = ("detected", None)
    theory_curves: ClassVar[Mapping[str, Theory]] = MappingProxyType(
        {
            "exact_power": Theory("Exact power", ("detected",), "exact"),
            "power": Theory("Textbook formula (approximate)", ("detected",)),
        }
    )
    search_precision = 0.02
    estimators: Any = (PlannedTest,)

    subjects: ClassVar[str] = "subjects"
    refused: ClassVar[Mapping[str, str]] = MappingProxyType(
        dict.fromkeys(
            ("non_inferiority", "equivalence", "alternative"),
            "its test looks for a difference of any kind, and so has no direction",
        )
    )
    """The shared settings that have no meaning for it, each with the reason."""

    allocation = Scale(
        1,
        (0.2, 0.25, 0.33, 0.5, 0.67, 1, 1.5, 2, 2.5, 3, 4, 5, 9),
        (0.01, 100),
        label="Allocation",
        doc="How many are treated for each control.",
    )
    dropout = Scale(
        0,
        even_stops(0, 0.6, 0.01),
        (0, 0.99),
        label="Drop-out",
        doc="The share of subjects who give no outcome. n is the number to recruit.",
        is_percent=True,
    )
    cluster_size = WholeScale(
        None,
        sorted({round(size) for size in log_stops(2, 1000)}),
        (1, 100_000),
        label="Cluster size",
        doc="If whole clusters such as schools are assigned, the subjects in each.",
        unset="none",
    )
    icc = Scale(
        None,
        (0, *log_stops(0.001, 0.8)),
        (0, 0.999),
        label="ICC",
        doc="The intraclass correlation: how alike two subjects of one cluster are.",
        unset="none",
    )
    non_inferiority, equivalence = declare.margins()
    alpha = Scale(
        0.05,
        (0.001, 0.005, 0.01, 0.0125, 0.02, 0.025, 0.05, 0.1, 0.2),
        (1e-9, 0.4),
        label="Level α",
        doc="The chance of a false alarm that you accept. Intervals have the confidence 1 − α.",
    )
    alternative = declare.choice(
        "Effects that count",
        "A one-sided test needs fewer subjects, but can never detect the other direction. With a "
        "non-inferiority margin, this is the direction that is better.",
        {"two-sided": "Either way (two-sided)", "greater": "Higher", "less": "Lower"},
    )

    @abstractmethod
    def draw(self, recruits: Recruits) -> Any:
        """Draw some trials, as a named tuple of arrays. Draw sums, wherever they are enough."""

    @abstractmethod
    def analyse(self, data: Any) -> Inference:
        """Test them, without a look at the truth."""

    @abstractmethod
    def law(self, sizes: Array) -> Law:
        """Return the textbook's law of the test, given the units analysed: (sizes, group)."""

    @abstractmethod
    def picture(self, data: Any, rng: Generator) -> Chart:
        """Draw the first trial."""

    @abstractmethod
    def effect_in_words(self, size: float) -> str:
        """Name an effect of some size, as in "a difference of 5"."""

    @abstractmethod
    def truth_in_words(self) -> str:
        """Say what is assumed of the outcome, in whole sentences."""

    @abstractmethod
    def test_in_words(self) -> str:
        """Name the test, to follow "The analysis is"."""

    def loss_in_words(self) -> str:
        """Say how subjects drop out."""
        return f"At random, {in_percent(self.dropout)} of {self.subjects} give no outcome."

    @property
    def arms(self) -> int:
        """The number of groups."""
        return 2

    @property
    def law_is_exact(self) -> bool:
        """Whether `law` is exact for units of equal size."""
        return False

    def enumerated(self, groups: tuple[int, ...]) -> Law | None:
        """Return the exact law of a test on counts, if its outcomes are few enough."""
        return None

    def clashes(self) -> Iterator[str]:
        """Yield a message for each way in which the settings contradict each other."""
        for name, reason in self.refused.items():
            if getattr(self, name) != self.param[name].default:
                yield f"Leave out {option(name)}. It has no meaning for this design: {reason}."
        if self.allocation != 1 and self.arms != 2:
            yield f"{option('allocation')} needs exactly two groups. Leave it out."
        if self.cluster_size and self.icc is None:
            yield f"Clusters need {option('icc')}, which is often from 0.01 to 0.05."
        if self.icc is not None and not self.cluster_size:
            yield f"{option('icc')} is about clusters. Give {option('cluster_size')} too."

    def check(self) -> None:
        for message in self.clashes():
            raise SettingError(message)

    @classmethod
    def declared(cls) -> dict[str, Parameter]:
        every = super().declared()
        last = {name: every.pop(name) for name in _LAST if name in every}
        return every | last

    def _stated(self) -> dict[str, Any]:
        # Nobody knows a design's defaults by heart, so code spells out its own settings.
        changed = self.changed()
        return {n: v for n, v in self.to_dict().items() if n in changed or (v and n not in _LAST)}

    @property
    def sampling_unit(self) -> Unit:
        def unit() -> Unit:
            shares = (1,) * self.arms if self.arms != 2 else _whole_shares(self.allocation)
            name, rows = (
                ("clusters", self.cluster_size) if self.cluster_size else (self.subjects, 1)
            )
            step = sum(shares) if min(shares) <= BLOCKED_SHARE else 1
            return Unit(name, rows, self.dropout, step, shares, self.subjects)

        return self._derive("unit", unit)

    @property
    def largest_n(self) -> int:
        grows = self.rows_drawn(MOST_SUMMED) > self.rows_drawn(1)
        return int(MOST_DRAWN / self.rows_drawn(1)) if grows else MOST_SUMMED

    def rows_drawn(self, n: int) -> float:
        return n if self.cluster_size and self.dropout else 1

    @property
    def no_effect(self) -> float:
        """The effect's size when there is none."""
        given = self.null_effect
        return float(getattr(self, given) if isinstance(given, str) else given)

    @property
    def hypothesis(self) -> Hypothesis:
        """What the test is to show."""
        return Hypothesis(((0, 1),), self.alpha)

    @property
    def tested_effect(self) -> StatedEffect:
        setting = self.declared()[self.effect_setting]
        assert isinstance(setting, Scale)
        return StatedEffect(
            *(
                self.effect_setting,
                getattr(self, self.effect_setting),
                self.no_effect,
                1,
                self.alpha,
            ),
            is_a_span=True,
            label=str(setting.label).lower(),
            number=setting.written,
            words=self.replace().effect_in_words,
        )

    @property
    def unit_variance(self) -> float:
        """The variance of a unit's outcome, as a share of one subject's."""
        members = max(self.cluster_size * (1 - self.dropout), 1) if self.cluster_size else 1
        return float(variance_of_a_mean(members, self.icc or 0))

    def expected_sizes(self, n: ArrayLike) -> Array:
        """Return how many units of each group give an outcome, on average: (sizes, group)."""
        unit = self.sampling_unit
        kept = 1 - unit.loss ** (self.cluster_size or 1)
        return np.outer(np.asarray(n, float), unit.groups) * kept / sum(unit.groups)

    def exact_chance(self, n: int, metric: str, bound: float = 1) -> float:
        groups = self.sampling_unit.by_group(n)
        with np.errstate(all="ignore"):
            law = self.enumerated(groups)
            weights: Array = np.ones(1)
            if self.law_is_exact and not (self.dropout and (self.cluster_size or self.arms > 2)):
                sizes, weights = retention(groups, self.dropout)
                law = self.law(sizes)
            chances = None if law is None else self._chances(law, metric, bound)
        return math.nan if chances is None else float(weights @ np.nan_to_num(chances))

    def textbook_chance(self, n: int, metric: str, bound: float = 1) -> float:
        return float(self.textbook_chances([n], metric, bound)[0])

    def textbook_chances(self, n: ArrayLike, metric: str, bound: float = 1) -> Array:
        """Return `textbook_chance` at many n."""
        with np.errstate(all="ignore"):
            chances = self._chances(law := self.law(self.expected_sizes(n)), metric, bound)
            if chances is None:
                return np.asarray(law.half_width(self.alpha) <= bound, float)
        return np.nan_to_num(chances)

    def theory(self, n: ArrayLike) -> pd.DataFrame:
        """Return n with the `exact_power`, and the textbook's `power` wherever that is another."""
        sizes = sample_sizes(n)
        allowed = [min(self.sampling_unit.allowed(size), self.largest_n) for size in sizes]
        exact = np.array([self.exact_chance(size, "detected") for size in allowed])
        textbook = self.textbook_chances(sizes, "detected")
        if self.law_is_exact:
            textbook[np.isfinite(exact)] = np.nan
        return pd.DataFrame({"n": np.ravel(n), "exact_power": exact, "power": textbook})

    def generate(self, n: int, rng: Generator) -> Sample:
        return Sample(self._draw(n, 1, rng), self)

    def score(
        self, estimate: Estimate[Inference], data: Sample, rng: Generator, metrics: Sequence[str]
    ) -> dict[str, float]:
        assert estimate.model is not None
        with np.errstate(all="ignore"):
            scores = self.scores(estimate.model, data.data, metrics)
        return {name: float(values[0]) for name, values in scores.items()}

    def scores(self, found: Inference, data: Any, metrics: Sequence[str]) -> dict[str, Array]:
        """Return each metric in each trial. `detected` is NaN where the test cannot be made."""
        p_values = self.hypothesis.p_value(found)
        return {"detected": np.where(np.isnan(p_values), np.nan, p_values <= self.alpha)}

    def shortcut(self, metrics: Sequence[str]) -> Shortcut:
        failed = {"status": UNTESTABLE} | {name: self.metrics[name].worst for name in metrics}

        @functools.lru_cache(maxsize=1)  # a batch often ends within a block
        def block(seed: int, n: int, number: int) -> list[Mapping[str, Any]]:
            data = self._block(seed, n, number)
            with np.errstate(all="ignore"):
                scores = self.scores(self.analyse(data), data, metrics)
            lines: list[Any] = [
                failed if math.isnan(each) else {} for each in scores["detected"].tolist()
            ]
            for name, values in scores.items():
                for line, value in zip(lines, values.tolist(), strict=True):
                    if line is not failed:
                        line[name] = value
            return lines

        def run(seed: int, n: int, trials: Sequence[int]) -> list[Mapping[str, Any]]:
            size = self._block_size(n)
            return [block(seed, n, trial // size)[trial % size] for trial in trials]

        return run

    def _generate_at(self, seed: int, n: int, trial: int) -> Sample:
        number, place = divmod(trial, self._block_size(n))
        return Sample(_one_trial(self._block(seed, n, number), place), self)

    def _block_size(self, n: int) -> int:
        """It follows from the design and n alone, so that no row depends on how trials are run."""
        return min(max(int(BLOCK_CELLS / self.rows_drawn(n)), 1), BLOCK_TRIALS)

    def _block(self, seed: int, n: int, number: int) -> Any:
        return self._draw(n, self._block_size(n), trial_rng(seed, Purpose.DATA, n, number))

    def _draw(self, n: int, trials: int, rng: Generator) -> Any:
        groups, clusters = self.sampling_unit.by_group(n), (self.cluster_size, self.icc or 0)
        with np.errstate(all="ignore"):
            return self.draw(Recruits(groups, self.sampling_unit.loss, *clusters, trials, rng))

    def _chances(self, law: Law, metric: str, bound: float) -> Array | None:
        return law.power(self.hypothesis) if metric == "detected" else law.within(self.alpha, bound)


def _one_trial(data: Any, place: int) -> Any:
    if isinstance(data, tuple):
        return data._make(_one_trial(part, place) for part in data)  # type: ignore[attr-defined]
    return data[place : place + 1]


def _whole_shares(allocation: float) -> tuple[int, ...]:
    """Return the simplest control and treated shares that are in about this ratio."""
    larger = max(allocation, 1 / allocation)
    ratio = Fraction(larger).limit_denominator(BLOCKED_SHARE)
    if abs(ratio / larger - 1) > ROUGHLY:
        ratio = Fraction(larger).limit_denominator(100)
    return (ratio.denominator, ratio.numerator)[:: 1 if allocation > 1 else -1]
