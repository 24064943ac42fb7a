"""Seeded relational knowledge bases, and their worlds listed one by one."""

from fractions import Fraction
from itertools import product
from math import prod

import numpy as np

from pci_bridge.logic.formulas import TRUE, And, Atom, Equal, Iff, Is, Not, Or, Variable
from pci_bridge.logic.knowledge import Conditional, KnowledgeBase, Query
from pci_bridge.logic.signature import Predicate, Signature, Sort

SHAPES = [(), ("S",), ("S",), ("S",), ("T",), ("S", "S"), ("S", "T"), ("T", "S"), ("S", "T", "S")]


def ground_atoms(signature):
    return [
        Atom(predicate.name, terms)
        for predicate in signature.predicates
        for terms in product(*(signature.sort(sort).individuals() for sort in predicate.sorts))
    ]


def random_signature(rng, worlds=2**13):
    while True:
        sorts = [Sort("S", ["a", "b"], rng.randint(2, 5)), Sort("T", ["t"], rng.randint(1, 3))]
        predicates = [
            Predicate(name, rng.choice(SHAPES), ["u", "v", "w"] if rng.random() < 0.1 else [])
            for name in "pqrs"[: rng.randint(2, 4)]
        ]
        signature = Signature(sorts, predicates)
        if worlds / 64 <= prod(map(signature.states, ground_atoms(signature))) <= worlds:
            return signature


def random_formula(rng, signature, term, depth):
    if depth and rng.random() < 0.6:
        left, right = (random_formula(rng, signature, term, depth - 1) for _ in range(2))
        return rng.choice([And((left, right))] * 3 + [Or((left, right)), Iff(left, right)])
    predicate = rng.choice(signature.predicates)
    atom = Atom(predicate.name, tuple(map(term, predicate.sorts)))
    leaf = Is(atom, rng.choice(predicate.values)) if predicate.values else atom
    return Not(leaf) if rng.random() < 0.3 else leaf


def random_query(rng, signature, variables=2):
    """A query with up to this many variables; with none, it names any individuals."""
    pool = [Variable(name, rng.choice("SST")) for name in "XYZ"[:variables]]

    def term(sort):
        if not variables:
            return rng.choice(list(signature.sort(sort).individuals()))
        fitting = [each for each in pool if each.sort == sort]
        return rng.choice(fitting * 5 + [signature.sort(sort).constants[0]])

    premise = random_formula(rng, signature, term, 1) if rng.random() < 0.8 else TRUE
    query = Query(random_formula(rng, signature, term, rng.randint(0, 1)), premise)
    tests = []
    for variable in query.variables:
        others = [each for each in query.variables if each.sort == variable.sort]
        other = rng.choice([*others, rng.choice(signature.sort(variable.sort).constants)])
        if other != variable and rng.random() < 0.6:
            tests.append(
                Not(Equal(variable, other)) if rng.random() < 0.9 else Equal(variable, other)
            )
    restriction = tests[0] if len(tests) == 1 else rng.choice([And, And, Or])(tuple(tests))
    return Query(query.consequent, premise, restriction=restriction if tests else TRUE)


def random_base(rng, certain=0.2, worlds=2**13):
    """A knowledge base in which about a share `certain` of the probabilities are 0 or 1."""
    signature = random_signature(rng, worlds)
    conditionals = [
        random_query(rng, signature).stating(
            Fraction(rng.randint(0, 1))
            if rng.random() < certain
            else Fraction(rng.randint(1, 9), 10)
        )
        for _ in range(rng.randint(1, 4))
    ]
    return KnowledgeBase(signature, conditionals)


def random_crowd(rng, unary="p", intervals=0.0):
    """The text of a base on the sort S, with up to two variables and sometimes the constant a."""

    def literal(terms):
        x, y = rng.sample(terms, 2) if len(terms) > 1 else terms * 2
        atoms = [f"{rng.choice(unary)}({x})"] * 5 + [f"r({x},{y})"] * 6 * (x != y) + ["g"]
        return "!" * (rng.random() < 0.25) + rng.choice(atoms + [f"{unary[0]}(a)"] * named)

    lines, named = [], rng.random() < 0.3
    for _ in range(rng.randint(2, 5)):
        terms = rng.choice([["X"], ["X", "Y"], ["X", "Y"]])
        head, *body = dict.fromkeys(literal(terms) for _ in range(rng.randint(1, 3)))
        body = [each for each in body if each.lstrip("!") != head.lstrip("!")]
        text = f"({head}{' | ' * bool(body)}{', '.join(body)})"
        d = rng.choice([0, 0.01, 0.05, 0.1, 0.3, 0.5, 0.7, 0.9, 0.95, 1])
        stated = f"{d * 0.9:.3f}, {d * 0.9 + 0.1:.3f}" if rng.random() < intervals else d
        lines.append(f"{text}[{stated}]" + " <X != Y>" * ("X" in text and "Y" in text))
    declared = " ".join(f"{name}(S)" for name in unary)
    return f"signature S = {{a, b}} T = {{t}} {declared} r(S,S) g conditionals\n" + "\n".join(lines)


class Worlds:
    """Every world of a signature, as a column of states for each ground atom."""

    def __init__(self, signature):
        self.signature = signature
        atoms = ground_atoms(signature)
        columns = np.indices(list(map(signature.states, atoms))).reshape(len(atoms), -1)
        self.states = dict(zip(atoms, columns, strict=True))
        self.everywhere = np.ones(columns.shape[1], bool)

    def truth(self, formula, binding):
        def state(atom):
            return self.states[Atom(atom.predicate, tuple(binding.get(t, t) for t in atom.terms))]

        match formula:
            case Atom():
                return state(formula) == 1
            case Is(atom, value):
                return state(atom) == self.signature.predicate(atom.predicate).values.index(value)
            case Equal(left, right):
                return self.everywhere & (binding.get(left, left) == binding.get(right, right))
            case Not(operand):
                return ~self.truth(operand, binding)
            case And(operands):
                return np.all([self.everywhere, *(self.truth(f, binding) for f in operands)], 0)
            case Or(operands):
                return np.any([~self.everywhere, *(self.truth(f, binding) for f in operands)], 0)
            case Iff(left, right):
                return self.truth(left, binding) == self.truth(right, binding)

    def bindings(self, rule):
        """The admissible substitutions."""
        sorts = [self.signature.sort(each.sort).individuals() for each in rule.variables]
        every = [dict(zip(rule.variables, values, strict=True)) for values in product(*sorts)]
        return [binding for binding in every if self.truth(rule.restriction, binding)[0]]

    def counts(self, rule):
        """How many instances each world verifies and falsifies, as (2, worlds)."""
        counts = np.zeros((2, len(self.everywhere)), int)
        for binding in self.bindings(rule):
            premise = self.truth(rule.antecedent, binding)
            conclusion = self.truth(rule.consequent, binding)
            counts += [premise & conclusion, premise & ~conclusion]
        return counts

    def allowed(self, rules):
        """The worlds that no probability of 0 or 1 forbids."""
        allowed = self.everywhere.copy()
        for rule in rules:
            if isinstance(rule, Conditional) and rule.interval in [(0, 0), (1, 1)]:
                allowed &= self.counts(rule)[int(rule.probability)] == 0
        return allowed
