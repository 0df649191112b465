"""KL between two normal distributions whose mass beyond a limit sits at that limit."""

import numpy as np
from scipy.special import log_ndtr, ndtr

from samplescope.arrays import Array
from samplescope.families.generative.normal import log_pdf


def scalar_kl(
    mean_p: Array,
    sigma_p: Array,
    mean_q: Array,
    sigma_q: Array,
    lower: float = 0.0,
    upper: float = np.inf,
) -> Array:
    """Return KL(p ‖ q) for each pair of means. Without censoring, `lower` is −∞."""
    shift, ratio = (mean_q - mean_p) / sigma_p, sigma_q / sigma_p
    # Between the limits, log p/q is the polynomial c0 + c1 t + c2 t² of a standard normal t.
    c0, c1, c2 = np.log(ratio) + (shift / ratio) ** 2 / 2, -shift / ratio**2, (ratio**-2 - 1) / 2

    def beyond(limit: float, side: int) -> tuple[Array, Array]:
        """Return an atom's term, and the polynomial's integral from its limit upwards."""
        t = (limit - mean_p) / sigma_p
        atom = ndtr(side * t) * (log_ndtr(side * t) - log_ndtr(side * (t - shift) / ratio))
        return atom, (c0 + c2) * ndtr(-t) + (c1 + c2 * t) * np.exp(log_pdf(t))

    total = np.add(*beyond(lower, 1)) if lower > -np.inf else c0 + c2
    if upper < np.inf:
        total = total + np.subtract(*beyond(upper, -1))
    return np.asarray(np.maximum(total, 0))
