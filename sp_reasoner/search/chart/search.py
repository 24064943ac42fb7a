"""Choose between the chart and the beam, or let the one propose and the other add rows."""

from collections.abc import Sequence
from functools import partial
from itertools import chain, groupby, islice, permutations
from weakref import finalize

from attrs import evolve

from sp_reasoner.corpus import Corpus, New
from sp_reasoner.readings.reference import Found, split_reference
from sp_reasoner.readings.scoring import Scored
from sp_reasoner.search.beam.stages import search_patterns
from sp_reasoner.search.chart.decoding import decode
from sp_reasoner.search.chart.parser import Parser, build_parser
from sp_reasoner.search.chart.proposals import LISTED, Proposals, Sentence, holding
from sp_reasoner.search.chart.rules import few_linked_to, find_rules
from sp_reasoner.search.settings import Settings

SHORT_NEW, FEW_RULES = 12, 30
"""Up to these sizes, the beam quickly finds the alignments that are not parses as well."""
_MOST_ORDERS = 24
_MANY_PATTERNS = 1_000

_NO_PARSE = (
    "The grammar does not generate New, so this is the partial alignment with the fewest faults. "
    "In its tree, (N ?) is an empty slot and word? is a word that New lacks."
)
_FULL_PARSES = "Relative probabilities are shares of all the full parses, listed or not."
_PIECES = "Several arguments are pieces in no set order. To parse a sentence, put it in quotes."
_ONLY_ONE = "No other alignment was looked for, so the probabilities are this one's alone."
_ONLY_BEST = f"The probabilities are shares of the best {LISTED} parses at most, not of all."
_SOME_ORDERS = f"{_ONLY_BEST} At most {_MOST_ORDERS} orders of the pieces were tried."
_ONLY_FULL = "Only full parses are counted, not alignments with empty slots or inferred words."
_UNSURE = "The sums over all parses are not exact: a cycle of rules is too likely, or a word an ID."
_parsers: dict[int, Parser] = {}


def parser_of(corpus: Corpus) -> Parser:
    """The parser of a corpus, built once and kept for as long as the corpus lives."""
    if id(corpus) not in _parsers:
        _parsers[id(corpus)] = build_parser(find_rules(corpus, range(len(corpus.patterns))))
        finalize(corpus, _parsers.pop, id(corpus))
    return _parsers[id(corpus)]


def _parser_for(corpus: Corpus, new: New) -> Parser:
    """A few rules among many unrelated patterns are found without reading the rest."""
    many = corpus.start is None and len(corpus.patterns) > _MANY_PATTERNS
    if many and id(corpus) not in _parsers and (few := few_linked_to(corpus, new, 100)):
        return build_parser(find_rules(corpus, few))
    return parser_of(corpus)


def search_grammar(corpus: Corpus, new: New, settings: Settings) -> Found:
    """The alignments of New with patterns of which some have the form of rules."""
    sentence = Sentence(_parser_for(corpus, new), corpus, new, settings, range(len(new.symbols)))
    if not sentence.parser.grammar.rules:
        return search_patterns(corpus, new, settings)
    if corpus.start and len(new.pieces) > 1 and not settings.focus and not settings.beam:
        return _in_any_order(sentence)
    parses = sentence.full_parses()
    if not parses and (coded := decode(sentence.parser.grammar, sentence.costs, settings.coding)):
        return _from_code(sentence, coded)
    if not parses and corpus.start is None and not _may_be_query(sentence):
        parses = sentence.full_parses(any_root=True)
    return _from_parses(sentence, parses) if parses else _from_partial_parse(sentence)


def _may_be_query(sentence: Sentence) -> bool:
    """Nested patterns with no start symbol may be classes and parts, and a short New a query.

    Many rules with recursion among them are a grammar, unless New names one of their labels.
    """
    corpus, new, grammar = sentence.corpus, sentence.new, sentence.parser.grammar
    if corpus.start is not None or len(new.symbols) > SHORT_NEW:
        return False
    return len(grammar.rules) <= FEW_RULES or not grammar.recursive or bool(_non_words(sentence))


def _non_words(sentence: Sentence) -> set[str]:
    """The symbols of New that Old holds, but not as words."""
    known, words = sentence.corpus.holding, sentence.parser.words
    return {each for each in sentence.new.positions if each in known and each not in words}


def _from_code(sentence: Sentence, parse: Scored) -> Found:
    """The parse itself, joined by the beam's alignments where they are few or are asked for."""
    corpus, settings = sentence.corpus, sentence.settings
    small = corpus.start is None and len(sentence.parser.grammar.rules) <= FEW_RULES
    if small or settings.beam is not None or settings.focus:
        found = _beside_beam(sentence, [parse])
    else:
        found = _with_crossing_rows(sentence, [parse], _ONLY_ONE)
    return evolve(found, notes=[f"New is the code of {parse.details['tree']}"])


def _in_any_order(sentence: Sentence) -> Found:
    """The best parses of the pieces in their first few orders, or else a partial one as given."""
    places = groupby(sentence.order, sentence.new.piece_of.__getitem__)
    orders = islice(permutations([list(piece) for _, piece in places]), _MOST_ORDERS)
    parsed = (evolve(sentence, order=list(chain(*order))).full_parses() for order in orders)
    if seeds := [seed for parses in parsed if parses for seed in parses.seeds]:
        best = split_reference(seeds, complete=False).reference[:LISTED]
        return evolve(_with_crossing_rows(sentence, best, _SOME_ORDERS), notes=[_PIECES])
    found = _from_partial_parse(sentence)
    return evolve(found, notes=[*found.notes, _PIECES])


def _from_parses(sentence: Sentence, parses: Proposals) -> Found:
    """The full parses are the `whole` reference set under `message`, unless New may be a query."""
    grammar, new, settings = sentence.parser.grammar, sentence.new, sentence.settings
    small = len(new.symbols) <= SHORT_NEW and len(grammar.rules) <= FEW_RULES
    query = _may_be_query(sentence)
    decisive = settings.coding == "message" and not grammar.crossing
    whole = decisive and not (query and grammar.recursive)
    if not _is_plain(sentence) or (small and not decisive) or (settings.beam and not whole):
        return _beside_beam(sentence, parses.seeds)
    if query and not grammar.recursive and (small or grammar.has_attributes):
        found = _beside_beam(sentence, parses.seeds)
        if not decisive or not all("tree" in each.details for each in found.reference):
            return found  # New fits classes that it does not spell out in full
    diverges = not decisive and not parses.parses.exact  # under `sp61`, a cycle may be free
    if grammar.crossing or diverges:
        return _with_crossing_rows(sentence, parses.seeds)
    return Found(
        parses,
        complete=whole and parses.exact,
        log2_total=-parses.parses.total_bits,
        notes=[_FULL_PARSES],
        holding=partial(holding, parses.parses, parses.rules),
        caveat=_UNSURE if whole else _ONLY_FULL,
    )


def _from_partial_parse(sentence: Sentence) -> Found:
    corpus, new, settings = sentence.corpus, sentence.new, sentence.settings
    query = _may_be_query(sentence)
    if query and len(sentence.parser.grammar.rules) <= FEW_RULES:
        return search_patterns(corpus, new, settings)
    best = sentence.partial_parse()
    if query or best is None or settings.beam is not None or not _is_plain(sentence):
        return _beside_beam(sentence, [best] if best else [])
    return evolve(_with_crossing_rows(sentence, [best], _ONLY_ONE), notes=[_NO_PARSE])


def _is_plain(sentence: Sentence) -> bool:
    """Whether New is one sentence, all in focus, and not a code or a query that closes a slot."""
    new, focus = sentence.new, sentence.settings.focus
    closes = any(each.startswith("#") or each == ">" for each in _non_words(sentence))
    ordered = len(new.pieces) == 1 or sentence.corpus.start is not None
    return ordered and not closes and (not focus or len(focus) == len(new.symbols))


def _with_crossing_rows(
    sentence: Sentence, seeds: Sequence[Scored], caveat: str = _ONLY_BEST
) -> Found:
    """The seeds, and whatever the beam makes of them with the cross-cutting patterns."""
    crossing, settings = sentence.parser.grammar.crossing, evolve(sentence.settings, focus=None)
    if not crossing:
        return Found(seeds, complete=False, caveat=caveat)
    alignments = [seed.alignment for seed in seeds]
    found = search_patterns(sentence.corpus, sentence.new, settings, alignments, crossing)
    return evolve(_with_trees(found, seeds), complete=False, caveat=caveat)


def _beside_beam(sentence: Sentence, seeds: Sequence[Scored]) -> Found:
    """The beam's own answer, joined by the chart's unless it is known to have missed nothing."""
    corpus, new, settings = sentence.corpus, sentence.new, sentence.settings
    found = search_patterns(corpus, new, settings)
    if seeds and not found.complete:
        proposed = _with_crossing_rows(sentence, seeds).reference
        both = split_reference([*proposed, *found.reference, *found.others], False, settings.focus)
        found = evolve(both, caveat=found.caveat)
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
