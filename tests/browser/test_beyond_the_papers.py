import pytest
from playwright.sync_api import expect

import samplescope as ss
from browser.test_sharing import exported_rows_are_reproduced

pytestmark = pytest.mark.slow

BOUND = "Impossible for a worst case, proved"


def enter(app, label, text):
    box = app.page.get_by_role("textbox", name=label)
    box.fill(text)
    box.press("Enter")


def test_a_die_of_ones_own_is_drawn_between_its_bounds_and_kept_in_the_link(visit):
    app = visit("page=classics&trials=20&epsilon=0.2").done()
    enter(app, "Your own truth", "5, 3, -2")
    app.sees("must be 0 or more")
    enter(app, "Your own truth", "5, 3, 2")
    app.until(lambda: "probabilities=5" in app.page.url)
    app.page.reload()
    exported_rows_are_reproduced(app.done().sees("under the red dashes is impossible"))
    lines = app.until(lambda: BOUND in (found := app.lines()) and found)
    for label, column in {BOUND: "lower_bound", "Exact mean TV": "exact"}.items():
        n, drawn = lines[label]
        theory = ss.DiscreteStudy(probabilities=[5, 3, 2]).theory(n)
        assert drawn == pytest.approx(list(theory[column]))


def test_the_tabs_lead_to_testing_and_grids_measures_both_exponents(visit):
    app = visit("page=classics&trials=5&epsilon=0.3")
    app.click("Testing uniformity", "link")
    app.sees("equal pairs").sees("Learn first: about")
    app = visit("page=grids&study=uniformity&steps=3&precision=0.1").done()
    app.sees("Collisions").sees("Learn first").sees("expect exponents near ½ and 1")


def test_a_wrong_model_has_a_floor_until_the_noise_is_normal_again(visit):
    app = visit("activation=linear&noise_law=laplace&trials=10").done()
    app.sees("No n is enough").sees("levels off at exactly 0.141").sees("do not apply")
    lines = app.until(lambda: "Floor of the wrong model" in (found := app.lines()) and found)
    assert "Rate: n = k/ε²" not in lines
    app.click("More settings")
    app.choose("Law of the noise", "Normal")
    app.until(lambda: "Rate: n = k/ε²" in app.lines())
    expect(app.page.get_by_text("No n is enough")).to_have_count(0)


def test_typed_weights_fix_k_and_d_and_are_exported(visit):
    app = visit("trials=5&epsilon=0.4&success_rate=0.5").done()
    app.click("More settings")
    enter(app, "Your own weights W", "1, -2; 0, 0.5; 3, 1")
    app.until(lambda: "true_weights=" in app.page.url)
    app.page.reload()
    names = exported_rows_are_reproduced(app.done().sees("your own weights W decide it"))
    assert names["study"].truth[0].weights.tolist() == [[1, -2], [0, 0.5], [3, 1]]


def test_a_remedy_is_not_offered_where_it_would_not_work(visit):
    app = visit("trials=2&true_covariance=2,0%3B0,3").sees("your own Σ decides it")
    expect(app.page.get_by_role("button", name="Set d = 3")).to_have_count(0)
