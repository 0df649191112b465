"""The answers of plans: one sample size, or one at each point of a grid."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from typing import Any

import pandas as pd

from samplescope.errors import SettingError
from samplescope.experiments import storage
from samplescope.experiments.journal import Entry
from samplescope.experiments.results import records
from samplescope.experiments.setup import Setup
from samplescope.experiments.summary import Z95, PowerLaw, fit_power_law
from samplescope.experiments.target import Target
from samplescope.experiments.validation import brief


@dataclass(frozen=True, repr=False)
class Plan:
    """The smallest n that reaches a target, as far as the trials so far can tell."""

    n: int | None
    """The estimate, or None when the target is not reached by `max_n`."""

    interval: tuple[int, int] | None
    """A 95% interval for n, from the simulation's randomness alone."""

    target: Target
    max_n: int
    trials: int
    settled: bool
    """False when the trials ran out before the interval was as narrow as asked."""

    rows: pd.DataFrame = field(default_factory=pd.DataFrame, compare=False)
    """Every trial that the search ran."""

    @property
    def reached(self) -> bool:
        """Whether the target is reached by `max_n`."""
        return self.n is not None

    @property
    def sentence(self) -> str:
        """The answer in words."""
        goal = self.target.goal
        if self.n is None or self.interval is None:
            return f"{goal[0].upper()}{goal[1:]} is not reached by n = {self.max_n:,}"
        n, low, high = (f"{rounded(size):,}" for size in (self.n, *self.interval))
        if self.n == 1:
            return f"A single sample reaches {goal}"
        return f"About {n} samples ({low}–{high}) reach {goal}"

    def to_dict(self) -> dict[str, Any]:
        """Return the answer as JSON-ready data."""
        low, high = self.interval or (None, None)
        answer = {"n": self.n, "low": low, "high": high, "reached": self.reached}
        search = {"settled": self.settled, "trials": self.trials, "max_n": self.max_n}
        return answer | search | {"sentence": self.sentence}

    @classmethod
    def from_dict(cls, data: Entry, target: Target) -> "Plan":
        """Undo `to_dict`."""
        interval = (data["low"], data["high"]) if data["reached"] else None
        return cls(data["n"], interval, target, data["max_n"], data["trials"], data["settled"])

    def __repr__(self) -> str:
        caveat = "" if self.settled else f" Stopped early, after {self.trials:,} trials."
        return f"{self.sentence}.{caveat}"


def rounded(n: int) -> int:
    """Round a sample size to the three digits that a simulation can support."""
    return round(n, 3 - len(str(n)))


@dataclass(frozen=True, eq=False, repr=False)
class PlanGrid:
    """The n needed at every combination of some settings."""

    setup: Setup
    plans: Sequence[Plan | None]
    """One for each point. None where the search has not ended."""

    rows: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Every trial that the searches ran."""

    runs: Sequence[Entry] = ()
    """What each run asked for, and its library versions."""

    @property
    def unfinished(self) -> str:
        """What a stopped run left undone, in words. Empty if nothing."""
        left = sum(plan is None for plan in self.plans)
        return f"{left} of {len(self.plans)} searches have not ended." if left else ""

    def summary(self) -> pd.DataFrame:
        """Return each point's settings and sizes, and its n with the 95% interval low to high."""
        answers = ["n", "low", "high", "reached", "settled", "trials"]
        lines = [
            point.at
            | {name: getattr(point.study, name) for name in point.study.sizes}
            | plan.to_dict()
            for point, plan in zip(self.setup.points, self.plans, strict=True)
            if plan is not None
        ]
        table = pd.DataFrame(lines, columns=[*self.setup.varied, *self.setup.study.sizes, *answers])
        return table.astype(dict.fromkeys(answers[:3], "Int64"))

    def numeric(self) -> list[str]:
        """Return what n can be set against: the varied numbers, then the model's sizes."""
        points = self.setup.points
        varied = [
            name
            for name in self.setup.varied
            if all(type(point.at[name]) in (int, float) for point in points)
        ]
        return [*varied, *self.setup.study.sizes]

    def curves(self, x: str) -> list[tuple[dict[str, Any], pd.DataFrame]]:
        """Split the summary into curves along x, each with the settings that it holds fixed."""
        if x not in self.numeric():
            raise SettingError(f"x must be one of {', '.join(self.numeric())}; got {brief(x)}.")
        table, varied = self.summary(), self.setup.varied
        fixed = [name for name in varied if name != x]
        if x not in varied:  # a size stands for all the numbers that move it
            fixed = [n for n in fixed if n not in self.numeric() or not _moves(table, varied, n, x)]
        return [
            (dict(zip(fixed, place, strict=True)), group.sort_values(x))
            for place, group in groups(table, fixed)
        ]

    def exponents(self, x: str | None = None) -> pd.DataFrame:
        """Fit n ≈ constant × x ** exponent along each curve, over the points that are reached.

        `exponent_se` reflects the simulation's noise, not how well a power law fits.
        """
        x = x or self.numeric()[0]
        laws = [(fixed, power_law(curve, x)) for fixed, curve in self.curves(x)]
        return pd.DataFrame([fixed | {"against": x} | vars(law) for fixed, law in laws if law])

    def plot(self, x: str | None = None) -> Any:
        """Return a HoloViews overlay of the n needed against x, with the fitted exponents."""
        from samplescope.charts.needed import needed_chart
        from samplescope.plots import to_holoviews

        return to_holoviews(needed_chart(self, x or self.numeric()[0]))

    def heat_map(self, x: str | None = None, y: str | None = None) -> Any:
        """Return a HoloViews heat map of the n needed over two settings."""
        from samplescope.charts.needed import heat_maps
        from samplescope.plots import side_by_side

        return side_by_side(heat_maps(self, x, y))

    def save(self, path: str | PathLike[str]) -> None:
        """Write the settings, the answers and every row to a new file, for `samplescope.load`."""
        answers = {i: plan.to_dict() for i, plan in enumerate(self.plans) if plan}
        storage.write(
            storage.Record(self.setup, list(self.runs), records(self.rows), answers), path
        )

    def __repr__(self) -> str:
        table = self.summary().to_string(index=False, max_rows=200)
        goals = {target.goal for target in self.setup.targets}
        title = f"Samples needed{f' for {goals.pop()}' if len(goals) == 1 else ''}"
        parts = [f"{title}: {self.setup.study!r}, seed {self.setup.seed}", table, self.unfinished]
        return "\n".join(filter(None, parts))


def power_law(curve: pd.DataFrame, x: str) -> PowerLaw | None:
    """Fit the n of some lines of a grid's summary."""
    n, low, high = (curve[name].astype(float) for name in ("n", "low", "high"))
    return fit_power_law(curve[x], n, (high - low) / (2 * Z95))


def groups(table: pd.DataFrame, by: list[str]) -> list[tuple[tuple[Any, ...], pd.DataFrame]]:
    """Split a table by some columns, or by none."""
    return list(table.groupby(by, sort=False)) if by else [((), table)]


def _moves(table: pd.DataFrame, varied: list[str], setting: str, size: str) -> bool:
    others = [name for name in varied if name != setting]
    return any(len(set(group[size])) > 1 for _, group in groups(table, others))
