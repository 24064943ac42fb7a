"""The grammar reading: Old has a start symbol, and New is a whole sentence.

Legal      A parse: each row is a rule, and each but the first fills one slot of another.
Cost       B_E = −log2 P(parse), where each slot chooses among its own rules by their frequency.
Reference  The full parses: from the start symbol, with every slot filled and every word matched.

Any other parse is a *repair*, and has no probability. Each function here takes an alignment with
the rule of each of its rows, the root first.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from math import fsum, log2

from attrs import evolve

from sp_reasoner.alignment import Alignment
from sp_reasoner.corpus import Corpus, Pattern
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
    """What it costs to choose this rule for its slot."""
    return choice_bits(rule.pattern.frequency, grammar.totals[rule.slot])


def choice_bits(frequency: float, total: float) -> float:
    """−log2(frequency / total): the cost of one choice among rivals.

    >>> choice_bits(1, 8)
    3.0
    """
    return log2(total) - log2(frequency)


def open_classes(grammar: Rules) -> Iterator[Rule]:
    """A rule for an unknown word, for each nonterminal that has T ≥ 2 rules of one word.

    Its frequency is T − 1 times that of the rarest. In a treebank's grammar the rarest was seen
    once, so this is about the share of the class's tokens that were new when they were met.
    """
    for slot, rules in grammar.fillers.items():
        counts = [rule.pattern.frequency for rule in rules if _is_one_word(rule)]
        if len(counts) > 1:
            *opening, closing = slot.symbols
            pattern = Pattern([*opening, "?", "", closing], (len(counts) - 1) * min(counts))
            named = evolve(
                pattern, label=grammar.nonterminal(slot), ids=tuple(range(len(opening) + 3))
            )
            yield Rule(named, slot, len(slot.symbols), (UNKNOWN,))


def _is_one_word(rule: Rule) -> bool:
    return [part.kind for part in rule.parts if part.kind != "mark"] == ["word"]


def guessed(rule: Rule, word: str) -> Rule:
    """The rule of an open class, for this unknown word."""
    *before, _, closing = rule.pattern.symbols
    label = f"{rule.pattern.label} -> {word!r} (unknown word)"
    pattern = evolve(rule.pattern, symbols=(*before, word, closing), label=label)
    return rule._replace(pattern=pattern, parts=(Part("word", (word,)),))


def message_bits(alignment: Alignment, corpus: Corpus) -> float:
    """B_E = Σ −log2(frequency / the total frequency of its rivals) over the Old rows.

    Rows are sent from left to right. One whose head is in a column already sent *hangs* from it,
    and its rivals are the patterns with that head; those of any other row are all of Old.
    The first row hangs from a grammar's start symbol.
    """
    sent: set[int] = set()
    bits = []
    for row in sorted(alignment.rows, key=lambda row: (row.columns[0], -row.pattern.frequency)):
        pattern = row.pattern
        head = pattern.symbols[at := pattern.head]
        hangs = row.columns[at] in sent if sent else head == corpus.start
        rivals = corpus.head_frequency(head) if hangs else corpus.total_frequency
        bits.append(choice_bits(pattern.frequency, rivals))
        sent.update(row.columns)
    return fsum(bits)
