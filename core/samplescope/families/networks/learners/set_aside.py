"""What a method left out of a table, and how to say so."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from samplescope.arrays import Indices
from samplescope.settings.words import counted

MOST_ROWS, MOST_COLUMNS, MOST_STATES = 12, 5, 7
NOTHING = (
    "Set nothing aside. It finds scattered junk rows, and stray states in most columns, but not a "
    "few typos or a block of equal rows."
)


@dataclass(frozen=True, eq=False)
class SetAside:
    """Rows by position and states by code, with the table that remains."""

    rows: Indices
    replaced: Mapping[int, Sequence[int]]
    """For each column, the states whose cells were given its commonest state."""

    lost: Mapping[int, Sequence[int]]
    """For each column, the states that occur in `rows` alone."""

    kept: Indices

    @property
    def states(self) -> dict[int, list[int]]:
        """For each column, the states of both kinds."""
        return {
            column: sorted([*self.replaced.get(column, ()), *self.lost.get(column, ())])
            for column in sorted({*self.replaced, *self.lost})
        }

    def sentences(
        self,
        rows: Sequence[object],
        names: Sequence[str],
        state: Callable[[int, int], str],
        most_columns: int = MOST_COLUMNS,
    ) -> list[str]:
        """Describe it, given the labels of `self.rows`, of the columns and of any state."""

        def listed(states: Mapping[int, Sequence[int]]) -> str:
            columns = [
                f"{names[j]} = {_shortened([state(j, code) for code in codes], MOST_STATES)}"
                for j, codes in states.items()
            ]
            more = len(columns) - most_columns
            ending = [f"and those of {counted(more, 'more column')}"] if more > 0 else []
            return "; ".join(columns[:most_columns] + ending)

        said = []
        if rows:
            said.append(
                f"Set aside {len(rows):,} of {len(rows) + len(self.kept):,} rows that look like "
                f"junk: {'row' if len(rows) == 1 else 'rows'} {_shortened(rows, MOST_ROWS)}."
            )
        if self.lost:
            said.append(f"With them went {_how_many(self.lost)}: {listed(self.lost)}.")
        if self.replaced:
            said.append(
                f"Set aside {_how_many(self.replaced)} with no sign of a link to another column: "
                f"{listed(self.replaced)}. Their cells count as their column's commonest state."
            )
        return said or [NOTHING]


def _how_many(states: Mapping[int, Sequence[int]]) -> str:
    return counted(sum(map(len, states.values())), "state")


def _shortened(items: Sequence[object], most: int) -> str:
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(str, items[:most])) + more
