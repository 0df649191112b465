import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import holoviews as hv
import loky
import numpy as np
import pytest
from pandas.testing import assert_frame_equal

import samplescope as ss
from samplescope.engine.execution import dispatch
from samplescope.engine.summary import fit_power_law, quantile
from samplescope.errors import TrialError
from support import sweep

STUDY = ss.GenerativeStudy(d=2, kappa=4)


def test_rows_do_not_depend_on_workers_or_batch_size(monkeypatch):
    expected = sweep(STUDY, [4, 300], trials=12).rows
    monkeypatch.setattr(dispatch, "BATCH_SECONDS", 0)
    for executor in (ThreadPoolExecutor(3), loky.ProcessPoolExecutor(2)):
        with executor:
            rows = ss.sweep(STUDY, [300, 4], trials=12, executor=executor).rows
        assert_frame_equal(rows, expected, check_exact=True)


def test_rows_do_not_depend_on_the_rest_of_the_sweep():
    alone = sweep(STUDY, 50, trials=3).rows
    crowded = STUDY.replace(estimators=["least_squares", "mle"])
    rows = sweep(crowded, [20, 50], trials=5, metrics=["kl", "tv_in_sample"], k=[2, 5]).rows
    same = rows.query("n == 50 and k == 5 and trial < 3 and estimator == 'mle'")
    assert list(same["tv"]) == list(alone["tv"])
    assert list(sweep(STUDY, 50, trials=3, seed=1).rows["tv"]) != list(alone["tv"])


def test_a_script_with_no_main_guard_runs_its_own_law_on_workers(tmp_path):
    (tmp_path / "script.py").write_text("""
import os, param, samplescope as ss
from samplescope.engine.execution import dispatch
dispatch.IN_PROCESS_SECONDS = 0
MAIN = os.getpid()
class StudentT(ss.Covariates):
    df = param.Number(3.0, bounds=(1, 30))
    def sample(self, n, k, rng):
        assert os.getpid() != MAIN and self.df == 5
        return rng.standard_t(self.df, (n, k))
print(len(ss.sweep(ss.GenerativeStudy(x_distribution=StudentT(df=5)), [50], trials=6).rows))
""")
    assert subprocess.check_output([sys.executable, tmp_path / "script.py"], text=True) == "6\n"


def test_a_fit_with_no_model_takes_the_worst_score_and_a_bug_names_its_trial():
    class Moody(ss.GenerativeEstimator):
        def fit_layer(self, data, rng):
            return ss.Estimate(None, "gave_up") if len(data.y) < 10 else 1 / 0

    study = ss.GenerativeStudy(estimators=[Moody])
    result = sweep(study, 5, trials=2)
    assert result.rows[["status", "tv"]].values.tolist() == [["gave_up", 1.0]] * 2
    assert result.summary()["failed"].item() == 1
    with pytest.raises(TrialError, match="seed=4, n=20, trial=0: ZeroDivisionError"):
        sweep(study, 20, seed=4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n": 0}, "n must be a whole number from 1 to 10,000,000"),
        ({"n": [10**9]}, "n must be a whole number from 1 to"),
        ({"n": 10**6, "k": 200}, "n must be a whole number from 1 to 497,512"),
        ({"n": []}, "n has no values"),
        ({"n": 10, "trials": 0}, "trials must be"),
        ({"n": 10, "seed": -1}, "seed must be"),
        ({"n": 10, "metrics": ["tvv"]}, "metrics must be any of tv"),
        ({"n": 10, "kk": [1]}, "no setting 'kk'"),
        ({"n": range(1, 100), "trials": 10**6}, "the limit is 5,000,000"),
    ],
)
def test_a_bad_or_oversized_sweep_is_refused(options, message):
    with pytest.raises(ss.SampleScopeError, match=message):
        ss.sweep(ss.GenerativeStudy(), **options)


def test_the_summary_agrees_with_pandas_and_plots():
    result = sweep(STUDY, [30, 90], trials=20)
    expected = result.rows.groupby("n")["tv"].agg(["mean", "sem"]).to_numpy()
    np.testing.assert_allclose(result.summary()[["mean", "se"]], expected)
    mean = next(curve for curve in result.plot() if isinstance(curve, hv.Curve))
    np.testing.assert_allclose(mean.dimension_values(1), expected[:, 0])
    assert type(hv.render(result.plot()).x_scale).__name__ == "LogScale"


def test_a_quantile_is_the_least_score_that_the_share_stays_within():
    assert quantile(range(1, 11), 0.9) == 9
    assert quantile([1, np.inf, np.inf], 0.9) == np.inf


def test_a_power_law_is_recovered():
    x = np.array([10.0, 100, 1000])
    law = fit_power_law(x, 3 * x**-0.5, 0.03 * x**-0.5)
    assert (law.constant, law.exponent) == pytest.approx((3, -0.5))
    assert law.exponent_se == pytest.approx(0.01 / (np.sqrt(2) * np.log(10)))
