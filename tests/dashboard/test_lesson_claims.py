"""Each lesson's figures against the simulation of its own preset."""

from functools import partial

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.optimize import brentq
from scipy.stats import binom, norm

import samplescope as ss
from samplescope.engine.trials import Experiment
from samplescope.families.generative.theory import theorem_epsilon
from samplescope.settings.text import apply_text
from samplescope.settings.words import rounded
from samplescope.views.settings import MAX_N
from samplescope.views.view import View
from samplescope_dashboard.lessons.lesson import lesson_files, read_lesson
from samplescope_dashboard.link import PICTURES, Link
from samplescope_dashboard.ui.prose import prose_markup
from support import InProcess, summary, sweep

pytestmark = pytest.mark.slow

FILES = lesson_files(None)
STUDIES = {
    None: ss.GenerativeStudy,
    "classics": ss.DiscreteStudy,
    "networks": ss.NetworkStudy,
    "power": ss.RegressionStudy,
} | ss.Study.available()


class Preset:
    def __init__(self, name, answer, *claims):
        lesson = read_lesson(FILES[name])
        assert lesson.correct == [answer]
        text = " ".join(f"{lesson.question} {lesson.prompt} {lesson.explanation}".split())
        assert [claim for claim in claims if claim not in text] == []
        assert "<code>" not in prose_markup(lesson.explanation)  # a formula that failed
        link = Link(lesson.preset)
        page = link.take("page")
        self.study = STUDIES[link.take("study") or page]()
        self.view = View.of(self.study)
        link.choose("picture", PICTURES)
        link.hidden(self.study, self.view)
        assert link.problems + apply_text([self.study, self.view], link.take_rest()) == []

    def plan(self, epsilon=None, **settings):
        study, view = self.study.replace(**settings), self.view
        aims = {"metric": view.metric, "at_most": epsilon or view.at_most}
        aims["success_rate"] = view.success_rate
        limits = {"precision": view.precision, "max_trials": view.max_plan_trials}
        limits["max_n"] = study.largest_n_within(MAX_N)
        return ss.plan(study, **aims, **limits, executor=InProcess())

    def needs(self, about, **settings):
        """A quoted number lies within the interval that the student then sees."""
        plan = self.plan(**settings)
        low, high = map(rounded, plan.interval)
        assert low <= about <= high, plan
        return plan.n

    def has_mean(self, about, digit, n, trials, metric="tv", **settings):
        found = summary(self.study.replace(**settings), n, trials, metric)
        assert abs(found["mean"] - about) < 4 * found["se"] + digit / 2


def test_every_lesson_has_a_test():
    assert [name for name in FILES if f"test_{name.replace('-', '_')}" not in globals()] == []


def test_coin():
    claims = "about 390 for 0.05", "about 1,550 for 0.025", "100 faces needs about 8,000 rolls"
    preset = Preset("coin", "400 tosses", *claims)
    assert binom.cdf(214, 390, 0.5) - binom.cdf(175, 390, 0.5) == pytest.approx(0.95, abs=0.005)
    preset.needs(390, epsilon=0.05)
    preset.needs(1550, epsilon=0.025)
    preset.needs(8000, epsilon=0.05, k=100)


def test_lower_bound():
    claims = "mean TV of 0.119", "0.011 if the bet is right, and 0.30 on", "it gives 0.102"
    preset = Preset("lower-bound", "No", *claims)
    theory = preset.study.theory(100).iloc[0]
    assert theory[["exact", "lower_bound"]].round(3).tolist() == [0.119, 0.102]
    assert theory["lower_bound"] > theory["exact"] / 2
    bet = [{"name": "add_constant", "constant": 100}]
    preset.has_mean(0.011, 0.001, 100, 200, estimators=bet)
    preset.has_mean(0.30, 0.01, 100, 200, estimators=bet, distribution="zipf")


def test_testing():
    claims = "about 225 rolls with 100 faces", "about 810 with", "about 1,230", "about 17,300"
    preset = Preset("testing", "4", *claims)
    few, many = (
        preset.needs(n, k=k, estimators=["collisions"]) for n, k in [(225, 100), (810, 1600)]
    )
    assert 3 < many / few < 5
    for n, k in [(1230, 100), (17_300, 1600)]:
        preset.needs(n, k=k, estimators=["learn_first"])
    fair, _ = preset.study.replace(k=1600).generate(810, np.random.default_rng(0)).counts
    assert np.mean(fair == 0) > 0.5  # most faces never come up


def test_tv():
    preset = Preset("tv", "About 40%", "0.38 at", "0.14 at n = 5 and 0.014 at n = 500")
    area = quad(lambda y: abs(norm.pdf(y) - norm.pdf(y - 1)) / 2, -9, 9, points=[0.5])[0]
    assert area == pytest.approx(2 * norm.cdf(0.5) - 1) == pytest.approx(0.38, abs=0.005)
    preset.has_mean(0.14, 0.01, 5, 600)
    preset.has_mean(0.014, 0.001, 500, 600)


def test_epsilon():
    preset = Preset("epsilon", "4", "about 360 samples to about 1,400")
    assert round(preset.needs(1400, epsilon=0.025) / preset.needs(360)) == 4


def test_inputs():
    claims = "about 190 samples at k = 20", "about 375 at k = 40", "by 200", "about 13,500"
    preset = Preset("inputs", "2", *claims, "by under 100")
    assert round(preset.needs(375, k=40) / (n := preset.needs(190))) == 2
    assert preset.needs(13_500, epsilon=0.01) < 100 * n
    theorem = partial(theorem_epsilon, size=20, log_argument=1, constant=1)
    at_a_tenth = brentq(lambda n: theorem(n) - 0.1, 1, 1e9)
    assert theorem(200 * at_a_tenth) == pytest.approx(0.01)


def test_law():
    claims = "about 100 samples", "Cauchy ones about 90", "“Yes or no”, with about 135"
    preset = Preset("law", "About as many samples", *claims)
    preset.needs(100)
    preset.needs(90, x_distribution="cauchy")
    laws = list(ss.Covariates.available())
    dearest = preset.needs(135, x_distribution="yes_no")
    assert max(preset.plan(x_distribution=law).n for law in laws) == dearest
    large = sweep(preset.study, 3000, trials=60, x_distribution=laws).summary()
    assert (large["mean"] < np.sqrt(6 / (2 * np.pi * 3000)) + 4 * large["se"]).all()


def test_outputs():
    claims = "about 115 samples become about 500 with d = 8", "about 140 with κ = 1,000"
    preset = Preset("outputs", "d from 2 to 8", *claims, "by 2.3", "nothing at all")
    assert preset.needs(115) < preset.needs(140, kappa=1000) < preset.needs(500, d=8)
    view, studies = preset.view, [preset.study.replace(kappa=kappa) for kappa in (1, 1000)]
    logs = np.log([each.theorem_log_argument(view.success_rate) / view.epsilon for each in studies])
    assert round(logs[1] / logs[0], 1) == 2.3
    even, uneven = (preset.study.replace(activation="linear", kappa=kappa) for kappa in (1, 1000))
    assert list(sweep(even, 100).rows["tv"]) == pytest.approx(list(sweep(uneven, 100).rows["tv"]))


def test_zeros():
    claims = "93% of them", "stays at 0.53", "over ten times", "At a signal of 4 the three agree"
    preset = Preset("zeros", "Levels off", *claims)
    assert round(norm.cdf(-preset.study.signal), 2) == 0.93
    for n in (1000, 30_000):
        preset.has_mean(0.53, 0.01, n, 30, estimators=["least_squares"])
    study = preset.study.replace(estimators=["mle", "truncated", "least_squares"])
    rows = sweep(study, [1000, 10_000], trials=200, signal=[-1.5, 4]).rows
    mean = rows.groupby(["signal", "n", "estimator"])["tv"].mean()
    assert mean[-1.5, 1000, "truncated"] > 10 * mean[-1.5, 1000, "mle"]
    assert mean[-1.5, 10_000, "truncated"] < mean[-1.5, 1000, "truncated"]
    assert list(mean[4, 1000]) == pytest.approx([mean[4, 1000, "mle"]] * 3, rel=0.02)


def test_depth():
    preset = Preset("depth", "About 3", "about 65 samples for 1 layer, and about 190 for 4")
    assert round(preset.needs(190, layers=4) / preset.needs(65)) == 3
    assert preset.study.replace(layers=4).parameter_count == 3 * preset.study.parameter_count
    rows = sweep(preset.study.replace(layers=4), 190, trials=20).rows
    assert (rows["tv"] < 0.75 * rows["tv_layer_sum"]).all()


def test_wrong_model():
    claims = "0.141 for Laplace", "0.087 for Student", "0.198 for uniform", "by about 0.07"
    preset = Preset("wrong-model", "No number is enough", *claims, "a few hundred", "biased too")
    assert preset.plan(noise_law="laplace").impossible
    assert 200 < preset.plan().n < 600
    for law, floor in {"laplace": 0.141, "student_t": 0.087, "uniform": 0.198}.items():
        assert round(preset.study.replace(noise_law=law).floor().level, 3) == floor
    for law in ("laplace", "normal"):
        preset.has_mean(0.07, 0.01, 1000, 200, "parameter_error", noise_law=law)
    relu = preset.study.replace(activation="relu", signal=0.3, bias=-1)
    wrong, right = (
        summary(relu.replace(noise_law=law), 100_000, 5, "parameter_error")["mean"]
        for law in ("laplace", "normal")
    )
    assert wrong > 10 * right


def test_graphs():
    claims = "0.86 with 1,000 clean rows", "it is 0.64", "it is 0.56", "does no better"
    trimming = "0.84 with 1,000 rows, and 0.93 with 10,000", "just 0.64"
    preset = Preset("graphs", "Gets worse", *claims, *trimming)
    preset.has_mean(0.84, 0.01, 1000, 50, "f1", estimators=["trimmed"])
    preset.has_mean(0.93, 0.01, 10_000, 50, "f1", estimators=["trimmed"])
    preset.has_mean(0.64, 0.01, 1000, 50, "f1", estimators=["trimmed"], invented_states=False)
    preset.has_mean(0.86, 0.01, 1000, 100, "f1", noise_level=0)
    preset.has_mean(0.64, 0.01, 1000, 20, "f1")
    preset.has_mean(0.56, 0.01, 10_000, 20, "f1")
    rows = sweep(preset.study.replace(estimators=["kl", "lasso"]), 1000, trials=12).rows
    gain = rows.pivot(index="trial", columns="estimator", values="f1").eval("kl - lasso")
    assert gain.mean() <= 2 * gain.sem()


def test_pilot():
    claims = (
        "a little over 500 in simulation",
        "about ± 0.65",
        "about 0.75 on average",
        "about 60 people",
    )
    preset = Preset("pilot", "30%", *claims)

    def needs(effect):
        study = preset.study.replace(effect=effect)
        return ss.plan(study, power=0.8, precision=0.02, executor=InProcess()).n

    assert [needs(0.5), needs(0.25), needs(0.75)] == pytest.approx([130, 500, 60], rel=0.05)
    half = preset.study.replace(effect=0.25)
    assert ss.power(half, 130, executor=InProcess()).power == pytest.approx(0.3, abs=0.03)
    experiment = Experiment(half, 0)
    pilots = [experiment.trial(preset.view.n, i)[0] for i in range(4000)]
    assert np.mean([each.row["half_width"] for each in pilots]) == pytest.approx(0.65, abs=0.01)
    lucky = [each.estimate.model.fit.weights[1] for each in pilots if each.row["detected"]]
    assert np.mean(lucky) == pytest.approx(0.75, abs=0.04)


def test_planes():
    claims = "about 360 for 2%, and about 720 for 1%", "about 6,000 labels, and then about 24,000"
    preset = Preset("planes", "About 720", *claims)
    for method, needs in {"max_margin": (360, 720), "average": (6000, 24_000)}.items():
        for bound, n in zip((0.02, 0.01), needs, strict=True):
            preset.needs(n, epsilon=bound, estimators=[method])


def test_cliff():
    preset = Preset("cliff", "45", "about 11% of trials at n = 15", "92% at n = 26", "about 44")
    preset.needs(26)
    preset.needs(44, k=1000)
    preset.has_mean(0.11, 0.01, 15, 1000, "exact")
    preset.has_mean(0.92, 0.01, 26, 1000, "exact")


def test_eigenvalues():
    preset = Preset("eigenvalues", "2", "0.045 here", "about 2.05 in simulation", "5,200 rows")
    assert round(500**-0.5, 3) == 0.045
    preset.has_mean(1.05, 0.01, 500, 100, "error")
    preset.needs(5200)


def test_more_data():
    claims = "error is 0.77", "7.07 at 28 rows", "0.26 at 60 rows", "from 0.64 to 0.42"
    preset = Preset("more-data", "7", *claims)
    assert list(preset.study.theory([15, 28, 60])["least_squares"].round(2)) == [0.77, 7.07, 0.26]
    preset.has_mean(0.64, 0.01, 15, 500, "error", estimators=["ridge"])
    preset.has_mean(0.42, 0.01, 28, 500, "error", estimators=["ridge"])
    assert preset.study.replace(sigma=0).theory([15, 28])["least_squares"].is_monotonic_decreasing


def test_curse():
    preset = Preset("curse", "2,000", "about 24 points in 3", "about 2,040 in 6", "0.43 away")
    preset.needs(24)
    preset.needs(2040, k=6)
    preset.has_mean(0.43, 0.01, 10_000, 4, "error", k=12)


def test_confidence():
    claims = "about 36, about 220 and about 800", "about 43, about 92 and about 175"
    preset = Preset("confidence", "800", "four times as many", *claims)
    assert round((norm.isf(0.0005) / norm.isf(0.05)) ** 2) == 4
    for rate, mean, median in [(0.9, 36, 43), (0.99, 220, 92), (0.999, 800, 175)]:
        preset.view.success_rate = rate
        preset.needs(mean, estimators=["mean"])
        preset.needs(median, estimators=["median_of_means"])
