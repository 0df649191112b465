"""A lesson as a class sees it. The lecturer's browser alone has the buttons that move it on."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from samplescope_dashboard.explorer.explorer import Explorer
from samplescope_dashboard.lessons import story
from samplescope_dashboard.room import experiment
from samplescope_dashboard.room.pictures import bars
from samplescope_dashboard.room.room import News, Poll, Room, Stage
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.bar import Bar, Button
from samplescope_dashboard.ui.parts import Box, Markup
from samplescope_dashboard.ui.screen import Screen

REDRAW_SECONDS = 0.2  # dots that arrive together are drawn together
GUEST_REDRAW_SECONDS = 5  # a hundred students may have this page open too


class Projector(Box):
    """The question, the votes and the class's trials, which stand before a lesson's controls."""

    def __init__(
        self, screen: Screen, room: Room, poll: Poll, leads: bool, door: Callable[[], str]
    ) -> None:
        self._screen, self._room, self._poll, self._leads = screen, room, poll, leads
        self._explorer: Explorer | None = None
        self._assigned: experiment.Assignment | None = None
        self._redraw_due = self._doubting = False
        self._steps = {
            "close": Button("Close the vote", partial(self._move, Stage.VOTED)),
            "again": Button("Vote again", partial(self._move, Stage.VOTING, 2)),
            "try": Button("Try it", partial(self._move, Stage.TRYING)),
            "answer": Button("Show the answer", partial(self._move, Stage.ANSWERED)),
            "return": Button("Bring the class here", lambda: self._move(self._poll.stage)),
            "reset": Button("Reset", partial(self._doubt, True), quiet=True),
            "discard": Button("Discard this lesson's votes and trials", self._reset),
            "keep": Button("Keep them", partial(self._doubt, False)),
        }
        # Without the bar, a student's browser has no part to send a lecturer's message to.
        self._bar = Bar(*self._steps.values() if leads else ())
        self._question, self._bars = Markup(story.question(poll.lesson)), Markup()
        self._count, self._trials = Markup(css="count"), Markup(css="secret")
        self._door, self._explanation = Markup(css="door"), Markup()
        self._task = Markup(story.task(poll.lesson), css="secret")
        votes = Markup(story.title(poll.lesson)), self._question, self._bars, self._count
        onward = self._bar, self._explanation, self._task, self._trials
        super().__init__(Box(*votes, *onward), self._door)
        self.story = story.Story(Box(self), Box())
        self._write_door = door
        self._show_stage()
        screen.call_soon(self._begin)

    def hear(self, news: News) -> None:
        """Follow a change in the room."""
        if not self._screen.watched:
            return
        if news is News.LECTURER:
            self._show_stage()
        if news is not News.TRIALS and self._leads:
            self._show_count()
        if news is not News.VOTES and not self._redraw_due:
            self._redraw_due = True
            self._screen.call_soon(lambda: self._screen.spawn(self._redraw()))

    def _begin(self) -> None:
        """Join the room once a browser shows the page: fetching a link must not move a class."""
        self._room.listeners.add(self)
        explorers = (each for each in self._screen.sources if isinstance(each, Explorer))
        if explorer := next(explorers, None):
            self._explorer, explorer.on_snapshot = explorer, self._show_trials
            explorer.decorate = partial(experiment.with_class, self._room, self._poll.name)
        if self._leads:
            self._room.enter(self._poll.name, self._poll.lesson)
        self.hear(News.LECTURER)

    def _move(self, stage: Stage, round_: int = 1) -> None:
        self._assigned = None
        self._room.move_to(replace(self._poll, stage=stage, round=max(round_, self._poll.round)))

    def _doubt(self, doubting: bool) -> None:
        self._doubting = doubting
        self._show_stage()

    def _reset(self) -> None:
        self._doubting = False
        self._room.reset(self._poll)

    @property
    def _has_the_class(self) -> bool:
        return (current := self._room.current) is not None and current.name == self._poll.name

    def _next_steps(self) -> set[str]:
        poll = self._poll
        if not self._has_the_class:
            return {"return"}
        if self._doubting:
            return {"discard", "keep"}
        return {"reset"} | {
            Stage.VOTING: {"close"} if poll.lesson.choices else {"try"},
            Stage.VOTED: {"try", "answer"} | ({"again"} if poll.round == 1 else set()),
            Stage.TRYING: {"answer"},
            Stage.ANSWERED: set(),
        }[poll.stage]

    def _show_stage(self) -> None:
        stored = self._room.poll(self._poll.name) or self._poll
        poll = self._poll = replace(stored, lesson=self._poll.lesson)  # the file may be newer
        lesson, answered = poll.lesson, poll.stage is Stage.ANSWERED
        steps = self._next_steps()
        for name, button in self._steps.items():
            self._bar.change(button, visible=name in steps)
        self.css = "poll undecided" if poll.is_secret else "poll stack"
        self._question.visible = poll.is_secret or not lesson.asks
        # The first round's bars would sway the second.
        shown = [] if poll.stage is Stage.VOTING else self._room.tallies(poll)
        self._bars.markup = bars(poll, shown) if lesson.choices else ""
        self._bars.visible = poll.stage is not Stage.TRYING
        self._explanation.markup = story.explanation(lesson) if answered else ""
        door, summary = self._write_door(), f"<summary>Join class {self._room.code}</summary>"
        folded = f'<details class="fold">{summary}{door}</details>'
        self._door.markup = door if poll.is_secret else folded

    def _show_count(self) -> None:
        poll, students = self._poll, self._room.students
        voted = self._room.tallies(poll)[-1].total()
        again = " again" if poll.round > 1 else ""
        text = f"<b>{voted:,}</b> of {students:,} {'has' if voted == 1 else 'have'} voted{again}."
        self._count.markup = text if poll.is_secret and poll.lesson.choices else ""

    async def _redraw(self) -> None:
        await asyncio.sleep(REDRAW_SECONDS if self._leads else GUEST_REDRAW_SECONDS)
        self._redraw_due = False
        if self._explorer:
            self._explorer.draw_chart()
            self._show_trials()

    def _show_trials(self) -> None:
        snapshot = self._explorer and self._explorer.snapshot
        if not snapshot:
            self._trials.markup = ""
            return
        assignment = experiment.Assignment.of(self._poll.name, snapshot.comparison)
        # A tab that is left open must not take the class back from the one in use.
        if self._leads and self._has_the_class and assignment != self._assigned:
            experiment.assign(self._room, assignment)
        self._assigned = assignment
        scores = assignment.scores(self._room)
        text = (
            experiment.in_words(scores, assignment)
            if (scores or self._leads) and not self._poll.is_secret
            else ""
        )
        self._trials.markup = html.tag("p", text, "class-trials")
