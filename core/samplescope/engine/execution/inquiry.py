"""A question that takes rounds of trials, put so that the library or the page can run it."""

from collections.abc import Callable, Generator, Hashable, Iterable, Sequence
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from samplescope.engine.study import Study
from samplescope.engine.trials import Experiment

T = TypeVar("T")


class Ask(NamedTuple):
    """The first so many trials of an experiment at one n."""

    experiment: Experiment
    n: int
    trials: int


class Calculation(NamedTuple):
    """A call about a study, which the page leaves to a worker and keeps under a key."""

    study: Study
    key: Hashable
    call: Callable[[], Any]


Inquiry = Generator[Sequence[Ask | Calculation], list[Any], T]
"""Yields what it asks for, is sent the rows or the result of each, and returns its answer."""


def calculated(study: Study, key: Hashable, call: Callable[[], T]) -> Inquiry[T]:
    """Return the result of a call, which must not be None."""
    result: T = (yield [Calculation(study, key, call)])[0]
    return result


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


def most_of(asks: Iterable[tuple[T, Ask]]) -> dict[tuple[T, int], int]:
    """Return the most trials that are asked of each log at each n."""
    ordered = sorted(asks, key=lambda pair: pair[1].trials)
    return {(log, ask.n): ask.trials for log, ask in ordered}
