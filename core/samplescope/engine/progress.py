"""The progress bar of sweeps and plans."""

import sys
from typing import NoReturn

from tqdm import tqdm


def progress_bar(show: bool | None, total: int | None, unit: str = "trial") -> "tqdm[NoReturn]":
    """Return a bar that, by default, shows where a person is watching and a run is not instant."""
    if show is None:
        show = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    return tqdm(total=total, unit=unit, disable=not show, delay=0.5, miniters=0, leave=False)
