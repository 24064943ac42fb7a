"""What the chart proposes for one New: all its full parses, or else the best partial one."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
from attrs import evolve, field, frozen
from numpy.typing import ArrayLike

from sp_reasoner.corpus import Corpus, New, Pattern
from sp_reasoner.readings.costs import Costs
from sp_reasoner.readings.grammar import choice_bits
from sp_reasoner.readings.scoring import Scored, score
from sp_reasoner.readings.sp61.legality import broken_rule
from sp_reasoner.search.chart.forest import Parses, pack
from sp_reasoner.search.chart.kernels import LEFT_OVER, OMITTED, Chart, Ints
from sp_reasoner.search.chart.parser import Parser
from sp_reasoner.search.chart.rules import Rule, name_of
from sp_reasoner.search.chart.trees import fillers, write_out
from sp_reasoner.search.settings import Settings

LISTED = 10
"""How many parses are listed, unless `top` says."""
_REPAIR_EDGES = 5_000_000


@frozen(eq=False)
class Proposals(Sequence[Scored]):
    """The best parses in order. Each is checked and scored only when someone looks at it."""

    parses: Parses = field(repr=False)
    rules: Mapping[int, Rule] = field(repr=False)
    positions: Sequence[int]
    corpus: Corpus
    new: New
    settings: Settings

    def __bool__(self) -> bool:
        return True

    def __len__(self) -> int:
        return len(self._listed)

    def __getitem__(self, index: Any) -> Any:
        return self._best if index == 0 else self._listed[index]

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker sends back the parses themselves, and no copy of the corpus."""
        return list, (self._listed,)

    @property
    def seeds(self) -> list[Scored]:
        """The best few, whatever `top` is: what a beam starts from decides its probabilities."""
        return self._scored(0, LISTED)

    @property
    def exact(self) -> bool:
        """Whether the sums converged, and no word of New may be a mark and so count twice."""
        parts = (part for rule in self.rules.values() for part in rule.parts)
        marks = {name_of(part) for part in parts if part.kind == "mark"}
        return self.parses.exact and marks.isdisjoint(self.new.symbols)

    @cached_property
    def _best(self) -> Scored:
        return self._scored(0, 1)[0]

    @cached_property
    def _listed(self) -> list[Scored]:
        return [self._best, *self._scored(1, self.settings.top or LISTED)]

    def _scored(self, first: int, last: int) -> list[Scored]:
        costs, scored = Costs(self.corpus, self.new, self.settings.cost_factor), []
        for derivation in islice(self.parses, first, last) if first < last else ():
            parse = fillers(self.parses.forest, derivation, self.rules, self.positions)
            alignment, tree = write_out(parse, self.new)
            broken = broken_rule(alignment, empty_rules=True)
            assert not broken, f"{tree} breaks the rule {broken!r}"
            each = score(alignment, costs, self.settings.coding)
            scored.append(evolve(each, details={"tree": tree}))
        return scored


def holding(
    parses: Parses, rules: Mapping[int, Rule], items: Callable[[Pattern], Iterable[str]]
) -> dict[str, float]:
    """For each item of a pattern, the share of all parses that hold it, highest first."""
    holders = defaultdict(list)
    for number, rule in rules.items():
        for item in dict.fromkeys(items(rule.pattern)):
            holders[item].append(number)
    groups = list(dict.fromkeys(map(tuple, holders.values())))
    share = dict(zip(groups, parses.shares(groups), strict=True))
    held = [(item, share[tuple(numbers)]) for item, numbers in holders.items()]
    return dict(sorted(held, key=lambda each: -each[1]))


@frozen
class Sentence:
    """New, with its positions in the `order` that a parser is to read them."""

    parser: Parser
    corpus: Corpus
    new: New
    settings: Settings
    order: Sequence[int]

    def full_parses(self, *, any_root: bool = False) -> Proposals | None:
        """Those that fill every slot and match every word, of their rules and of New."""
        if len(self._words) < len(self.new.symbols):
            return None
        chart = self._exact_chart
        roots = chart.latest[-1, self.parser.slots if any_root else self.parser.roots]
        roots = roots[(roots > 0) & (chart.start[roots] == 0)]
        return self._proposals(chart, roots) if len(roots) else None

    def partial_parse(self) -> Scored | None:
        """The cheapest of the trees, under any root, that have the fewest faults."""
        if not self._known:
            return None
        charts = ((*self._least_faulty(chart), chart) for chart in self._wider_charts())
        # Of two charts with the same fewest faults, the wider has all the trees.
        _, roots, chart = min(charts, key=lambda each: (each[0], -each[2].allowance))
        return self._proposals(chart, roots)[0] if len(roots) else None

    def _wider_charts(self) -> Iterator[Chart]:
        """A chart that allows each node some faults holds every tree with no more in all.

        So the allowance doubles until it covers the best tree's. If the chart grows too large
        first, a last one has faults only where the unknown words were.
        """
        chart: Chart | None = self._exact_chart
        while chart:
            yield chart
            if (faults := self._least_faulty(chart)[0]) <= chart.allowance:
                return
            allowance = int(min(faults, max(LEFT_OVER, 2 * chart.allowance)))
            chart = self._chart(allowance, allowance, _REPAIR_EDGES)
        known = np.isin(self.order, self._known)
        slack = OMITTED * (np.diff([-1, *np.flatnonzero(known), len(known)]) - 1)
        if slack.any() and (chart := self._chart(int(slack.sum()), slack, _REPAIR_EDGES)):
            yield chart

    def _chart(self, allowance: int, slack: ArrayLike, most_edges: float) -> Chart | None:
        slacks = np.full(len(self._words) + 1, slack, np.int32)
        memory_gb = self.settings.memory_gb
        return self.parser.chart(self._words, allowance, slacks, memory_gb, most_edges)

    @cached_property
    def _known(self) -> list[int]:
        """Any other word is left over, whatever the parse, so the chart never sees it."""
        return [at for at in self.order if self.new.symbols[at] in self.parser.words]

    @cached_property
    def _words(self) -> Ints:
        return np.array([self.parser.words[self.new.symbols[at]] for at in self._known], np.int32)

    @cached_property
    def _exact_chart(self) -> Chart:
        chart = self._chart(0, 0, np.inf)
        assert chart
        return chart

    def _least_faulty(self, chart: Chart) -> tuple[float, Ints]:
        """The words before and after a root are left over too."""
        made = slice(chart.used[0])
        width = chart.end[made] - chart.start[made]
        nodes = np.flatnonzero(np.isin(chart.label[made], self.parser.slots) & (width > 0))
        faults = chart.faults[nodes] + LEFT_OVER * (len(self._words) - width[nodes])
        fewest = faults.min() if len(nodes) else np.inf
        return fewest, nodes[faults == fewest].astype(np.int32)

    def _proposals(self, chart: Chart, roots: Ints) -> Proposals:
        forest = pack(chart, roots, self.parser.run)
        rules = {number: self.parser.grammar.rules[number] for number in forest.rules}
        parses = forest.weighted(
            lambda number: self._bits(rules[number], hangs=True),
            lambda number: self._bits(rules[number], hangs=False),
        )
        return Proposals(parses, rules, self._known, self.corpus, self.new, self.settings)

    @cached_property
    def costs(self) -> Costs:
        return Costs(self.corpus, self.new, self.settings.cost_factor)

    def _bits(self, rule: Rule, *, hangs: bool) -> float:
        """What a rule adds to B_E. In a tree that depends only on whether it fills a slot."""
        corpus, pattern, label = self.corpus, rule.pattern, name_of(rule.slot)
        if self.settings.coding == "message":
            free = not hangs and label != corpus.start
            rivals = corpus.total_frequency if free else corpus.head_frequency(label)
            return choice_bits(pattern.frequency, rivals)
        costs = self.costs
        *opening, closing = map(costs.symbol_bits, rule.slot.symbols)
        steps = 1 if rule.parts else rule.body - len(opening) + 1
        implied = sum(opening) + closing * costs.gap_factor(steps**2)
        return max(0.0, costs.pattern_bits(pattern) - implied * hangs)
