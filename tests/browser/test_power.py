import re

import pytest
from playwright.sync_api import expect

import samplescope as ss
from browser.driver import upload
from browser.test_sharing import exported_rows_are_reproduced
from browser.test_your_data import fill, type_in
from samplescope_dashboard.your_data.examples import spending
from support import REFERENCE, InProcess

pytestmark = pytest.mark.slow

CLINIC = REFERENCE / "regression" / "clinic.csv"
AS_THE_PAGE = {"max_n": 100_000, "executor": InProcess()}


def answers(app, study, lead="", **target):
    plan = ss.plan(study, **target, **AS_THE_PAGE)
    expect(app.page.locator("h1.headline")).to_have_text(f"{lead}{plan.sentence}.")
    return plan


def tick(app, label, column):
    app.page.locator("summary", has_text=label).click()
    app.page.get_by_role("checkbox", name=column, exact=True).click()
    app.page.keyboard.press("Escape")


@pytest.mark.smoke
def test_a_study_with_no_pilot_is_planned_checked_and_linked(visit):
    app = visit("page=power&power=0.95&trials=50")
    type_in(app.sees("reach 95% power"), "Odds ratio", "1.5")
    study = ss.RegressionStudy(odds_ratio=1.5)
    plan = answers(app, study, power=0.95)
    app.sees(ss.power(study, plan.n, executor=InProcess()).checks[0])
    app.sees("is 50% at x = 0 and 60% at x = 1").sees("The smallest effect that is detected").done()
    x, y = app.lines()["Formula for power (asymptotic)"]
    assert y == pytest.approx(list(study.theory(x)["power"]))
    assert exported_rows_are_reproduced(app)["plan"].n == plan.n
    answers(visit(app.page.url.partition("?")[2]), study, power=0.95)
    type_in(app, "Effect", "large")
    app.sees("effect must be a number")


def test_the_goal_decides_the_question(visit):
    app = visit("page=data&trials=20").sees("What is the study for?")
    fit, lead = ss.fit(spending(), "spending"), "You have 400 rows. "
    answers(app, fit.study("children"), lead, power=0.8)
    assert app.lines()["The 400 rows in hand"][0] == [400, 400]
    app.choose("Term of interest", "income")
    app.sees("for income (as fitted)").choose("Term of interest", "children")
    type_in(app.sees("for children (as fitted)"), "Effect", "-15")
    answers(app, fit.study("children", -15), lead, power=0.8)
    app.sees("Assurance is").sees("The pilot's 95% interval").done()
    exported_rows_are_reproduced(app)

    app.click("To pin an effect down")
    type_in(app, "Target Half-width", "12")
    width = {"metric": "half_width", "at_most": 12, "success_rate": 0.8}
    answers(app, fit.study("children", -15), lead, **width)
    answers(visit(app.page.url.partition("?")[2]), fit.study("children", -15), lead, **width)
    app.click("To predict")
    type_in(app, "Target Prediction error", "25")
    answers(app, fit.study(), lead, metric="prediction_error", at_most=25)

    # An effect in one term's units means nothing for another.
    app.click("To detect an effect")
    type_in(app.sees("power to detect"), "Effect", "-20")
    app.sees("an effect of −20 for children").choose("Term of interest", "area")
    answers(app, fit.study("area"), lead, power=0.8)


def test_a_link_from_before_there_were_goals_is_about_tv(visit):
    app = visit("page=data&table=spending&kind=censored&response=spending&covariates=income&n=400")
    study = ss.fit(spending(), "spending", ["income"]).study()
    answers(app, study, "You have 400 rows. ", epsilon=0.05)


def test_an_upload_goes_through_a_model_and_a_formula_to_its_report(visit, tmp_path, monkeypatch):
    app = visit("page=data&trials=20").done()
    upload(app, "clinic.csv", CLINIC.read_bytes())
    tick(app.sees("Censored regression of cost"), "Response", "cured")  # which replaces cost
    tick(app.sees("Logistic regression of cured"), "Response", "cured")
    tick(app.sees("No response is chosen"), "Response", "cost")
    fill(app.sees("Censored regression of cost"), "Formula", "cured ~ age")
    app.sees("Logistic regression of cured")
    fill(app, "Formula", "cured ~ log(dose) + agee")
    app.sees("Did you mean 'age'?")
    fill(app, "Formula", formula := "cured ~ age + log(dose)")
    app.sees("for age").choose("Term of interest", "log(dose)")
    study = ss.fit(CLINIC, formula=formula, model="logistic").study("log(dose)")
    plan = answers(app, study, "You have 240 rows. ", power=0.8)
    assert not re.search("cured|dose", app.page.url)
    app.page.reload()
    answers(app, study, "You have 240 rows. ", power=0.8)

    report = app.download("Download a report").decode()
    assert plan.sentence in report
    monkeypatch.chdir(tmp_path)
    (tmp_path / "clinic.csv").write_bytes(CLINIC.read_bytes())
    printed = app.page.context.new_page()
    printed.set_content(report)
    exec(printed.locator("pre").inner_text(), {})
    printed.close()
    repeated = (tmp_path / "report.html").read_text("utf-8")
    assert repeated.partition("To repeat it")[0] == report.partition("To repeat it")[0]
