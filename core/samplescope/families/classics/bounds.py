"""What is known, at every n, about the mean TV of learning a distribution on k symbols."""

import functools
import math

import numpy as np
import scipy
from scipy.special import betaincinv, betaln

from samplescope.arrays import Array

MOST_TERMS = 2000
NEGLIGIBLE = 1e-13


def exact_mean_tv(probabilities: Array, n: int, constant: float = 0.0) -> float:
    """Return the mean TV of the estimate (count + constant) / (n + k × constant)."""
    from scipy.stats import binom  # which takes half a second to import

    p, repeats = np.unique(probabilities, return_counts=True)
    total = n + len(probabilities) * constant
    # A count B is binomial, and would give p exactly if it were t. |B − t| = B − t + 2(t − B)₊,
    # and de Moivre found the sum of np − B over the counts up to m.
    t = p * total - constant
    m = np.floor(t).clip(-1, n)
    shortfall = (t - n * p) * binom.cdf(m, n, p) + (n - m) * p * binom.pmf(m, n, p)
    return float(repeats @ (n * p - t + 2 * shortfall)) / (2 * total)


def upper_bound(k: int, n: Array) -> Array:
    """Return ½√((k − 1)/n), which the empirical distribution's mean TV never exceeds."""
    return np.asarray(np.sqrt((k - 1) / n) / 2)


def minimax_limit(k: int, n: Array) -> Array:
    """Return √((k − 1)/2πn), the best estimator's worst mean TV for large n."""
    return np.asarray(np.sqrt((k - 1) / (2 * np.pi * n)))


@functools.lru_cache(maxsize=4096)
def lower_bound(k: int, n: int) -> float:
    """Return a mean TV that every estimator has, or exceeds, on some distribution.

    A worst case is at least an average, so each prior gives a bound. This takes the best.
    """
    usual = math.log(max(n / k, 1) / 4) / 2  # for large n, the best a is near ½√(n/k)
    best = scipy.optimize.minimize_scalar(
        lambda log_a: -bayes_risk(k, n, math.exp(log_a)),
        bounds=(usual - (1.5 if n > k else 6), usual + 1.5),
        options={"xatol": 0.03},
    )
    return float(-best.fun)


def bayes_risk(k: int, n: int, a: float) -> float:
    """Return the least mean TV when the truth is drawn from a Dirichlet(a, …, a) prior."""
    b = (k - 1) * a
    low, high = n * betaincinv(a, b, [NEGLIGIBLE, 1 - NEGLIGIBLE])
    first = max(math.floor(low - 8 * math.sqrt(low)), 0)
    last = min(math.ceil(high + 8 * math.sqrt(high)) + 20, n)
    # Where a count can take very many values the terms are smooth, and one stands for several.
    stride = 1 + (last - first) // MOST_TERMS
    count = np.arange(first + stride // 2, last + 1, stride, dtype=float)
    alpha, beta = a + count, b + n - count
    # One symbol's count is beta-binomial. Given that, its probability is Beta(α, β), whose median m
    # is the best guess, and is off by 2 m^α (1 − m)^β / (B(α, β) (α + β)) on average.
    median = betaincinv(alpha, beta, 0.5)
    log_choose = -betaln(count + 1, n - count + 1) - math.log(n + 1)
    log_terms = log_choose - betaln(a, b) + alpha * np.log(median) + beta * np.log1p(-median)
    return k * stride * float(np.exp(log_terms).sum()) / (a + b + n)
