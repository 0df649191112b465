import json
import random
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import permutations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import stats

import samplescope as ss
from samplescope.cli import main
from samplescope.families.networks import catalogue
from samplescope.families.networks.learners import estimators
from samplescope.families.networks.learners.counts import Counts
from samplescope.families.networks.learners.edge_rules import oracle_threshold, threshold_edges
from samplescope.families.networks.learners.search import hill_climb
from samplescope.families.networks.network import all_states
from samplescope.families.networks.paper_table import NETWORKS
from samplescope.families.networks.scores import f1, fit_tables, network_tv
from samplescope.families.networks.theory import conditions
from support import REFERENCE, summary, sweep, third_party

METHODS = ["lasso", "kl", "wasserstein", "mmpc", "hc"]


def rng(seed=0):
    return np.random.default_rng(seed)


@pytest.mark.parametrize("name", ["asia", "survey", "child"])
def test_sampled_frequencies_match_the_tables(name):
    network = catalogue.named_network(name)
    codes = network.sample(50_000, rng())
    for i, node in enumerate(network.nodes):
        counts = np.zeros_like(node.flat)
        np.add.at(counts, (node.rows(codes), codes[:, i]), 1)
        low, high = stats.binom.interval(1 - 1e-5, counts.sum(axis=1, keepdims=True), node.flat)
        assert ((low <= counts) & (counts <= high)).all()


@pytest.mark.parametrize("noise", ["huber", "independent"])
@pytest.mark.parametrize("invented", [True, False])
def test_corruption_hits_its_share_and_invents_states_only_when_asked(noise, invented):
    clean = ss.NetworkStudy(network="tree", nodes=30)
    dirty = clean.replace(noise=noise, noise_level=0.3, invented_states=invented)
    before, after = (study.generate(3000, rng()).codes for study in (clean, dirty))
    hit = (before != after).any(axis=1) if noise == "huber" else before != after
    assert hit.mean() == pytest.approx(0.3, abs=4 * np.sqrt(0.21 / hit.size))
    assert (after.max() > 1) == invented


def test_the_g_test_matches_scipy():
    codes = catalogue.named_network("survey").sample(400, rng())
    expected = stats.chi2_contingency(
        pd.crosstab(codes[:, 0], codes[:, 5]), False, "log-likelihood"
    )
    assert Counts(codes).pairwise_p[0, 5] == pytest.approx(expected.pvalue)


def test_hill_climbing_ends_at_a_dag_that_no_single_change_improves():
    counts = Counts(catalogue.named_network("sachs").sample(500, rng()))
    dag = hill_climb(counts, rng())
    assert nx.is_directed_acyclic_graph(nx.DiGraph(dag))
    best = counts.bic(dag)
    for i, j in permutations(range(len(dag)), 2):
        other = dag.copy()
        other[i, j], other[j, i] = not dag[i, j], False
        if nx.is_directed_acyclic_graph(nx.DiGraph(other)):
            assert counts.bic(other) <= best + 1e-5


def test_the_oracle_finds_the_best_threshold():
    norms, truth = rng().random((8, 8)) * (1 - np.eye(8)), catalogue.named_network("asia").skeleton
    best = max(f1(truth, threshold_edges(norms, t)) for t in np.linspace(0, 1, 2000))
    assert f1(truth, threshold_edges(norms, oracle_threshold(norms, truth))) == best


def test_sampled_tv_matches_the_sum_over_all_states():
    truth = ss.NetworkStudy(network="tree", nodes=14).truth
    fit = fit_tables(truth.dag, truth.sample(200, rng()), truth.names, ["01"] * 14)
    p, q = (np.exp(each.log_probability(all_states(truth.sizes))) for each in (truth, fit))
    value, se = network_tv(truth, fit, rng())
    assert value == pytest.approx(np.abs(p - q).sum() / 2, abs=4 * se)


@pytest.mark.parametrize("method", METHODS)
def test_independent_columns_get_at_most_one_edge_on_average(method):
    tables = (pd.DataFrame(rng(seed).integers(2, size=(1000, 10))) for seed in range(12))
    assert np.mean([len(ss.learn_skeleton(table, method).edges) for table in tables]) <= 1


@pytest.mark.parametrize("noise", ["none", "huber", "independent"])
def test_every_method_ends_in_a_row_however_few_the_samples(noise):
    study = ss.NetworkStudy(noise=noise, estimators=METHODS)
    rows = sweep(study, [1, 2, 9], trials=2, metrics=["bic"]).rows
    assert rows[["f1", "exact", "precision", "recall", "dag_f1", "tv"]].stack().between(0, 1).all()
    assert (rows["bic"] <= 0).all()


def test_every_method_recovers_a_small_tree():
    study = ss.NetworkStudy(network="tree", nodes=5, estimators=[*METHODS, "grasp"])
    found = sweep(study, 2000, trials=2).summary()
    assert found["mean"].min() > 0.9


@pytest.mark.parametrize(
    ("noise", "networks", "least"),
    [("none", NETWORKS, 0.80), ("huber", NETWORKS, 0.62), ("independent", NETWORKS[4:], 0.55)],
)
@pytest.mark.slow
def test_mean_f1_with_the_automatic_rule(noise, networks, least):
    study = ss.NetworkStudy(noise=noise, estimators=["lasso"])
    means = [
        summary(study.replace(network=n), 1000, 6 if n in NETWORKS[4:] else 40, "f1")["mean"]
        for n in networks
    ]
    assert np.mean(means) >= least


@pytest.mark.slow
def test_a_planned_n_recovers_the_tree_as_often_as_asked():
    study = ss.NetworkStudy(network="tree", nodes=8, estimators=["hc"])
    plan = ss.plan(study, exact=True, success_rate=0.5, precision=0.08)
    assert "reach exact recovery in 50% of trials" in plan.sentence
    low, high = (sweep(study, n, trials=300, seed=1).rows["exact"] for n in plan.interval)
    assert low.mean() - 3 * low.sem() < 0.5 < high.mean() + 3 * high.sem()
    assert ss.plan(study, f1=0.6, success_rate=0.5, precision=0.2).n < plan.n


@pytest.mark.parametrize("method", [*METHODS, "grasp"])
def test_two_columns_are_linked_when_they_depend_on_each_other(method):
    a, b, c = rng().integers(2, size=(3, 400))
    assert ss.learn_skeleton(pd.DataFrame({"a": a, "b": a & b}), method).edges == [("a", "b")]
    assert ss.learn_skeleton(pd.DataFrame({"a": a, "c": c}), method).edges == []


def test_grasp_on_threads_shuffles_as_it_does_alone_and_leaves_nothing_changed(monkeypatch):
    from causallearn.search.PermutationBased import GRaSP

    search, draws = GRaSP.grasp, []

    def watched(*args, **options):
        found = search(*args, **options)
        draws.append(random.random())
        return found

    monkeypatch.setattr(GRaSP, "grasp", watched)
    data = ss.NetworkStudy(network="tree", nodes=3).generate(100, rng())
    before = sys.stdout, random.getstate()
    for workers in (1, 4):
        with ThreadPoolExecutor(workers) as threads:
            list(threads.map(estimators.GRaSP().fit, [data] * 4, map(rng, range(4))))
    assert sorted(draws[:4]) == sorted(draws[4:])
    assert (sys.stdout, random.getstate()) == before


def test_the_theorems_conditions():
    tree = conditions(ss.NetworkStudy(network="tree", nodes=12).truth)
    assert (tree.eigenvalue, tree.weight, tree.incoherence) == pytest.approx((0.75, 1 / 3, 0.5))
    holding = [name for name in NETWORKS if conditions(catalogue.named_network(name)).hold]
    assert holding == ["cancer", "earthquake", "survey"]


def test_a_missing_extra_is_named(monkeypatch):
    for module in (catalogue, estimators):
        monkeypatch.setattr(module, "find_spec", lambda _: None)
    for settings, extra in [
        ({"estimators": ["grasp"]}, "grasp"),
        ({"network": "hepar2"}, "networks"),
    ]:
        with pytest.raises(ss.SampleScopeError, match=rf"pip install .*\[{extra}\]"):
            ss.sweep(ss.NetworkStudy(**settings), 10)


def test_the_skeleton_command_prints_the_librarys_answer():
    path = REFERENCE / "networks" / "asia5_200.csv"
    result = CliRunner().invoke(main, ["skeleton", str(path), "--method", "kl", "--json"])
    printed, expected = json.loads(result.stdout), ss.learn_skeleton(path, "kl")
    assert ["lung", "either"] in printed["edges"]
    assert printed["objectives"] == expected.objectives


def test_reproduce_writes_the_results_table_and_held_out_bic(tmp_path):
    votes = third_party("categorical/house-votes-84.tsv.gz")
    options = ["--networks", "asia", "--methods", "lasso,hc", "--bic", votes, "--out", tmp_path]
    assert CliRunner().invoke(main, ["reproduce", "table", *options]).exit_code == 0
    table = pd.read_csv(tmp_path / "table.csv").query("estimator == 'lasso'")
    assert table[["f1", "f1_se", "f1_oracle", "dag_f1", "floor"]].notna().all(axis=None)
    bic = pd.read_csv(tmp_path / "bic_house-votes-84.csv").query("estimator == 'hc'")["bic"]
    assert bic.iloc[0] == pytest.approx(-2450, rel=0.06)  # the paper's value for clean rows
    assert bic.iloc[0] > bic.iloc[2]
