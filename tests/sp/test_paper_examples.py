"""Wolff's examples, through the real search with its defaults."""

import pytest

from sp_reasoner.api import align
from sp_reasoner.readings.costs import Costs

CALL, RADIO = "phone_alarm_call", "radio_earthquake_announcement"
FLESH_EATER = "description name Tibs #name flesh_eating #description"
ANALOGY = "A small circle inside large triangle ; B large circle above small triangle #"


def relatives(result):
    return [each.relative for each in result.reference]


def projection(ranked):
    return " ".join(ranked.projection)


def test_a_sentence_and_its_code_give_the_same_parse():
    parse = align("john-runs", "j o h n r u n s").best
    assert projection(parse) == "S N 0 j o h n #N V 1 r u n s #V #S"
    assert parse.code == ("S", "0", "1", "#S")
    assert align("john-runs", parse.code).best.projection == parse.projection


def test_smoke_gives_tables_4_and_5():
    result = align("smoke", "smoke")
    absolutes = [0.08718, 0.06103, 0.01744, 0.00436, 0.00087]
    assert [each.absolute for each in result.alignments] == pytest.approx(absolutes, abs=5e-6)
    assert relatives(result) == pytest.approx(
        [0.51020, 0.35714, 0.10204, 0.02551, 0.00510], abs=5e-6
    )
    assert list(result.symbols.items()) == [
        (symbol, pytest.approx(probability, abs=5e-6))
        for symbol, probability in [
            ("smoke", 1),
            ("fire", 0.89286),
            ("tobacco", 0.51020),
            ("heating", 0.35714),
            ("fog", 0.10204),
            ("dangerous", 0.02551),
            ("stage", 0.00510),
        ]
    ]
    assert result.patterns["tobacco fire smoke"] == pytest.approx(0.51020, abs=5e-6)
    assert result.complete


def test_smoke_gives_the_costs_of_tables_2_and_3():
    result = align("smoke", "smoke")
    costs = Costs(result.corpus, result.new)
    encodings = [2.93, 7.84, 4.03, 3.52, 5.84, 10.16, 4.52, 6.26]
    assert list(map(costs.pattern_bits, result.corpus.patterns)) == pytest.approx(
        encodings, abs=0.005
    )
    symbols = ["smoke", "black", "rain", "cream", "fire", "lightning"]
    minimums = [2.55, 2.93, 2.93, 6.26, 2.71, 4.52]
    assert list(map(costs.symbol_bits, symbols)) == pytest.approx(minimums, abs=0.005)


@pytest.mark.parametrize("coding", ["sp61", "message"])
def test_a_misspelling_retrieves_its_word(coding):
    assert align("spelling", "c m p u x t a r", coding=coding).best.labels == ["computer"]


def test_a_purring_animal_inherits_from_every_class_above_cat():
    result = align("vertebrates", "description name Tibs #name purrs #description")
    assert result.best.projection[:4] == ("vertebrate", "mammal", "carnivore", "cat")
    assert (len(result.best.labels), relatives(result)) == (4, [1])
    assert result.unexplained == ("Tibs",)


def test_a_flesh_eater_may_be_a_dog_or_a_cat():
    result = align("vertebrates", FLESH_EATER)
    assert relatives(result) == pytest.approx([0.9323, 0.0489, 0.0189], abs=5e-5)
    assert [each.projection[3] for each in result.reference] == ["description", "dog", "cat"]


def test_deduction_and_abduction():
    deduction = align("bird-or-bat", "bird Tweety")
    assert (relatives(deduction), deduction.symbols["canfly"]) == ([1], 1)
    abduction = align("bird-or-bat", "Tweety canfly").symbols
    assert (abduction["bird"], abduction["bat"], abduction["name"]) == pytest.approx((0.8, 0.2, 1))


def test_a_decision_network_is_followed_to_its_advice():
    result = align("car-faults", "Start no no yes no")
    assert (result.best.projection[-1], relatives(result)) == ("18", [1])
    result = align("car-faults", "Start no no yes")
    assert relatives(result) == pytest.approx([0.7821, 0.1321, 0.0857], abs=5e-5)
    assert [each.projection[-1] for each in result.reference] == ["8", "17", "18"]


def test_rules_chain_from_petrol_to_the_barn():
    result = align("arson", "accused petrol smoke the-barn")
    expected = "1 2 3 destroy 4 fire 5 matches 6 petrol 7 8 smoke 9 10 the-barn 11"
    assert projection(result.best) == expected
    assert (len(result.best.labels), len(result.reference)) == (5, 8)
    assert result.best.relative == pytest.approx(0.9347, abs=5e-5)


def test_birds_fly_by_default_but_penguins_do_not():
    bird = align("tweety", "bird Tweety")
    assert relatives(bird) == pytest.approx([0.7636, 0.2094, 0.0172, 0.0098], abs=5e-5)
    penguin = align("tweety-told", "penguin Tweety")
    assert (len(penguin.reference), penguin.symbols["no"]) == (2, pytest.approx(1))
    assert "yes" not in penguin.symbols


def test_the_analogy_picks_item_e():
    assert align("analogy", ANALOGY).best.code[0] == "C2"


def test_a_call_suggests_a_burglary():
    result = align("explaining-away", CALL)
    assert [each.cd for each in result.alignments] == pytest.approx(
        [19.91, 18.91, 14.52], abs=0.005
    )
    assert relatives(result) == pytest.approx([0.6563, 0.3281, 0.0156], abs=6e-5)
    table = {CALL: 1, "alarm": 1, "burglary": 0.3281, "earthquake": 0.0156}
    assert result.symbols == pytest.approx(table, abs=5e-5)


@pytest.mark.parametrize(
    "new", [[f"{CALL} {RADIO}"], [f"{RADIO} {CALL}"], [CALL, RADIO], [RADIO, CALL]]
)
def test_the_radio_explains_the_call_away(new):
    result = align("explaining-away", *new)
    differences = [74.64, 54.72, 19.92, 18.92, 14.52]
    assert [each.cd for each in result.alignments] == pytest.approx(differences, abs=0.005)
    assert [each.relative for each in result.alignments] == [1, None, None, None, None]
    assert result.best.absolute == pytest.approx(1.1052e-4, abs=5e-9)
    assert result.complete


@pytest.mark.parametrize("combine", [["2+4", "1+burglary"], [[4, 2], ["burglary", 1]]])
def test_rival_explanations_side_by_side(combine):
    result = align("explaining-away", CALL, RADIO, combine=combine)
    assert [each.cd for each in result.reference] == pytest.approx([74.64, 73.64, 72.57], abs=0.005)
    assert relatives(result) == pytest.approx([0.5747, 0.2881, 0.1372], abs=0.001)


@pytest.mark.parametrize(
    ("corpus", "new", "symbol", "probability"),
    [
        ("smoke", "smoke", "fire", 17500 / 19600),
        ("explaining-away", CALL, "burglary", 1000 / 1020),
        ("car-faults", "Start no no yes", "18", 2 / 3),
        ("vertebrates", FLESH_EATER, "dog", 4 / 7),
        ("tweety", "bird Tweety", "yes", 15700 / 30000),
    ],
)
def test_the_message_coding_tracks_the_frequencies(corpus, new, symbol, probability):
    assert align(corpus, new, coding="message").symbols[symbol] == pytest.approx(probability)


def test_specific_probabilities_favour_any_row_that_fits():
    assert align("arson", "accused petrol smoke the-barn").symbols_specific[
        "rain"
    ] == pytest.approx(1)


def test_one_pattern_appears_in_several_rows():
    best = align("recursion", "the very very very old dog barks").best
    assert best.labels.count("A a1 very A #A #A") == 3
    assert best.alignment.unexplained == ()


def test_an_ambiguous_sentence_has_two_parses():
    result = align("ambiguity", "fruit flies like a banana")
    assert [each.code[1] for each in result.reference] == ["s1", "s2"]


def test_agreement_patterns_cut_across_a_parse():
    assert "Num PL ; Np Vp" in align("agreement", "the dogs bark").patterns
    assert "Num SNG ; Ns Vs" in align("agreement", "the dog barks").patterns
    clash = align("agreement", "the dog bark")
    assert not clash.symbols.keys() & {"SNG", "PL"}


def test_the_bracket_style_parses_alike():
    best = align("brackets", "j o h n r u n s").best
    assert projection(best) == "< S < N 0 j o h n > < V 1 r u n s > >"
