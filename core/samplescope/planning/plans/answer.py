"""The answer of one search: a sample size, and all that qualifies it."""

from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from samplescope.charts.display import plot
from samplescope.charts.marks import Chart
from samplescope.engine.metric import Floor
from samplescope.engine.search.tally import Fall, Plateau
from samplescope.engine.storage.journal import Entry
from samplescope.engine.target import Target
from samplescope.engine.unit import SAMPLES, Unit
from samplescope.planning.plans.success_chart import success_chart
from samplescope.planning.report import Report
from samplescope.settings.words import about

if TYPE_CHECKING:
    import holoviews as hv

_NOT_COLUMNS = (
    *("failed", "failure", "cautions", "fall", "plateau", "floor", "impossible"),
    *("rows_per_unit", "loss", "multiple_of", "groups", "shares", "row_name", "events_per_unit"),
    *("notes", "textbook_n"),
)
MANY_FAILED = 0.05


@dataclass(frozen=True, repr=False)
class Plan:
    """The smallest n that reaches a target, as far as the trials so far can tell.

    `sentence` and `caveats` together say all there is to know. Printing a plan gives both.

    Examples
    --------
    >>> plan = ss.plan(ss.DiscreteStudy(k=2), at_most=0.1)
    >>> plan.interval[0] <= plan.n <= plan.interval[1], plan.unit
    (True, 'samples')
    """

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

    provisional: bool = False
    """True while the search is running, or if it was stopped: n is then a guess, and may move."""

    fall: Fall | None = None
    """Where success was seen to fall as n grows, so that more samples are not always safer."""

    plateau: Plateau | None = None
    """Where success levels off below the rate, so that more samples would not help."""

    assumption: str = field(default="", compare=False)
    """What the answer takes for granted, such as a pilot table's detection limits."""

    failed: float = field(default=0.0, compare=False)
    """The share of fits that failed at sizes near the answer, or else at the largest n tried."""

    failure: str = field(default="", compare=False)
    """Why most of those failed, if the study can say."""

    cautions: tuple[str, ...] = field(default=(), compare=False)
    """The study's own warnings about this answer. They are among the `caveats`."""

    floor: Floor | None = None
    """Where the error levels off under a wrong model, if the target is below or near that."""

    impossible: bool = False
    """Whether no n is enough, however large. `floor` says why."""

    sampling_unit: Unit = SAMPLES

    exact: bool = False
    """Whether n was worked out exactly. The trials then only check it, and the interval is n."""

    textbook_n: int | None = None
    """What the usual formula gives, for a design that has one."""

    notes: tuple[str, ...] = field(default=(), compare=False)
    """Sentences on how calculation and simulation compare."""

    @property
    def groups(self) -> tuple[int, ...] | None:
        """How many to recruit to each group, the control group first."""
        return None if self.n is None else self.sampling_unit.by_group(self.n)

    @property
    def events(self) -> int | None:
        """How many events a survival study of this size is expected to have."""
        return round((self.n or 0) * self.sampling_unit.events) or None

    @property
    def unit(self) -> str:
        """What n counts, such as "rows" or "schools". n is the number of them to recruit."""
        return self.sampling_unit.name

    @property
    def reached(self) -> bool:
        """Whether the target is reached by `max_n`."""
        return self.n is not None

    @property
    def sentence(self) -> str:
        """The answer in words, with no full stop. It begins "Provisional:" if it is."""
        goal = self.target.goal
        if self.impossible:
            text = f"No n is enough for {goal}"
        elif self.n is None or self.interval is None:
            text = f"{goal[0].upper()}{goal[1:]} is not reached by n = {self.max_n:,}"
        elif self.exact:
            text = f"{self.n:,} {self.unit}{self.sampling_unit.beyond(self.n)} reach {goal}"
        elif self.n == 1 and self.sampling_unit == SAMPLES:
            text = f"A single sample reaches {goal}"
        else:
            n, low, high = map(self.sampling_unit.rounded, (self.n, *self.interval))
            beyond = self.sampling_unit.beyond(n)
            ends = f" ({low:,}–{high:,})" if low < high else ""
            text = f"About {n:,} {self.unit}{ends}{beyond} reach {goal}"
        return f"Provisional: {text}" if self.provisional else text

    @property
    def caveats(self) -> list[str]:
        """Whole sentences to show with `sentence`: a floor, a fall, failed fits or few trials."""
        caveats = [self.floor.reason] if self.floor else []
        if self.floor and self.reached and self.target.threshold < self.floor.least:
            caveats.append("So these trials succeed by luck, which runs out as n grows.")
        if fall := self.fall:
            there = f"{fall.success:.0%} at n = {about(fall.n)}"
            caveats.append(
                f"With more samples success falls again, to {there}."
                if self.reached
                else f"Success is highest near n = {about(fall.best_n)}, and falls to {there}."
            )
        if level := self.plateau:
            caveats.append(
                f"Success levels off near {level.success:.0%}, from about n = {about(level.n)}."
            )
        if self.failed >= MANY_FAILED:
            where = "Near that n" if self.reached else "At the largest n"
            cause = f", mostly because {self.failure}" if self.failure else ""
            caveats.append(f"{where}, {self.failed:.0%} of fits fail{cause}.")
        caveats += self.cautions
        if self.provisional:
            caveats.append(f"The search has not ended, after {self.trials:,} trials.")
        elif not self.settled:
            caveats.append(f"Stopped early, after {self.trials:,} trials.")
        return caveats

    def to_dict(self) -> dict[str, Any]:
        """Return the answer as JSON-ready data. Fields after `sentence` are there if they apply."""
        low, high = self.interval or (None, None)
        answer = {"n": self.n, "low": low, "high": high, "reached": self.reached}
        search = {"settled": self.settled, "trials": self.trials, "max_n": self.max_n}
        unit = self.sampling_unit
        further = {
            "provisional": self.provisional,
            "assumption": self.assumption,
            "failed": self.failed,
            "failure": self.failure,
            "cautions": list(self.cautions),
            "fall": self.fall and asdict(self.fall),
            "plateau": self.plateau and asdict(self.plateau),
            "floor": self.floor and asdict(self.floor),
            "impossible": self.impossible,
            "unit": self.unit if self.unit != SAMPLES.name else "",
            "rows_per_unit": unit.rows if unit.rows != 1 else 0,
            "row_name": unit.row_name if unit.row_name != SAMPLES.row_name else "",
            "loss": unit.loss,
            "multiple_of": unit.multiple_of if unit.multiple_of > 1 else 0,
            "shares": list(unit.groups),
            "groups": unit.groups and list(self.groups or ()),
            "events_per_unit": unit.events,
            "events": self.events,
            "exact": self.exact,
            "textbook_n": self.textbook_n,
            "notes": list(self.notes),
        }
        applying = {name: value for name, value in further.items() if value}
        return answer | search | {"sentence": self.sentence} | applying

    def to_row(self) -> dict[str, Any]:
        """Return `to_dict` as a line of a table."""
        row = {k: v for k, v in self.to_dict().items() if k not in _NOT_COLUMNS}
        if fall := self.fall:
            row |= {"best_n": fall.best_n, "falls_by": fall.n, "falls_to": fall.success}
        if level := self.plateau:
            row |= {"level_from": level.n, "levels_off_at": level.success}
        if self.sampling_unit.groups:
            row["exact"] = self.exact
        if self.floor:
            row["floor"] = self.floor.level
        return row

    @classmethod
    def from_dict(cls, data: Entry, target: Target) -> "Plan":
        """Undo `to_dict`."""
        interval = (data["low"], data["high"]) if data["reached"] else None
        return cls(
            *(data["n"], interval, target, data["max_n"], data["trials"], data["settled"]),
            provisional=data.get("provisional", False),
            assumption=data.get("assumption", ""),
            failed=data.get("failed", 0.0),
            failure=data.get("failure", ""),
            cautions=tuple(data.get("cautions", ())),
            fall=Fall(**data["fall"]) if "fall" in data else None,
            plateau=Plateau(**data["plateau"]) if "plateau" in data else None,
            floor=Floor(**data["floor"]) if "floor" in data else None,
            impossible=data.get("impossible", False),
            sampling_unit=Unit(
                data.get("unit", SAMPLES.name),
                data.get("rows_per_unit", 1.0),
                data.get("loss", 0.0),
                data.get("multiple_of", 1),
                data.get("shares", ()),
                data.get("row_name", SAMPLES.row_name),
                data.get("events_per_unit", 0.0),
            ),
            exact=data.get("exact", False),
            textbook_n=data.get("textbook_n"),
            notes=tuple(data.get("notes", ())),
        )

    @property
    def finding(self) -> str:
        """The sentence and its caveats."""
        return " ".join([f"{self.sentence}.", *self.caveats])

    def plot(self) -> "hv.Overlay":
        """Draw the evidence for the answer: the share of trials that succeeded at each n.

        Returns
        -------
        holoviews.Overlay
            Each share has its 95% interval. A diamond marks the answer on the target's line.

        Examples
        --------
        >>> plot = ss.plan(ss.GenerativeStudy(), at_most=0.1).plot()
        >>> plot.dimensions(label="name")[:2]
        ['n', 'success']
        """
        return plot(self.chart())

    def chart(self) -> Chart:
        """Return what `plot` draws."""
        answers = pd.DataFrame([self.to_row() | {"label": ""}])
        chart = success_chart([self.rows], answers, self.target, self.sampling_unit)
        return replace(chart, title=self.sentence)

    def _repr_html_(self) -> str:
        method = f"From {self.trials:,} simulated trials."
        method += " The range is a 95% interval for n." if self.reached else ""
        facts = [*self.caveats, *self.notes, *([] if self.exact else [method])]
        return Report(self.sentence, facts, [], [self.assumption])._repr_html_()

    def __repr__(self) -> str:
        return "\n".join(filter(None, [self.finding, " ".join(self.notes), self.assumption]))
