"""The search under `sp61`: the beam, with the chart's parses as further proposals."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from attrs import evolve

from sp_reasoner.corpus import Corpus, New
from sp_reasoner.readings.costs import Costs
from sp_reasoner.readings.reference import Found, split_reference
from sp_reasoner.readings.rules import meets_rules
from sp_reasoner.readings.scoring import Scored
from sp_reasoner.search.beam.checks import broken_rule_quickly
from sp_reasoner.search.beam.reasons import reasons
from sp_reasoner.search.beam.stages import search_patterns
from sp_reasoner.search.settings import Settings

if TYPE_CHECKING:
    from sp_reasoner.search.chart.trees import Tree


def search_sp61(corpus: Corpus, new: New, settings: Settings) -> Found:
    """The alignments of New with any ordered corpus, by the paper's rules."""
    search = _with_chart if meets_rules(corpus, new) else search_patterns
    found = search(corpus, new, settings)
    why = reasons(found.reference, Costs(corpus, new, settings.cost_factor), settings)
    return evolve(found, notes=[*found.notes, *why])


def _with_chart(corpus: Corpus, new: New, settings: Settings) -> Found:
    """A beam seldom reaches a parse of many rows. It does add the rows that cut across one."""
    from sp_reasoner.search.chart import seeds  # flat patterns never load the chart
    from sp_reasoner.search.chart.sentence import Sentence

    costs, parser = Costs(corpus, new, settings.cost_factor), seeds.parser_for(corpus, new)
    sentence = Sentence.of(parser, new, settings)
    trees = seeds.whole_trees(sentence, costs)
    found = search_patterns(corpus, new, settings, brief=bool(trees))
    if trees and trees[0].is_code:
        found = evolve(found, notes=[f"New is the code of {trees[0].text}"])
    if found.complete:
        return _with_trees(found, trees)
    proposed = trees or seeds.partial_trees(sentence, costs)
    legal = [
        tree.alignment
        for tree in proposed
        if len(tree.rules) <= (settings.max_rows or len(tree.rules))
        and not broken_rule_quickly(tree.alignment, empty_rules=corpus.start is not None)
    ]
    grown = search_patterns(corpus, new, settings, legal, parser.grammar.crossing)
    every = [*grown.reference, *grown.others, *found.reference, *found.others]
    found = evolve(
        split_reference(every, False, settings.focus), notes=found.notes, caveat=found.caveat
    )
    return _with_trees(found, proposed if corpus.start else trees)


def _with_trees(found: Found, seeds: Sequence["Tree"]) -> Found:
    """An alignment that is a seed with rows of other patterns added has the seed's tree."""
    trees = {seed.alignment.identity(): {"tree": seed.text} for seed in seeds}
    rules = {row.pattern.symbols for seed in seeds for row in seed.alignment.rows}

    def with_tree(scored: Scored) -> Scored:
        rows = [row for row in scored.alignment.rows if row.pattern.symbols in rules]
        tree = trees.get(scored.alignment.keeping(rows).identity()) if rows else None
        return evolve(scored, details=tree) if tree else scored

    reference, others = (list(map(with_tree, each)) for each in (found.reference, found.others))
    return evolve(found, reference=reference, others=others)
