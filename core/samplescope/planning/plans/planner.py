"""The search for one target on one study, whoever runs the trials."""

import contextlib
import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import cast

from samplescope.engine.execution.inquiry import Ask, Inquiry
from samplescope.engine.execution.trial_log import TrialsSoFar
from samplescope.engine.metric import Floor
from samplescope.engine.search.ladder import Search
from samplescope.engine.search.tally import Fall, Plateau
from samplescope.engine.storage.setup import Setup
from samplescope.engine.study import CONVERGED, Study
from samplescope.engine.target import Target
from samplescope.engine.trials import Experiment, Row
from samplescope.planning.defaults import DEFAULT_MAX_N, DEFAULT_MAX_TRIALS, DEFAULT_PRECISION
from samplescope.planning.plans.answer import Plan
from samplescope.planning.wording import wording_of
from samplescope.settings.validation import number, whole_number

NEAR = 1.25
LUCKY_SHARE = 0.75  # trials scatter around a floor, so fewer than this fall on one side of it


class Planner:
    """Searches among the sizes that a study can have, and says what was found."""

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
        self._step = step = study.sampling_unit.multiple_of
        self.max_n = max(max_n // step, 1) * step
        self._wording = wording_of(study)
        self._assumption = self._wording.assumption(target)
        self.rows: dict[int, list[Row]] = {}
        """The trials that the search has had at each n."""
        self._search = Search(
            target.success_rate,
            number("precision", precision, 0.005, 1),
            self.max_n // step,
            whole_number("max_trials", max_trials, 100, 10_000_000),
            look_ahead=self._below or not study.metrics[target.metric].steady,
        )

    def inquire(self, experiment: Experiment) -> Inquiry[Plan]:
        """Ask for an experiment's trials until the search ends."""

        def successes(steps: int, rows: list[Row]) -> int:
            self.rows[steps * self._step] = rows
            return self.target.successes(rows)

        yield from self._search.inquire(
            lambda steps, trials: Ask(experiment, steps * self._step, trials), successes
        )
        found = self.plan()
        assert found is not None
        return found

    def replay(self, rows: Iterable[Row]) -> Plan | None:
        """Return how far the search gets on these rows alone."""
        known: defaultdict[int, TrialsSoFar] = defaultdict(lambda: TrialsSoFar(1))
        for row in rows:
            known[row["n"]].add([row])
        with contextlib.suppress(StopIteration):
            asks = next(inquiry := self.inquire(cast(Experiment, None)))  # nothing is run
            while all(known[ask.n].done >= ask.trials for ask in asks):
                asks = inquiry.send([known[ask.n].first(ask.trials) for ask in asks])
        return self.plan()

    def plan(self) -> Plan | None:
        """Return the answer so far, `provisional` until the search ends. None while it climbs."""
        search, found, step = self._search, self._search.crossing, self._step
        if search.is_climbing:
            return None
        n, interval, fall, plateau = None, None, search.fall, search.plateau
        if found.n <= search.max_n:
            n = step * math.ceil(found.n)
            interval = step * math.ceil(found.low), step * math.ceil(found.high)
        provisional, (failed, status) = bool(search.wanted()), self._failures(n)
        settled = search.settled and not provisional
        return Plan(
            *(n, interval, self.target, self.max_n, search.total, settled),
            provisional=provisional,
            fall=fall and Fall(step * fall.best_n, step * fall.n, fall.success),
            plateau=plateau and Plateau(step * plateau.n, plateau.success),
            assumption=self._assumption,
            failed=failed,
            failure=self._wording.failures.get(status, ""),
            cautions=tuple(self._wording.cautions()),
            floor=self._floor,
            sampling_unit=self._study.sampling_unit,
            impossible=n is None and settled and self._beyond_luck(),
        )

    def _beyond_luck(self) -> bool:
        """Whether a target that the search has not reached stays out of reach at any larger n."""
        search = self._search
        if not (self._floor and self._below) or self.max_n < self._floor.settled_n:
            return False
        return search.success_rate > LUCKY_SHARE or not search.successes.get(search.max_n)

    def _failures(self, answer: int | None) -> tuple[float, str]:
        """Return the share of failed fits, and their usual status, near an answer or the last n."""
        near = [n for n in self.rows if answer and answer / NEAR <= n <= answer * NEAR]
        statuses = Counter(row["status"] for n in near or [max(self.rows)] for row in self.rows[n])
        trials, converged = statuses.total(), statuses.pop(CONVERGED, 0)
        return (trials - converged) / trials, max(statuses, key=statuses.__getitem__, default="")


def planners_of(
    setup: Setup, precision: float, max_n: int | None, max_trials: int
) -> list[Planner]:
    """Return a fresh planner for each point."""
    return [
        Planner(point.study, target, precision, max_n, max_trials)
        for point, target in zip(setup.points, setup.targets, strict=True)
    ]
