from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

import samplescope as ss
from browser.test_sharing import exported_rows_are_reproduced
from browser.test_your_data import type_in
from samplescope_dashboard.pages.power import CHOICES
from support import InProcess

pytestmark = pytest.mark.slow


def answers(app, design, **target):
    plan = ss.plan(design, **target, executor=InProcess())
    expect(app.page.locator("h1.headline")).to_have_text(f"{plan.sentence}.")
    return plan


@pytest.mark.smoke
def test_two_percentages_give_an_exact_answer_that_is_linked_and_exported(visit):
    app = visit("page=saved")
    app.go("Plan a study", "Power")
    type_in(app.sees("326 subjects"), "Control", "50")
    type_in(app.sees("against 50%"), "Treated", "0.65")
    type_in(app.sees("0.65 could mean 65% or 0.65%"), "Treated", "65%")
    design = ss.designs.TwoProportions(control=0.5, treated=0.65)
    plan = answers(app, design)
    app.sees(" ".join(plan.notes)).sees("One trial at n = 334").sees("false alarm").done()
    x, y = app.lines()["Exact power"]
    assert y == pytest.approx(list(design.theory(x)["exact_power"]))
    assert exported_rows_are_reproduced(app)["plan"].groups == (167, 167)
    assert "Pearson" in app.download("Download a report").decode()
    answers(visit(app.page.url.partition("?")[2]), design)


def test_settings_combine_under_the_sliders(visit):
    app = visit("page=power&study=two_means&difference=0&allocation=2&dropout=0.1&equivalence=9")
    type_in(app.sees("equivalence within"), "Non-inferiority", "3")
    type_in(app.sees("non-inferiority by a margin of 3"), "Cluster size", "20")
    shared = {"allocation": 2, "dropout": 0.1, "cluster_size": 20, "icc": 0.05}
    answers(app, ss.designs.TwoMeans(difference=0, non_inferiority=3, **shared))
    type_in(app.sees("subjects in each for 80% power"), "Try another n", "9")
    app.sees("With 9 clusters, no cluster size is enough")
    type_in(app, "Cluster size", "none")
    app.sees("Subjects").sees("This n is exact")


def test_the_questions_lead_to_every_design_and_to_the_regression(visit):
    reached = {keys["study"] for keys in CHOICES.values()}
    assert reached == {"regression", *(getattr(ss.designs, n).family for n in ss.designs.__all__)}
    app = visit("page=power&study=survival").sees("with about")
    for path, keys in CHOICES.items():
        app.page.goto(f"{app.page.url.partition('?')[0]}?page=power&{urlencode(keys)}&trials=10")
        app.sees(" reach ").sees("One trial at")
        chosen = app.page.locator(".questions a[aria-current=true]")
        expect(chosen).to_have_text([answer for _, answer in path])
    app.click("A number", "link")
    app.sees("128 subjects").click("Before and after", "link")
    app.sees("ANCOVA), at two-sided")
