"""Which states a published page has, and what the command does to a folder."""

import re

import pytest
from click.testing import CliRunner

import samplescope as ss
from samplescope.cli import main
from samplescope_dashboard.pages import studies
from samplescope_dashboard.publishing.dials import Wishes, dial_for
from samplescope_dashboard.publishing.states import Rehearsal
from support import run_async

LESSON = """# {}
## Question
How many?
## Preset
page=classics&k=2&trials=10&epsilon=0.3&controls=k
## Stops
k=2,3
## Explanation
So.
"""


@pytest.mark.parametrize(
    ("task", "key", "values"),
    [
        ("Drag the target ε to 0.0125, then to .07.", "epsilon", ["0.0125", "0.05", "0.07"]),
        (r"Set $\varepsilon = 0.033$.", "epsilon", ["0.033", "0.05"]),
        ("Type 17 for k and 1,234 for n.", "n", ["17", "100", "1234"]),
        ("Type 17 for k and 1,234 for n.", "k", ["5", "17"]),
        ("Drag k to 7. Then go back to 2,500 rows.", "n", ["100", "2500"]),
        ("Lower the signal to −1.3.", "signal", ["-1.3", "1"]),
        ("Ask for a success rate of 95%.", "success_rate", ["0.9", "0.95"]),
        ("Take n to 2 000, $10^3$ and 5k.", "n", ["100", "1000", "2000", "5000"]),
        (r"Try ε = 1/8, 0,075 or $\frac{1}{4}$.", "epsilon", ["0.05", "0.075", "0.125", "0.25"]),
        ("Try k = 2,6,10.", "k", ["2", "5", "6", "10"]),
        ("Drag k to 7.", "d", ["1"]),
        ("Tick **Least\nsquares**.", "estimators", ["mle", "least_squares", "mle,least_squares"]),
    ],
)
def test_every_value_that_a_task_names_is_offered(task, key, values):
    controls = run_async(Rehearsal.open(studies.explore, {})).controls()
    (control,) = (each for each in controls if each.key == key)
    offered = dial_for(control, Wishes(task), controls).values
    assert offered == values if key != "estimators" else set(values) <= set(offered)


@pytest.fixture
def publish(tmp_path):
    (own := tmp_path / "own").mkdir()
    for key in ("one", "two #2"):
        (own / f"{key}.md").write_text(LESSON.format(key))

    def run(*keys):
        named = [f"--lesson={key}" for key in keys]
        arguments = ["publish", str(tmp_path / "site"), f"--lessons={own}", *named]
        return CliRunner().invoke(main, arguments)

    return run


def test_publishing_again_redoes_the_lesson_that_changed_and_keeps_the_others(publish, tmp_path):
    assert publish("one", "two #2").exit_code == 0
    (tmp_path / "own" / "one.md").write_text(LESSON.format("<i>New</i>"))
    said = publish("one").stdout
    assert "two #2: unchanged" in said
    assert "one: unchanged" not in said
    index = (tmp_path / "site" / "index.html").read_text("utf-8")
    assert '"lessons/one.html">&lt;i&gt;New' in index
    assert '"lessons/two%20%232.html"' in index
    files = [path for path in (tmp_path / "site").rglob("*") if path.is_file()]
    assert not any(str(tmp_path).encode() in path.read_bytes() for path in files)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("k=2,3", "k=2,many", "k must be"),
        ("k=2,3", "kk=2,3", "kk"),
        ("trials=10", "trails=10", "trails"),
        ("page=classics", "page=nowhere", "page must be one of"),
        ("page=classics", "page=data", "needs an example"),
        ("## Question", "## Qestion", "is unknown"),
    ],
)
def test_a_broken_lesson_is_named_and_the_others_are_published(
    publish, tmp_path, old, new, message
):
    (tmp_path / "own" / "one.md").write_text(LESSON.format("One").replace(old, new))
    done = publish("one", "two #2")
    assert done.exit_code == 1
    assert message in done.stderr.partition("one: left out.")[2]
    assert "one.html" not in (index := (tmp_path / "site" / "index.html").read_text("utf-8"))
    assert "two #2" in index


@pytest.mark.slow
def test_a_lesson_on_an_example_table_has_its_plan_s_controls(publish, tmp_path):
    preset = (
        "page=data&table=spending&goal=tv&epsilon=0.3&trials=10\n"
        "## Stops\nn=50&epsilon=0.3&success_rate=0.9"
    )
    lesson = re.sub("page=.*k=2,3", preset, LESSON.format("Data"), flags=re.DOTALL)
    (tmp_path / "own" / "one.md").write_text(lesson)
    assert "n=50,400" in publish("one").stdout


def test_the_controls_that_a_task_speaks_of_come_first():
    def build(screen, link):
        link.task = "Drag σ to 2, and the number of inputs to 8."
        return studies.explore(screen, link)

    main = run_async(Rehearsal.open(build, {})).main
    assert [each.key for each in main[:3]] == ["k", "sigma", "n"]


def test_someone_else_s_page_and_an_unknown_key_are_refused(publish, tmp_path):
    assert "Choose from: one, two #2, coin" in publish("three").stderr
    (tmp_path / "site").mkdir()
    (mine := tmp_path / "site" / "index.html").write_text("Mine")
    assert "is not SampleScope's" in publish("one").stderr
    assert mine.read_text() == "Mine"


@pytest.mark.parametrize(
    ("name", "stops", "message"),
    [
        ("page.html", {}, "Name the controls"),
        ("page.html", {"kk": [2]}, "kk"),
        ("page.html", {"k": [0]}, "k must be"),
        ("page.html", {"k": range(2, 60), "n": range(1, 60)}, "the limit is 2,000"),
        ("page.png", {"k": [2]}, "must end in .html"),
        ("absent/page.html", {"k": [2]}, "Cannot write"),
    ],
)
def test_an_explorer_that_cannot_be_saved_says_why(tmp_path, name, stops, message):
    with pytest.raises(ss.SampleScopeError, match=message):
        ss.explore(ss.DiscreteStudy()).save(tmp_path / name, **stops)
    assert list(tmp_path.iterdir()) == []
