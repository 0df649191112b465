"""What a saved file says of its study, and a study made of that when its code or table is gone."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, ClassVar, NoReturn

import param

from samplescope.engine.metric import Metric
from samplescope.engine.study import Estimator, Study
from samplescope.engine.unit import Unit
from samplescope.errors import SettingError
from samplescope.settings.choices import Choices


def describe(study: Study) -> dict[str, Any]:
    """Return all that is needed to summarise and draw a study's rows, as JSON-ready data."""
    return {
        "class": type(study).__name__,
        "labels": {name: str(p.label) for name, p in study.declared().items()},
        "metrics": {
            name: asdict(metric) | {"worst": str(metric.worst)}
            for name, metric in study.metrics.items()
        },
        "default_metrics": list(study.default_metrics),
        "estimators": {type(each).key: type(each).title for each in study.estimators},
        "largest_n": study.largest_n,
        "changed": list(study.changed()),
        "unit": asdict(study.sampling_unit),
        "needs_data": study.needs_data,
    }


class StandIn(Study):
    """A study that can be read about, but not run."""

    reason: ClassVar[str]

    def check(self) -> NoReturn:
        raise SettingError(f"This study was read from a file, and cannot be run. {self.reason}")


def stand_in(header: Mapping[str, Any], about: Mapping[str, Any], reason: str) -> Study:
    """Return a study with the settings in a file's first line, and labels from `describe`."""
    settings = header["study"]

    def refuse(self: StandIn, *_: Any) -> NoReturn:
        self.check()

    encoded = [each for p in header["points"] for each in p["settings"].get("estimators", ())]
    chosen = [e if isinstance(e, dict) else {"name": e} for e in encoded + settings["estimators"]]
    own = {each["name"]: each for each in sorted(chosen, key=len)}
    estimators = [
        type(
            "Recorded",
            (Estimator,),
            {name: param.Parameter() for name in each if name not in ("name", "as")}
            | {"key": key, "title": about["estimators"].get(key, key), "fit": refuse},
        )
        for key, each in own.items()
    ]
    defaults = {name: None if name in about["changed"] else v for name, v in settings.items()}
    body: dict[str, Any] = {
        name: param.Parameter(default, label=about["labels"].get(name, name))
        for name, default in defaults.items()
    }
    choices = Choices(Estimator, defaults["estimators"], label="", doc="", among=estimators)
    body |= {
        "estimators": choices,
        "family": header["family"],
        "metrics": {name: Metric(**metric) for name, metric in about["metrics"].items()},
        "default_metrics": tuple(about["default_metrics"]),
        "largest_n": about["largest_n"],
        "sampling_unit": Unit(**about.get("unit", {})),
        "needs_data": about.get("needs_data", False),
        "reason": reason,
        "generate": refuse,
        "score": refuse,
        "_unlisted": True,
    }
    study: Study = type(about["class"], (StandIn,), body)(**settings)
    return study
