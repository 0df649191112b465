"""What a study's n counts."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Unit:
    """What is recruited, such as rows or schools."""

    name: str = "samples"
    """In the plural."""

    rows: float = 1.0
    """How many rows one brings, on average."""

    loss: float = 0.0
    """The share that is recruited and gives no outcome."""

    def beyond(self, n: int) -> str:
        """Return what n alone leaves unsaid, between commas, as in ", or 555 rows,"."""
        asides = []
        if self.rows != 1:
            asides.append(f"or {rounded(round(n * self.rows)):,} rows")
        if self.loss:
            asides.append(f"allowing for {100 * self.loss:.3g}% to be lost")
        return f", {', '.join(asides)}," if asides else ""


SAMPLES = Unit()


def rounded(n: int) -> int:
    """Round a sample size to the three digits that a simulation can support."""
    return round(n, 3 - len(str(n)))
