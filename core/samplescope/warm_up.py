"""Get kernels ready ahead of the first trial."""

from samplescope.compiled import Kernel, load
from samplescope.generative import exact_distances, normal, row_kernels, scalar_kernels

DEFAULT_MODULES = (exact_distances, normal, row_kernels, scalar_kernels)


def warm_up(everything: bool = False) -> None:
    """Load or compile the kernels of the default study, or all of them."""
    names = {module.__name__ for module in DEFAULT_MODULES}
    load(each for each in Kernel.every if everything or each.function.__module__ in names)
