from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pci_bridge.api.bayes import infer, load_network, parse_network
from pci_bridge.bayes.network import Network, Node
from pci_bridge.formats.bif_writer import write_bif
from sp_reasoner.base.errors import InputError, TooLarge
from sp_reasoner.base.text import tidy
from tests.oracles.bayes import random_network

HEAD = """network n { }
variable größe { type discrete [ 2 ] { <5, Asy/Patch }; }
variable b { type discrete [ 3 ] { x, y, z }; }
probability ( größe ) { table 0.25, 0.75; }
"""
ROWS = "probability ( b | größe ) {\n(<5) 0.1, 0.2, 0.7;\n(Asy/Patch) 0.5, 0.5, 0;\n}"
CLEAN = HEAD + ROWS
CASES = Path(__file__).parents[2] / "cases" / "tables"


@pytest.mark.parametrize(
    "text",
    [
        HEAD + "probability ( b | größe ) { table 0.1, 0.5, 0.2, 0.5, 0.7, 0; }",
        HEAD + "probability ( b | größe ) { default .5 .5 0; (<5) 1e-1 0.2 0.7; }",
        HEAD + "probability(b|größe){(Asy/Patch)0.5,0.5,0;(<5)0.1,0.2,0.7}",
        HEAD + 'probability ( "b" "größe" ) { table 0.1 0.5 0.2 0.5 0.7 0 ; }',
        ROWS + HEAD,
        CLEAN.replace("\n", " "),
        "\ufeff" + CLEAN.replace("\n", "\r\n").replace("ö", "o\u0308").replace(" ", "\t"),
        CLEAN.replace("\n", ' // a "comment; {\n').replace(",", ", /* ) ;\n */"),
        CLEAN.replace("{ t", '{ property "at = (1; 2)"; property url = http://a/{b};\n t'),
        CLEAN.replace("x, y, z", '"x" "y" "z"').replace("[ 3 ]", "[3]"),
    ],
)
def test_forms_that_tools_write(text):
    assert parse_network(text) == parse_network(CLEAN)
    assert parse_network(text).nodes[1].table.tolist() == [[0.1, 0.2, 0.7], [0.5, 0.5, 0]]


def test_a_table_row_has_the_last_parent_varying_fastest():
    third = "variable c { type discrete [2] {t, f}; } probability (c | größe, b) {"
    network = parse_network(CLEAN + third + "table .1 .2 .3 .4 .5 .6 .9 .8 .7 .6 .5 .4; }")
    assert network.nodes[2].table[..., 0].tolist() == [[0.1, 0.2, 0.3], [0.4, 0.5, 0.6]]


@pytest.mark.parametrize(
    "label", ["very low", "(0_5]", "12+", "(0,40]", "[-Inf, 1.5)", "property damage", "table"]
)
def test_labels_need_no_quotes(label):
    assert parse_network(CLEAN.replace("<5", label)).nodes[0].states[0] == label


@pytest.mark.parametrize("third", ["0.3333", "0.33"])
def test_rounded_rows_are_normalised(third):
    network = parse_network(CLEAN.replace("0.1, 0.2, 0.7", ", ".join([third] * 3)))
    assert network.nodes[1].table[0] == pytest.approx([1 / 3] * 3, abs=1e-15)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("(<5) 0.1, 0.2, 0.7;", "", "5:1: the row of 'b' for größe=<5 is missing"),
        ("0.1, 0.2", "-0.1, 0.4", "6:1: .* negative number -0.1"),
        ("0.5, 0;", "0.5, 0.1;", "7:1: .* sums to 1.1"),
        ("0.25, 0.75", "0.25, 0.74", "4:25: .* sums to 0.99"),
        ("0.25, 0.75", "0,25, 0,75", "4:25: 4 numbers .* a point for decimals"),
        ("0.25", "nan", "4:25: 'nan' is not a number"),
        ("(Asy/Patch)", "(<5)", "7:1: .* given twice"),
        ("(Asy/Patch)", "(Asy/Pach)", "7:1: .* did you mean 'Asy/Patch'"),
        ("0.7;", "0.7", "6:1: .* end each row with ';'"),
        ("b | größe", "b | grösse", "5:1: unknown variable 'grösse'"),
        ("[ 3 ]", "[ 4 ]", "3:14: .* 4 states, but lists 3"),
        ("x, y, z", "x, y, x", "3:14: .* listed twice"),
        ("discrete [ 3 ] { x, y, z }", "continuous", "3:14: cannot read 'type continuous"),
        (ROWS, "", "3:1: 'b' has no probabilities"),
        ("größe ) { table 0.25, 0.75", "größe | b ) { default 1, 0", r"[45]:1: .* cycle"),
        ("0;\n}", "0;", "7:25: the file ends inside a block"),
        (CLEAN, "", "1:1: the network has no variables"),
    ],
)
def test_faults_are_located(old, new, message):
    with pytest.raises(InputError, match=f"^<text>:{message}"):
        parse_network(CLEAN.replace(old, new))


def test_a_default_row_cannot_ask_for_all_memory():
    names = [f"v{at}" for at in range(50)]
    text = "".join(f"variable {name} {{ type discrete [2] {{t, f}}; }}" for name in names)
    with pytest.raises(TooLarge):
        parse_network(text + f"probability ({' '.join(names)}) {{ default 1 0; }}")


@given(st.integers(0, 10**6))
def test_tables_survive_a_round_trip(seed):
    network = random_network(np.random.default_rng(seed))
    assert parse_network(write_bif(network, ["two\nlines"])) == network


@given(st.lists(st.text('abA é"\\,;|(){}/*\n%1').map(tidy), min_size=4, max_size=4, unique=True))
def test_names_survive_a_round_trip(names):
    parent = Node(names[0], names[2:], [], [0.5, 0.5])
    network = Network([parent, Node(names[1], names[2:], [names[0]], np.eye(2))])
    assert parse_network(write_bif(network)) == network


@given(st.integers(0, len(CLEAN)), st.integers(0, 12), st.text('01.-e,; \n"(){}[]|/*b', max_size=4))
def test_damage_gives_a_network_or_a_located_error(at, length, insert):
    assert place_of_any_error(CLEAN[:at] + insert + CLEAN[at + length :]) == "<text>"


def place_of_any_error(text):
    try:
        return parse_network(text).name
    except InputError as error:
        return error.place.source


def test_the_reader_keeps_to_the_memory_budget():
    with pytest.raises(TooLarge, match="this table"):
        load_network("toothache", memory_gb=1e-7)


def test_intervals_as_r_names_them():
    path = CASES / "intervals.bif"
    assert infer(path, ["sick=yes"]).marginals["age"]["(0,40]"] == pytest.approx(3 / 7)
    for evidence, sick in [("age=40", 0.9), ("age>40", 0.3), ("age=(0,40]", 0.9)]:
        assert infer(path, [evidence]).marginals["sick"]["yes"] == pytest.approx(sick)


ODD_NAMES = [
    "a",
    "A",
    "größe",
    "体重",
    "身長",
    "1",
    "01",
    "-1",
    "1.5",
    "1e5",
    "30..42",
    "<5",
    ">=5",
]
ODD_NAMES += ["?", "a/b", "a//b", "/*", "}", "type", "table", "table1", "stable-e", "default"]
ODD_NAMES += ["probability", "my_variable", "very low", "very_low", 'a "b";', "x\ny"]


@pytest.fixture
def odd_network():
    """Each name is a variable and a state. One variable has a single state."""
    random, nodes = np.random.default_rng(0), [Node("lone", ["only"], [], [1])]
    for at, name in enumerate(ODD_NAMES):
        parents, states = nodes[-2:], (ODD_NAMES * 2)[at : at + 3]
        table = random.dirichlet([1] * 3, [len(each.states) for each in parents])
        nodes.append(Node(name, states, [each.name for each in parents], table))
    return Network(nodes)


@pytest.mark.filterwarnings("ignore::FutureWarning", "ignore::DeprecationWarning")
def test_pyagrum_and_pgmpy_read_our_numbers(odd_network, spr, tmp_path):
    pyagrum, readwrite = map(pytest.importorskip, ["pyagrum", "pgmpy.readwrite"])
    odd, binned = tmp_path / "odd.bif", tmp_path / "binned.bif"
    odd.write_text(write_bif(odd_network, ['a "comment }']), encoding="utf-8")
    assert load_network(odd) == odd_network
    assert spr("convert", CASES / "w_numeric.csv", binned).exit_code == 0
    for path in (odd, binned):
        agrum = pyagrum.loadBN(str(path))
        pgmpy = readwrite.BIFReader(string=path.read_text(encoding="utf-8")).get_model()
        network = load_network(path)
        names = [agrum.variable(at).name() for at in range(len(network.nodes))]
        for node, family in zip(network.nodes, network.families, strict=True):
            axes, own = [names[each] for each in family], tuple(map(slice, node.table.shape))
            first, second = agrum.cpt(axes[-1]), pgmpy.get_cpds(axes[-1])
            for table, order in (
                (first.toarray(), first.names[::-1]),
                (second.values, second.variables),
            ):
                theirs = table.transpose([list(order).index(each) for each in axes])
                assert theirs[own] == pytest.approx(node.table, abs=1e-7)  # pyAgrum reads floats


@given(st.integers(0, 10**6))
def test_a_table_read_in_bulk_equals_one_read_row_by_row(seed):
    text = write_bif(random_network(np.random.default_rng(seed)))
    assert parse_network(text.replace(") ", " ) ")) == parse_network(text)
