"""Statistics of the trials at one point, and of a curve through several."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc, ndtri

from samplescope.arrays import Array

Z95 = 1.96
BEND_LEVEL = 0.01
EAGER = 1.2  # a size this many times α deserves a warning


@dataclass(frozen=True)
class Summary:
    """One metric over the trials at one point. Failed fits are included."""

    trials: int
    mean: float
    se: float
    q10: float
    median: float
    q90: float
    failed: float


def summarise(values: ArrayLike, failed: ArrayLike) -> Summary:
    """Summarise scores, given which trials' fits failed.

    A failed fit is NaN only in a metric that has no worst value. It then has no score to average.
    """
    every = np.asarray(values, dtype=float)
    scores, share_failed = every[~np.isnan(every)], int(np.count_nonzero(failed)) / len(every)
    if not len(scores):
        return Summary(len(every), math.nan, math.nan, math.nan, math.nan, math.nan, share_failed)
    count, ordered = len(scores), np.sort(scores)
    mean, se = float(scores.sum()) / count, math.nan
    if count > 1 and math.isfinite(mean):
        centred = scores - mean
        se = math.sqrt((centred * centred).sum() / (count - 1)) / math.sqrt(count)
    q10, median, q90 = (float(ordered[_rank(share, count)]) for share in (0.1, 0.5, 0.9))
    return Summary(len(every), mean, se, q10, median, q90, share_failed)


def quantile(values: ArrayLike, share: float) -> float:
    """Return the smallest score that at least `share` of the trials stay within."""
    ordered = np.sort(np.asarray(values, dtype=float))
    return float(ordered[_rank(share, len(ordered))])


def _rank(share: float, count: int) -> int:
    # Interpolating would turn an infinite score into NaN.
    return max(math.ceil(share * count - 1e-9) - 1, 0)


@dataclass(frozen=True)
class PowerLaw:
    """y ≈ constant × x ** exponent."""

    constant: float
    exponent: float
    exponent_se: float
    straight: bool = True
    """False if the points stray from a line in log-log by more than their errors explain."""


def share_interval(successes: int, trials: int) -> tuple[float, float]:
    """Return Wilson's 95% interval for a chance."""
    low, high = wilson_interval(successes, trials, 0.05)
    return float(low), float(high)


def is_too_eager(alarms: int, trials: int, alpha: float) -> bool:
    """Whether a test plainly raises more false alarms than its level allows."""
    return share_interval(alarms, trials)[0] > EAGER * alpha


def wilson_interval(successes: ArrayLike, trials: ArrayLike, alpha: float) -> tuple[Array, Array]:
    """Return Wilson's 1 − α intervals, without the half second that scipy.stats takes to import."""
    z, won, run = -ndtri(alpha / 2), np.asarray(successes), np.asarray(trials)
    centre, reach = won + z * z / 2, z * np.sqrt(won * (1 - won / run) + z * z / 4)
    low, high = (centre - reach) / (run + z * z), (centre + reach) / (run + z * z)
    return np.where(won == 0, 0, low), np.where(won == run, 1, high)


def fit_power_law(x: ArrayLike, y: ArrayLike, se: ArrayLike) -> PowerLaw | None:
    """Fit a line in log-log by least squares, or return None without two usable points.

    `se` is the standard error of each y. It enters the exponent's error alone, as if the
    points were independent.
    """
    xs, ys, errors = (np.asarray(column, dtype=float) for column in (x, y, se))
    usable = (xs > 0) & (ys > 0) & np.isfinite(ys)
    if len(np.unique(xs[usable])) < 2:
        return None
    log_x, log_y = np.log(xs[usable]), np.log(ys[usable])
    centred = log_x - log_x.mean()
    weights = centred / (centred @ centred)
    exponent = float(weights @ log_y)
    constant = float(np.exp(log_y.mean() - exponent * log_x.mean()))
    relative = errors[usable] / ys[usable]
    exponent_se = float(np.linalg.norm(weights * relative))
    return PowerLaw(constant, exponent, exponent_se, _straight(log_x, log_y, relative))


def _straight(x: Array, y: Array, se: Array) -> bool:
    """Whether a χ² test accepts a line. With two points, or unknown errors, it cannot object."""
    if len(x) < 3 or not np.all(np.isfinite(se) & (se > 0)):
        return True
    design = np.column_stack([np.ones_like(x), x]) / se[:, None]
    residuals = y / se - design @ np.linalg.lstsq(design, y / se, rcond=None)[0]
    return bool(chdtrc(len(x) - 2, residuals @ residuals) >= BEND_LEVEL)
