"""Get kernels ready ahead of the first trial."""

from samplescope.compiled import Kernel, load
from samplescope.compiled.ziggurat import agrees_with_numpy, fill_normal
from samplescope.generative.exact_tv import mean_tv
from samplescope.generative.normal import fill_cdf, fill_log_cdf
from samplescope.generative.row_kernels import all_finite, respond
from samplescope.generative.scalar_kernel import climb


def warm_up(everything: bool = False) -> None:
    """Load or compile the kernels of the default study and its prediction, or else all kernels."""
    load(
        Kernel.every
        if everything
        else [fill_normal, all_finite, respond, climb, mean_tv, fill_cdf, fill_log_cdf]
    )
    agrees_with_numpy()
