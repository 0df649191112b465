"""The two-sample t test, for `samplescope serve --plugin examples/t_test.py`."""

import numpy as np
from scipy import stats

import samplescope as ss


def generate(n, rng, effect=0.5):
    """Draw two groups of n in all, whose means are `effect` standard deviations apart."""
    return rng.normal(0, 1, n // 2), rng.normal(effect, 1, n - n // 2)


def t_test(data):
    return stats.ttest_ind(*data).pvalue


def score(p_value, alpha=0.05):
    return {"rejects": p_value < alpha}


def theory(n, effect, alpha):
    """Give the exact power for equal groups, from the noncentral t distribution."""
    critical = stats.t.isf(alpha / 2, n - 2)
    return {"rejects": stats.ncf.sf(critical**2, 1, n - 2, np.square(effect) * n / 4)}


study = ss.Study.from_functions(
    generate,
    t_test,
    score,
    name="t_test",
    theory=theory,
    effect="effect",
    multiple_of=2,
    smallest_n=4,
)
