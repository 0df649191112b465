"""The search for one target on one study, whoever runs the trials."""

import contextlib
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import cast

from samplescope.engine.calculable import Calculable
from samplescope.engine.execution.inquiry import Ask, Inquiry, calculated
from samplescope.engine.execution.trial_log import TrialsSoFar
from samplescope.engine.metric import Floor
from samplescope.engine.search.ladder import Search
from samplescope.engine.search.tally import Fall, Plateau
from samplescope.engine.storage.setup import Setup
from samplescope.engine.study import CONVERGED, Study
from samplescope.engine.summary import is_too_eager, share_interval
from samplescope.engine.target import Target
from samplescope.engine.trials import Experiment, Row
from samplescope.planning.defaults import (
    DEFAULT_MAX_N,
    DEFAULT_MAX_TRIALS,
    DEFAULT_PRECISION,
    MISSES,
)
from samplescope.planning.effects import is_hopeless, with_effect
from samplescope.planning.plans.answer import Plan
from samplescope.planning.plans.calculation import Calculated, calculate
from samplescope.planning.wording import wording_of
from samplescope.settings.validation import number, whole_number
from samplescope.settings.words import percent, with_interval

NEAR = 1.25
CHECKS = {0.25: 500, 0.5: 500, 2: 500, 1: 4000}
"""The trials that check an exact answer, at some multiples of it."""
APART = 0.01  # a smaller gap between the textbook and the answer is not worth a sentence
NULL_TRIALS = 2000
UNREACHED_N = 100  # where to run them if there is no answer
LUCKY_SHARE = 0.75  # trials scatter around a floor, so fewer than this fall on one side of it


class Planner:
    """Searches among the sizes that a study can have, and says what was found."""

    def __init__(
        self,
        study: Study,
        target: Target,
        precision: float | None = None,
        max_n: int | None = None,
        max_trials: int | None = None,
        floor: Floor | None = None,
    ) -> None:
        """`floor` is the study's for the target's metric, if that has been worked out already."""
        max_n = study.largest_n_within(DEFAULT_MAX_N) if max_n is None else max_n
        max_n = whole_number("max_n", max_n, 1, study.largest_n)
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
        if max_trials is None:
            max_trials = max(DEFAULT_MAX_TRIALS, round(MISSES / (1 - target.success_rate)))
        self._checks_size = isinstance(study, Calculable) and target.is_power
        self._calculated: Calculated | None = None
        self._search = Search(
            target.success_rate,
            precision_of(study, precision),
            self.max_n // step,
            whole_number("max_trials", max_trials, 100, 10_000_000),
            look_ahead=self._below or not study.metrics[target.metric].steady,
        )

    def inquire(self, experiment: Experiment) -> Inquiry[Plan]:
        """Ask for an experiment's trials until the search ends."""

        def successes(steps: int, rows: list[Row]) -> int:
            self.rows[steps * self._step] = rows
            return self.target.successes(rows)

        if isinstance(study := self._study, Calculable):
            solve = partial(calculate, study, self.target, self.max_n)
            self._calculated = yield from calculated(study, (self.target, self.max_n), solve)
        if (exact := self._calculated) and exact.is_exact:
            around = exact.n or min(UNREACHED_N, self.max_n)
            sizes = {study.sampling_unit.allowed(around * m): t for m, t in CHECKS.items()}
            asks = [Ask(experiment, n, t) for n, t in sizes.items() if n <= study.largest_n]
            self.rows = dict(zip(sizes, (yield asks), strict=False))
        else:
            yield from self._search.inquire(
                lambda steps, trials: Ask(experiment, steps * self._step, trials), successes
            )
        found = self.plan()
        assert found is not None
        if self._checks_size and found.n and (effect := study.tested_effect):
            null = Experiment(with_effect(study, effect.null), experiment.seed)
            (rows,) = yield [Ask(null, found.n, NULL_TRIALS)]
            alarms = self.target.successes(rows)
            if effect.alpha and is_too_eager(alarms, len(rows), effect.alpha):
                size, level = f"{alarms / len(rows):.0%}", percent(effect.alpha)
                caution = (
                    f"Warning: at this n the test raises a false alarm in {size} of studies, where "
                    f"α is {level}. Choose another test, or recruit more."
                )
                return replace(found, cautions=(*found.cautions, caution))
        return found

    def replay(self, rows: Iterable[Row]) -> Plan | None:
        """Return how far the search gets on these rows alone."""
        known: defaultdict[int, TrialsSoFar] = defaultdict(lambda: TrialsSoFar(1))
        for row in rows:
            known[row["n"]].add([row])
        self._checks_size = False  # its trials are another study's
        with contextlib.suppress(StopIteration):
            asks = next(inquiry := self.inquire(cast(Experiment, None)))  # nothing is run
            while all(known[a.n].done >= a.trials for a in asks if isinstance(a, Ask)):
                reply = [
                    known[a.n].first(a.trials) if isinstance(a, Ask) else a.call() for a in asks
                ]
                asks = inquiry.send(reply)
        return self.plan()

    def plan(self) -> Plan | None:
        """Return the answer so far, `provisional` until the search ends. None while it climbs."""
        is_exact = self._calculated and self._calculated.is_exact
        if self._search.is_climbing and not is_exact:
            return None
        plan = replace(
            self._exact_plan() if is_exact else self._simulated_plan(),
            assumption=self._assumption,
            cautions=tuple(self._wording.cautions()),
            sampling_unit=self._study.sampling_unit,
        )
        if (known := self._calculated) is None or plan.provisional:
            return plan
        notes = _comparison(plan, known, self.rows.get(plan.n or 0, []))
        return replace(plan, textbook_n=known.textbook_n, notes=tuple(notes))

    def _exact_plan(self) -> Plan:
        assert self._calculated is not None
        n, trials = self._calculated.n, sum(map(len, self.rows.values()))
        hopeless = self.target.is_power and is_hopeless(self._study)
        interval = None if n is None else (n, n)
        return Plan(
            n, interval, self.target, self.max_n, trials, True, impossible=hopeless, exact=True
        )

    def _simulated_plan(self) -> Plan:
        search, found, step = self._search, self._search.crossing, self._step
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
            failed=failed,
            failure=self._wording.failures.get(status, ""),
            floor=self._floor,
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


def _comparison(plan: Plan, known: Calculated, rows: list[Row]) -> Iterator[str]:
    """Say how an exact answer fares in simulation, and where the textbook parts from the answer."""
    if plan.n is None or plan.interval is None:
        return
    what, (low, high) = "power" if plan.target.is_power else "chance", plan.interval
    if plan.exact:
        yield f"This n is exact, and its {what} is {known.chance:.1%}."
    if plan.exact and rows:
        successes = plan.target.successes(rows)
        share = with_interval(successes / len(rows), share_interval(successes, len(rows)))
        yield f"As a check, {len(rows):,} simulated studies give {share}."
    if known.first_n and known.first_n < plan.n:
        yield (
            f"Counts make the {what} saw-toothed in n: it first reaches the target at "
            f"{known.first_n:,}, but holds it only from {plan.n:,}."
        )
    if not plan.exact:
        yield "This n is simulated."
    if (textbook := known.textbook_n) is None:
        return
    if abs(gap := textbook / plan.n - 1) >= APART and not low <= textbook <= high:
        off = f"{abs(gap):.0%} too {'many' if gap > 0 else 'few'}"
        yield f"The textbook formula parts from it here: that gives {textbook:,}, which is {off}."
    elif not plan.exact:
        yield f"The textbook formula agrees, with {textbook:,}."


def precision_of(study: Study, given: float | None) -> float:
    """Return how closely to find n."""
    usual = study.search_precision or DEFAULT_PRECISION
    return number("precision", usual if given is None else given, 0.005, 1)


def planners_of(
    setup: Setup, precision: float, max_n: int | None, max_trials: int | None
) -> list[Planner]:
    """Return a fresh planner for each point."""
    return [
        Planner(point.study, target, precision, max_n, max_trials)
        for point, target in zip(setup.points, setup.targets, strict=True)
    ]
