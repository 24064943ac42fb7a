"""A grammar under search, and the bits that it and the sentences cost.

With V = terminals + classes + 1, where rule r is used n_r times and class X n_X times:

    G = Σ_r (|r| + 1) log V                         each body is spelled, with an end mark
    E = Σ_X [log n_X! − Σ_{r ∈ X} log (n_r − 1)!]   each choice is sent as its count so far predicts

A symbol is one character, and a rule is a string: its head, then its body. Finding and replacing
a phrase, which is most of the search, is then done by `str`.
"""

from collections.abc import Iterable
from math import lgamma, log, log2
from typing import Any, TypeAlias

import numpy as np
from attrs import frozen

Rules: TypeAlias = dict[str, int]
"""Each rule, with the number of times that the sentences' derivations use it."""

END = "\0"
START = "\1"
FIRST_TERMINAL = 2
_LN2 = log(2)


@frozen
class Code:
    """Prices grammars over so many terminals. New classes are numbered from `first_class`."""

    terminals: int
    first_class: int

    def parts(self, rules: Rules) -> tuple[float, float]:
        """G and E.

        >>> [round(bits, 2) for bits in Code(2, 99).parts({START + "a": 2, START + "b": 1})]
        [8.0, 2.58]
        """
        totals: dict[str, int] = {}
        for rule, count in rules.items():
            totals[rule[0]] = totals.get(rule[0], 1) + count
        choices = sum(map(lgamma, totals.values())) - sum(map(lgamma, rules.values()))
        return len("".join(rules)) * self.symbol_bits(len(totals)), choices / _LN2

    def bits(self, rules: Rules) -> float:
        """G + E, rounded so that grammars which differ only in names and order compare equal."""
        grammar, encoding = self.parts(rules)
        return round(grammar + encoding, 5)

    def symbol_bits(self, classes: int) -> float:
        """log V."""
        return log2(self.terminals + classes + 1)

    def new_class(self, rules: Rules) -> str:
        """A symbol that these rules do not use."""
        taken, number = heads(rules), self.first_class
        while chr(number) in taken:
            number += 1
        return chr(number)


def heads(rules: Rules) -> str:
    """The head of each rule."""
    return "".join([rule[0] for rule in rules])


def pooled(rules: Iterable[tuple[str, int]]) -> Rules:
    """Equal rules become one, and X → X goes."""
    pool: Rules = {}
    for rule, count in rules:
        if rule in pool:
            pool[rule] += count
        elif rule[1:] != rule[0]:
            pool[rule] = count
    return pool


def as_array(strings: Iterable[str]) -> Any:
    """The symbols of rules or sentences, with `END` after each."""
    return np.frombuffer(END.join([*strings, ""]).encode("utf-32-le"), np.int32)
