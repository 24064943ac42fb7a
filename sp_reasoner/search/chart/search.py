"""The search under the grammar reading: the chart, which sums over every full parse."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from heapq import merge
from itertools import islice
from operator import attrgetter

from attrs import define, evolve

from sp_reasoner.base.errors import InputError
from sp_reasoner.corpus import Corpus, New
from sp_reasoner.readings.costs import Costs
from sp_reasoner.readings.grammar import is_full, is_parse, parse_bits, rule_bits
from sp_reasoner.readings.reference import Found
from sp_reasoner.readings.rules import Rules
from sp_reasoner.readings.scoring import Scored
from sp_reasoner.search.chart.decoding import decode
from sp_reasoner.search.chart.forest import Forest, Parses
from sp_reasoner.search.chart.parser import parser_of
from sp_reasoner.search.chart.sentence import MOST_ORDERS, Sentence
from sp_reasoner.search.chart.sums import Listed, Sums
from sp_reasoner.search.chart.trees import Tree
from sp_reasoner.search.settings import Settings

LISTED = 10
"""How many parses are listed, unless `top` says."""
_MOST_PASSED_OVER = 1_000

_FULL_PARSES = "Relative probabilities are shares of all the full parses, listed or not."
_PIECES = "Several arguments are pieces in no set order. To parse a sentence, put it in quotes."
_SOME_ORDERS = f"Only the first {MOST_ORDERS} orders of the pieces were tried."
_CYCLE = "The sums over all parses are not exact: a cycle of rules is too likely."
_WORD_OR_ID = (
    "A word of New may be the ID of a rule, so a parse may be counted twice. "
    "To settle it, put a number after the label of each rule."
)
_WORDS_AS_IDS = (
    "These probabilities suppose that a rule with no number begins with its ID, which New need not "
    "match. If those are words, the grammar does not generate New. "
    "To settle it, put a number after the label of each rule."
)
_REPAIR = "The grammar does not generate New. What is shown is a repair, and has no probability."
_FAULTS = "This tree has the fewest faults: (N ?) is an empty slot, and word? is not in New."


def search_grammar(corpus: Corpus, new: New, settings: Settings) -> Found:
    """The full parses of New. Failing those, the parse whose code it is, or else a repair."""
    parser, costs = parser_of(corpus), Costs(corpus, new, settings.cost_factor)
    sentence = Sentence.of(parser, new, settings)
    search = _Search(sentence, parser.grammar, costs, settings)
    found = (
        (not sentence.unknown and search.full_parses())
        or search.from_code()
        or search.with_words_as_ids()
        or search.with_guesses()
        or search.repair()
    )
    notes = [*found.notes, *[_PIECES] * (len(new.pieces) > 1), *_not_rules(search.grammar, corpus)]
    return evolve(found, notes=notes)


@define
class _Search:
    """The ways to answer, each of which gives `None` where it does not apply."""

    sentence: Sentence
    grammar: Rules
    costs: Costs
    settings: Settings

    def full_parses(self) -> Found | None:
        orders, every_order = self.sentence.orders()
        if not (parsed := self._parsed(orders)):
            return None
        every = Sums([parses for _, parses in parsed])
        doubts = {
            _SOME_ORDERS: not every_order,
            _CYCLE: not all(parses.exact for parses in every.orders),
            _WORD_OR_ID: not every.marks().isdisjoint(self.sentence.new.positions),
        }
        return Found(
            self._listed(parsed, self._member, self.settings.top or LISTED),
            complete=not any(doubts.values()),
            log2_total=every.log2_total(),
            notes=[_FULL_PARSES],
            holding=every.holding,
            caveat=" ".join(filter(doubts.__getitem__, doubts)),
        )

    def with_words_as_ids(self) -> Found | None:
        """The parses that would be full if the rules with no number began with their IDs."""
        if all(rule.body == len(rule.slot.symbols) for rule in self.grammar.rules):
            return None
        parser = parser_of(self.costs.corpus, loose=True)
        sentence = Sentence.of(parser, self.costs.new, self.settings)
        search = _Search(sentence, parser.grammar, self.costs, self.settings)
        found = None if sentence.unknown else search.full_parses()
        return found and evolve(found, complete=False, caveat=_WORDS_AS_IDS)

    def from_code(self) -> Found | None:
        """A code names one parse. If it leaves a slot empty, it is the code of a repair."""
        if not (tree := decode(self.grammar, self.costs.corpus, self.costs.new)):
            return None
        notes = [f"New is the code of {tree.text}"]
        slots = sum(part.kind == "slot" for rule in tree.rules for part in rule.parts)
        if tree.rules[0].slot in self.grammar.roots and slots == len(tree.rules) - 1:
            return Found([self._scored(tree)], notes=notes)
        return self._repairs([self._scored(tree, repair=True, unknown=[])], *notes)

    def with_guesses(self) -> Found | None:
        """The parses that would be full if the unknown words belonged to open classes."""
        sentence = self.sentence
        if not 0 < len(sentence.unknown) < len(sentence.positions):
            return None
        if not (parsed := self._parsed(sentence.orders()[0])):
            return None
        return self._repairs(self._listed(parsed, self._repaired, self.settings.top or LISTED))

    def repair(self) -> Found:
        sentence = self.sentence
        if len(sentence.unknown) == len(sentence.positions) or not (forest := sentence.repairs()):
            return Found([])
        tree = next(sentence.trees(self._weighted(forest)))
        root, notes = self.grammar.nonterminal(tree.rules[0].slot), [_FAULTS]
        if is_full(tree.alignment, tree.rules, [tree.rules[0].slot], sentence.positions):
            start = next(map(self.grammar.nonterminal, self.grammar.roots), self.grammar.start)
            notes = [
                f"New is a whole {root}, but the start symbol is {start}. "
                f"To start from {root}, name it: in a .cfg or .pcfg file, with %start {root}"
            ]
        if not sentence.orders()[1]:
            notes.append(_SOME_ORDERS)
        return self._repairs([self._repaired(tree)], *notes)

    def _repairs(self, listed: Sequence[Scored], *notes: str) -> Found:
        if unknown := listed[0].details["unknown"]:
            words = ", ".join(dict.fromkeys(unknown))
            notes = (f"Not in the grammar, and put in the likeliest open class: {words}", *notes)
        return Found([], listed, complete=False, notes=notes, caveat=_REPAIR)

    def _parsed(self, orders: Iterable[Sentence]) -> list[tuple[Sentence, Parses]]:
        return [(each, self._weighted(forest)) for each in orders if (forest := each.full_parses())]

    def _weighted(self, forest: Forest) -> Parses:
        return forest.weighted(lambda rule, _: rule_bits(rule, self.grammar))

    def _listed(
        self, parsed: Iterable[tuple[Sentence, Parses]], score: Callable[[Tree], Scored], count: int
    ) -> "Listed":
        """`max_rows`, like `top`, only trims the list."""
        each_order = [map(score, sentence.trees(parses)) for sentence, parses in parsed]
        ranked: Iterator[Scored] = iter(merge(*each_order, key=attrgetter("code_bits")))
        if most := self.settings.max_rows:
            tried = islice(ranked, count + _MOST_PASSED_OVER)
            ranked = (each for each in tried if len(each.alignment.rows) <= most)
        if not (listed := Listed(islice(ranked, count))):
            problem = f"the likeliest parses of New all have more rows than {most}"
            raise InputError(problem, "raise --max-rows, or leave it out")
        return listed

    def _member(self, tree: Tree) -> Scored:
        assert is_full(tree.alignment, tree.rules, self.grammar.roots, self.sentence.positions)
        return self._scored(tree)

    def _repaired(self, tree: Tree) -> Scored:
        symbols, known = self.costs.new.symbols, self.sentence.parser.words
        unknown = [symbols[at] for at, _ in tree.alignment.hits if symbols[at] not in known]
        return self._scored(tree, repair=True, unknown=unknown)

    def _scored(self, tree: Tree, **details: object) -> Scored:
        assert is_parse(tree.alignment, tree.rules), tree.text
        bits = self.costs.new_bits(tree.alignment), parse_bits(tree.rules, self.grammar)
        return Scored(tree.alignment, *bits, {"tree": tree.text, **details})


def _not_rules(grammar: Rules, corpus: Corpus) -> Iterator[str]:
    if others := grammar.crossing:
        first = min(str(corpus.patterns[number]) for number in others)
        more = f", and {len(others) - 1:,} more" * (len(others) > 1)
        yield (
            f"Not a rule, and so no part of any parse: [{first}]{more}. "
            "To use such patterns, take out the start symbol or add --coding sp61."
        )
