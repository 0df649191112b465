"""The search for one target on one study, whoever runs the trials."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from samplescope.engine.inquiry import Ask, Inquiry
from samplescope.engine.metric import Floor
from samplescope.engine.search import Search
from samplescope.engine.setup import Setup
from samplescope.engine.study import CONVERGED, Study
from samplescope.engine.target import Target
from samplescope.engine.trials import Experiment, Row
from samplescope.results.plan import Plan
from samplescope.settings.validation import number, whole_number

DEFAULT_MAX_N = 1_000_000
DEFAULT_MAX_TRIALS = 30_000
DEFAULT_PRECISION = 0.04
NEAR = 1.25
LUCKY_SHARE = 0.75  # trials scatter around a floor, so fewer than this fall on one side of it


class Planner:
    """Alternate `search.wanted` and `record` until no trials are wanted."""

    def __init__(
        self,
        study: Study,
        target: Target,
        precision: float = DEFAULT_PRECISION,
        max_n: int | None = None,
        max_trials: int = DEFAULT_MAX_TRIALS,
        floor: Floor | None = None,
    ) -> None:
        """`floor` is the study's for the target's metric, if that has been worked out already."""
        largest = study.largest_n
        max_n = whole_number(
            "max_n", min(DEFAULT_MAX_N, largest) if max_n is None else max_n, 1, largest
        )
        if floor is None and study.levels_off(target.metric):
            floor = study.floor(target.metric)
        self.target, self._study = target, study
        self._floor = floor if floor and target.threshold < floor.most else None
        # Below the floor only luck succeeds, and that takes a small n. Those are still searched.
        self._below = floor is not None and target.threshold < floor.least
        if floor and self._below:
            max_n = min(max_n, floor.settled_n)
        self._assumption = study.assumption_for(target.metric, target.success_rate)
        self._failed: dict[int, Counter[str]] = {}
        self.search = Search(
            target.success_rate,
            number("precision", precision, 0.005, 1),
            max_n,
            whole_number("max_trials", max_trials, 100, 10_000_000),
            look_ahead=self._below or not study.metrics[target.metric].steady,
        )

    def record(self, rows: Mapping[int, Sequence[Row]]) -> None:
        """Take, for each n that the search wanted, all of its rows."""
        for n, some in rows.items():
            self._failed[n] = Counter(row["status"] for row in some if row["status"] != CONVERGED)
        self.search.record(
            {n: len(some) for n, some in rows.items()},
            {n: self.target.successes(some) for n, some in rows.items()},
        )

    def inquire(self, experiment: Experiment) -> Inquiry[Plan]:
        """Ask for an experiment's trials until the search ends."""
        while wanted := self.search.wanted():
            rows = yield [Ask(experiment, n, count) for n, count in wanted.items()]
            self.record(dict(zip(wanted, rows, strict=True)))
        return self.answer()

    def replay(self, rows: Iterable[Row]) -> None:
        """Advance the search for as long as these rows hold the trials that it wants."""
        known: defaultdict[int, dict[int, Row]] = defaultdict(dict)
        for row in rows:
            known[row["n"]][row["trial"]] = row
        while wanted := self.search.wanted():
            if any(t not in known[n] for n, count in wanted.items() for t in range(count)):
                return
            self.record({n: [known[n][t] for t in range(count)] for n, count in wanted.items()})

    def plan(self) -> Plan | None:
        """Return the answer so far, `provisional` until the search ends. None while it climbs."""
        if (found := Plan.of(self.search, self.target)) is None:
            return None
        failed, status = self._failures(found.n)
        return replace(
            found,
            assumption=self._assumption,
            failed=failed,
            failure=self._study.explain_failure(status),
            cautions=tuple(self._study.cautions(self.target.metric, found.n)),
            floor=self._floor,
            sampling_unit=self._study.sampling_unit,
            impossible=not found.reached and found.settled and self._beyond_luck(),
        )

    def answer(self) -> Plan:
        """Return the answer of a search that has ended."""
        found = self.plan()
        assert found is not None
        return found

    def _beyond_luck(self) -> bool:
        """Whether a target that the search has not reached stays out of reach at any larger n."""
        search = self.search
        if not (self._floor and self._below) or search.max_n < self._floor.settled_n:
            return False
        return search.success_rate > LUCKY_SHARE or not search.successes.get(search.max_n)

    def _failures(self, answer: int | None) -> tuple[float, str]:
        """Return the share of failed fits, and their usual status, near an answer or the last n."""
        trials = self.search.trials
        near = [n for n in trials if answer and answer / NEAR <= n <= answer * NEAR] or [
            max(trials)
        ]
        failed = sum((self._failed[n] for n in near), Counter[str]())
        usual = max(failed, key=failed.__getitem__, default="")
        return failed.total() / sum(trials[n] for n in near), usual


def planners_of(
    setup: Setup, precision: float, max_n: int | None, max_trials: int
) -> list[Planner]:
    """Return a fresh planner for each point."""
    return [
        Planner(point.study, target, precision, max_n, max_trials)
        for point, target in zip(setup.points, setup.targets, strict=True)
    ]
