"""Run the trials that an inquiry asks for, none of them twice."""

import contextlib
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, NoReturn, TypeVar

from tqdm import tqdm

from samplescope.engine.execution.dispatch import Dispatcher, Work
from samplescope.engine.execution.executors import Where, dispatching, progress_bar
from samplescope.engine.execution.inquiry import Ask, Inquiry, most_of
from samplescope.engine.execution.trial_log import TrialLog
from samplescope.engine.trials import Experiment, Row

T = TypeVar("T")


class Runner:
    """Keeps the trials that are known, and has the others run."""

    def __init__(self, dispatcher: Dispatcher, bar: "tqdm[NoReturn]") -> None:
        self._dispatcher, self.bar = dispatcher, bar
        self._by_identity: dict[Hashable, TrialLog] = {}
        self.logs: dict[Experiment, TrialLog] = {}
        self.on_rows: Callable[[Experiment, list[Row]], None] = lambda experiment, rows: None

    def run(self, asks: Sequence[Ask], is_all: bool = False) -> list[list[Row]]:
        """Return the rows of each ask. If no more will follow, the bar shows how much is left."""
        logs = [self._log(ask.experiment) for ask in asks]
        wanted = most_of(zip(logs, asks, strict=True))
        work = [Work(log, n, log.at[n].missing(count)) for (log, n), count in wanted.items()]
        if is_all:
            self.bar.total = sum(len(each.trials) for each in work)
        for batch, rows in self._dispatcher.run(work):
            self.on_rows(batch.log.experiment, rows)
            self.bar.update(len(batch.trials))
        return [log.at[ask.n].first(ask.trials) for log, ask in zip(logs, asks, strict=True)]

    def pursue(self, inquiry: Inquiry[T]) -> T:
        """Run an inquiry to its end."""
        reply: Any = None
        while True:
            try:
                asks = inquiry.send(reply)
            except StopIteration as end:
                found: T = end.value
                return found
            rows = iter(self.run([each for each in asks if isinstance(each, Ask)]))
            reply = [next(rows) if isinstance(each, Ask) else each.call() for each in asks]

    def _log(self, experiment: Experiment) -> TrialLog:
        if experiment not in self.logs:
            log = self._by_identity.setdefault(experiment.identity(), TrialLog(experiment))
            self.logs[experiment] = log
        return self.logs[experiment]


@contextlib.contextmanager
def running(where: Where, progress: bool | None) -> Iterator[Runner]:
    """Return a runner for the length of a `with` block."""
    with dispatching(where) as dispatcher, progress_bar(progress, None) as bar:
        yield Runner(dispatcher, bar)


def answer(inquiry: Inquiry[T], where: Where, progress: bool | None) -> T:
    """Return an inquiry's answer."""
    with running(where, progress) as runner:
        return runner.pursue(inquiry)
