"""Where TV levels off when the fit's model is not the truth's."""

import math

import numpy as np

from samplescope.engine.metric import Floor
from samplescope.engine.seeding import Purpose, rng_at
from samplescope.families.generative.distances.between import total_variation
from samplescope.families.generative.distances.wrong_noise import MOST_ROWS
from samplescope.families.generative.model import is_scalar
from samplescope.families.generative.simulation import Simulation
from samplescope.numerics.blas import one_blas_thread

LARGE_N = 200_000
LARGE_CELLS = 4_000_000
LEAST_SETTLED_N = 4096
SAMPLES_PER_PARAMETER = 100


def floor_of(study: Simulation, metric: str) -> Floor:
    """Return the limit of the first estimator's TV as n grows."""
    first = study.truth[0]
    fault = "Least squares takes the ReLU's zeros for exact values"
    if first.law is not None:
        fault = f"The noise is {first.law.title}, but the fit takes it for normal"
    cause = f"{fault}, and more samples do not change that."
    settled_n = max(LEAST_SETTLED_N, SAMPLES_PER_PARAMETER * study.parameter_count)
    if first.law is not None and is_scalar(study.truth) and not first.relu:
        # The fit then tends to the true weights and the true variance.
        level = first.law.tv_to_normal()
        return Floor(level, 0.0, settled_n, f"{cause} TV levels off at exactly {level:.3g}.")
    columns = first.weights.shape[1] + sum(layer.outputs for layer in study.truth)
    n = min(LARGE_N, LARGE_CELLS // columns)
    with one_blas_thread():
        level, margin = _from_two_fits(study, metric, n)
    places = max(1 - math.floor(math.log10(max(margin, 1e-9))), 1)
    found = f"{level:.{places}f} ± {margin:.{places}f}, as estimated from two fits to {n:,} samples"
    return Floor(level, margin, settled_n, f"{cause} TV levels off at {found}.")


def _from_two_fits(study: Simulation, metric: str, n: int) -> tuple[float, float]:
    rng = rng_at(0, Purpose.THEORY, 1)
    one, other = (study.estimators[0].fit(study.generate(n, rng), rng).model for _ in range(2))
    if one is None or other is None:
        return 1.0, 1.0
    draw = study.fresh_x if metric == "tv" else study.sample_x
    x = draw(min(n, MOST_ROWS), rng)
    tvs = [total_variation(study.truth, fit, x, rng) for fit in (one, other)]
    # By the triangle inequality, a fit's TV is off the limit's by at most its own TV to the limit.
    # Two independent fits lie further from each other than that.
    apart = total_variation(one, other, x[:4000], rng).value
    return float(np.mean([tv.value for tv in tvs])), apart + 3 * max(tv.se for tv in tvs)
