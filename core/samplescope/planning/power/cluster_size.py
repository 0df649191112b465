"""How large clusters must be, when their number is fixed."""

import math
from dataclasses import asdict, dataclass
from functools import cache, partial
from typing import Any

from samplescope.engine.calculable import Calculable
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
from samplescope.planning.defaults import DEFAULT_MAX_TRIALS, DEFAULT_PRECISION
from samplescope.planning.plans.calculation import UnknownChanceError, first_to_reach, known
from samplescope.planning.plans.planner import precision_of
from samplescope.planning.power.at_n import affordable, detections
from samplescope.planning.power.checks import ask_need
from samplescope.planning.targets import target_of
from samplescope.settings.words import percent

SETTING = "cluster_size"
MOST_ROWS = 20_000  # in one trial, where each subject has to be drawn


@dataclass(frozen=True, repr=False)
class ClusterSize:
    """The subjects that each of a fixed number of clusters must have.

    Examples
    --------
    >>> trial = ss.designs.TwoMeans(difference=3, sd=10, icc=0.05)
    >>> ss.smallest_cluster_size(trial, n=16).cluster_size is None
    True
    """

    cluster_size: int | None
    """None if no size is enough."""

    interval: tuple[int, int] | None
    """A 95% interval for it, from the simulation's randomness alone. None if it is exact."""

    n: int
    power: float
    sentence: str
    fewest_clusters: int | None = None
    """If no size is enough, how many clusters it takes when they are very large."""

    def to_dict(self) -> dict[str, Any]:
        """Return the answer as JSON-ready data."""
        return asdict(self)

    def __repr__(self) -> str:
        return self.sentence


def smallest_cluster_size(
    study: Study,
    n: int,
    power: float = USUAL_POWER,
    *,
    seed: int = 0,
    precision: float = DEFAULT_PRECISION,
    executor: Where = None,
    progress: bool | None = None,
) -> ClusterSize:
    """Find how many subjects each of n clusters needs, or that no number is enough.

    Clusters differ, and more subjects in each do not average that out. So with too few clusters,
    the power levels off below the target.

    Parameters
    ----------
    study
        One of `ss.designs`, with an `icc`. Any `cluster_size` that it has is ignored.
    n
        The number of clusters, in all groups together.
    power
        The chance of detecting the effect.
    seed, precision, executor, progress
        As for `plan`.

    Returns
    -------
    ClusterSize
        It has `cluster_size`. Where that is None, `fewest_clusters` says what would do.

    Examples
    --------
    >>> trial = ss.designs.TwoMeans(difference=3, sd=10, icc=0.05)
    >>> ss.smallest_cluster_size(trial, n=30)
    With 30 clusters, it takes 32 subjects in each for 80% power.
    """
    check_is_study(study)
    return answer(ask_cluster_size(study, n, power, seed, precision), executor, progress)


def has_clusters(study: Study) -> bool:
    """Whether a study is a design whose n counts clusters."""
    return isinstance(study, Calculable) and bool(getattr(study, SETTING, None))


def ask_cluster_size(
    study: Study, n: int, power: float, seed: int, precision: float = DEFAULT_PRECISION
) -> Inquiry[ClusterSize]:
    """Do the work of `smallest_cluster_size`."""
    if not isinstance(study, Calculable):
        raise SettingError(f"The study {study.family!r} has no {SETTING}. Use one of ss.designs.")
    largest = (study.declared()[SETTING].bounds or (1, 1))[1]
    widest = study.replace(**{SETTING: largest})
    if widest.rows_drawn(n := study.replace(**{SETTING: 1}).checked_n(n)) > max(MOST_ROWS, 2 * n):
        widest.cluster_size = largest = max(MOST_ROWS // n, 2)
    widest.checked_n(n)
    target, seed = target_of(widest, {"power": power}), checked_seed(seed)
    exact = partial(_exact_size, widest, n, target.metric, target.success_rate, largest)
    is_exact, size = yield from calculated(widest, (SETTING, n, target), exact)
    interval = None
    if not is_exact:
        trials = affordable(DEFAULT_MAX_TRIALS, widest, n)
        search = Search(power, precision_of(study, precision), largest, trials)

        @cache
        def experiment(size: int) -> Experiment:
            return Experiment(study.replace(**{SETTING: size}), seed_at(seed, size))

        yield from search.inquire(
            lambda size, count: Ask(experiment(size), n, count),
            lambda _, rows: detections(rows, target.metric),
        )
        if (found := search.crossing).n <= largest:
            size, interval = math.ceil(found.n), (math.ceil(found.low), math.ceil(found.high))
    aim = f"{percent(power)} power"
    if size:
        words = f"about {size:,} ({interval[0]:,}–{interval[1]:,})" if interval else f"{size:,}"
        sentence = f"With {n:,} clusters, it takes {words} subjects in each for {aim}."
        return ClusterSize(size, interval, n, power, sentence)
    fewest = (yield from ask_need(widest, target, seed)).n
    sentence = f"With {n:,} clusters, no cluster size is enough for {aim}, up to {largest:,}."
    if fewest := fewest and max(fewest, n + widest.sampling_unit.multiple_of):
        sentence += (
            f" It takes {'' if is_exact else 'about '}{fewest:,} clusters even at that size."
        )
    return ClusterSize(None, None, n, power, sentence, fewest)


def _exact_size(
    study: Calculable, n: int, metric: str, power: float, largest: int
) -> tuple[bool, int | None]:
    def chance(size: int) -> float:
        return known(study.replace(**{SETTING: size}).exact_chance(n, metric))

    try:
        return True, first_to_reach(chance, power, largest)
    except UnknownChanceError:
        return False, None
