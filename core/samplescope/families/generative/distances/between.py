"""TV and KL between two models, averaged over given inputs."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.special import log_ndtr, ndtr

from samplescope.arrays import Array
from samplescope.families.generative.distances.density import log_densities
from samplescope.families.generative.distances.tilting import TiltedLayer
from samplescope.families.generative.distances.wrong_noise import tv_by_quadrature, tv_by_sampling
from samplescope.families.generative.model import Model, is_scalar
from samplescope.numerics.censored.exact_tv import mean_tv
from samplescope.numerics.normal import log_pdf


@dataclass(frozen=True)
class Distance:
    """An average over draws, and its standard error."""

    value: float
    se: float

    @classmethod
    def of(cls, terms: Array, most: float = np.inf) -> "Distance":
        """Average independent terms."""
        mean = float(terms.mean())
        centred = terms - mean
        se = float(np.sqrt(centred @ centred / (len(terms) * max(len(terms) - 1, 1))))
        return cls(min(mean, most), se)


def total_variation(truth: Model, estimate: Model, x: Array, rng: Generator) -> Distance:
    """Return the TV between the joint laws of all layers' outputs, averaged over the rows of x."""
    p, q = truth[0], estimate[0]
    if p.law and is_scalar(truth):
        return Distance.of(tv_by_quadrature(p, q, x, rng), most=1.0)
    if p.law:
        return Distance.of(tv_by_sampling(truth, estimate, x, rng))
    if is_scalar(truth):
        x = q.inputs(p.inputs(x))
        return Distance(*mean_tv(x, *p.single, *q.single, p.lower, p.upper, np.empty(0)))
    p_weight, q_weight, _ = _draw_from_both(truth, estimate, x, rng)
    return Distance.of(np.abs(p_weight - q_weight) / 2, most=1.0)


def kl_divergence(truth: Model, estimate: Model, x: Array, rng: Generator) -> Distance:
    """Return KL(truth ‖ estimate), averaged over the rows of x."""
    p, q = truth[0], estimate[0]
    if len(truth) == 1 and p.is_diagonal and q.is_diagonal:
        terms = scalar_kl(p.mean(x), p.sigma, q.mean(x), q.sigma, p.lower, p.upper)
        return Distance.of(terms.sum(axis=1))
    p_weight, q_weight, log_ratio = _draw_from_both(truth, estimate, x, rng)
    # Adding q − p, which averages to 0, makes every term positive and of second order.
    return Distance.of(np.maximum(p_weight * log_ratio - p_weight + q_weight, 0))


def _draw_from_both(
    truth: Model, estimate: Model, x: Array, rng: Generator
) -> tuple[Array, Array, Array]:
    """Draw half the rows' outputs from each model; return p/g, q/g and log p/q.

    g is the density of the draws. As it covers both models, the weights are bounded even when
    one model puts mass where the other has none.
    """
    # Each layer's tilt multiplies the weights, so the layers share one layer's worth.
    strength = 1 / len(truth)
    from_truth = np.arange(len(x))[:, None] % 2 == 0
    log_ratio, p_tilt, q_tilt = np.zeros(len(x)), np.ones(len(x)), np.ones(len(x))
    for p, q in zip(truth, estimate, strict=True):
        tilted_p, tilted_q = TiltedLayer(p, x, strength), TiltedLayer(q, x, strength)
        y = np.where(from_truth, tilted_p.sample(rng), tilted_q.sample(rng))
        log_p, log_q = log_densities([p, q], x, y, rng)
        log_ratio += log_p - log_q
        p_tilt *= tilted_p.tilt(y)
        q_tilt *= tilted_q.tilt(y)
        x = y
    p_scaled, q_scaled = np.exp(np.minimum(log_ratio, 0)), np.exp(np.minimum(-log_ratio, 0))
    g = (p_scaled * p_tilt + q_scaled * q_tilt) / 2
    return p_scaled / g, q_scaled / g, log_ratio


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
