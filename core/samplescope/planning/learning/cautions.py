"""Signs, in the rows or in their curve, that a score means less than it seems to."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from samplescope.planning.learning.examples import FEWEST_GROUPS, Examples
from samplescope.planning.learning.forecast import Trend
from samplescope.planning.learning.validation import CrossValidation
from samplescope.settings.vocabulary import option
from samplescope.tables.errors import quoted

FEW_VALUES = 20
MANY_COPIES = 0.05  # of the rows


def cautions(validation: CrossValidation, best: Trend) -> Iterator[str]:
    """Yield what a reader should know before trusting the best model's curve."""
    examples = validation.examples
    if examples.y.ndim > 1:
        return
    shares = pd.Series(examples.y).value_counts(normalize=True)
    if examples.groups is None and isinstance(examples.x, pd.DataFrame):
        yield from _leaks(examples)
    if not validation.classifies and 2 < len(shares) <= FEW_VALUES:
        yield (
            f"The labels have only {len(shares)} values. If they are classes and not amounts, use "
            f"{option('scoring', 'accuracy')}."
        )
    if validation.scoring == "accuracy" and best.score[-1] - 2 * best.se[-1] < shares.max():
        yield (
            f"Always guessing the commonest class has an accuracy of {shares.max():.3f}, and no "
            f"model plainly beats that. For a rare class, use "
            f"{option('scoring', 'balanced_accuracy')}."
        )
    if best.score[0] - best.score[-1] > 2 * math.hypot(best.se[0], best.se[-1]):
        loss = "" if validation.scoring else " If it is a loss, give its negative."
        yield f"Warning: the score falls as rows are added, and the forecast holds it level.{loss}"


def _leaks(examples: Examples) -> Iterator[str]:
    codes = pd.DataFrame(
        {
            name: (each.astype(str) if each.dtype == object else each).factorize()[0]
            for name, each in examples.x.items()
        }
    )
    counts, n = codes.nunique(), len(codes)
    for name in counts.index[counts.between(FEWEST_GROUPS, n / 2)]:
        if pd.Series(examples.y).groupby(codes[name]).nunique().max() == 1:
            yield (
                f"Warning: rows with the same {quoted(str(name))} always have the same label. If "
                f"they are one subject's, the score is too high: use {option('groups', name)}."
            )
            return
    # Were there few possible rows, new rows would be copies as well, and the score would be fair.
    if (copies := codes.duplicated().mean()) > MANY_COPIES and np.log(counts).sum() > 3 * np.log(n):
        yield (
            f"Warning: {copies:.0%} of the rows copy another. A model is scored on rows that it "
            "has seen, which flatters it. Drop the copies, unless new rows would have them too."
        )
