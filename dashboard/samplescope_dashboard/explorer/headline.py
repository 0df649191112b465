"""The sentences above and below the main chart."""

import re
from html import escape

from samplescope.experiments.summary import Z95, fit_power_law
from samplescope_dashboard.explorer.picture import Frame
from samplescope_dashboard.explorer.scene import Scene

SLOPE_POINTS = 4  # the last decade of n


def headline(scene: Scene, stopped: bool, lead: str = "") -> str:
    """Return the answer so far, as markup."""
    plan, target = scene.live_plan.plan, scene.target
    # Early in the search, an estimate beyond the largest n is no verdict yet.
    if plan is None or not (plan.reached or scene.live_plan.finished):
        goal = f"reach {target.goal}"
        text = (
            f"Stopped before finding how many samples {goal}."
            if stopped
            else f"How many samples {goal}?"
        )
        return message(lead + text)
    sentence = re.sub(
        r"About ([\d,]+ samples)|(not reached by n = [\d,]+)",
        lambda found: f"About <b>{found[1]}</b>" if found[1] else f"<b>{found[2]}</b>",
        escape(plan.sentence),
    )
    if len(scene.current) > 1:
        sentence += f" ({escape(scene.study.estimators[0].title)})"
    return f'<h1 class="headline">{escape(lead)}{sentence}.</h1>'


def message(text: str) -> str:
    """Return plain text in the headline's place."""
    return f'<h1 class="headline soft">{escape(text)}</h1>'


def at_marker(scene: Scene) -> str:
    """Say how the trials at the chosen n fare."""
    view, target = scene.view, scene.target
    if not (rows := scene.here.rows(view.trials)):
        return ""
    mean = sum(row[view.metric] for row in rows) / len(rows)
    return (
        f"Simulated at n = {view.n:,}: mean {scene.study.metrics[view.metric].label} {mean:.3g}; "
        f"{target.successes(rows) / len(rows):.0%} of {len(rows):,} trials "
        f"reach {target.description}."
    )


def slope(frame: Frame, expected: str) -> str:
    """Say how steeply the mean falls at the largest n, beside what theory expects."""
    curve = frame.curves[0]
    if frame.scene.view.axis != "n" or len(curve.x) < SLOPE_POINTS:
        return ""
    last = slice(-SLOPE_POINTS, None)
    xs = curve.x[last]
    if (law := fit_power_law(xs, curve["mean"][last], curve["se"][last])) is None:
        return ""
    margin = f" ± {Z95 * law.exponent_se:.2f}" if law.exponent_se > 0 else ""
    fitted = f"{law.exponent:.2f}{margin}".replace("-", "−")
    return f"Fitted slope {fitted} from n = {xs[0]:,} to {xs[-1]:,}; theory says {expected}."
