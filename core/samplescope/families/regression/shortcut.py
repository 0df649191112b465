"""Many trials of a yes/no regression on normal inputs, in one call of a kernel.

At a few hundred rows, Python's part of a trial costs more than its fit. This makes the same draws
and the same fit without it, so its rows are equal to the bit.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from samplescope.arrays import Array
from samplescope.engine.seeding import Purpose, trial_states
from samplescope.engine.study import Shortcut
from samplescope.families.regression.inference.wald import WaldTest
from samplescope.families.regression.models import glm_kernels
from samplescope.numerics.compiled import Matrix, Vector, kernel, routine
from samplescope.numerics.compiled.signatures import Words
from samplescope.numerics.draws.pcg64 import next_uniform, seeded
from samplescope.numerics.draws.ziggurat import layer_table, next_normals
from samplescope.numerics.large_sample import critical_value

_draw = routine(glm_kernels.draw_bernoulli.function)
_fit = routine(glm_kernels.maximise_glm.function)


def yes_no_trials(link: int, truth: Array, test: WaldTest) -> Shortcut:
    """Return the short cut. It leaves every fit that fails to the long way."""
    reach, needed = critical_value(test.alpha), critical_value(test.alpha * (2 if test.side else 1))

    def run(seed: int, n: int, trials: Sequence[int]) -> Iterator[dict[str, float] | None]:
        found = np.zeros((len(trials), 2))
        simulate(trial_states(seed, Purpose.DATA, n, trials), layer_table(), link, truth, n, found)
        for estimate, se in found.tolist():
            signed = test.side * estimate if test.side else abs(estimate)
            yield (
                {"detected": float(signed / se > needed), "half_width": reach * se} if se else None
            )

    return run


@kernel
def simulate(seeds: Words, layers: Matrix, link: int, truth: Vector, n: int, found: Matrix) -> None:
    """Fill in each trial's first slope and its standard error, unless its fit fails."""
    k = len(truth) - 1
    inputs, x, eta, y = np.empty(n * k), np.ones((n, k + 1)), np.empty(n), np.empty(n)
    variance, none = np.empty((k + 1, k + 1)), np.empty(0)
    for trial in range(len(seeds)):
        words = seeds[trial]
        state = next_normals(seeded(words[0], words[1], words[2], words[3]), layers, inputs)
        for i in range(n):
            state, y[i] = next_uniform(state)
            eta[i] = truth[0]
            for j in range(k):
                x[i, j + 1] = inputs[i * k + j]
                eta[i] += truth[j + 1] * inputs[i * k + j]
        _draw(link, eta, y)
        weights = np.zeros(k + 1)
        if _fit(link, x, y, none, none, 0.0, weights, variance) == glm_kernels.CONVERGED:
            found[trial, 0], found[trial, 1] = weights[1], np.sqrt(variance[1, 1])
