"""Cross-validate models at several sizes. Every model meets the very same rows."""

import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from samplescope.arrays import Indices
from samplescope.engine.seeding import MAX_SEED, Purpose, rng_at
from samplescope.engine.study import CONVERGED
from samplescope.engine.trials import Row
from samplescope.planning.learning.examples import Examples

FOLDS, SIZES, RANGE = 5, 6, 8  # the largest size is RANGE times the smallest
FEWEST = 10


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """A trial is one fold of one shuffle: models are fitted to ever more of the other folds."""

    models: Mapping[str, Any]
    examples: Examples
    scorer: Callable[[Any, Any, Any], float]
    scoring: str
    """The score's name in scikit-learn. Empty for a function."""

    classifies: bool
    folds: int
    seed: int
    sizes: Sequence[int] | None = None

    @property
    def largest(self) -> int:
        """About how many rows are left to fit when one fold is held out."""
        return len(self.examples.y) * (self.folds - 1) // self.folds

    def steps(self) -> list[int]:
        """Return the sizes at which models are fitted."""
        classes = len(np.unique(self.examples.y)) if self.classifies else 0
        smallest = min(max(self.largest / RANGE, 2 * classes, FEWEST), self.largest / 2)
        return sorted({*(self.sizes or map(round, np.geomspace(smallest, self.largest, SIZES)))})

    def rarest(self) -> int:
        """Return how many rows, or groups, have the rarest class."""
        counts = np.bincount(self._units()[1])
        return int(counts[counts > 0].min())

    def trial(self, trial: int) -> list[Row]:
        """Return a row for each model at each size. A failed fit's status is its error."""
        train, test = self.split(trial)
        held_out, rows, steps = self.examples.take(test), [], self.steps()
        for n in steps:
            subset = self.first(train, n)
            given = self.examples.take(subset)
            for name in self.models:
                on_half = math.nan
                try:
                    with warnings.catch_warnings(action="ignore"):
                        model = self.fitted(name, trial, given)
                        score = float(self.scorer(model, *held_out))
                        if self.classifies and n == steps[-1]:
                            on_half = self._score_on_half(model, trial, test)
                    status = CONVERGED if math.isfinite(score) else f"the score is {score}"
                except Exception as error:
                    score, status = math.nan, f"{type(error).__name__}: {error}"
                row = {"model": name, "n": n, "trial": trial, "status": status, "score": score}
                rows.append(row | {"rows": len(subset), "score_on_half": on_half})
        return rows

    def fitted(self, name: str, trial: int, given: tuple[Any, Any]) -> Any:
        """Fit a fresh copy of a model, its preprocessing included."""
        from sklearn.base import clone

        model, seed = clone(self.models[name]), self._rng(Purpose.FIT, trial).integers(MAX_SEED)
        unseeded = (
            k for k, v in model.get_params().items() if k.endswith("random_state") and v is None
        )
        return model.set_params(**dict.fromkeys(unseeded, int(seed))).fit(*given)

    def split(self, trial: int) -> tuple[Indices, Indices]:
        """Return the rows to fit, in the order in which they are added, and the rows to score."""
        shuffle, fold = divmod(trial, self.folds)
        units, kinds = self._units()
        # Dealing the units out in turn, kind by kind, gives every fold its share of each kind.
        rng = self._rng(Purpose.DATA, shuffle)
        order = np.lexsort((rng.random(len(kinds)), kinds))
        is_held = order.argsort() % self.folds == fold
        # Likewise each size has its share of each kind, and at least one of the rarest.
        rng = self._rng(Purpose.DATA, shuffle, fold)
        draws = pd.Series(rng.random(len(kinds))).mask(is_held).groupby(kinds)
        rank = draws.rank().to_numpy() - 1
        turn = (rank + rng.random(len(kinds))) / draws.transform("count").to_numpy().clip(1) - (
            rank == 0
        )
        train, test = np.flatnonzero(~is_held[units]), np.flatnonzero(is_held[units])
        return train[turn[units[train]].argsort(kind="stable")], test

    def first(self, train: Indices, n: int) -> Indices:
        """Return about n of the rows to fit, in the table's order and with no group cut."""
        if (groups := self.examples.groups) is not None:
            ends = np.flatnonzero(np.diff(groups[train], append=-1)) + 1
            n = ends[np.abs(ends - n).argmin()] if n < self.largest else len(train)
        return np.sort(train[:n])

    def _score_on_half(self, model: Any, trial: int, test: Indices) -> float:
        """Score a random half of a fold, in which the classes' shares are left to chance."""
        units = self.examples.units_of(test)
        drawn = self._rng(Purpose.SCORE, trial).permutation(np.unique(units))[::2]
        try:
            return float(self.scorer(model, *self.examples.take(test[np.isin(units, drawn)])))
        except ValueError:  # it lacks a class
            return math.nan

    def _units(self) -> tuple[Indices, Indices]:
        """Return each row's unit, and each unit's kind: the rarest class among its rows."""
        y = self.examples.y
        units = np.unique(self.examples.units_of(np.arange(len(y))), return_inverse=True)[1]
        kinds = np.zeros(units.max() + 1, int)
        if self.classifies and y.ndim == 1:
            _, classes, counts = np.unique(y, return_inverse=True, return_counts=True)
            np.maximum.at(kinds, units, (-counts).argsort(kind="stable").argsort()[classes])
        return units, kinds

    def _rng(self, purpose: Purpose, *address: int) -> Generator:
        return rng_at(self.seed, purpose, *address)
