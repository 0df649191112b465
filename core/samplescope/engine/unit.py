"""What a study's n counts, and how many of those are lost."""

import math
from dataclasses import dataclass

import param
from numpy.random import Generator

from samplescope.settings.words import about, rounded


@dataclass(frozen=True)
class Unit:
    """What a study recruits. A subclass of `Study` gives one as its `sampling_unit`.

    Parameters
    ----------
    name
        What n counts, in the plural.
    rows
        How many rows each brings, on average.
    loss
        The share that is recruited and gives no outcome. `generate` must lose them itself.
    multiple_of
        n must be a multiple of this, as it is of 2 for two equal arms.
    groups
        The ratio in which n is shared between the groups, the control group first.
    row_name
        What the rows are, in the plural.
    events
        How many events each is expected to bring, if the study depends on their number.

    Examples
    --------
    >>> ss.Unit("schools", rows=20, multiple_of=2).allowed(25)
    26
    """

    name: str = "samples"
    rows: float = 1.0
    loss: float = 0.0
    multiple_of: int = 1
    groups: tuple[int, ...] = ()
    row_name: str = "rows"
    events: float = 0.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "groups", tuple(self.groups))  # a saved file gives a list

    def by_group(self, n: int) -> tuple[int, ...]:
        """Return the size of each group."""
        others = [round(n * share / sum(self.groups)) for share in self.groups[1:]]
        return n - sum(others), *others

    def allowed(self, n: float) -> int:
        """Return the first size from n on that the study can have."""
        return max(math.ceil(n / self.multiple_of), 1) * self.multiple_of

    def rounded(self, n: int) -> int:
        """Round a size to three digits, unless it must add up or be a multiple."""
        return n if self.groups or rounded(n) % self.multiple_of else rounded(n)

    def beyond(self, n: int) -> str:
        """Return what n alone leaves unsaid, between commas, as in ", or 555 rows,"."""
        asides, (first, *others) = [], self.by_group(n)
        if others and set(others) == {first}:
            asides.append(f"{first:,} in each group")
        elif others:
            asides.append(f"{first:,} control and {others[0]:,} treated")
        if self.rows != 1:
            rows = round(n * self.rows)
            asides.append(f"or {rows if self.groups else rounded(rows):,} {self.row_name}")
        if self.events:
            asides.append(f"with about {about(round(n * self.events))} events")
        if self.loss:
            asides.append(f"allowing for {100 * self.loss:.3g}% to be lost")
        return f", {', '.join(asides)}," if asides else ""


SAMPLES = Unit()


def dropout_parameter(default: float | None) -> "param.Number[float | None]":
    """Declare the share of those recruited who give no outcome."""
    return param.Number(
        default,
        bounds=(0, 0.99),
        softbounds=(0, 0.6),
        step=0.01,
        allow_None=True,
        label="Drop-out",
        doc="The share of those recruited who give no outcome. n is the number to recruit. "
        "Auto: the pilot's share of incomplete rows, or none with no pilot.",
    )


def retained(n: int, loss: float, rng: Generator) -> int:
    """Return how many of n give an outcome. That is never 0, since one fails a fit just as well."""
    return max(int(rng.binomial(n, 1 - loss)), 1) if loss else n
