"""How a fit can end."""

from collections.abc import Iterable
from enum import StrEnum


class Status(StrEnum):
    """The ends of a fit, from best to worst."""

    CONVERGED = "converged"
    RANK_DEFICIENT = "rank_deficient"
    NOT_CONVERGED = "not_converged"
    SEPARATED = "separated"
    ALL_CENSORED = "all_censored"
    SINGULAR = "singular"
    PERFECT_FIT = "perfect_fit"


AT_A_LIMIT = frozenset({Status.SEPARATED, Status.ALL_CENSORED, Status.SINGULAR, Status.PERFECT_FIT})
"""No finite maximum exists, and the model stands in for the limit that the fit approaches."""

EXPLANATIONS: dict[str, str] = {
    Status.RANK_DEFICIENT: "the data do not determine every weight",
    Status.NOT_CONVERGED: "the optimiser stopped before it converged",
    Status.SEPARATED: "some zeros are predicted with certainty, so a weight runs to infinity",
    Status.ALL_CENSORED: "an output was never positive, so its fit is “always 0”",
    Status.SINGULAR: "there are too few rows to estimate Σ, which collapses",
    Status.PERFECT_FIT: "the data can be fitted exactly, so σ shrinks to 0",
}
_RANK: dict[str, int] = {status: i for i, status in enumerate(Status)}


def worst(statuses: Iterable[str]) -> str:
    """Return the worst of several parts' statuses; a plug-in's own counts as worst of all."""
    return max(statuses, key=lambda status: _RANK.get(status, len(_RANK)))
