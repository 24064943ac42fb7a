"""Sampled answers against exact ones, and the ways in which sampling refuses."""

import json
from fractions import Fraction
from itertools import combinations
from random import Random

import numpy as np
import pytest

from pci_bridge.api.knowledge import parse_knowledge
from pci_bridge.api.maxent import ask, fit, sweep_domain
from pci_bridge.logic.formulas import TRUE, And, Atom, Iff, Not, Or
from pci_bridge.logic.knowledge import KnowledgeBase, Query
from pci_bridge.logic.signature import Predicate, Signature
from pci_bridge.maxent import approximation
from pci_bridge.maxent.backends.sampling import chains, layout, umbrella
from pci_bridge.maxent.fit import sampled
from sp_reasoner.base.errors import Inconsistent, InputError, NotConverged, TooLarge
from tests.oracles.maxent import with_intervals
from tests.oracles.relational import Worlds

TRANSITIVE = """signature P = {a, b, c} knows(P,P) conditionals (knows(X,Y))[0.2] <X != Y>
    (knows(X,Z) | knows(X,Y), knows(Y,Z))[0.3] <X != Y, Y != Z, X != Z>"""
CROWD = """signature P = {a, b} p(P) conditionals (p(X))[0.3] (p(X) | p(Y))[0.9] <X != Y>"""


def linked_base(rng, strength, hard):
    """Conditionals read off a network with couplings of some strength, and with hard rules."""
    atoms = [Atom(f"x{i}") for i in range(rng.randint(6, 9))]
    worlds = Worlds(Signature(predicates=[Predicate(each.predicate) for each in atoms]))
    pairs = rng.sample(list(combinations(atoms, 2)), len(atoms) + 4)
    rules = []
    for _ in range(hard):
        a, b, c = rng.sample(atoms, 3)
        formula = rng.choice(
            [Iff(a, b), Or((Not(a), b)), Iff(a, Not(Iff(b, c))), Iff(a, And((b, c)))]
        )
        rules.append(Query(formula, TRUE).stating(1))
    scores = sum(rng.uniform(-0.5, 1) * strength * worlds.truth(Iff(*each), {}) for each in pairs)
    masses = np.ceil(1e9 * np.exp(scores - scores.max())).astype(int) * worlds.allowed(rules)
    for query in [Query(a, TRUE) for a in atoms] + [Query(*each) for each in pairs]:
        verified, falsified = (worlds.counts(query) @ masses).tolist()
        if min(verified, falsified) > 0.004 * masses.sum():
            rules.append(query.stating(Fraction(verified, verified + falsified)))
    return KnowledgeBase(worlds.signature, rules), atoms


def scores_of(seed, strength, hard):
    """Each figure's error in standard errors; none where sampling refuses."""
    rng = Random(seed)
    base, atoms = linked_base(rng, strength, hard)
    base = with_intervals(rng, base, 3 * (seed % 2)) if not hard else base
    exact, scores = fit(base), []
    try:
        model = fit(base, approximate=True, seed=seed)
        for given in ([], [], [], [rng.choice(atoms)]):
            a, b, c = rng.sample(atoms, 3)
            query = rng.choice([Query(And((a, b)), TRUE), Query(a, And((b, Not(c)))), Query(a, b)])
            probability, error = model.given(*given).estimate(query)
            expected = exact.given(*given).probability(query)
            assert (probability is None) == (expected is None)
            scores += [] if expected is None else [(probability - expected) / error]
    except (NotConverged, Inconsistent):
        pass
    return scores


@pytest.mark.parametrize(("strength", "hard"), [(0.7, 0), (2.5, 0), (1, 3)])
@pytest.mark.usefixtures("small_samples")
def test_the_exact_answer_lies_within_two_standard_errors(strength, hard):
    scores = np.abs([z for seed in range(12) for z in scores_of(seed, strength, hard)])
    assert len(scores) >= 32
    assert (scores <= 2).mean() >= 0.9
    assert (scores > 0.5).mean() >= 0.2  # the errors are not overstated


@pytest.mark.usefixtures("small_samples")
def test_a_mixture_that_single_changes_cannot_cross(monkeypatch):
    monkeypatch.setattr(chains, "EFFORT", 2e9)
    base = parse_knowledge(CROWD, domain={"P": 20})
    model, query = fit(base, approximate=True), "p(a) | p(b), !p(P_3)"
    probability, error = model.estimate(query)
    assert model.fit.stream.chains.umbrella.is_open
    assert abs(probability - fit(base).probability(query)) <= 3 * error < 0.05


@pytest.mark.usefixtures("small_samples")
def test_chains_that_disagree_give_no_figure(monkeypatch):
    monkeypatch.setattr(chains, "_PATIENCE", np.inf)
    monkeypatch.setattr(chains, "EFFORT", 5e7)
    with pytest.raises(NotConverged, match=r"the chains disagree.*mixture"):
        fit(parse_knowledge(CROWD, domain={"P": 30}), approximate=True)


@pytest.mark.usefixtures("small_samples")
def test_hard_rules_too_many_for_one_unit():
    rules = "".join(f"(x{i} | x{i + 1})[1] (y{i} | x{i})[1]" for i in range(12))
    base = parse_knowledge(f"{rules} (x6)[0.4]")
    model = fit(base, approximate=True)
    probability, error = model.estimate("x3")
    assert model.fit.stream.chains.layout.loose
    assert abs(probability - fit(base).probability("x3")) <= 3 * error < 0.05


@pytest.mark.usefixtures("small_samples")
def test_an_update_and_a_rare_premise():
    old = parse_knowledge("(a)[0.2] (b | a)[0.9] (c | b)[0.1] (d | !a)[0.05]")
    new, query = parse_knowledge("(b)[0.7]"), "a | c, d"
    probability, error = fit(old, update=new, approximate=True).estimate(query)
    assert abs(probability - fit(old, update=new).probability(query)) <= 3 * error < 0.1


@pytest.mark.usefixtures("small_samples")
def test_what_cannot_be_drawn_gets_no_figure(monkeypatch):
    monkeypatch.setattr(sampled, "_MOST_FAILURES", 3)
    with pytest.raises(NotConverged, match="sampling cannot meet"):
        fit(parse_knowledge("(a)[1e-9] (b | a)[0.5]"), approximate=True)
    model = fit(parse_knowledge("(a)[0.3] (b | a)[1]"), approximate=True)
    assert model.probability("b | a, !b") is None
    with pytest.raises(Inconsistent, match="the evidence is impossible"):
        model.given("a", "!b")
    monkeypatch.setattr(layout, "_MOST_TRIED", 0)
    with pytest.raises(NotConverged, match="cannot keep to the facts and the rules"):
        model.probability("b | a, !b")


@pytest.mark.usefixtures("small_samples")
def test_an_inconsistent_base_gets_no_figure(monkeypatch):
    base = parse_knowledge("(a)[0.5] (b | a)[0.9] (b)[0.44]")
    with pytest.raises(Inconsistent):
        fit(base, approximate=True)
    monkeypatch.setattr(approximation, "screen", lambda _: None)
    monkeypatch.setattr(sampled, "_MOST_FAILURES", 3)
    with pytest.raises(NotConverged, match="sampling cannot meet"):
        fit(base, approximate=True)


@pytest.mark.usefixtures("small_samples")
def test_the_seed_fixes_the_answer_whatever_the_jobs(spr, tmp_path):
    (path := tmp_path / "kb.rcl").write_text(TRANSITIVE)
    asked = ["maxent", path, "-q", "knows(a,b) | knows(a,c)", "--approximate", "--json"]
    one, two, other = (spr(*asked, *more).stdout for more in ([], ["--jobs", 2], ["--seed", 1]))
    assert one == two != other
    answer = json.loads(one)["answers"][0]
    exact = ask(path, answer["query"]).answers[0].probability
    assert answer["method"] == "sampling"
    assert abs(answer["probability"] - exact) <= 3 * answer["standard_error"] < 0.04
    assert "does not show that the knowledge is consistent" in spr(*asked[:-1], "--explain").stdout


def test_what_sampling_does_not_take():
    with pytest.raises(InputError, match="no bounds"):
        ask("misanthrope", approximate=True, bounds=True)
    with pytest.raises(TooLarge, match="at most 50,000 ground instances"):
        ask("misanthrope", approximate=True, domain={"Person": 1000})


@pytest.mark.usefixtures("small_samples")
def test_a_mixture_too_wide_to_cross_is_refused_before_the_work_is_spent(monkeypatch):
    monkeypatch.setattr(umbrella, "_CROSSINGS", 10**9)
    run, tilted = chains.Chains._run, []
    monkeypatch.setattr(
        chains.Chains,
        "_run",
        lambda *given: tilted.append(given[0].umbrella.is_open) or run(*given),
    )
    with pytest.raises(NotConverged, match="mixture"):
        fit(parse_knowledge(CROWD, domain={"P": 20}), approximate=True)
    assert not any(tilted)


@pytest.mark.usefixtures("small_samples")
def test_a_small_budget_keeps_fewer_of_a_mixtures_worlds(monkeypatch):
    monkeypatch.setattr(chains, "EFFORT", 2e9)
    base, query = parse_knowledge(CROWD, domain={"P": 20}), "p(a) | p(b), !p(P_3)"
    stream = fit(base, approximate=True).fit.stream
    kept = len(stream.first.sample.counts)
    model = fit(base, approximate=True, memory_gb=0.8 * kept * 672 / 1e9)  # bytes for each world
    probability, error = model.estimate(query)
    assert len(model.fit.stream.first.sample.counts) < kept
    assert abs(probability - fit(base).probability(query)) <= 3 * error < 0.05


@pytest.mark.usefixtures("small_samples")
def test_a_sampled_sweep_says_that_its_figures_are_estimates():
    base = parse_knowledge("signature P = {a} p(P) conditionals (p(X))[0.3]")
    assert "These are estimates" in str(sweep_domain(base, "P", [2], approximate=True, jobs=1))
