"""Which cells stand for a missing value."""

import re
from collections.abc import Sequence

import numpy as np

from samplescope.arrays import Array, Mask
from samplescope.tables import cells

# Beside any of these labels, the key is a label too: North America, or a negative test.
_COMPANIONS = {
    "NA": {"EU", "EMEA", "APAC", "LATAM"},
    **dict.fromkeys(["-", "−", "–", "--"], frozenset({"+", "++", "+++", "+/-", "±"})),
}
_CODE = re.compile(r"-?(9+|9+[78]|77+|88+)(\.9+)?|-[178]")


def labels_that_look_missing(texts: Sequence[str]) -> list[str]:
    """Return those of a column's texts that are a level here, though elsewhere a gap."""
    return [text for text in texts if not set(_COMPANIONS.get(text, ())).isdisjoint(texts)]


def holds_code(values: Array, code: float) -> Mask:
    """Return where the values are a code, even after 32 bits have made −99.9 −99.9000015."""
    return np.isclose(values, code, rtol=0 if code.is_integer() else 1e-7, atol=0)


def code_label(value: float) -> str:
    """Write a code as it was typed."""
    return cells.number_label(value) if value.is_integer() else f"{value:.7g}"


def far_out_codes(values: Array) -> dict[float, int]:
    """Return the values such as −999 that lie far from all others, with their counts."""
    known = values[np.isfinite(values)]
    ends = (known.min(), known.max()) if len(known) else ()
    if not any(_CODE.fullmatch(code_label(float(end))) for end in ends):  # which spares a sort
        return {}
    distinct, counts = np.unique(known, return_counts=True)
    is_code = np.zeros(len(distinct), dtype=bool)
    for inwards in (range(len(distinct)), reversed(range(len(distinct)))):
        for i in inwards:
            if not _CODE.fullmatch(code_label(float(distinct[i]))):
                break
            is_code[i] = True
    is_code &= distinct[-3:].tolist() != [1, 3, 9]  # which are doses
    if len(rest := distinct[~is_code]) < 2 or not is_code.any():
        return {}
    beyond = np.maximum(rest[0] - distinct, distinct - rest[-1]) / np.ptp(rest)
    step = np.median(np.diff(rest)) / np.ptp(rest)
    # A lone 9 or −1 is too often a true value, unless among yeses and noes. Several rows at one far
    # code seldom are.
    is_telling = (np.abs(distinct) > 9) | (len(rest) == 2 and np.ptp(rest) == 1)
    is_far = np.where(counts >= 3, beyond >= 0.25, (beyond >= 1) & is_telling)
    found = is_code & is_far & (beyond > 2 * step)
    found |= is_code & (beyond > beyond[found].min(initial=np.inf))
    return dict(zip(distinct[found].tolist(), counts[found].tolist(), strict=True))
