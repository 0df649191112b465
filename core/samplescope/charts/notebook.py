"""Make plots show themselves in a notebook."""

import functools
import sys

import holoviews as hv


@functools.cache
def show_in_notebooks() -> None:
    """Load the scripts that a plot needs, if this is a notebook's kernel."""
    if "ipykernel" in sys.modules:
        hv.extension("bokeh", logo=False, inline=True)
