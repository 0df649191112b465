"""What a class has done. It is kept in SQLite, so a restart of the server loses nothing."""

import functools
import hashlib
import json
import math
import os
import secrets
import sqlite3
from collections import Counter
from dataclasses import asdict, dataclass, replace
from enum import Enum, StrEnum, auto
from pathlib import Path
from typing import Any, ClassVar, Protocol
from weakref import WeakSet, WeakValueDictionary

import click
import pandas as pd

from samplescope.errors import FileError, SampleScopeError
from samplescope_dashboard.lessons.lesson import Lesson

FOLDER_VARIABLE = "SAMPLESCOPE_CLASSES"
MAX_CLASSES = MAX_STUDENTS = 1000
_LETTERS = "BCDFGHJKMNPQRSTVWXZ"  # no code spells a word, or is misread from the back row
_SCHEMA = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS classes (code PRIMARY KEY, lecturer, started, lesson);
    CREATE TABLE IF NOT EXISTS polls (code, lesson, text, stage, round, PRIMARY KEY (code, lesson));
    CREATE TABLE IF NOT EXISTS seats (code, phone, seat, PRIMARY KEY (code, phone));
    CREATE TABLE IF NOT EXISTS votes (
        code, lesson, round, seat, choice, PRIMARY KEY (code, lesson, round, seat));
    CREATE TABLE IF NOT EXISTS trials (
        code, lesson, settings, n, seat, score, PRIMARY KEY (code, lesson, settings, n, seat));
"""


class Stage(StrEnum):
    """How far the lecturer has taken a lesson."""

    VOTING = auto()
    VOTED = auto()
    TRYING = auto()
    ANSWERED = auto()


class News(Enum):
    """What has changed in a room."""

    LECTURER = auto()
    VOTES = auto()
    TRIALS = auto()


class Listener(Protocol):
    """A phone or a projector."""

    def hear(self, news: News) -> None:
        """Learn of a change."""


@dataclass(frozen=True)
class Poll:
    """A lesson in one class, as the projector last read it."""

    name: str
    lesson: Lesson
    stage: Stage
    round: int = 1

    @classmethod
    def new(cls, name: str, lesson: Lesson) -> "Poll":
        """Return the poll of a lesson that has not been begun."""
        return cls(name, lesson, Stage.VOTING if lesson.asks else Stage.TRYING)

    @property
    def is_secret(self) -> bool:
        """Whether the simulation is still held back."""
        return self.stage in (Stage.VOTING, Stage.VOTED)


class Room:
    """One class. A student is a seat's number, and is known by nothing else."""

    _open: ClassVar["WeakValueDictionary[str, Room]"] = WeakValueDictionary()

    def __init__(self, code: str, lecturer: str, started: str) -> None:
        self.code, self._lecturer, self.started = code, lecturer, started
        self.listeners: WeakSet[Listener] = WeakSet()

    @classmethod
    def start(cls) -> tuple["Room", str]:
        """Return a new class, and the key that only its lecturer may have."""
        _run(
            "DELETE FROM classes WHERE started < date('now', '-30 days') "
            "AND code NOT IN (SELECT code FROM seats)"
        )
        _run("DELETE FROM polls WHERE code NOT IN (SELECT code FROM classes)")
        if _run("SELECT count(*) FROM classes")[0][0] >= MAX_CLASSES:
            raise SampleScopeError(
                f"This server holds {MAX_CLASSES:,} classes, its limit. Start it again with "
                f"{FOLDER_VARIABLE} naming another folder."
            )
        while cls.find(code := "".join(secrets.choice(_LETTERS) for _ in range(5))):
            pass
        key = secrets.token_urlsafe(18)
        _run(
            "INSERT INTO classes VALUES (?, ?, date('now', 'localtime'), NULL)", code, _digest(key)
        )
        return cls.named(code), key

    @classmethod
    def find(cls, code: str) -> "Room | None":
        """Return the class with a code, if there is one. All its visitors get the same object."""
        found = _run("SELECT code, lecturer, started FROM classes WHERE code = ?", code.upper())
        return cls._open.setdefault(found[0][0], cls(*found[0])) if found else None

    @classmethod
    def named(cls, code: str) -> "Room":
        """Return the class with a code, or say that there is none."""
        if room := cls.find(code):
            return room
        raise SampleScopeError(
            f"There is no class {code[:20]} on this server. Check the code on the projector."
        )

    def is_led_by(self, key: str) -> bool:
        """Whether a key is the lecturer's."""
        return secrets.compare_digest(_digest(key), self._lecturer)

    @property
    def students(self) -> int:
        """How many have joined."""
        return int(self._run("SELECT count(*) FROM seats WHERE code = ?")[0][0])

    def seat(self, phone: str) -> int:
        """Return the seat of a phone's random key, which is given one the first time."""
        if found := self._run(
            "SELECT seat FROM seats WHERE code = ? AND phone = ?", _digest(phone)
        ):
            return int(found[0][0])
        if (seat := self.students) >= MAX_STUDENTS:
            raise SampleScopeError(f"This class has {MAX_STUDENTS:,} students, its limit.")
        self._run("INSERT INTO seats VALUES (?, ?, ?)", _digest(phone), seat)
        self.tell(News.VOTES)
        return seat

    @property
    def current(self) -> Poll | None:
        """The lesson that the phones show."""
        return self.poll(self._run("SELECT lesson FROM classes WHERE code = ?")[0][0])

    def poll(self, name: str) -> Poll | None:
        """Return where a lesson stands, if the class has been taken to it."""
        found = self._run(
            "SELECT text, stage, round FROM polls WHERE code = ? AND lesson = ?", name
        )
        polls = (Poll(name, Lesson(**json.loads(text)), Stage(s), r) for text, s, r in found)
        return next(polls, None)

    def enter(self, name: str, lesson: Lesson) -> None:
        """Take the class to a lesson, at the stage where it was left."""
        self.move_to(replace(self.poll(name) or Poll.new(name, lesson), lesson=lesson))

    def move_to(self, poll: Poll) -> None:
        """Take the class to a stage of a lesson."""
        values = poll.name, json.dumps(asdict(poll.lesson)), poll.stage, poll.round
        self._run("REPLACE INTO polls VALUES (?, ?, ?, ?, ?)", *values)
        _run("UPDATE classes SET lesson = ? WHERE code = ?", poll.name, self.code)
        self.tell(News.LECTURER)

    def reset(self, poll: Poll) -> None:
        """Discard a lesson's votes and trials, and begin it again."""
        for table in ("votes", "trials"):
            self._run(f"DELETE FROM {table} WHERE code = ? AND lesson = ?", poll.name)
        self.move_to(Poll.new(poll.name, poll.lesson))

    def vote(self, seat: int, name: str, round_: int, choice: str) -> None:
        """Count a vote in place of that seat's last, if the round that it was meant for is open."""
        poll = self.poll(name)
        if (
            poll
            and (poll.stage, poll.round) == (Stage.VOTING, round_)
            and choice in poll.lesson.choices
        ):
            self._run("REPLACE INTO votes VALUES (?, ?, ?, ?, ?)", name, round_, seat, choice)
            self.tell(News.VOTES)

    def choice(self, poll: Poll, seat: int) -> dict[int, str]:
        """Return what a seat chose, in each round in which it voted."""
        query = "SELECT round, choice FROM votes WHERE code = ? AND lesson = ? AND seat = ?"
        return dict(self._run(f"{query} ORDER BY round", poll.name, seat))

    def tallies(self, poll: Poll) -> list[Counter[str]]:
        """Return the votes for each choice, in each round so far."""
        query = "SELECT choice, count(*) FROM votes WHERE code = ? AND lesson = ? AND round = ?"
        rounds = range(1, poll.round + 1)
        return [Counter(dict(self._run(f"{query} GROUP BY choice", poll.name, r))) for r in rounds]

    def votes(self) -> pd.DataFrame:
        """Return every vote. Students are numbered at random, and not in their order of joining."""
        rows = self._run(
            "SELECT lesson, round, dense_rank() OVER (ORDER BY phone) AS student, choice "
            "FROM votes JOIN seats USING (code, seat) WHERE code = ? ORDER BY 1, 2, 3"
        )
        polls = filter(None, map(self.poll, {row[0] for row in rows}))
        answers = {poll.name: poll.lesson.correct for poll in polls}
        correct = [int(row[3] in answers[row[0]]) if answers[row[0]] else None for row in rows]
        table = pd.DataFrame(rows, columns=["lesson", "round", "student", "choice"])
        return table.assign(correct=pd.array(correct, dtype="Int64"))

    def add_trial(self, name: str, settings: str, n: int, seat: int, score: float) -> None:
        """Keep the score of a student's trial."""
        self._run("REPLACE INTO trials VALUES (?, ?, ?, ?, ?, ?)", name, settings, n, seat, score)
        self.tell(News.TRIALS)

    def trials(self, name: str, settings: str) -> dict[int, dict[int, float]]:
        """Return the scores under some settings, by n and then by seat."""
        query = "SELECT n, seat, score FROM trials WHERE code = ? AND lesson = ? AND settings = ?"
        scores: dict[int, dict[int, float]] = {}
        for n, seat, score in self._run(query, name, settings):
            scores.setdefault(n, {})[seat] = math.nan if score is None else score
        return scores

    def tell(self, news: News) -> None:
        """Pass news on to everyone in the room."""
        for listener in list(self.listeners):
            listener.hear(news)

    def _run(self, statement: str, *values: object) -> list[Any]:
        return _run(statement, self.code, *values)


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()


def _run(statement: str, *values: object) -> list[Any]:
    try:
        folder = os.environ.get(FOLDER_VARIABLE) or click.get_app_dir("samplescope")
        return _database(folder).execute(statement, values).fetchall()
    except (OSError, sqlite3.Error) as error:
        raise FileError(
            f"The server cannot keep its classes ({getattr(error, 'strerror', error)}). Start it "
            f"again with {FOLDER_VARIABLE} naming a folder that it can write to."
        ) from None


@functools.cache
def _database(folder: str) -> sqlite3.Connection:
    Path(folder).mkdir(mode=0o700, parents=True, exist_ok=True)
    path = Path(folder, "classes.sqlite")
    database = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
    database.executescript(_SCHEMA)
    return database
