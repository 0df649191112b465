"""The three verbs of an experiment: `study.generate`, `estimator.fit` and `study.score`."""

import inspect
import re
from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar

import numpy as np
import param
from numpy.random import Generator
from numpy.typing import ArrayLike

from samplescope.engine.effect import Effect
from samplescope.engine.metric import Floor, Metric, Theory
from samplescope.engine.names import check_names
from samplescope.engine.seeding import Purpose, trial_rng
from samplescope.engine.unit import SAMPLES, Unit
from samplescope.errors import SettingError
from samplescope.settings import registry
from samplescope.settings.base import Option, Settings, in_words
from samplescope.settings.choices import Choices
from samplescope.settings.validation import short_repr, whole_number
from samplescope.settings.vocabulary import option

if TYPE_CHECKING:
    import pandas as pd

ModelT = TypeVar("ModelT", covariant=True)


CONVERGED = "converged"
"""The status of a fit with nothing to report. Any other status counts as a failed fit."""

FAILED = "failed"
_TEST_NAME = re.compile(
    "(is_)?(reject(s|ed|ion)?(_null|_h0)?|detect(s|ed|ion)?|sig(nificant)?|power)"
)

Shortcut = Callable[[int, int, Sequence[int]], Iterable[Mapping[str, Any] | None]]
"""From a seed, n and some trials to each one's scores, with its status if it fails, or to None."""


@dataclass(frozen=True)
class Estimate(Generic[ModelT]):
    """What an estimator's `fit` returns: where it ended, and how.

    Parameters
    ----------
    model
        Whatever the study's `score` needs. With None, the trial takes each metric's worst value.
    status
        Any other word than "converged" marks the fit as failed. It is kept in the trial's row.

    Examples
    --------
    >>> ss.Estimate(None, "singular").status
    'singular'
    """

    model: ModelT | None
    status: str = CONVERGED


class Estimator(Option):
    """A way to fit data, which never sees the truth. Subclass it and write `fit`.

    Its parameters are settings, and get sliders. `ss.Study` has a whole example.

    Examples
    --------
    >>> class Mean(ss.Estimator):
    ...     def fit(self, data, rng):
    ...         return ss.Estimate(float(data.mean()))
    >>> Mean.key
    'mean'
    """

    @abstractmethod
    def fit(self, data: Any, rng: Generator) -> Estimate[Any] | None:
        """Fit one data set. Return None, or a status, if that fails; raise only for a bug."""

    def _check_model(self, model: Any, data: Any) -> None:
        """Raise a `SettingError` if what a user's `fit` found is not of its family's form."""


class Study(Settings):
    """An experiment: a known truth, estimators to try on its data, and scores for their fits.

    The quickest way to one of your own is `Study.from_functions`. A subclass gives `estimators`
    and `metrics`, and writes `generate` and `score`. Its parameters are its settings.

    Examples
    --------
    >>> import param
    >>> class Mean(ss.Estimator):
    ...     def fit(self, data, rng):
    ...         return ss.Estimate(data.mean())
    >>> class Location(ss.Study):
    ...     sd = param.Number(1.0, bounds=(0.1, 10), label="Noise")
    ...     estimators = [Mean]
    ...     metrics = {"error": ss.Metric("Error", best=0)}
    ...     def generate(self, n, rng):
    ...         return rng.normal(0, self.sd, n)
    ...     def score(self, estimate, data, rng, metrics):
    ...         return {"error": abs(estimate.model)}
    >>> print(ss.plan(Location(sd=2), at_most=0.5))
    About 43 samples (41–45) reach Error ≤ 0.5 in 90% of trials.
    """

    family: ClassVar[str]
    """Its name in saved files, links and `--study`. By default, the name of the class."""

    title: ClassVar[str]
    """Its name on the page. By default, the name of the class in words."""

    metrics: ClassVar[Mapping[str, Metric]] = {}
    """Every score that `score` can compute."""

    default_metrics: ClassVar[tuple[str, ...]] = ()
    """The scores in every sweep, by default all. Summaries and plots show the first."""

    core_metrics: ClassVar[tuple[str, ...]] = ()
    """The scores that are in every row, since they cost next to nothing. By default, all."""

    default_target: ClassVar[tuple[str, float | None] | None] = None
    """The metric and the bound of a plan that is given neither. An event's bound is None."""

    theory_curves: ClassVar[Mapping[str, Theory]] = {}
    """The columns of `theory` to draw. By default, each one that is named after a metric."""

    effect_setting: ClassVar[str] = "effect"
    """The setting whose size its test is to detect, if it has one of that name."""
    null_effect: ClassVar[float | str] = 0.0
    """That setting's value when there is nothing to detect, or the setting that it then equals."""
    sizes: ClassVar[Mapping[str, str]] = {}
    """The attributes that measure the model's size, with their labels."""

    smallest_n: ClassVar[int] = 1
    """With fewer samples than this, a trial is not run, and counts as failed."""

    search_precision: ClassVar[float | None] = None
    """How closely a plan finds n, if its trials are cheap enough for better than the default."""

    needs_data: ClassVar[bool] = False
    """Whether it is made from a user's table, and so cannot be chosen by name."""

    if TYPE_CHECKING:
        estimators: Any  # a list of estimators, which becomes a setting

    @staticmethod
    def from_functions(
        generate: Callable[..., Any],
        fit: Any,
        score: Callable[..., Mapping[str, Any]],
        *,
        name: str = "your_study",
        metrics: Mapping[str, Metric] | None = None,
        theory: Callable[..., Mapping[str, ArrayLike]] | None = None,
        effect: str | None = None,
        null_effect: float | str = 0.0,
        unit: str = "samples",
        multiple_of: int | str = 1,
        smallest_n: int = 1,
    ) -> "Study":
        """Make a study of three plain functions: draw data, fit them, and score the fit.

        The functions are tried at once, so that a mistake in them shows here.

        Parameters
        ----------
        generate
            `generate(n, rng)` returns a data set of n samples, drawn with `rng`. Each further
            keyword whose default is a number, a bool, a string or a `param` parameter is a
            setting of the study, and gets a control.
        fit
            `fit(data)` returns an estimate of any kind, or None or NaN if that fails. It may also
            name `rng`, and keywords with defaults, which are its own settings. A scikit-learn
            estimator is cloned, fitted to `data = (x, y)`, and is then the estimate. To compare
            several, give a dict of them by name.
        score
            `score(estimate)` returns a dict of metrics, each a number or a bool. It may also
            name `data`, `rng`, `n`, any setting of the study, and further settings with defaults.
            A bool called rejects, detected or significant is a test, whose share is the power.
        name
            What saved files, links and `--study` call it.
        metrics
            An `ss.Metric` for any metric that needs a label, a direction or a worst value.
        theory
            `theory(n)` returns the expected value of some metrics at an array of n, as a dict.
            It may name any setting. Plots draw it beside the simulation.
        effect
            The setting whose size the test is to detect; by default, one called `effect`. With
            it, `power` gives the test's real size, and `smallest_effect` works.
        null_effect
            That setting's value when there is nothing to detect, such as 1 for a ratio. Or the
            name of the setting that it then equals, such as the control group's rate.
        unit
            What n counts, in the plural, such as "schools".
        multiple_of
            n must be a multiple of this number, or of the setting of this name: 2 for two equal
            arms.
        smallest_n
            The least n that the functions can handle. A smaller trial counts as failed.

        Returns
        -------
        Study
            For `sweep`, `plan`, `power`, `justify` and `explore`.

        Examples
        --------
        >>> from scipy import stats
        >>> def generate(n, rng, effect=0.5):
        ...     return rng.normal(0, 1, n // 2), rng.normal(effect, 1, n // 2)
        >>> study = ss.Study.from_functions(
        ...     generate,
        ...     lambda data: stats.ttest_ind(*data).pvalue,
        ...     lambda p_value: {"rejects": p_value < 0.05},
        ...     multiple_of=2,
        ... )
        >>> print(ss.plan(study))  # the exact answer is 128
        About 128 samples (122–134) reach 80% power to detect an effect of 0.5.
        """
        given = dict(locals())
        family = registry.find("study", "from functions")
        assert family is not None
        study: Study = family.define(**given)
        return study

    @classmethod
    def available(cls) -> dict[str, type[Self]]:
        """Return the studies that can be chosen by name: the built-in ones, then a user's own."""
        return {each.family: each for each in registry.registered(cls) if not each.needs_data}

    @abstractmethod
    def generate(self, n: int, rng: Generator) -> Any:
        """Draw n samples from the truth."""

    @abstractmethod
    def score(
        self, estimate: Estimate[Any], data: Any, rng: Generator, metrics: Sequence[str]
    ) -> Mapping[str, float]:
        """Return the given metrics of an estimate that has a model, and any that go with them."""

    def theory(self, n: ArrayLike) -> "pd.DataFrame":
        """Return a column `n` and one column for each theory curve."""
        import pandas as pd  # late, since the command's help needs this module

        return pd.DataFrame({"n": np.ravel(n)})

    @property
    def largest_n(self) -> int:
        """The size limit on n with these settings."""
        return 1_000_000

    def rows_drawn(self, n: int) -> float:
        """Return about how many rows a trial draws, which is what it costs."""
        return n * self.sampling_unit.rows

    def largest_n_within(self, rows: int) -> int:
        """Return the n up to which to go, where trials of more than so many rows are too dear."""
        largest = self.largest_n
        return largest if self.rows_drawn(largest) <= rows else min(rows, largest)

    @property
    def sampling_unit(self) -> Unit:
        """What n counts."""
        return SAMPLES

    @property
    def tested_effect(self) -> Effect | None:
        """What its test is to detect, if it says. Only the direction of that counts as known."""
        name, given = self.effect_setting, self.null_effect
        null = getattr(self, given) if isinstance(given, str) else given
        if not isinstance(setting := self.declared().get(name), param.Number):
            return None
        size, (low, high) = getattr(self, name), setting.bounds or (None, None)
        if size is None or (low is not None and null < low) or (high is not None and null > high):
            return None
        return Effect(name, size, null, side=-1 if size < null else 1)

    @property
    def method_revision(self) -> int:
        """Raised when these settings come to give other rows, so that no file mixes the two."""
        return 0

    @property
    def private(self) -> bool:
        """Whether the study holds a user's own data, which no shared cache may keep."""
        return False

    def levels_off(self, metric: str) -> bool:
        """Whether an error of the first estimator has a `floor`. Unlike that, this is quick."""
        return False

    def floor(self, metric: str) -> Floor:
        """Return where such an error levels off. A plan below it does not search far."""
        raise NotImplementedError

    def shortcut(self, metrics: Sequence[str]) -> Shortcut | None:
        """Return a quicker way to the very scores that the three verbs give, if there is one.

        It is for a study with one estimator. A trial for which it gives None runs as usual.
        """
        return None

    def check(self) -> None:
        """Raise a `SettingError` if settings that are valid alone cannot be run together."""

    def checked_n(self, n: Any) -> int:
        """Return n as an int, or raise a `SettingError` that states the limit."""
        self.check()
        size, unit = whole_number("n", n, 1, self.largest_n), self.sampling_unit
        if size % unit.multiple_of:
            raise SettingError(
                f"This study's {unit.name} come in multiples of {unit.multiple_of}, so n cannot be "
                f"{size:,}. Use {unit.allowed(size):,}, say."
            )
        return size

    def with_estimator(self, key: str | None) -> Self:
        """Return a copy with one estimator, which needs no name if there is no other."""
        by_key = {each.key: each for each in self.estimators}
        if key not in by_key and (key is not None or len(by_key) > 1):
            got = "" if key is None else f"; got {short_repr(key)}"
            raise SettingError(
                f"Use {option('estimator')} with one of the study's: {', '.join(by_key)}{got}."
            )
        return self.replace(estimators=[by_key[key] if key else self.estimators[0]])

    def with_metrics(self, extra: Iterable[str]) -> tuple[str, ...]:
        """Return the core metrics and the extra ones, in their declared order."""
        wanted = {*self.core_metrics, *([extra] if isinstance(extra, str) else extra)}
        for name in wanted - self.metrics.keys():
            raise SettingError(
                f"metrics must be any of {', '.join(self.metrics)}; got {short_repr(name)}."
            )
        return tuple(name for name in self.metrics if name in wanted)

    def _generate_at(self, seed: int, n: int, trial: int) -> Any:
        """Draw a trial's data. It is for a family that draws many trials at once."""
        return self.generate(n, trial_rng(seed, Purpose.DATA, n, trial))

    def _score_at(
        self, n: int, estimate: Estimate[Any], data: Any, rng: Generator, metrics: Sequence[str]
    ) -> Mapping[str, float]:
        """Score a trial. It is for a family that cannot tell n from its data."""
        return self.score(estimate, data, rng, metrics)

    @classmethod
    def _on_definition(cls) -> None:
        own = vars(cls)
        cls.family = own.get("family", cls.__name__)
        cls.title = own.get("title", in_words(cls.__name__))
        if "estimators" in own and not isinstance(own["estimators"], Choices):
            cls.param.add_parameter("estimators", _estimators_setting(cls, own["estimators"]))
        if not inspect.isabstract(cls):
            cls._complete()
        if not own.get("_unlisted"):
            registry.register(cls, "study", cls.family)

    @classmethod
    def _complete(cls) -> None:
        """Check a class that can be run, and fill in what it has left to the defaults."""
        if "estimators" not in cls.declared():
            raise SettingError(f"{cls.__name__} needs a line such as: estimators = [MyEstimator]")
        metrics = cls.metrics if isinstance(cls.metrics, Mapping) else {}
        if not metrics or not all(isinstance(each, Metric) for each in metrics.values()):
            raise SettingError(
                f'{cls.__name__} needs a line such as: metrics = {{"error": ss.Metric("Error")}}'
            )
        if all(inspect.isabstract(base) for base in cls.__mro__[1:] if issubclass(base, Study)):
            check_names(cls.__name__, cls.declared(), metrics, dir(Study))
        events = [name for name, metric in metrics.items() if metric.is_event]
        if tests := [name for name in events if _TEST_NAME.fullmatch(name.lower())]:
            cls.metrics = {**metrics, **{n: replace(metrics[n], is_test=True) for n in tests}}
        for listing in ("core_metrics", "default_metrics"):
            kept = tuple(name for name in getattr(cls, listing) if name in metrics)
            if listing not in vars(cls):
                added = [name for name in metrics if name not in super(cls, cls).metrics]  # type: ignore[misc]
                kept = (*kept, *added)
            setattr(cls, listing, kept or tuple(metrics))
        if "theory" in vars(cls) and not cls.theory_curves:
            cls.theory_curves = {name: Theory("Theory", (name,)) for name in metrics}


def _estimators_setting(study: type[Study], given: Any) -> Choices:
    """Make the setting whose default is a plain list in the body of a class."""
    items = list(given) if isinstance(given, list | tuple) else [given]
    for base in study.__mro__[1:]:
        if isinstance(inherited := vars(base).get("estimators"), Choices):
            kind, known = inherited.kind, list(inherited.among)
            break
    else:
        kind, known = Estimator, []
    classes = [each if isinstance(each, type) else type(each) for each in items]
    among = [] if kind._kind else [*known, *(c for c in classes if issubclass(c, kind))]
    setting = Choices(kind, [], label="Estimators", doc="Each is given the same data.", among=among)
    if (chosen := setting.decode(items)) is None or any(each.extras() for each in chosen):
        raise SettingError(
            f"{study.__name__}.estimators must list subclasses of ss.{kind.__name__}, or objects "
            f"of them that differ only in their parameters; got {short_repr(given)}."
        )
    setting.default = setting.encode(chosen)
    return setting
