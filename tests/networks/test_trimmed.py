import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import samplescope as ss
from samplescope.cli.commands import skeleton as skeleton_command
from samplescope.engine.trials import Experiment
from samplescope.families.networks.charts.trial import network_trial
from samplescope.families.networks.learners.counts import Counts
from samplescope.families.networks.learners.estimators import Lasso, NetworkData, Tuning
from samplescope.families.networks.trimming.mixture import JunkMixture
from samplescope.families.networks.trimming.trimmed import Trimmed
from samplescope.families.networks.view import NetworkView
from support import sweep, third_party

BOTH = ["lasso", "trimmed"]
CORRUPTIONS = [
    {"noise": "huber"},
    {"noise": "huber", "invented_states": False},
    {"noise": "independent"},
]


def fitted(codes, method=Trimmed):
    data = NetworkData(codes, Counts(codes), Tuning())
    return method().fit(data, np.random.default_rng(0)).model


def sample(n, seed=0, **settings):
    return ss.NetworkStudy(**settings).generate(n, np.random.default_rng(seed)).codes


def is_untouched(structure):
    return len(structure.set_aside.rows) == 0 and not structure.set_aside.states


def chain(n=600, columns=12):
    """Return answers of four kinds, which change once at most along a row, as junk does not."""
    rng = np.random.default_rng(0)
    steps = rng.integers(4, size=(n, columns))
    steps[:, 1:] *= np.arange(1, columns) == rng.integers(2 * columns, size=(n, 1))
    return pd.DataFrame(np.array(list("abcd"))[steps.cumsum(axis=1) % 4]).add_prefix("q")


def with_junk_rows():
    table = chain()
    junk = table.index[5::10]
    table.loc[junk] = np.random.default_rng(1).choice(list("abcd"), (len(junk), table.shape[1]))
    return table, junk


def with_typos():
    table, rng = chain(1000, 6), np.random.default_rng(1)
    return table.mask(rng.random(table.shape) < 0.12, rng.choice(["x", "y", "z"], table.shape))


def test_a_row_is_scored_by_tables_counted_without_it():
    codes = sample(40, network="survey")
    counts, dag = Counts(codes), ss.NetworkStudy(network="survey").truth.dag
    rows = counts.rows.repeat(counts.repeats.astype(int), axis=0)

    def held_out(row):
        total = 0
        for child, size in enumerate(counts.sizes):
            alike = rows[(rows == row)[:, dag[:, child]].all(axis=1), child]
            total += np.log(((alike == row[child]).sum() - 1 + 1 / size) / len(alike))
        return total

    expected = [held_out(row) for row in counts.rows]
    assert JunkMixture(counts, dag).without_junk() == pytest.approx(expected)


def test_counts_without_some_rows_are_the_counts_of_the_rest():
    counts = Counts(sample(60, noise="huber")).by_frequency()
    copies = np.random.default_rng(0).integers(counts.repeats + 1)
    original = np.column_stack([s[c] for s, c in zip(counts.states, counts.rows.T, strict=True)])
    expected = Counts(original.repeat(counts.repeats.astype(int) - copies, axis=0))
    rest = counts.without(copies)
    assert rest.n == expected.n
    assert rest.sizes.sum() < counts.sizes.sum()
    assert [sorted(each) for each in rest.states] == [list(each) for each in expected.states]
    assert rest.pairwise_g == pytest.approx(expected.pairwise_g)


def test_the_share_of_rows_set_aside_is_the_corruption_level():
    n, level = 2000, 0.2
    found = fitted(sample(n, noise="huber", noise_level=level))
    assert len(found.set_aside.rows) / n == pytest.approx(level, abs=4 * (0.16 / n) ** 0.5)


def test_invented_states_are_set_aside_and_no_true_ones():
    codes = sample(1000, network="tree", nodes=8, noise="independent")
    aside = fitted(codes).set_aside
    assert aside.states == {j: np.unique(c[c > 1]).tolist() for j, c in enumerate(codes.T)}
    assert np.array_equal(aside.kept[codes < 2], codes[codes < 2])
    assert aside.kept.max() == 1


@pytest.mark.parametrize("network", ["cancer", "earthquake", "survey", "asia", "tree"])
@pytest.mark.parametrize("n", [100, 1000, 10_000])
def test_clean_rows_give_the_lassos_edges(network, n):
    for seed in range(3):
        found = fitted(codes := sample(n, seed, network=network))
        assert is_untouched(found)
        assert np.array_equal(found.edges, fitted(codes, Lasso).edges)


def test_the_rare_ends_of_a_rating_scale_are_kept():
    scores = np.random.default_rng(0).standard_normal((2000, 10))
    scores[:, 1:] += 0.2 * scores[:, :-1]
    assert is_untouched(fitted(np.digitize(scores, np.linspace(-1.9, 1.9, 6))))


def test_a_rare_group_that_is_orderly_is_kept():
    table = chain()
    table.iloc[:60] = list("abcd") * 3
    assert ss.learn_skeleton(table, "trimmed").rows_set_aside == []


@pytest.mark.parametrize("settings", CORRUPTIONS, ids=str)
def test_the_labels_of_states_do_not_matter(settings):
    codes, rng = sample(1000, network="sachs", **settings), np.random.default_rng(1)
    labels = np.array([rng.permutation(12) for _ in codes.T])
    columns = np.arange(codes.shape[1])
    one, other = fitted(codes), fitted(labels[columns, codes])
    assert np.array_equal(one.edges, other.edges)
    assert np.array_equal(one.set_aside.rows, other.set_aside.rows)
    assert np.array_equal(labels[columns, one.set_aside.kept], other.set_aside.kept)
    assert one.regressions.norms == pytest.approx(other.regressions.norms)


def test_the_order_of_columns_does_not_choose_the_states():
    table = with_typos()
    one, other = (ss.learn_skeleton(each, "trimmed") for each in (table, table.iloc[:, ::-1]))
    assert one.states_set_aside == other.states_set_aside != {}


@pytest.mark.parametrize("settings", [{}, *CORRUPTIONS], ids=str)
@pytest.mark.parametrize("rule", ["auto", "threshold", "oracle"])
def test_it_runs_on_few_rows_and_two_columns_under_every_rule(settings, rule):
    for truth in ({"network": "asia"}, {"network": "tree", "nodes": 2}):
        study = ss.NetworkStudy(estimators=["trimmed"], edge_rule=rule, **truth, **settings)
        rows = sweep(study, [1, 2, 5, 100], trials=2).rows
        assert set(rows["status"]) == {"converged"}
        assert rows["f1"].between(0, 1).all()


def test_constant_columns_have_no_edges_and_hide_no_junk():
    assert is_untouched(found := fitted(np.zeros((50, 3), dtype=int)))
    assert not found.edges.any()
    table = with_typos().assign(**dict.fromkeys("ABCDEFG", "same"))
    found = ss.learn_skeleton(table, "trimmed")
    assert list(found.states_set_aside) == list(table)[:6]
    assert not found.structure.edges[6:].any()


def test_rows_are_numbered_as_in_the_file_after_some_are_dropped(tmp_path):
    table, junk = with_junk_rows()
    table.loc[[0, 1, 2, 300], "q3"] = None
    table.to_csv(path := tmp_path / "answers.csv", index=False)
    lines = (junk + 2).tolist()  # the heading is row 1
    run = CliRunner().invoke
    content = json.loads(run(skeleton_command, [str(path), "--method=trimmed", "--json"]).output)
    assert content["rows_set_aside"] == lines
    assert content["states_set_aside"] == {}
    assert content["n_used"] == 600 - 4 - 60
    text = run(skeleton_command, [str(path), "--method=trimmed"]).output
    assert "Set aside 60 of 596 rows that look like junk: rows 7, 17, 27," in text
    assert "117 and 48 more." in text


def test_a_frames_rows_go_by_its_index():
    table, junk = with_junk_rows()
    table.index = pd.date_range("2020-01-01", periods=len(table))
    found = ss.learn_skeleton(table, "trimmed")
    assert found.rows_set_aside == table.index[junk].tolist()
    assert json.loads(json.dumps(found.to_dict()))["rows_set_aside"][0].startswith("2020-01-06")


def test_states_are_listed_by_label_and_left_out_of_the_plan():
    found = ss.learn_skeleton(table := with_typos(), "trimmed")
    assert found.states_set_aside == {name: ["x", "y", "z"] for name in table}
    assert "q4 = 'x', 'y', 'z'; and those of 1 more column." in repr(found)
    assert {tuple(node.states) for node in found.study().truth.nodes} == {tuple("abcd")}
    assert found.edge_frequencies(2)["frequency"].max() == 1


def test_it_says_when_it_set_nothing_aside_and_other_methods_say_nothing():
    trimmed, lasso = (ss.learn_skeleton(chain(), method) for method in ("trimmed", "lasso"))
    assert "Set nothing aside" in repr(trimmed)
    assert "(ours)" in repr(trimmed)
    assert trimmed.to_dict()["rows_set_aside"] == lasso.rows_set_aside == []
    assert "aside" not in repr(lasso) + json.dumps(lasso.to_dict())


def test_the_voting_records_are_kept_whole():
    found = ss.learn_skeleton(third_party("categorical/house-votes-84.tsv.gz"), "trimmed")
    assert is_untouched(found.structure)


@pytest.mark.parametrize(
    ("noise", "words"),
    [("none", "Set nothing aside"), ("huber", "of 500 rows"), ("independent", "asia = invented 3")],
)
def test_a_trial_says_what_it_set_aside(noise, words):
    study = ss.NetworkStudy(noise=noise, estimators=["trimmed"])
    trial = network_trial(Experiment(study, 0), 500, 0)
    assert words in NetworkView().report(trial, study).text


def test_it_takes_the_lassos_settings_and_leaves_its_rows_alone():
    study = ss.NetworkStudy(noise="huber", estimators=["lasso"])
    assert study.replace(estimators=["trimmed"]).inactive() == study.inactive()
    both = sweep(study.replace(estimators=BOTH[::-1]), 300, trials=3).rows
    lasso = both[both["estimator"] == "lasso"].reset_index(drop=True)
    pd.testing.assert_frame_equal(lasso, sweep(study, 300, trials=3).rows)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("network", "settings"),
    [("asia", CORRUPTIONS[0]), ("child", CORRUPTIONS[1]), ("earthquake", CORRUPTIONS[2])],
)
def test_it_beats_the_lasso_on_corrupt_rows(network, settings):
    study = ss.NetworkStudy(network=network, estimators=BOTH, **settings)
    rows = sweep(study, 1000, trials=20).rows.pivot(index="trial", columns="estimator")
    for gain in (
        rows["f1", "trimmed"] - rows["f1", "lasso"],
        rows["tv", "lasso"] - rows["tv", "trimmed"],
    ):
        assert gain.mean() > 3 * gain.sem()


@pytest.mark.slow
@pytest.mark.parametrize("network", ["survey", "sachs", "child", "alarm"])
def test_more_clean_rows_bring_no_trimming(network):
    for n in (100, 1000, 10_000):
        assert all(is_untouched(fitted(sample(n, seed, network=network))) for seed in range(3))


@pytest.mark.slow
def test_its_gain_lasts_at_a_very_large_n():
    study = ss.NetworkStudy(noise="huber", estimators=["trimmed"])
    scores = sweep(study, 100_000, trials=12, metrics=["f1"]).rows["f1"]
    assert scores.mean() - 3 * scores.sem() > 0.7
