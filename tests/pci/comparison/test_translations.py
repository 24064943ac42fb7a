import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pci_bridge.api.bayes import infer, load_network, parse_table
from pci_bridge.api.compare import compare
from pci_bridge.api.convert import convert
from pci_bridge.api.knowledge import load_knowledge
from pci_bridge.api.maxent import fit
from pci_bridge.bayes.network import Network, Node
from pci_bridge.learning.patterns.learner import learn
from sp_reasoner.api import align
from sp_reasoner.base.errors import Inconsistent, InputError
from sp_reasoner.corpus import Corpus
from sp_reasoner.formats.loading import load_corpus

METHODS = ("sp", "sp_specific", "sp_message", "maxent", "bayes")
TABLE = "sky,wind,play\n" + "sun,no,yes\n" * 3 + "sun,yes,no\nrain,no,no\nrain,no,yes\n"
COLLIDER = Network(
    [
        Node("a", ["yes", "no"], [], [0.2, 0.8]),
        Node("b", ["yes", "no"], [], [0.4, 0.6]),
        Node("c", ["yes", "no"], ["a", "b"], [[[1, 0], [0.5, 0.5]], [[0.6, 0.4], [0, 1]]]),
    ]
)

cases = st.dictionaries(
    st.sets(st.sampled_from(["a", "b", "case", "<b>&"]), min_size=1).map(
        lambda s: tuple(sorted(s))
    ),
    st.integers(1, 50),
    min_size=1,
)


def random_network(seed):
    random, nodes = np.random.default_rng(seed), []
    for name in "abcde":
        parents = [node for node in nodes if random.random() < 0.5]
        states = "xyz"[: random.integers(2, 4)]
        table = random.random([*(len(each.states) for each in parents), len(states)])
        table[..., 1:] *= random.random(table[..., 1:].shape) > 0.2
        table /= table.sum(axis=-1, keepdims=True)
        nodes.append(Node(name, list(states), [each.name for each in parents], table))
    return Network(nodes)


@given(cases, st.data())
def test_exclusive_cases_give_the_counted_frequency(frequencies, data):
    symbols = st.sampled_from(sorted({symbol for case in frequencies for symbol in case}))
    asked, seen = data.draw(symbols), data.draw(symbols)
    matching = {case: count for case, count in frequencies.items() if seen in case}
    expected = sum(matching[case] for case in matching if asked in case) / sum(matching.values())
    [answer] = compare(Corpus(frequencies), asked, seen, cases=True).answers
    assert [answer["maxent"], answer["bayes"]] == pytest.approx([expected] * 2, abs=1e-9)


def test_a_large_corpus_is_pooled_without_changing_the_answer():
    corpus = Corpus({f"id{n} {'fire' if n % 3 else 'fog'} smoke": n for n in range(1, 301)})
    expected = sum(n for n in range(301) if n % 3) / sum(range(301))
    [answer] = compare(corpus, "fire", "smoke").answers
    assert [answer[method] for method in METHODS] == pytest.approx([expected] * 5)


@pytest.mark.parametrize("seed", range(12))
def test_with_parent_joints_every_method_recovers_the_network(seed):
    network = random_network(seed)
    expected = infer(network, {"e": "x"}).marginals["a"]["x"]
    [answer] = compare(network, "a=x", "e=x", parent_joints=True, bounds=False).answers
    assert [answer[method] for method in METHODS] == pytest.approx([expected] * 5, abs=1e-8)


def test_rows_alone_lose_independence():
    [rows] = compare(COLLIDER, "a", "b").answers
    [joints] = compare(COLLIDER, "a", "b", parent_joints=True).answers
    assert rows["maxent"] != pytest.approx(0.2, abs=0.01)
    assert joints["maxent"] == pytest.approx(0.2)
    assert f"{rows['maxent']:.4f}" in joints.notes[0]


def test_too_many_worlds_are_sampled_and_said_so():
    def sampled(seed):
        return compare(random_network(0), "a=x", "e=x", worlds=20, seed=seed).to_json()

    assert sampled(1) == sampled(1) != sampled(2)
    assert "a sample of 20 (seed 1)" in sampled(1)["scenarios"][0]["assumptions"][0]


def test_impossible_evidence_is_named():
    with pytest.raises(Inconsistent, match="a=no, b=no, c=yes"):
        compare(COLLIDER, "a", ["a=no", "b=no", "c=yes"])


def test_a_table_gives_all_three_models():
    yes, _ = compare(parse_table(TABLE), ["play=yes", "play=no"], "sky=sun").answers
    assert [yes["sp"], yes["sp_message"]] == pytest.approx([3 / 4] * 2)
    assert yes["bayes"] == pytest.approx((4 * 4 / 6) / (4 * 4 / 6 + 2 * 2 / 4))
    assert yes.bounds[0] - 1e-9 <= yes["maxent"] <= yes.bounds[1] + 1e-9


def test_evidence_in_no_row_is_a_noisy_copy():
    [answer] = compare(parse_table(TABLE), "play=yes", ["sky=rain", "wind=yes"]).answers
    assert answer["sp"] is None
    mixture = learn(parse_table(TABLE), 2).mixture
    assert answer["sp_message"] == mixture.ask("play", {"sky": "rain", "wind": "yes"})["yes"]


def test_saved_translations_of_a_corpus_give_the_same_answer(tmp_path):
    for ending in ("sp", "rcl", "bif", "csv"):
        convert("smoke", tmp_path / f"smoke.{ending}")
    assert [
        align(tmp_path / "smoke.sp", "smoke").symbols["fire"],
        fit(tmp_path / "smoke.rcl").probability("fire | smoke"),
        infer(tmp_path / "smoke.bif", ["smoke"]).marginals["fire"]["yes"],
        infer(tmp_path / "smoke.csv", ["smoke"]).marginals["fire"]["yes"],
    ] == pytest.approx([17500 / 19600] * 4)
    assert "one first cause" in (tmp_path / "smoke.rcl").read_text(encoding="utf-8")


def test_saved_translations_of_a_network_give_the_same_answer(tmp_path):
    for ending in ("sp", "rcl", "bif", "csv"):
        convert(COLLIDER, tmp_path / f"net.{ending}", parent_joints=ending == "rcl")
    assert load_network(tmp_path / "net.bif") == COLLIDER
    assert load_corpus(tmp_path / "net.sp").cases
    assert [
        align(tmp_path / "net.sp", "c=yes").symbols["a=yes"],
        fit(tmp_path / "net.rcl").probability("a=yes | c=yes"),
        infer(tmp_path / "net.csv", ["c=yes"]).marginals["a"]["yes"],
    ] == pytest.approx([infer(COLLIDER, ["c=yes"]).marginals["a"]["yes"]] * 3)


def test_saved_translations_of_a_table_give_the_same_answer(tmp_path):
    table = parse_table(TABLE)
    for ending in ("sp", "rcl", "bif"):
        convert(table, tmp_path / f"play.{ending}")
    [answer] = compare(table, "play=yes", "sky=sun").answers
    assert [
        align(tmp_path / "play.sp", "sky=sun").symbols["play=yes"],
        fit(tmp_path / "play.rcl").probability("play=yes | sky=sun"),
        infer(tmp_path / "play.bif", ["sky=sun"]).marginals["play"]["yes"],
    ] == pytest.approx([answer["sp"], answer["maxent"], answer["bayes"]])


@pytest.mark.parametrize("name", ["telescope", "spelling", "vertebrates"])
def test_any_corpus_is_saved_as_patterns(tmp_path, name):
    convert(name, tmp_path / "out.sp")
    old = load_corpus(name)
    assert load_corpus(tmp_path / "out.sp").patterns == getattr(old, "corpus", old).patterns


def test_other_tools_knowledge_is_saved_as_rcl(tmp_path, data):
    for name in ("penguins.rpcl", "car.cl", "monkeys.rcl"):
        convert(data / "knowledge" / name, tmp_path / "out.rcl")
        assert load_knowledge(tmp_path / "out.rcl") == load_knowledge(data / "knowledge" / name)


@pytest.mark.parametrize(
    ("source", "output", "message"),
    [
        ("recursion", "a.rcl", "cycle"),
        ("misanthrope", "a.sp", "no translation"),
        ("smoke", "a", "sp"),
    ],
)
def test_a_refused_conversion_writes_nothing(spr, tmp_path, source, output, message):
    outcome = spr("convert", source, tmp_path / output)
    assert (outcome.exit_code, message in outcome.stderr) == (2, True)
    assert not list(tmp_path.iterdir())


def test_no_command_overwrites_its_input(spr, tmp_path):
    path = tmp_path / "play.csv"
    path.write_text(TABLE)
    assert spr("convert", path, path).exit_code == 2
    assert spr("compare", path, "--ask", "play", "--out", path).exit_code == 2
    assert path.read_text() == TABLE


def test_a_real_network_through_the_command(spr, data):
    asia = data / "networks" / "asia.bif"
    outcome = spr("compare", asia, "--ask", "lung", "--given", "xray", "--parent-joints", "--json")
    [answer] = json.loads(outcome.stdout)["scenarios"][0]["answers"]
    assert [answer[method] for method in METHODS] == pytest.approx([0.4887114] * 5)


def test_a_figure_from_a_sample_is_marked_in_every_view():
    sampled = compare(COLLIDER, "a", "c", worlds=3, seed=1)
    assert sampled.records()[0]["sampled"] == ["sp", "sp_specific", "sp_message"]
    assert "of the 3 sampled worlds" in str(sampled)
    assert "SP (sampled)" in sampled._repr_html_()
    assert compare(COLLIDER, "a", "c").records()[0]["sampled"] == []


def test_a_figure_from_few_rows_is_marked():
    [few] = compare(parse_table(TABLE), "play=yes", "sky=rain").records()
    assert "sp" in few["sampled"]
    assert "The evidence is in 2 of the 6 rows." in few["notes"]
    assert compare("tic-tac-toe", "x-wins", "b2=x").records()[0]["sampled"] == []


@pytest.mark.parametrize(
    "command",
    [
        "compare smoke --worlds 5",
        "compare smoke --sweep fog=1,2 --parent-joints",
        "compare smoke --ask fire --given smoke --target fire",
        "compare toothache --ask cavity --ignore catch",
        "compare tic-tac-toe --ask x-wins --seed 3",
        "convert toothache a.sp --parent-joints",
        "convert tic-tac-toe a.csv --bins 3",
    ],
)
def test_an_option_without_effect_is_refused(command, spr, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outcome = spr(*command.split())
    assert outcome.exit_code == 2
    assert "has no effect" in outcome.stderr


def test_out_spares_the_files_that_a_scenario_names(spr, tmp_path):
    corpus, scenario = tmp_path / "cases.txt", tmp_path / "mine.toml"
    corpus.write_text("fire smoke (3)\n")
    scenario.write_text('corpus = "cases.txt"\n[[questions]]\nask = "fire"\ngiven = "smoke"\n')
    assert "also an input" in spr("compare", scenario, "--out", corpus).stderr
    assert corpus.read_text() == "fire smoke (3)\n"
    with pytest.raises(InputError, match="is a scenario"):
        convert(scenario, tmp_path / "mine.rcl")


def test_states_that_look_like_formulas_survive_a_csv_file(tmp_path):
    convert(Network([Node("test", ["+", "-", "=1"], [], [0.2, 0.3, 0.5])]), tmp_path / "a.csv")
    assert infer(tmp_path / "a.csv").marginals["test"].keys() == {"+", "-", "=1"}


def test_bounds_are_left_out_where_the_evidence_would_make_them_slow():
    squares = [f"{column}{row}=x" for column in "abc" for row in "123"]
    [narrow], [wide] = (compare("tic-tac-toe", "x-wins", squares[:n]).answers for n in (1, 9))
    assert narrow.bounds
    assert wide.bounds is None
    assert any("--bounds" in note for note in wide.notes)


def test_a_number_finds_its_bin_in_a_column_with_gaps():
    table = parse_table("age,old\n?,no\n" + "".join(f"{n},{n >= 50}\n" for n in range(100)))
    assert compare(table, "old=True", "age=93").answers[0]["sp"] == pytest.approx(1)


def test_sp_counts_the_rows_in_which_a_comparison_holds():
    table = parse_table("age,old\n" + "".join(f"{n},{n >= 50}\n" for n in range(100)))
    [answer] = compare(table, "old=True", "age>=42").answers
    assert [answer[method] for method in METHODS[:3]] == pytest.approx([50 / 58] * 3)


def test_a_table_is_asked_a_formula():
    [answer] = compare(parse_table("a,b,p\nyes,yes,.1\nno,yes,.5\nno,no,.4"), "a or b").answers
    assert answer["bayes"] == pytest.approx(0.6)


def test_an_unknown_symbol_in_the_evidence_is_no_inconsistency():
    [answer] = compare("smoke", "fire", "smoke soot").answers
    assert "partial" in answer.figures["sp"].doubts
    assert answer.notes == ["Only SP answers: no pattern has 'soot'."]
