"""A question that takes several rounds of trials, put so that library or page can run it."""

from collections.abc import Generator, Hashable, Iterable
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from samplescope.engine.dispatch import Work
from samplescope.engine.executors import Where, dispatching
from samplescope.engine.progress import progress_bar
from samplescope.engine.trial_log import TrialLog
from samplescope.engine.trials import Experiment, Row

T = TypeVar("T")


class Ask(NamedTuple):
    """The first so many trials of an experiment at one n."""

    experiment: Experiment
    n: int
    trials: int


Inquiry = Generator[list[Ask], list[list[Row]], T]
"""Yields what it asks for, is sent the rows of each ask, and in the end returns its answer."""


def together(inquiries: Iterable[Inquiry[Any]]) -> Inquiry[list[Any]]:
    """Pursue several inquiries a round at a time, so that they fill many workers."""
    going = dict(enumerate(inquiries))
    answers: list[Any] = [None] * len(going)
    replies: dict[int, Any] = dict.fromkeys(going)
    while True:
        asked = {}
        for i, reply in replies.items():
            try:
                asked[i] = going[i].send(reply)
            except StopIteration as end:
                answers[i] = end.value
        if not asked:
            return answers
        rows = iter((yield [ask for some in asked.values() for ask in some]))
        replies = {i: list(islice(rows, len(some))) for i, some in asked.items()}


def answer(inquiry: Inquiry[T], where: Where, progress: bool | None) -> T:
    """Run an inquiry to its end. No trial is run twice."""
    logs: dict[Hashable, TrialLog] = {}
    reply: Any = None
    with dispatching(where) as dispatcher, progress_bar(progress, None) as bar:
        while True:
            try:
                asks = inquiry.send(reply)
            except StopIteration as end:
                found: T = end.value
                return found
            own = [logs.setdefault(a.experiment.identity(), TrialLog(a.experiment)) for a in asks]
            wanted = most_of(zip(own, asks, strict=True))
            work = [Work(log, n, log.at[n].missing(count)) for (log, n), count in wanted.items()]
            for batch, _ in dispatcher.run(work):
                bar.update(len(batch.trials))
            reply = [log.at[a.n].first(a.trials) for log, a in zip(own, asks, strict=True)]


def most_of(asks: Iterable[tuple[T, Ask]]) -> dict[tuple[T, int], int]:
    """Return the most trials that are asked of each log at each n."""
    ordered = sorted(asks, key=lambda pair: pair[1].trials)
    return {(log, ask.n): ask.trials for log, ask in ordered}
