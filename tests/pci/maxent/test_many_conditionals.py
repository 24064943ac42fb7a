"""Zeros, conflicts, bounds and refusals where the conditionals are too many to treat exactly."""

import json
from fractions import Fraction
from itertools import pairwise
from random import Random

import pytest
from attrs import astuple, evolve

from pci_bridge.api.knowledge import parse_knowledge
from pci_bridge.api.maxent import ask, check, fit, sweep_domain
from pci_bridge.logic.formulas import Atom, Is
from pci_bridge.logic.signature import Predicate
from pci_bridge.maxent import solver
from pci_bridge.maxent.consistency import simplex, zeros
from pci_bridge.maxent.consistency.conflict import Conflicting
from pci_bridge.maxent.consistency.subsets import Subsets
from sp_reasoner.base.errors import NotConverged, TooLarge
from tests.oracles.maxent import SlowModel, random_ground_query, random_propositional_base

CHAIN = "(x0)[0.4]" + "".join(f"(x{i + 1} | x{i})[0.65]" for i in range(60))
TRANSITIVE = """signature P = {a, b, c} f(P, P) conditionals
    (f(X,Z) | f(X,Y), f(Y,Z))[0.8] <X != Y, Y != Z, X != Z>"""


@pytest.fixture
def calls(monkeypatch):
    def watch(module, name):
        seen, function = [], getattr(module, name)
        monkeypatch.setattr(module, name, lambda *given: seen.append(given) or function(*given))
        return seen

    return watch


def with_tail(base):
    """A chain of noisy copies of the first atom, which adds the same entropy to every world."""
    first = base.signature.predicates[0]
    root = Is(Atom(first.name), "u") if first.values else Atom(first.name)
    names = [f"x{i}" for i in range(20)]
    tail = " ".join(
        f"({x} | {parent})[0.8] ({x} | !{parent})[0.2]" for parent, x in pairwise(names)
    )
    predicates = [*base.signature.predicates, *map(Predicate, names)]
    signature = evolve(base.signature, predicates=predicates)
    declared = " ".join(f"{p.name}{{u, v, w}}" if p.values else p.name for p in predicates)
    added = parse_knowledge(f"signature {declared} conditionals (x0 <=> {root})[0.8] {tail}")
    return evolve(base, signature=signature, conditionals=added.conditionals + base.conditionals)


def test_a_tail_changes_no_verdict_answer_or_bound():
    verdicts = set()
    for rng in map(Random, range(40)):
        base = random_propositional_base(rng)
        tiny = random_ground_query(rng, base.signature).stating(Fraction(1, 10**13))
        base = evolve(base, conditionals=[*base.conditionals, tiny][: rng.randint(2, 6)])
        slow, query = SlowModel(base), random_ground_query(rng, base.signature)
        verdicts.add(slow.consistent)
        if slow.consistent:
            model = fit(with_tail(base))
            assert model.probability(query) == pytest.approx(slow.probability(query), abs=1e-8)
            assert model.bounds(query) == pytest.approx(slow.bounds(query), abs=1e-8)
        else:
            with pytest.raises(Conflicting):
                fit(with_tail(base))
    assert verdicts == {True, False}


def test_a_forced_zero_that_other_rules_already_make_tiny():
    hidden = "(b | x1)[1e-13] (x1, !x0)[0.2] (x1, !x0, (!b; d))[0.2]"
    model = fit(parse_knowledge(CHAIN + hidden))
    assert model.probability("d | x1, !x0, b") == 1
    assert model.probability("x5 | x1, !x0, b, !d") is None


def test_a_faint_zero_that_rests_on_many_conditionals(monkeypatch):
    alike = "".join(f"(a{i}, !a{i + 1})[0.1] (!a{i}, a{i + 1})[0.1]" for i in range(20))
    base = parse_knowledge(f"(a0)[0.4] {alike} (a20, (!b; d))[0.4] (b | a20)[1e-13]")
    assert fit(base).probability("d | a20, b") == 1
    monkeypatch.setattr(zeros, "separating_multipliers", lambda *_: None)  # as if HiGHS missed it
    assert fit(base).probability("d | a20, b") == 1
    monkeypatch.setattr(zeros, "affordable", lambda _: False)
    model = fit(base)
    assert model.probability("a7") == pytest.approx(0.4)
    with pytest.raises(NotConverged, match="worlds that may be impossible"):
        model.probability("d | a20, b")


def test_a_long_conflict_of_intervals_is_ranged_as_by_single_fits(monkeypatch):
    rules = "".join(f"(x{i + 1} | x{i})[{'>= 0.9999' if i % 3 else 1}]" for i in range(33))
    base = parse_knowledge(f"(y | x3)[0.2] (x0)[0.8, 0.9] {rules} (x33)[<= 0.1] (z | y)[0.5]")
    quick = check(base).conflict
    monkeypatch.setattr(Subsets, "of", lambda _: None)
    assert len(quick) == 35
    for found, slow in zip(quick, check(base).conflict, strict=True):
        assert astuple(found.allowed) == pytest.approx(astuple(slow.allowed), abs=1e-9)


@pytest.mark.parametrize(
    ("added", "size"),
    [("(x9 | x8)[0.650000000001]", 2), ("(a)[0.4] (a | !a; w)[0.4] (a, !w)[1e-20]", 3)],
)
def test_a_clash_below_the_residual_of_the_fit(added, size):
    assert len(check(parse_knowledge(CHAIN + added)).conflict) == size


@pytest.mark.parametrize("overlap", [False, True])
def test_many_forced_zeros_are_proved_on_their_own_atoms(calls, overlap):
    pricings = calls(simplex, "_best_counts")
    pairs = [(f"x{i}", f"x{i + 1}" if overlap else f"y{i}", 0.1 + i / 128) for i in range(80)]
    model = fit(parse_knowledge(" ".join(f"({a})[{d}] ({a}, {b})[{d}]" for a, b, d in pairs)))
    assert {model.probability(f"{b} | {a}") for a, b, _ in pairs} == {1}
    assert sum(backend.size == 160 for backend, _ in pricings) < 20


def test_forced_zeros_that_rest_on_certain_rules_need_no_large_program(calls):
    programs = calls(zeros, "separating_multipliers")
    text = "".join(f"(a{i})[0.3] (b{i})[0.7] (a{i}, b{i})[0]" for i in range(40))
    assert fit(parse_knowledge(text)).probability("b7 | !a7") == 1
    assert not programs


@pytest.mark.parametrize("share", [0.5, 0.1])
def test_a_deep_taxonomy(share):
    rules = "".join(f"(x{i + 1} | x{i})[{share}] (x{i} | x{i + 1})[1]" for i in range(150))
    model = fit(parse_knowledge(f"(x0)[0.5] {rules}"))
    assert model.probability("x150 | x0") == pytest.approx(share**150, rel=1e-9, abs=0)


def test_bounds_on_a_rare_premise_at_the_end_of_a_long_chain():
    rules = "".join(f"(x{i + 1} | x{i})[0.8] (x{i + 1} | !x{i})[1e-6]" for i in range(199))
    model = fit(parse_knowledge(f"(x0)[1e-6] {rules}"))
    upper = 1e-6 / model.probability("x199")
    assert model.bounds("x0 | x199") == pytest.approx((0, upper), abs=1e-8)


def test_a_long_conflict_is_compiled_a_few_times_only(calls):
    compiled = calls(solver, "choose_backend")
    rules = "".join(f"(x{i + 1} | x{i})[1]" for i in range(60))
    conflict = check(parse_knowledge(f"(x0)[0.9] {rules} (x60)[0.1]")).conflict
    assert [each.allowed.upper for each in conflict] == pytest.approx([0.1, *[1 / 9] * 60, 1])
    assert [each.allowed.lower_open for each in conflict[:2]] == [True, False]
    assert len(compiled) < 5


def test_bounds_keep_a_table_that_another_rule_ties_down():
    model = fit(parse_knowledge(CHAIN + "(y | z)[0.8] (y | !z)[0.3] (y)[0.4] (w | y)[0.5]"))
    assert model.bounds("z") == pytest.approx((0.2, 0.2))


def test_a_local_clash_is_found_in_a_base_too_dense_to_fit():
    dense = "".join(f"(x{i} | x{j})[0.5]" for i in range(32) for j in range(i))
    conflict = check(parse_knowledge(dense + "(x30)[0.9] (x31)[0.1]")).conflict
    assert [str(each.conditional) for each in conflict] == [
        "(x31 | x30)[0.5]",
        "(x30)[0.9]",
        "(x31)[0.1]",
    ]


def test_a_conflict_under_grounding_is_named_where_aggregating_is_too_large():
    base = parse_knowledge(TRANSITIVE + "(f(X,Y))[0.2] <X != Y> (f(a,b))[0.3]")
    with pytest.raises(TooLarge, match=r"(?s)P=6.*inconsistent under grounding.*f\(a,b\)"):
        check(base, domain={"P": 1000})


def test_a_conflict_under_aggregating_stands_where_grounding_fails(spr, tmp_path, monkeypatch):
    def settle(problem, real=solver.settle, **options):
        if problem.semantics == "grounding":
            raise NotConverged("not converged", "try again")
        return real(problem, **options)

    monkeypatch.setattr(solver, "settle", settle)
    path = tmp_path / "kb.rcl"
    path.write_text("signature P = {a, b} p(P) conditionals (p(X))[0.2] (p(X))[0.3]")
    assert [spr(command, path).exit_code for command in ("maxent", "check")] == [3, 3]


def test_wide_truth_tables_count_towards_the_budget():
    atoms = "; ".join(f"x{i}" for i in range(16))
    base = parse_knowledge(" ".join(f"(x{i} | {atoms})[0.6]" for i in range(16)))
    with pytest.raises(TooLarge, match="tabulating conditionals of up to 16 atoms"):
        fit(base, memory_gb=0.02)


def test_a_linear_program_counts_towards_the_budget():
    dense = parse_knowledge("".join(f"(x{i} | x{j})[0.5]" for i in range(14) for j in range(i)))
    with pytest.raises(TooLarge, match="a linear program"):
        ask(dense, "x12, x13", bounds=True, memory_gb=0.01)


def test_an_update_names_a_cause_from_any_earlier_stage():
    stages = [parse_knowledge(text) for text in ("(a)[0] (b)[0.5]", "(b)[0.7]", "(b | a)[0.9]")]
    with pytest.raises(Conflicting) as caught:
        fit(stages[0], update=stages[1:])
    assert list(map(str, caught.value.conflicts[0].earlier)) == ["(a)[0]"]


def test_a_thinned_range_says_how_to_get_every_size(spr):
    asked = ["maxent", "misanthrope", "--query", "likes(b,c)", "--domain", "Person=90..200"]
    assert "Person=90..200:1" in spr(*asked).stdout
    assert "Only 3 of the 111" in json.loads(spr(*asked, "--json").stdout)["notes"][0]
    assert sweep_domain("misanthrope", "Person", [3, 5, 7], "likes(b,c)").notes == []
