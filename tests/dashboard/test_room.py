"""A class's votes and trials, with no browser."""

import asyncio
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binom

import samplescope as ss
from samplescope.engine.trials import Experiment
from samplescope_dashboard.lessons.lesson import lesson_files, read_lesson
from samplescope_dashboard.room import experiment, phone
from samplescope_dashboard.room.projector import Projector
from samplescope_dashboard.room.room import FOLDER_VARIABLE, Poll, Room, Stage
from samplescope_dashboard.ui.screen import Screen
from support import run_async

COIN = read_lesson(lesson_files(None)["coin"])
FEW, RIGHT, MANY = COIN.choices


def begin(lesson=COIN):
    room, _ = Room.start()
    room.enter("coin", lesson)
    return room


def move(room, stage, **changes):
    room.move_to(replace(room.current, stage=stage, **changes))


def test_a_phone_has_one_vote_a_round_and_may_change_it_until_that_closes():
    room = begin()
    one, other = room.seat("one"), room.seat("other")
    for seat, choice in [(one, FEW), (other, FEW), (room.seat("one"), RIGHT), (other, "unlisted")]:
        room.vote(seat, "coin", 1, choice)
    move(room, Stage.VOTED)
    room.vote(other, "coin", 1, MANY)
    move(room, Stage.VOTING, round=2)
    room.vote(one, "coin", 1, MANY)  # from a phone that slept through the first round's end
    room.vote(other, "coin", 2, RIGHT)
    assert room.tallies(room.current) == [Counter({FEW: 1, RIGHT: 1}), Counter({RIGHT: 1})]
    votes = room.votes()
    assert sorted(votes.drop(columns="student").values.tolist()) == [
        ["coin", 1, FEW, 0],
        ["coin", 1, RIGHT, 1],
        ["coin", 2, RIGHT, 1],
    ]
    assert votes.groupby("student")["choice"].agg(tuple).isin([(FEW, RIGHT), (RIGHT,)]).all()


def test_classes_and_lessons_keep_their_own_votes_and_a_reset_discards_one_lesson_s():
    room, other = begin(), begin()
    for each in (room, other):
        each.vote(each.seat("the same phone"), "coin", 1, FEW)
    move(room, Stage.ANSWERED)
    room.enter("next", COIN)
    room.vote(0, "next", 1, MANY)
    room.enter("coin", COIN)
    assert room.current.stage is Stage.ANSWERED
    room.reset(room.current)
    assert room.current.stage is Stage.VOTING
    assert [list(each.votes()["choice"]) for each in (room, other)] == [[MANY], [FEW]]


def test_an_answer_that_is_marked_after_the_vote_counts_in_the_file():
    room = begin(replace(COIN, correct=[]))
    room.vote(room.seat("phone"), "coin", 1, RIGHT)
    assert room.votes()["correct"].isna().all()
    projector = Projector(screen := Screen(), room, Poll.new("coin", COIN), True, str)
    run_async(screen.settle())
    assert projector in room.listeners
    assert list(room.votes()["correct"]) == [1]


def test_a_key_leads_its_own_class_alone_and_is_not_stored(tmp_path, monkeypatch):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    (room, key), (other, _) = Room.start(), Room.start()
    assert [room.is_led_by(key), other.is_led_by(key), room.is_led_by("")] == [True, False, False]
    assert not any(key.encode() in path.read_bytes() for path in tmp_path.iterdir())


def test_a_folder_that_cannot_be_written_is_named_as_the_cause(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path / "file"))
    with pytest.raises(ss.SampleScopeError, match=f"cannot keep its classes.*{FOLDER_VARIABLE}"):
        Room.start()


def test_a_phone_is_sent_neither_tally_nor_answer_early_and_text_stays_text():
    risky = '"><img src=x>'
    room = begin(replace(COIN, choices=["=1+1", risky], correct=[risky]))
    room.vote(seat := room.seat("phone"), "coin", 1, risky)
    for stage in Stage:
        move(room, stage)
        page = "".join(phone.sections(room, seat, "").values())
        assert ("100%" in page) == (stage in (Stage.VOTED, Stage.ANSWERED))
        assert ("The answer" in page) == (stage is Stage.ANSWERED)
        assert "<img" not in page


def test_the_class_s_trials_have_the_coin_s_exact_law():
    room, students, n = begin(), 300, 100
    coin = Experiment(ss.DiscreteStudy(k=2), 0, ["tv"])
    assignment = experiment.Assignment("coin", "settings", n, "tv", coin)

    async def draw():
        await asyncio.gather(*(assignment.draw(room, seat) for seat in range(students)))

    run_async(draw())
    scores = np.array(list(assignment.scores(room).values()))
    errors, chances = abs(np.arange(n + 1) / n - 0.5), binom.pmf(np.arange(n + 1), n, 0.5)
    mean = errors @ chances
    spread = np.sqrt((errors - mean) ** 2 @ chances)
    assert len(scores) == students
    assert abs(scores.mean() - mean) < 4 * spread / np.sqrt(students)
    assert abs(scores.std() - spread) < 4 * spread / np.sqrt(students)
