"""A pattern file as conditionals and as a network, against a listing of its occasions."""

from random import Random

import pytest
from attrs import evolve

from pci_bridge.api.bayes import infer
from pci_bridge.api.compare import compare
from pci_bridge.api.convert import convert
from pci_bridge.api.maxent import fit
from pci_bridge.api.patterns import as_knowledge, as_network, why_consistent
from pci_bridge.comparison.translation import corpus as translation
from pci_bridge.comparison.translation import linked
from sp_reasoner.base.errors import Inconsistent, InputError, TooLarge
from sp_reasoner.corpus import Corpus
from tests.oracles import listing
from tests.oracles.worlds import diamonds, every_world, most_entropic, probability

KINDS = [listing.case_list, listing.causal_links, listing.decision_tree, listing.hierarchy]
SEEDS = 8


@pytest.fixture(params=[0, 10**6], ids=["merged", "plain"])
def either_way(request, monkeypatch):
    monkeypatch.setattr(linked, "_FEW_HEADS", request.param)
    monkeypatch.setattr(translation, "_FEW_JOINS", request.param)


def generated(kind, seed, meeting):
    """A corpus, its worlds, and a question whose evidence is in one of them."""
    rng = Random(seed)
    corpus = Corpus(kind(rng), unordered=kind is diamonds and seed % 3 == 1, cases=seed % 8 == 7)
    corpus = evolve(corpus, occasions=2 * corpus.total_frequency if meeting else None)
    worlds = every_world(corpus)
    symbols = sorted(each for each in corpus.holding if not each.startswith("#"))
    world = rng.choice([each for _, each in worlds if each])
    held = [each for each in symbols if each in world]
    return corpus, worlds, rng.choice(symbols), rng.sample(held, min(len(held), rng.randint(1, 2)))


@pytest.mark.parametrize("meeting", [False, True])
@pytest.mark.parametrize("kind", [*KINDS, diamonds])
def test_each_column_is_that_of_the_listed_worlds(kind, meeting, either_way):
    for seed in range(SEEDS - (kind is listing.decision_tree and meeting)):
        corpus, worlds, asked, seen = generated(kind, seed, meeting)
        [answer] = compare(corpus, asked, seen, bounds=False).answers
        assert answer["bayes"] == pytest.approx(probability(worlds, asked, seen), abs=1e-9), seed
        expected = probability(most_entropic(corpus, worlds), asked, seen)
        assert answer["maxent"] == pytest.approx(expected, abs=1e-7), seed
        for method in "maxent", "bayes":
            weights = [(each.weights[method], each.infers) for each in answer.explanations]
            unlisted = 1 - sum(weight for weight, _ in weights)
            inferring = sum(weight for weight, infers in weights if infers)
            assert inferring - 1e-9 <= answer[method] <= inferring + unlisted + 1e-9, seed
            assert abs(unlisted) < 1e-9 or (unlisted > 0 and len(worlds) > 8), seed


@pytest.mark.parametrize("kind", KINDS)
def test_evidence_keeps_its_order(kind, either_way):
    for seed in range(SEEDS):
        rng = Random(seed)
        old = kind(rng)
        occasions = list(listing.every_occasion(old))
        row = rng.choice(occasions)[3]
        places = sorted(rng.sample(range(len(row)), min(len(row), 3)))
        pieces = [[row[at] for at in places]]
        if kind in (listing.causal_links, listing.hierarchy):  # their rows have no one order
            pieces = [[each] for each in pieces[0]]
        asked = rng.choice(sorted({symbol for each in old for symbol in each}))
        [answer] = compare(Corpus(old), asked, map(" ".join, pieces), bounds=False).answers
        expected = listing.posterior(occasions, pieces).get(asked, 0)
        assert [answer["maxent"], answer["bayes"]] == pytest.approx([expected] * 2, abs=1e-8), seed


def test_order_is_followed_where_decisions_lead_to_one_place(either_way):
    rows = "S a", "a yes b", "a no b", "b yes c", "b no c", "c yes good", "c no bad"
    corpus = Corpus(dict(zip(rows, [100, 30, 70, 60, 40, 90, 10], strict=True)))
    twice = 0.7 * 0.4
    [repeated], [turned] = (compare(corpus, "bad", each).answers for each in ("no no", "yes no"))
    bad = 0.1 * (1 - 0.3 * 0.6)
    assert repeated["bayes"] == pytest.approx(bad / (bad + 0.9 * twice))
    bad = 0.1 * (1 - twice)
    assert turned["bayes"] == pytest.approx(bad / (bad + 0.9 * 0.3 * 0.4))


def test_a_pattern_with_the_evidence_the_other_way_round_does_not_hold_it():
    [answer] = compare(Corpus(["x dog bites man", "y man bites dog"]), "x", "dog man").answers
    assert [answer["sp_message"], answer["maxent"], answer["bayes"]] == [1, 1, 1]


@pytest.mark.parametrize("meeting", [False, True])
@pytest.mark.parametrize("kind", [*KINDS, diamonds])
def test_saved_files_and_single_commands_give_the_same_answers(kind, meeting, either_way, tmp_path):
    for seed in range(SEEDS // 4):
        corpus, worlds, asked, seen = generated(kind, seed, meeting)
        query = f"{asked} | {', '.join(seen)}"
        for ending in "rcl", "bif", "csv":
            convert(corpus, tmp_path / f"saved.{ending}")
        networks = tmp_path / "saved.bif", as_network(corpus, [query])
        found = [infer(each, (), [query]).answers[0].probability for each in networks]
        observed = dict.fromkeys(seen, "yes")
        found.append(infer(tmp_path / "saved.csv", observed).marginals[asked]["yes"])
        assert found == pytest.approx([probability(worlds, asked, seen)] * 3, abs=1e-9)
        bases = tmp_path / "saved.rcl", as_knowledge(corpus, [query]).model
        expected = probability(most_entropic(corpus, worlds), asked, seen)
        assert [fit(e).probability(query) for e in bases] == pytest.approx([expected] * 2, abs=1e-7)


@pytest.mark.parametrize("kind", [*KINDS, diamonds])
def test_what_a_question_leaves_out_changes_no_bound(kind, monkeypatch):
    for seed in range(SEEDS // 4):
        corpus, _, asked, seen = generated(kind, seed, meeting=seed % 2)
        query = f"{asked} | {', '.join(seen)}"
        whole = fit(as_knowledge(corpus).model).bounds(query)
        monkeypatch.setattr(linked, "_FEW_HEADS", 0)
        assert fit(as_knowledge(corpus, [query]).model).bounds(query) == pytest.approx(
            whole, abs=1e-6
        )


CALL, RADIO = "phone_alarm_call", "radio_earthquake_announcement"


@pytest.mark.parametrize(
    ("name", "asked", "given", "expected", "meeting"),
    [
        ("smoke", "fire", ["smoke"], 0.892857, None),
        ("explaining-away", "burglary", [CALL], 0.980392, [0.980555, 0.980584]),
        ("explaining-away", "burglary", [CALL, RADIO], 0, [0.027930, 0.029412]),
        ("explaining-away", CALL, ["burglary"], 0.960784, [0.960784] * 2),
        ("tweety", "yes", ["bird Tweety"], 0.523333, None),
        ("tweety", "yes", ["penguin", "Tweety"], 0, None),
        ("vertebrates", "cat", ["flesh_eating"], 0.428571, None),
        ("vertebrates", "warm", ["purrs"], 1, None),
        ("vertebrates", "cat", ["warm", "purrs"], 1, None),
        ("vertebrates", "mammal", ["warm"], 0.426112, None),
        ("bird-or-bat", "bird", ["Tweety canfly"], 0.666667, None),
        ("car-faults", "18", ["Start no no yes"], 0.666667, None),
        ("diagnosis", "pneumonia", ["fever"], 0.2, [0.201872] * 2),
        ("diagnosis", "pneumonia", ["fever", "cough"], 1, [0.965714] * 2),
    ],
)
def test_the_bundled_corpora(name, asked, given, expected, meeting):
    unordered = name == "diagnosis"
    [answer] = compare(name, asked, given, unordered=unordered).answers
    found = [answer[method] for method in ("sp_message", "maxent", "bayes")]
    assert found == pytest.approx([expected] * 3, abs=1e-6)
    assert "outside_bounds" not in answer.figures["sp_message"].doubts
    if meeting:
        [answer] = compare(name, asked, given, unordered=unordered, occasions=100_000).answers
        assert [answer["maxent"], answer["bayes"]] == pytest.approx(meeting, abs=1e-6)


CHAIN = Corpus({"virus fever": 90, "fever sweating": 80, "exercise sweating": 20})
NEST = Corpus(
    {
        "mammal kind #kind birth #birth #mammal": 1000,
        "mammal kind dog #kind birth live #birth #mammal": 600,
        "mammal kind platypus #kind birth eggs #birth #mammal": 10,
        "mammal kind cat #kind birth live #birth #mammal": 390,
    }
)
DEFAULT = Corpus(
    {
        "animal flies #flies #animal": 400,
        "animal bird flies yes #flies #bird #animal": 100,
        "bird penguin flies no #flies #penguin #bird": 10,
        "bird swallow forked #swallow #bird": 30,
    }
)


@pytest.mark.parametrize(
    ("corpus", "asked", "given", "expected"),
    [
        (CHAIN, "virus", "sweating", 0.8),
        (NEST, "live", "mammal", 0.99),
        (DEFAULT, "yes", "bird", 0.9),
    ],
)
def test_chains_and_slots(corpus, asked, given, expected):
    [answer] = compare(corpus, asked, given).answers
    assert [answer[m] for m in ("sp_message", "maxent", "bayes")] == pytest.approx([expected] * 3)
    assert not answer.figures["sp_message"].doubts


def test_as_cases_nothing_chains():
    [answer] = compare(CHAIN, "virus", "sweating", cases=True).answers
    assert [each.value for each in answer.figures.values()] == [0] * 5


@pytest.mark.parametrize(
    ("patterns", "given", "words"),
    [
        (["a b", "b c", "c a", "a d"], "d", "is part of a cycle"),
        (["S N #N likes N #N #S", "N 0 a #N", "N 1 d #N"], "d", "'S N #N likes N #N #S' can come"),
        (["S N #N a d #S", "N 0 a #N"], "a a", "repeats a symbol"),
        (["S Num ; N #N #S", "N a d #N", "N b e #N", "Num PL ; a"], "d", "cuts across others"),
    ],
)
def test_what_variables_cannot_say_is_left_to_sp(patterns, given, words):
    [answer] = compare(Corpus(patterns), "a", given).answers
    assert answer["sp_message"] > 0
    assert (answer["maxent"], answer["bayes"]) == (None, None)
    assert words in answer.figures["bayes"].note


def test_a_cycle_elsewhere_changes_nothing():
    corpus = Corpus([*CHAIN.patterns, "x y", "y x"])
    assert compare(corpus, "virus", "sweating").answers[0]["maxent"] == pytest.approx(0.8)


def test_evidence_that_needs_two_causes_says_so():
    [answer] = compare(CHAIN, "sweating", ["virus", "exercise"]).answers
    assert answer["bayes"] is None
    assert "--occasions" in answer.figures["bayes"].note
    [answer] = compare(CHAIN, "sweating", ["virus", "exercise"], occasions=1000).answers
    assert answer["bayes"] == pytest.approx(1)
    with pytest.raises(Inconsistent, match="impossible evidence"):
        compare(NEST, "live", ["cat", "platypus"])


def test_a_saved_knowledge_base_has_its_counts_and_can_be_edited(tmp_path):
    convert("explaining-away", saved := tmp_path / "alarm.rcl")
    text = saved.read_text(encoding="utf-8")
    assert f"({CALL} | alarm)[980/1020]  # alarm {CALL}\n  ({CALL} | !alarm)[0]\n" in text
    saved.write_text(text.replace("980/1020", "1/2").replace("60/1100", "0.3"), encoding="utf-8")
    assert fit(saved).probability(f"{CALL} | burglary") == pytest.approx(0.5)


@pytest.mark.parametrize("occasions", ["0", "-5", "nan", "999"])
def test_too_few_occasions_are_refused(spr, occasions):
    outcome = spr("compare", "explaining-away", "--ask", "alarm", "--occasions", occasions)
    assert (outcome.exit_code, "occasions" in outcome.stderr) == (2, True)


def test_a_file_of_very_many_symbols_is_asked_with_a_query_or_saved(monkeypatch, tmp_path):
    corpus = Corpus({"virus fever": 90, "fever sweat": 80, "sport sweat": 20})
    monkeypatch.setattr(translation, "MOST_SYMBOLS", 4)
    assert fit(corpus).probability("virus | sweat") == pytest.approx(0.8)
    monkeypatch.setattr(translation, "MOST_SYMBOLS", 3)
    for translate in as_knowledge, as_network:
        with pytest.raises(TooLarge, match="all 4 symbols"):
            translate(corpus)
        with pytest.raises(InputError, match="did you mean 'virus'"):
            translate(corpus, ["viros | sweat"])
    convert(corpus, saved := tmp_path / "saved.rcl")
    for each in saved, as_knowledge(corpus, ["virus | sweat"]).model:
        assert fit(each).probability("virus | sweat") == pytest.approx(0.8)


def test_a_pattern_file_is_consistent_if_it_can_be_read():
    assert "cannot clash" in why_consistent("explaining-away", occasions=5000)[-1]
    assert why_consistent("misanthrope") == ()
    with pytest.raises(InputError, match="starts more often"):
        why_consistent("explaining-away", occasions=5)
    with pytest.raises(InputError, match="cycle"):
        why_consistent(Corpus({"a b": 1, "b a": 1}))


def test_a_chain_of_only_causes_needs_no_variables_for_its_explanations():
    links = {f"{c}{n} x {c}{n + 1}": 100 - n for c in "ab" for n in range(40)}
    corpus = Corpus(links | {"a40 sign": 5, "b40 sign": 15})
    result = compare(corpus, "a0", "sign")
    assert len(result.scenarios[0].conditionals) < 15
    weights = [each.weights["bayes"] for each in result.answers[0].explanations]
    assert sorted(filter(None, weights)) == pytest.approx([0.25, 0.75])
