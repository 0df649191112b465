import subprocess
import sys

from samplescope.numerics.compiled import Kernel
from samplescope.warm_up import warm_up

SCRIPT = """
import contextlib, io, sys
import numpy as np
import samplescope as ss
from samplescope.cli import main
from samplescope.numerics.compiled import Kernel, on_pause
from samplescope.engine.trials import Experiment, run_batch
from samplescope.families.generative.charts.trial import trial_pictures
from samplescope.warm_up import warm_up

with contextlib.suppress(SystemExit), contextlib.redirect_stdout(io.StringIO()):
    main(["--help"])
for study in ss.GenerativeStudy(), ss.GenerativeStudy(d=3, kappa=9, covariance="full", layers=2):
    Experiment(study, 0), study.truth, study.identity(), study.parameter_count, study.largest_n
    study.theory_gaps(), study.curves(np.array([10.0]), 1.0, 1.0, 0.9)
Experiment(ss.NetworkStudy(estimators=["kl"]), 0).study.theory(100)
print("numba" in sys.modules)

on_pause(lambda starting: print(starting, "numba" in sys.modules))
warm_up()
warm_up()
for n in 5, 500:
    run_batch(Experiment(ss.GenerativeStudy(), 0, ss.GenerativeStudy.metrics), n, range(5))
ss.GenerativeStudy().prediction_constant()
print(all(each.machine_code for each in Kernel.every))
trial_pictures(Experiment(ss.GenerativeStudy(), 0), 100, 0)
print("scipy.stats" in sys.modules)
"""


def test_numba_waits_for_the_warm_up_which_readies_the_default_study_in_one_pause():
    warm_up()
    printed = subprocess.check_output([sys.executable, "-c", SCRIPT], text=True)
    assert printed.splitlines() == ["False", "True False", "False True", "False", "False"]


def test_every_kernel_can_be_readied():
    warm_up(everything=True)
    assert {"fit_censored", "differentiate", "tilt"} <= {each.__name__ for each in Kernel.every}
    assert all(each.machine_code for each in Kernel.every)
