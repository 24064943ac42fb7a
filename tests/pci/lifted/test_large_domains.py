"""Whole fits by lifted counting: against the slow solver, and on domains far beyond it."""

from random import Random

import pytest
from scipy.optimize import fsolve

from pci_bridge.api.grounding import ground, uniform
from pci_bridge.api.knowledge import load_knowledge, parse_knowledge
from pci_bridge.api.maxent import ask, sweep_domain
from pci_bridge.maxent import engine
from pci_bridge.maxent.backends.lifted.counter import Obstacle, plan_lifted
from pci_bridge.maxent.consistency.conflict import Conflicting
from pci_bridge.maxent.engine import maximise_entropy
from tests.oracles.maxent import SlowModel
from tests.oracles.relational import random_base, random_query

SEMANTICS = ["aggregating", "grounding"]


def check_fit(seed, semantics):
    rng = Random(seed)
    base = random_base(rng, worlds=2**7)
    while isinstance(plan_lifted(base.signature, base.conditionals, 1), Obstacle):
        base = random_base(rng, worlds=2**7)
    slow = SlowModel(base, semantics)
    if not slow.consistent:
        with pytest.raises(Conflicting):
            maximise_entropy(base, semantics)
        return
    model = maximise_entropy(base, semantics)
    assert model.method == "lifted" or not any(r.variables for r in model.solution.problem.rows)
    for variables in (0, 0, 2, 3):
        query = random_query(rng, base.signature, variables)
        assert model.probability(query) == pytest.approx(slow.probability(query), abs=1e-9)


@pytest.mark.parametrize("semantics", SEMANTICS)
@pytest.mark.parametrize("seed", range(20))
def test_fits_match_the_slow_solver(seed, semantics):
    check_fit(seed, semantics)


def fitted(name, size, semantics="aggregating"):
    base = load_knowledge(name)
    model = maximise_entropy(base.resized({base.signature.sorts[0].name: size}), semantics)
    assert model.method == "lifted"
    return model


@pytest.mark.parametrize(
    ("name", "size", "values"),
    [
        ("misanthrope", 4, {"likes(b,c)": 0.622990035}),
        ("misanthrope", 1000, {"likes(b,c)": 0.587101307, "likes(b,a)": 0.179821302}),
        ("misanthrope", 10**6, {"likes(b,c)": 0.586994925, "likes(b,a)": 0.180021127}),
        ("monkeys", 3, {"hungry(andy)": 0.511903489, "hungry(charly)": 0.694293218}),
        ("monkeys", 100, {"hungry(andy)": 0.007075867, "feeds(andy,bobby)": 0.102703159}),
        ("monkeys", 10**4, {"hungry(andy)": 0.000057495, "feeds(andy,bobby)": 0.100019493}),
        ("cold", 3, {"cold(anna) | cold(bob)": 0.205896002}),
        ("cold", 100, {"cold(anna) | cold(bob)": 0.581401576, "contact(anna,bob)": 0.49998969}),
    ],
)
def test_known_values(name, size, values):
    model = fitted(name, size)
    assert {query: model.probability(query) for query in values} == pytest.approx(values, abs=1e-9)


def test_a_million_misanthropes_match_the_two_equations_for_their_pairs():
    others = 10**6 - 1

    def pairs(x, y):
        """P(neither), P(the first likes), P(the second likes), P(both); y tilts the first."""
        weights = [1, y * x**-0.9, x**-0.9, y * x**0.2]
        return [weight / sum(weights) for weight in weights]

    def residuals(unknowns):
        with_a, without = pairs(*unknowns), pairs(unknowns[0], 1)
        mixed = [one + (others - 1) / 2 * other for one, other in zip(with_a, without, strict=True)]
        return [2 * mixed[3] / (mixed[1] + mixed[2] + 2 * mixed[3]) - 0.9, sum(with_a[1::2]) - 0.05]

    with_a = pairs(*fsolve(residuals, [7, 0.05], xtol=1e-13))
    model = fitted("misanthrope", others + 1)
    assert model.probability("likes(b,a)") == pytest.approx(sum(with_a[2:]), abs=1e-11)


def test_grounding_semantics_gives_the_misanthrope_one_answer_at_any_size():
    model = fitted("misanthrope", 10**6, "grounding")
    assert model.probability("likes(b,c)") == pytest.approx(0.58699481, abs=2e-8)
    assert model.probability("likes(Person_77,a)") == pytest.approx(0.05, abs=1e-12)


SMOKERS = """
signature Person = {anna, bob}[1000] smokes(Person) cancer(Person) friends(Person, Person)
conditionals
  (cancer(X) | smokes(X))[0.3]  (cancer(X) | !smokes(X))[0.05]  (smokes(X))[0.2]
  (smokes(Y) | friends(X,Y), smokes(X))[0.7] <X != Y>
  (friends(X,Y) | friends(Y,X))[1]  (friends(X,Y))[0.01] <X != Y>
"""


@pytest.mark.parametrize(
    "base",
    [
        parse_knowledge(SMOKERS),
        load_knowledge("cold", domain={"Person": 1000}),
        load_knowledge("elephant-keeper", domain={"Elephant": 300, "Keeper": 300}),
        load_knowledge("elephant-keeper", domain={"Elephant": 100_000, "Keeper": 3}),
    ],
    ids=["smokers", "cold", "many keepers", "few keepers"],
)
def test_large_fits_give_each_conditional_its_probability(base):
    model = maximise_entropy(base)
    for each in base.conditionals:
        assert model.probability(each) == pytest.approx(float(each.probability), abs=1e-9)


@pytest.mark.parametrize(
    "base",
    [
        load_knowledge("cold", domain={"Person": 300_000}),
        parse_knowledge(
            """signature P = {ann}[300000] ill(P) met(P,P) conditionals
            (ill(X) | ill(Y), met(X,Y))[1]  (ill(X))[0.3]  (met(X,Y))[0.1] <X != Y>"""
        ),
    ],
    ids=["cold", "all or none"],
)
def test_a_mixture_of_very_different_populations_is_fitted(base):
    model = maximise_entropy(base)
    for each in base.conditionals:
        assert model.probability(each) == pytest.approx(float(each.probability), abs=1e-8)


@pytest.mark.parametrize("size", [300, 301, 5000, 20_000])
def test_queries_keep_the_worlds_that_forced_zeros_leave(size):
    """The first and last conditionals fix how many have p, so that many worlds tie."""
    base = parse_knowledge(
        """signature S = {a, b} p(S) q(S) conditionals
        (p(X))[0.4]  (p(a))[0.9]  (p(Y) | q(Y) <=> p(Y))[0.5]  (p(Y) | p(X))[0.4] <X != b>""",
        domain={"S": size},
    )
    assert maximise_entropy(base).probability("p(X)") == pytest.approx(0.4, abs=1e-9)


def test_a_start_that_leads_nowhere_is_given_up():
    base = parse_knowledge(
        """signature S = {a}[400] T = {t}[3] p(T,S) q(T) r conditionals
        (r | !r; p(t,X))[0]  (p(t,a) | !r)[0]  (!r | q(t))[0.7]  (!r; p(X,Y) | q(X))[0.1]"""
    )
    assert maximise_entropy(base).probability("!r | q(t)") == pytest.approx(0.7, abs=1e-9)


def test_a_budget_that_holds_the_fit_holds_a_query_about_a_pair():
    base = parse_knowledge(
        """signature P = {ann, bob}[40] rich(P) young(P) loves(P,P) conditionals
        (loves(X,Y) | rich(Y), !rich(X))[0.4] <X != Y>
        (loves(X,Y) | young(X), young(Y))[0.3] <X != Y>"""
    )
    plan = plan_lifted(base.signature, base.conditionals, 1)
    for_pair = plan.finer(["ann", "bob"])
    assert for_pair.query_bytes <= plan.bytes


def million(conditionals):
    head = "signature S = {a, b}[1000000] p(S) q(S) r(S,S) conditionals "
    return parse_knowledge(head + conditionals)


@pytest.mark.parametrize("semantics", SEMANTICS)
@pytest.mark.parametrize(
    "clash",
    [
        "(r(X,Y) | r(Y,X))[0.9] (r(X,Y) | r(Y,X))[0.1]",
        "(p(X))[0.5] (p(Y))[0.49999]",
        "(p(X))[0.6] (q(X) | p(X))[1] (q(X))[0.5]",
        "(r(X,Y) <=> !r(Y,X))[1]",
    ],
)
def test_inconsistency_is_found_among_a_million(clash, semantics):
    with pytest.raises(Conflicting) as caught:
        maximise_entropy(million(clash), semantics)
    assert caught.value.conflicts[0].conditionals == million(clash).conditionals


@pytest.mark.parametrize("semantics", SEMANTICS)
def test_forced_zeros_are_exact_among_a_million(semantics):
    model = maximise_entropy(million("(r(X,Y))[0.3] (r(X,Y), r(Y,X))[0.3]"), semantics)
    assert model.probability("r(a,b) | r(b,a)") == 1
    assert model.probability("p(a) | r(a,b), !r(b,a)") is None


def crowd(size, conditionals):
    text = f"signature P = {{a, b, c}} p(P) r(P,P) g conditionals {conditionals}"
    return parse_knowledge(text, domain={"P": size})


@pytest.mark.parametrize(
    ("size", "semantics", "conditionals"),
    [
        (10**5, "aggregating", "(p(a) | g)[0.3] (p(a) | g, !r(X,Y))[0.1] <X != Y>"),
        (
            1000,
            "grounding",
            """(!p(X) | p(Y), !r(X,Y))[0.95] <X != Y>  (r(X,Y) | p(a), p(X))[0.8] <X != Y>
            (r(Y,X) | p(Y), r(X,Y))[0.1] <X != Y>  (r(X,Y) | p(X), g)[0.01, 0.1] <X != Y>""",
        ),
    ],
)
def test_a_minimum_in_a_narrow_bending_valley_is_reached(size, semantics, conditionals):
    base = crowd(size, conditionals)
    model = maximise_entropy(base, semantics)
    assert all(abs(c.interval.excess(model.probability(c))) < 1e-8 for c in base.conditionals)


def test_the_tolerance_covers_the_rounding_of_a_query():
    pairs = "(!p(X) | r(Y,X))[0.01]", "(!p(X) | p(Y))[0.6]", "(!g | r(X,Y))[0.5]"
    model = maximise_entropy(crowd(10**6, "".join(f"{each} <X != Y>" for each in pairs)))
    assert abs(model.probability("!p(a) | p(b)") - 0.6) <= model.tolerance < 1e-4
    assert "to within" in repr(model)


def test_every_result_says_when_rounding_leaves_fewer_decimals(monkeypatch):
    monkeypatch.setattr(engine, "rounding_error", lambda _: 3e-7)
    for result in (
        ask("misanthrope", "likes(b,c)"),
        sweep_domain("misanthrope", "Person", [3, 4], "likes(b,c)", jobs=1),
        ground("misanthrope"),
    ):
        assert "rounding leaves only 6 decimals" in str(result)
        assert {row["tolerance"] for row in result.records()} == {3e-7}


@pytest.mark.parametrize("call", [ground, uniform])
def test_listing_and_splitting_report_the_progress_of_their_fits(call):
    steps = []
    call("misanthrope", progress=lambda done, _: steps.append(done))
    assert min(steps) < max(steps)
