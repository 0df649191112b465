"""Get kernels ready ahead of the first trial."""

from samplescope.engine.compiled import Kernel, load
from samplescope.engine.compiled.ziggurat import agrees_with_numpy, fill_normal
from samplescope.families.generative.exact_tv import mean_tv
from samplescope.families.generative.normal import fill_cdf, fill_log_cdf
from samplescope.families.generative.row_kernels import all_finite, respond
from samplescope.families.generative.scalar_kernel import climb


def warm_up(everything: bool = False) -> None:
    """Load or compile the kernels of the default study and its prediction, or else all kernels."""
    load(
        Kernel.every
        if everything
        else [fill_normal, all_finite, respond, climb, mean_tv, fill_cdf, fill_log_cdf]
    )
    agrees_with_numpy()
