"""The power of a test at a given n, and the smallest effect that it can detect there."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from samplescope.engine.executors import Where
from samplescope.engine.inquiry import Ask, Inquiry, answer
from samplescope.engine.search import Search
from samplescope.engine.seeding import MAX_SEED, Purpose, checked_seed, rng_at
from samplescope.engine.study import CONVERGED, Study
from samplescope.engine.summary import share_interval
from samplescope.engine.trials import Experiment, Row
from samplescope.errors import SettingError
from samplescope.families.regression.fitted import FittedTermStudy, UncertainTermStudy
from samplescope.families.regression.simulation import TestedRegression
from samplescope.families.regression.words import percent, written
from samplescope.results.planner import DEFAULT_MAX_TRIALS
from samplescope.results.report import Report
from samplescope.settings.validation import number, whole_number
from samplescope.settings.vocabulary import option

TRIALS = 4000
MOST_ROWS = 40_000_000  # over all trials, beyond which there are fewer by default
EAGER = 1.2  # a size this many times α deserves a warning
# The search for an effect runs over m, its square, on which power rises as it does on n.
FORMULA_M, LARGEST_M = 256, 64 * 256


@dataclass(frozen=True, repr=False)
class Power:
    """How a test fares at one n. Each number is a share of `trials` simulated data sets."""

    n: int
    power: float
    """The share in which it detects the effect."""

    size: float
    """The share in which it raises a false alarm when the effect is 0. It should be near α."""

    assurance: float | None
    """The power when the effect is drawn from the pilot's uncertainty. None with no pilot."""

    failed: float
    """The share of fits that failed. They detect nothing."""

    trials: int
    alpha: float
    goal: str
    cautions: Sequence[str] = ()
    """What could make this power misleading."""

    @property
    def interval(self) -> tuple[float, float]:
        """A 95% interval for the power, from the simulation's randomness alone."""
        return self._interval(self.power)

    @property
    def sentence(self) -> str:
        """The power in words."""
        return f"{self.n:,} samples give {self._share(self.power)} power {self.goal}."

    @property
    def checks(self) -> list[str]:
        """Sentences on the test's real size, the failed fits and the assurance."""
        size = (
            f"With no effect, the test raises a false alarm in {self._share(self.size)} of "
            f"{self.trials:,} trials at n = {self.n:,}; α is {percent(self.alpha)}."
        )
        if self._interval(self.size)[0] > EAGER * self.alpha:
            size = f"Warning: the test is too eager, which flatters its power. {size}"
        share = f"{self.failed:.1%} of fits fail" if self.failed else "no fit fails"
        checks = [f"{size} With the effect, {share} there."]
        if self.assurance is not None:
            checks.append(
                f"Assurance is {self._share(self.assurance)}: the power at that n, averaged over "
                "the effects that the pilot leaves plausible."
            )
        return checks

    def to_dict(self) -> dict[str, Any]:
        """Return the numbers and the sentence as JSON-ready data."""
        numbers = {name: value for name, value in asdict(self).items() if name != "goal"}
        return numbers | {"interval": list(self.interval), "sentence": self.sentence}

    def __repr__(self) -> str:
        return "\n".join([self.sentence, *self.cautions, *self.checks])

    def _repr_html_(self) -> str:
        return Report(self.sentence, [*self.cautions, *self.checks], [], [])._repr_html_()

    def _interval(self, share: float) -> tuple[float, float]:
        return share_interval(round(share * self.trials), self.trials)

    def _share(self, share: float) -> str:
        low, high = self._interval(share)
        return f"{share:.1%} ({100 * low:.1f}–{high:.1%})"


@dataclass(frozen=True, repr=False)
class SmallestEffect:
    """The smallest effect that a test detects with some power at one n."""

    effect: float | None
    """None if no effect reaches that power. Then n is too small for the fit."""

    interval: tuple[float, float] | None
    """A 95% interval for it, from the simulation's randomness alone."""

    n: int
    power: float
    sentence: str

    def to_dict(self) -> dict[str, Any]:
        """Return the answer as JSON-ready data."""
        return asdict(self)

    def __repr__(self) -> str:
        return self.sentence


def power(
    study: Study,
    n: int,
    *,
    trials: int | None = None,
    seed: int = 0,
    executor: Where = None,
    progress: bool | None = None,
) -> Power:
    """Find the power of a study's test at a given n, with its real size and its assurance.

    Parameters
    ----------
    study
        A `RegressionStudy`, or `fit.study(term=...)`.
    n
        The sample size.
    trials
        How many data sets to simulate for each number. By default 4,000, or fewer at a large n.
    seed
        Fixes the random data.
    executor
        Where to run, as for `plan`.
    progress
        Whether to show a bar. By default there is one in a terminal or a notebook.

    Returns
    -------
    Power
        It has `power` and its `interval`, `size`, `assurance` and `failed`.

    Examples
    --------
    >>> found = ss.power(ss.RegressionStudy(effect=np.log(1.5)), n=337)
    >>> round(found.power, 2), round(found.size, 2)
    (0.95, 0.05)
    """
    return answer(ask_power(with_a_test(study), n, seed, trials), executor, progress)


def smallest_effect(
    study: Study,
    n: int,
    power: float = 0.8,
    *,
    seed: int = 0,
    precision: float = 0.02,
    executor: Where = None,
    progress: bool | None = None,
) -> SmallestEffect:
    """Find the smallest effect that a study's test detects with some power at a given n.

    Parameters
    ----------
    study
        A `RegressionStudy`, or `fit.study(term=...)`. Its own effect only gives the sign.
    n
        The sample size.
    power
        The share of simulated trials that must detect the effect.
    seed
        Fixes the random data.
    precision
        How closely to find the effect. At 0.02, its 95% interval is about ± 2%.
    executor
        Where to run, as for `plan`.
    progress
        Whether to show a bar. By default there is one in a terminal or a notebook.

    Returns
    -------
    SmallestEffect
        It has `effect` and its `interval`.

    Examples
    --------
    >>> two_groups = ss.RegressionStudy(model="linear", x_distribution="yes_no")
    >>> round(ss.smallest_effect(two_groups, n=128).effect, 1)
    0.5
    """
    inquiry = ask_smallest_effect(with_a_test(study), n, power, seed, precision)
    return answer(inquiry, executor, progress)


def with_a_test(study: object) -> TestedRegression:
    """Return a study that tests a term, or say how to make one."""
    if not isinstance(study, TestedRegression):
        raise SettingError(
            f"This needs a regression with a term to test: a pilot's study with {option('term')}, "
            "or a RegressionStudy. For any other study, sweep its yes/no metric."
        )
    return study


def affordable(trials: int, n: int) -> int:
    """Return so many trials, or fewer where n is large."""
    return min(trials, max(MOST_ROWS * trials // TRIALS // n, trials // 20))


def ask_power(
    study: TestedRegression, n: int, seed: int, trials: int | None = None
) -> Inquiry[Power]:
    """Do the work of `power`."""
    n = study.checked_n(n)
    count = affordable(TRIALS, n) if trials is None else whole_number("trials", trials, 1, 10**6)
    variants = [study, study.replace(effect=0)]
    if isinstance(study, FittedTermStudy):
        variants.append(UncertainTermStudy(**study.values() | {"effect": None}))
    rows = yield [Ask(Experiment(each, seed), n, count) for each in variants]
    own, size, *assurance = (_detections(some) / count for some in rows)
    failed = sum(row["status"] != CONVERGED for row in rows[0]) / count
    goal = f"to detect {study.truth_in_words}, at {study.level_in_words}"
    shares = own, size, next(iter(assurance), None), failed
    return Power(n, *shares, count, study.alpha, goal, study.cautions("detected", n))


def ask_smallest_effect(
    study: TestedRegression, n: int, power: float, seed: int, precision: float
) -> Inquiry[SmallestEffect]:
    """Do the work of `smallest_effect`."""
    n, seed, power = study.checked_n(n), checked_seed(seed), number("power", power, 0.01, 0.999)
    if power <= study.alpha:
        raise SettingError(
            f"A test has the power α = {study.alpha:g} with no effect. Ask for more."
        )
    at_one = study.replace(effect=0).formula()
    sign = study.test.side or math.copysign(1, study.true_effect)
    guess = at_one.distance_for(power) * at_one.se / math.sqrt(n)
    guess = guess if guess > 0 else 3 / math.sqrt(n)  # where there is no formula

    def effect_at(m: float) -> float:
        return sign * guess * math.sqrt(m / FORMULA_M)

    def experiment_at(m: int) -> Experiment:
        # The search counts on independent trials, which one seed for all effects would not give.
        own_seed = int(rng_at(seed, Purpose.TRUTH, m).integers(MAX_SEED))
        return Experiment(study.replace(effect=effect_at(m)), own_seed)

    spread = 2 * number("precision", precision, 0.005, 0.5)
    search = Search(power, spread, LARGEST_M, affordable(DEFAULT_MAX_TRIALS, n))
    experiments: dict[int, Experiment] = {}
    while wanted := search.wanted():
        experiments |= {m: experiment_at(m) for m in wanted.keys() - experiments.keys()}
        rows = yield [Ask(experiments[m], n, count) for m, count in wanted.items()]
        search.record(wanted, dict(zip(wanted, map(_detections, rows), strict=True)))
    found = search.crossing
    assert found is not None
    aim = f"{percent(power)} power at n = {n:,}"
    if found.n > LARGEST_M:
        cause = "too many fits fail, since n is small or since a large effect separates the rows"
        return SmallestEffect(
            None, None, n, power, f"No effect, however large, gives {aim}: {cause}."
        )
    effect, (low, high) = effect_at(found.n), sorted(map(effect_at, (found.low, found.high)))
    words = f"{study.effect_in_words(effect)}, give or take {written((high - low) / 2, 2)}"
    return SmallestEffect(
        effect, (low, high), n, power, f"The least that can be detected with {aim} is {words}."
    )


def _detections(rows: Sequence[Row]) -> int:
    return sum(row["detected"] == 1 for row in rows)
