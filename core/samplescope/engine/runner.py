"""The trials of a sweep or a plan: those that are known, and running those that are not."""

import contextlib
import warnings
from collections.abc import Callable, Iterator, Mapping
from os import PathLike

from samplescope.engine import run_file
from samplescope.engine.dispatch import Dispatcher, Work
from samplescope.engine.executors import Where, dispatching
from samplescope.engine.journal import Entry, Journal, encode, open_journal
from samplescope.engine.run_file import Record
from samplescope.engine.setup import Setup
from samplescope.engine.trial_log import TrialLog
from samplescope.engine.trials import Experiment, Row
from samplescope.errors import FileError

Wanted = Mapping[tuple[int, int], int]
"""How many trials, by a point's number and n."""


class Runner:
    """Runs each trial once and, given a journal, writes its rows down as they arrive."""

    def __init__(self, known: Record, dispatcher: Dispatcher, journal: Journal | None) -> None:
        self._dispatcher, self._journal = dispatcher, journal
        self._answers = known.answers
        self.runs = known.runs
        """The file's earlier runs, whose rows may be reused, and then this one."""

        setup = known.setup
        self._logs = [
            TrialLog(Experiment(p.study, setup.seed, setup.metrics)) for p in setup.points
        ]
        self._places = {log: point.at for log, point in zip(self._logs, setup.points, strict=True)}
        logs, varied = {tuple(at.values()): log for log, at in self._places.items()}, setup.varied
        for row in known.rows:
            logs[tuple(row[name] for name in varied)].at[row["n"]].add([row])

    def missing(self, wanted: Wanted) -> list[Work]:
        """Return the work that is still to do."""
        return [
            Work(self._logs[point], n, trials)
            for (point, n), count in wanted.items()
            if (trials := self._logs[point].at[n].missing(count))
        ]

    def run(self, work: list[Work], advance: Callable[[int], object]) -> None:
        """Run trials, and report how many each batch held."""
        for batch, rows in self._dispatcher.run(work):
            if self._journal:
                at = self._places[batch.log]
                self._journal.append(run_file.rows_entry(at | row for row in rows))
            advance(len(batch.trials))

    def rows(self, point: int, n: int, count: int) -> list[Row]:
        """Return the rows of the first `count` trials, each with its place on the grid."""
        log = self._logs[point]
        at, rows = self._places[log], log.at[n].first(count)
        return [at | row for row in rows] if at else rows

    def answer(self, point: int, answer: Entry) -> None:
        """Write down the end of a point's search."""
        if self._journal and self._answers.get(point) != answer:
            self._journal.append({"point": point, "answer": answer})


@contextlib.contextmanager
def start_run(
    setup: Setup, run: Entry, where: Where, path: str | PathLike[str] | None
) -> Iterator[Runner]:
    """Start a run, with whatever the file at `path` already holds of it.

    `run` gains the versions of the optional libraries that the setup needs.
    """
    if path is not None:
        run_file.check_name(path)
    run["libraries"] |= run_file.optional_libraries(setup)
    with contextlib.ExitStack() as stack:
        dispatcher = stack.enter_context(dispatching(where))
        journal = None if path is None else stack.enter_context(open_journal(path))
        known = _resume(journal, setup, run) if journal else Record(setup, [run])
        yield Runner(known, dispatcher, journal)


def _resume(journal: Journal, setup: Setup, run: Entry) -> Record:
    header = run_file.header(setup)
    first_line = encode(header)
    with journal.reader() as file:
        # A new file, or one that was cut off within its first line.
        is_new = first_line.startswith(file.read(len(first_line) + 1))
        file.seek(0)
        found, size = (Record(setup), 0) if is_new else run_file.read(file, journal.name)
    if not is_new:
        _check_settings(found, setup, journal.name)
        _check_libraries(found, run, journal.name)
    journal.continue_after(size)
    if is_new:
        journal.append(header)
    if found.runs[-1:] != [run]:
        journal.append({"run": run})
        found.runs.append(run)
        found.answers.clear()
    return Record(setup, found.runs, found.rows, found.answers)


def _check_settings(found: Record, setup: Setup, name: str) -> None:
    if found.setup.is_outdated:
        raise FileError(
            f"{name} was simulated by a method that SampleScope has since corrected, so new trials "
            "cannot join it. It is unchanged, and still opens. Choose another file."
        )
    if difference := found.setup.difference(setup):
        raise FileError(
            f"{name} holds other settings: {difference}. It is unchanged. "
            "Use its settings to continue it, or choose another file."
        )


def _check_libraries(found: Record, run: Entry, name: str) -> None:
    for earlier in found.runs:
        # A random truth would be another one, so the rows could not be pooled.
        if earlier.get("streams", run["streams"]) != run["streams"]:
            numpy = earlier["libraries"]["numpy"]
            raise FileError(
                f"{name} was written with NumPy {numpy}, and the one here draws other random "
                f"numbers from the same seed. It is unchanged. Install numpy=={numpy} to continue "
                "it, or choose another file."
            )
    if found.runs and (libraries := found.runs[-1]["libraries"]) != run["libraries"]:
        versions = ", ".join(f"{library} {v}" for library, v in libraries.items())
        message = (
            f"{name} was written with {versions}. Its rows are kept, but they may differ from "
            "those that the present versions would give."
        )
        if "streams" not in found.runs[-1] and libraries["numpy"] != run["libraries"]["numpy"]:
            message += (
                " This NumPy may draw other random numbers, and so another random truth; "
                "the file is too old to tell."
            )
        warnings.warn(message, stacklevel=2)
