"""The list of lessons, and one lesson around the page that its preset names."""

from collections.abc import Mapping
from functools import partial
from html import escape
from pathlib import Path
from typing import Any

from samplescope.errors import FileError
from samplescope.settings.validation import short_repr
from samplescope_dashboard.lessons.lesson import Lesson, lesson_files, read_lesson
from samplescope_dashboard.link import Link
from samplescope_dashboard.pages import HOME, PAGES
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.bar import Bar, Button
from samplescope_dashboard.ui.layout import Fold, Workbench, reading_column
from samplescope_dashboard.ui.parts import Box, Markup
from samplescope_dashboard.ui.prose import line_markup, prose_markup
from samplescope_dashboard.ui.screen import Screen

PAGE = "lessons"
VOTE = "vote"
INTRODUCTION = "Each asks one question. Make your prediction, try it, and then read why."


def build(screen: Screen, link: Link, own: Path | None) -> Any:
    """Return the lesson that the link names, or else the list. Files are read at each visit."""
    files, name = lesson_files(own), link.take("lesson")
    if name in files:
        try:
            return _lesson(screen, link, files, name)
        except FileError as error:
            link.problems.append(str(error))
    elif name is not None:
        link.problems.append(f"There is no lesson {short_repr(name)}. Choose one from the list.")
    else:
        link.bind()
    return _index(link, files)


def _index(link: Link, files: Mapping[str, Path]) -> Any:
    entries = {}
    for name, path in files.items():
        try:
            entries[name] = read_lesson(path)
        except FileError as error:
            link.problems.append(str(error))
    listing = Markup()

    def show() -> None:
        items = "".join(
            f"<li><h2>{_anchor(link, name, lesson.title)}</h2>{prose_markup(lesson.question)}</li>"
            for name, lesson in entries.items()
        )
        lead = html.tag("h1", "Lessons") + html.paragraphs([INTRODUCTION])
        listing.markup = f'{lead}<ol class="lessons">{items}</ol>'

    link.follow_look(show)
    return reading_column(listing)


def _lesson(screen: Screen, link: Link, files: Mapping[str, Path], name: str) -> Any:
    lesson = read_lesson(files[name])
    preset = {k: v for k, v in lesson.preset.items() if k not in ("theme", "present", VOTE)}
    if (page := preset.pop("page", HOME)) not in PAGES:
        raise FileError(
            f"{files[name].name}: its preset's page must be one of {', '.join(PAGES)}; "
            f"got {short_repr(page)}."
        )
    link.write(lambda: {"lesson": name})
    prediction = Prediction(lesson, link)
    link.start_from(preset)
    onward, names = Markup(), list(files)
    following = next(iter(names[names.index(name) + 1 :]), None)
    text = "Next lesson →" if following else "All lessons"
    link.follow_look(lambda: setattr(onward, "markup", _anchor(link, following, text)))
    content = PAGES[page].build(screen, link)
    if isinstance(content, Workbench):
        content.add_story(prediction.question, Box(prediction.answer, onward))
        return content
    return Box(prediction.question, prediction.answer, content, onward)


def _anchor(link: Link, lesson: str | None, markdown: str) -> str:
    address = link.to(PAGE, {"lesson": lesson} if lesson else {})
    return f'<a href="?{escape(address)}">{line_markup(markdown)}</a>'


class Prediction:
    """The question, a choice to make, and the explanation, which stays shut until asked for."""

    def __init__(self, lesson: Lesson, link: Link) -> None:
        self._lesson, self._link = lesson, link
        votes = {"none": ""} | {str(i): text for i, text in enumerate(lesson.choices, start=1)}
        self._chosen = votes[link.choose(VOTE, list(votes))]
        numbers = {text: number for number, text in votes.items()}
        link.write(lambda: {VOTE: numbers[self._chosen]} if self._chosen else {})
        self._buttons = {
            text: Button(text, partial(self._choose, text), markup=line_markup(text))
            for text in lesson.choices
        }
        prompt = _prose(f"**Predict.** {lesson.prompt}") if lesson.prompt else ""
        self._choices = Bar(*self._buttons.values(), markup=prompt)
        self._choices.press_only(self._buttons.get(self._chosen))
        self._explanation = Markup()
        self._explain()
        self.question = Box(
            Markup(f"<h1>{line_markup(lesson.title)}</h1>{_prose(lesson.question)}"),
            self._choices,
            Markup(_prose(f"**Try it.** {lesson.task}") if lesson.task else ""),
        )
        self.answer = Fold("Explanation", lambda: self._explanation)

    def _choose(self, text: str) -> None:
        self._chosen = text
        self._choices.press_only(self._buttons[text])
        self._explain()
        self._link.changed()

    def _explain(self) -> None:
        chosen, verdict = line_markup(self._chosen), ""
        correct = [line_markup(choice) for choice in self._lesson.correct]
        if chosen in correct:
            verdict = f"You predicted “{chosen}”, and that is right."
        elif correct:
            guess = f"You predicted “{chosen}”. " if chosen else ""
            verdict = f"{guess}The answer is “{'” or “'.join(correct)}”."
        text = f"<h3>{verdict}</h3>" + _prose(self._lesson.explanation)
        self._explanation.markup = f'<div class="explanation">{text}</div>'


def _prose(text: str) -> str:
    return f'<div class="prose">{prose_markup(text)}</div>'
