import numpy as np
import pandas as pd
import pytest

import samplescope as ss
from samplescope.families.networks.catalogue import named_network
from samplescope.families.networks.learners import edge_rules
from samplescope.families.networks.learners.counts import Counts
from samplescope.families.networks.learners.pruning import pruned
from support import sweep


def f1(network, n, trials, **settings):
    study = ss.NetworkStudy(network=network, estimators=["lasso"], **settings)
    return sweep(study, n, trials=trials).rows["f1"]


@pytest.fixture(scope="module")
def asia():
    network = named_network("asia")
    return network, Counts(network.sample(50_000, np.random.default_rng(0)))


@pytest.mark.parametrize(
    "extra",
    [
        [],
        [("smoke", "either")],
        [("tub", "lung")],
        [("bronc", "either")],
        [("smoke", "dysp"), ("lung", "xray")],
    ],
    ids=["none", "a chain", "two parents", "two dependent parents", "two chains"],
)
def test_pruning_drops_indirect_edges_and_keeps_those_of_a_determined_variable(asia, extra):
    network, counts = asia
    edges = network.skeleton
    for pair in extra:
        a, b = map(network.names.index, pair)
        edges[a, b] = edges[b, a] = True
    assert (pruned(edges, counts) == network.skeleton).all()


def test_pruning_keeps_parents_that_matter_only_together():
    parents = np.random.default_rng(0).integers(2, size=(2000, 2))
    counts = Counts(np.column_stack([parents, parents.sum(axis=1) % 2]))
    edges = np.array([[0, 0, 1], [0, 0, 1], [1, 1, 0]], dtype=bool)
    assert (pruned(edges, counts) == edges).all()


@pytest.mark.parametrize(("n", "states"), [(50, 2), (1000, 2), (10_000, 2), (300, 12)])
def test_independent_columns_seldom_get_an_edge(n, states):
    rng, tables = np.random.default_rng(0), 40
    coins = (
        pd.DataFrame(rng.integers(states, size=(n, 20))).add_prefix("coin") for _ in range(tables)
    )
    with_edges = np.mean([len(ss.learn_skeleton(each, "lasso").edges) > 0 for each in coins])
    assert with_edges <= 0.05 + 3 * np.sqrt(0.05 * 0.95 / tables)


def test_a_plain_dependence_is_found_though_its_block_is_near_0():
    survey = named_network("survey")
    rows = pd.DataFrame(survey.sample(100_000, np.random.default_rng(0)), columns=survey.names)
    assert {"E", "R"} in [set(edge) for edge in ss.learn_skeleton(rows, "lasso").edges]


@pytest.mark.slow
@pytest.mark.parametrize(("network", "trials"), [("asia", 16), ("survey", 16), ("alarm", 3)])
def test_the_auto_rule_improves_with_n(network, trials):
    few, many = (f1(network, n, trials) for n in (1000, 50_000))
    assert many.mean() - few.mean() > 2 * np.hypot(few.sem(), many.sem())


@pytest.mark.slow
@pytest.mark.parametrize("noise", ["none", "huber", "independent"])
def test_pruning_costs_nothing_at_a_thousand_rows(noise, monkeypatch):
    def scores():
        names = ("earthquake", "asia", "sachs")
        return np.concatenate([f1(name, 1000, 10, noise=noise) for name in names])

    with_pruning = scores()
    monkeypatch.setattr(edge_rules, "pruned", lambda edges, _: edges)
    gain = with_pruning - scores()
    assert gain.mean() >= -2 * gain.std() / np.sqrt(len(gain))
