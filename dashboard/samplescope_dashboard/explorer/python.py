"""The Python that reproduces what is on a page."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import samplescope
from samplescope.charts.figure import Figure
from samplescope.engine.study import Study
from samplescope.plugins import plugin_of
from samplescope.settings.validation import CustomParameter
from samplescope_dashboard.explorer.comparison import Comparison
from samplescope_dashboard.explorer.live_curve import LiveCurve
from samplescope_dashboard.explorer.main_chart import Snapshot
from samplescope_dashboard.explorer.subjects import Subject

IMPORT = "import samplescope as ss\n"
PANDAS = "import pandas as pd\n"
UNFINISHED = "# The run had not ended. These are the trials that it had at each point."


def _call(function: str, *written: str, **keywords: Any) -> str:
    arguments = [*written, *(f"{name}={value!r}" for name, value in keywords.items())]
    line = f"{function}({', '.join(arguments)})"
    one_each = "".join(f"    {argument},\n" for argument in arguments)
    return line if len(line) <= 78 else f"{function}(\n{one_each})"


def _imports(studies: Iterable[Study]) -> str:
    """Import the library, and load the plug-ins that the studies choose from."""
    parts = (part for study in studies for part in (study, *study.options()))
    paths = sorted({path.name for part in parts if (path := plugin_of(type(part)))})
    if not paths:
        return IMPORT
    loads = "".join(f"load_plugin(Path({path!r}))\n" for path in paths)
    return (
        f"from pathlib import Path\n\n{IMPORT}from samplescope.plugins import load_plugin\n\n"
        f"# Run this beside your copy of each plug-in.\n{loads}"
    )


def _construct(study: Study, kind: str = "", **code: str) -> str:
    """Write the call that makes a study. `code` is what to write for some of its settings."""
    built_in = f"ss.{type(study).__name__}" if type(study) in vars(samplescope).values() else ""
    kind = kind or built_in or f"ss.Study.available()[{study.family!r}]"
    changed, declared = study.changed(), study.declared()
    for name in changed.keys() - code.keys():
        if isinstance(setting := declared[name], CustomParameter):
            code[name] = setting.as_python(getattr(study, name))
    names = [name for name in declared if name in code or name in changed]
    return _call(kind, *(f"{n}={code[n] if n in code else repr(changed[n])}" for n in names))


def _define(subject: Subject, fixed: Collection[str]) -> str:
    """Return code that leaves the subject's study in `study`."""
    if not subject.recipe:
        return f"study = {_construct(subject.study)}"
    kept = {name: f"study.{name}" for name in fixed}
    return f"{subject.recipe}\nstudy = {_construct(subject.study, 'type(study)', **kept)}"


def _plain(x: float) -> float:
    return int(x) if x % 1 == 0 else x


def _sweep(study: str, x: str, xs: Iterable[float], n: int, **keywords: Any) -> str:
    return _call("ss.sweep", study, **{"n": n, x: list(map(_plain, xs))}, **keywords)


def _gather(study: str, live_curve: LiveCurve, x: str, n: int, label: str, **keywords: Any) -> str:
    """Return code that adds a live curve's rows to `tables`, however far it had got."""
    rows = f"tables.append(result.rows{label})"
    if live_curve.complete:
        sweep = _sweep(study, x, live_curve.rows, n, trials=live_curve.trials, **keywords)
        return f"result = {sweep}\n{rows}"
    counts = {_plain(at): len(some) for at, some in live_curve.rows.items()}
    place = ["n=x"] if x == "n" else [f"n={n}", f"{x}=[x]"]
    sweep = _call("ss.sweep", study, *place, "trials=trials", **keywords).replace("\n", "\n    ")
    return f"{UNFINISHED}\nfor x, trials in {counts}.items():\n    result = {sweep}\n    {rows}"


def _joined(live_curves: Iterable[LiveCurve]) -> str:
    some = any(live_curve.rows for live_curve in live_curves)
    return "rows = pd.concat(tables, ignore_index=True)" if some else "rows = pd.DataFrame()"


def explorer_python(snapshot: Snapshot) -> str:
    """Return code whose `rows` are the page's, and whose `plan` is its headline."""
    comparison, view = snapshot.comparison, snapshot.comparison.view
    imports = _imports(each.study for each in [comparison.subject, *comparison.pinned])
    keywords, fixed = {"seed": view.seed, "metrics": [view.metric]}, view.fixed
    if not comparison.pinned and all(live_curve.complete for live_curve in snapshot.live_curves):
        xs = snapshot.live_curves[0].rows
        lines = [
            imports,
            _define(comparison.subject, fixed),
            f"result = {_sweep('study', view.axis, xs, view.n, trials=view.trials, **keywords)}",
            "rows = result.rows",
            f"print(result.summary({view.metric!r}))",
        ]
        return "\n".join([*lines, "", _plans(snapshot), ""])

    def gather(study: str, live_curve: LiveCurve) -> str:
        label = f".assign(curve={live_curve.label!r})" if comparison.pinned else ""
        return _gather(study, live_curve, view.axis, view.n, label, **keywords)

    lines = [PANDAS, imports, "tables = []"]
    for pin, live_curve in snapshot.pinned():
        upload = " It needs its file as that was when it was pinned." if pin.study.private else ""
        lines += [f"\n# A pinned curve.{upload}", _define(pin, fixed), gather("study", live_curve)]
    lines += ["", _define(comparison.subject, fixed)]
    for study, live_curve in zip(_each_estimator(comparison), snapshot.live_curves, strict=False):
        lines.append(gather(study, live_curve))
    return "\n".join(
        [*lines, "", _joined(snapshot.live_curves), "print(rows)", "", _plans(snapshot), ""]
    )


def _each_estimator(comparison: Comparison) -> list[str]:
    if len(comparison.current) == 1:
        return ["study"]
    return [
        f"study.replace(estimators=study.estimators[{i}])" for i in range(len(comparison.current))
    ]


def _plans(snapshot: Snapshot) -> str:
    comparison = snapshot.comparison
    view, target = comparison.view, comparison.target
    bound = {target.keyword: target.threshold} if view.metric in view.target_keys else {}
    keywords = (
        {"metric": target.metric}
        | bound
        | {
            "success_rate": target.success_rate,
            "seed": view.seed,
            "precision": view.precision,
            "max_n": comparison.searches[0].max_n,
            "max_trials": view.max_plan_trials,
        }
    )
    ended = all(plan and not plan.provisional for plan in snapshot.plans)
    note = "" if ended else "# The page's search had not ended. This one runs to its end.\n"
    return f"{note}plan = {_call('ss.plan', 'study', **keywords)}\nprint(plan)"


def grid_python(study: Study, keywords: Mapping[str, Any]) -> str:
    """Return code whose `grid` holds the page's plans, and whose `rows` are their trials."""
    call = _call("ss.plan", "study", **keywords)
    return (
        f"{_imports([study])}\nstudy = {_construct(study)}\ngrid = {call}\n"
        "rows = grid.rows\nprint(grid)\n"
    )


def figures_python(drawn: Sequence[tuple[Figure, Sequence[LiveCurve]]], seed: int) -> str:
    """Return code whose `rows` are those behind some figures, given each series' curve."""
    studies = (series.study for figure, _ in drawn for series in figure.series)
    lines = [PANDAS, _imports(studies), "tables = []"]
    for figure, live_curves in drawn:
        keywords = {"seed": seed, "metrics": sorted(set(figure.metrics))}
        for series, live_curve in zip(figure.series, live_curves, strict=False):
            label = f".assign(series={series.label!r})"
            lines += [
                f"\nstudy = {_construct(series.study)}",
                _gather("study", live_curve, figure.x, series.n, label, **keywords),
            ]
    return "\n".join([*lines, "", _joined(t for _, live_curves in drawn for t in live_curves), ""])
