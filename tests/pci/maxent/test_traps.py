"""The cases that maximum-entropy solvers get wrong, in the solver and through the command."""

import json
from math import isclose

import pytest

from pci_bridge.api.knowledge import build_knowledge, parse_knowledge
from pci_bridge.api.maxent import fit
from sp_reasoner.base.errors import Inconsistent, InputError

THREE = "signature S = {a, b, c} p(S) q(S) conditionals "
CHAIN = "".join(f"(x{i + 1} | x{i})[0.8]" for i in range(1, 60))

ANSWERS = [
    # a premise that is impossible for some instances only
    (THREE + "(p(X) | q(X))[0.7] (q(a))[0]", "p(b) | q(b)", 0.7),
    (THREE + "(p(X) | q(X))[0.7] (q(a))[0]", "p(a) | q(a)", None),
    # zeros that a rule states
    ("(b | a)[1] (c | b)[0] (a)[0.3]", "c | a", 0),
    ("(b | a)[1] (c | b)[0] (a)[0.3]", "b | a, c", None),
    # zeros that no rule states
    ("(a)[0.5] (a, b)[0.5]", "b | a", 1),
    ("(a)[0.5] (a, b)[0.5] (c)[0.2]", "c | a, !b", None),
    ("(a)[0.3] (b)[0.7] (a, b)[0]", "a; b", 1),
    ("(c)[0.5] (c, e)[0.5] (!e)[1e-20]", "c | !e", 0),
    (CHAIN + "(y | x9)[0.5] (y, x30 | x9)[0.5]", "x30 | y, x9", 1),
    (THREE + "(p(X))[0.4] (p(X), q(X))[0.4]", "q(a) | p(a)", 1),
    # tiny is not zero
    ("(a)[1e-9] (b | a)[0.5]", "b | a", 0.5),
    ("(a)[1e-9] (b | a)[0.5]", "a, b", 5e-10),
    ("(a)[1e-200] (b | a)[1e-200] (c | a, b)[0.3]", "c | a, b", 0.3),
    ("(a)[0.5] (a, b)[0.499999999] (c)[0.2]", "c | a, !b", 0.2),
    (CHAIN + "(y)[1e-9] (x7 | y)[0.25]", "x7 | y", 0.25),
    # every residual is below 1e-7 long before the answer is right
    ("(a)[1e-8] (b | a)[0.9] (c | a, b)[0.9]", "c | a", 0.86),
    # redundant conditionals
    ("(a)[0.3] (!a)[0.7] (a)[0.3] (b | a)[0.5] (a, b)[0.15]", "a | b", 0.3),
    # a declared atom that nothing mentions
    ("signature a, b conditionals (a)[0.9]", "b | a", 0.5),
    ("signature a, b{u, v, w} conditionals (a)[0.9]", "b=u, a", 0.3),
]

INCONSISTENT = [
    "(b | a)[0.9] (b | a)[0.1]",
    "(b | a)[0.5] (b | a)[0.500000001]",
    "(a)[0.49999] (a)[0.5]",
    "(a)[1e-20] (a)[2e-20]",
    "(a)[0] (b | a)[1]",
    "(a)[1] (a)[0]",
    "(a; !a)[0.5]",
    CHAIN + "(x31 | x30)[0.800000001]",
    THREE + "(p(X) | q(X))[0.9] (q(X))[0]",
]


def agree(found, expected):
    """Zeros, ones and undefined answers must be exact."""
    return found == expected if expected in (0, 1, None) else isclose(found, expected, rel_tol=1e-9)


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "kb.rcl").write_text(text, encoding="utf-8")
        return tmp_path / "kb.rcl"

    return save


@pytest.mark.parametrize(("text", "query", "expected"), ANSWERS)
def test_answer(spr, saved, text, query, expected):
    assert agree(fit(parse_knowledge(text)).probability(query), expected)
    answers = json.loads(spr("maxent", saved(text), "--query", query, "--json").stdout)["answers"]
    assert [agree(each["probability"], expected) for each in answers] == [True, True]


@pytest.mark.parametrize("text", INCONSISTENT)
def test_inconsistent_knowledge_yields_no_number(spr, saved, text):
    with pytest.raises(Inconsistent):
        fit(parse_knowledge(text))
    outcome = spr("maxent", saved(text), "--json")
    assert (outcome.exit_code, outcome.stdout) == (3, "")
    assert "kb.rcl:1:" in outcome.stderr


@pytest.mark.parametrize("name", ["elephant-keeper", None])
def test_inconsistent_under_grounding_only(spr, saved, name):
    source = name or saved(THREE + "(p(X))[0.8] (p(a))[0.7]")
    with pytest.raises(Inconsistent):
        fit(source, "grounding")
    assert spr("maxent", source, "--semantics", "grounding").exit_code == 3
    both = spr("maxent", source, "--json")
    found = json.loads(both.stdout)
    assert both.exit_code == 0
    assert {each["semantics"] for each in found["answers"]} == {"aggregating"}
    assert [(each["semantics"], len(each["conflict"])) for each in found["unanswered"]] == [
        ("grounding", 2)
    ]


@pytest.mark.parametrize(("elephants", "keepers"), [("clyde", "fred"), ("clyde", "fred, hank")])
def test_one_elephant_is_too_few_to_aggregate(elephants, keepers):
    def keeper(elephants, keepers):
        return parse_knowledge(f"""
            signature E = {{{elephants}}} K = {{{keepers}}} likes(E, K) elephant(E) keeper(K)
            conditionals (likes(X,Y) | elephant(X), keeper(Y))[0.9]
              (likes(X,fred) | elephant(X), keeper(fred))[0.05]
              (likes(clyde,fred) | elephant(clyde), keeper(fred))[0.85]""")

    with pytest.raises(Inconsistent):
        fit(keeper(elephants, keepers))
    model = fit(keeper("clyde, dumbo", "fred, hank"))
    assert model.probability("likes(X,Y) | elephant(X), keeper(Y)") == pytest.approx(0.9)


def test_instances_with_an_impossible_premise_are_listed(spr, saved):
    shown = spr("maxent", saved(THREE + "(p(X) | q(X))[0.7] (q(a))[0]")).stdout
    assert "(p(a) | q(a))[0.7] (1 instance)" in shown


def test_a_premise_of_e_to_the_minus_thousand():
    model = fit(parse_knowledge("(a)[1e-435] (b | a)[0.25]"))
    assert model.probability("b | a") == pytest.approx(0.25, rel=1e-9)


def test_floats_that_sum_to_one_but_for_rounding():
    base = build_knowledge({f"c={each}": 1 / 3 for each in "rgb"}, values={"c": list("rgb")})
    assert fit(base).bounds("c=r; c=g") == pytest.approx((2 / 3, 2 / 3))


def test_a_joint_that_repeats_the_rows_but_for_rounding_adds_no_constraint():
    a, b = 0.1234567, 2 / 7
    base = build_knowledge({"(a)": a, "(b | a)": b, "(a, b)": a * b, "(a, !b)": a * (1 - b)})
    assert fit(base).bounds("b") == pytest.approx((a * b, a * b + 1 - a))


def test_an_undeclared_name_gets_a_suggestion(spr):
    with pytest.raises(InputError, match="did you mean 'likes'"):
        fit("misanthrope").probability("liks(a,b)")
    outcome = spr("maxent", "misanthrope", "--query", "(liks(a,b))")
    assert outcome.exit_code == 2
    assert "<query 1>:1:2" in outcome.stderr
