"""Designs as people use them: other unknowns, refusals, files, the command and the report."""

import html
import json
import re
import tracemalloc

import pytest
from click.testing import CliRunner
from scipy import optimize, stats
from statsmodels.stats.proportion import proportion_confint

import samplescope as ss
from samplescope import designs as d
from samplescope.cli import main
from samplescope.engine.trials import Experiment
from support import InProcess

HERE = {"executor": InProcess()}


def t_power(shift, df):
    return stats.ncf.sf(stats.f.isf(0.05, 1, df), 1, df, shift**2)


def test_the_headline_gives_each_group():
    plan = ss.plan(d.TwoProportions(control="30%", treated=0.45), **HERE)
    assert plan.sentence.startswith("326 subjects, 163 in each group, reach 80% power")
    uneven = ss.plan(d.TwoMeans(allocation=0.33, dropout=0.1), **HERE)
    control, treated = uneven.groups
    assert control == 3 * treated
    assert f"{control} control and {treated} treated, allowing for 10% to be lost" in str(uneven)


def test_the_smallest_effect_is_exact():
    found = ss.smallest_effect(d.TwoMeans(sd=10, difference=-1), 60, **HERE)
    theirs = optimize.brentq(lambda size: t_power(size / 10 * 15**0.5, 58) - 0.8, 1, 20)
    assert (found.effect, found.opposite) == (pytest.approx(-theirs, rel=1e-5), None)
    shares = ss.smallest_effect(d.TwoProportions(control=0.1), 200, **HERE)
    for size in (shares.effect, shares.opposite):
        assert d.TwoProportions(control=0.1, treated=size).exact_chance(200, "detected") == (
            pytest.approx(0.8, abs=1e-4)
        )


def test_the_smallest_effect_of_a_pattern_a_ratio_and_a_margin():
    assert "means of 10, 12 and 15" in str(ss.smallest_effect(d.Anova(sd=6), 87, 0.80896, **HERE))
    assert ss.smallest_effect(d.Survival(), 372, **HERE).effect == pytest.approx(0.7, abs=0.012)
    alike = d.TwoMeans(difference=0, equivalence=5)
    assert abs(ss.smallest_effect(alike, 164, 0.80285, **HERE).effect) == pytest.approx(1, abs=1e-3)
    assert ss.smallest_effect(alike, 40, **HERE).effect is None


def test_the_size_of_a_fixed_number_of_clusters():
    def power(size, clusters):
        return t_power(0.3 / (4 / clusters * (0.05 + 0.95 / size)) ** 0.5, clusters - 2)

    design = d.TwoMeans(difference=3, sd=10, icc=0.05)
    size = ss.smallest_cluster_size(design, 30, **HERE).cluster_size
    assert power(size - 1, 30) < 0.8 <= power(size, 30)
    lossy = ss.smallest_cluster_size(design.replace(dropout=0.2), 30, **HERE)
    assert lossy.cluster_size == pytest.approx(size / 0.8, rel=0.12)
    hopeless = ss.smallest_cluster_size(design, 16, **HERE)
    assert hopeless.cluster_size is None
    assert "no cluster size is enough" in hopeless.sentence
    assert power(1e5, hopeless.fewest_clusters - 2) < 0.8 <= power(1e5, hopeless.fewest_clusters)


@pytest.mark.parametrize(
    "design",
    [
        d.TwoMeans(difference=0),
        d.Anova(means=[5, 5, 5]),
        d.FactorialAnova(means=[[1, 2], [3, 4]]),
        d.Survival(hazard_ratio=1.4, non_inferiority=1.3),
        d.TwoProportions(control=0.85, treated=0.75, non_inferiority=0.1),
        d.TwoRates(alternative="greater"),
    ],
    ids=repr,
)
def test_no_n_is_enough_without_an_effect_on_the_tested_side(design):
    plan = ss.plan(design, **HERE)
    assert (plan.n, plan.groups, plan.impossible) == (None, None, True)
    assert "no n gives more power than α" in str(plan)


@pytest.mark.parametrize(
    ("design", "reason"),
    [
        (d.OneMean(allocation=2), "it has one group"),
        (d.Anova(non_inferiority=1), "has no direction"),
        (d.Correlation(cluster_size=5, icc=0.1), "one correlation within"),
        (d.TwoMeans(cluster_size=20), "Clusters need icc="),
        (d.TwoMeans(icc=0.1), "Give cluster_size= too"),
        (d.TwoMeans(non_inferiority=1, equivalence=1), "not both"),
        (d.TwoMeans(equivalence=1, alternative="less"), "tested on both sides"),
        (d.TwoMeans(test="rank", baseline_correlation=0.5), "cannot adjust"),
        (d.TwoProportions(test="fisher", non_inferiority=0.1), "no form with a margin"),
        (d.TwoProportions(control=0.05, non_inferiority=0.1), "at −5%"),
        (d.ABTest(control=0.2, lift=10), "Give it as a fraction"),
        (d.Survival(non_inferiority=1.3, alternative="greater"), "lower is better"),
        (d.RepeatedMeasures(treated=[1, 2]), "each of the 4 visits"),
        (d.RepeatedMeasures(allocation=2), "exactly two groups"),
        (d.PairedProportions(yes_no=0.6, no_yes=0.6), "add up to 100%"),
        (d.Slopes(times=[0, 2, 1]), "in order"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_combination_with_no_meaning_is_refused_with_the_reason(design, reason):
    with pytest.raises(ss.SampleScopeError, match=reason):
        ss.plan(design)


def test_a_number_out_of_range_is_refused_at_once():
    with pytest.raises(ss.SampleScopeError, match="or a percentage such as 30%; got 30"):
        d.TwoProportions(control=30)
    with pytest.raises(ss.SampleScopeError, match="add up to 1, or to 100%"):
        d.GoodnessOfFit(shares=[0.5, 0.3])


def test_a_grid_of_designs_is_saved_and_opened_whole(tmp_path):
    path = tmp_path / "plans.jsonl"
    grid = ss.plan(d.TwoMeans(), allocation=[1, 2], test=["t", "rank"], path=path, **HERE)
    assert grid.summary()["exact"].tolist() == [True, False, True, False]
    opened = ss.load(path)
    assert list(map(str, opened.plans)) == list(map(str, grid.plans))
    assert opened.plan(allocation=2, test="t").groups == (48, 96)


@pytest.mark.parametrize("design", [d.ABTest(), d.TwoMeans(dropout=0.1), d.TwoRates(dispersion=1)])
def test_memory_does_not_grow_with_n_where_sums_suffice(design):
    def peak(n):
        tracemalloc.start()
        Experiment(design, 0).rows(n, range(256))
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(100)
    assert peak(40_000_000) < 2 * peak(100)


def run(line):
    result = CliRunner().invoke(main, line.split())
    assert result.exit_code == 0, result.output
    return result.output


def test_the_command():
    plan = json.loads(run("plan --study two_proportions --control 30% --treated 0.45 --json"))
    assert (plan["n"], plan["groups"], plan["exact"]) == (326, [163, 163], True)
    assert "29 in each group" in run("plan --study anova --means 10,12,15 --sd 6")
    clusters = run("power --study two_means --difference 3 --cluster-size 20 --icc 0.05 --n 30")
    assert "it takes 32 subjects in each" in clusters
    assert re.search(r"survival +The time to an event", run("plan --study list"))


@pytest.mark.slow
@pytest.mark.parametrize("name", d.__all__)
def test_the_report_states_the_method_and_its_python_repeats_it(name, tmp_path, monkeypatch):
    design = getattr(d, name)(dropout=0.1)
    found = ss.justify(design, precision=0.1, **HERE)
    for part in (design.truth_in_words(), design.test_in_words(), "10%", f"{found.plan.n:,}"):
        assert part in found.methods
    page = found.to_html()
    monkeypatch.chdir(tmp_path)
    program = html.unescape(re.search("<pre>(.*)</pre>", page, re.DOTALL)[1])
    assert f"ss.designs.{name}(" in program
    exec(program.replace("study,", "study, executor=HERE,"), {"HERE": InProcess()})
    assert (tmp_path / "report.html").read_text("utf-8") == page


def test_a_margin_assumes_no_benefit_that_was_not_stated():
    assert d.TwoMeans(non_inferiority=3).difference == 0
    assert d.TwoMeans(difference=5, non_inferiority=3).replace().difference == 5
    assert d.TwoProportions(control=0.85, equivalence=0.1).treated == 0.85
    assert "given a hazard ratio of 1," in run("plan --study survival --non-inferiority 2")


def test_the_methods_state_the_margin():
    design = d.TwoProportions(control=0.08, non_inferiority="3%", alternative="less")
    claim = "to show non-inferiority by a margin of 3 percentage points (lower is better)"
    assert claim in ss.justify(design, power="90%", **HERE).methods


def test_a_plan_warns_of_a_test_that_is_too_eager():
    design = d.TwoMeans(difference=12, sd=5, treated_sd=15, allocation=0.25)
    assert "false alarm" not in str(ss.plan(design, **HERE))
    assert "raises a false alarm in 2" in str(ss.plan(design.replace(test="t"), **HERE))


@pytest.mark.parametrize(
    "design",
    [
        d.Survival(hazard_ratio=0.4, cluster_size=40, icc=0.02, allocation=3),
        d.OneProportion(proportion=0.02, null=0.1, cluster_size=20, icc=0.2),
    ],
    ids=repr,
)
def test_few_clusters_keep_the_size(design):
    size = ss.power(design, ss.plan(design, **HERE).n, **HERE).size
    assert size < 0.05 + 4 * (0.05 * 0.95 / 4000) ** 0.5


def test_an_odd_allocation_is_rounded_and_a_rank_test_can_reject():
    odd = ss.plan(d.TwoMeans(allocation=0.37), **HERE)
    assert (
        t_power(0.5 / (1 / 118 + 1 / 43) ** 0.5, 159)
        < 0.8
        < t_power(0.5 / (1 / 118 + 1 / 44) ** 0.5, 160)
    )
    assert odd.groups == (118, 44)
    assert ss.plan(d.TwoMeans(difference=30, sd=2, test="rank"), **HERE).groups == (4, 4)


def test_a_margin_of_error_is_a_fraction_and_holds_for_a_rare_trait():
    with pytest.raises(ss.SampleScopeError, match="lies between 0 and 1"):
        ss.plan(d.OneProportion(), metric="half_width", at_most=3)
    n = ss.plan(d.OneProportion(proportion=0.01), metric="half_width", at_most="3%", **HERE).n
    assert proportion_confint(0.01 * n, n, method="wilson")[1] == pytest.approx(0.04, abs=2e-4)
