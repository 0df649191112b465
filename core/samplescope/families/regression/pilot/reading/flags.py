"""Read a column that says which rows are censored."""

import re

import numpy as np

from samplescope.arrays import Array
from samplescope.settings.validation import short_repr
from samplescope.tables import TableError
from samplescope.tables.variable import Variable

_SIDES = {
    **dict.fromkeys(["=", "none", "detected", "j"], 0),
    **dict.fromkeys(["-1", "<", "<=", "≤", "left", "below", "u", "uj", "nd", "bdl"], -1),
    **dict.fromkeys([">", ">=", "≥", "right", "above"], 1),
}
_YES = ("1", "true", "t", "yes", "y", "x", "censored")
_NO = ("0", "false", "f", "no", "n")
_ASKS_IF_MEASURED = re.compile(
    r"(is|was)?(detect(ed)?|quantified|observed|measured|uncensored)(flag|yn)?"
)


def read_flags(column: Variable, values: Array, usual_side: int) -> tuple[Array, list[str]]:
    """Return each row's side (0 if it is measured, NaN if that is unknown), and notes."""
    flags, name = column.categories(), short_repr(column.name)
    levels = [str(level).casefold() for level in flags.categories]
    yes, no, notes = 1 if "-1" in levels else usual_side, 0, []
    if _ASKS_IF_MEASURED.fullmatch(re.sub("[^a-z]", "", column.name.casefold())):
        yes, no = 0, usual_side
        notes.append(f"By its name, a yes or 1 in {name} means measured, and a no or 0 censored.")
    meanings = _SIDES | dict.fromkeys(_YES, yes) | dict.fromkeys(_NO, no)
    for code, level in enumerate(levels):
        if level not in meanings:
            row = column.where(int((flags.codes == code).argmax()))
            raise TableError(
                f"Column {name} has {short_repr(flags.categories[code])} in {row}, which does not "
                "say whether the row is censored. Write < for a row at or below its value, > for "
                "one at or above it, and = for a measured one."
            )
    # Laboratories leave a measured row's flag empty; beside a 0, an empty flag is unknown.
    empty = np.nan if no or {"0", "false", "no"} & set(levels) else 0
    sides = np.take(np.array([*(meanings[level] for level in levels), empty], float), flags.codes)
    if _looks_reversed(values[sides == usual_side], values[sides == 0]):
        notes.append(
            f"Warning: the rows that {name} marks as censored vary like measurements, and the "
            "others repeat like limits. If the flag is the other way round, name it 'detected'."
        )
    return sides, notes


def _looks_reversed(censored: Array, measured: Array) -> bool:
    return len(np.unique(censored)) > max(10, 3 * len(np.unique(measured)))
