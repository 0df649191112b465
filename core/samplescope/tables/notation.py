"""Decide whether a column writes its decimals with a point or a comma."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from samplescope.tables import cells

_VOTES = 15
_LIST = re.compile(r"[1-9]\d?(, ?[1-9]\d?)*")


@dataclass(frozen=True)
class Notation:
    """What the user, the table as a whole and its delimiter say of the decimal mark."""

    requested: str | None = None
    delimiter: str | None = None
    proven: frozenset[str] = frozenset()

    @classmethod
    def of(
        cls, samples: Iterable[Sequence[str]], requested: str | None, delimiter: str | None = None
    ) -> "Notation":
        """Gather the evidence from some cells of each column."""
        numeric = (
            sample
            for sample in samples
            if 2 * sum(map(cells.is_word, sample[:_VOTES])) < len(sample[:_VOTES])
        )
        marks = (_own_mark(sample) for sample in numeric if not could_be_lists(sample))
        return cls(requested, delimiter, frozenset(filter(None, marks)))

    def mark_for(self, texts: Sequence[str]) -> str | None:
        """Ask the user, the column, the other columns, then the delimiter. None if none says."""
        if mark := self.requested or _own_mark(texts):
            return mark
        if not (doubtful := list(islice(filter(is_ambiguous, texts), _VOTES))):
            return None
        if self.proven:
            return min(self.proven) if len(self.proven) == 1 else None
        if self.delimiter == ",":
            return "."
        # Semicolons make "1,234" a decimal, but they are also used with decimal points.
        likeliest = "," if self.delimiter == ";" else "."
        return likeliest if all(likeliest in text for text in doubtful) else None

    def reads_as_lists(self, texts: Sequence[str]) -> bool:
        """Whether cells such as "1,3" are a survey's lists of ticked options, and not decimals."""
        if not could_be_lists(texts):
            return False
        marks = {self.requested} if self.requested else self.proven
        return marks == {"."} or any(text.count(",") > 1 for text in texts)


def could_be_lists(texts: Sequence[str]) -> bool:
    """Whether each text is some rising whole numbers, and some have commas between."""

    def rises(text: str) -> bool:
        numbers = list(map(int, text.split(",")))
        return numbers == sorted(set(numbers))

    return any("," in text for text in texts) and all(
        rises(text) if _LIST.fullmatch(text) else cells.is_placeholder(text) for text in texts
    )


def _own_mark(texts: Iterable[str]) -> str | None:
    votes = Counter(islice(filter(None, map(cells.proven_mark, texts)), _VOTES))
    return votes.most_common(1)[0][0] if votes else None


def is_ambiguous(text: str) -> bool:
    """Whether the text has two values, as "1,234" has."""
    return bool(re.fullmatch(r"\D*[1-9]\d{0,2}[.,]\d{3}\D*", text)) and cells.is_numeral(text)
