import io
import json
import re

import pandas as pd
import pytest
from playwright.sync_api import expect

import samplescope as ss
from browser.driver import upload
from browser.test_sharing import exported_rows_are_reproduced
from networks.test_trimmed import with_junk_rows
from samplescope_dashboard.your_data.examples import patients, spending
from support import REFERENCE

pytestmark = pytest.mark.slow

QUICK = "page=data&trials=10&epsilon=0.15&success_rate=0.5"
TABLE = spending().head(250).rename(columns={"income": "<b>x</b>", "children": "=1+1"})


@pytest.mark.smoke
def test_the_journey_from_upload_to_plan(visit):
    app = visit(QUICK).sees("A simulated table").done()
    upload(app, "<i>pilot</i>.csv", TABLE.to_csv(index=False, sep=";", decimal=",").encode())
    fit = ss.fit(TABLE, "spending")
    plan = ss.plan(fit.study(), 0.15, 0.5, max_n=100_000)
    expect(app.page.locator("h1.headline")).to_have_text(f"You have 250 rows. {plan.sentence}.")
    app.sees("new rows are like the pilot's")
    expect(app.page.get_by_role("combobox", name="Table")).to_contain_text(
        "Yours: <i>pilot</i>.csv"
    )
    expect(app.page.get_by_role("cell", name="<b>x</b>").first).to_be_visible()
    expect(app.page.locator(".report")).to_be_visible()
    assert app.page.locator("td b").count() == 0
    assert "%3Cb" not in app.page.url

    estimates = pd.read_csv(io.BytesIO(app.download("Estimates (CSV)")))
    assert list(estimates["term"][:3]) == ["intercept", "<b>x</b>", "'=1+1"]
    details = json.loads(app.download("Whole result (JSON)"))
    assert details["coefficients"] == fit.to_dict()["coefficients"]

    app.click("Export")
    page = app.download("HTML page").decode()
    assert "<td>&lt;b&gt;x&lt;/b&gt;</td>" in page
    assert plan.sentence in page

    upload(app, "broken.csv", b"a,b\n1,2\n3,4,5,6\n")
    app.sees("Nothing on the page has changed").sees("You have 250 rows")
    visit(app.page.url.partition("?")[2]).sees("A link does not carry an uploaded table")


def test_a_wrong_limit_is_named_and_can_be_mended(visit):
    app = visit(f"{QUICK}&table=mroz&lower=10").sees("below the lower limit 10")
    fill(app, "Lower limit", "0")
    exported_rows_are_reproduced(app.sees("You have 753 rows").sees("-3,819.095").done())


def test_a_table_of_categories_gives_edges_their_frequencies_and_a_plan(visit):
    app = visit("page=data&trials=3&f1=0.3&success_rate=0.5&method=lasso&table=patients")
    edges = ss.learn_skeleton(patients(), "lasso").edges
    app.sees(f"{len(edges)} edges among 8 columns").sees("in 50 bootstrap resamples")
    app.sees("You have 500 rows").done().sees("Found again in 90% or more")
    assert set(pd.read_csv(io.BytesIO(app.download("Estimates (CSV)")))["resamples"]) == {50}


def test_the_trimmed_lasso_lists_the_rows_that_it_set_aside(visit):
    app = visit("page=data&trials=3&f1=0.3&success_rate=0.5&method=trimmed&table=patients")
    app.sees("Set nothing aside")
    upload(app, "answers.csv", with_junk_rows()[0].to_csv(index=False).encode())
    app.sees("Set aside 60 of 600 rows that look like junk: rows 7, 17,").sees("You have 540 rows")


def test_columns_are_chosen_from_the_keyboard(visit):
    app = visit(f"{QUICK}&table=mroz&covariates=educ").sees("You have 753 rows")
    keys = more(app).page.keyboard
    app.page.locator("summary", has_text="Covariates").press("ArrowDown")
    expect(search := app.page.get_by_role("searchbox", name="Covariates")).to_be_visible()
    keys.press("Tab")
    expect(search).to_be_focused()
    keys.type("kidsl")
    keys.press("Tab")
    keys.press("Space")
    expect(app.page.get_by_role("cell", name="kidslt6").first).to_be_visible()
    app.until(lambda: "covariates=educ,kidslt6" in app.page.url)
    keys.press("Escape")
    expect(search).to_be_hidden()


def test_an_upload_keeps_its_columns_while_an_example_is_shown(visit):
    app = visit(QUICK).done()
    upload(app, "mine.csv", spending().head(250).to_csv(index=False).encode())
    covariates = more(app.sees("You have 250 rows")).page.locator("summary", has_text="Covariates")
    covariates.click()
    app.click("children", "checkbox")
    expect(covariates).to_have_text("Covariates income, area")
    app.choose("Table", "Household spending (simulated)")
    app.sees("You have 400 rows").choose("Table", "Yours: mine.csv")
    app.sees("You have 250 rows")
    expect(covariates).to_have_text("Covariates income, area")


def more(app):
    """Open the fold that holds all but the first choices."""
    fold = app.page.get_by_role("button", name="Model, covariates and more")
    if fold.get_attribute("aria-expanded") == "false":
        fold.click()
    expect(fold).to_have_attribute("aria-expanded", "true")
    return app


def type_in(app, label, text):
    (field := app.page.get_by_placeholder(label)).fill(text)
    field.press("Enter")


def fill(app, label, text):
    (field := more(app).page.get_by_role("textbox", name=label)).fill(text)
    field.press("Enter")


def test_choices_survive_a_stray_word_a_correction_and_a_visit_elsewhere(visit):
    table = spending().head(250).assign(spending=lambda t: t["spending"].clip(0.5), id=range(250))
    app = visit(QUICK).done()
    upload(app, "first.csv", table.to_csv(index=False).encode())
    app.sees("Left out as IDs: 'id'")
    fill(app, "Lower limit", "0.5")
    expected = f"{ss.fit(table, 'spending', ['income', 'children', 'area'], 0.5).aic:,.1f}"
    app.sees(expected)

    stray = table.astype({"spending": object})
    stray.loc[3, "spending"] = "refused"
    upload(app, "second.csv", stray.to_csv(index=False).encode())
    app.sees("'refused' in row 5").sees("use “Also missing” = refused")
    fill(app, "Also missing", "refused")
    app.sees("249 rows used").sees("allowing for 0.4% to be lost").sees("From second.csv")

    upload(app, "third.csv", table.to_csv(index=False).encode())
    app.sees(expected).sees("Upload a table in place of third.csv")
    app.until(lambda: "table=upload" in app.page.url)
    app.go("Explore", "Figures")
    app.sees("Run all").page.go_back()
    app.sees(expected).sees("From third.csv").sees("censored below 0.5")


def test_a_sheet_and_a_character_set_can_be_chosen(visit):
    with pd.ExcelWriter(book := io.BytesIO()) as writer:
        for rows in (100, 200):
            spending().head(rows).to_excel(writer, sheet_name=f"{rows} homes", index=False)
    app = visit(QUICK).done()
    upload(app, "book.xlsx", book.getvalue())
    app.sees("You have 100 rows").choose("Sheet", "200 homes")
    app.sees("You have 200 rows")

    upload(app, "japan.csv", (REFERENCE / "tables" / "shift_jis.csv").read_bytes())
    app.sees("“Character set” = shift_jis").sees("From japan.csv")
    fill(app, "Character set", "shift_jis")
    expect(app.page.get_by_text("looks wrong")).to_have_count(0)
    app.sees("Censored regression of 支出")

    # A correction is read in the same way, and another table is not.
    upload(app, "japan 2.csv", (REFERENCE / "tables" / "shift_jis.csv").read_bytes())
    app.sees("From japan 2.csv").sees("Censored regression of 支出")
    upload(app, "other.csv", spending().rename(columns={"spending": "é"}).to_csv().encode())
    app.sees("Censored regression of é")


def test_of_files_that_arrive_together_none_is_spliced_into_another(visit):
    app = visit(QUICK).done()
    drop = """(button, groups) => groups.forEach(texts => {
      const dataTransfer = new DataTransfer()
      texts.forEach(text => dataTransfer.items.add(new File([text], `${text.length}.csv`)))
      button.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}))
    })"""
    header, rows = spending().to_csv(index=False).split("\n", 1)
    large, small = (f"{header}\n{rows * copies}" for copies in (600, 2))
    button = app.page.get_by_label("Upload a table")
    button.evaluate(drop, [[large, small]])
    app.sees("Drop one at a time").sees("You have 400 rows")
    button.evaluate(drop, [[large], [small]])
    app.sees("You have 800 rows").sees(f"From {len(small)}.csv")


def test_on_a_phone_an_upload_s_error_is_beside_its_button(visit):
    app = visit(QUICK, width=390, height=700).done()
    for data, message in [(b"", "empty"), (b"a,b\n1,2\n3,4,5,6\n", "no header")]:
        upload(app, "broken.csv", data)
        alert = app.page.get_by_role("alert").filter(has_text=message).bounding_box()
        button = app.page.get_by_label("Upload a table").bounding_box()
        assert 0 < alert["y"] - button["y"] < 2 * button["height"]


@pytest.mark.parametrize("file", [None, "clustered_yes_no.csv"])
def test_the_answer_and_its_curve_are_in_view_on_a_laptop(visit, file):
    app = visit("page=data&trials=20", width=1280, height=800).done()
    if file:
        upload(app, file, (REFERENCE / "pilots" / file).read_bytes())
        app.sees(re.compile(r"About \d+ schools")).sees("The model is logistic")
    expect(app.page.locator("h1.headline")).to_be_in_viewport(ratio=1)
    chart = app.page.locator(".main .figure").bounding_box()
    assert chart["y"] + chart["height"] <= 800
    assert chart["height"] > 250
    expect(app.page.get_by_role("combobox", name="Model")).to_be_hidden()


def test_a_typed_effect_belongs_to_its_table(visit):
    table = pd.read_csv(REFERENCE / "pilots" / "yes_no_response.csv")
    app, typed = visit("page=data&trials=20").done(), "an odds ratio of 1.5 for arm"
    upload(app, "pilot.csv", table.to_csv(index=False).encode())
    type_in(app.sees("for arm (as fitted)"), "Odds ratio", "1.5")
    upload(app.sees(typed), "pilot v2.csv", table.head(390).to_csv(index=False).encode())
    app.sees("You have 390 rows").sees(typed).choose("Table", "Household spending (simulated)")
    app.sees("for children (as fitted)").choose("Table", "Yours: pilot v2.csv")
    app.sees(typed).go("Explore", "Figures")
    app.sees("Run all").go("Plan a study", "Your data")
    app.sees("You have 390 rows").sees(typed)
    fill(app, "Formula", "y ~ arm")
    upload(app, "other.csv", table.rename(columns={"arm": "drug"}).to_csv(index=False).encode())
    app.sees("for drug (as fitted)").sees("A first guess")
