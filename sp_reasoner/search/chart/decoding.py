"""From a code back to its sentence. A code names its rules depth first, so no search is needed."""

from collections.abc import Iterator
from functools import cache
from itertools import islice

from attrs import evolve

from sp_reasoner.corpus import Corpus, New, Symbols
from sp_reasoner.readings.rules import Part, Rule, Rules, slot_opened_by
from sp_reasoner.readings.sp61.coding import code_columns
from sp_reasoner.search.chart.trees import Filler, Tree, write_out

_MOST_PARTS = 100_000
"""A rule with no rival takes nothing from the code, so such rules could expand for ever."""


def decode(grammar: Rules, corpus: Corpus, new: New) -> Tree | None:
    """The parse whose code is New, if there is one."""
    root = slot_opened_by(new.symbols)
    if root not in grammar.fillers or len(new.pieces) > 1:
        return None
    parse = list(islice(_named(grammar, corpus, root, new.symbols), _MOST_PARTS))
    if parse[0] is None or len(parse) == _MOST_PARTS:
        return None
    tree = write_out(parse, new, grammar)
    columns = code_columns(tree.alignment, corpus)
    if tuple([tree.alignment.projection[column] for column in columns]) != new.symbols:
        return None
    alignment = evolve(tree.alignment, hits=tuple(enumerate(columns)))
    return tree._replace(alignment=alignment, is_code=True)


def _named(grammar: Rules, corpus: Corpus, root: Part, code: Symbols) -> Iterator[Filler]:
    """Each slot takes the rule whose ID comes next in the code, or else stays empty."""

    @cache
    def by_id(slot: Part) -> tuple[dict[Symbols, Rule], list[int]]:
        rules = {_own_id(rule, corpus): rule for rule in grammar.fillers.get(slot, ())}
        return rules, sorted(set(map(len, rules)), reverse=True)

    at, agenda = len(root.symbols) - 1, [root]
    while agenda:
        part = agenda.pop()
        if part.kind != "slot":
            yield 0 if part.kind == "word" else None  # any position: the hits are replaced
            continue
        rules, lengths = by_id(part)
        ids = (code[at : at + length] for length in lengths)
        if (own := next(filter(rules.__contains__, ids), None)) is None:
            yield None
        else:
            yield rules[own]
            at += len(own)
            agenda += reversed(rules[own].parts)


def _own_id(rule: Rule, corpus: Corpus) -> Symbols:
    """The ID symbols of a rule, less the brackets that it shares with its slot."""
    symbols = rule.pattern.symbols
    inner = range(len(rule.slot.symbols) - 1, len(symbols) - 1)
    return tuple([symbols[at] for at in corpus.id_positions(rule.pattern) if at in inner])
