import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import optimize

import samplescope as ss
from samplescope.families.networks.learners.counts import Counts
from samplescope.families.networks.learners.encoding import Encoding
from samplescope.families.networks.learners.robust import adversaries
from samplescope.families.networks.learners.robust import cutting_planes as robust
from samplescope.families.networks.network import all_states
from support import REFERENCE, reference

FILES = {name: reference(f"networks/{name}.json") for name in ("asia5_200", "survey150")}
TABLES = {name: pd.read_csv(REFERENCE / "networks" / f"{name}.csv") for name in FILES}


def cases(kind):
    return [
        pytest.param(TABLES[name], case, id=f"{name}-{i}")
        for name in FILES
        for i, case in enumerate(FILES[name][kind])
    ]


def wasserstein(table, radius, kind="effects", **options):
    counts = Counts(table.to_numpy())
    encoding = Encoding(counts.sizes.tolist(), kind)
    return adversaries.Wasserstein(
        encoding, counts.rows, counts.repeats / counts.n, radius / counts.n, **options
    )


def random_map(encoding, target, seed):
    own = encoding.columns(target)
    shape = encoding.widths.sum(), encoding.widths[target]
    return robust.residual_map(0.4 * np.random.default_rng(seed).standard_normal(shape), own)


@pytest.mark.parametrize(("table", "case"), cases("cases"))
def test_optima_match_a_conic_solver(table, case):
    found = ss.learn_skeleton(
        table, case["method"], case["radius"], case["penalty"], encoding=case["encoding"]
    )
    assert found.status == "converged"
    assert max(found.gaps.values()) <= 1e-7
    assert found.objectives == pytest.approx(case["objectives"], abs=1e-6)
    assert_allclose(found.block_norms, list(case["block_norms"].values()), atol=1e-3)


@pytest.mark.parametrize(("table", "case"), cases("bic"))
def test_bic_matches_pgmpy_and_bnlearn(table, case):
    dag = pd.DataFrame(False, table.columns, table.columns)
    for arc in case["arcs"]:
        dag.loc[*arc] = True
    assert Counts(table.to_numpy()).bic(dag.to_numpy()) == pytest.approx(case["bic"], abs=1e-8)


@pytest.mark.parametrize("kind", ["effects", "dummy"])
@pytest.mark.parametrize("radius", [1, 40, 2000])
def test_the_wasserstein_risk_is_its_dual_form_and_below_the_ridge_bound(kind, radius):
    adversary = wasserstein(TABLES["survey150"], radius, kind)
    mapping = random_map(adversary.encoding, 0, radius)
    states = adversary.encoding.encode(all_states(adversary.encoding.sizes.tolist()))
    losses = ((states @ mapping) ** 2).sum(axis=1) / 2
    costs = np.abs(adversary.encoded[:, None] - states).sum(axis=2)

    def dual(gamma):
        return gamma * adversary.epsilon + adversary.shares @ (losses - gamma * costs).max(axis=1)

    attack = adversary.attack(mapping)
    best = optimize.minimize_scalar(dual, bounds=(0, 50), options={"xatol": 1e-11})
    assert attack.risk == pytest.approx(best.fun, abs=1e-6)
    assert np.vdot(mapping, attack.gram() @ mapping) / 2 == pytest.approx(attack.risk)
    ridge = adversary.epsilon * len(mapping) * (mapping**2).sum()
    assert attack.risk <= np.vdot(mapping, adversary.gram @ mapping) / 2 + ridge


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("radius", [1, 10])
def test_the_greedy_adversary_comes_close_to_the_exact_one(name, radius):
    exact, greedy = (wasserstein(TABLES[name], radius, greedy=each) for each in (False, True))
    for target in range(exact.encoding.nodes):
        mapping = random_map(exact.encoding, target, target)
        attack = greedy.attack(mapping)
        assert attack.risk <= exact.attack(mapping).risk + 1e-12
        assert np.vdot(mapping, attack.gram() @ mapping) / 2 == pytest.approx(attack.risk)
    optima = [robust.robust_regressions(each, 0.02).objectives for each in (exact, greedy)]
    assert_allclose(*optima, atol=3e-4)


@pytest.mark.parametrize("method", ["kl", "wasserstein"])
@pytest.mark.parametrize("encoding", ["effects", "dummy"])
def test_radius_zero_is_the_lasso_and_the_limit_of_small_radii(method, encoding):
    table = TABLES["survey150"]
    lasso = ss.learn_skeleton(table, "lasso", encoding=encoding)
    zero, small = (ss.learn_skeleton(table, method, r, encoding=encoding) for r in (0, 1e-7))
    assert (zero.objectives, zero.edges) == (lasso.objectives, lasso.edges)
    assert small.objectives == pytest.approx(lasso.objectives, abs=1e-4)


def test_a_solver_that_runs_out_of_rounds_says_so_with_a_true_gap(monkeypatch):
    best = ss.learn_skeleton(TABLES["survey150"], "kl", 10, 0).objectives
    monkeypatch.setattr(robust, "MAX_ROUNDS", 2)
    found = ss.learn_skeleton(TABLES["survey150"], "kl", 10, 0)
    assert found.status == "capped"
    assert "stopped at its cap" in found.notes[0]
    assert all(-1e-7 <= found.objectives[c] - best[c] <= found.gaps[c] for c in best)
