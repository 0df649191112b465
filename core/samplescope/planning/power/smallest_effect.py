"""The smallest effect that a test can detect at a given n."""

import math
from dataclasses import asdict, dataclass
from functools import cache, partial
from typing import Any

import param

from samplescope.engine.calculable import Calculable
from samplescope.engine.effect import Effect
from samplescope.engine.execution.executors import Where
from samplescope.engine.execution.inquiry import Ask, Inquiry, calculated
from samplescope.engine.execution.runner import answer
from samplescope.engine.grid import check_is_study
from samplescope.engine.metric import USUAL_POWER
from samplescope.engine.search.ladder import Search
from samplescope.engine.seeding import checked_seed, seed_at
from samplescope.engine.study import Study
from samplescope.engine.trials import Experiment
from samplescope.errors import SettingError
from samplescope.planning.defaults import DEFAULT_MAX_TRIALS
from samplescope.planning.effects import can_have, formula_of, with_effect
from samplescope.planning.power.at_n import affordable, detections
from samplescope.planning.targets import verdict_metric
from samplescope.settings.validation import number
from samplescope.settings.words import percent, sentences, written

# The search for an effect runs over m, its square, on which power rises as it does on n.
GUESSED_M, LARGEST_M = 256, 64 * 256
FEWEST_M = 16  # below which whole values of m are too far apart
ZOOMS, BISECTIONS = 5, 60
NULL_TRIALS = 200
ALIKE = 0.03  # two signs whose formulas differ by less than this need only one search

Found = tuple[float, float, float]
"""An effect, and the ends of its interval."""


@dataclass(frozen=True, repr=False)
class SmallestEffect:
    """The smallest effect that a test detects with some power at one n.

    Examples
    --------
    >>> least = ss.smallest_effect(ss.RegressionStudy(model="logistic"), n=337, power=0.95)
    >>> round(least.ratio, 1)
    1.5
    """

    effect: float | None
    """It has the sign of the study's own, if any of that sign will do. None if no effect will."""

    interval: tuple[float, float] | None
    """A 95% interval, from the simulation's randomness alone. Its ends meet if it is exact."""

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
    metric: str | None = None,
    estimator: str | None = None,
    seed: int = 0,
    precision: float = 0.02,
    executor: Where = None,
    progress: bool | None = None,
) -> SmallestEffect:
    """Find the smallest effect that a study's test detects with some power at a given n.

    Parameters
    ----------
    study
        Any that makes a test and names its effect. The sign of its own effect is tried, and the
        other sign too if the test is known to be two-sided.
    n
        The sample size.
    power
        The share of simulated trials that must detect the effect.
    metric, estimator
        As for `power`.
    precision
        How closely to find the effect. At 0.02, its 95% interval is about ± 2%.
    seed, executor, progress
        As for `plan`.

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
    check_is_study(study)
    study, metric = study.with_estimator(estimator), verdict_metric(study, metric)
    return answer(ask_smallest_effect(study, metric, n, power, seed, precision), executor, progress)


def ask_smallest_effect(
    study: Study, metric: str, n: int, power: float, seed: int, precision: float
) -> Inquiry[SmallestEffect]:
    """Do the work of `smallest_effect`."""
    n, seed, power = study.checked_n(n), checked_seed(seed), number("power", power, 0.01, 0.999)
    spread = 2 * number("precision", precision, 0.005, 0.5)
    if (effect := study.tested_effect) is None:
        raise SettingError(
            f"The study {study.family!r} does not say which setting is its effect. Call that one "
            "effect, or name it with effect= in from_functions, or effect_setting in a class."
        )
    if isinstance(study.declared()[effect.setting], param.Integer):
        raise SettingError(
            f"{effect.setting} takes whole numbers only. To search among fractions, give it a "
            f"default such as {float(effect.size)}."
        )
    size, at_null = effect.alpha, with_effect(study, effect.null)
    if size is None:
        (rows,) = yield [Ask(Experiment(at_null, seed, [metric]), n, NULL_TRIALS)]
        size = detections(rows, metric) / NULL_TRIALS
    if power <= size:
        raise SettingError(
            f"With {effect.setting} = {written(effect.null)} the test has the power {size:g} "
            "already. Ask for more or, if another value means no effect, give it as null_effect."
        )
    search = partial(_ask_one_sign, study, metric, n, power, seed, spread)
    guess = math.copysign(
        _guess(at_null, effect, n, power), effect.side or effect.size - effect.null
    )
    own = yield from search(guess)
    other, unlike = None, ""
    has_other_sign = not (effect.side or effect.is_a_span)
    if has_other_sign and not (own and effect.formula and _signs_are_alike(study, own[0])):
        other = yield from search(-guess)
        unlike = "No effect in the other direction is detected so often."
    aim = f"{percent(power)} power with {n:,} {study.sampling_unit.name}"
    if (found := own or other) is None:
        cause = "n may be too small, or too many fits may fail"
        sentence = f"No effect that was tried gives {aim}: {cause}."
        return SmallestEffect(None, None, n, power, sentence)
    least, low, high = found
    ends = f"{effect.written(low)} to {effect.written(high)}" if low < high else ""
    opposite = own and other and other[0]
    if opposite and math.isclose(
        opposite + least, 2 * effect.null, abs_tol=1e-5 * abs(least - effect.null)
    ):
        opposite, unlike = None, ""
    sentence = sentences(
        effect.least(least, aim, ends),
        f"In the other direction it is {effect.written(opposite)}." if opposite else unlike,
    )
    return SmallestEffect(least, (low, high), n, power, sentence, effect.as_ratio(least), opposite)


def _guess(at_null: Study, effect: Effect, n: int, power: float) -> float:
    """Return about how far from the null the answer lies."""
    if (formula := formula_of(at_null)) and formula.se > 0:
        return formula.distance_for(power) * formula.se / math.sqrt(n)
    return 3 / math.sqrt(n) if formula else abs(effect.size - effect.null) or 3 / math.sqrt(n)


def _signs_are_alike(study: Study, size: float) -> bool:
    one, other = (formula_of(with_effect(study, each)) for each in (size, -size))
    return bool(one and other and not abs(one.distance - other.distance) > ALIKE * one.distance)


def _is_in_range(study: Study, size: float) -> bool:
    effect = study.tested_effect
    assert effect is not None
    is_past = effect.limit is not None and (size - effect.limit) * effect.side > 0
    return not is_past and can_have(study, size)


def _exact_size(
    study: Calculable, metric: str, n: int, power: float, guess: float
) -> tuple[bool, float | None]:
    """Return whether the size can be worked out, and what it is if any on this side will do."""
    effect = study.tested_effect
    assert effect is not None
    missed, met, reach, is_met = 0.0, math.inf, 1.0, False
    # A size out of range ends the doubling, as one that is detected does.
    for _ in range(BISECTIONS):
        size = effect.null + reach * guess
        if not _is_in_range(study, size):
            met = reach
        elif math.isnan(chance := with_effect(study, size).exact_chance(n, metric)):
            return False, None
        elif chance >= power:
            met, is_met = reach, True
        else:
            missed = reach
        if missed > (1 - 1e-6) * met:
            break
        reach = min(2 * reach, (missed + met) / 2)
    return True, effect.null + met * guess if is_met else None


def _ask_one_sign(
    study: Study, metric: str, n: int, power: float, seed: int, spread: float, guess: float
) -> Inquiry[Found | None]:
    """Search around a guess, and around another if the answer lies far from it."""
    effect = study.tested_effect
    assert effect is not None

    if isinstance(study, Calculable):
        solve = partial(_exact_size, study, metric, n, power, guess)
        is_exact, size = yield from calculated(study, (metric, n, power, guess), solve)
        if is_exact:
            return None if size is None else (size, size, size)

    def size_at(m: float) -> float:
        return effect.null + guess * math.sqrt(m / GUESSED_M)

    @cache
    def experiment(size: float, m: int) -> Experiment:
        # The search counts on independent trials, which one seed for all effects would not give.
        return Experiment(with_effect(study, size), seed_at(seed, m), [metric])

    for zoom in range(ZOOMS):
        wanted = guess
        while not _is_in_range(study, size_at(LARGEST_M)) and size_at(1) != effect.null:
            guess *= 0.95
        search = Search(power, spread, LARGEST_M, affordable(DEFAULT_MAX_TRIALS, study, n))
        yield from search.inquire(
            lambda m, trials: Ask(experiment(size_at(m), m), n, trials),
            lambda m, rows: detections(rows, metric),
        )
        found = search.crossing
        may_be_larger = guess == wanted and not effect.formula and not zoom
        if FEWEST_M <= found.n <= LARGEST_M or (found.n > LARGEST_M and not may_be_larger):
            break
        guess *= 1 / 8 if found.n < FEWEST_M else 32
    else:
        return None
    low, high = sorted(map(size_at, (found.low, found.high)))
    return None if found.n > LARGEST_M else (size_at(found.n), low, high)
