"""What could mislead in a plan from a pilot, and the words that say so."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from samplescope.families.regression.words import about

OFTEN_MISSED = 0.02


@dataclass(frozen=True)
class Pitfalls:
    """What a fit knows that its coefficients do not show."""

    qualifiers: Mapping[str, str] = field(default_factory=dict)
    """For a term, which levels it compares, and where."""

    partners: Mapping[str, str] = field(default_factory=dict)
    """For a term, the others that move when its column does."""

    rarest: tuple[str, int, int] = ("", 1, 1)
    """The level with the fewest rows, their number, and that of all rows."""

    dispersion: float = 1.0
    """A count's variance over a Poisson count's, if it is plainly above 1."""

    def at(self, n: int | None) -> list[str]:
        """Return the warnings about a study of n rows."""
        warnings = []
        if self.dispersion > 1:
            real = f": it needs about {about(round(self.dispersion * n))} samples" if n else ""
            warnings.append(
                f"The pilot's counts vary {self.dispersion:,.1f} times as much as the simulated "
                f"ones. A real study must allow for that, with robust standard errors{real}"
                f"{f' to do as well as these {about(n)}' if n else ''}."
            )
        level, rows, of = self.rarest
        if n and (missed := (1 - rows / of) ** n) >= OFTEN_MISSED:
            warnings.append(
                f"Only {rows:,} of the pilot's {of:,} rows {'has' if rows == 1 else 'have'} "
                f"{level}. {missed:.0%} of studies of this size would have none, which fails the "
                "fit. Merging that level with another may lower n."
            )
        return warnings

    def of_term(self, term: str) -> list[str]:
        """Return a warning if a term is only a part of its column's effect."""
        if term not in self.partners:
            return []
        return [
            f"This is not the overall effect of {term}, since the fit also has "
            f"{self.partners[term]}. For that, leave those terms out."
        ]
