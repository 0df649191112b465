"""Numbers as they stand in a sentence."""

import numpy as np

from samplescope.engine.unit import rounded
from samplescope.families.regression.models.base import Kind


def written(value: float, digits: int = 3) -> str:
    """Write a number to a few digits, or in full if it is as short as a person would type it."""
    if float(f"{value:.6g}") != value:
        value = float(f"{value:.{digits}g}")
    plain = 1e-6 <= abs(value) < 1e12
    text = f"{value:,.12g}" if abs(value) >= 1 or not plain else np.format_float_positional(value)
    return text.replace("-", "−") if value else "0"


def percent(share: float) -> str:
    """Write a share that was chosen, such as a power, in full."""
    return f"{share * 100:.10g}%"


def about(n: int) -> str:
    """Write a sample size to the digits that a simulation can support."""
    return f"{rounded(n):,}"


def with_article(noun: str) -> str:
    """Put "a" or "an" before a noun."""
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def response_in_words(kind: Kind, *means: float) -> tuple[str, ...]:
    """Return what the mean of a kind of response is called, and then some values of it."""
    if kind == Kind.YES_NO:
        return "chance of a yes", *(f"{written(100 * mean)}%" for mean in means)
    return "mean count" if kind == Kind.COUNT else "mean response", *map(written, means)
