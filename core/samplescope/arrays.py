"""Names for the array types used throughout, and a guard against edits."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating[Any]]
Indices = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


def make_read_only(*arrays: NDArray[Any]) -> None:
    """Have any later edit of these arrays fail."""
    for array in arrays:
        array.flags.writeable = False
