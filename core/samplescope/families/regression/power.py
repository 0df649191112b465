"""The power of a test at a given n, with its real size and its assurance."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from samplescope.engine.executors import Where
from samplescope.engine.inquiry import Ask, Inquiry, answer
from samplescope.engine.study import CONVERGED, Study
from samplescope.engine.summary import share_interval
from samplescope.engine.trials import Experiment, Row
from samplescope.engine.unit import Unit
from samplescope.errors import SettingError
from samplescope.families.regression.fitted_term import FittedTermStudy, UncertainTermStudy
from samplescope.families.regression.tested import TestedRegression
from samplescope.families.regression.words import percent
from samplescope.results.report import Report
from samplescope.settings.validation import whole_number
from samplescope.settings.vocabulary import option

TRIALS = 4000
MOST_ROWS = 40_000_000  # over all trials, beyond which there are fewer by default
EAGER = 1.2  # a size this many times α deserves a warning


@dataclass(frozen=True, repr=False)
class Power:
    """How a test fares at one n. Each number is a share of `trials` simulated data sets."""

    n: int
    power: float
    """The share in which it detects the effect."""

    size: float
    """The share in which it raises a false alarm when the effect is 0. It should be near α."""

    assurance: float | None
    """The chance of detecting the expected sign, if the effect is as uncertain as in the pilot."""

    failed: float
    """The share of fits that failed. They detect nothing."""

    trials: int
    alpha: float
    goal: str
    sampling_unit: Unit
    cautions: Sequence[str] = ()
    """What could make this power misleading."""

    @property
    def interval(self) -> tuple[float, float]:
        """A 95% interval for the power, from the simulation's randomness alone."""
        return self._interval(self.power)

    @property
    def sentence(self) -> str:
        """The power in words."""
        unit = f"{self.sampling_unit.name}{self.sampling_unit.beyond(self.n)}"
        return f"{self.n:,} {unit} give {self._share(self.power)} power {self.goal}."

    @property
    def checks(self) -> list[str]:
        """Sentences on the test's real size, the failed fits and the assurance."""
        size = (
            f"With no effect, the test raises a false alarm in {self._share(self.size)} of "
            f"{self.trials:,} trials at n = {self.n:,}; α is {percent(self.alpha)}."
        )
        if self._interval(self.size)[0] > EAGER * self.alpha:
            size = f"Warning: the test is too eager, which flatters its power. {size}"
        share = f"{100 * self.failed:.3g}% of fits fail" if self.failed else "no fit fails"
        checks = [f"{size} With the effect, {share} there."]
        if self.assurance is not None:
            checks.append(
                f"Assurance is {self._share(self.assurance)}: the chance at that n of a "
                "significant result in the expected direction, averaged over the pilot's estimate "
                "and its uncertainty, whatever effect was chosen."
            )
        return checks

    def to_dict(self) -> dict[str, Any]:
        """Return the numbers and the sentence as JSON-ready data."""
        numbers = {n: v for n, v in asdict(self).items() if n not in ("goal", "sampling_unit")}
        numbers["unit"] = self.sampling_unit.name
        return numbers | {"interval": list(self.interval), "sentence": self.sentence}

    def __repr__(self) -> str:
        return "\n".join([self.sentence, *self.cautions, *self.checks])

    def _repr_html_(self) -> str:
        return Report(self.sentence, [*self.cautions, *self.checks], [], [])._repr_html_()

    def _interval(self, share: float) -> tuple[float, float]:
        return share_interval(round(share * self.trials), self.trials)

    def _share(self, share: float) -> str:
        low, high = self._interval(share)
        return f"{share:.1%} ({100 * low:.1f}–{high:.1%})"


def power(
    study: Study,
    n: int,
    *,
    trials: int | None = None,
    seed: int = 0,
    executor: Where = None,
    progress: bool | None = None,
) -> Power:
    """Find the power of a study's test at a given n, with its real size and its assurance.

    Parameters
    ----------
    study
        A `RegressionStudy`, or `fit.study(term=...)`.
    n
        The sample size: the number of rows, or of clusters, that are recruited.
    trials
        How many data sets to simulate for each number. By default 4,000, or fewer at a large n.
    seed
        Fixes the random data.
    executor
        Where to run, as for `plan`.
    progress
        Whether to show a bar. By default there is one in a terminal or a notebook.

    Returns
    -------
    Power
        It has `power` and its `interval`, `size`, `assurance` and `failed`.

    Examples
    --------
    >>> found = ss.power(ss.RegressionStudy(odds_ratio=1.5), n=337)
    >>> round(found.power, 2), round(found.size, 2)
    (0.95, 0.05)
    """
    return answer(ask_power(with_a_test(study), n, seed, trials), executor, progress)


def with_a_test(study: object) -> TestedRegression:
    """Return a study that tests a term, or say how to make one."""
    if not isinstance(study, TestedRegression):
        raise SettingError(
            f"This needs a regression with a term to test: a pilot's study with {option('term')}, "
            "or a RegressionStudy. For any other study, sweep its yes/no metric."
        )
    return study


def affordable(trials: int, study: Study, n: int) -> int:
    """Return so many trials, or fewer where n is large."""
    rows = round(n * study.sampling_unit.rows)
    return min(trials, max(MOST_ROWS * trials // TRIALS // rows, trials // 20))


def ask_power(
    study: TestedRegression, n: int, seed: int, trials: int | None = None
) -> Inquiry[Power]:
    """Do the work of `power`."""
    n = study.checked_n(n)
    count = (
        affordable(TRIALS, study, n) if trials is None else whole_number("trials", trials, 1, 10**6)
    )
    variants = [study, study.replace(effect=0)]
    if isinstance(study, FittedTermStudy):
        variants.append(UncertainTermStudy(**study.values()))
    rows = yield [Ask(Experiment(each, seed), n, count) for each in variants]
    own, size, *assurance = (detections(some) / count for some in rows)
    failed = sum(row["status"] != CONVERGED for row in rows[0]) / count
    goal = f"to detect {study.truth_in_words}, at {study.level_in_words}"
    shares = own, size, next(iter(assurance), None), failed
    return Power(
        n, *shares, count, study.alpha, goal, study.sampling_unit, study.cautions("detected", n)
    )


def detections(rows: Sequence[Row]) -> int:
    """Count the trials that detected the effect."""
    return sum(row["detected"] == 1 for row in rows)
