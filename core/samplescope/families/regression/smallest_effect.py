"""The smallest effect that a test can detect at a given n."""

import math
from dataclasses import asdict, dataclass
from typing import Any

from samplescope.engine.executors import Where
from samplescope.engine.inquiry import Ask, Inquiry, answer
from samplescope.engine.search import Search
from samplescope.engine.seeding import MAX_SEED, Purpose, checked_seed, rng_at
from samplescope.engine.study import Study
from samplescope.engine.trials import Experiment
from samplescope.errors import SettingError
from samplescope.families.regression.power import affordable, detections, with_a_test
from samplescope.families.regression.tested import USUAL_POWER, TestedRegression
from samplescope.families.regression.words import percent
from samplescope.results.planner import DEFAULT_MAX_TRIALS
from samplescope.settings.validation import number

# The search for an effect runs over m, its square, on which power rises as it does on n.
FORMULA_M, LARGEST_M = 256, 64 * 256
ALIKE = 0.03  # two signs whose formulas differ by less than this need only one search

Found = tuple[float, float, float]
"""An effect, and the ends of its interval."""


@dataclass(frozen=True, repr=False)
class SmallestEffect:
    """The smallest effect that a test detects with some power at one n."""

    effect: float | None
    """It has the sign of the study's own, if any of that sign will do. None if no effect will."""

    interval: tuple[float, float] | None
    """A 95% interval for it, from the simulation's randomness alone."""

    n: int
    power: float
    sentence: str
    ratio: float | None = None
    """The effect as an odds ratio or a rate ratio, if it is one."""

    opposite: float | None = None
    """The smallest effect of the other sign, where that has another size."""

    def to_dict(self) -> dict[str, Any]:
        """Return the answer as JSON-ready data."""
        return asdict(self)

    def __repr__(self) -> str:
        return self.sentence


def smallest_effect(
    study: Study,
    n: int,
    power: float = USUAL_POWER,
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
        A `RegressionStudy`, or `fit.study(term=...)`. The sign of its own effect is tried
        first, and for a two-sided test the other sign too.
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
        It has `effect` and its `interval`, and `ratio` in a logistic model or one of a count.

    Examples
    --------
    >>> two_groups = ss.RegressionStudy(model="linear", x_distribution="yes_no")
    >>> round(ss.smallest_effect(two_groups, n=128).effect, 1)
    0.5
    """
    inquiry = ask_smallest_effect(with_a_test(study), n, power, seed, precision)
    return answer(inquiry, executor, progress)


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
    spread = 2 * number("precision", precision, 0.005, 0.5)
    guess = at_one.distance_for(power) * at_one.se / math.sqrt(n)
    guess = guess if guess > 0 else 3 / math.sqrt(n)  # where there is no formula
    guess = math.copysign(guess, study.test.side or study.true_effect)

    own, other = (yield from _ask_one_sign(study, guess, n, power, seed, spread)), None
    has_other_sign = not study.test.side and len(study.contrast) == 1
    if has_other_sign and (own is None or not _signs_are_alike(study, own[0])):
        other = yield from _ask_one_sign(study, -guess, n, power, seed, spread)
    aim = f"{percent(power)} power with {n:,} {study.sampling_unit.name}"
    if (found := own or other) is None:
        cause = "too many fits fail, since n is small or since a large effect separates the rows"
        sentence = f"No effect, however large, gives {aim}: {cause}."
        return SmallestEffect(None, None, n, power, sentence)

    effect, low, high = found
    ends = f"{study.in_own_terms(low)} to {study.in_own_terms(high)}"
    sentences = [
        f"The least that can be detected with {aim} is {study.effect_in_words(effect, ends)}."
    ]
    if own and other:
        sentences.append(f"In the other direction it is {study.in_own_terms(other[0])}.")
    elif has_other_sign and not (own and _signs_are_alike(study, effect)):
        sentences.append("No effect in the other direction is detected so often.")
    opposite = other[0] if own and other else None
    return SmallestEffect(
        effect, (low, high), n, power, " ".join(sentences), study.as_ratio(effect), opposite
    )


def _signs_are_alike(study: TestedRegression, effect: float) -> bool:
    one, other = (study.replace(effect=each).formula().distance for each in (effect, -effect))
    return not abs(one - other) > ALIKE * one


def _ask_one_sign(
    study: TestedRegression, guess: float, n: int, power: float, seed: int, spread: float
) -> Inquiry[Found | None]:
    guess /= max(1, 2 * study.replace(effect=guess * math.sqrt(LARGEST_M / FORMULA_M)).overflow)

    def effect_at(m: float) -> float:
        return guess * math.sqrt(m / FORMULA_M)

    def experiment_at(m: int) -> Experiment:
        # The search counts on independent trials, which one seed for all effects would not give.
        own_seed = int(rng_at(seed, Purpose.TRUTH, m).integers(MAX_SEED))
        return Experiment(study.replace(effect=effect_at(m)), own_seed)

    search = Search(power, spread, LARGEST_M, affordable(DEFAULT_MAX_TRIALS, study, n))
    experiments: dict[int, Experiment] = {}
    while wanted := search.wanted():
        experiments |= {m: experiment_at(m) for m in wanted.keys() - experiments.keys()}
        rows = yield [Ask(experiments[m], n, count) for m, count in wanted.items()]
        search.record(wanted, dict(zip(wanted, map(detections, rows), strict=True)))
    found = search.crossing
    assert found is not None
    low, high = sorted(map(effect_at, (found.low, found.high)))
    return None if found.n > LARGEST_M else (effect_at(found.n), low, high)
