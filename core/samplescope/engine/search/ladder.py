"""Find the smallest n from which the chance of success reaches a given rate.

The search runs nothing itself. It says which trials it wants and is told how many succeeded, so
the library and the page drive the same search and reach the same answer.

It climbs a ladder of n until it passes the rate, adds trials around the crossing, and checks its
answer by trials at that very n. That is all while success rises smoothly. Where the trials show a
drop, it looks for a window of smaller n in which the rate is reached, for the n by which success
has fallen again, and for a later rise. Where no smooth curve fits, it judges each n by itself.
"""

import math
from collections.abc import Callable, Generator, Mapping
from dataclasses import replace
from typing import TypeVar

from samplescope.engine.execution.inquiry import Ask, Inquiry
from samplescope.engine.search.crossing import Crossing, estimate_crossing
from samplescope.engine.search.sawtooth import Sawtooth
from samplescope.engine.search.tally import Fall, Plateau, Tally
from samplescope.engine.trials import Row

LADDER_TRIALS = 12
LADDER_STEP = 4
SIZES_PER_DOUBLING = 16  # n stays on a fixed lattice, so a new target reuses old trials
FAINT_DROP, LIKELY_DROP, PLAIN_DROP = 1.0, 2.5, 3.5  # in standard errors
PLAIN = 0.001  # the level of a test whose verdict is reported
FAR_TRIALS = 4  # enough to notice a collapse, at sizes that are dear
LOOK_AHEAD_SHARE = 0.5  # of the samples that the answer itself took
EXPECTED_MISSES = 10  # a search runs at least the trials in which so many are due to miss
SPAN = 0.7  # how far from the crossing trials are placed at most, in log n
NARROWEST_SPAN = 0.15  # it shrinks with the interval, or a bend in the curve would bias the answer
FITTED_SPANS = 2.2  # how far out the earlier, wider trials still count
SUSPECT = (0.2, 0.12, 0.03, 0.01)  # the p-values of a misfit that earn more trials, in turn
NARROWING, CONFIRMING = 0.6, 0.25  # the fewest trials for each, in units of 1 / precision²
RESERVE = 0.1  # the share of max_trials that is kept to check the answer
TRIVIAL_N, NOT_TRIVIAL_N = 16, 1024  # success by the first may be an accident of tiny samples
PLATEAU_TRIALS = 96
PROOF = 8  # trials in which so many are due to miss can show that the rate is met
FLAT = 0.7  # an exponent below which the modelled curve may be far steeper than the true one

T = TypeVar("T")
Steps = Generator[dict[int, int], None, T]
"""A part of the search. It yields the trials that it wants, and goes on once they are recorded."""


class Search:
    """The state of one adaptive search. `inquire` alternates `wanted` and `record`.

    With `look_ahead` it also tries sizes well above the answer, to see whether success lasts.
    """

    def __init__(
        self,
        success_rate: float,
        precision: float,
        max_n: int,
        max_trials: int,
        look_ahead: bool = False,
    ) -> None:
        self.success_rate = success_rate
        self.precision = precision
        self.max_n = max_n
        self.max_trials = max_trials
        self._tally = Tally(success_rate)
        self.trials, self.successes = self._tally.trials, self._tally.successes
        self.is_climbing = True
        """Whether it is still on the ladder, and so has no estimate of the crossing."""
        self.crossing = Crossing(math.inf, 1, math.inf, exponent=1)
        self.fall: Fall | None = None
        self.plateau: Plateau | None = None
        self._look_ahead = look_ahead
        self._ceiling = max_n  # the crossing is sought up to here, where success still rises
        self._tried_ceilings: set[int] = set()
        self._window_in_doubt = False
        self._settled = False
        self._steps = self._search()
        self._wanted = next(self._steps)

    @property
    def total(self) -> int:
        """The number of trials recorded."""
        return sum(self.trials.values())

    @property
    def settled(self) -> bool:
        """Whether the answer is as sure as was asked, and was not cut short by `max_trials`."""
        return self._settled and not self._window_in_doubt

    def wanted(self) -> dict[int, int]:
        """Return how many trials in all are wanted at some n, or nothing when the search ends."""
        return dict(self._wanted)

    def record(self, trials: Mapping[int, int], successes: Mapping[int, int]) -> None:
        """Take the successes among the trials that `wanted` asked for."""
        self.trials.update(trials)
        self.successes.update(successes)
        self._wanted = next(self._steps, {})

    def inquire(
        self, ask: Callable[[int, int], Ask], successes: Callable[[int, list[Row]], int]
    ) -> Inquiry[None]:
        """Run to the end, given what to ask for so many trials at a size, and how to count them."""
        while wanted := self.wanted():
            rows = yield [ask(size, count) for size, count in wanted.items()]
            self.record(wanted, dict(zip(wanted, map(successes, wanted, rows), strict=True)))

    def _search(self) -> Steps[None]:
        yield from self._climb()
        self.is_climbing = False
        yield from self._cross()
        while self.fall and (n := (yield from self._find_recovery(self.fall.n))):
            self._tally.smallest, self._ceiling, self.fall = self.fall.n, self.max_n, None
            self._estimate(math.log(n), math.log(LADDER_STEP))
            yield from self._cross()
        self._settled = self._narrow_enough()
        if not self._settled and self.crossing.exponent < FLAT:
            yield from self._bracket()
        elif self.crossing.n <= self.max_n:
            yield from self._follow_teeth()
            yield from self._confirm()
        elif not self.fall:
            yield from self._find_plateau()

    def _climb(self) -> Steps[None]:
        n = 1
        while n < self.max_n or not self.trials:
            n = min(n * LADDER_STEP, self.max_n)
            yield {n: LADDER_TRIALS}
            if self.successes[n] >= self.success_rate * self.trials[n]:
                break
        else:
            if self._look_ahead:  # a window may lie between the rungs
                halves = range(2, math.ceil(2 * math.log2(n)))
                sizes = {_on_lattice(i * math.log(2) / 2, n) for i in halves} - self.trials.keys()
                yield from self._if_affordable(dict.fromkeys(sorted(sizes), FAR_TRIALS))
        self._estimate(math.log(n), math.log(LADDER_STEP))

    def _cross(self) -> Steps[None]:
        """Find the first crossing among the sizes that count, and any fall after it."""
        yield from self._narrow(until_a_drop=True)
        if not (yield from self._find_window()):
            yield from self._narrow()
            yield from self._find_window()
        if self.crossing.n <= self.max_n:
            yield from self._find_fall(self.crossing)
            if self.fall and self._ceiling == self.max_n:
                yield from self._narrow_below(self.fall.best_n)
        elif (best := self._best_before_a_drop()) is not None:
            worst = max((n for n in self.trials if n > best), key=self._shortfall)
            self.fall = Fall(best, worst, self._tally.share(worst))

    def _find_recovery(self, n: int) -> Steps[int | None]:
        """Climb on from a fall, and return a rung at which the rate is plainly met again."""
        while n < self.max_n and self.crossing.n <= self.max_n:
            n = _on_lattice(math.log(n * LADDER_STEP), self.max_n)
            yield from self._falls_short(n, FAR_TRIALS, level=0.1, until_ample=True)
            if n in self.trials and self._tally.ample(n, 0.01):
                return n
        return None

    def _bracket(self) -> Steps[None]:
        """Give up the model, for a curve that is too flat to cross the rate at any sure place."""
        tally, found = self._tally, self.crossing
        if self._best_before_a_drop() is None:
            self.fall = None  # one size that misses is no fall, where none plainly meets the rate
        top = self.fall.best_n if self.fall else self.max_n
        # So high a rate can be neither met nor missed in the trials that look for a plateau.
        proof = math.ceil(PROOF / (1 - self.success_rate))
        for rung in (1, 2) if proof > 2 * PLATEAU_TRIALS else ():
            if found.n < top and tally.bracket(top)[1] is None:
                n = _on_lattice(math.log(max(found.n, 1) * LADDER_STEP**rung), top)
                yield from self._if_affordable({n: proof}, 0)
        if not self.fall and tally.bracket(top)[1] is None:
            yield from self._find_plateau()
        low, high = tally.bracket(top)
        if high is None and proof > 2 * PLATEAU_TRIALS and low < found.n < top:
            high = top
        if high is None:
            self.crossing = replace(found, n=math.inf)
            return
        self.plateau = None
        self.crossing = replace(found, n=min(max(found.n, low + 1), high), low=low + 1, high=high)
        yield from self._confirm()

    def _find_plateau(self) -> Steps[None]:
        """Go down from the largest n for as long as success stays as it is there."""
        tally, level = self._tally, [self.max_n]
        while tally.successes.get(self.max_n) != 0 and level[-1] >= LADDER_STEP * tally.smallest:
            n = _on_lattice(math.log(level[-1] / LADDER_STEP), self.max_n)
            wanted = dict.fromkeys((self.max_n, n), PLATEAU_TRIALS)
            if not (yield from self._if_affordable(wanted, 0)) or tally.differs(n, level) > 2:
                break
            level.append(n)
        won, run = tally.pooled(n for n in tally.sizes() if n >= level[-1])
        if len(level) > 2 and won > run / 10:
            self.plateau = Plateau(level[-1], won / run)

    def _follow_teeth(self) -> Steps[None]:
        """If no smooth curve fits the trials, judge each n by itself."""
        for level in SUSPECT if self._look_ahead else ():
            if not PLAIN <= self.crossing.smoothness < level:
                break
            centre, width = self._span()
            sizes = {_on_lattice(centre + i * width / 4, self._ceiling) for i in range(-4, 5)}
            more = self._in_range // (2 * len(sizes))
            yield from self._if_affordable({n: self.trials.get(n, 0) + more for n in sorted(sizes)})
            self._estimate(centre, width)
        if self.crossing.smoothness >= PLAIN or self.crossing.n > self._ceiling:
            return
        teeth = Sawtooth(self._tally, self.crossing, self._ceiling)
        while wanted := teeth.wanted(self.precision):
            if not (yield from self._if_affordable(wanted)):
                break
            self.crossing = teeth.crossing()
        self._settled = not wanted

    def _confirm(self) -> Steps[None]:
        """Move the answer up to the first n whose own trials meet the rate."""
        tally, found = self._tally, self.crossing
        fewest = math.ceil(EXPECTED_MISSES / 2 / (1 - self.success_rate))
        batch = max(self._in_range // 25, fewest, int(CONFIRMING / self.precision**2))
        n = _written_in_full(max(found.n, tally.smallest), self.max_n)
        while (yield from self._if_affordable({n: batch}, 0)) and n < min(found.high, self.max_n):
            if tally.share(n) >= self.success_rate:
                break
            n = _written_in_full(max(n + 1, n * (1 + self.precision / 5)), self.max_n)
        met = (m for m in tally.sizes() if m >= n and tally.share(m) >= self.success_rate)
        n = next(met, n)
        # Unless success is known to be steady, a tooth too low to be seen may lie just above.
        doubt = self.precision if self._look_ahead else 0
        self.crossing = replace(found, n=n, high=max(found.high, n * (1 + doubt)))

    def _narrow(self, until_a_drop: bool = False) -> Steps[None]:
        """Add trials around the crossing until its interval is narrow enough."""
        while not self._narrow_enough() and self._spare > 0:
            if until_a_drop and self._best_before_a_drop():
                return
            shortfall = (self.crossing.spread / self.precision) ** 2 - 1
            growth = min(max(0.7 * shortfall, 0.12), 0.8)
            batch = min(max(int(growth * self._in_range), 40), self._spare)
            centre, width = self._span()
            wanted: dict[int, int] = {}
            for i, offset in enumerate((0, -1, 1, -0.5, 0.5)):
                n = _on_lattice(centre + offset * width, self._ceiling)
                if share := (batch + 4 - i) // 5:
                    wanted[n] = wanted.get(n, self.trials.get(n, 0)) + share
            yield wanted
            self._estimate(centre, width)

    def _find_window(self) -> Steps[bool]:
        """Move the crossing to before a drop, if the rate is reached there. Say whether it is."""
        while top := (yield from self._find_top()):
            if (yield from self._narrow_below(top)):
                return True
        return False

    def _narrow_below(self, top: int) -> Steps[bool]:
        """Seek the crossing below the top of a hump. If there is none, keep the one there was."""
        before = self.crossing
        self._tried_ceilings.add(top)
        self._ceiling = top
        self._estimate(math.log(top), math.log(LADDER_STEP))
        self._estimate(*self._span())
        yield from self._narrow()
        if self.crossing.n > top:
            self._window_in_doubt |= not self._narrow_enough()
            self._ceiling, self.crossing = self.max_n, before
        return self._ceiling == top

    def _find_top(self) -> Steps[int | None]:
        """Return an n before a drop at which the rate seems to be reached, if there is one."""
        tally = self._tally
        enough = max(400, 40 / (1 - self.success_rate))
        while True:
            hopes = [n for n in tally.drops() if not tally.short(n, 0.02)]
            hopes = sorted(set(hopes) - self._tried_ceilings, key=tally.merit, reverse=True)
            if not (wanted := self._gaps()):
                for n in hopes:
                    level = 0.1 if self.trials[n] < enough else 0.5
                    if self.trials[n] > LADDER_TRIALS and tally.ample(n, level):
                        return n
                wanted = {n: 2 * self.trials[n] for n in hopes if self.trials[n] < enough}
                wanted = dict(list(wanted.items())[:3])
            if not wanted:
                return None
            if not (yield from self._if_affordable(wanted)):
                self._window_in_doubt = True
                return None

    def _gaps(self) -> dict[int, int]:
        """Return the untried half-doublings of n around a hump, whose top may lie between rungs."""
        cheap = min(self.crossing.n, self.max_n) / LADDER_STEP**2
        drops = self._tally.drops().items()
        humps = [n for n, drop in drops if drop > (FAINT_DROP if n <= cheap else LIKELY_DROP)]
        if (best := max(humps, key=self._tally.merit, default=None)) is None:
            return {}
        middle = round(2 * math.log2(best))
        sizes = (_on_lattice((middle + i) * math.log(2) / 2, self.max_n) for i in range(-3, 4))
        return {n: LADDER_TRIALS for n in sizes if self.trials.get(n, 0) < LADDER_TRIALS}

    def _find_fall(self, found: Crossing) -> Steps[None]:
        """Look above the answer for an n at which the rate is plainly missed again."""
        start = 1.5 * found.n
        sizes = {n for n in self.trials if n > start and self._tally.short(n, 0.05)}
        if self._look_ahead or self._ceiling < self.max_n:
            sizes |= self._rungs_above(found.n)
        for n in sorted(size for size in sizes if size > start):
            first = LADDER_TRIALS if n < 2 * LADDER_STEP * found.n else FAR_TRIALS
            if (yield from self._falls_short(n, first)):
                break
        else:
            return
        while (nearer := _on_lattice(math.log(n / 2**0.5), n)) > start and nearer < n:
            if not (yield from self._falls_short(nearer)):
                break
            n = nearer
        best = max(self._tally.sizes(n - 1), key=self._tally.merit)
        self.fall = Fall(best, n, self._tally.share(n))

    def _rungs_above(self, n: float) -> set[int]:
        """Return one step up the ladder from n, and as many more as add little to the cost."""
        samples = LOOK_AHEAD_SHARE * sum(size * count for size, count in self.trials.items())
        rungs = [_on_lattice(math.log(max(n, 1) * LADDER_STEP), self.max_n)]
        least = NOT_TRIVIAL_N if n <= TRIVIAL_N else 0
        while rungs[-1] < self.max_n and (
            rungs[-1] < least or FAR_TRIALS * LADDER_STEP * sum(rungs) <= samples
        ):
            rungs.append(min(rungs[-1] * LADDER_STEP, self.max_n))
        return set(rungs)

    def _falls_short(
        self, n: int, first: int = LADDER_TRIALS, level: float = PLAIN, until_ample: bool = False
    ) -> Steps[bool]:
        """Add trials at n until the rate is met or plainly missed, and say whether it is missed."""
        tally = self._tally
        for count in (first, 24, 48, 96, 192):
            if not (yield from self._if_affordable({n: count})):
                break
            is_met = tally.ample(n, 0.01) if until_ample else tally.share(n) >= self.success_rate
            if tally.short(n, level) or is_met:
                break
        return n in self.trials and tally.short(n, level)

    def _if_affordable(self, wanted: dict[int, int], reserve: float = RESERVE) -> Steps[bool]:
        """Bring the trials at some sizes up to these counts, if that many are left."""
        wanted = {n: count for n, count in wanted.items() if count > self.trials.get(n, 0)}
        cost = sum(count - self.trials.get(n, 0) for n, count in wanted.items())
        if cost and self.total + cost > self.max_trials * (1 - reserve):
            return False
        if wanted:
            yield wanted
        return True

    def _best_before_a_drop(self) -> int | None:
        sizes = [n for n, drop in self._tally.drops().items() if drop > PLAIN_DROP]
        return max(sizes, key=self._tally.merit, default=None)

    def _shortfall(self, n: int) -> float:
        return (self.success_rate - self._tally.share(n)) * math.sqrt(self.trials[n])

    @property
    def _spare(self) -> int:
        return int(self.max_trials * (1 - RESERVE)) - self.total

    @property
    def _in_range(self) -> int:
        return self._tally.pooled(self._tally.sizes(self._ceiling))[1]

    def _narrow_enough(self) -> bool:
        """Whether the interval is narrow enough, or the largest n has plainly fallen short."""
        found, top = self.crossing, self._ceiling
        # An extrapolation alone is too weak a ground for "not reached".
        if found.low > top and top in self.trials and self._tally.short(top, PLAIN):
            return True
        # After only a few trials a narrow interval is as likely luck as knowledge.
        if self._in_range < EXPECTED_MISSES / (1 - self.success_rate) and self._spare > 0:
            return False
        if math.ceil(found.high) == math.ceil(found.low):
            return True
        return found.spread <= self.precision and self._in_range >= NARROWING / self.precision**2

    def _span(self) -> tuple[float, float]:
        """Return the centre and half-width, in log n, of the sizes that locate the crossing."""
        found = self.crossing
        centre = min(max(found.n, self._tally.smallest), self._ceiling)
        one_step = max(math.log(2) / SIZES_PER_DOUBLING, math.log1p(1 / centre))
        # Near the top of a hump the model holds only close by.
        doubt = self.precision if self._ceiling < self.max_n else max(found.spread, self.precision)
        widest = min(max(1.5 * doubt, NARROWEST_SPAN), SPAN)
        informative = min(found.informative(self.success_rate), widest)
        return math.log(centre), max(informative, min(found.spread, 2 * widest), one_step)

    def _estimate(self, centre: float, width: float) -> None:
        sizes = self._tally.sizes(self._ceiling)
        near = [n for n in sizes if abs(math.log(n) - centre) <= FITTED_SPANS * width]
        self.crossing = estimate_crossing(self._tally, near, centre, width)


def _written_in_full(n: float, largest: int) -> int:
    """Round up to a size that a headline's three digits give exactly."""
    step: int = 10 ** max(len(str(math.ceil(n))) - 3, 0)
    return min(math.ceil(n / step) * step, largest)


def _on_lattice(log_n: float, largest: int) -> int:
    if log_n >= math.log(largest):
        return largest
    step = round(log_n / math.log(2) * SIZES_PER_DOUBLING)
    return min(max(round(float(2 ** (step / SIZES_PER_DOUBLING))), 1), largest)
