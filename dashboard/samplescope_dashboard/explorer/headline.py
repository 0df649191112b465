"""The sentences above and below the main chart."""

import math
import re
from html import escape
from itertools import zip_longest

import pandas as pd

from samplescope.charts.curves import Curve
from samplescope.planning.plans.answer import Plan
from samplescope_dashboard.explorer.main_chart import Snapshot
from samplescope_dashboard.ui import html

_SIZES = ("n_needed", "n_needed_low", "n_needed_high")
AT_ODDS = (
    " That may be luck: the search, in {:,} trials, finds that this n falls short. "
    "Press More trials to check."
)
STOPPED = "The search was stopped, and this guess may be far off. Resume finishes it."


def headline(snapshot: Snapshot, stopped: bool, lead: str = "") -> str:
    """Return each estimator's answer so far, as markup. Only a final one is in bold."""
    comparison = snapshot.comparison
    unit, goal = comparison.study.sampling_unit.name, comparison.target.goal
    if len(snapshot.plans) > 1:
        items = "".join(
            f"<li>{escape(each.title)}: {_in_brief(plan, stopped)}</li>"
            for each, plan in zip(comparison.study.estimators, snapshot.plans, strict=True)
        )
        title = escape(f"{lead}{unit.capitalize()} needed for {goal}")
        return f'<h1 class="headline several">{title}</h1><ul class="answers">{items}</ul>'
    if (plan := snapshot.plans[0]) is None:
        if stopped:
            return message(f"{lead}Stopped before finding how many {unit} reach {goal}.")
        return message(f"{lead}How many {unit} reach {goal}?")
    if plan.provisional:
        notice = html.tag("p", STOPPED, "notice") if stopped else ""
        return message(f"{lead}{plan.sentence}.") + notice
    unit = re.escape(escape(plan.unit))
    sentence = re.sub(
        rf"(?:(?<=^About )|^)[\d,]+ {unit}|not reached by n = [\d,]+|^No n is enough",
        r"<b>\g<0></b>",
        escape(plan.sentence),
    )
    sentence = re.sub(r"\w+ [=≤≥] [\d.,]*\d", r'<span class="relation">\g<0></span>', sentence)
    if plan.sampling_unit.groups:  # a design's goal is long, and its size comes first
        sentence = re.sub(" reach .*", r'<span class="goal">\g<0>.</span>', sentence)
    stop = "" if sentence.endswith(".</span>") else "."
    caveats = html.tag("p", " ".join(plan.caveats), "notice")
    notes = html.tag("p", " ".join(plan.notes), "soft comparison")
    return f'<h1 class="headline">{escape(lead)}{sentence}{stop}</h1>{caveats}{notes}'


def _in_brief(plan: Plan | None, stopped: bool) -> str:
    if plan is None:
        return html.tag("span", "stopped before an answer." if stopped else "searching…", "soft")
    if plan.impossible:
        found = "<b>no n is enough</b>"
    elif plan.n is None or plan.interval is None:
        found = f"<b>not reached by n = {plan.max_n:,}</b>"
    elif plan.n == 1 and not plan.provisional:
        found = "<b>a single sample</b>"
    else:
        n, low, high = map(plan.sampling_unit.rounded, (plan.n, *plan.interval))
        if plan.provisional:
            state = "when the search was stopped" if stopped else "so far"
            return html.tag("span", f"provisional, about {n:,} ({low:,}–{high:,}) {state}.", "soft")
        found = f"about <b>{n:,}</b> ({low:,}–{high:,})"
    return " ".join([f"{found}.", *map(escape, plan.caveats)])


def message(text: str) -> str:
    """Return plain text in the headline's place."""
    return f'<h1 class="headline soft">{escape(text)}</h1>'


def answers(snapshot: Snapshot) -> list[str]:
    """Return each estimator's answer in full, as plain text."""
    goal = snapshot.comparison.target.goal
    unknown = f"The search for the n that reaches {goal} has no answer yet."
    return [
        f"{each.title}: {plan or unknown}" if len(snapshot.plans) > 1 else str(plan or unknown)
        for each, plan in zip(snapshot.comparison.study.estimators, snapshot.plans, strict=True)
    ]


def with_answers(table: pd.DataFrame, snapshot: Snapshot) -> pd.DataFrame:
    """Add each answer to the lines of its curve. A guess is given in words, and not as a number."""
    lines = []
    for curve, plan, words in zip(snapshot.curves, snapshot.plans, answers(snapshot), strict=False):
        final = (plan.n, *plan.interval) if plan and plan.interval and not plan.provisional else ()
        sizes = dict(zip_longest(_SIZES, final))
        lines.append({"curve": curve.label, **sizes, "answer": words})
    joined = table.merge(pd.DataFrame(lines), how="left", on="curve")
    joined = joined.fillna({"answer": "No search is run for a pinned curve."})
    return joined.astype(dict.fromkeys(_SIZES, "Int64"))


def at_marker(snapshot: Snapshot) -> list[str]:
    """Say how each estimator's trials at the chosen n fare."""
    comparison = snapshot.comparison
    view, target = comparison.view, comparison.target
    metric, sentences = comparison.study.metrics[view.metric], []
    for i, (place, plan) in enumerate(zip(comparison.at_marker, snapshot.plans, strict=True)):
        if not (rows := place.rows(view.trials)):
            continue
        share = target.successes(rows) / len(rows)
        (mean,) = Curve.of("", {view.n: rows}, view.metric)["mean"]
        average = "" if metric.is_event or math.isnan(mean) else f"mean {metric.label} {mean:.3g}; "
        found = f"{average}{share:.0%} of {len(rows):,} trials reach {target.description}"
        if metric.is_event and metric.mean_label:
            found = f"{metric.mean_label.lower()} {share:.0%}, in {len(rows):,} trials"
        text = f"Simulated at n = {view.n:,}{comparison.whose(i)}: {found}."
        if plan and not plan.provisional and share >= target.success_rate:
            too_few = plan.interval is None or view.n < plan.interval[0]
            text += AT_ODDS.format(plan.trials) if too_few else ""
        sentences.append(text)
    return sentences
