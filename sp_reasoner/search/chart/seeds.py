"""What the chart proposes to the beam, under `sp61`."""

from sp_reasoner.corpus import Corpus, New
from sp_reasoner.readings.scoring import Scored
from sp_reasoner.search.chart.decoding import decode
from sp_reasoner.search.chart.proposals import Sentence
from sp_reasoner.search.chart.search import _parser_for
from sp_reasoner.search.settings import Settings


def parses_for_beam(
    corpus: Corpus, new: New, settings: Settings
) -> tuple[list[Scored], tuple[int, ...]]:
    """The best few parses, and the numbers of the patterns that cut across the rules."""
    sentence = Sentence(_parser_for(corpus, new), corpus, new, settings, range(len(new.symbols)))
    grammar = sentence.parser.grammar
    if not grammar.rules:
        return [], ()
    if parses := sentence.full_parses():
        seeds = parses.seeds
    else:
        one = decode(grammar, sentence.costs, settings.coding) or sentence.partial_parse()
        seeds = [one] if one else []
    most = settings.max_rows
    return [s for s in seeds if not most or len(s.alignment.rows) <= most], grammar.crossing
