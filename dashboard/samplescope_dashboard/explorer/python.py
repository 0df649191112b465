"""The Python that reproduces what is on a page."""

from collections.abc import Collection, Mapping
from typing import Any

from samplescope.charts.figure import Figure
from samplescope.experiments.study import Study
from samplescope_dashboard.explorer.picture import Frame

IMPORT = "import samplescope as ss\n"


def _call(function: str, *positional: str, **keywords: Any) -> str:
    arguments = [*positional, *(f"{name}={value!r}" for name, value in keywords.items())]
    line = f"{function}({', '.join(arguments)})"
    one_each = "".join(f"    {argument},\n" for argument in arguments)
    return line if len(line) <= 78 else f"{function}(\n{one_each})"


def _settings(study: Study, without: Collection[str] = ()) -> dict[str, Any]:
    return {name: value for name, value in study.changed().items() if name not in without}


def _construct(study: Study) -> str:
    if study.private:  # only an uploaded network gets here
        return _call(
            "ss.NetworkStudy",
            'network=ss.read_bif("your_network.bif")',
            **_settings(study, ["network"]),
        )
    return _call(f"ss.{type(study).__name__}", **_settings(study))


def _axes(x: str, xs: Collection[float], n: int) -> Mapping[str, Any]:
    return {"n": n} | {x: [int(value) if value % 1 == 0 else value for value in xs]}


def explorer_python(frame: Frame, recipe: str, fixed: Collection[str]) -> str:
    """Return code whose `rows` are the page's, and whose `plan` is its headline."""
    scene = frame.scene
    view, study, target = scene.view, scene.study, scene.target
    lines = [IMPORT, recipe or f"study = {_construct(study)}"]
    if recipe and (changes := _settings(study, fixed)):
        lines.append(f"study = {_call('study.replace', **changes)}")

    def sweep(subject: str, track: int) -> str:
        axes = _axes(view.axis, sorted(frame.tracks[track].places), view.n)
        return _call(
            "ss.sweep", subject, **axes, trials=view.trials, seed=view.seed, metrics=[view.metric]
        )

    lines += [
        f"result = {sweep('study', 0)}",
        "rows = result.rows",
        f"print(result.summary({view.metric!r}))",
    ]
    for i, pin in enumerate(scene.pinned, start=1):
        if not pin.private:
            lines.append(f"pinned_{i} = {sweep(_construct(pin), len(scene.current) + i - 1)}")
    goals: dict[str, dict[str, Any]] = {
        "tv": {"epsilon": target.threshold},
        "f1": {"f1": target.threshold},
        "exact": {"exact": True},
    }
    if target.metric in goals:
        search = {
            "precision": view.precision,
            "max_n": scene.live_plan.max_n,
            "max_trials": view.max_plan_trials,
        }
        call = _call(
            "ss.plan",
            "study",
            **goals[target.metric],
            success_rate=target.success_rate,
            seed=view.seed,
            **search,
        )
        lines += ["", f"plan = {call}", "print(plan)"]
    return "\n".join(lines) + "\n"


def grid_python(study: Study, keywords: Mapping[str, Any]) -> str:
    """Return code whose `grid` holds the page's plans, and whose `rows` are their trials."""
    call = _call("ss.plan", "study", **keywords)
    return f"{IMPORT}\nstudy = {_construct(study)}\ngrid = {call}\nrows = grid.rows\nprint(grid)\n"


def figures_python(figures: Collection[Figure], trials: int, seed: int) -> str:
    """Return code whose `rows` are those behind some figures."""
    lines = ["import pandas as pd\n", IMPORT, "tables = []"]
    for figure in figures:
        for series in figure.series:
            axes = _axes(figure.x, figure.xs, series.n)
            sweep = _call(
                "ss.sweep",
                "study",
                **axes,
                trials=trials,
                seed=seed,
                metrics=sorted(set(figure.metrics)),
            )
            lines += [
                f"\nstudy = {_construct(series.study)}",
                f"result = {sweep}",
                f"tables.append(result.rows.assign(series={series.label!r}))",
            ]
    return "\n".join([*lines, "\nrows = pd.concat(tables, ignore_index=True)\n"])
