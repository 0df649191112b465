"""The Power page: a few plain questions choose a design, and the explorer does the rest."""

from collections.abc import Mapping
from html import escape
from typing import Any

from samplescope import designs
from samplescope.engine.study import Study
from samplescope.families.designs.shared.design import Design
from samplescope.families.regression.study import RegressionStudy
from samplescope_dashboard.link import Link
from samplescope_dashboard.pages.studies import chosen_study
from samplescope_dashboard.ui.html import nav_link
from samplescope_dashboard.ui.parts import Markup
from samplescope_dashboard.ui.screen import Screen

PAGE = "power"
USUAL_ICC = 0.05
ALWAYS_CARRIED = {"alpha", "dropout", "success_rate"}
MEASURE, GROUPS, OFTEN = "What do you measure?", "In how many groups?", "How often?"

Keys = dict[str, str]
Path = tuple[tuple[str, str], ...]
"""Each question on the way to a design, with its answer."""


def _ask(question: str, answers: Mapping[str, Any]) -> dict[Path, Keys]:
    """Return every way on from a question. An answer leads to another, or to a link's keys."""
    return {
        ((question, answer), *rest): keys
        for answer, onward in answers.items()
        for rest, keys in onward.items()
    }


def _use(study: type[Study], **keys: str) -> dict[Path, Keys]:
    return {(): {"study": study.family, **keys}}


_ONE_NUMBER = {
    "Once": _use(designs.OneMean),
    "Twice": _use(designs.PairedMeans),
    "At several visits": _use(designs.RepeatedMeasures),
}
_TWO_NUMBERS = {
    "Once": _use(designs.TwoMeans),
    "Before and after": _use(designs.TwoMeans, baseline_correlation="0.5"),
    "At several visits": _use(designs.RepeatedMeasures, means="0,0,0", treated="0,2.5,5"),
    "To compare trends": _use(designs.Slopes),
}
_NUMBERS = {
    "Two": _ask(OFTEN, _TWO_NUMBERS),
    "One": _ask(OFTEN, _ONE_NUMBER),
    "Three or more": _use(designs.Anova),
    "Two crossed factors": _use(designs.FactorialAnova),
}
_ONE_SHARE = {
    "Once, for a test": _use(designs.OneProportion),
    "Once, for a survey's margin": _use(designs.OneProportion, metric="half_width"),
    "Twice": _use(designs.PairedProportions),
}
_SHARES = {
    "Two": _use(designs.TwoProportions),
    "Two, in an A/B test": _use(designs.ABTest),
    "One": _ask(OFTEN, _ONE_SHARE),
    "Three or more": _use(designs.ContingencyTable, shares="0.3,0.7;0.4,0.6;0.5,0.5"),
}
_CATEGORIES = {"Two or more": _use(designs.ContingencyTable), "One": _use(designs.GoodnessOfFit)}
_RELATIONS = {
    "A correlation": _use(designs.Correlation),
    "The variance explained (R²)": _use(designs.RSquared),
    "A regression coefficient": _use(RegressionStudy),
}
CHOICES = _ask(
    MEASURE,
    {
        "Yes or no": _ask(GROUPS, _SHARES),
        "A number": _ask(GROUPS, _NUMBERS),
        "A category": _ask(GROUPS, _CATEGORIES),
        "A count of events": _use(designs.TwoRates),
        "The time to an event": _use(designs.Survival),
        "A relation": _ask("Of what kind?", _RELATIONS),
    },
)
FIRST = next(iter(CHOICES.values()))


def build(screen: Screen, link: Link) -> Any:
    """Return the explorer of the design that the link names. With none, it is a regression's."""
    others = (kind for kind in Study.available().values() if issubclass(kind, Design))
    study = chosen_study(link, [RegressionStudy, *others])()
    explorer = link.explorer(screen, study)
    if isinstance(study, Design):
        _keep_consistent(study)
    if not (explorer.hidden or link.task):
        questions = Markup()

        def show(*_: Any) -> None:
            questions.markup = _questions(link, _path_of({"study": study.family} | link.query()))

        link.follow_look(show)
        for settings in (study, explorer.view):
            settings.param.watch(show, list(settings.declared()))
        explorer.layout.insert(0, questions)
    return explorer.layout


def _path_of(query: Keys) -> Path:
    """Return the answers that fit the settings best."""

    def fit(path: Path) -> tuple[bool, int]:
        keys = CHOICES[path]
        marks = [name in query for name in keys.keys() - {"means", "shares"}]
        if shares := keys.get("shares"):
            given = query.get("shares", "")
            marks.append(given.partition(";")[0].count(",") == shares.partition(";")[0].count(","))
        return keys["study"] == query["study"], len(marks) * all(marks)

    return max(CHOICES, key=fit)


def _questions(link: Link, chosen: Path) -> str:
    groups = []
    for depth, (question, given) in enumerate(chosen):
        onward: dict[str, Keys] = {}
        for path, keys in CHOICES.items():
            if path[:depth] == chosen[:depth]:
                onward.setdefault(path[depth][1], keys)
        kept = {a: _carried(link.query(), CHOICES[chosen], keys) for a, keys in onward.items()}
        anchors = (nav_link(link.to(PAGE, keys), a, a == given) for a, keys in kept.items())
        label, links = escape(question), "".join(anchors)
        groups.append(f'<div class="tabs" role="group"><b>{label}</b>{links}</div>')
    return f'<div class="questions">{"".join(groups)}</div>'


def _carried(query: Keys, here: Keys, there: Keys) -> Keys:
    """Return a link's keys, with those of the present settings that mean the same there."""
    if here == there:
        return there | query
    alike = query.keys() - here.keys() if here["study"] == there["study"] else ALWAYS_CARRIED
    return {key: text for key, text in query.items() if key in alike} | there


def _keep_consistent(design: Design) -> None:
    """Have one slider do what takes two keywords in Python."""

    def follow(event: Any) -> None:
        if event.name == "cluster_size" and (event.new is None) != (design.icc is None):
            design.icc = event.new and USUAL_ICC
        elif event.name != "cluster_size" and event.new:
            other = "equivalence" if event.name == "non_inferiority" else "non_inferiority"
            setattr(design, other, None)
            if (
                getattr(design, design.effect_setting)
                == design.param[design.effect_setting].default
            ):
                design.adapt_defaults(())

    design.param.watch(follow, ["cluster_size", "non_inferiority", "equivalence"])
