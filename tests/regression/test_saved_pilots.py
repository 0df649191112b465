"""A saved run names its table by a digest, and holds none of its rows."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import samplescope as ss
from samplescope_dashboard.your_data.examples import spending
from support import ROOT, sweep

VISITS = pd.read_csv(ROOT / "tests" / "reference" / "regression" / "visits.csv")
STUDIES = {
    "whole": lambda table: ss.fit(table, "cost", "week", cluster=None).study(),
    "term": lambda table: ss.fit(table, "score", ["arm", "week"]).study("week"),
    "mixed": lambda table: ss.fit(table, formula="score ~ week + (1 | subject)").study("week"),
}
every_study = pytest.mark.parametrize("study_of", STUDIES.values(), ids=STUDIES)


@every_study
def test_a_file_does_not_grow_with_its_table(study_of, tmp_path):
    def first_line(table, name):
        sweep(study_of(table), 30, trials=1, path=tmp_path / name)
        return (tmp_path / name).read_text().splitlines()[0]

    one, ten = first_line(VISITS, "one"), first_line(pd.concat([VISITS] * 10), "ten")
    assert len(ten) < len(one) + 100
    assert "P01" not in one


@every_study
def test_it_is_resumed_with_the_same_table_alone(study_of, tmp_path):
    path = tmp_path / "run.jsonl"
    sweep(study_of(VISITS), 30, trials=1, path=path)
    with pytest.raises(ss.SampleScopeError, match="Fit the table again"):
        sweep(ss.load(path).study, 30, trials=2, path=path)
    with pytest.raises(ss.SampleScopeError, match="made from another table"):
        sweep(study_of(VISITS.assign(week=VISITS["week"][::-1].array)), 30, trials=2, path=path)
    sweep(study_of(VISITS), 30, trials=2, path=path)
    assert_frame_equal(ss.load(path).rows, sweep(study_of(VISITS), 30, trials=2).rows)


def test_a_fit_that_differs_in_its_last_bit_resumes(tmp_path):
    study, path = ss.fit(spending(), "spending").study(), tmp_path / "run.jsonl"
    layer = study.pilot.layer
    nudged = replace(layer, weights=np.nextafter(layer.weights, np.inf))
    sweep(study.replace(pilot=replace(study.pilot, layer=nudged)), 50, trials=1, path=path)
    assert len(sweep(study, 50, trials=2, path=path).rows) == 2


@pytest.mark.filterwarnings("ignore:.* was written with")  # NumPy or Python may be newer
@pytest.mark.parametrize("version", [1, 2])
def test_an_older_file_is_resumed_by_the_call_that_made_it(version, tmp_path):
    path = shutil.copy(ROOT / "tests" / "formats" / str(version) / "visits.jsonl", tmp_path)
    old = ss.load(path)
    sizes = sorted(set(old.rows["n"]))
    with pytest.raises(ss.SampleScopeError, match="made from another table"):
        sweep(STUDIES["whole"](VISITS), sizes, trials=3, path=path)
    study = STUDIES["whole"](VISITS.head(30))
    sweep(study, sizes, trials=3, path=path)
    assert_frame_equal(ss.load(path).rows, sweep(study, sizes, trials=3).rows, atol=1e-5)
