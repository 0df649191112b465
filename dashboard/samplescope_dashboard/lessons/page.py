"""The list of lessons, and one lesson around the page that its preset names."""

import re
from collections.abc import Callable, Mapping
from html import escape
from pathlib import Path

from samplescope.errors import FileError
from samplescope.settings.validation import short_repr
from samplescope_dashboard.lessons.lesson import Lesson, lesson_files, read_lesson
from samplescope_dashboard.lessons.story import Story, numbered, on_your_own
from samplescope_dashboard.link import Link
from samplescope_dashboard.pages import HOME, PAGES
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.layout import Workbench, reading_column
from samplescope_dashboard.ui.parts import Box, Markup, Part
from samplescope_dashboard.ui.prose import line_markup, prose_markup
from samplescope_dashboard.ui.screen import Screen

PAGE = "lessons"
INTRODUCTION = "Each asks one question. Make your prediction, try it, and then read why."
_NOT_SETTINGS = ("page", "secret", "theme", "present", "vote", "class")

Teller = Callable[[Lesson, str], Story | None]
"""From a lesson and its key to its story in a class, or to None for a student on their own."""


def build(screen: Screen, link: Link, own: Path | None, lobby: Part, tell: Teller) -> Part:
    """Return the lesson that the link names, or else the list. Files are read at each visit."""
    files, name = lesson_files(own), link.take("lesson")
    if name in files:
        try:
            return _lesson(screen, link, files, name, tell)
        except FileError as error:
            link.problems.append(str(error))
    elif name is not None:
        link.problems.append(f"There is no lesson {short_repr(name)}. Choose one from the list.")
    else:
        link.bind()
    return _index(link, files, lobby)


def around(screen: Screen, link: Link, lesson: Lesson, story: Story) -> Part:
    """Return the page that a lesson's preset names, with a story told around it."""
    link.start_from({k: text for k, text in lesson.preset.items() if k not in _NOT_SETTINGS})
    link.task = lesson.task
    content = PAGES[page_of(lesson)].build(screen, link)
    css = "lesson" if lesson.preset.get("secret") == "false" else "lesson secretive"
    story.before.css += " before"
    story.after.css += " after"
    if not isinstance(content, Workbench):
        content.css += " secret"
        return Box(story.before, content, story.after, css=f"stack {css}")
    content.add_story(*story)
    if "picture" not in lesson.preset and re.search("Resample|One trial", lesson.task):
        content.lead_with("both")
    return Box(content, css=css)


def page_of(lesson: Lesson) -> str:
    """Return the name of a lesson's page."""
    if (page := lesson.preset.get("page", HOME)) not in PAGES:
        raise FileError(
            f"In the lesson {short_repr(lesson.title)}, the preset's page must be one of "
            f"{', '.join(PAGES)}; got {short_repr(page)}."
        )
    return page


def listing(lessons: Mapping[str, Lesson]) -> str:
    """Return the markup of a list of lessons, given each by its address."""
    items = "".join(
        f"<li><h2>{_anchor(address, lesson.title)}</h2>{prose_markup(lesson.question)}</li>"
        for address, lesson in lessons.items()
    )
    lead = html.tag("h1", "Lessons") + html.paragraphs([INTRODUCTION])
    return f'{lead}<ol class="lessons">{items}</ol>'


def _index(link: Link, files: Mapping[str, Path], lobby: Part) -> Part:
    lessons = {}
    for name, path in files.items():
        try:
            lessons[name] = read_lesson(path)
        except FileError as error:
            link.problems.append(str(error))
    shown = Markup()

    def show() -> None:
        shown.markup = listing({_address(link, name): each for name, each in lessons.items()})

    link.follow_look(show)
    return reading_column(lobby, shown)


def _lesson(screen: Screen, link: Link, files: Mapping[str, Path], name: str, tell: Teller) -> Part:
    lesson = read_lesson(files[name])
    page_of(lesson)  # a class must not be moved to a lesson that cannot be shown
    link.write(lambda: {"lesson": name})
    # Saved links may hold a vote. It is read, and never written.
    chosen = link.choose("vote", ["none", *numbered(lesson)]).removeprefix("none")
    story = tell(lesson, name) or on_your_own(lesson, name, chosen)
    onward, names = Markup(), list(files)
    following = next(iter(names[names.index(name) + 1 :]), None)
    text = "Next lesson →" if following else "All lessons"
    link.follow_look(lambda: setattr(onward, "markup", _anchor(_address(link, following), text)))
    story.after.append(onward)
    return around(screen, link, lesson, story)


def _address(link: Link, lesson: str | None) -> str:
    return f"?{link.to(PAGE, {'lesson': lesson} if lesson else {})}"


def _anchor(address: str, markdown: str) -> str:
    return f'<a href="{escape(address)}">{line_markup(markdown)}</a>'
