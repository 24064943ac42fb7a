"""The grammar reading: Old has a start symbol, and New is a whole sentence.

Legal      A parse: each row is a rule, and each but the first fills one slot of another.
Cost       B_E = −log2 P(parse), where each slot chooses among its own rules by their frequency.
Reference  The full parses: from the start symbol, with every slot filled and every word matched.

Any other parse is a *repair*, and has no probability. The three definitions take an alignment with
the rule of each of its rows, the root first.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from math import fsum, log2

from attrs import evolve

from sp_reasoner.alignment import Alignment
from sp_reasoner.corpus import Pattern
from sp_reasoner.readings.rules import Part, Rule, Rules

UNKNOWN = Part("word", ("",))
"""Stands for any word that the grammar lacks."""


def is_parse(alignment: Alignment, rules: Sequence[Rule]) -> bool:
    """Whether the rows are joined only where the brackets of one lie in a slot of another."""
    slots = {columns for part, columns in _placed(alignment, rules) if part.kind == "slot"}
    hung = _brackets(alignment, rules)
    joins = Counter(column for columns in hung for column in columns)
    shared = {column: len(held) - 1 for column, held in alignment.shared.items()}
    return slots.issuperset(hung) and len(set(hung)) == len(hung) and shared == joins


def parse_bits(rules: Sequence[Rule], grammar: Rules) -> float:
    """B_E = Σ −log2 P(rule | its nonterminal)."""
    return fsum([rule_bits(rule, grammar) for rule in rules])


def is_full(
    alignment: Alignment, rules: Sequence[Rule], roots: Collection[Part], sentence: Collection[int]
) -> bool:
    """Whether a parse fills one of these slots, and spells out just these positions of New."""
    matched = {(column,) for _, column in alignment.hits}
    taken = matched.union(_brackets(alignment, rules))
    return (
        rules[0].slot in roots
        and alignment.covered == set(sentence)
        and all(part.kind == "mark" or at in taken for part, at in _placed(alignment, rules))
    )


def _brackets(alignment: Alignment, rules: Sequence[Rule]) -> list[tuple[int, ...]]:
    """The columns of the outer brackets of each row but the root."""
    return [
        row.columns[: len(rule.slot.symbols) - 1] + row.columns[-1:]
        for row, rule in zip(alignment.rows[1:], rules[1:], strict=True)
    ]


def _placed(alignment: Alignment, rules: Sequence[Rule]) -> Iterator[tuple[Part, tuple[int, ...]]]:
    """Each part of each row, with its columns."""
    for row, rule in zip(alignment.rows, rules, strict=True):
        at = rule.body
        for part in rule.parts:
            yield part, row.columns[at : (at := at + len(part.symbols))]


def rule_bits(rule: Rule, grammar: Rules) -> float:
    """−log2 P(rule | its nonterminal)."""
    return log2(grammar.totals[rule.slot]) - log2(rule.pattern.frequency)


def open_classes(grammar: Rules) -> Iterator[Rule]:
    """A rule for an unknown word, for each nonterminal that has T ≥ 2 rules of one word.

    Its frequency is T − 1 times that of the rarest. In a treebank's grammar the rarest was seen
    once, so this is about the share of the class's tokens that were new when they were met.
    """
    for slot, rules in grammar.fillers.items():
        counts = [rule.pattern.frequency for rule in rules if _is_one_word(rule)]
        if len(counts) > 1:
            *opening, closing = slot.symbols
            symbols, frequency = (*opening, "?", "", closing), (len(counts) - 1) * min(counts)
            ids = tuple(range(len(symbols)))
            pattern = Pattern(symbols, frequency, grammar.nonterminal(slot), ids)
            yield Rule(pattern, slot, len(slot.symbols), (UNKNOWN,))


def _is_one_word(rule: Rule) -> bool:
    return [part.kind for part in rule.parts if part.kind != "mark"] == ["word"]


def guessed(rule: Rule, word: str) -> Rule:
    """The rule of an open class, for this unknown word."""
    *before, _, closing = rule.pattern.symbols
    label = f"{rule.pattern.label} -> {word!r} (unknown word)"
    pattern = evolve(rule.pattern, symbols=(*before, word, closing), label=label)
    return rule._replace(pattern=pattern, parts=(Part("word", (word,)),))
