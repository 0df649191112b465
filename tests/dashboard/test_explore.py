"""`explore` before any browser shows it."""

import holoviews as hv
import pytest

import samplescope as ss


def test_it_keeps_the_study_and_has_no_results_yet():
    study = ss.GenerativeStudy(k=3)
    app = ss.explore(study, n=500)
    assert app.study is study
    assert (app.view.n, app.answer, len(app.rows)) == (500, None, 0)


@pytest.mark.parametrize(
    ("chosen", "labels"),
    [
        ({"controls": ["k", "n"]}, {"Inputs k", "Samples n"}),
        ({"controls": "k, n", "hide": "n"}, {"Inputs k"}),
        ({"controls": []}, set()),
    ],
)
def test_only_the_chosen_settings_get_a_control(chosen, labels):
    assert {widget.label for widget in ss.explore(**chosen).__panel__().widgets} == labels


@pytest.mark.parametrize("keyword", ["controls", "hide"])
def test_an_unknown_control_is_refused(keyword):
    with pytest.raises(ss.SampleScopeError, match=f"In {keyword}: .*sigmaa"):
        ss.explore(**{keyword: ["sigmaa"]})


def test_an_overlay_on_the_live_chart_says_what_takes_one():
    plot, curve = ss.explore(ss.GenerativeStudy()).plot, hv.Curve([1, 2])
    for one, other in [(plot, curve), (curve, plot)]:
        with pytest.raises(ss.SampleScopeError, match=r"ss.sweep\(app.study"):
            one * other
