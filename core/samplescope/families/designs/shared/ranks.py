"""The rank-sum test of many trials at once."""

import functools

import numpy as np

from samplescope.arrays import Array
from samplescope.families.designs.shared.hypothesis import z_tail

EXACT_BELOW = 50  # as in R


def rank_sum_tail(control: Array, treated: Array, side: int) -> Array:
    """Return each trial's one-sided p-value. NaN is a unit that is lost."""
    m, n = (np.isfinite(each).sum(1) for each in (control, treated))
    order = np.hstack([control, treated]).argsort(1)  # NaN comes last
    ranks = np.arange(1, order.shape[1] + 1)
    is_treated = (order >= control.shape[1]) & (ranks <= (m + n)[:, None])
    wins = (ranks * is_treated).sum(1) - n * (n + 1) // 2  # the pairs whose treated one is higher
    p_values = z_tail(wins - m * n / 2, m * n * (m + n + 1.0) / 12, side)
    against = wins if side < 0 else m * n - wins
    for i in np.flatnonzero(np.maximum(m, n) < EXACT_BELOW):
        p_values[i] = _chances_of_at_most(int(m[i]), int(n[i]))[against[i]]
    return p_values


@functools.lru_cache(maxsize=512)
def _chances_of_at_most(m: int, n: int) -> Array:
    """The orders with so many wins are counted by the coefficients of Π (1 − qᵐ⁺ⁱ)/(1 − qⁱ)."""
    orders = np.eye(1, (m + 1) * n + n + 1)[0]
    for i in range(1, n + 1):
        orders[m + i :] -= orders[: -m - i].copy()
        whole = len(orders) // i * i
        orders[:whole] = orders[:whole].reshape(-1, i).cumsum(0).ravel()
    return np.asarray(orders[: m * n + 1].cumsum() / orders[: m * n + 1].sum())
