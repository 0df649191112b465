"""All that fixes the rows of a sweep or a plan, and so must match when a file is continued."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from samplescope.engine.grid import Point
from samplescope.engine.pilot import FromPilot
from samplescope.engine.seeding import checked_seed
from samplescope.engine.storage.stand_in import describe, stand_in
from samplescope.engine.study import Study
from samplescope.engine.target import Target
from samplescope.engine.user_code import UserCode, differs
from samplescope.errors import SettingError
from samplescope.settings import registry
from samplescope.settings.validation import short_repr


@dataclass(frozen=True, eq=False)
class Setup:
    """A study, the points of its grid, the seed and the metrics; for plans, each point's target."""

    study: Study
    seed: int
    metrics: tuple[str, ...]
    points: Sequence[Point]
    targets: Sequence[Target]
    code: str
    """The digest of any code of the user's own, as it was when the run began."""

    revision: int = 0
    """The studies' `method_revision`, as it was then."""

    @classmethod
    def of(
        cls,
        study: Study,
        seed: int,
        metrics: tuple[str, ...],
        points: Sequence[Point],
        targets: Sequence[Target] = (),
    ) -> "Setup":
        """Describe a run that starts now."""
        code, revision = _digest(points), max(point.study.method_revision for point in points)
        return cls(study.replace(), checked_seed(seed), metrics, points, targets, code, revision)

    @property
    def varied(self) -> list[str]:
        """The columns of the settings that differ between points."""
        return list(self.points[0].at)

    @property
    def is_outdated(self) -> bool:
        """Whether its rows were simulated by a method that has changed since."""
        return self.revision < max(point.study.method_revision for point in self.points)

    def to_dict(self) -> dict[str, Any]:
        """Return JSON-ready data. A point holds only the settings in which it differs."""
        base = self.study.to_dict()
        points = [
            {"at": p.at, "settings": {n: v for n, v in p.study.to_dict().items() if v != base[n]}}
            for p in self.points
        ]
        data = {
            "family": self.study.family,
            "study": base,
            "seed": self.seed,
            "metrics": list(self.metrics),
            "revision": self.revision,
            "points": points,
            "targets": [asdict(target) for target in self.targets],
        }
        if self.code or self.study.needs_data:  # so that the file opens without that code or table
            data["described"] = describe(self.study)
        if self.code:
            data["code"] = self.code
        return data

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Setup":
        """Undo `to_dict`. Without a user's table or unchanged code, the study is a stand-in."""
        code, revision = data.get("code", ""), data.get("revision", 0)
        try:
            if (kind := registry.find("study", data["family"])) is None:
                raise SettingError(f"No study called {data['family']!r} is defined.")
            study = kind(**data["study"])
            points = _points(study, data)
            if differs(code, _digest(points)):
                raise SettingError("Its code is not the one that is defined now.")
        except (SettingError, TypeError) as error:
            remedy = "Define or import the code that made the file, and open it again."
            if (about := data.get("described")) is None:
                if kind is None or kind.needs_data:
                    raise
                remedy = "So it was made by a method that SampleScope no longer has."
                usual, revision = kind(), -1
                changed = [n for n, v in data["study"].items() if v != usual.to_dict().get(n)]
                about = describe(usual) | {"changed": changed}
            reason = str(error) if about.get("needs_data") else f"{error} {remedy}"
            study = stand_in(data, about, reason)
            points = _points(study, data)
        targets = [Target(**target) for target in data["targets"]]
        seed, metrics = int(data["seed"]), tuple(data["metrics"])
        return cls(study, seed, metrics, points, targets, code, revision)

    def difference(self, other: "Setup") -> str | None:
        """Say where another setup first departs from this one, if it does."""
        ours, theirs = dict(self._aspects()), dict(other._aspects())
        saved, present = self.study, other.study
        # An older file has the fit itself, in place of a digest of the table.
        if (
            isinstance(present, FromPilot)
            and isinstance(saved, type(present))
            and present.pilot.is_like(saved.pilot, self.metrics)
        ):
            del ours["pilot"]
        for name, value in ours.items():
            if value != theirs.get(name):
                if isinstance(value, dict) and "digest" in value and other.study.needs_data:
                    return "it was made from another table, or with another model of it"
                there, here = short_repr(value), short_repr(theirs.get(name))
                return f"{name} is {there} there and {here} here"
        if differs(self.code, other.code):
            return "your own code, or a value that it reads, has changed since"
        return None

    def _aspects(self) -> Iterator[tuple[str, Any]]:
        yield "the command", "plan" if self.targets else "sweep"
        yield "the kind of study", self.study.family
        yield "seed", self.seed
        yield "the grid", self.varied
        for name in self.varied:
            yield name, list(dict.fromkeys(point.at[name] for point in self.points))
        settings = [point.study.to_dict() for point in self.points]
        for name in settings[0]:
            values = {json.dumps(each[name]): each[name] for each in settings}
            label = f"the setting {name}" if name in self.varied else name
            yield label, settings[0][name] if len(values) == 1 else list(values.values())
        yield "the target", ", ".join(dict.fromkeys(target.plain_goal for target in self.targets))
        yield "metrics", list(self.metrics)


def _points(study: Study, data: Mapping[str, Any]) -> list[Point]:
    return [Point(dict(p["at"]), study.replace(**p["settings"])) for p in data["points"]]


def _digest(points: Sequence[Point]) -> str:
    return UserCode(point.study for point in points).digest
