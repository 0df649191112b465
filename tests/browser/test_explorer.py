import re

import pytest
from playwright.sync_api import expect

import samplescope as ss
from samplescope.charts.marks import VERMILION
from support import sweep

SIZES = [10, 22, 46, 100, 215, 464, 1000, 2154, 4642, 10_000]
QUICK = "trials=20&epsilon=0.2&success_rate=0.5"


def curve(sizes=SIZES, **settings):
    return sweep(ss.GenerativeStudy(**settings), sizes, trials=20).summary()


def test_the_headline_the_picture_and_the_library_give_one_answer(visit):
    app = visit("trials=20").done()
    plan = ss.plan(ss.GenerativeStudy(), max_n=100_000)
    expect(app.page.locator("h1.headline")).to_have_text(f"{plan.sentence}.")
    app.shows_curve(curve())
    lines = app.lines()
    assert (plan.n, 0.05) in zip(*lines["90% do this well"], strict=True)
    assert lines["Rate: n = k/ε²"][1][3] == pytest.approx((5 / 100) ** 0.5)
    assert "Prediction c/√n (asymptotic)" in lines
    assert "Truth" in app.lines("densities")


@pytest.mark.smoke
def test_each_of_the_five_controls_changes_the_plot(visit):
    app = visit(QUICK).done()
    expect(app.slider("Condition number κ")).to_be_disabled()

    app.slider("Samples n").press("ArrowRight")
    app.until(lambda: "n = 120" in app.texts("main"))
    app.done().rest().slider("Inputs k").press("ArrowRight")
    app.shows_curve(curve(k=6))
    assert "Before: k = 5" in app.lines()
    app.click("Set d = 3")
    app.shows_curve(curve(k=6, d=3))
    app.slider("Outputs d").press("ArrowLeft")
    app.shows_curve(curve(k=6, d=2))
    app.slider("Condition number κ").press("End")
    app.shows_curve(curve(k=6, d=2, kappa=1000))
    app.choose("Law of x", "Laplace")
    app.shows_curve(curve(k=6, d=2, kappa=1000, x_distribution="laplace"))


@pytest.mark.slow
def test_the_curve_follows_a_drag_and_is_compared_with_where_that_began(visit):
    app = visit(QUICK).done()
    slider, mouse = app.slider("Inputs k"), app.page.mouse
    slider.hover()
    x, y = slider.bounding_box()["x"], slider.bounding_box()["y"] + 8
    mouse.down()
    for offset in (200, 20, 150):
        mouse.move(x + offset, y, steps=12)
    app.shows_curve(curve(k=int(slider.get_attribute("aria-valuetext"))))
    app.rest()
    mouse.move(x + 50, y, steps=12)
    mouse.up()
    k = slider.get_attribute("aria-valuetext")
    assert 12 < int(k) < 25
    app.shows_curve(curve(k=int(k)))
    app.done().rest()
    assert slider.get_attribute("aria-valuetext") == k
    assert [label for label in app.lines() if "Before" in label] == ["Before: k = 5"]


@pytest.mark.smoke
@pytest.mark.slow
def test_quick_keys_on_a_stepped_slider_end_on_the_value_that_it_speaks(visit):
    app = visit(f"{QUICK}&n=137").done()
    slider = app.slider("Samples n")
    expect(slider).to_have_attribute("aria-valuetext", "137")
    slider.focus()
    for index, key in enumerate(["ArrowRight"] * 12 + ["ArrowLeft"] * 5 + ["ArrowRight"] * 2):
        app.page.keyboard.press(key, delay=index % 4 * 10)
    app.sees("Simulated at n = 1,000").done().rest()
    expect(slider).to_have_attribute("aria-valuetext", "1,000")
    app.until(lambda: "n=1000" in app.page.url)


@pytest.mark.slow
def test_pins_other_axes_resampling_and_more_trials(visit):
    app = visit(QUICK).done()
    before = app.sources("data dots")
    app.click("Resample")
    app.until(lambda: app.sources("data dots") != before)
    app.click("Pin curve")
    app.choose("Law of x", "Uniform")
    app.shows_curve(curve(), "x = Normal")
    app.shows_curve(curve(x_distribution="uniform"), "x = Uniform")
    app.choose("Horizontal axis", "Signal")
    by_signal = sweep(ss.GenerativeStudy(), 100, trials=20, signal=range(-5, 6)).summary()
    app.shows_curve(by_signal, "x = Normal", x="signal")
    app.click("More trials")
    app.sees("Done: 880 trials")


@pytest.mark.slow
def test_a_costly_run_stops_and_a_change_abandons_it(visit):
    app = visit("d=10&kappa=100&covariance=full&n=100000").sees(re.compile("about .* left"))
    app.click("Stop")
    app.sees("Stopped at").sees("Stopped before finding")
    app.click("Resume")
    app.slider("Samples n").press("Home")
    app.slider("Outputs d").press("Home")
    app.done()


def test_a_link_keeps_its_valid_settings_and_names_the_others(visit):
    app = visit(f"k=true&d=2&<b>x</b>=1&kappa=1e9&{QUICK}", width=390)
    app.sees("k must be a whole number from 1 to 200").sees(
        "kappa must be a number from 1 to 10,000"
    )
    app.sees("There is no setting '<b>x</b>'")
    app.done().shows_curve(curve(d=2))
    figure = app.page.locator(".bk-Figure").first.bounding_box()
    assert 300 < figure["width"] <= 390


def test_oversized_settings_are_refused_with_the_limit(visit):
    visit("d=30&covariance=full").sees("at most 20 outputs").sees("No answer for these settings")


@pytest.mark.slow
def test_resample_leaves_a_stopped_run_stopped_and_a_sketch_is_no_before_curve(visit):
    app = visit("trials=5000&k=80&d=8&seed=41")
    app.sees("This fit's TV").click("Stop")
    app.sees("Resume")
    before, lines = app.page.get_by_text("This fit's TV").inner_text(), app.lines("densities")
    app.click("Resample")
    app.until(lambda: app.lines("densities") != lines)
    app.sees(before[:13]).sees("Resume").rest()
    app.slider("Inputs k").press("Home")
    app.until(lambda: "Mean TV" in app.sees("Stop").lines())
    assert not [label for label in app.lines() if "Before" in label]


@pytest.mark.slow
def test_no_pin_takes_the_answer_s_colour(visit):
    app = visit(QUICK).done()
    for _ in range(3):
        app.click("Pin curve")
        app.done().rest().slider("Inputs k").press("ArrowRight")
    app.until(lambda: sum(label.startswith("k = ") for label in app.lines()) == 4)
    (lines,) = app.sources("main line")
    colours = [
        c for c, label in zip(lines["color"], lines["label"], strict=True) if label[:3] == "k ="
    ]
    assert len(set(colours) - {VERMILION}) == 4


@pytest.mark.slow
def test_least_squares_is_not_said_to_follow_the_rate(visit):
    app = visit("trials=20&estimators=least_squares").done()
    app.sees("No n is enough").sees("Fitted slope")
    expect(app.page.get_by_text("theory says")).to_have_count(0)
    assert "Floor of the wrong model" in app.lines()
    assert not [label for label in app.lines() if "c/√n" in label]
