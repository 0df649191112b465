"""Files are written whole or not at all, and never over an input or each other."""

import contextlib
import resource
import shutil
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import samplescope as ss
from samplescope.cli import main, studies
from support import ROOT, InProcess, sweep

SWEEP = "sweep --n 10,20 --trials 4"
BIF = """network tiny {}
variable a { type discrete [ 2 ] { no, yes }; }
variable b { type discrete [ 2 ] { no, yes }; }
probability ( a ) { table 0.5, 0.5; }
probability ( b | a ) { (no) 0.9, 0.1; (yes) 0.2, 0.8; }
"""


@pytest.fixture(autouse=True)
def in_a_fresh_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(command):
    return CliRunner().invoke(main, command.split(), catch_exceptions=False)


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


@contextlib.contextmanager
def full_disk():
    soft, hard = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, (soft, hard))


@pytest.mark.parametrize("output", ["--rows a.csv", "--csv a.csv", "--plot a.svg"])
def test_a_failed_write_leaves_the_earlier_file(output):
    assert run(f"{SWEEP} {output}").exit_code == 0
    before = files()
    with full_disk():
        failed = run(f"{SWEEP} --seed 1 {output}")
    assert f"Cannot write {output.split()[1]}: File too large" in failed.output
    assert files() == before


def test_a_failed_save_leaves_nothing():
    study = ss.GenerativeStudy()
    plans = ss.plan(study, 0.3, 0.5, k=[2], precision=1, executor=InProcess())
    for result in (sweep(study, 10, trials=3), plans):
        with pytest.raises(ss.SampleScopeError, match="Cannot write run: File too"), full_disk():
            result.save("run")
        assert files() == {}


def test_a_replaced_file_keeps_its_permissions_and_a_link_to_it():
    (real := Path("real.csv")).write_text("old")
    real.chmod(0o600)
    Path("link.csv").symlink_to(real)
    assert run(f"{SWEEP} --csv link.csv").exit_code == 0
    assert real.read_text().startswith("estimator,n,")
    assert (Path("link.csv").is_symlink(), real.stat().st_mode & 0o777) == (True, 0o600)


@pytest.mark.parametrize("link", [Path.hardlink_to, Path.symlink_to])
@pytest.mark.parametrize(
    ("command", "source", "role"),
    [
        ("plan in.csv --response y --csv", "in.csv", "the table to read"),
        ("sweep in.toml --rows", "in.toml", "the file of options"),
        (f"{SWEEP} --plugin in.py --csv", "in.py", "a plug-in"),
        (f"{SWEEP} --network in.bif --csv", "in.bif", "a network to read"),
        (f"{SWEEP} --out in.csv.jsonl --rows", "in.csv.jsonl", "--out"),
        (f"{SWEEP} --csv in.csv --rows", "in.csv", "--csv"),
    ],
)
def test_no_link_leads_an_output_over_another_file(command, source, role, link, monkeypatch):
    monkeypatch.setattr(studies, "load_plugin", lambda _: [])
    shutil.copy(ROOT / "tests" / "reference" / "censored" / "hard" / "sorted_rows.csv", "in.csv")
    texts = {"in.toml": "trials = 1", "in.py": "import numpy", "in.bif": BIF, "in.csv.jsonl": ""}
    for name, text in texts.items():
        Path(name).write_text(text)
    link(Path("alias.csv"), source)
    before = files()
    assert (
        f"would overwrite alias.csv, which is {role} ({source})"
        in run(f"{command} alias.csv").output
    )
    assert files() == before


def test_a_numbered_heat_map_does_not_replace_the_plot():
    varied = "--k 1,2 --epsilon 0.3,0.4 --success-rate 0.4,0.5 --precision 1"
    done = run(f"plan {varied} --plot map_1.svg --heat-map map.svg")
    assert "--heat-map would overwrite map_1.svg, which is --plot" in done.output
    assert "exponent" in Path("map_1.svg").read_text()


@pytest.mark.parametrize(
    ("tables", "role"),
    [
        ("--bic a.csv --bic a.tsv", "the result for a.csv"),
        ("--bic a.csv --bic bic_a.csv", "a table"),
    ],
)
def test_reproduce_gives_each_table_a_file_of_its_own(tables, role):
    assert (
        f"would overwrite bic_a.csv, which is {role}" in run(f"reproduce --out . {tables}").output
    )


def test_reproduce_replaces_a_result_only_if_asked():
    Path("table.csv").write_text("a night's work")
    command = "reproduce table --networks cancer --trials 1 --out ."
    assert "add --replace" in run(command).output
    assert files() == {"table.csv": b"a night's work"}
    assert run(f"{command} --replace").exit_code == 0
    assert b"cancer" in files()["table.csv"]


@pytest.mark.parametrize("name", ["fig.svg", "rows.CSV"])
def test_a_run_is_not_saved_under_the_name_of_a_picture_or_a_table(name):
    study = ss.GenerativeStudy()
    grid = ss.plan(study, epsilon=[0.4, 0.5], precision=0.5, max_trials=100, executor=InProcess())
    for save in (grid.save, sweep(study, 10).save, lambda path: sweep(study, 10, path=path)):
        with pytest.raises(ss.SampleScopeError, match="holds JSON Lines"):
            save(name)
    assert not files()


def test_no_text_in_the_command_s_csv_is_a_spreadsheet_s_formula():
    Path("own.py").write_text(
        "import samplescope as ss\n"
        "study = ss.Study.from_functions(\n"
        "    lambda n, rng: rng.random(n), {'=2+2': max}, lambda top: {'@gap': top - 1}\n"
        ")"
    )
    assert run(f"{SWEEP} --plugin own.py --rows rows.csv").exit_code == 0
    rows = pd.read_csv("rows.csv")
    assert set(rows["estimator"]) == {"'=2+2"}
    assert (rows["'@gap"] < 0).all()
