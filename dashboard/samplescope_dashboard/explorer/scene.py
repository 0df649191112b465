"""A snapshot of the settings on a page, and the curves that they call for."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from samplescope.errors import SettingError
from samplescope.experiments.settings import Choice, Option
from samplescope.experiments.study import Study
from samplescope.experiments.text import as_text
from samplescope.experiments.trials import Experiment
from samplescope_dashboard.compute.ledger import Ledger, Place
from samplescope_dashboard.compute.pool import Client
from samplescope_dashboard.explorer.live_plan import LivePlan
from samplescope_dashboard.explorer.tracks import Track
from samplescope_dashboard.explorer.view import View

SIZES = [round(10 ** (step / 3)) for step in range(16)]
"""Curves use these n alone, so that a longer curve reuses a shorter one's trials."""

_SYMBOLS = {"kappa": "κ", "sigma": "σ", "x_distribution": "x", "estimators": ""}


class Scene:
    """One curve for each estimator of the study, then one for each pinned study."""

    def __init__(
        self,
        client: Client,
        study: Study,
        view: View,
        pins: Sequence[Study],
        axes: Mapping[str, Sequence[float]],
    ) -> None:
        self._client, self._axes = client, axes
        self.study, self.view = study.replace(), view.replace()
        self.study.checked_n(view.n)
        self.target = view.target(study)
        self.current = _one_estimator_each([self.study])
        shown = {each.identity() for each in self.current}
        self.pinned = [each for each in _one_estimator_each(pins) if each.identity() not in shown]
        self.ledgers = [self._open(each) for each in self.current]
        self._ledgers: dict[tuple[int, float | None], Ledger | None] = {
            (index, None): ledger for index, ledger in enumerate(self.ledgers)
        }
        self.ledger = self.ledgers[0]
        self.here = Place(self.ledger, view.n)
        self.live_plan = LivePlan(self.ledger, self.target, view.precision, view.max_plan_trials)

    @property
    def x_now(self) -> float:
        """Where the settings stand on the horizontal axis."""
        axis = self.view.axis
        return float(self.view.n if axis == "n" else getattr(self.study, axis))

    def xs(self) -> list[float]:
        """Return the horizontal axis's values. Those of n stretch to the marker and the answer."""
        if self.view.axis != "n":
            return sorted({*self._axes[self.view.axis], self.x_now})
        needed = [self._axes["n"][0], self._axes["n"][-1], self.view.n]
        if (plan := self.live_plan.plan) and plan.n:
            needed.append(plan.n)
        low = max(n for n in SIZES if n <= min(needed))
        high = min(n for n in SIZES if n >= max(needed))
        return [n for n in SIZES if low <= n <= high]

    def tracks(self) -> list[Track]:
        """Return the curves, labelled by what differs. Points over the size limits are left out."""
        studies, xs = [*self.current, *self.pinned], self.xs()
        labels = differences(studies, ignore=self.view.axis)
        return [
            Track(
                label,
                {x: place for x in xs if (place := self._place(i, study, x))},
                self.view.trials,
            )
            for i, (study, label) in enumerate(zip(studies, labels, strict=True))
        ]

    def styles(self) -> list[int]:
        """Number each track's colour and marker. A method keeps its own, whatever else is shown."""
        methods = self.study.declared()["estimators"]
        assert isinstance(methods, Choice)
        chosen = [each.key for each in self.study.estimators]
        own = list(map([*methods.names(), *chosen].index, chosen))
        free = (style for style in itertools.count() if style not in own)
        return [*own, *itertools.islice(free, len(self.pinned))]

    def _place(self, index: int, study: Study, x: float) -> Place | None:
        along_n = self.view.axis == "n"
        key = index, None if along_n else x
        if key not in self._ledgers:
            try:
                self._ledgers[key] = self._open(
                    study if along_n else study.replace(**{self.view.axis: x})
                )
            except SettingError:
                self._ledgers[key] = None
        ledger, n = self._ledgers[key], int(x) if along_n else self.view.n
        return Place(ledger, n) if ledger and n <= ledger.experiment.study.largest_n else None

    def _open(self, study: Study) -> Ledger:
        metrics = [self.view.metric, self.target.metric]
        return self._client.ledger(Experiment(study, self.view.seed, metrics))


def _one_estimator_each(studies: Sequence[Study]) -> list[Study]:
    # They still meet the same data, and adding one leaves the others' trials in the cache.
    return [study.replace(estimators=[each]) for study in studies for each in study.estimators]


def differences(studies: Sequence[Study], ignore: str = "") -> list[str]:
    """Label each study by the settings in which the studies differ."""
    words = [_in_words(study) for study in studies]
    names = [
        name
        for name in dict.fromkeys(name for each in words for name in each)
        if name != ignore and len({each[name] for each in words if name in each}) > 1
    ]
    return [", ".join(each[name] for name in names if name in each) for each in words]


def _in_words(study: Study) -> dict[str, str]:
    idle = study.inactive()
    words = {}
    for name, value in study.values().items():
        if name not in idle:
            symbol = _SYMBOLS.get(name, name.replace("_", " "))
            words[name] = f"{symbol} = {_value(value)}" if symbol else _value(value)
    return words


def _value(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_value, value))
    if not isinstance(value, Option):
        return as_text(value) if value is None or np.isscalar(value) else value.name
    changed = ", ".join(f"{name} = {as_text(v)}" for name, v in value.changed().items())
    return f"{value.title} ({changed})" if changed else value.title
