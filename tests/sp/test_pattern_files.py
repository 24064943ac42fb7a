"""Pattern files of the kinds that users write, with the answers that their counts give."""

import json
import pickle
from pathlib import Path

import pytest
from pytest import approx  # noqa: PT013

from sp_reasoner import InputError, align, parse_corpus
from sp_reasoner.formats.patterns import write_patterns

CASES = Path(__file__).parents[1] / "cases" / "patterns"
BIRDS = """
animal bird canfly yes #canfly #bird #animal (100)
bird penguin canfly no #canfly #penguin #bird (10)
bird robin breast red #breast #robin #bird (20)
"""


@pytest.mark.parametrize(
    ("corpus", "new", "expected"),
    [
        (CASES / "flu.sp", ["fever"], {"plague": 10 / 1810}),
        (CASES / "plants.sp", ["hairy yellow"], {"buttercup": 0.5, "photosynthesises": 1}),
        (CASES / "taxonomy.sp", ["barks"], {"dog": 1, "mammal": 1, "warm": 1}),
        (CASES / "taxonomy_plus_recursive.sp", ["Rex barks"], {"dog": 1, "warm": 1}),
        (CASES / "tweety_names25.sp", ["Tweety feathers"], {"yes": 15700 / 30000}),
        (CASES / "tweety_unrelated.sp", ["bird Tweety"], {"yes": 15700 / 30000}),
        (CASES / "chain2.sp", ["sweating"], {"virus": 0.8}),
        (CASES / "nest.sp", ["mammal"], {"live": 0.99}),
        ("smoke", ["smoke"], {"fire": 17500 / 19600}),
        ("explaining-away", ["phone_alarm_call"], {"burglary": 1000 / 1020}),
        ("explaining-away", ["phone_alarm_call", "radio_earthquake_announcement"], {"burglary": 0}),
        ("explaining-away", ["burglary"], {"phone_alarm_call": 980 / 1020}),
        ("tweety", ["penguin Tweety"], {"yes": 0, "no": 1}),
        ("vertebrates", ["flesh_eating"], {"cat": 600 / 1400}),
        ("vertebrates", ["purrs"], {"mammal": 1, "warm": 1, "backbone": 1}),
        ("vertebrates", ["warm"], {"mammal": 29700 / 69700}),
        ("bird-or-bat", ["Tweety canfly"], {"bird": 2 / 3}),
        ("car-faults", ["Start no no yes"], {"18": 2 / 3}),
        ("agreement", ["the dogs"], {"PL": 1, "bark": 0.5, "barks": 0}),
    ],
)
def test_probabilities_follow_the_counts(corpus, new, expected):
    result = align(corpus, *new, coding="message")
    assert {each: result.symbols.get(each, 0) for each in expected} == approx(expected)
    assert (result.complete, result.unexplained) == (True, ())


def test_bags_hang_from_any_pattern_that_holds_their_head():
    found = align(CASES / "malaria.sp", "chills sweating aches", unordered=True).symbols
    assert (found["malaria"], "cold" in found, "tb" in found) == (1, False, False)
    assert align("diagnosis", "fever", unordered=True).symbols["pneumonia"] == approx(0.2)
    assert align("diagnosis", "fever cough", unordered=True).symbols["pneumonia"] == 1
    arson = align("arson-unordered", "accused petrol smoke the-barn", unordered=True)
    assert (arson.starts, arson.symbols["destroy"], arson.unexplained) == (1, 1, ("accused",))


def test_a_deep_class_is_reached_from_the_top_and_has_no_tree():
    best = align(CASES / "taxo50_0.sp", "description v3_8 v4_0 v5_0 #description").best
    assert (len(best.labels), best.labels[0][:3], best.labels[-1][:7]) == (7, "k0 ", "k13 k15")
    assert "tree" not in best.details
    assert "tree" not in align(CASES / "taxonomy.sp", "Rex barks").best.details


def test_of_equal_routes_the_one_in_the_order_of_new_comes_first():
    assert align(CASES / "route_small.sp", "A D").best.projection == ("A", "B", "C", "D")


def test_rows_cut_across_a_parse():
    kittens = align(CASES / "kittens.sp", "t w o k i t t e n s p l a y")
    assert ("Num PL ; Np Vp" in kittens.best.labels, len(kittens.alignments)) == (True, 1)
    sentence = "councilmen refused demonstrators because they feared"
    assert "peaceloving they fear" in align(CASES / "winograd.sp", sentence).best.labels
    told = align("agreement", "PL the")
    assert (told.starts, told.symbols["dogs"]) == (1, approx(250 / 400))


def test_an_ambiguous_sentence_has_both_parses():
    result = align(CASES / "fruit.sp", "fruit flies like a banana")
    assert [each.details["tree"] for each in result.alignments] == [
        "(S (N fruit) (V flies) (ADP (ADV like) (NP (D a) (N banana))))",
        "(S (NP (A fruit) (N flies)) (V like) (NP (D a) (N banana)))",
    ]


def test_a_pruned_search_of_nested_patterns_takes_the_charts_parses():
    old, sentence = parse_corpus("S 1 S #S and S #S #S\nS 2 x #S (3)"), " and ".join("x" * 14)
    narrow, wide = align(old, sentence, beam=1), align(old, sentence)
    assert (narrow.complete, wide.complete, narrow.unexplained) == (False, True, ())
    assert narrow.best.code_bits == approx(wide.best.code_bits)
    assert "only a few parses" in str(narrow)


@pytest.mark.parametrize("length", [10, 11, 40])
def test_the_length_of_new_does_not_change_what_it_means(length):
    shared = " ".join(f"a{n}" for n in range(length))
    old = {
        f"bird name #name canfly {shared} #bird": 80,
        f"bat name #name canfly {shared} fur #bat": 20,
        "name 0 Tweety #name": 1,
    }
    assert align(old, f"Tweety canfly {shared}").symbols["fur"] == approx(0.2)


def test_a_value_is_reported_with_how_often_its_slot_is_empty():
    result = align("tweety", "bird Tweety", coding="message")
    expected = {"slot": "canfly", "empty": approx(139 / 300), "among_filled": approx(157 / 161)}
    assert result.slots["yes"] == expected
    assert "0.9752" in str(result)
    assert align(CASES / "plants.sp", "hairy").slots.keys().isdisjoint({"edible", "poisonous"})


def test_a_value_after_its_slot_is_in_that_slot():
    old = {
        "pet flies #flies swims #swims #pet": 10,
        "pet duck flies yes #flies swims yes #swims #duck #pet": 1,
        "pet fish flies no #flies swims yes #swims #fish #pet": 3,
    }
    assert align(old, "flies yes #flies").symbols["duck"] == 1
    assert align(old, "swims yes").symbols["duck"] == approx(0.25)


def test_a_subclass_overrules_the_value_of_its_class():
    old = parse_corpus(BIRDS)
    assert "yes" not in align(old, "penguin").symbols
    assert align(old, "robin").symbols["yes"] == 1
    assert align(old, "bird").symbols["yes"] == approx(0.9)
    flier = align(old, "yes")
    assert (flier.symbols["robin"], "penguin" in flier.symbols) == (approx(2 / 9), False)
    assert "is a default" in flier.notes[0]


def test_a_slot_that_a_subclass_repeats_or_fills_is_filled_once():
    old = {
        "pet name #name sound #sound #pet": 100,
        "pet dog name #name sound barks #sound #dog #pet": 50,
        "pet lassie name Lassie #name #lassie #pet": 10,
        "name Rex #name": 45,
    }
    assert align(old, "pet").symbols["Rex"] == approx(0.45)
    assert "Rex" not in align(old, "lassie").symbols
    assert align(old, "dog").symbols["Rex"] == approx(0.5)


def test_a_head_alone_gives_the_total_for_its_links():
    old = {"flu": 100, "flu fever": 80, "flu cough": 60, "cold": 400, "cold cough": 40}
    assert align(old, "cough").symbols == approx(
        {"cough": 1, "flu": 0.6, "cold": 0.4, "fever": 0.48}
    )


@pytest.mark.parametrize(
    ("corpus", "new", "said"),
    [
        (
            "vertebrates",
            "purrs barks",
            ["'barks' is left over", "[carnivore dog", "one case under"],
        ),
        ("vertebrates", "purrs scaly", ["is already the one case under 'vertebrate'"]),
        (CASES / "plants.sp", "yellow hairy", ["not in New's order", "separate arguments"]),
        (CASES / "flu.sp", "fever rash", ["No pattern holds 'rash'"]),
        (CASES / "malaria.sp", "sweating chills", ["all of New in its order", "2 that start"]),
        ("diagnosis", "fever", ["[infection fever fatigue] cannot join", "--unordered"]),
        ("agreement", "the dogs barks", ["[Num SNG ; Ns Vs] cannot join"]),
        ({"a b": 1, "a c": 1, "b d": 1, "c d": 1}, "d", ["in two ways"]),
        (CASES / "taxonomy.sp", "barks", ["1 frame", "2 cases"]),
    ],
)
def test_the_output_says_why(corpus, new, said):
    notes = " ".join(align(corpus, new, coding="message").notes)
    assert [each for each in said if each not in notes] == []


def test_the_papers_files_declare_sp61_and_say_how_to_get_probabilities(spr):
    assert align("vertebrates", "purrs").coding == "sp61"
    assert "--coding message" in spr("align", "vertebrates", "purrs").stdout
    assert (
        json.loads(spr("align", CASES / "flu.sp", "fever", "--json").stdout)["coding"] == "message"
    )


def test_cases_do_not_chain(spr):
    found = json.loads(spr("align", CASES / "chain2.sp", "sweating", "--cases", "--json").stdout)
    assert found["symbols"] == approx({"sweating": 1, "fever": 0.8, "exercise": 0.2})
    assert align(CASES / "chain2.sp", "sweating", max_rows=1).symbols == found["symbols"]


def test_a_limit_on_rows_that_binds_is_not_a_complete_answer():
    old = {"a b": 1, "b c": 1, "c x": 1, "d x": 3}
    limited = align(old, "x", max_rows=2)
    assert (limited.complete, limited.symbols) == (False, {"x": 1, "d": 1})
    assert align(old, "x", max_rows=3).symbols["d"] == approx(0.75)


def test_directives_set_the_reading_and_are_written_back():
    text = '//: {"unordered": true, "occasions": 100}\ndie one (1) //: {"role": "case"}\n'
    old = parse_corpus(text + 'die two (3) //: {"role": "case"}\nroll die again (4)')
    assert align(old, "two").symbols == {"two": 1, "again": 1, "die": 1, "roll": 1}
    assert parse_corpus(write_patterns(old)) == pickle.loads(pickle.dumps(old)) == old


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('//: {"codng": "sp61"}', "1:5: 'codng' .* did you mean 'coding'"),
        ('//:{"coding": "sp71"}', '"message" or "sp61"'),
        ('//: {"occasions": 0}', "above 0"),
        ('a b //: {"cases": true}', "after a pattern it takes"),
    ],
)
def test_a_bad_directive_is_located(line, message):
    with pytest.raises(InputError, match=message):
        parse_corpus(f"{line}\na b")


def test_a_default_keeps_its_place_in_the_order():
    old = {
        "bird flies yes #flies colour #colour #bird": 100,
        "bird penguin flies no #flies #penguin #bird": 10,
        "bird robin colour red #colour #robin #bird": 30,
    }
    assert align(old, "flies yes colour red").symbols["robin"] == 1
    assert "[any other bird] has it by default" in " ".join(align(old, "penguin", "yes").notes)


@pytest.mark.parametrize(
    "text",
    [
        "< bird > (100)\n< bird < robin red > > (30)",
        "bird #bird (100)\nbird robin red #robin #bird (30)",
        "bird colour #colour #bird (100)\nbird robin colour red #colour #bird (30)\n"
        "bird sparrow colour #colour #bird (60)",
        'bird feathers #bird (100) //: {"role": "frame"}\nbird robin red #robin #bird (30)',
    ],
)
def test_the_frame_gives_the_total(text):
    result = align(parse_corpus(text), "bird")
    assert (result.symbols["red"], "inherits" in result.notes[0]) == (approx(0.3), True)


def test_a_general_pattern_that_is_no_frame_is_named():
    old = {"bird feathers #bird": 100, "bird robin red #robin #bird": 30}
    assert "[bird feathers #bird] is read as a rival" in align(old, "robin").notes[1]


def test_a_frame_in_a_cycle_can_start():
    assert align({"list item list": 3, "list": 1}, "item").best.projection == (
        "list",
        "item",
        "list",
    )


def test_the_order_of_the_pieces_changes_nothing():
    old = {"n0 n2 n1": 100, "n0": 100, "n2 n3 n5 n4": 5, "n1 b n4 n3": 20, "n1": 20}
    assert align(old, "n2", "n4", "n1", "n5").symbols == align(old, "n5", "n1", "n4", "n2").symbols


def test_what_two_causes_bring_is_there_once():
    old = {"rain": 100, "rain wet": 90, "sprinkler wet": 30, "wet slip": 60}
    assert align(old, "rain", "sprinkler").symbols["slip"] == approx(0.5)
    assert align(old, "rain", "sprinkler", "slip").symbols["wet"] == 1
    diamond = {"a": 10, "a b": 5, "a c": 5, "b d": 5, "c d": 5, "d e": 4}
    assert align(diamond, "a").symbols["e"] == approx(0.75 * 0.4)


def test_a_grammar_of_letters_takes_them_run_together():
    old = parse_corpus("S -> 'j' 'o' V\nV -> 'r' 'a' 'n'", format="grammar")
    assert align(old, "jo ran").best.details["tree"] == "(S j o (V r a n))"


def test_a_tables_name_may_be_typed_with_its_spaces():
    old = {"p1 blood␣pressure=high ill=yes": 3, "p2 blood␣pressure=low ill=no": 1}
    assert align(old, "blood pressure=high").symbols["ill=yes"] == 1
