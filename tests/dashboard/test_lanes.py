"""The rules of whose turn it is, with no process and no clock."""

from types import SimpleNamespace

import pytest

import samplescope as ss
from samplescope.engine.trials import Experiment
from samplescope_dashboard.compute import lanes
from samplescope_dashboard.compute.cache import CachedLog, TrialsAt
from samplescope_dashboard.compute.jobs import Errand, Memo, Trials, Urgency
from samplescope_dashboard.compute.lanes import ErrandLane, LongLane, Queue, QuickLane


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    clock = SimpleNamespace(now=100.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(lanes, "time", clock)
    return clock


def place(seconds=None):
    log = CachedLog(Experiment(ss.GenerativeStudy(), 0))
    if seconds:
        log.seconds_per_trial[100] = seconds
    return TrialsAt(log, 100)


def visitor(lane, *jobs):
    queue = Queue()
    queue.jobs = list(jobs)
    lane.consider(queue)
    return queue


def begin(lane, running_for=0.0):
    return lane.begin(SimpleNamespace(seconds=running_for))


def test_anyone_s_first_curve_goes_first_and_then_whoever_has_had_least():
    lane = QuickLane(1, most=1, niceness=0)
    one, other = (visitor(lane, Trials({place(0.01): 1000})) for _ in range(2))
    served = []
    for _ in range(4):
        lane.end(turn := begin(lane), 0.03)
        served.append(turn.queue)
    assert (served.count(one), served.count(other)) == (2, 2)

    lane.end(turn := begin(lane), 60)
    turn.queue.jobs.append(sketch := Trials({place(0.01): 2}, Urgency.SKETCH))
    assert begin(lane).job is sketch


def test_a_wrong_guess_costs_the_quick_lane_one_worker_once_in_a_while(clock):
    quick, long = QuickLane(2, most=2, niceness=0), LongLane(3, most=2, niceness=0)
    first = place()
    # Scaled down from the trial that overran, the other two would seem quick.
    others = Trials({TrialsAt(first.log, 1): 2}), Memo(TrialsAt(first.log, 1), "picture", print)
    heavy = visitor(quick, Trials({first: 2}, Urgency.SKETCH), *others)
    turn = begin(quick)
    assert begin(quick) is None
    assert not long.consider(heavy)
    turn.job.overran(turn.task, 0.26)
    heavy.overran()
    turn.job.release(turn.task, None)
    quick.end(turn, 1.0)
    assert begin(quick) is None
    assert long.consider(heavy)

    for pause, lane in [(1, long), (lanes.HEAVY_SECONDS, quick)]:
        clock.now += pause
        heavy.jobs.clear()
        heavy.add(Trials({place(): 2}))
        assert [each for each in (quick, long) if each.consider(heavy)] == [lane]


def test_one_visitor_leaves_a_long_worker_free_and_two_make_way_for_a_third(clock):
    lane = LongLane(3, most=2, niceness=0)
    visitor(lane, Trials({place(60): 200}))
    old, young = begin(lane, running_for=9), begin(lane, running_for=5)
    assert begin(lane) is None
    visitor(lane, Trials({place(60): 200}))
    second = begin(lane, running_for=3)
    assert not any(map(lane.must_yield, lane.turns))

    third = visitor(lane, Trials({place(60): 200}))
    assert lane.wait(third) == 0
    clock.now += 2
    assert [lane.must_yield(turn) for turn in (old, second, young)] == [False, False, True]
    lane.end(young, 5)
    assert begin(lane).queue is third


def test_a_job_that_had_to_make_way_gets_twice_as_long_next_time(clock):
    lane = ErrandLane(1, most=1, niceness=0)
    visitor(lane, job := Errand(print))
    turn = begin(lane, running_for=1.5 * lanes.TURN_SECONDS)
    lane.wait(waiting := visitor(lane, Errand(print)))
    clock.now += 2
    job.interruptions = 1
    assert not lane.must_yield(turn)
    turn.worker.seconds *= 2
    assert lane.must_yield(turn)
    assert lane.wait(waiting) == 2


def test_a_picture_that_two_visitors_want_is_made_once():
    lane, shared = QuickLane(2, most=2, niceness=0), place(0.01)
    jobs = [Memo(shared, "picture", print) for _ in range(2)]
    queues = [visitor(lane, job) for job in jobs]
    turn = begin(lane)
    assert begin(lane) is None
    turn.job.release(turn.task, "drawn")
    for queue in queues:
        queue.tidy()
    assert [job.future.result(0) for job in jobs] == ["drawn", "drawn"]
