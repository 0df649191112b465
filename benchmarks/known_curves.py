"""Chances of success that are known at every n, and a search of one that draws no data."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import stats

from samplescope.engine.search.ladder import Search

MAX_N = 100_000


class Curve(NamedTuple):
    chance: Callable[[np.ndarray], np.ndarray]
    rate: float


def z_test(effect: float) -> Callable[[np.ndarray], np.ndarray]:
    return lambda n: stats.norm.cdf(effect * np.sqrt(n) - 1.96)


def exact_test(true: float, null: float, alpha: float) -> Callable[[np.ndarray], np.ndarray]:
    return lambda n: stats.binom.sf(stats.binom.isf(alpha, n, null), n, true)


def joined(points: dict[int, float]) -> Callable[[np.ndarray], np.ndarray]:
    return lambda n: np.interp(np.log(n), np.log(list(points)), list(points.values()))


def narrow_interval(n: np.ndarray) -> np.ndarray:
    """The chance that Wald's interval for a share of 2% is within ± 1%. With no event it is."""
    share = (1 - np.sqrt((1 - 4 * n * (0.01 / 1.96) ** 2).clip(0))) / 2
    return stats.binom.cdf(n * share, n, 0.02)


CURVES = {
    "Power of a z test": Curve(z_test(0.2), 0.8),
    "Steep": Curve(lambda n: stats.chi2.cdf(n / 5, 200), 0.9),
    "Flat": Curve(lambda n: stats.chi2.cdf(n / 400, 1), 0.5),
    "A small n": Curve(z_test(0.75), 0.8),
    "Plateau at 95%": Curve(lambda n: 0.95 * z_test(0.2)(n), 0.9),
    "Plateau just above the rate": Curve(lambda n: 0.81 * -np.expm1(-n / 50), 0.8),
    "Saw-tooth, coarse": Curve(exact_test(0.99, 0.85, 0.025), 0.8),
    "Saw-tooth, fine": Curve(exact_test(0.03, 0.01, 0.05), 0.8),
    "Saw-tooth, very fine": Curve(exact_test(0.6, 0.5, 0.025), 0.8),
    "Window": Curve(joined({1024: 0, 1110: 1, 2550: 1, 3000: 0}), 0.9),
    "Low window": Curve(joined({16: 0, 256: 0.55, 600: 0.85, 1024: 0.97, 4096: 0.5}), 0.9),
    "Trivial success at first": Curve(narrow_interval, 0.8),
}


@cache
def chances(name: str) -> np.ndarray:
    """The chance at each n, from 0."""
    return np.append(0, CURVES[name].chance(np.arange(1, MAX_N + 1)))


def true_n(name: str) -> int:
    """Where the last stretch of success begins."""
    met = chances(name) >= CURVES[name].rate
    return int(np.flatnonzero(~met[:-1] & met[1:])[-1] + 1)


def search(name: str, seed: int) -> Search:
    """Search a curve with the defaults of a plan for a study of one's own."""
    rng, chance = np.random.default_rng(seed), chances(name)
    found = Search(CURVES[name].rate, 0.04, MAX_N, 30_000, look_ahead=True)
    while wanted := found.wanted():
        new = {n: rng.binomial(t - found.trials.get(n, 0), chance[n]) for n, t in wanted.items()}
        found.record(wanted, {n: found.successes.get(n, 0) + new[n] for n in wanted})
    return found


def measure(name: str, runs: int) -> tuple[float, float, float]:
    """Return the share of intervals that cover, the median answer, and the mean of the trials."""
    searches = [search(name, seed) for seed in range(runs)]
    n, low, high = np.ceil([(s.crossing.n, s.crossing.low, s.crossing.high) for s in searches]).T
    covered = (low <= true_n(name)) & (true_n(name) <= high) & (n <= MAX_N)
    return covered.mean(), np.median(n), np.mean([each.total for each in searches])
