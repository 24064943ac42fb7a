"""The search under `sp61`: the beam, with the chart's parses as further proposals."""

from collections.abc import Sequence

from attrs import evolve

from sp_reasoner.corpus import Corpus, New
from sp_reasoner.readings.reference import Found, split_reference
from sp_reasoner.readings.scoring import Scored
from sp_reasoner.search.beam.stages import search_patterns
from sp_reasoner.search.chart.rules import meets_rules
from sp_reasoner.search.settings import Settings


def search_sp61(corpus: Corpus, new: New, settings: Settings) -> Found:
    """The alignments of New with any ordered corpus, by the paper's rules."""
    found = search_patterns(corpus, new, settings)
    if not meets_rules(corpus, new):
        return found
    from sp_reasoner.search.chart.seeds import parses_for_beam

    seeds, crossing = parses_for_beam(corpus, new, settings)
    if seeds and not found.complete:
        alignments = [seed.alignment for seed in seeds]
        grown = search_patterns(corpus, new, evolve(settings, focus=None), alignments, crossing)
        every = [*grown.reference, *found.reference, *found.others]
        found = evolve(split_reference(every, False, settings.focus), caveat=found.caveat)
    return _with_trees(found, seeds)


def _with_trees(found: Found, seeds: Sequence[Scored]) -> Found:
    """An alignment that is a seed with rows of other patterns added has the seed's tree."""
    trees = {seed.alignment.identity(): seed.details for seed in seeds}
    rules = {row.pattern.symbols for seed in seeds for row in seed.alignment.rows}

    def with_tree(scored: Scored) -> Scored:
        rows = [row for row in scored.alignment.rows if row.pattern.symbols in rules]
        tree = trees.get(scored.alignment.keeping(rows).identity()) if rows else None
        return evolve(scored, details=tree) if tree else scored

    reference, others = (list(map(with_tree, each)) for each in (found.reference, found.others))
    return evolve(found, reference=reference, others=others)
