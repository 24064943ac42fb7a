"""What the chart proposes to the beam, under `sp61`."""

from functools import partial
from itertools import islice

from sp_reasoner.corpus import Corpus, New
from sp_reasoner.readings.costs import Costs
from sp_reasoner.readings.rules import Rule, find_rules
from sp_reasoner.search.chart.decoding import decode
from sp_reasoner.search.chart.forest import Forest
from sp_reasoner.search.chart.parser import Parser, build_parser, parser_of
from sp_reasoner.search.chart.sentence import Sentence
from sp_reasoner.search.chart.trees import Tree

SEEDS = 10
"""The parses proposed for each order of New, whatever `top` is: they decide probabilities."""
_MANY_PATTERNS = 1_000


def parser_for(corpus: Corpus, new: New) -> Parser:
    """A few rules among many unrelated patterns are found without reading the rest."""
    many = len(corpus.patterns) > _MANY_PATTERNS and (Parser, False) not in corpus.derived
    if many and (few := _few_linked_to(corpus, new, 100)):
        return build_parser(find_rules(corpus, few, loose=True))
    return parser_of(corpus, loose=True)


def _few_linked_to(corpus: Corpus, new: New, most: int) -> list[int] | None:
    """The patterns that shared symbols link to New, or None if there are more than `most`."""
    linked: set[int] = set()
    symbols = set(new.positions)
    while symbols:
        holders = corpus.holding.get(symbols.pop(), ())
        if len(holders) > 10 * most or len(linked) > most:
            return None
        for number in set(holders) - linked:
            linked.add(number)
            symbols.update(corpus.patterns[number].symbols)
    return sorted(linked)


def whole_trees(sentence: Sentence, costs: Costs) -> list[Tree]:
    """The best few full parses, or else the parse whose code is New."""
    orders = [] if sentence.unknown else sentence.orders()[0]
    trees = [tree for each in orders for tree in _best(each, each.full_parses(), costs, SEEDS)]
    coded = None if trees else decode(sentence.parser.grammar, costs.corpus, costs.new)
    return [coded] if coded else trees


def partial_trees(sentence: Sentence, costs: Costs) -> list[Tree]:
    """The tree of the known words that has the fewest faults."""
    known = sentence.known_part()
    return _best(known, known.repairs(), costs, 1) if known.positions else []


def _best(sentence: Sentence, forest: Forest | None, costs: Costs, count: int) -> list[Tree]:
    if forest is None:
        return []
    return list(islice(sentence.trees(forest.weighted(partial(_bits, costs))), count))


def _bits(costs: Costs, rule: Rule, hangs: bool) -> float:
    """V, which in a tree depends only on whether the row fills a slot."""
    *opening, closing = map(costs.symbol_bits, rule.slot.symbols)
    steps = 1 if rule.parts else rule.body - len(opening) + 1
    implied = sum(opening) + closing * costs.gap_factor(steps**2)
    return max(0.0, costs.pattern_bits(rule.pattern) - implied * hangs)
