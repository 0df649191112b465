"""The power of a test at a given n, with its real size and its assurance."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from samplescope.engine.calculable import Calculable
from samplescope.engine.effect import Effect
from samplescope.engine.execution.executors import Where
from samplescope.engine.execution.inquiry import Ask, Inquiry, calculated
from samplescope.engine.execution.runner import answer
from samplescope.engine.grid import check_is_study
from samplescope.engine.study import CONVERGED, Study
from samplescope.engine.summary import is_too_eager, share_interval
from samplescope.engine.trials import Experiment, Row
from samplescope.engine.unit import Unit
from samplescope.planning.effects import with_effect
from samplescope.planning.report import Report
from samplescope.planning.targets import verdict_metric
from samplescope.planning.wording import wording_of
from samplescope.settings.validation import whole_number
from samplescope.settings.words import percent, with_interval, written

TRIALS = 4000
MOST_ROWS = 40_000_000  # over all trials, beyond which there are fewer by default
HIGHEST_USUAL_ALPHA = 0.1


@dataclass(frozen=True, repr=False)
class Power:
    """How a test fares at one n. Each number is a share of `trials` simulated data sets.

    Examples
    --------
    >>> found = ss.power(ss.RegressionStudy(model="linear"), n=50, trials=500)
    >>> found.size < found.interval[0] < found.power < found.interval[1]
    True
    """

    n: int
    power: float
    """The share in which it detects the effect, or the exact chance where that is known."""

    size: float | None
    """The share in which it raises a false alarm, if the study names its effect. It should be α."""

    assurance: float | None
    """The chance of detecting the expected sign, if the effect is as uncertain as in the pilot."""

    failed: float
    """The share of fits that failed. They detect nothing."""

    trials: int
    effect: Effect | None
    sampling_unit: Unit
    cautions: Sequence[str] = ()
    """What could make this power misleading."""

    simulated: float | None = None
    """The share of trials that detect the effect, if `power` is exact and this is its check."""

    exact_size: float | None = None

    @property
    def exact(self) -> bool:
        """Whether the power was worked out exactly."""
        return self.simulated is not None

    @property
    def interval(self) -> tuple[float, float]:
        """A 95% interval for the simulated power, from the simulation's randomness alone."""
        return self._interval(self.power if self.simulated is None else self.simulated)

    @property
    def sentence(self) -> str:
        """The power in words."""
        unit = f"{self.sampling_unit.name}{self.sampling_unit.beyond(self.n)}"
        goal = f" {self.effect.goal}" if self.effect else ""
        if self.simulated is None:
            return f"{self.n:,} {unit} give {self._share(self.power)} power{goal}."
        check = (
            f"That is exact; {self.trials:,} simulated studies give {self._share(self.simulated)}."
        )
        return f"{self.n:,} {unit} give {self.power:.1%} power{goal}. {check}"

    @property
    def checks(self) -> list[str]:
        """Sentences on the test's real size, the failed fits and the assurance."""
        failed = f"{100 * self.failed:.3g}% of fits fail" if self.failed else "no fit fails"
        if self.effect is None or self.size is None:
            return [f"In {self.trials:,} trials at n = {self.n:,}, {failed}."]
        alpha, null = self.effect.alpha, f"{self.effect.setting} = {written(self.effect.null)}"
        size = (
            f"With {self.effect.at_null if alpha else null}, the test raises a false alarm in "
            f"{self._share(self.size)} of {self.trials:,} trials at n = {self.n:,}; "
            + (f"α is {percent(alpha)}." if alpha else "that should be close to its level α.")
        )
        if self.exact_size is not None:
            size += f" Its exact size is {100 * self.exact_size:.3g}%."
        if is_too_eager(round(self.size * self.trials), self.trials, alpha or HIGHEST_USUAL_ALPHA):
            size = f"Warning: the test is too eager, which flatters its power. {size}"
        checks = [f"{size} With the effect, {failed} there."]
        if self.assurance is not None:
            checks.append(
                f"Assurance is {self._share(self.assurance)}: the chance at that n of a "
                "significant result in the expected direction, averaged over the pilot's estimate "
                "and its uncertainty, whatever effect was chosen."
            )
        return checks

    def to_dict(self) -> dict[str, Any]:
        """Return the numbers and the sentence as JSON-ready data."""
        numbers = {n: v for n, v in vars(self).items() if n not in ("effect", "sampling_unit")}
        numbers |= {"exact": self.exact}
        numbers |= {"alpha": self.effect and self.effect.alpha, "unit": self.sampling_unit.name}
        return numbers | {"interval": list(self.interval), "sentence": self.sentence}

    def __repr__(self) -> str:
        return "\n".join([self.sentence, *self.cautions, *self.checks])

    def _repr_html_(self) -> str:
        return Report(self.sentence, [*self.cautions, *self.checks], [], [])._repr_html_()

    def _interval(self, share: float) -> tuple[float, float]:
        return share_interval(round(share * self.trials), self.trials)

    def _share(self, share: float) -> str:
        return with_interval(share, self._interval(share))


def power(
    study: Study,
    n: int,
    *,
    metric: str | None = None,
    estimator: str | None = None,
    trials: int | None = None,
    seed: int = 0,
    executor: Where = None,
    progress: bool | None = None,
) -> Power:
    """Find the power of a study's test at a given n, with its real size and its assurance.

    Parameters
    ----------
    study
        Any that makes a test, such as a `RegressionStudy`, `fit.study(term=...)` or your own.
    n
        The sample size: the number of rows, or of clusters, that are recruited.
    metric
        The yes/no metric that says whether the test rejects, if the study has several.
    estimator
        Which of the study's estimators makes the test, if it has several.
    trials
        How many data sets to simulate for each number. By default 4,000, or fewer at a large n.
    seed, executor, progress
        As for `plan`.

    Returns
    -------
    Power
        It has `power` and its `interval`, and `failed`. A study that names its effect gives `size`
        too, and a pilot's gives `assurance`.

    Examples
    --------
    >>> found = ss.power(ss.RegressionStudy(odds_ratio=1.5), n=337)
    >>> round(found.power, 2), round(found.size, 2)
    (0.95, 0.05)
    """
    check_is_study(study)
    study, metric = study.with_estimator(estimator), verdict_metric(study, metric)
    return answer(ask_power(study, metric, n, seed, trials), executor, progress)


def affordable(trials: int, study: Study, n: int) -> int:
    """Return so many trials, or fewer where n is large."""
    rows = round(study.rows_drawn(n))
    return min(trials, max(MOST_ROWS * trials // TRIALS // rows, trials // 20))


def ask_power(
    study: Study, metric: str, n: int, seed: int, trials: int | None = None
) -> Inquiry[Power]:
    """Do the work of `power`."""
    n = study.checked_n(n)
    if trials is None:
        trials = affordable(TRIALS, study, n)
    trials = whole_number("trials", trials, 1, 10**6)
    variants = {"power": study}
    if effect := study.tested_effect:
        variants["size"] = with_effect(study, effect.null)
        if effect.uncertain:
            variants["assurance"] = effect.uncertain()
    rows = yield [Ask(Experiment(each, seed, [metric]), n, trials) for each in variants.values()]
    share = {name: detections(rows[i], metric) / trials for i, name in enumerate(variants)}
    failed = sum(row["status"] != CONVERGED for row in rows[0]) / trials
    exact = {}
    for name, each in variants.items():
        if isinstance(each, Calculable):
            exact[name] = yield from calculated(
                each, (metric, n), partial(each.exact_chance, n, metric)
            )
    exact = {name: chance for name, chance in exact.items() if not math.isnan(chance)}
    return Power(
        *(n, (share | exact)["power"], share.get("size"), share.get("assurance"), failed, trials),
        effect and replace(effect, formula=None, uncertain=None),  # which hold the whole study
        study.sampling_unit,
        wording_of(study).cautions(),
        share["power"] if "power" in exact else None,
        exact.get("size"),
    )


def detections(rows: Sequence[Row], metric: str) -> int:
    """Count the trials that detected the effect."""
    return sum(row[metric] == 1 for row in rows)
