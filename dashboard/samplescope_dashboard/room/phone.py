"""What a student's phone shows. It is plain HTML, since a room's Wi-Fi is slow."""

import json
from html import escape
from urllib.parse import urlencode

from samplescope_dashboard.lessons import story
from samplescope_dashboard.lessons.page import PAGE
from samplescope_dashboard.room import experiment
from samplescope_dashboard.room.pictures import bars, strip
from samplescope_dashboard.room.room import Poll, Room, Stage
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.prose import line_markup

SECTIONS = ("question", "votes", "status", "trial", "onward")
_ONWARD = {Stage.TRYING: "Try it yourself", Stage.ANSWERED: "Read why, and try it yourself"}


def sections(room: Room, seat: int, dashboard: str) -> dict[str, str]:
    """Return the markup of each section of the page. `dashboard` is the full page's address."""
    blank = dict.fromkeys(SECTIONS, "")
    if (poll := room.current) is None:
        return blank | {"status": html.tag("p", "You are in. The first question will appear here.")}
    lesson, chosen = poll.lesson, room.choice(poll, seat)
    shown = blank | {"question": story.title(lesson)}
    if poll.stage is not Stage.TRYING or not lesson.choices:
        shown["question"] += story.question(lesson)
    if lesson.choices:
        shown["status"] = f"<p>{_status(poll, chosen)}</p>"
        if poll.stage is Stage.VOTING:
            shown["votes"] = _ballot(poll, chosen)
        elif poll.stage is not Stage.TRYING:
            shown["votes"] = bars(poll, room.tallies(poll))
    address = f"{dashboard}?{urlencode({'page': PAGE, 'lesson': poll.name, 'class': room.code})}"
    link = f'<a href="{escape(address)}">{_ONWARD.get(poll.stage, "Open the whole page")}</a>'
    return shown | {"trial": _trial(room, seat), "onward": link}


def _ballot(poll: Poll, chosen: dict[int, str]) -> str:
    return "".join(
        _button(line_markup(text), {"vote": [poll.name, poll.round, text]}, is_chosen)
        for text in poll.lesson.choices
        for is_chosen in [chosen.get(poll.round) == text]
    )


def _status(poll: Poll, chosen: dict[int, str]) -> str:
    last = next(reversed(chosen.values()), "")
    if poll.stage is Stage.VOTING:
        if poll.round in chosen:
            return "Your vote is in. You may change it until the vote closes."
        return "Vote again, now that you have talked it over." if poll.round > 1 else "Choose one."
    if poll.stage is Stage.ANSWERED and poll.lesson.correct:
        return f"<b>{story.verdict(poll.lesson, last)}</b>"
    own = f"You chose “{line_markup(last)}”." if last else "You did not vote."
    return f"The vote is closed. {own}"


def _trial(room: Room, seat: int) -> str:
    if (assignment := experiment.assigned(room)) is None:
        return ""
    scores, metric = assignment.scores(room), assignment.measure
    if seat not in scores:
        return _button(f"Draw my own trial at n = {assignment.n:,}", {"draw": True})
    score = ("yes" if scores[seat] else "no") if metric.is_event else f"{scores[seat]:.3g}"
    own = html.tag("h2", f"Your trial. {metric.label}: {score}")
    return (
        own + strip(scores, seat, metric) + html.tag("p", experiment.in_words(scores, assignment))
    )


def _button(markup: str, message: object, pressed: bool | None = None) -> str:
    state = "" if pressed is None else f' aria-pressed="{json.dumps(pressed)}"'
    return f'<button value="{escape(json.dumps(message))}"{state}>{markup}</button>'
