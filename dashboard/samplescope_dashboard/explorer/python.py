"""The Python that reproduces what an explorer shows."""

from collections.abc import Collection

from samplescope.planning.code import call, construct, imports
from samplescope_dashboard.explorer.live.curve import LiveCurve
from samplescope_dashboard.explorer.live.python import PANDAS, gather_code, joined_code, sweep_code
from samplescope_dashboard.explorer.main_chart import Snapshot
from samplescope_dashboard.explorer.subjects import Subject


def _define(subject: Subject, fixed: Collection[str]) -> str:
    """Return code that leaves the subject's study in `study`."""
    if not subject.recipe:
        return f"study = {construct(subject.study)}"
    kept = {name: f"study.{name}" for name in fixed}
    return f"{subject.recipe}\nstudy = {construct(subject.study, None, 'type(study)', **kept)}"


def explorer_python(snapshot: Snapshot) -> str:
    """Return code whose `rows` are the page's, and whose `plan` is its headline."""
    comparison, view = snapshot.comparison, snapshot.comparison.view
    head = imports(each.study for each in [comparison.subject, *comparison.pinned])
    keywords, fixed = {"seed": view.seed, "metrics": [view.metric]}, view.fixed
    if not comparison.pinned and all(live_curve.complete for live_curve in snapshot.live_curves):
        xs = snapshot.live_curves[0].rows
        sweep = sweep_code("study", view.axis, xs, view.n, trials=view.trials, **keywords)
        lines = [
            head,
            _define(comparison.subject, fixed),
            f"result = {sweep}",
            "rows = result.rows",
            f"print(result.summary({view.metric!r}))",
        ]
        return "\n".join([*lines, "", _plans(snapshot), ""])

    def gather(study: str, live_curve: LiveCurve) -> str:
        label = f".assign(curve={live_curve.label!r})" if comparison.pinned else ""
        return gather_code(study, live_curve, view.axis, view.n, label, **keywords)

    lines = [PANDAS, head, "tables = []"]
    for pin, live_curve in snapshot.pinned():
        upload = " It needs its file as that was when it was pinned." if pin.study.private else ""
        lines += [f"\n# A pinned curve.{upload}", _define(pin, fixed), gather("study", live_curve)]
    lines += ["", _define(comparison.subject, fixed)]
    count = len(comparison.current)
    for i, live_curve in enumerate(snapshot.live_curves[:count]):
        study = "study" if count == 1 else f"study.replace(estimators=study.estimators[{i}])"
        lines.append(gather(study, live_curve))
    lines += ["", joined_code(snapshot.live_curves), "print(rows)"]
    return "\n".join([*lines, "", _plans(snapshot), ""])


def _plans(snapshot: Snapshot) -> str:
    comparison = snapshot.comparison
    view = comparison.view
    keywords = view.aim() | {"seed": view.seed, "precision": view.precision}
    keywords |= {"max_n": comparison.searches[0].max_n}
    keywords |= {"max_trials": view.max_plan_trials} if view.max_plan_trials else {}
    ended = all(plan and not plan.provisional for plan in snapshot.plans)
    note = "" if ended else "# The page's search had not ended. This one runs to its end.\n"
    return f"{note}plan = {call('ss.plan', 'study', **keywords)}\nprint(plan)"
