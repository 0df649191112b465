import pytest

from samplescope import SampleScopeError
from samplescope_dashboard.lessons.lesson import lesson_files, read_lesson
from samplescope_dashboard.link import Link
from samplescope_dashboard.ui.prose import prose_markup
from support import ROOT

FIRST_FORMAT = ROOT / "tests" / "formats" / "1" / "lesson.md"
TEXT = FIRST_FORMAT.read_text("utf-8")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_lesson_is_read_however_it_was_saved(encoding, tmp_path):
    (path := tmp_path / "mine.md").write_text(TEXT, encoding, newline="\r\n")
    lesson = read_lesson(path)
    assert lesson.title == "Café <b>noise</b>"
    assert (lesson.choices, lesson.correct) == (["Yes", "No"], ["No"])
    assert lesson.preset == {"k": "3", "trials": "20", "epsilon": "0.3", "controls": "k"}
    assert lesson.explanation.endswith("### Why\n\nTV has no units.")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("# Café <b>noise</b>", "", "no title"),
        ("## Try", "## Tri", "'Tri' is unknown"),
        ("## Try", "## Question", "repeated"),
        ("## Explanation", "", "no explanation"),
    ],
)
def test_a_broken_lesson_says_how_to_mend_it(old, new, message, tmp_path):
    (path := tmp_path / "mine.md").write_text(TEXT.replace(old, new), "utf-8")
    with pytest.raises(SampleScopeError, match=f"mine.md.*{message}"):
        read_lesson(path)


@pytest.mark.parametrize(
    "choices",
    [
        "1. [ ] Yes, it does\n2. [x] No",
        "a) [] Yes, it does\nb) [X] No",
        "- [ ] Yes,\n  it does\n  - [ x] No",
        "[ ] Yes, it does\n\n[x] No\n[ ] Yes, it does",
    ],
)
def test_choices_are_read_however_they_are_listed(choices, tmp_path):
    (path := tmp_path / "mine.md").write_text(TEXT.replace("- [ ] Yes\n- [x] No", choices), "utf-8")
    lesson = read_lesson(path)
    assert (lesson.prompt, lesson.choices) == ("Does it?", ["Yes, it does", "No"])
    assert lesson.correct == ["No"]


def test_a_lecturer_s_lessons_come_first_in_the_order_of_their_numbers(tmp_path):
    for name in ("10-last.md", "2-tv.md", "README.md", "notes.pdf"):
        (tmp_path / name).touch()
    files = lesson_files(tmp_path)
    assert list(files)[:3] == ["tv", "last", "coin"]
    assert files["tv"].parent == tmp_path


def test_formulas_are_typeset_and_html_stays_text():
    markup = prose_markup("$x^2 \\text{<img a>}$ <script>1</script> ![](http://example.org/a.png)")
    assert "<msup>" in markup
    assert "$" not in prose_markup("We have $$x^2$$ here.")
    assert "<script" not in markup
    assert "<img" not in markup


def test_a_link_remembers_that_a_preset_s_key_went_back_to_its_default():
    def opened(query):
        link = Link(query)
        link.start_from({"k": "20", "d": "2"})
        return link

    first = opened({})
    first.write(lambda: {"d": "3"})
    assert opened(first.query()).take_rest() == {"d": "3"}
