import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
import tracemalloc
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import samplescope as ss
from samplescope.engine.storage import journal, run_file
from samplescope.engine.storage import run_file as streams
from samplescope.planning.opening import from_bytes
from samplescope_dashboard.your_data.examples import patients
from support import REFERENCE, ROOT, InProcess, sweep

STUDY = ss.GenerativeStudy(estimators=["mle", "least_squares"])
ASKED = {"n": [3, 30], "trials": 4, "k": [2, 4], "metrics": ["kl"]}
FORMATS = ROOT / "tests" / "formats"


def same(one, other):
    assert_frame_equal(one.rows, other.rows, check_exact=True)


class Refusing(InProcess):
    def submit(self, *_):
        raise AssertionError("a trial was run again")


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "run.jsonl"
    return sweep(STUDY, **ASKED, path=path), path.read_bytes()


@pytest.mark.parametrize(
    "study",
    [
        lambda: ss.GenerativeStudy(x_distribution={"name": "sparse", "density": 0.5}, layers=2),
        lambda: ss.NetworkStudy(noise="huber"),
        lambda: ss.learn_skeleton(patients(), "hc").study(),
    ],
    ids=["generative", "network", "skeleton"],
)
def test_every_kind_of_study_is_saved_whole(study, tmp_path):
    result = sweep(study(), [2, 40], trials=2, seed=3)
    result.save(tmp_path / "run.jsonl")
    loaded = ss.load(tmp_path / "run.jsonl")
    same(loaded, result)
    same(sweep(loaded.study, [2, 40], trials=2, seed=loaded.seed), result)
    assert loaded.runs[0]["libraries"]["samplescope"] == ss.__version__
    with pytest.raises(ss.SampleScopeError, match="already exists"):
        result.save(tmp_path / "run.jsonl")


def test_the_file_is_strict_json_even_with_infinite_scores(whole):
    result, data = whole
    assert (result.rows["kl"] == float("inf")).any()
    for line in data.splitlines():
        json.loads(line, parse_constant=pytest.fail)
    same(from_bytes(data, "run"), result)


def test_a_file_cut_anywhere_resumes_to_the_rows_of_an_unbroken_run(whole, tmp_path):
    result, data = whole
    ends = [i for i, byte in enumerate(data) if byte == ord("\n")]
    for size in [0, 9, *(end + shift for end in ends[:4] for shift in (0, 1, 30)), len(data) - 2]:
        (path := tmp_path / f"{size}.jsonl").write_bytes(data[:size])
        same(sweep(STUDY, **ASKED, path=path), result)
        same(ss.load(path), result)


def test_an_unfinished_file_says_so(whole, tmp_path):
    (path := tmp_path / "cut.jsonl").write_bytes(whole[1][:-20])
    kept = 32 - len(json.loads(whole[1].splitlines()[-1])["rows"])  # batches vary with the clock
    with pytest.warns(UserWarning, match=f"stopped at {kept} of 32 rows"):
        assert len(ss.load(path).rows) == kept < 32


def test_more_trials_and_more_n_extend_a_file_and_nothing_is_run_twice(whole, tmp_path):
    (path := tmp_path / "run.jsonl").write_bytes(whole[1])
    same(ss.sweep(STUDY, **ASKED, path=path, executor=Refusing()), whole[0])
    assert path.read_bytes() == whole[1]
    more = ASKED | {"n": [3, 10, 30], "trials": 6}
    same(sweep(STUDY, **more, path=path), sweep(STUDY, **more))
    assert path.read_bytes().startswith(whole[1])
    assert path.read_bytes().count(b'"trial":') == len(ss.load(path).rows) == 72
    same(sweep(STUDY, **ASKED, path=path), whole[0])


@pytest.mark.parametrize(
    ("study", "changes", "message"),
    [
        (STUDY.replace(d=2), {}, "d is 1 there and 2 here"),
        (STUDY, {"seed": 1}, "seed is 0 there and 1 here"),
        (STUDY, {"k": [2, 5]}, r"k is \[2, 4\] there and \[2, 5\] here"),
        (STUDY, {"metrics": []}, "metrics is"),
        (STUDY.replace(estimators=["mle"]), {}, "estimators is"),
    ],
)
def test_other_settings_are_refused(whole, tmp_path, study, changes, message):
    (path := tmp_path / "run.jsonl").write_bytes(whole[1])
    with pytest.raises(ss.SampleScopeError, match=message):
        sweep(study, **ASKED | changes, path=path)
    assert path.read_bytes() == whole[1]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data.replace(b'"version": ', b'"version": 9'), "version 9.*Upgrade"),
        (lambda data: data.replace(b'"tv": 0.', b'"tv": 1.', 1), "Line . of .* is damaged"),
        (lambda data: data.replace(b'"seed": 0', b'"seed": 1'), "Line 1 of .* is damaged"),
        (lambda data: b"my notes", "not a saved sweep"),
    ],
)
def test_a_newer_or_damaged_file_is_refused_and_kept(whole, tmp_path, damage, message):
    (path := tmp_path / "run.jsonl").write_bytes(data := damage(whole[1]))
    for use in (ss.load, lambda path: sweep(STUDY, **ASKED, path=path)):
        with pytest.raises(ss.SampleScopeError, match=message):
            use(path)
    assert path.read_bytes() == data


@given(st.floats(0, 1), st.integers(0, 40), st.binary(max_size=4))
def test_damage_never_changes_a_row_unnoticed(whole, where, length, insert):
    result, data = whole
    at = int(where * len(data))
    try:
        loaded = from_bytes(data[:at] + insert + data[at + length :], "run")
    except ss.SampleScopeError:
        return
    assert len(loaded.rows.merge(result.rows)) == len(loaded.rows)
    assert bool(loaded.unfinished) == (len(loaded.rows) < len(result.rows))


def test_two_runs_cannot_share_a_file(tmp_path):
    with journal.open_journal(tmp_path / "run"), pytest.raises(ValueError, match="Another run"):
        sweep(STUDY, 10, path=tmp_path / "run")


def test_other_library_versions_are_named(whole, tmp_path, monkeypatch):
    (path := tmp_path / "run.jsonl").write_bytes(whole[1])
    monkeypatch.setattr(run_file, "version", lambda _: "99")
    with pytest.warns(UserWarning, match=f"written with samplescope {ss.__version__}"):
        sweep(STUDY, **ASKED, path=path)


def test_the_version_of_causal_learn_is_saved_where_it_is_used(whole, tmp_path):
    result = sweep(ss.NetworkStudy(network="cancer", estimators=["grasp"]), 20, trials=1)
    result.save(tmp_path / "run.jsonl")
    (run,) = ss.load(tmp_path / "run.jsonl").runs
    assert run["libraries"]["causal-learn"] == version("causal-learn")
    assert "causal-learn" not in whole[0].runs[0]["libraries"]


def test_a_numpy_that_draws_other_numbers_cannot_extend_a_file(whole, tmp_path, monkeypatch):
    class Later(np.random.Generator):
        def dirichlet(self, alpha, size):
            return super().dirichlet(alpha, size)[::-1]

    (path := tmp_path / "run.jsonl").write_bytes(whole[1])
    rng_at = streams.rng_at
    monkeypatch.setattr(streams, "rng_at", lambda *at: Later(rng_at(*at).bit_generator))
    monkeypatch.setattr(run_file, "stream_fingerprint", streams.stream_fingerprint.__wrapped__)
    with pytest.raises(ss.SampleScopeError, match=f"other random.*numpy=={np.__version__}"):
        sweep(STUDY, **ASKED | {"trials": 5}, path=path)
    assert path.read_bytes() == whole[1]
    same(ss.load(path), whole[0])


def test_a_file_too_old_to_know_its_streams_warns_of_them(tmp_path, monkeypatch):
    path = shutil.copy(REFERENCE / "first_release_sweep.jsonl", tmp_path)
    monkeypatch.setattr(run_file, "version", lambda _: "99")
    with pytest.warns(UserWarning, match="may draw other random numbers"):
        sweep(ss.load(path).study, [10, 300], trials=4, path=path)


@pytest.mark.parametrize(
    ("start", "message", "most"),
    [
        (lambda _: b"", "not a saved sweep", 1e6),
        (lambda _: b'{"name": "samplescope", ', "not a saved sweep", 1e6),
        (lambda data: data, r"Line \d+ of .* is damaged", 5 * journal.MAX_LINE),
    ],
    ids=["unrelated", "other JSON", "an endless line"],
)
def test_a_huge_file_is_refused_without_being_read(whole, tmp_path, start, message, most):
    (path := tmp_path / "huge").write_bytes(start(whole[1]))
    os.truncate(path, 10**9)  # a hole, which takes no disk
    tracemalloc.start()
    try:
        for use in (ss.load, lambda path: sweep(STUDY, **ASKED, path=path)):
            with pytest.raises(ss.SampleScopeError, match=message):
                use(path)
        assert tracemalloc.get_traced_memory()[1] < most
    finally:
        tracemalloc.stop()
    assert path.stat().st_size == 10**9


def test_a_run_is_saved_to_an_ordinary_file_alone(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for path in (os.devnull, tmp_path / "pipe", tmp_path):
        with pytest.raises(ss.SampleScopeError, match="not an ordinary file"):
            sweep(STUDY, 10, path=path)


def test_a_grid_of_plans_resumes_and_is_loaded(tmp_path):
    path, asked = tmp_path / "plans.jsonl", {"epsilon": 0.2, "k": [1, 3], "precision": 0.2}
    grid = ss.plan(STUDY, **asked, path=path, executor=InProcess())
    assert ss.plan(STUDY, **asked, path=path, executor=Refusing()).plans == grid.plans
    path.write_bytes(path.read_bytes()[:9000])
    with pytest.warns(UserWarning, match="4 of 4 searches have not ended"):
        assert ss.load(path).summary().empty
    ss.plan(STUDY, **asked, path=path, executor=InProcess())
    grid.save(tmp_path / "copy.jsonl")
    for loaded in map(ss.load, [path, tmp_path / "copy.jsonl"]):
        assert loaded.plans == grid.plans
        same(loaded, grid)
    with pytest.raises(ss.SampleScopeError, match="the target is"):
        ss.plan(STUDY, **asked | {"epsilon": 0.3}, path=path)


def test_a_stopped_extension_does_not_pass_off_the_earlier_answer(tmp_path):
    path, asked = tmp_path / "plans.jsonl", {"precision": 0.5, "executor": InProcess()}
    asked["estimator"] = "mle"
    assert not ss.plan(STUDY, 0.2, max_n=5, path=path, **asked).reached
    extended = ss.plan(STUDY, 0.2, path=path, **asked)
    assert ss.load(path).plans == [extended]
    path.write_bytes(path.read_bytes()[:-10])
    with pytest.warns(UserWarning, match="1 of 1 searches have not ended"):
        assert ss.load(path).plans == [None]


@pytest.mark.parametrize(
    ("version", "name"),
    [(v, n) for v in range(1, run_file.VERSION + 1) for n in ["sweep", "network", "pilot", "plans"]]
    + [(2, "term"), (2, "tobit"), (3, "term")],
)
def test_a_file_of_every_format_version_opens_whole(version, name):
    stem = FORMATS / str(version) / name
    loaded = ss.load(stem.with_suffix(".jsonl"))
    table = (
        loaded.summary().astype({"n": int, "low": int, "high": int})
        if name == "plans"
        else loaded.rows
    )
    assert_frame_equal(table, pd.read_csv(stem.with_suffix(".csv")))
    drawn = np.concatenate([dots.dimension_values(1) for dots in loaded.plot().Scatter])
    assert sorted(drawn) == sorted(loaded.summary()["n" if name == "plans" else "mean"])


@pytest.mark.parametrize("name", ["term", "tobit", "network"])
def test_a_run_by_a_method_that_was_corrected_is_not_extended(name, tmp_path):
    path = Path(shutil.copy(FORMATS / "2" / f"{name}.jsonl", tmp_path))
    before, old = path.read_bytes(), ss.load(path).study
    with pytest.raises(ss.SampleScopeError, match="no longer has"):
        sweep(old, [20, 50], trials=3, path=path)
    assert path.read_bytes() == before


def test_an_old_pilot_s_study_still_draws_as_it_did():
    saved = ss.load(FORMATS / "2" / "term.jsonl")
    assert_frame_equal(sweep(saved.study, [20, 50], trials=2).rows, saved.rows)


@pytest.mark.filterwarnings("ignore:.* was written with")  # NumPy or Python may be newer
def test_a_plan_whose_words_alone_have_changed_is_continued(tmp_path):
    path = Path(shutil.copy(FORMATS / "2" / "logistic_plan.jsonl", tmp_path))
    (old,) = ss.load(path).plans
    assert "an effect of 1 for x (odds ratio 2.718)" in old.sentence
    limits = {"precision": 0.5, "max_trials": 100, "executor": 1}
    study = ss.RegressionStudy(effect=1)
    assert ss.plan(study, path=path, **limits) == ss.plan(study, **limits)


def rewrite(path, version, old="", new=""):
    """Give a file another format's number and one changed word, with checksums to match."""
    entries = [json.loads(line) for line in path.read_text().replace(old, new).splitlines()]
    entries[0]["version"] = version
    lines = ({name: value for name, value in e.items() if name != "crc32"} for e in entries)
    path.write_bytes(b"".join(map(journal.encode, lines)))


@pytest.mark.parametrize("vary", [{}, {"edge_rule": ["threshold", "oracle"]}])
def test_a_run_of_an_edge_rule_that_is_gone_opens_whole_and_is_not_extended(vary, tmp_path):
    study, path = ss.NetworkStudy(edge_rule="threshold"), tmp_path / "run.jsonl"
    rows = sweep(study, 50, trials=2, path=path, **vary).rows
    rewrite(path, 2, '"threshold"', '"unpruned"')
    before, loaded = path.read_bytes(), ss.load(path)
    assert_frame_equal(loaded.rows, rows.replace("threshold", "unpruned"))
    assert len(loaded.plot().Scatter) > 0
    with pytest.raises(ss.SampleScopeError, match="no longer has"):
        sweep(study, 50, trials=3, path=path, **vary)
    assert path.read_bytes() == before


def test_a_network_run_of_format_1_is_not_extended_by_today_s_auto_rule(tmp_path):
    path = shutil.copy(FORMATS / "1" / "network.jsonl", tmp_path)
    with pytest.raises(ss.SampleScopeError, match="no longer has"):
        sweep(ss.NetworkStudy(), [50, 200], trials=3, path=path)


@pytest.mark.slow
def test_a_command_survives_a_full_disk_ctrl_c_and_a_kill(tmp_path):
    path = tmp_path / "run.jsonl"
    program = Path(sys.executable).parent / "samplescope"
    command = [program, "sweep", "--n", "2000,20000", "--trials", "400", "--out", path]

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))

    def hear_ctrl_c():  # A shell's background job inherits SIGINT as ignored.
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    full = subprocess.run(command, preexec_fn=fill_the_disk, capture_output=True, text=True)
    assert (full.returncode, path.stat().st_size) == (1, 3000)
    assert "What it holds is safe" in full.stderr

    for signal_number, code in [(signal.SIGINT, 130), (signal.SIGKILL, -9)]:
        size = path.stat().st_size
        process = subprocess.Popen(
            command, preexec_fn=hear_ctrl_c, stderr=subprocess.PIPE, text=True, process_group=0
        )
        while path.stat().st_size < size + 2000 and process.poll() is None:
            time.sleep(0.01)
        os.killpg(process.pid, signal_number)
        assert "Traceback" not in process.communicate()[1]
        assert process.returncode == code
    subprocess.run(command, check=True)
    same(ss.load(path), sweep(ss.GenerativeStudy(), [2000, 20_000], trials=400))


def test_a_resumed_result_keeps_the_record_of_earlier_runs(tmp_path):
    for trials in (2, 3):
        result = sweep(ss.GenerativeStudy(), n=50, trials=trials, path=tmp_path / "run.jsonl")
    result.save(tmp_path / "copy.jsonl")
    assert [run["trials"] for run in ss.load(tmp_path / "copy.jsonl").runs] == [2, 3]


@pytest.mark.slow
def test_ctrl_c_with_much_work_queued_prints_no_traceback(tmp_path):
    program, path = Path(sys.executable).parent / "samplescope", tmp_path / "run.jsonl"
    process = subprocess.Popen(
        [program, "sweep", "--n", "50000", "--trials", "50000", "--out", path],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        stderr=subprocess.PIPE,
        text=True,
        process_group=0,
    )
    while process.poll() is None and (not path.exists() or path.read_bytes().count(b"\n") < 20):
        time.sleep(0.05)
    os.killpg(process.pid, signal.SIGINT)
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 130
