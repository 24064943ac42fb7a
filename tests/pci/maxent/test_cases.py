"""Small knowledge bases that each stand for a kind of input, with their right results."""

import json
import re
from pathlib import Path
from random import Random

import pytest

from pci_bridge.api.knowledge import load_knowledge, parse_knowledge
from pci_bridge.api.maxent import ask, fit
from pci_bridge.formats.rcl_writer import write_knowledge
from pci_bridge.maxent import solver
from pci_bridge.maxent.backends.lifted import annealing
from pci_bridge.maxent.backends.sampling import chains
from sp_reasoner.base.errors import Inconsistent, InputError, NotConverged, TooLarge
from tests.oracles.relational import random_crowd

CASES = Path(__file__).parents[2] / "cases" / "knowledge"
STORED = CASES.with_name("stored")


@pytest.fixture
def answers(spr):
    def run(name, *options):
        outcome = spr("maxent", CASES / name, *options, "--json")
        assert outcome.exit_code == 0, outcome.output
        return json.loads(outcome.stdout)["answers"]

    return run


def test_if_and_only_if_binds_loosest_and_xor_is_read(answers):
    assert answers("iff.pcl", "-q", "c | !a")[0]["probability"] == 1
    assert answers("xor.pcl", "-q", "a | !b")[0]["probability"] == pytest.approx(0.8)


@pytest.mark.parametrize(
    ("text", "bracketed"),
    [
        ("a <=> b => c <=> d", "a <=> ((b => c) <=> d)"),
        ("a => b => c <=> d", "(a => (b => c)) <=> d"),
        ("a || b ^^ c && d => a", "(!((a; b) <=> (c, d))) => a"),
        ("a ⊕ b ⊕ c", "!(!(a <=> b) <=> c)"),
    ],
)
def test_the_order_of_the_connectives(text, bracketed):
    assert parse_knowledge(f"({text})[1]") == parse_knowledge(f"({bracketed})[1]")


@pytest.mark.parametrize("command", ["maxent", "check"])
def test_defaults_without_probabilities_are_refused(spr, command):
    outcome = spr(command, CASES / "defaults.rcl")
    assert (outcome.exit_code, outcome.stdout) == (2, "")
    assert "defaults.rcl:1:1: no conditional has a probability" in outcome.stderr


def test_files_that_the_first_release_wrote_give_its_answers():
    stored = json.loads((STORED / "knowledge-answers.json").read_text(encoding="utf-8"))
    for name, expected in stored.items():
        found = {f"{a.query} {a.semantics}": a.probability for a in ask(STORED / name).answers}
        assert found == pytest.approx(expected, abs=1e-10)


@pytest.mark.parametrize(
    ("name", "size", "p"), [("lift1145", 100_000, 0.95), ("lift1267", 3000, 0)]
)
def test_weights_of_the_size_of_the_domain(name, size, p):
    model = fit(CASES / f"{name}.rcl", "grounding", domain={"P": size})
    for each in model.knowledge.conditionals:
        for part in model.parts(each.query):
            assert model.probability(part.instance) == pytest.approx(each.probability, abs=1e-7)
    assert not p or model.probability("p(a)") == pytest.approx(p, abs=1e-8)


@pytest.mark.parametrize("size", [1000, 30_000])
def test_generated_bases_converge_on_large_domains(size):
    fitted = 0
    for rng in map(Random, range(size, size + 20)):
        base = parse_knowledge(random_crowd(rng, intervals=0.2), domain={"S": size})
        try:
            model = fit(base, rng.choice(["grounding", "aggregating"]))
        except Inconsistent:
            continue
        fitted += 1
        for each in base.conditionals:
            assert abs(each.interval.excess(model.probability(each))) <= 1e-8
    assert fitted >= 4


def test_a_premise_of_probability_e_to_the_minus_n_squared():
    text = """signature P = {a} p(P) r(P,P) g conditionals (r(X,Y))[0.5] <X != Y>
        (p(Y) | !g)[0.5]  (r(X,Y) | !g)[0.7] <X != Y>  (g | p(X))[0.1]"""
    model = fit(parse_knowledge(text, domain={"P": 10**6}))
    assert model.probability("g | p(a)") == pytest.approx(0.1, abs=1e-7)


def test_digits_that_rounding_spoils_are_not_shown():
    result = ask(CASES / "lift1145.rcl", "p(a)", domain={"P": 400_000})
    (answer, _), digits = result.to_json()["answers"], result.digits
    assert abs(answer["probability"] - 0.95) <= answer["tolerance"] <= 0.1**digits / 2
    assert f"rounding leaves only {digits} decimals" in str(result)


def test_a_fit_that_wants_extended_precision_says_so(monkeypatch):
    monkeypatch.setattr(annealing, "EPSILON", 2.0**-52)
    monkeypatch.setattr(solver, "_finish", lambda point, _: point)
    with pytest.raises(NotConverged, match=r"long double is only a double.*about 30,000 indiv"):
        fit(CASES / "lift1145.rcl", domain={"P": 30_000})


def test_a_refusal_names_the_true_cause_and_no_size_below_the_declared(spr):
    outcome = spr("maxent", CASES / "named40.rcl", "-q", "cancer(n39)")
    assert outcome.exit_code == 4
    assert "the cause is (smokes(X) | friend(X,Y), smokes(Y))[0.6]" in outcome.stderr
    assert "--approximate" in outcome.stderr
    assert "P=" not in outcome.stderr


def test_the_size_that_a_refusal_offers_can_be_used():
    text = """signature P = {a, b} p(P) q(P) r(P,P) conditionals (r(X,Y))[0.4] <X != Y>
        (p(X) | p(Y))[0.5] <X != Y>  (q(X) | q(Y))[0.5] <X != Y>"""
    with pytest.raises(TooLarge, match=r"the cause is \(p\(X\) \| p\(Y\)\)") as refused:
        fit(parse_knowledge(text, domain={"P": 2000}), memory_gb=0.02)
    size = int(re.search(r"P=(\d+)", str(refused.value))[1])
    assert not ask(parse_knowledge(text), "r(a,b)", domain={"P": size}, memory_gb=0.02).failures


def test_a_query_about_everyone_who_was_observed(answers):
    (query,) = load_knowledge(CASES / "smokers26.rcl").queries
    given = ["--given", str(query.antecedent)]
    smokes = answers("smokers26.rcl", "-q", "smokes(p0)", *given)[0]["probability"]
    answer = answers("smokers26.rcl")[0]
    assert answer["method"] == "lifted"
    assert answer["probability"] == pytest.approx(0.3 * smokes + 0.05 * (1 - smokes))


def test_intervals_with_bounds_and_the_ends_that_bind(answers):
    answer = answers("interval.rcl", "--bounds")[0]
    figures = [answer[key] for key in ("probability", "lower", "upper")]
    assert figures == pytest.approx([0.470588, 0.296296, 0.913462], abs=1e-6)
    base = parse_knowledge("(a)[>= 0.8] (b | a)[<= 0.1] (c)[0.4, 0.6] (d)[0.3]")
    weights = ask(base, explain=True).explanations[0].weights
    assert [each.binds for each in weights] == ["lower", "upper", None, None]
    assert parse_knowledge(write_knowledge(base)) == base


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("[0.9, 0.1]", "is empty; put the lower end first"),
        ("[0,1]", r"as in \[0.1\]; the interval is \[0, 1\]"),
        ("[0,8]", r"as in \[0.8\]$"),
        ("[0,8, 0,9]", "is not a probability"),
        ("[> 0.8]", r"or \[>= 0.8\]"),
        ("[0.8-0.9]", "an interval like"),
        ("[80, 95]", "give one from 0 to 1"),
    ],
)
def test_a_bad_interval_is_named(written, message):
    with pytest.raises(InputError, match=message):
        parse_knowledge(f"(a){written}")


def test_a_variable_is_asked_as_a_whole(answers):
    found = answers("tumour.rcl", "-q", "dx | icp, age=le20", "--semantics", "aggregating")
    single = answers("tumour.rcl", "-q", "dx=medullo", "--given", "icp", "--given", "age=le20")
    by_value = {each["query"]: each["probability"] for each in found}
    assert (len(found), sum(by_value.values())) == (11, pytest.approx(1))
    assert by_value["(dx=medullo | icp, age=le20)"] == pytest.approx(single[0]["probability"])
    assert len(parse_knowledge("signature v{x, y} conditionals (v=x)[0.2] (v)").queries) == 2
    for query in ("dx, icp", "icp | dx", "dx | age", "!dx"):
        with pytest.raises(InputError, match="has several values"):
            ask(CASES / "tumour.rcl", query)


@pytest.mark.parametrize(
    "options", [["dense40_240.rcl"], ["trans.rcl", "--domain", "P=7", "--semantics", "aggregating"]]
)
@pytest.mark.usefixtures("small_samples")
def test_what_is_too_large_is_estimated_on_request(spr, answers, monkeypatch, options):
    refused = spr("maxent", CASES / options[0], *options[1:])
    assert refused.exit_code == 4
    assert "--approximate" in refused.stderr
    monkeypatch.setattr(chains, "EFFORT", 2e9)
    answer = answers(*options, "--approximate")[0]
    assert answer["method"] == "sampling"
    assert 0 < answer["standard_error"] < 0.013 < answer["probability"]
