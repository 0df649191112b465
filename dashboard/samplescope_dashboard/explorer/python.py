"""The Python that reproduces what is on a page."""

import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from samplescope.charts.figure import Figure
from samplescope.experiments.study import Study
from samplescope_dashboard.explorer.picture import Frame
from samplescope_dashboard.explorer.scene import Scene
from samplescope_dashboard.explorer.subjects import Subject
from samplescope_dashboard.explorer.tracks import Track

IMPORT = "import samplescope as ss\n"
PANDAS = "import pandas as pd\n"
PLUGIN = "samplescope_plugin_"  # how the name of a plug-in's module starts
UNFINISHED = "# The run had not ended. These are the trials that it had at each point."


def _call(function: str, *written: str, **keywords: Any) -> str:
    arguments = [*written, *(f"{name}={value!r}" for name, value in keywords.items())]
    line = f"{function}({', '.join(arguments)})"
    one_each = "".join(f"    {argument},\n" for argument in arguments)
    return line if len(line) <= 78 else f"{function}(\n{one_each})"


def _imports(studies: Iterable[Study]) -> str:
    """Import the library, and load the plug-ins that the studies choose from."""
    modules = {type(option).__module__ for study in studies for option in study.options()}
    plugins = [sys.modules[name] for name in sorted(modules) if name.startswith(PLUGIN)]
    paths = [str(Path(str(module.__file__)).resolve()) for module in plugins]
    if not paths:
        return IMPORT
    loads = "".join(f"load_plugin(Path({path!r}))\n" for path in paths)
    return (
        f"from pathlib import Path\n\n{IMPORT}from samplescope.plugins import load_plugin\n\n"
        f"# On another machine than the server, give the path of your own copy.\n{loads}"
    )


def _construct(study: Study) -> str:
    return _call(f"ss.{type(study).__name__}", **study.changed())


def _define(subject: Subject, fixed: Collection[str]) -> str:
    """Return code that leaves the subject's study in `study`."""
    study = subject.study
    if subject.recipe:
        start, kind = f"{subject.recipe}\n", "type(study)"
        own = {name: f"study.{name}" for name in fixed if name in study.declared()}
    elif study.private:  # only an uploaded network has no recipe
        start, kind = "", "ss.NetworkStudy"
        own = {"network": f"ss.read_bif({study.values()['network'].name!r})"}
    else:
        return f"study = {_construct(study)}"
    settings = {name: value for name, value in study.changed().items() if name not in own}
    return f"{start}study = {_call(kind, *map('='.join, own.items()), **settings)}"


def _plain(x: float) -> float:
    return int(x) if x % 1 == 0 else x


def _sweep(study: str, x: str, xs: Iterable[float], n: int, **keywords: Any) -> str:
    return _call("ss.sweep", study, **{"n": n, x: list(map(_plain, xs))}, **keywords)


def _gather(study: str, track: Track, x: str, n: int, label: str, **keywords: Any) -> str:
    """Return code that adds a track's rows to `tables`, however far it had got."""
    rows = f"tables.append(result.rows{label})"
    if track.complete:
        return (
            f"result = {_sweep(study, x, track.rows, n, trials=track.trials, **keywords)}\n{rows}"
        )
    counts = {_plain(at): len(some) for at, some in track.rows.items()}
    place = ["n=x"] if x == "n" else [f"n={n}", f"{x}=[x]"]
    sweep = _call("ss.sweep", study, *place, "trials=trials", **keywords).replace("\n", "\n    ")
    return f"{UNFINISHED}\nfor x, trials in {counts}.items():\n    result = {sweep}\n    {rows}"


def _joined(tracks: Iterable[Track]) -> str:
    some = any(track.rows for track in tracks)
    return "rows = pd.concat(tables, ignore_index=True)" if some else "rows = pd.DataFrame()"


def explorer_python(frame: Frame, fixed: Collection[str]) -> str:
    """Return code whose `rows` are the page's, and whose `plan` is its headline."""
    scene, view = frame.scene, frame.scene.view
    imports = _imports(each.study for each in [scene.subject, *scene.pinned])
    keywords = {"seed": view.seed, "metrics": [view.metric]}
    if not scene.pinned and all(track.complete for track in frame.tracks):
        xs = frame.tracks[0].rows
        lines = [
            imports,
            _define(scene.subject, fixed),
            f"result = {_sweep('study', view.axis, xs, view.n, trials=view.trials, **keywords)}",
            "rows = result.rows",
            f"print(result.summary({view.metric!r}))",
        ]
        return "\n".join([*lines, "", _plans(frame), ""])

    def gather(study: str, track: Track) -> str:
        label = f".assign(curve={track.label!r})" if scene.pinned else ""
        return _gather(study, track, view.axis, view.n, label, **keywords)

    lines = [PANDAS, imports, "tables = []"]
    for pin, track in frame.pinned():
        upload = " It needs its file as that was when it was pinned." if pin.study.private else ""
        lines += [f"\n# A pinned curve.{upload}", _define(pin, fixed), gather("study", track)]
    lines += ["", _define(scene.subject, fixed)]
    for study, track in zip(_each_estimator(scene), frame.tracks, strict=False):
        lines.append(gather(study, track))
    return "\n".join([*lines, "", _joined(frame.tracks), "print(rows)", "", _plans(frame), ""])


def _each_estimator(scene: Scene) -> list[str]:
    if len(scene.current) == 1:
        return ["study"]
    return [f"study.replace(estimators=study.estimators[{i}])" for i in range(len(scene.current))]


def _plans(frame: Frame) -> str:
    scene = frame.scene
    view, target = scene.view, scene.target
    goals: dict[str, dict[str, Any]] = {
        "tv": {"epsilon": target.threshold},
        "f1": {"f1": target.threshold},
        "exact": {"exact": True},
    }
    if target.metric not in goals:
        return f"# The n needed is left out: ss.plan takes no target of {target.description}."
    keywords = goals[target.metric] | {
        "success_rate": target.success_rate,
        "seed": view.seed,
        "precision": view.precision,
        "max_n": scene.searches[0].max_n,
        "max_trials": view.max_plan_trials,
    }
    ended = all(plan and not plan.provisional for plan in frame.plans)
    note = "" if ended else "# The page's search had not ended. This one runs to its end.\n"
    return f"{note}plan = {_call('ss.plan', 'study', **keywords)}\nprint(plan)"


def grid_python(study: Study, keywords: Mapping[str, Any]) -> str:
    """Return code whose `grid` holds the page's plans, and whose `rows` are their trials."""
    call = _call("ss.plan", "study", **keywords)
    return (
        f"{_imports([study])}\nstudy = {_construct(study)}\ngrid = {call}\n"
        "rows = grid.rows\nprint(grid)\n"
    )


def figures_python(drawn: Sequence[tuple[Figure, Sequence[Track]]], seed: int) -> str:
    """Return code whose `rows` are those behind some figures, given a track for each series."""
    studies = (series.study for figure, _ in drawn for series in figure.series)
    lines = [PANDAS, _imports(studies), "tables = []"]
    for figure, tracks in drawn:
        keywords = {"seed": seed, "metrics": sorted(set(figure.metrics))}
        for series, track in zip(figure.series, tracks, strict=False):
            label = f".assign(series={series.label!r})"
            lines += [
                f"\nstudy = {_construct(series.study)}",
                _gather("study", track, figure.x, series.n, label, **keywords),
            ]
    return "\n".join([*lines, "", _joined(t for _, tracks in drawn for t in tracks), ""])
