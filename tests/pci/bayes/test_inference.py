import pickle
from itertools import combinations
from math import log

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from pci_bridge.api.bayes import independence, infer, load_network
from pci_bridge.bayes.inference import ImpossibleEvidence, family_marginals
from pci_bridge.bayes.network import Network, Node
from pci_bridge.bayes.table import DataTable
from pci_bridge.bayes.worlds import list_worlds, sample_worlds
from pci_bridge.logic.formulas import Atom, Is
from sp_reasoner.base.errors import InputError, TooLarge
from tests.oracles import bayes as oracle

YES_NO = ["yes", "no"]


def as_table(weighted):
    possible = [(world, chance) for world, chance in weighted if chance]
    rows = [list(world.values()) for world, _ in possible]
    return DataTable.from_rows(list(possible[0][0]), rows, [chance for _, chance in possible])


@pytest.mark.parametrize("seed", range(80))
@pytest.mark.parametrize("in_parts", [False, True])
def test_formulas_and_evidence_match_enumeration(seed, in_parts, monkeypatch):
    if in_parts:  # as if trees cost nothing to make
        monkeypatch.setattr("pci_bridge.bayes.distribution.ENTRIES_PER_VARIABLE", 0)
        monkeypatch.setattr("pci_bridge.bayes.parts.ENTRIES_PER_VARIABLE", 0)
    random = np.random.default_rng(seed)
    network = oracle.random_network(random)
    weighted = oracle.worlds(network)
    evidence = [oracle.random_formula(random, network, depth) for depth in (0, 0, seed % 4)]
    query, premise = (
        oracle.random_formula(random, network, depth) for depth in (seed % 5, seed % 3)
    )
    asked = list(map(str, evidence)), [f"{query} | {premise}", str(query)]
    if not (total := oracle.probability(weighted, *evidence)):
        with pytest.raises(ImpossibleEvidence) as error:
            infer(network, *asked)
        clash = error.value.clash
        assert oracle.probability(weighted, *clash) == 0
        for at in range(len(clash)):
            assert oracle.probability(weighted, *clash[:at], *clash[at + 1 :]) > 0
        return
    found = infer(network, *asked)
    assert found.log_evidence == approx(log(total), abs=1e-12)
    for name, states in found.marginals.items():
        for state, value in states.items():
            assert value == approx(
                oracle.probability(weighted, Is(Atom(name), state), *evidence) / total
            )
    premised = oracle.probability(weighted, premise, *evidence)
    assert [answer.probability for answer in found.answers] == [
        approx(oracle.probability(weighted, query, premise, *evidence) / premised)
        if premised
        else None,
        approx(oracle.probability(weighted, query, *evidence) / total),
    ]


@pytest.mark.parametrize("seed", range(30))
def test_independence_matches_enumeration_in_networks_and_their_joint_tables(seed):
    random = np.random.default_rng(seed)
    while len((network := oracle.random_network(random)).nodes) < 4:
        pass
    weighted = oracle.worlds(network)
    first, second, *conditions = (node.name for node in network.nodes[: 2 + seed % 3])
    gap = oracle.largest_gap(weighted, first, second, conditions)
    for model in (network, as_table(weighted)):
        found = independence(model, [first, second], conditions)
        assert found.dependence.largest_gap == approx(gap, abs=1e-12)
        assert found.independent == (gap < 1e-12)


@pytest.mark.parametrize("seed", range(10))
def test_worlds_are_listed_and_sampled(seed):
    random = np.random.default_rng(seed)
    network = oracle.random_network(random)
    expected = {tuple(world.values()): p for world, p in oracle.worlds(network) if p}
    codes, probabilities = list_worlds(network, len(expected))
    names = [tuple(n.states[at] for n, at in zip(network.nodes, row, strict=True)) for row in codes]
    assert dict(zip(names, probabilities, strict=True)) == approx(expected)
    assert list_worlds(network, len(expected) - 1) is None
    sample = sample_worlds(network, 20_000, random)
    for node, family in zip(network.nodes, family_marginals(network), strict=True):
        seen = np.zeros(family.shape)
        np.add.at(seen, tuple(sample[:, network.family(node)].T), 1 / len(sample))
        assert seen == approx(family, abs=0.02)
        assert not seen[family == 0].any()


def test_a_table_that_lists_few_of_its_worlds():
    rows = np.random.default_rng(0).integers(0, 3, (300, 40))
    table = DataTable.from_rows([f"c{at}" for at in range(40)], rows.tolist())
    found = infer(table, ["c0=1 or c1=1"], ["c2=0 or c3=0 or c4=0 or c5=0 | c6=2"])
    rows = rows[(rows[:, :2] == 1).any(axis=1)]
    assert found.marginals["c39"]["2"] == approx((rows[:, 39] == 2).mean())
    assert found.answers[0].probability == approx((rows[rows[:, 6] == 2, 2:6] == 0).any(1).mean())


def test_a_thousand_conflicting_observations_do_not_underflow():
    tiny = np.exp(-10)
    table = [[1 - tiny, tiny], [tiny, 1 - tiny]]
    effects = [Node(f"e{at}", YES_NO, ["cause"], table) for at in range(1000)]
    network = Network([Node("cause", YES_NO, [], [0.3, 0.7]), *effects])
    found = infer(network, {f"e{at}": YES_NO[at % 2] for at in range(1000)})
    assert found.marginals["cause"]["yes"] == approx(0.3)
    assert found.log_evidence == approx(500 * (log(1 - tiny) - 10))
    assert "e-2172" in str(found)


def test_a_formula_over_hundreds_of_variables_needs_no_large_table():
    links = [
        Node(f"x{at}", YES_NO, [f"x{at - 1}"], [[0.5, 0.5], [0.01, 0.99]]) for at in range(1, 200)
    ]
    network = Network([Node("x0", YES_NO, [], [0.01, 0.99]), *links])
    anywhere = " or ".join(f"x{at}" for at in np.random.default_rng(0).permutation(200))
    found = infer(network, queries=[anywhere], memory_gb=0.01)
    assert found.answers[0].probability == approx(1 - 0.99**200)


def test_rare_events_can_be_dependent():
    rare, copy = Node("a", YES_NO, [], [1e-30, 1]), Node("b", YES_NO, ["a"], np.eye(2))
    assert not independence(Network([rare, copy]), ["a", "b"]).independent


def test_a_sample_gets_a_g_test():
    from scipy.stats import chi2_contingency

    rows, counts = ["ax", "ay", "az", "bx", "by", "bz"], [10, 20, 5, 15, 9, 8]
    found = independence(DataTable.from_rows(["u", "v"], rows, counts), ["u", "v"])
    expected = chi2_contingency(np.reshape(counts, (2, 3)), lambda_="log-likelihood")
    assert found.dependence.p_value == approx(expected.pvalue)


def every_pair(count):
    roots = [Node(f"r{at}", YES_NO, [], [0.25, 0.75]) for at in range(count)]
    both = [[[1, 0], [0, 1]], [[0, 1], [0, 1]]]
    pairs = combinations(range(count), 2)
    return roots + [Node(f"p{a}_{b}", YES_NO, [f"r{a}", f"r{b}"], both) for a, b in pairs]


def test_a_network_with_no_small_tree_is_answered_from_each_variables_ancestors():
    network = Network(every_pair(30))
    found = infer(network, {"p0_1": "no"}, ["r0 or p28_29"])
    assert list(found.marginals) == [node.name for node in network.nodes]
    assert found.marginals["p0_29"]["yes"] == approx(0.2 * 0.25)
    assert found.answers[0].probability == approx(1 - 0.8 * 15 / 16)


def test_a_network_that_is_too_large_still_answers_about_a_part():
    nodes = every_pair(30)
    for at, pair in enumerate(nodes[30:]):  # a chain that has every pair among its ancestors
        table = np.full((2, 2, 2), 0.5)
        nodes.append(Node(f"c{at}", YES_NO, [pair.name, f"c{at - 1}" if at else "r0"], table))
    with pytest.raises(TooLarge, match="clique of"):
        infer(Network(nodes))
    found = infer(Network(nodes), {"p0_1": "no"}, ["r0"])
    assert found.answers[0].probability == approx(0.2)
    assert "left out" in found.notes[-1]


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Node("a", YES_NO, [], [0.5, 0.6]), "sums to 1.1"),
        (lambda: Node("a", YES_NO, [], [[0.5], [0.5, 0]]), "not a table of numbers"),
        (lambda: Node("a", YES_NO, [], [1]), "do not have 2 numbers"),
        (lambda: Node("a", ["x", "x"], [], [1, 0]), "listed twice"),
        (lambda: Network([Node("a", YES_NO, ["b"], np.eye(2))]), "unknown variable 'b'"),
        (lambda: Network([Node("a", YES_NO, [], np.eye(2))]), "has shape"),
        (lambda: Network([Node("a", YES_NO, ["a"], np.eye(2))]), "cycle a -> a"),
        (lambda: DataTable.from_rows(["a"], [[1], [2]], [1, -1]), "not a distribution"),
        (lambda: DataTable.from_rows(["a"], [[1, 2]]), "rows of 1 values"),
    ],
)
def test_plain_values_are_checked(build, message):
    with pytest.raises(InputError, match=message):
        build()


def test_models_and_results_pickle():
    network = load_network("toothache")
    found = infer(network, {"toothache": True}, ["cavity"])
    assert pickle.loads(pickle.dumps((network, found))) == (network, found)


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_posteriors_match_pgmpy_on_published_networks(data):
    inference = pytest.importorskip("pgmpy.inference")
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.models import DiscreteBayesianNetwork

    random = np.random.default_rng(0)
    for path in sorted((data / "networks").glob("*.bif")):
        network, theirs = load_network(path), DiscreteBayesianNetwork()
        for node in network.nodes:
            *sizes, states = node.table.shape
            theirs.add_node(node.name)
            theirs.add_edges_from((parent, node.name) for parent in node.parents)
            rows = node.table.reshape(-1, states).T
            theirs.add_cpds(TabularCPD(node.name, states, rows, list(node.parents), sizes))
        world, nodes = sample_worlds(network, 1, random)[0], network.nodes
        chosen = random.permutation(len(nodes))
        given = {nodes[at].name: nodes[at].states[world[at]] for at in chosen[:3]}
        numbered = {nodes[at].name: int(world[at]) for at in chosen[:3]}
        found, engine = infer(network, given), inference.VariableElimination(theirs)
        for node in (nodes[at] for at in chosen[3:13]):
            expected = engine.query([node.name], numbered, show_progress=False).values
            assert list(found.marginals[node.name].values()) == approx(expected, abs=1e-9)
