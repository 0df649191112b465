"""A short pass in the engines of students' own browsers: Firefox, and an iPhone's WebKit."""

import contextlib
import os
import shutil
import subprocess

import pytest
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

import samplescope as ss
from browser.driver import PATIENCE
from browser.test_explorer import QUICK
from samplescope_dashboard.publishing.course import publish

pytestmark = pytest.mark.slow

LESSON = rf"""# Inputs
## Question
Is it $\sqrt{{k}}$?
## Predict
- [x] Surely not
## Preset
{QUICK}&k=3&controls=k
## Stops
k=3,4
## Explanation
So.
"""
_FIND = """const [selector, text] = arguments
const within = (root) => [...root.querySelectorAll("*")].flatMap(
  (el) => [el, ...(el.shadowRoot ? within(el.shadowRoot) : [])])
return within(document).find((el) => el.matches(selector)
  && (el.textContent + el.ariaLabel).includes(text) && el.getClientRects().length)"""
_BLUE_PIXELS = """const canvas = [...Bokeh.index].flatMap((view) => view.canvas_view ?? []).find(
  (view) => view.parent.model.renderers.at(-1).data_source.name == "main text")?.primary.canvas
const pixels = canvas?.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data ?? []
return pixels.filter(
  (blue, i) => i % 4 == 2 && blue > 180 && pixels[i - 2] < 60 && pixels[i + 1] > 200).length"""


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"needs {names[0]}")


@contextlib.contextmanager
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox", "firefox-esr")
    options.add_argument("-headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver"))) as driver:
        yield driver


@contextlib.contextmanager
def webkit():
    server = program("WebKitWebDriver")
    with subprocess.Popen([program("Xvfb"), "-displayfd", "1"], stdout=subprocess.PIPE) as screen:
        try:
            display = {"DISPLAY": f":{int(screen.stdout.readline())}"}
            service = webdriver.WebKitGTKService(server, env=os.environ | display)
            with webdriver.WebKitGTK(service=service) as driver:
                yield driver
        finally:
            screen.terminate()


@pytest.fixture(scope="module")
def lesson(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    (folder / "mine.md").write_text(LESSON)
    publish(folder / "site", ["mine"], folder, [])
    return (folder / "site" / "lessons" / "mine.html").as_uri()


@pytest.mark.parametrize("engine", [firefox, webkit])
def test_the_explorer_a_vote_and_a_published_lesson(engine, server, lesson):
    def find(selector, text=""):
        return wait.until(lambda _: driver.execute_script(_FIND, selector, text), (selector, text))

    def press(text, selector="button"):
        driver.execute_script("arguments[0].click()", find(selector, text))

    def follows(slider):
        for k in (3, 4):
            plan = ss.plan(ss.GenerativeStudy(k=k), at_most=0.2, success_rate=0.5, max_n=100_000)
            find(".headline", plan.sentence)
            wait.until(lambda _: driver.execute_script(_BLUE_PIXELS) > 300, "no curve is drawn")
            driver.execute_script("arguments[0].focus()", find(slider, "Inputs k"))
            webdriver.ActionChains(driver).send_keys(Keys.ARROW_RIGHT).perform()

    with engine() as driver:
        # A headline may be redrawn between being found and being handed back.
        wait = WebDriverWait(driver, PATIENCE, 0.1, [StaleElementReferenceException])
        driver.set_window_size(1200, 900)
        driver.get(f"{server.address}/dashboard?{QUICK}&k=3")
        follows("[role=slider]")

        driver.get(f"{server.address}/dashboard?page=lessons")
        press("Start a class")
        door = f"http://{find('.address').text}"
        press("A coin", "a")
        find("button", "Close the vote")
        projector = driver.current_url
        driver.get(door)
        press("400 tosses")
        find("[aria-pressed=true]", "400 tosses")
        driver.get(projector)
        press("Close the vote")
        find(".bars li:nth-child(2)", "1 (100%)")

        driver.get(lesson)
        find(".formula svg")
        press("Surely not")
        follows("[type=range]")
