"""All that fixes the rows of a sweep or a plan, and so must match when a file is continued."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from samplescope.engine.grid import Point
from samplescope.engine.lineage import replaced_options, study_class, subclass_name
from samplescope.engine.study import Study
from samplescope.engine.target import Target
from samplescope.settings.validation import short_repr


@dataclass(frozen=True, eq=False)
class Setup:
    """A study, the points of its grid, the seed and the metrics; for plans, each point's target."""

    study: Study
    seed: int
    metrics: tuple[str, ...]
    points: Sequence[Point]
    targets: Sequence[Target] = ()

    @property
    def varied(self) -> list[str]:
        """The names of the settings that differ between points."""
        return list(self.points[0].at)

    @property
    def replaced(self) -> list[str]:
        """The keys of built-in laws and estimators that here mean a user's own."""
        return replaced_options(point.study for point in self.points)

    def to_dict(self) -> dict[str, Any]:
        """Return JSON-ready data. A point holds only the settings in which it differs."""
        base = self.study.to_dict()
        return {
            "family": self.study.family,
            "subclass": subclass_name(self.study),
            "replaced": self.replaced,
            "study": base,
            "seed": self.seed,
            "metrics": list(self.metrics),
            "points": [
                {
                    "at": p.at,
                    "settings": {n: v for n, v in p.study.to_dict().items() if v != base[n]},
                }
                for p in self.points
            ],
            "targets": [asdict(target) for target in self.targets],
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Setup":
        """Undo `to_dict`."""
        study = study_class(data["family"], data.get("subclass"), data["study"])(**data["study"])
        points = [Point(dict(p["at"]), study.replace(**p["settings"])) for p in data["points"]]
        targets = [Target(**target) for target in data["targets"]]
        return cls(study, int(data["seed"]), tuple(data["metrics"]), points, targets)

    def difference(self, other: "Setup") -> str | None:
        """Say where another setup first departs from this one, if it does."""
        ours, theirs = dict(self._aspects()), dict(other._aspects())
        for name, value in ours.items():
            if value != theirs.get(name):
                return (
                    f"{name} is {short_repr(value)} there and {short_repr(theirs.get(name))} here"
                )
        return None

    def _aspects(self) -> Iterator[tuple[str, Any]]:
        yield "the command", "plan" if self.targets else "sweep"
        yield "the kind of study", self.study.family
        subclass = subclass_name(self.study)
        yield "the study", f"the subclass {subclass}" if subclass else "no subclass"
        yield "seed", self.seed
        yield "the grid", self.varied
        for name in self.varied:
            yield name, list(dict.fromkeys(point.at[name] for point in self.points))
        settings = [point.study.to_dict() for point in self.points]
        for name in settings[0]:
            values = {json.dumps(each[name]): each[name] for each in settings}
            label = f"the setting {name}" if name in self.varied else name
            yield label, settings[0][name] if len(values) == 1 else list(values.values())
        yield "the target", ", ".join(dict.fromkeys(target.goal for target in self.targets))
        yield "metrics", list(self.metrics)
