"""Write a sweep or a plan down as it goes, and go on from what a file holds already."""

import contextlib
import warnings
from collections.abc import Iterator
from os import PathLike

from samplescope.engine.execution.runner import Runner
from samplescope.engine.execution.trial_log import TrialLog
from samplescope.engine.storage import run_file
from samplescope.engine.storage.journal import Entry, Journal, encode, open_journal
from samplescope.engine.storage.run_file import SavedRun
from samplescope.engine.storage.setup import Setup
from samplescope.engine.trials import Experiment, Row
from samplescope.errors import FileError


class Recorder:
    """Gives a runner the rows that are known and, with a journal, writes down the new ones."""

    def __init__(self, known: SavedRun, runner: Runner, journal: Journal | None) -> None:
        self._journal, self._answers, setup = journal, known.answers, known.setup
        self.runs = known.runs
        """The file's earlier runs, whose rows may be reused, and then this one."""
        self._places = {Experiment(p.study, setup.seed, setup.metrics): p.at for p in setup.points}
        self.experiments = list(self._places)
        """One for each point."""
        runner.logs |= {each: TrialLog(each) for each in self.experiments}
        logs = {tuple(at.values()): runner.logs[each] for each, at in self._places.items()}
        varied = setup.varied
        for row in known.rows:
            logs[tuple(row[name] for name in varied)].at[row["n"]].add([row])
        runner.on_rows = self._write_rows

    def write_answer(self, point: int, answer: Entry) -> None:
        """Write down the end of a point's search."""
        if self._journal and self._answers.get(point) != answer:
            self._journal.append({"point": point, "answer": answer})

    def _write_rows(self, experiment: Experiment, rows: list[Row]) -> None:
        if self._journal and experiment in self._places:  # a check's trials are not the study's
            self._journal.append(run_file.rows_entry(self._places[experiment] | r for r in rows))


@contextlib.contextmanager
def recording(
    setup: Setup, run: Entry, runner: Runner, path: str | PathLike[str] | None
) -> Iterator[Recorder]:
    """Start a run, with whatever the file at `path` already holds of it."""
    if path is None:
        yield Recorder(SavedRun(setup, [run]), runner, None)
        return
    run_file.check_name(path)
    with open_journal(path) as journal:
        yield Recorder(_resume(journal, setup, run), runner, journal)


def _resume(journal: Journal, setup: Setup, run: Entry) -> SavedRun:
    header = run_file.header(setup)
    first_line = encode(header)
    with journal.reader() as file:
        # A new file, or one that was cut off within its first line.
        is_new = first_line.startswith(file.read(len(first_line) + 1))
        file.seek(0)
        found, size = (SavedRun(setup), 0) if is_new else run_file.read(file, journal.name)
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
    return SavedRun(setup, found.runs, found.rows, found.answers)


def _check_settings(found: SavedRun, setup: Setup, name: str) -> None:
    if found.setup.is_outdated:
        raise FileError(
            f"{name} was simulated by a method that SampleScope no longer has, so new trials "
            "cannot join it. It is unchanged, and still opens. Choose another file."
        )
    if difference := found.setup.difference(setup):
        raise FileError(
            f"{name} holds other settings: {difference}. It is unchanged. "
            "Use its settings to continue it, or choose another file."
        )


def _check_libraries(found: SavedRun, run: Entry, name: str) -> None:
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
