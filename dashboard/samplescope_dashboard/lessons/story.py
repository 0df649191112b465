"""A lesson's words, as they stand before and after the controls of its page."""

from collections.abc import Mapping
from typing import NamedTuple

from samplescope_dashboard.lessons.lesson import Lesson
from samplescope_dashboard.ui.parts import Box, Markup
from samplescope_dashboard.ui.prose import line_markup, prose_markup

SKIPPED = "skipped"


class Story(NamedTuple):
    """While `before` holds something of the class "undecided", it alone is shown."""

    before: Box
    after: Box


class Prediction(Markup):
    """The question and its choices. The browser alone knows what was chosen, so no link does."""

    kind = "prediction"
    shown = ("markup", "name", "chosen")

    def __init__(self, lesson: Lesson, name: str, chosen: str) -> None:
        choices = numbered(lesson)
        buttons = "".join(
            f'<button value="{number}" aria-pressed="false">{line_markup(text)}</button>'
            for number, text in choices.items()
        )
        skip = f'<button value="{SKIPPED}" class="quiet">{"Skip" if choices else "Go on"}</button>'
        said = {n: f"You predicted: {line_markup(text)}" for n, text in choices.items()}
        summary = _if_chosen("span", said | {SKIPPED: "The question"})
        bar = f'<div class="bar">{buttons}{skip}</div>'
        body = f'<div class="question">{question(lesson)}{bar}</div>'
        super().__init__(
            f'<details class="fold undecided" open><summary>{summary}</summary>{body}</details>'
        )
        self.name, self.chosen = name, chosen


def on_your_own(lesson: Lesson, name: str, chosen: str = "") -> Story:
    """Return the story of a student who predicts, tries, and then opens the explanation."""
    asked = Prediction(lesson, name, chosen) if lesson.asks else Markup(question(lesson))
    choices = numbered(lesson) | {SKIPPED: ""}
    verdicts = _if_chosen("h3", {number: verdict(lesson, text) for number, text in choices.items()})
    folded = f"<summary>Explanation</summary>{explanation(lesson, verdicts)}"
    return Story(
        Box(Markup(title(lesson)), asked, Markup(task(lesson), css="secret")),
        Box(Markup(f'<details class="fold">{folded}</details>')),
    )


def numbered(lesson: Lesson) -> dict[str, str]:
    """Return the choices by their numbers, from 1."""
    return {str(number): text for number, text in enumerate(lesson.choices, start=1)}


def title(lesson: Lesson) -> str:
    """Return the markup of the title."""
    return f"<h1>{line_markup(lesson.title)}</h1>"


def question(lesson: Lesson) -> str:
    """Return the markup of the question, and of what is to be predicted."""
    return _prose(lesson.question + (lesson.prompt and f"\n\n**Predict.** {lesson.prompt}"))


def task(lesson: Lesson) -> str:
    """Return the markup of what to try."""
    return lesson.task and _prose(f"**Try it.** {lesson.task}")


def explanation(lesson: Lesson, lead: str = "") -> str:
    """Return the markup of the explanation, after some of the caller's."""
    return f'<div class="explanation">{lead}{_prose(lesson.explanation)}</div>'


def verdict(lesson: Lesson, chosen: str) -> str:
    """Return markup that says whether a choice was right. It is empty if none is marked so."""
    if chosen in lesson.correct:
        return f"You predicted “{line_markup(chosen)}”, and that is right."
    guess = chosen and f"You predicted “{line_markup(chosen)}”. "
    correct = "” or “".join(map(line_markup, lesson.correct))
    return correct and f"{guess}The answer is “{correct}”."


def _if_chosen(tag: str, markups: Mapping[str, str]) -> str:
    each = (f'<{tag} data-if-chosen="{n}" hidden>{markup}</{tag}>' for n, markup in markups.items())
    return "".join(each)


def _prose(text: str) -> str:
    return f'<div class="prose">{prose_markup(text)}</div>'
