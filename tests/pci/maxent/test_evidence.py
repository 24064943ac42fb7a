"""Answers under evidence, against conditioning over all worlds and against closed forms."""

import json
from contextlib import suppress
from math import exp, log
from random import Random

import numpy as np
import pytest
from attrs import evolve

from pci_bridge.api.knowledge import parse_knowledge
from pci_bridge.api.maxent import ask, fit, sweep_domain
from pci_bridge.formats.rcl import parse_facts
from pci_bridge.logic.formulas import And, Atom, Is, Not
from pci_bridge.logic.grounding import instances
from pci_bridge.maxent import planner
from pci_bridge.maxent.backends.lifted import counter, posterior
from pci_bridge.maxent.backends.lifted.cells import Cells
from sp_reasoner.base.errors import Inconsistent, InputError
from sp_reasoner.base.text import Text
from tests.oracles.maxent import SlowModel, random_ground_query, random_propositional_base
from tests.oracles.relational import (
    Worlds,
    ground_atoms,
    random_base,
    random_crowd,
    random_query,
)

SMOKERS = """signature Person = {ann, bob} smokes(Person) cancer(Person) friends(Person, Person)
conditionals (smokes(X))[0.25] (cancer(X) | smokes(X))[0.3] (cancer(X) | !smokes(X))[0.05]
  (friends(X,Y))[0.1] <X != Y>  (smokes(X) | friends(X,Y), smokes(Y))[0.5] <X != Y>"""


def random_facts(rng, signature):
    """Mostly literals, often of one predicate for everyone, and sometimes any formula."""
    favourite, facts = rng.choice(signature.predicates).name, []
    for atom in ground_atoms(signature):
        if rng.random() < (0.85 if atom.predicate == favourite else 0.2):
            values = signature.predicate(atom.predicate).values
            fact = Is(atom, rng.choice(values)) if values else atom
            facts.append(Not(fact) if rng.random() < 0.5 else fact)
    return facts + [random_query(rng, signature, 0).consequent] * (rng.random() < 0.3)


def every_world(model):
    """The worlds, and their probabilities under the fitted weights."""
    worlds, solution = Worlds(model.knowledge.signature), model.solution
    counts = [worlds.counts(row) for row in solution.problem.rows]

    def scores(weights):
        return sum(w.astype(float) @ n for w, n in zip(weights.T, counts, strict=True))

    possible = worlds.allowed(solution.problem.rows)
    for proof in solution.proofs:
        possible &= scores(proof) > -1e-9
    return worlds, possible * np.exp(scores(solution.point.weights))


def assert_conditioned(model, worlds, masses, facts, queries):
    """Whether the facts were possible."""
    masses = masses * worlds.truth(And(tuple(facts)), {})
    if not masses.any():
        with pytest.raises(Inconsistent, match="the evidence is impossible"):
            model.given(*facts)
        return False
    informed = model.given(*facts)
    for query in queries:
        verified, falsified = worlds.counts(query) @ masses
        expected = pytest.approx(verified / (verified + falsified or 1), abs=1e-8)
        assert informed.probability(query) == (expected if verified + falsified else None)
        assert sum(part.size for part in informed.parts(query)) == len(worlds.bindings(query))
    return True


def test_propositional_evidence_against_the_slow_solver():
    outcomes = set()
    for rng in map(Random, range(40)):
        base = random_propositional_base(rng)
        if (slow := SlowModel(base)).consistent:
            facts = [random_ground_query(rng, base.signature).consequent for _ in range(2)]
            model, query = fit(base), random_ground_query(rng, base.signature)
            outcomes.add(
                met := assert_conditioned(model, slow.worlds, slow.distribution, facts, [query])
            )
            if met:
                premised = evolve(query, antecedent=And((query.antecedent, *facts)))
                assert model.given(*facts).bounds(query) == pytest.approx(slow.bounds(premised))
    assert outcomes == {True, False}


@pytest.mark.parametrize("kind", ["any", "crowd"])
def test_lifted_evidence_against_every_world(kind):
    seen = set()
    for rng in map(Random, range(50)):
        if kind == "any":
            base = random_base(rng, worlds=2**11)
        else:
            base = parse_knowledge(random_crowd(rng, intervals=0.3), domain={"S": 3})
        try:
            model = fit(base, rng.choice(["grounding", "aggregating"]))
        except Inconsistent:
            continue
        worlds, masses = every_world(model)
        for _ in range(2):
            facts = random_facts(rng, base.signature)
            queries = [random_query(rng, base.signature, variables) for variables in (0, 0, 2)]
            seen.add((model.method, assert_conditioned(model, worlds, masses, facts, queries)))
    assert seen >= {("lifted", True), ("lifted", False)}


def test_many_observed_people_and_friendships_need_only_small_counts(monkeypatch):
    """With everyone else observed, one person's odds are a product over the others."""
    size, smokers = 3000, 700
    model = fit(parse_knowledge(SMOKERS, domain={"Person": size}))
    people = list(model.knowledge.signature.sort("Person").individuals())[1:]
    facts = [Atom("smokes", (each,)) for each in people]
    facts = facts[:smokers] + [Not(each) for each in facts[smokers:]]
    facts += [Atom("friends", pair) for pair in zip(people[1::2], people[2::2], strict=False)]
    counted, real = [], counter.Census.of
    monkeypatch.setattr(
        counter.Census, "of", lambda *given: counted.append(real(*given)) or counted[-1]
    )
    informed = model.given(*facts, "friends(ann,bob)")

    unary, with_smoking, without, friendly, alike = model.solution.point.weights.T.astype(float)

    def link(x, y, known=False):
        """The weight of friends(x,y), summed over its states unless it is known to hold."""
        true = exp(friendly[0] + y * alike[1 - x])
        return log(true if known else true + exp(friendly[1]))

    def score(x):
        own = unary[1 - x] + log(sum(map(exp, with_smoking if x else without)))
        others = [(1, smokers), (0, size - 1 - smokers)]
        known = link(x, 1, known=True) - link(x, 1)
        return own + known + sum(n * (link(x, y) + link(y, x)) for y, n in others)

    expected = 1 / (1 + exp(score(0) - score(1)))
    assert informed.probability("smokes(ann)") == pytest.approx(expected, abs=1e-9)
    assert informed.probability("cancer(X) | smokes(X)") == pytest.approx(0.3)
    assert max(len(each.named) for each in counted) <= 3


def test_groups_pooled_by_convolution_give_what_they_give_apart(monkeypatch):
    pooled, real = [], Cells._convolved
    monkeypatch.setattr(Cells, "_convolved", lambda self: pooled.append(self) or real(self))
    for rng in map(Random, range(9)):
        link = rng.choice(["p(Y) | r(X,Y), p(X)", "r(X,Y) | p(X), q(Y)", "p(X) | p(Y), q(Y)"])
        text = f"(q(X) | p(X))[{rng.choice([0.2, 0.7, 1])}] ({link})[0.6] <X != Y>"
        signature = "signature S = {a, b}[8] p(S) q(S) r(S,S) conditionals"
        base = parse_knowledge(f"{signature} {text}")
        people = list(base.signature.sort("S").individuals())
        kinds = rng.sample(["q({0})", "!q({0})", "p({0})", "p({0}); q({0})", "!p({0}), q({0})"], 3)
        facts = [rng.choice(kinds).format(each) for each in people[2:]] + ["r(b,S_3)"]
        answers = []
        for quick in (np.inf, 0):
            monkeypatch.setattr(posterior, "_QUICK", quick)
            with suppress(Inconsistent):
                model = fit(base).given(*facts)
                answers.append([model.probability(each) for each in ("p(b)", "r(a,S_5) | q(a)")])
        assert not answers or answers[1] == pytest.approx(answers[0], abs=1e-9)
    assert len(pooled) > 10


def test_a_long_premise_is_counted_as_evidence_is(monkeypatch):
    base = parse_knowledge(SMOKERS, domain={"Person": 6})
    query = "cancer(ann) | smokes(bob), !smokes(Person_3), cancer(Person_4), friends(Person_5,ann)"
    lifted = fit(base)
    monkeypatch.setattr(planner, "_lifted", lambda *_: None)
    assert (lifted.method, (tree := fit(base)).method) == ("lifted", "junction-tree")
    assert lifted.probability(query) == pytest.approx(tree.probability(query), abs=1e-10)


def test_a_wide_fact_joins_the_premise():
    model = fit(parse_knowledge(" ".join(f"(x{i})[0.1]" for i in range(30))))
    informed = model.given("; ".join(f"x{i}" for i in range(30)), "!x1")
    assert informed.probability("x0") == pytest.approx(0.1 / (1 - 0.9**29))


def test_an_evidence_file_and_given_apply_to_every_query(spr, tmp_path):
    (base := tmp_path / "smokers.rcl").write_text(SMOKERS)
    (facts := tmp_path / "facts.txt").write_text(
        "# seen\nsmokes(ann).\n\n!smokes(Person_3),  % too\n"
    )
    options = [base, "--domain", "Person=50", "--evidence", facts, "--given", "cancer(bob)"]
    found = json.loads(spr("maxent", *options, "-q", "cancer(X)", "--json").stdout)
    assert found["given"] == ["cancer(bob)", "smokes(ann)", "!smokes(Person_3)"]
    classes = {each["query"]: each for each in found["answers"][0]["classes"]}
    assert classes["(cancer(ann))"]["probability"] == pytest.approx(0.3)
    assert classes["(cancer(Person_3))"]["probability"] == pytest.approx(0.05)
    assert (classes["(cancer(bob))"]["probability"], classes["(cancer(Person_4))"]["size"]) == (
        1,
        47,
    )
    sweep = sweep_domain(base, "Person", [3, 9], "cancer(ann)", evidence=facts)
    assert [row["probability"] for row in sweep.records()] == pytest.approx([0.3] * 4)


def test_plain_lines_are_read_as_the_full_reader_reads_them():
    signature = parse_knowledge(SMOKERS, domain={"Person": 9}).signature
    lines = ["smokes(ann)", "!friends(bob,Person_9).", "!cancer(bob)", "friends(ann,ann)"]
    plain, spaced = (parse_facts(Text(gap.join(["", *lines])), signature) for gap in ("\n", "\n "))
    assert plain == spaced
    assert [each.place.line for each in plain] == [2, 3, 4, 5]


def test_impossible_evidence_names_the_facts_that_clash(spr, tmp_path):
    (base := tmp_path / "kb.rcl").write_text("(wet | rain)[1] (cold)[0.3]")
    (facts := tmp_path / "facts.txt").write_text("rain\ncold\n!wet\n")
    outcome = spr("maxent", base, "--evidence", facts)
    assert outcome.exit_code == 3
    assert outcome.stderr.split("\n  ")[1:] == [f"{facts}:1:1: rain", f"{facts}:3:1: !wet\n"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("smokes(anne)", r":2:8: unknown constant 'anne'; did you mean 'ann'"),
        ("smokes(Ann)", ":2:1: unknown constant 'Ann'"),
        ("friends(ann)", "takes 2 arguments"),
        ("smokes(ann);", "unexpected end"),
        ("smokes(ann) smokes(bob)", "next fact on a new line"),
        ("(smokes(ann))[0.9]", "a fact is certain"),
    ],
)
def test_a_bad_fact_is_located(tmp_path, line, message):
    (facts := tmp_path / "facts.txt").write_text(f"cancer(bob)\n{line}\ncancer(ann)\n")
    with pytest.raises(InputError, match=message):
        ask(parse_knowledge(SMOKERS), evidence=facts)


@pytest.mark.parametrize(
    ("name", "hint"), [("Anna", "did you mean 'anna'"), ("zed", "declare it in the signature")]
)
def test_a_fact_about_an_unknown_name_gets_a_hint_that_applies(name, hint, tmp_path):
    (facts := tmp_path / "facts.txt").write_text(f"cold({name})")
    with pytest.raises(InputError, match=hint):
        ask("cold", "cold(bob)", evidence=facts)


CIRCLE = """signature P = {hub} smokes(P) cancer(P) friends(P,P) conditionals
    (smokes(X))[0.25]  (cancer(X) | smokes(X))[0.6]  (friends(X,Y))[0.1] <X != Y>
    (smokes(X) | friends(X,Y), smokes(Y))[0.4] <X != Y>"""


@pytest.mark.parametrize("quick", [0, 1e6])
def test_ties_to_a_hub_against_the_junction_tree(quick, monkeypatch):
    monkeypatch.setattr(posterior, "_QUICK", quick)  # whether groups are pooled
    model, others = fit(parse_knowledge(CIRCLE, domain={"P": 9})), [f"P_{n}" for n in range(2, 10)]
    assert model.method == "lifted"
    for rng in map(Random, range(8)):
        ties = [rng.choice(["friends(hub,{})", "!friends({},hub)"]) for _ in range(3)]
        seen = [rng.choice(["smokes({})", "!smokes({})", "cancer({})"]) for _ in range(6)]
        people = others[:3] + rng.sample(["hub", *others], 6)
        known = model.given(*map(str.format, ties + seen, people))
        tree = known.on_tree(1)
        for query in ("smokes(hub)", "cancer(P_2) | cancer(P_9)", "smokes(X)"):
            ground = instances(known._read(query), model.knowledge.signature)
            verified, falsified = np.exp([tree.log_odds(each) for each in ground]).sum(axis=0)
            assert known.probability(query) == pytest.approx(verified / (verified + falsified))


def test_hundreds_of_observed_friends_each_multiply_the_odds_alike():
    model = fit(parse_knowledge(CIRCLE, domain={"P": 400}))
    smoking = [f"{'!' * (n % 4 > 0)}smokes(P_{n})" for n in range(2, 401)]

    def log_odds(count):
        known = model.given(*smoking, *(f"friends(hub,P_{n})" for n in range(2, 2 + count)))
        return np.subtract(*known.log_odds(known._read("smokes(hub)")))

    none, four = log_odds(0), log_odds(4)
    assert log_odds(200) - none == pytest.approx(50 * (four - none))
