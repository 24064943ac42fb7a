"""One parse, written out as an alignment and as a bracketed tree."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TypeAlias

from sp_reasoner.alignment import Alignment, Row
from sp_reasoner.corpus import New
from sp_reasoner.search.chart.forest import Derivation, Forest
from sp_reasoner.search.chart.kernels import NO_RULE
from sp_reasoner.search.chart.rules import Part, Rule, name_of

Filler: TypeAlias = Rule | int | None
"""What takes a part of a rule: another rule, the word at a position of New, or nothing."""


def fillers(
    forest: Forest, derivation: Derivation, rules: Mapping[int, Rule], positions: Sequence[int]
) -> Iterator[Filler]:
    """The root, then the filler of each part, depth first. `positions` places the chart's words."""
    rule_of, left = forest.graph.rule.data, forest.graph.left.data
    start, width = forest.start.data, forest.width.data
    steps = iter(derivation)
    for node, edge in steps:
        if rule_of[edge] != NO_RULE:
            yield (rule := rules[rule_of[edge]])
            if not rule.parts:
                next(steps)  # the nothing that an empty rule is built from
        elif not left[edge]:
            yield positions[start[node]] if width[node] else None


def write_out(parse: Iterable[Filler], new: New) -> tuple[Alignment, str]:
    """Each rule becomes a row, which shares its outer brackets with the slot that it fills.

    In the tree, `(N ?)` is a slot left empty, and `the?` is a word that New lacks.
    """
    rows: list[Row] = []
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
            tree.append(" (" + _label(filler.slot))
        elif part:
            if filler is not None:
                hits.append((filler, column))
            columns += range(column, column := column + len(part.symbols))
            tree.append(_missing(part) if filler is None else " " + part.symbols[0])
        while unfinished and not unfinished[-1][1]:
            rows.append(Row(unfinished.pop()[0].pattern, (*columns, column)))
            columns = unfinished[-1][2] if unfinished else []
            columns.append(column)
            column += 1
            tree.append(")")
    return Alignment(new, tuple(reversed(rows)), tuple(hits)), "".join(tree).lstrip()


def _label(slot: Part) -> str:
    """Without the primes that keep a nonterminal apart from a word spelled like it."""
    return name_of(slot).rstrip("'")


def _missing(part: Part) -> str:
    return {"slot": f" ({_label(part)} ?)", "word": f" {name_of(part)}?", "mark": ""}[part.kind]
