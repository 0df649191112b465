"""Numbers and lists as they stand in a sentence."""

import numpy as np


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


def in_percent(share: float) -> str:
    """Write any share as a percentage, to a few digits unless it was typed with more."""
    return f"{written(float(f'{100 * share:.12g}'))}%"


def with_interval(share: float, interval: tuple[float, float]) -> str:
    """Write a simulated share, as in "80.2% (78.9–81.4%)"."""
    return f"{share:.1%} ({100 * interval[0]:.1f}–{interval[1]:.1%})"


def about(n: int) -> str:
    """Write a sample size to the digits that a simulation can support."""
    return f"{rounded(n):,}"


def with_article(noun: str) -> str:
    """Put "a" or "an" before a noun."""
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def rounded(n: int) -> int:
    """Round a sample size to the three digits that a simulation can support."""
    return round(n, 3 - len(str(n)))


def joined(words: list[str]) -> str:
    """List words as a sentence does: "a, b and c"."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def sentences(*parts: str) -> str:
    """Join whole sentences, leaving out the empty ones."""
    return " ".join(filter(None, parts))


def counted(count: int, noun: str) -> str:
    """Write "1 row" or "2 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
