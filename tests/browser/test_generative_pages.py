import pytest
from playwright.sync_api import expect

from browser.test_explorer import curve
from browser.test_sharing import exported_rows_are_reproduced
from samplescope.families.generative.charts.paper_figures import FIGURES, reproduce

pytestmark = pytest.mark.slow


def test_baselines_layers_and_the_covariance_view_are_chosen_on_the_page(visit):
    app = visit("d=2&layers=2&trials=20&epsilon=0.5&success_rate=0.5").done()
    assert {"Sum over layers", "First layer"} <= app.lines().keys()
    app.sees("bounds the last output's TV from above").sees("Σ beside its estimate")
    app.click("More settings")
    app.click("Least squares", "checkbox")
    app.shows_curve(curve(d=2, layers=2, estimators=["least_squares"]), "Least squares")
    assert "Maximum likelihood" in app.lines()

    def color(label):
        (lines,) = app.sources("main line")
        return lines["color"][lines["label"].index(label)]

    before = color("Least squares")
    app.click("Maximum likelihood", "checkbox")
    app.until(lambda: "Mean TV" in app.lines())
    assert color("Mean TV") == before


def test_a_figure_streams_in_after_one_click(visit):
    app = visit("page=figures&figure=3b&trials=1").sees("Run all 200 trials")
    app.click("4b: three laws of x")
    table = reproduce(FIGURES["4b"], 1)[0][0].table
    app.shows_curve(table[table["curve"] == "Mixture x"], "Mixture x", chart="figure 0")
    exported_rows_are_reproduced(app.done())


def test_the_three_pictures_of_the_proof_are_live(visit):
    app = visit("page=why&trials=4").done()
    assert "Correlated x" in app.lines("why 3.0")
    before = app.lines("why 2.0"), app.sources("why 1.0 dots")
    app.choose("Law of x", "Cauchy")
    app.until(
        lambda: app.lines("why 2.0") != before[0] and app.sources("why 1.0 dots") != before[1]
    )


def test_each_estimator_has_its_n_and_the_link_keeps_whose_trial_is_drawn(visit):
    app = visit("estimators=mle,least_squares&signal=0.25&trials=20&epsilon=0.25&success_rate=0.5")
    names = exported_rows_are_reproduced(app.done())
    plans = {key: names["plan"].plan(estimator=key) for key in ("mle", "least_squares")}
    assert plans["mle"].n != plans["least_squares"].n
    expect(app.page.locator(".answers li")).to_have_text(
        [
            f"{title}: about {plan.n} ({plan.interval[0]}–{plan.interval[1]})."
            for title, plan in zip(
                ["Maximum likelihood", "Least squares"], plans.values(), strict=True
            )
        ]
    )
    app.click("Least squares")
    app.until(lambda: "trial_of=least_squares" in app.page.url)
    app.page.reload()
    rows = names["rows"].set_index(["estimator", "n", "trial"])
    app.sees(f"TV over fresh x is {rows['tv']['least_squares', 100, 0]:.2g}.")
    assert "50% do this well (Least squares)" in app.lines()
