"""The studies on one chart, and labels that tell them apart."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from samplescope.engine.study import Study
from samplescope.settings.base import Option, Settings
from samplescope.settings.text import as_text
from samplescope.settings.validation import unset_word
from samplescope.settings.words import written

Varied = Mapping[str, Sequence[float]]
"""The setting on the horizontal axis, with its values. Empty when that axis is n."""


@dataclass(frozen=True, eq=False)
class Subject:
    """A study, and how to make it again."""

    study: Study
    recipe: str = ""
    """Python that makes `study`, where its settings alone do not."""

    def one_estimator_each(self) -> list["Subject"]:
        """Split it. The parts still meet the same data, and each keeps its trials in the cache."""
        estimators = self.study.estimators
        return [replace(self, study=self.study.replace(estimators=[each])) for each in estimators]

    def ends(self, varied: Varied) -> list[Study]:
        """Return the study at both ends of its curve. A setting may matter at only one of them."""
        places = [{name: end(xs)} for name, xs in varied.items() for end in (min, max)]
        return [self.study.replace(**place) for place in places] or [self.study]

    def curve(self, varied: Varied) -> Hashable:
        """Return a key that is equal for subjects with the same curve."""
        return tuple(study.identity() for study in self.ends(varied))


def other_curves(
    subjects: Iterable[Subject], shown: Iterable[Subject], varied: Varied
) -> list[Subject]:
    """Return the first subject with each curve that is not shown already."""
    curves: dict[Hashable, Subject] = {}
    for subject in subjects:
        curves.setdefault(subject.curve(varied), subject)
    repeated = {subject.curve(varied) for subject in shown} if curves else set()
    return [subject for curve, subject in curves.items() if curve not in repeated]


def symbol(settings: Settings, name: str) -> str:
    """Return the letter that ends a setting's label, as in "Noise σ", or else its name in words."""
    letter = str(settings.declared()[name].label).rpartition(" ")[2]
    return letter if len(letter) == 1 and letter.isalpha() else name.replace("_", " ")


def labels(subjects: Sequence[Subject], varied: Varied) -> list[str]:
    """Label different curves, oldest first, by the settings that set them apart."""
    if len(subjects) == 1:
        return [""]
    values = [subject.study.to_dict() for subject in subjects]
    idle = [
        set.intersection(*(set(end.inactive()) for end in subject.ends(varied)))
        for subject in subjects
    ]
    parts: list[list[str]] = [[] for _ in subjects]
    for name, parameter in subjects[0].study.declared().items():
        active = [i for i in range(len(subjects)) if name not in idle[i]]
        compared = [values[i][name] for i in active]
        if len(active) < len(subjects):
            # A label without it would suggest its default, or the value that its control shows.
            compared = [parameter.default, *(each[name] for each in values)]
        if name in varied or all(value == compared[0] for value in compared):
            continue
        lead = "" if name == "estimators" else f"{symbol(subjects[0].study, name)} = "
        texts = [_in_words(getattr(subjects[i].study, name)) for i in active]
        texts = [unset_word(parameter) if text == "auto" else text for text in texts]
        texts = _numbered(texts, [values[i][name] for i in active])
        for i, text in zip(active, texts, strict=True):
            parts[i].append(lead + text)
    return [", ".join(words) for words in parts]


def _numbered(texts: Sequence[str], values: Sequence[Any]) -> list[str]:
    """Number the later of different values that read alike, such as two uploads with one name."""
    namesakes: dict[str, list[Any]] = {}
    numbered = []
    for text, value in zip(texts, values, strict=True):
        if value not in (known := namesakes.setdefault(text, [])):
            known.append(value)
        numbered.append(f"{text} ({turn + 1})" if (turn := known.index(value)) else text)
    return numbered


def _in_words(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_in_words, value))
    if isinstance(value, tuple):
        return (
            ", ".join(map(written, value))
            if np.ndim(value) == 1 and len(value) <= 4
            else "your own"
        )
    if isinstance(value, Option):
        changed = ", ".join(f"{name} = {as_text(v)}" for name, v in value.changed().items())
        return f"{value.title} ({changed})" if changed else value.title
    if value is None or np.isscalar(value):
        return as_text(value)
    return str(getattr(value, "name", value))
