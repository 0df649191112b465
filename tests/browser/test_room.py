"""A lecturer's browser, students' phones, and a server that is restarted between two votes."""

import io
import re
from urllib.parse import urlsplit

import pandas as pd
import pytest
from playwright.sync_api import expect

import samplescope as ss
from browser.driver import Dashboard, serving
from samplescope.engine.trials import Experiment
from samplescope.views.settings import MAX_TRIALS

pytestmark = [pytest.mark.slow, pytest.mark.smoke]


def test_a_class_votes_twice_draws_its_trials_and_outlives_its_server(chromium):
    def browser(url, width=390):
        contexts.append(chromium.browser.new_context())
        return Dashboard(contexts[-1], url, width, 720)

    def has_voted(phone, choice):
        expect(phone.page.get_by_role("button", pressed=True)).to_have_text(choice)

    contexts, command = [], ("panel", "serve", "dashboard", "--address=127.0.0.1")
    with serving(*command) as server:
        lecturer = browser(f"{server.address}/dashboard?page=lessons&present=true", 1280)
        lecturer.click("Start a class")
        door = f"http://{lecturer.page.locator('.address').inner_text()}"
        phones = one, two = browser(door), browser(f"{door.lower()}/")
        lecturer.sees("2 have joined").click("A coin", "link")
        for phone, choice in [(one, "4,000"), (two, "4,000"), (one, "40 tosses")]:
            phone.click(choice)
        has_voted(one, "40 tosses")
        lecturer.sees("2 of 2 have voted")
        expect(lecturer.page.locator(".headline, .round1").locator("visible=true")).to_have_count(0)
        loaded = "performance.getEntries().reduce((sum, e) => sum + (e.transferSize ?? 0), 0)"
        assert 0 < one.page.evaluate(loaded) < 50_000

        # The projector's own link gives a student the same picture, and none of its buttons.
        guest = Dashboard(contexts[-1], lecturer.page.url).sees("Back to class").sees("4,000")
        expect(guest.page.locator(".poll button")).to_have_count(0)
        assert guest.page.request.get(f"{door}/votes.csv").status == 403
        guest.page.goto(lecturer.page.url.replace("coin", "tv"))
        guest.sees("Skip").click("Back to class", "link")
        has_voted(guest, "4,000 tosses")
        assert guest.page.request.get(door, headers={"Host": "stranger.example"}).status == 403

    two.click("400 tosses")
    two.sees("Not sent yet")
    with serving(*command, port=urlsplit(door).port):
        has_voted(two, "400 tosses")
        one.page.reload()
        has_voted(one, "40 tosses")
        lecturer.page.reload()
        lecturer.click("Close the vote")
        bars = lecturer.page.locator(".bars span:last-child")
        expect(bars).to_have_text(["1 (50%)", "1 (50%)", "0 (0%)"])
        lecturer.click("Vote again")
        one.sees("Vote again").click("400 tosses")
        lecturer.sees("1 of 2 has voted again").click("Close the vote")
        expect(bars).to_have_text(["1 (50%)", "0 (0%)", "1 (50%)", "1 (100%)", "0 (0%)", "0 (0%)"])

        lecturer.click("Try it")
        coin = Experiment(ss.DiscreteStudy(k=2), 0, ["tv"])
        scores = [row["tv"] for row in coin.rows(100, [MAX_TRIALS, MAX_TRIALS + 1])]
        for phone, score in zip(phones, scores, strict=True):
            phone.click("Draw my own trial at n = 100")
            phone.sees(f"TV: {score:.3g}").sees(re.compile("^You$"))
        hovers = {f"A student's trial: {score:.3g}" for score in scores}
        lecturer.until(lambda: hovers <= set(lecturer.sources("main dots")[0]["hover"]))
        idle = Dashboard(contexts[0], lecturer.page.url).done()
        lecturer.slider("Samples n").press("ArrowRight")
        one.click("Draw my own trial at n = 120")
        idle.until(lambda: len(idle.sources("main dots")[0]["hover"]) == 14)
        two.sees("Draw my own trial at n = 120")
        one.sees("1 trial at n = 120")

        lecturer.click("Show the answer")
        one.sees("You predicted “400 tosses”, and that is right.")
        lecturer.sees("The share of heads in").click("Next lesson", "link")
        two.sees("Can a cleverer estimator")
        lecturer.click("Lessons", "link")
        with lecturer.page.expect_download() as started:
            lecturer.click("Download the votes", "link")
        votes = pd.read_csv(io.BytesIO(started.value.path().read_bytes()))
        assert votes.groupby("round")["correct"].agg(["size", "sum"]).values.tolist() == [
            [2, 1],
            [1, 1],
        ]
    assert [problem for each in (lecturer, *phones) for problem in each.problems] == []
    for context in contexts:
        context.close()
