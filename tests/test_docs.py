import re
import shlex
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner

from samplescope.cli import main
from samplescope_dashboard.lessons.lesson import read_lesson
from samplescope_dashboard.your_data.examples import patients, spending
from support import REFERENCE, ROOT

pytestmark = pytest.mark.slow

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p, "(?:python|sh|markdown)")], ids=lambda page: page.stem
)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    spending().to_csv("pilot.csv", index=False)
    spending().to_excel("pilot.xlsx", sheet_name="2024", index=False)
    patients().to_csv("survey.csv", index=False)
    shutil.copy(REFERENCE / "regression" / "visits.csv", "visits.csv")
    names = {"__name__": "example"}
    for code in blocks(page, "python"):
        exec(code, names)
    for line in "".join(blocks(page, "sh")).splitlines():
        if line.startswith("samplescope "):
            done = CliRunner().invoke(main, shlex.split(line, comments=True)[1:])
            assert done.exit_code == 0, done.output
    for text in blocks(page, "markdown"):
        (tmp_path / "lesson.md").write_text(text, "utf-8")
        assert read_lesson(tmp_path / "lesson.md").correct


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_reference_matches_the_code():
    # In a process of its own, since other tests define laws and estimators.
    subprocess.run([sys.executable, ROOT / "docs" / "generate.py", "--check"], check=True)
