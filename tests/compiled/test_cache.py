import importlib
import subprocess
import sys
import time

import numpy as np
import pytest

import samplescope as ss
from samplescope.engine.trials import Experiment, run_batch
from samplescope.numerics.compiled import pauses
from samplescope.numerics.compiled.kernels import Kernel

PART = """
from samplescope.numerics.compiled import routine
import toy_constants
@routine
def scaled(x):
    return toy_constants.SCALE * x {}
"""
WHOLE = """
from samplescope.numerics.compiled import kernel
from toy_part import scaled
@kernel
def toy(x: float) -> float:
    return scaled(x)
"""


@pytest.fixture
def source(tmp_path, monkeypatch):
    """A folder with a kernel, a routine and a constant, each in a file of its own."""
    import numba

    folder = tmp_path / "source"
    folder.mkdir()
    (folder / "toy_constants.py").write_text("SCALE = 2.0")
    (folder / "toy_part.py").write_text(PART.format(""))
    (folder / "toy_whole.py").write_text(WHOLE)
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(Kernel, "every", [])
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    return folder


def imported():
    for name in ("toy_constants", "toy_part", "toy_whole"):
        sys.modules.pop(name, None)
    return importlib.import_module("toy_whole").toy


def run():
    """Import the kernel anew. Return its value at 10, and whether it came from the cache."""
    toy = imported()
    return toy(10.0), bool(toy.machine_code.stats.cache_hits)


def test_an_edit_in_another_file_is_compiled_and_nothing_else_is(source):
    assert [run(), run()] == [(20, False), (20, True)]
    (source / "toy_constants.py").write_text("SCALE = 3.0")
    assert run() == (30, False)
    (source / "toy_part.py").write_text(PART.format("+ 1"))
    assert [run(), run()] == [(31, False), (31, True)]


def test_an_edit_after_the_import_does_not_poison_the_cache(source):
    before = imported()
    (source / "toy_constants.py").write_text("SCALE = 3.0")
    assert before(10.0) == 20
    assert run() == (30, False)


def test_a_read_only_install_uses_the_users_cache_folder(source):
    (source / "__pycache__").touch()  # unlike permissions, a file in the way also stops root
    assert [run(), run()] == [(20, False), (20, True)]
    assert list((source.parent / "home").rglob("*.nbc"))


def test_kernels_run_with_no_writable_folder(source):
    (source / "__pycache__").touch()
    (source.parent / "home").touch()
    assert [run(), run()] == [(20, False), (20, False)]


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
@pytest.mark.parametrize("cut", [False, True], ids=["a zeroed block", "cut short"])
def test_a_damaged_cache_is_replaced(source, pattern, cut):
    run()
    (file,) = source.rglob(pattern)
    data = file.read_bytes()
    third = len(data) // 3
    file.write_bytes(data[:40] if cut else data[:third] + bytes(third) + data[2 * third :])
    assert [run(), run()] == [(20, False), (20, True)]


@pytest.mark.slow
def test_processes_can_compile_at_once(source):
    code = "from toy_whole import toy; import numba; print(flush=True); input(); print(toy(10.0))"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    racers = [subprocess.Popen([sys.executable, "-c", code], cwd=source, **pipes) for _ in range(2)]
    for racer in racers:
        racer.stdout.readline()
    for racer in racers:
        print(file=racer.stdin, flush=True)
    assert [racer.communicate()[0] for racer in racers] == ["20.0\n"] * 2
    assert run() == (20, True)


def test_a_pause_is_announced_once_and_left_out_of_a_batchs_time(source, monkeypatch):
    toy, heard, clock = imported(), [], [0.0]

    class Compiling(ss.GenerativeStudy):
        def generate(self, n, rng):
            cost = toy(1.0)
            clock[0] += cost
            return super().generate(n, rng)

    def listener(starting):
        heard.append(starting)
        clock[0] += 100

    run_batch(Experiment(ss.GenerativeStudy(), 0), 50, [0])  # loads the other kernels
    monkeypatch.setattr(pauses, "_paused", pauses._Paused())
    monkeypatch.setattr(time, "perf_counter", lambda: clock[0])
    monkeypatch.setattr(time, "thread_time", lambda: clock[0])
    pauses.on_pause(listener)
    assert run_batch(Experiment(Compiling(), 0), 50, range(3)).seconds == 6
    assert heard == [True, False]


def test_a_kernel_has_one_signature(source):
    with pytest.raises(TypeError, match="No matching definition"):
        imported()(np.ones(3))
