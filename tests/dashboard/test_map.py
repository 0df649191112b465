import json
import re
from html import unescape
from urllib.parse import parse_qsl

import pytest

import samplescope as ss
from samplescope.families.designs.shared.design import Design
from samplescope.settings.registry import is_built_in
from samplescope.views.grid import grid_view
from samplescope_dashboard.atlas import measuring, page
from samplescope_dashboard.atlas.problems import PROBLEMS
from samplescope_dashboard.link import Link
from support import InProcess

FIGURES = json.loads(measuring.FIGURES.read_text("utf-8"))
STUDIES = [kind for kind in ss.Study.available().values() if is_built_in(kind)]


def test_every_problem_has_a_card_that_names_its_study():
    kinds = {type(problem.study) for problem in PROBLEMS.values()}
    assert {kind for kind in STUDIES if not issubclass(kind, Design)} <= kinds
    shown = page.build(None, link := Link({}))
    link.set_look({"theme": "dark"})
    links = [
        dict(parse_qsl(unescape(each))) for each in re.findall(r'href="\?(.*?)"', shown.markup)
    ]
    assert [each["page"] for each in links] == [*(each.page for each in PROBLEMS.values()), "data"]
    assert {each["theme"] for each in links} == {"dark"}


@pytest.mark.parametrize("key", ["die", "designs"])
def test_the_figures_are_what_the_command_measures(key):
    assert measuring.measure(PROBLEMS[key], InProcess()) == FIGURES[key]


@pytest.mark.parametrize("kind", STUDIES, ids=lambda kind: kind.family)
def test_any_study_has_a_grid_along_every_axis(kind):
    view = grid_view(kind)(down="none")
    for view.across in view.declared()["across"].objects:  # noqa: B020
        if view.across == "target":
            view.metric = next(iter(view.target_keys))
        aims, vary = view.lists(kind())
        (values,) = [each for each in (aims | vary).values() if isinstance(each, list)]
        assert len(values) == 3 or view.across == "null"
