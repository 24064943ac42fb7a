"""One parse, written out as an alignment and as a bracketed tree."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from sp_reasoner.alignment import Alignment, Row
from sp_reasoner.corpus import New
from sp_reasoner.readings.grammar import UNKNOWN, guessed
from sp_reasoner.readings.rules import Part, Rule, Rules, name_of
from sp_reasoner.search.chart.forest import Derivation, Forest

Filler: TypeAlias = Rule | int | None
"""What takes a part of a rule: another rule, the word at a position of New, or nothing."""


class Tree(NamedTuple):
    """A parse in brackets, as an alignment, and as the rule of each row."""

    text: str
    alignment: Alignment
    rules: list[Rule]
    is_code: bool = False
    """Whether New is the code of the parse, and not its words."""


def fillers(
    forest: Forest, derivation: Derivation, new: New, positions: Sequence[int]
) -> Iterator[Filler]:
    """The root, then the filler of each part, depth first. `positions` places the chart's words."""
    start, graph, steps = forest.start, forest.graph, iter(derivation)
    for node, edge in steps:
        if rule := forest.rules.get(graph.rule[edge]):
            if rule.parts == (UNKNOWN,):
                rule = guessed(rule, new.symbols[positions[start[node]]])
            yield rule
            if not rule.parts:
                next(steps)  # the nothing that an empty rule is built from
        elif not graph.left[edge]:
            yield positions[start[node]] if forest.width[node] else None


def write_out(parse: Iterable[Filler], new: New, grammar: Rules) -> Tree:
    """Each rule becomes a row, which shares its outer brackets with the slot that it fills.

    In the tree, `(N ?)` is a slot left empty, and `the?` is a word that New lacks.
    """
    rows: list[Row] = []
    rules: list[Rule] = []
    hits: list[tuple[int, int]] = []
    tree: list[str] = []
    unfinished: list[tuple[Rule, list[Part], list[int]]] = []  # with its parts to come and columns
    columns: list[int] = []
    column = 0
    for filler in parse:
        part = unfinished[-1][1].pop() if unfinished else None
        if isinstance(filler, Rule):
            columns += range(column, column + len(filler.slot.symbols) - 1)
            columns = list(range(column, column := column + filler.body))
            unfinished.append((filler, list(reversed(filler.parts)), columns))
            tree.append(" (" + grammar.nonterminal(filler.slot))
        elif part:
            if filler is not None:
                hits.append((filler, column))
            columns += range(column, column := column + len(part.symbols))
            tree.append(_missing(part, grammar) if filler is None else " " + part.symbols[0])
        while unfinished and not unfinished[-1][1]:
            rules.append(unfinished.pop()[0])
            rows.append(Row(rules[-1].pattern, (*columns, column)))
            columns = unfinished[-1][2] if unfinished else []
            columns.append(column)
            column += 1
            tree.append(")")
    alignment = Alignment(new, tuple(reversed(rows)), tuple(hits))
    return Tree("".join(tree).lstrip(), alignment, rules[::-1])


def _missing(part: Part, grammar: Rules) -> str:
    if part.kind == "slot":
        return f" ({grammar.nonterminal(part)} ?)"
    return f" {name_of(part)}?" if part.kind == "word" else ""
