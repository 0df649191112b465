"""How hard a search tries, unless it is told. The command's help quotes these."""

DEFAULT_PRECISION = 0.04
DEFAULT_MAX_N = 1_000_000
DEFAULT_MAX_TRIALS = 30_000
MISSES = 100
"""At a very high success rate, a search may go on until so many trials are due to miss."""
