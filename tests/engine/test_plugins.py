import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

import samplescope as ss
from samplescope.cli import main
from samplescope.engine.execution.executors import local_executor
from samplescope.plugins import load_plugin
from support import ROOT, InProcess

LAW = "import samplescope as ss\nclass Half(ss.Covariates):\n"
STUDY = """
import samplescope as ss
def generate(n, rng, spread=1.0, method="plain"):
    return rng.normal(0, spread, n)
study = ss.Study.from_functions(generate, lambda d: d.mean(), lambda m: {"error": abs(m)})
"""


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x = (", "Line 1: SyntaxError"),
        (f"{LAW}    def sample(self, n, k, rng): ...\nprint(y)", "Line 4: NameError"),
        (f"{LAW}    def draw(self): ...", "abstract method.*sample"),
        ("import sys; sys.exit(3)", "SystemExit"),
        (STUDY + STUDY.replace("study =", "other ="), "2 of its studies are called 'your_study'"),
        ("x = 1", "no subclass of ss.Covariates"),
    ],
)
def test_a_plug_in_that_fails_is_named_and_leaves_nothing_behind(source, message, tmp_path):
    (path := tmp_path / "mine.py").write_text(source)
    with pytest.raises(ss.SampleScopeError, match=f"mine.py was not loaded.*{message}"):
        load_plugin(path)
    assert "half" not in ss.Covariates.available()
    assert "your_study" not in ss.Study.available()


def run(line):
    return CliRunner().invoke(main, line.split())


def test_a_plug_in_s_study_has_the_command_with_options_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(STUDY)
    (tmp_path / "run.toml").write_text('spread = 2\nat_most = 0.5\nplugin = "mine.py"')
    typed = run("plan --spread 2 --at-most 0.5 --plugin=mine.py --json --plot n.svg --workers 1")
    study = ss.Study.available()["your_study"](spread=2)
    expected = ss.plan(study, at_most=0.5, executor=InProcess())
    assert json.loads(typed.stdout) == expected.to_dict()
    assert run("plan run.toml --json --workers 1").stdout == typed.stdout
    assert "<svg" in (tmp_path / "n.svg").read_text()
    helped = run("sweep --plugin mine.py --help").output
    assert "--spread" in helped
    assert "--kappa" not in helped
    assert "TV of GenerativeStudy" in run("sweep --plugin mine.py --study generative --n 9").output
    assert "needs its --plugin" in run("sweep --study other").output
    assert "method='odd'" in run("sweep --plugin mine.py --method odd --n 9 --workers 1").output
    (tmp_path / "mine.py").write_text(STUDY.replace("method", "workers"))
    with pytest.warns(UserWarning, match="use --set workers=VALUE"):
        run("plan --plugin mine.py --at-most 1 --workers 1")


def test_a_plug_in_imports_a_file_beside_it(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "beside_the_plug_in.py").write_text("def fit(data): return 7.0")
    source = "from beside_the_plug_in import fit" + STUDY.replace("lambda d: d.mean()", "fit")
    (tmp_path / "mine.py").write_text(source)
    (study,) = load_plugin(tmp_path / "mine.py")
    with local_executor(1) as worker:
        assert set(ss.sweep(study(), 5, trials=3, executor=worker).rows["error"]) == {7}


def test_a_plug_in_that_is_loaded_first_leaves_the_built_in_classes():
    code = (
        "from pathlib import Path; from samplescope.plugins import load_plugin;"
        "load_plugin(Path('examples/plugin.py')); import samplescope as ss;"
        "ss.GenerativeStudy(estimators=['mle', 'ridge'])"
    )
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)
