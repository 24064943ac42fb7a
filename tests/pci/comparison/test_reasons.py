"""The explanations side by side, the sentence that they give, and the marks."""

import json
from random import Random

import pytest

from pci_bridge.api.bayes import parse_table
from pci_bridge.api.compare import compare, sweep
from pci_bridge.api.convert import convert
from pci_bridge.api.knowledge import parse_knowledge
from pci_bridge.comparison.figures import METHODS
from pci_bridge.comparison.reasons import percent
from sp_reasoner.base.errors import InputError
from sp_reasoner.corpus import Corpus
from tests.oracles import listing

CALL, RADIO = "phone_alarm_call", "radio_earthquake_announcement"
DIAMOND = Corpus({"a": 100, "a b": 50, "a c": 50, "b x": 50, "c x": 50, "d x": 50})


def test_the_explanations_of_a_call(spr):
    outcome = spr("compare", "explaining-away", "--ask", "burglary", "--given", CALL, "--json")
    [answer] = json.loads(outcome.stdout)["scenarios"][0]["answers"]
    weights = {
        each["patterns"][0]: [each[method] for method in ("sp", "sp_message", "maxent", "bayes")]
        for each in answer["explanations"]
    }
    assert weights == {
        "burglary alarm": pytest.approx([0.3281, *[50 / 51] * 3], abs=1e-4),
        "earthquake alarm": pytest.approx([0.0156, *[1 / 51] * 3], abs=1e-4),
        f"alarm {CALL}": pytest.approx([0.6563, 0, 0, 0], abs=1e-4),
    }


@pytest.mark.parametrize("kind", [listing.case_list, listing.causal_links, listing.hierarchy])
def test_sp_message_and_bayes_weigh_each_explanation_alike(kind):
    for seed in range(8):
        rng = Random(seed)
        old = kind(rng)
        seen = rng.choice(rng.choice(list(listing.every_occasion(old)))[3])
        asked = rng.choice(sorted({symbol for each in old for symbol in each}))
        [answer] = compare(Corpus(old), asked, seen, bounds=False).answers
        for each in answer.explanations:
            assert each.weights["sp_message"] == pytest.approx(each.weights["bayes"], abs=1e-9), (
                seed
            )


@pytest.mark.parametrize(
    ("subject", "asked", "given", "options", "words"),
    [
        ("explaining-away", "burglary", [CALL], {}, "66% of its weight on alignments that name no"),
        (
            "explaining-away",
            "burglary",
            [CALL, RADIO],
            {"occasions": 1e5},
            "2.9% of its weight on two",
        ),
        (
            "tweety",
            "yes",
            ["bird Tweety"],
            {},
            "46% of its weight on explanations that leave the slot",
        ),
        ("bird-or-bat", "bird", ["Tweety canfly"], {}, "SP puts 80% of its weight on 'bird name"),
        ("smoke", "fire", ["smoke"], {}, "The methods agree."),
        (DIAMOND, "a", ["x"], {}, "counts an occasion twice"),
    ],
)
def test_the_sentence_names_the_largest_cause(subject, asked, given, options, words):
    result = compare(subject, asked, given, **options)
    assert words in result.answers[0].reason
    assert words in str(result)


def test_a_scenario_has_reasons_too():
    call, radio = compare("explaining-away").answers
    assert "name no cause of 'alarm'" in call.reason
    assert "4.8% of its weight on two causes at once" in radio.reason
    assert "slot 'canfly' empty" in compare("tweety").answers[0].reason


@pytest.mark.parametrize("name", ["smoke", "tweety", "explaining-away"])
def test_a_figure_is_the_sum_of_its_weights_on_what_infers(name):
    for answer in compare(name).answers:
        for method in ("sp", "sp_specific", "sp_message"):
            weights = [each.weights[method] for each in answer.explanations if each.infers]
            assert sum(weights) == pytest.approx(answer[method])


def test_the_table_is_printed_on_request_and_is_always_in_the_report():
    plain, full = (compare("tweety", "yes", "bird Tweety", explain=each) for each in (False, True))
    assert ("weights for" in str(plain), "weights for" in str(full)) == (False, True)
    for words in ("weights for", "How the patterns were read", "15000/30000", "leave the slot"):
        assert words in plain._repr_html_()


def test_the_alignment_that_is_drawn_bears_on_the_question():
    [[call], [bird], [penguin]] = (
        compare(*each).answers
        for each in [
            ("explaining-away", "burglary", CALL),
            ("tweety", "yes", "bird Tweety"),
            ("tweety", "yes", "penguin Tweety"),
        ]
    )
    assert "burglary" in call.diagrams[0].symbols
    assert "yes" in bird.diagrams[0].symbols
    assert "no" in penguin.diagrams[0].symbols


def test_smoothing_marks_no_figure():
    table = parse_table("sex,survived\n" + "f,no\nm,no\nm,no\n" * 30 + "f,yes\nm,yes\n" * 15)
    [answer] = compare(table, "survived=yes", "sex=m").records()
    assert (answer["sp"], answer["outside_bounds"]) == (pytest.approx(0.2), [])
    assert answer["lower"] <= answer["sp"] < answer["maxent"] <= answer["upper"]


def test_a_sample_of_worlds_marks_no_figure():
    [answer] = compare("toothache", "cavity", "toothache", worlds=7).records()
    assert not answer["lower"] <= answer["sp"] <= answer["upper"]
    assert answer["outside_bounds"] == []


def test_a_share_that_the_files_own_counts_rule_out_is_marked():
    corpus = Corpus(
        {"flu fever cough aches": 900, "flu fever cough chills": 900, "plague fever x": 10}
    )
    assert compare(corpus, "plague", "fever").records()[0]["outside_bounds"] == [
        "sp",
        "sp_specific",
    ]


def test_the_occasions_of_a_pattern_file_can_be_swept(spr):
    asked = {"ask": "burglary", "given": [CALL, RADIO]}
    few, many = sweep("explaining-away", "occasions", [500, 100_000], **asked).records()
    assert [few["bayes"], many["bayes"]] == [None, pytest.approx(0.029412, abs=1e-6)]
    with pytest.raises(InputError, match="no count 'calls'"):
        sweep("explaining-away", "calls", [5], **asked)


def test_a_knowledge_base_is_compared_with_the_network_that_it_draws(tmp_path):
    convert("explaining-away", tmp_path / "alarm.rcl", occasions=100_000)
    [answer] = compare(tmp_path / "alarm.rcl", "burglary", [CALL, RADIO]).answers
    assert [answer[m] for m in METHODS] == pytest.approx([0.027930] * 4 + [0.029412], abs=1e-6)


def test_conditionals_that_draw_no_network_leave_bayes_the_same_model():
    result = compare(parse_knowledge("(a | b)[0.9] (a)[0.2] (b; c)[0.5]"), "a", "b")
    assert [result.answers[0][method] for method in METHODS] == pytest.approx([0.9] * 5)
    assert "draw no network" in str(result)
    with pytest.raises(InputError, match="relational"):
        compare("misanthrope", "likes(a,b)")


@pytest.mark.parametrize(("asked", "given"), [("yes", "bird"), ("yes", "robin"), ("no", "yes")])
def test_wolffs_weights_add_up_to_his_figure_where_a_default_decides(asked, given):
    corpus = Corpus(
        {
            "bird flies yes #flies colour #colour #bird": 100,
            "bird penguin flies no #flies #penguin #bird": 10,
            "bird robin colour red #colour #robin #bird": 30,
        }
    )
    [answer] = compare(corpus, asked, given).answers
    for method in METHODS:
        weights = [each.weights[method] for each in answer.explanations if each.infers]
        assert sum(weights) == pytest.approx(answer[method]), method


def test_many_slight_alignments_that_name_no_cause_are_summed():
    causes = {f"{'virus' if n % 2 else 'germ'} x y z{n} f{n}": 10 for n in range(40)}
    corpus = Corpus(causes | {f"f{n} sweat": 10 for n in range(40)})
    [answer] = compare(corpus, "virus", "sweat").answers
    share = percent(1 - 2 * answer["sp"])
    assert f"SP puts {share} of its weight on alignments that name no cause of a" in answer.reason


@pytest.mark.parametrize(
    ("patterns", "asked", "given", "words"),
    [
        ({"a b": 80, "b c": 5}, "c", "a", "as SP specific drops any alignment that another"),
        (
            {"k0 a #a #k0": 90, "k0 k1 a x #a #k1 #k0": 50, "k1 k2 b y #b #k2 #k1": 30},
            "k2",
            "k0",
            "which SP does not form",
        ),
    ],
)
def test_the_sentence_blames_the_habit_that_is_at_work(patterns, asked, given, words):
    assert words in compare(Corpus(patterns), asked, given).answers[0].reason


def test_a_second_cause_is_drawn_where_only_it_bears_on_the_question():
    [answer] = compare("explaining-away", "burglary", [CALL, RADIO], occasions=1e5).answers
    assert {"burglary", "earthquake"} <= set(answer.diagrams[0].symbols)


def test_causes_are_counted_from_the_fewest_that_hold_all_the_evidence():
    corpus = Corpus({"a": 90, "a x": 50, "b": 80, "b y": 40, "c": 70, "c x": 7})
    [answer] = compare(corpus, "c", ["x", "y"], occasions=200).answers
    assert "Bayes puts 32% of its weight on over 2 causes at once" in answer.reason


def test_an_explanation_is_not_blamed_for_a_gap_that_stays_without_it():
    cases = {f"{'flu' if n < 8 else 'cold'} cough s{n}": 10 for n in range(12)}
    corpus = Corpus(cases | {f"flu s{n} t": 200 for n in range(8)}, cases=True)
    [answer] = compare(corpus, "flu", "cough").answers
    assert abs(answer["sp"] - answer["bayes"]) > 0.05
    assert "puts" not in answer.reason
