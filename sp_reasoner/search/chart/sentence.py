"""What the chart finds in one sentence: all its full parses, or the trees with fewest faults."""

from array import array
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, groupby, islice, permutations
from math import factorial, inf

from attrs import evolve, frozen

from sp_reasoner.corpus import New
from sp_reasoner.search.chart.arrays import Ints, ints
from sp_reasoner.search.chart.forest import Forest, Parses, pack
from sp_reasoner.search.chart.kernels import LEFT_OVER, UNKNOWN_LEFT_OVER, Chart, least_faulty
from sp_reasoner.search.chart.parser import Parser
from sp_reasoner.search.chart.trees import Tree, fillers, write_out
from sp_reasoner.search.settings import Settings

MOST_ORDERS = 120
_REPAIR_EDGES = 5_000_000


@frozen
class Sentence:
    """New, with the `positions` that a parser is to read, in order."""

    parser: Parser
    new: New
    positions: Sequence[int]
    memory_gb: float

    @classmethod
    def of(cls, parser: Parser, new: New, settings: Settings) -> "Sentence":
        """The words in focus, or else all of New."""
        positions = sorted(settings.focus or range(len(new.symbols)))
        return cls(parser, new, positions, settings.memory_gb)

    @cached_property
    def unknown(self) -> list[int]:
        """The positions of the words that no rule has."""
        return [at for at in self.positions if self.new.symbols[at] not in self.parser.words]

    def known_part(self) -> "Sentence":
        """This sentence without its unknown words."""
        return evolve(self, positions=sorted(set(self.positions).difference(self.unknown)))

    def orders(self) -> tuple[list["Sentence"], bool]:
        """The different sentences that the pieces make, and whether these are all of them."""
        pieces = [list(own) for _, own in groupby(self.positions, self.new.piece_of.__getitem__)]
        if len(pieces) == 1:
            return [self], True
        distinct: dict[tuple[str, ...], Sentence] = {}
        for order in islice(permutations(pieces), MOST_ORDERS):
            positions = list(chain(*order))
            words = tuple([self.new.symbols[at] for at in positions])
            distinct.setdefault(words, evolve(self, positions=positions))
        return list(distinct.values()), factorial(len(pieces)) <= MOST_ORDERS

    def full_parses(self) -> Forest | None:
        """Those that fill every slot and match every word. An unknown word is in an open class."""
        chart = self._exact_chart
        last_row = chart.latest[-len(chart.empty) :]
        nodes = (last_row[label] for label in self.parser.roots)
        return self._packed(chart, [node for node in nodes if node and not chart.start[node]])

    def repairs(self) -> Forest | None:
        """The trees that have the fewest faults, under the start symbol if any of them is."""
        # Of two charts with the same fewest faults, the wider has all the trees.
        _, roots, chart = min(self._wider_charts(), key=lambda each: (each[0], -each[2].allowance))
        proper = [node for node in roots if chart.label[node] in self.parser.roots]
        return self._packed(chart, proper or roots)

    def trees(self, parses: Parses) -> Iterator[Tree]:
        """The parses written out, cheapest first."""
        for derivation in parses:
            parse = fillers(parses.forest, derivation, self.new, self.positions)
            yield write_out(parse, self.new, self.parser.grammar)

    def _wider_charts(self) -> Iterator[tuple[float, Sequence[int], Chart]]:
        """A chart that allows each node some faults holds every tree with no more in all.

        So the allowance doubles until it covers the best tree's. If the chart grows too large
        first, a last one has faults only beside the unknown words.
        """
        chart: Chart | None = self._exact_chart
        while chart:
            yield (best := self._least_faulty(chart))
            if best[0] <= chart.allowance:
                return
            allowance = int(min(best[0], max(LEFT_OVER, 2 * chart.allowance)))
            chart = self._chart(allowance, ints(len(self._words) + 1, allowance), _REPAIR_EDGES)
        slack = ints(len(self._words) + 1)
        for at in reversed(range(len(self._words))):
            if self._words[at] == self.parser.unknown:
                slack[at] = slack[at + 1] + UNKNOWN_LEFT_OVER
        if any(slack) and (chart := self._chart(sum(slack), slack, _REPAIR_EDGES)):
            yield self._least_faulty(chart)

    def _chart(self, allowance: int, slack: Ints, most_edges: float) -> Chart | None:
        return self.parser.chart(self._words, allowance, slack, self.memory_gb, most_edges)

    @cached_property
    def _words(self) -> Ints:
        words, unknown, symbols = self.parser.words, self.parser.unknown, self.new.symbols
        return array("i", [words.get(symbols[at], unknown) for at in self.positions])

    @cached_property
    def _exact_chart(self) -> Chart:
        chart = self._chart(0, ints(len(self._words) + 1), inf)
        assert chart
        return chart

    def _least_faulty(self, chart: Chart) -> tuple[float, Sequence[int], Chart]:
        roots = ints(nodes := chart.used[0])
        listed, faults = self.parser.run(nodes / 10, least_faulty, chart, self.parser.slots, roots)
        return faults if listed else inf, roots[:listed], chart

    def _packed(self, chart: Chart, roots: Sequence[int]) -> Forest | None:
        parser = self.parser
        return pack(chart, array("i", roots), parser.rules, parser.run) if roots else None
