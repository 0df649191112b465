import contextlib
import gzip
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import samplescope as ss
from samplescope.families.networks.catalogue import named_network
from samplescope.families.networks.network import BayesianNetwork, Node
from support import third_party

SMALL = """network rain { }
variable rain { type discrete [ 2 ] { <5, Asy/Patch }; }
variable wet { type discrete [ 2 ] { yes, no }; }
probability ( rain ) { table 0.2, 0.8; }
probability ( wet | rain ) {
  (<5) 0.9, 0.1;
  (Asy/Patch) 0.3, 0.7;
}
"""


def written(network, flat):
    def quoted(names):
        return ", ".join(f'"{name}"' for name in names)

    lines = [
        f'variable "{node.name}" {{ type discrete [{len(node.states)}] '
        f"{{ {quoted(node.states)} }}; }}"
        for node in network.nodes
    ]
    for node in network.nodes:
        parents = [network.nodes[p] for p in node.parents]
        lines.append(f'probability ("{node.name}" | {quoted(p.name for p in parents)}) {{')
        if flat:
            lines.append(f"table {' '.join(map(str, node.flat.T.ravel()))};")
        else:
            for labels, row in zip(product(*(p.states for p in parents)), node.flat, strict=True):
                lines.append(f"({quoted(labels)}) {', '.join(map(str, row))};")
        lines.append("}")
    return "\n".join(lines).encode()


def assert_same(one, other, tolerance=1e-12):
    assert sorted(one.arcs) == sorted(other.arcs)
    for node in one.nodes:
        twin = other.nodes[other.names.index(node.name)]
        assert list(twin.states) == list(node.states)
        np.testing.assert_allclose(twin.table, node.table, atol=tolerance)


@st.composite
def networks(draw):
    words = st.text("ab <>/;|{é5", min_size=1, max_size=5)
    rng, nodes = np.random.default_rng(draw(st.integers(0, 99))), []
    for name in draw(st.lists(words, min_size=1, max_size=5, unique=True)):
        states = draw(st.lists(words, min_size=1, max_size=3, unique=True))
        parents = [i for i in rng.permutation(len(nodes)).tolist() if rng.random() < 0.5]
        table = rng.dirichlet(np.ones(len(states)), [len(nodes[p].states) for p in parents])
        nodes.append(Node(name, states, parents, table))
    return BayesianNetwork(nodes)


@given(networks(), st.booleans(), st.sampled_from([bytes, gzip.compress]))
def test_a_network_written_and_read_back_is_unchanged(network, flat, pack):
    assert_same(network, ss.read_bif(pack(written(network, flat))))


@given(
    st.integers(0, len(SMALL)),
    st.integers(0, 30),
    st.binary(max_size=4) | st.sampled_from([b'"', b"/*", b"(", b"}", b"nan"]),
)
def test_a_damaged_file_raises_only_our_own_error(at, removed, inserted):
    data = SMALL.encode()
    with contextlib.suppress(ss.SampleScopeError):
        network = ss.read_bif(data[:at] + inserted + data[at + removed :])
        assert all(np.allclose(node.flat.sum(axis=1), 1) for node in network.nodes)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "( rain ) { table 0.2, 0.8",
            "( rain | wet ) { default 0.2, 0.8",
            "Line [45]: the arcs form a cycle",
        ),
        ("wet | rain", "wet | snow", "Line 5: 'snow' is not a declared variable"),
        ("(<5) 0.9, 0.1;", "", r"Line 5: the table of 'wet' has no row \(<5\)"),
        ("0.7;\n}\n", "0.", "Line 7: the file ends in the middle"),
        ("0.9, 0.1", "0.9, 0.3", "Line 6: a row's probabilities sum to 1.2"),
        ("table 0.2, 0.8", "table 1", "Line 4: expected 2 probabilities, but found 1"),
        ("(<5)", "(5)", "Line 6: '5' is not a state of 'rain'"),
        ("probability ( rain ) { table 0.2, 0.8; }", "", "Line 2: 'rain' has no probability block"),
    ],
)
def test_a_broken_file_gets_a_message_with_its_line(old, new, message):
    with pytest.raises(ss.SampleScopeError, match=message):
        ss.read_bif(SMALL.replace(old, new).encode())


@pytest.mark.parametrize(
    "states",
    [
        ["(0, 18]", "(18, 65]"],
        ["(0,18]", "(18,Inf]"],
        ["[-inf, -0.5)", "[-0.5, 1e+03]"],
        ["(0, 1)", "other"],
    ],
)
def test_intervals_are_states_without_quotes(states):
    text = SMALL.replace("<5", states[0]).replace("Asy/Patch", states[1])
    rain, wet = ss.read_bif(text.encode()).nodes
    assert rain.states == states
    assert wet.table.tolist() == [[0.9, 0.1], [0.3, 0.7]]


def test_a_row_of_two_numbered_states_is_no_interval():
    text = "".join(f"variable {name} {{ type discrete [2] {{ 0, 1 }}; }}" for name in "abc")
    text += "probability (a) { table 1 0; } probability (b) { table 1 0; }"
    text += "probability (c | a, b) { (0, 1) 0.25, 0.75; default 1, 0; }"
    assert ss.read_bif(text.encode()).nodes[2].table[..., 1].tolist() == [[0, 0.75], [0, 0]]


def one_row(row):
    states = ", ".join(map(str, range(len(row))))
    text = f"variable die {{ type discrete [{len(row)}] {{ {states} }}; }}"
    return f"{text} probability (die) {{ table {', '.join(map(str, row))}; }}".encode()


@pytest.mark.parametrize(("sides", "decimals"), [(6, 2), (7, 2), (8, 2), (12, 2), (60, 3)])
def test_a_row_may_be_off_by_what_rounding_explains(sides, decimals):
    (die,) = ss.read_bif(one_row([round(1 / sides, decimals)] * sides)).nodes
    assert die.table == pytest.approx([1 / sides] * sides)


@pytest.mark.parametrize(
    "row", [[0.18] * 6, [0.171] * 6, [0.5, 0.52], [0.5, 0.52, 0, 0, 0, 0], [0] * 300]
)
def test_a_row_that_rounding_cannot_explain_is_refused(row):
    with pytest.raises(ss.SampleScopeError, match="probabilities sum to"):
        ss.read_bif(one_row(row))


def test_an_oversized_table_is_refused_before_it_is_allocated():
    states = ", ".join(map(str, range(100)))
    text = "".join(f"variable v{i} {{ type discrete [100] {{ {states} }}; }}\n" for i in range(9))
    text += f"probability ({' '.join(f'v{i}' for i in range(9))}) {{ default 1; }}"
    with pytest.raises(ss.SampleScopeError, match=r"Line 10: .* too large"):
        ss.read_bif(text.encode())


@pytest.mark.parametrize(
    "name", ["asia", "cancer", "earthquake", "survey", "sachs", "child", "alarm", "water"]
)
def test_the_catalogue_matches_the_published_files(name):
    assert_same(named_network(name), ss.read_bif(third_party(f"networks/{name}.bif")))


def test_every_dialect_is_read():
    files = sorted(third_party("networks/dialects").glob("*.bif"))
    with pytest.warns(
        UserWarning, match="Line 58: the table has 10 of|Line 495: .N117. has no"
    ) as notes:
        asia, pgmpy, agrum, dog, old, flat, carpo, water = map(ss.read_bif, files)
    assert len(notes) == 2
    assert_same(asia, named_network("asia"))
    assert_same(pgmpy, named_network("survey"))
    assert_same(agrum, named_network("survey"), 1e-7)
    assert_same(water, named_network("water"))
    assert dog.nodes[dog.names.index("dog-out")].table[0, 1] == pytest.approx([0.97, 0.03])
    assert old.nodes[old.names.index("n2")].table == pytest.approx([0.3, 0.7])
    assert flat.nodes[1].table[0] == pytest.approx([0.05, 0.95])
    assert carpo.nodes[0].table[..., 0].ravel() == pytest.approx([0.25, 0.125, 0.125, 0.0625])
