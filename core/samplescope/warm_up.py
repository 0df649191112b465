"""Get kernels ready ahead of the first trial."""

import samplescope.families  # noqa: F401  (which defines their kernels)
from samplescope.numerics.censored.exact_tv import mean_tv
from samplescope.numerics.censored.scalar_kernel import fit_censored
from samplescope.numerics.compiled import Kernel, load
from samplescope.numerics.draws.ziggurat import agrees_with_numpy, fill_normal
from samplescope.numerics.normal import fill_cdf, fill_log_cdf
from samplescope.numerics.rows import all_finite, respond


def warm_up(everything: bool = False) -> None:
    """Load or compile the kernels of the default study and its prediction, or else all kernels."""
    load(
        Kernel.every
        if everything
        else [fill_normal, all_finite, respond, fit_censored, mean_tv, fill_cdf, fill_log_cdf]
    )
    agrees_with_numpy()
    import scipy.optimize  # noqa: F401  (for small samples; a server itself is spared it)
