"""Files as laboratories and survey tools write them, against R's survreg on a clean twin."""

import json
import shlex

import pytest
from click.testing import CliRunner

from samplescope.cli import main
from support import REFERENCE, reference

CASES = {case["file"]: case for case in reference("tables/cases.json")}
# A file that could be read in two ways: what its note or refusal says, and what settles it.
AMBIGUOUS = {
    "two_detection_limits.csv": ("tie at 1.5", "--censored below_limit"),
    "sentinel_999.csv": ("5 rows have it", "--na-values temp=-999"),
    "shift_jis.csv": ("looks wrong", "--charset shift_jis"),
    "gbk_levels.csv": ("looks wrong", "--charset gbk"),
}


@pytest.fixture
def run(monkeypatch):
    monkeypatch.chdir(REFERENCE / "tables")
    return lambda command: CliRunner().invoke(main, shlex.split(command)[1:])


@pytest.mark.parametrize("file", [file for file, case in CASES.items() if case["expected"]])
def test_a_file_gives_the_answer_of_its_clean_twin(run, file):
    command = CASES[file]["command"]
    if file in AMBIGUOUS:
        doubt, remedy = AMBIGUOUS[file]
        said = run(command.removesuffix(" --json")).output
        assert doubt in " ".join(said.split())
        assert remedy.split()[0] in said
        command += f" {remedy}"
    found = json.loads(run(command).stdout)
    found["rows_used"] = found["n_used"]
    for key in {"coefficients", "sigma"} & found.keys():
        (found[key],) = found[key].values()
    for key, value in CASES[file]["expected"].items():
        assert found[key] == (value if isinstance(value, list) else pytest.approx(value, rel=1e-5))


def test_formulas_never_calculated_do_not_pass_for_censored_zeros(run):
    found = json.loads(run(CASES["uncalculated.xlsx"]["command"]).stdout)
    assert "never calculated" in " ".join(found["notes"])
    assert found["n_dropped"] > 0
