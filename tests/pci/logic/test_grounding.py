"""Instances, parts and classes, against a plain list of the admissible substitutions."""

from collections import Counter
from random import Random

import numpy as np
import pytest

from pci_bridge.api.knowledge import load_knowledge
from pci_bridge.logic.classes import equal_classes, merge
from pci_bridge.logic.formulas import Variable
from pci_bridge.logic.grounding import count_instances, instances, split
from pci_bridge.logic.signature import Sort
from pci_bridge.logic.tables import truth_table
from sp_reasoner.base.errors import InputError, TooLarge
from tests.oracles.relational import Worlds, random_query, random_signature


def case(seed):
    rng = Random(seed)
    signature = random_signature(rng, worlds=2**10)
    query = random_query(rng, signature, variables=3)
    named = query.constants | set(rng.sample(["a", "b", "t"], rng.randint(0, 3)))
    return rng, signature, query, split(query, signature, named)


def listed(signature, *rules):
    return Counter(instance for rule in rules for instance in instances(rule, signature))


@pytest.mark.parametrize("seed", range(60))
def test_parts_divide_the_admissible_instances(seed):
    _, signature, query, parts = case(seed)
    expected = Counter(map(query.bound, Worlds(signature).bindings(query)))
    assert listed(signature, query) == expected
    assert listed(signature, *(part.rule for part in parts)) == expected
    assert count_instances(query, signature) == expected.total()
    for part in parts:
        assert listed(signature, part.rule).total() == part.size
        assert part.instance in listed(signature, part.rule)


@pytest.mark.parametrize("seed", range(150))
def test_merged_parts_have_the_same_instances(seed):
    rng, signature, query, parts = case(seed)
    while not parts:
        rng, signature, query, parts = case(rng.random())
    chosen = rng.sample(parts, rng.randint(1, len(parts)))
    merged = merge(query, chosen, signature)
    assert listed(signature, merged) == listed(signature, *(part.rule for part in chosen))


@pytest.mark.parametrize("seed", range(20))
def test_truth_tables_match_the_worlds(seed):
    rng = Random(seed)
    worlds = Worlds(random_signature(rng, worlds=2**8))
    formula = random_query(rng, worlds.signature, variables=0).antecedent
    table = truth_table(formula, list(worlds.states), worlds.signature)
    assert np.array_equal(table.ravel(), worlds.truth(formula, {}))


def test_a_million_individuals_are_counted_not_listed():
    base = load_knowledge("misanthrope", domain={"Person": 10**6})
    parts = split(base.conditionals[0], base.signature, base.named)
    assert [part.size for part in parts] == [999_999, 999_999, 999_999 * 999_998]


def test_classes_get_short_restrictions():
    base = load_knowledge("misanthrope")
    rule = base.conditionals[0]
    parts = split(rule, base.signature, base.named)
    values = [(float(part.pattern[Variable("U", "Person")] == "a"),) for part in parts]
    classes = equal_classes(rule, base.signature, parts, values)
    assert [(str(each.query), each.size) for each in classes] == [
        ("(likes(a,V) | likes(V,a))[0.9] <V != a>", 2),
        ("(likes(U,V) | likes(V,U))[0.9] <U != V, U != a>", 4),
    ]


def test_unnamed_individuals_never_take_a_constant_s_name():
    sort = Sort("P", ["P_2", "P__3"], size=4)
    assert len(set(sort.individuals())) == 4
    assert all(name in sort for name in sort.individuals())
    assert not any(name in sort for name in ["P___0", "P___1", "P___5", "P___04", "4", "P___²"])


@pytest.mark.parametrize(
    ("domain", "error", "message"),
    [
        ({"Person": 2}, InputError, "declares 3 constants"),
        ({"Persn": 5}, InputError, "did you mean 'Person'"),
        ({"Person": 10**13}, TooLarge, "individuals"),
    ],
)
def test_impossible_domains_are_refused(domain, error, message):
    with pytest.raises(error, match=message):
        load_knowledge("misanthrope", domain=domain)
