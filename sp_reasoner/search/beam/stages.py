"""Wolff's staged search: each stage adds one row to the alignments that the last one kept.

The beam is a quota for each symbol of New, so that a weak alignment of an otherwise unexplained
part survives. The stages are run with a narrow beam, then with wider ones, until nothing is
dropped, or the work allowed is spent, or the reference set has settled and leaves no known symbol
of New unmatched.
"""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from heapq import nsmallest
from itertools import count, takewhile
from math import fsum
from operator import attrgetter

from attrs import define, evolve

from sp_reasoner.alignment import Alignment
from sp_reasoner.base.effort import Effort
from sp_reasoner.corpus import Corpus, New, Pattern
from sp_reasoner.readings.costs import Costs
from sp_reasoner.readings.reference import PRUNED, Found, split_reference
from sp_reasoner.readings.scoring import Scored
from sp_reasoner.readings.sp61.coding import score
from sp_reasoner.search.beam.checks import broken_row_rule, broken_rule_quickly
from sp_reasoner.search.beam.leads import leads_to
from sp_reasoner.search.beam.merge import Frame, Step, other_orders
from sp_reasoner.search.beam.single import best_single_rows, relevant_patterns, single_rows_covering
from sp_reasoner.search.settings import Settings

OTHERS = 20
"""How many alignments outside the reference set are reported, unless `top` asks for more."""
WORK = 1_500_000
"""The steps that the stages may take. A beam above `WIDE` raises this in proportion."""
WIDE = 100
SINGLE_ROW_WORK = 10_000_000
LITTLE_WORK = 60_000
"""Once the reference set has settled, a last, much wider beam may take the steps up to this."""


def search_patterns(
    corpus: Corpus,
    new: New,
    settings: Settings,
    seeds: Sequence[Alignment] = (),
    using: Collection[int] | None = None,
    brief: bool = False,
) -> Found:
    """Search Old for alignments of New.

    `seeds` are legal alignments that another search proposes. With `using`, this search only adds
    rows to them, from the patterns with those numbers. `brief` allows a tenth of the usual work.
    """
    costs = Costs(corpus, new, settings.cost_factor)
    listed = max(OTHERS, settings.top or 0)
    effort = Effort(SINGLE_ROW_WORK)
    ceilings = relevant_patterns(costs) if using is None else {}
    singles = list(best_single_rows(ceilings, costs, listed, effort))
    roots = [] if settings.max_rows == 1 else _roots(ceilings, corpus, new)
    stages = _Stages(costs, settings, roots, seeds, using, singles)
    if brief:
        stages.hurry()
    complete = stages.widen()
    covered = stages.covered()
    if covered and using is None:
        effort.allowed += effort.spent
        singles += single_rows_covering(covered, costs, effort)
    scored = [*singles, *stages.found]
    if settings.focus:  # the stages kept within it, and the best alignment may lie outside
        glance = _Stages(costs, evolve(settings, focus=None, beam=2), roots, seeds, using, singles)
        glance.widen()
        scored += glance.found
    inside = [each for each in scored if each.alignment.covered == covered]
    outside = [each for each in scored if each.alignment.covered != covered]
    outside = nsmallest(4 * listed, outside, key=Scored.rank)  # some of these count once
    found = split_reference([*inside, *outside], complete and not effort.dropped, covered)
    caveat = PRUNED if effort.dropped else f"{PRUNED} {stages.advice()}"
    return evolve(found, others=found.others[:listed], caveat=caveat)


def _isolated(corpus: Corpus, number: int) -> bool:
    """Whether no row can start within this pattern, and it can start within no other row."""
    first, *rest = corpus.patterns[number].symbols
    return len(corpus.holding[first]) == 1 and corpus.first_symbols.isdisjoint(rest)


def _roots(relevant: Iterable[int], corpus: Corpus, new: New) -> list[int]:
    """The patterns that can be the first row of an alignment with several."""
    if corpus.first_symbols.isdisjoint(new.positions.keys()):
        return [number for number in relevant if not _isolated(corpus, number)]
    return list(relevant)


@define(eq=False)
class _Node:
    """A legal alignment. `loose` is true if the exception to rule 3 may apply in it."""

    scored: Scored
    loose: bool
    offers: "list[_Offer] | None" = None
    """Every way to add a row, once they are all known."""


@define(eq=False)
class _Offer:
    """A row that could be added, with an estimate of the CD it leads to. Few are ever built."""

    estimate: float
    covered: frozenset[int]
    frame: Frame
    pattern: Pattern
    steps: tuple[Step, ...]
    loose: bool
    built: bool = False
    node: _Node | None = None


class _Stages:
    """The state of one search. A wider beam reuses all that the narrower ones worked out."""

    def __init__(
        self,
        costs: Costs,
        settings: Settings,
        roots: Sequence[int],
        seeds: Sequence[Alignment],
        using: Collection[int] | None,
        singles: Sequence[Scored],
    ) -> None:
        self.costs, self.settings, self.roots, self.using = costs, settings, roots, using
        self.work = WORK * max(1, (settings.beam or 0) / WIDE)
        self.effort = Effort(self.work)
        self.found = [score(seed, costs) for seed in seeds]
        self.best = min([*singles, *self.found], key=Scored.rank, default=None)
        nothing = Scored(Alignment(costs.new, (), ()), 0.0, 0.0)
        self.first = [*(_Node(each, loose=True) for each in self.found), _Node(nothing, False)]
        self.leads = leads_to(costs.corpus, costs.new) if roots else {}
        self.nodes: dict[Hashable, _Node | None] = {}

    def covered(self) -> frozenset[int] | None:
        """The positions of New that define the reference set, as far as is known."""
        return self.settings.focus or (self.best.alignment.covered if self.best else None)

    def widen(self) -> bool:
        """Run the stages with wider and wider beams. True if the last of them dropped nothing."""
        beam, previous, covered = self.settings.beam, None, self.settings.focus
        quotas: Iterable[int] = (2 * 4**power for power in count())
        if beam is not None:
            quotas = [*takewhile(beam.__gt__, quotas), beam]
        for quota in quotas:
            if self._run(quota, covered, self.work):
                return True
            covered, state = self.covered(), self._state()
            if self._all_matched() and self._goes_round():
                self.hurry()
            if beam is None and self._all_matched() and state == previous:
                limit = max(LITTLE_WORK + 200 * state[1], 3 * self.effort.spent)
                if self._run(16 * quota, covered, min(limit, self.work)):
                    return True
                if self._state() == state:
                    break
            if self.effort.spent > 0.9 * self.work:
                break
            previous = state
        return False

    def hurry(self) -> None:
        """Allow a tenth of the work, unless a beam was asked for."""
        if self.settings.beam is None:
            self.work = min(self.work, WORK / 10)

    def advice(self) -> str:
        """How far to trust a pruned search, with a beam that is sure to search further."""
        wider = 10 * max(self.settings.beam or 0, WIDE)
        if self.effort.spent > 0.9 * self.work:
            endless = "Old goes round a cycle, so they may be very many. " * self._goes_round()
            return f"{endless}It reached its bound on work, and --beam {wider} allows far more."
        settled = "" if self.settings.beam else "Widening the beam had stopped adding any. "
        return f"{settled}--beam {wider} searches further."

    def _all_matched(self) -> bool:
        """Whether a member of the reference set matches every symbol that one could."""
        if self.settings.focus:
            return self._state()[1] > 0
        new, known = self.costs.new, self.costs.corpus.holding
        left = self.best.alignment.unexplained if self.best else new.symbols
        return known.keys().isdisjoint(left)

    def _goes_round(self) -> bool:
        """Whether a member of the reference set repeats a pattern: then there may be no end."""
        covered = self.covered()
        members = (each.alignment.rows for each in self.found if each.alignment.covered == covered)
        return any(len({id(row.pattern) for row in rows}) < len(rows) for rows in members)

    def _state(self) -> tuple[frozenset[int] | None, int]:
        """The reference set has settled when a wider beam leaves this unchanged."""
        covered = self.covered()
        return covered, sum([each.alignment.covered == covered for each in self.found])

    def _run(self, quota: int, covered: frozenset[int] | None, limit: float) -> bool:
        """A stage may take only a share of the work left, so that deep ones get their turn."""
        effort, kept, complete = self.effort, self.first, True
        depth = min(max(len(self.costs.new.symbols), 8), 100)
        while kept and effort.spent < limit:
            share = max(limit - effort.spent, 4 * LITTLE_WORK) / depth
            effort.allowed = min(effort.spent + share, limit)
            offers: list[_Offer] = []
            for node in kept:
                effort.dropped = False
                offers += self._offers(node, 4 * quota)
                complete &= not effort.dropped
            effort.allowed = min(effort.spent + share, limit)
            kept = self._keep(offers, quota, covered)
            complete &= not effort.dropped
        return complete and not kept

    def _offers(self, node: _Node, width: int) -> list[_Offer]:
        if node.offers is not None:
            return node.offers
        offers = list(self._additions(node, width))
        if not self.effort.dropped:
            node.offers = offers
        return offers

    def _additions(self, node: _Node, width: int) -> Iterator[_Offer]:
        alignment, effort, costs = node.scored.alignment, self.effort, self.costs
        if len(alignment.rows) == self.settings.max_rows or not effort.spend(10):
            return
        covered = alignment.covered
        for ordered in other_orders(alignment, width, effort) if node.loose else [alignment]:
            frame = Frame(ordered, costs)
            numbers = self._likeliest_first(frame.candidates()) if alignment.rows else self.roots
            effort.spent += len(frame.symbols) + (len(numbers) + len(frame.unmatched)) // 2
            for number in numbers:
                if not effort.spend(2):
                    return
                pattern = costs.corpus.patterns[number]
                for gain, steps in frame.merges(pattern, width, effort):
                    estimate = node.scored.cd + gain - costs.pattern_bits(pattern)
                    grown = covered.union([kind for _, kind in steps if kind >= 0])
                    estimate += self._promise(number, grown)
                    loose = node.loose or frame.takes_exception(steps)
                    effort.spent += 5 + len(grown) // 16
                    yield _Offer(estimate, grown, frame, pattern, steps, loose)

    def _likeliest_first(self, numbers: set[int]) -> list[int]:
        """If the work runs out, it is the rare patterns that lead nowhere that go untried."""
        patterns = self.costs.corpus.patterns
        usable = numbers if self.using is None else numbers.intersection(self.using)
        ordered = sorted(sorted(usable), key=lambda number: -patterns[number].frequency)
        return sorted(ordered, key=self.leads.__contains__, reverse=True)

    def _promise(self, number: int, covered: frozenset[int]) -> float:
        """Half the worth of the unmatched symbols of New that this pattern leads to."""
        positions = self.costs.new.positions
        ahead = [s for s in self.leads.get(number, ()) if not covered.issuperset(positions[s])]
        return self.costs.cost_factor * fsum(map(self.costs.symbol_bits, ahead)) / 2

    def _keep(
        self, offers: list[_Offer], quota: int, covered: frozenset[int] | None
    ) -> list[_Node]:
        """The best `quota` for each symbol of New, then more that belong to the reference set."""
        focus, taken = self.settings.focus, Counter[int]()
        full: set[int] = set()
        kept: dict[_Node, None] = {}
        passed = []
        for offer in sorted(offers, key=attrgetter("estimate"), reverse=True):
            if focus is not None and not offer.covered <= focus:
                continue
            if offer.covered <= full:
                passed.append(offer)
            elif (node := self._build(offer)) is not None and node not in kept:
                kept[node] = None
                taken.update(offer.covered)
                full.update([position for position in offer.covered if taken[position] >= quota])
        room = len(kept) + 32 * quota
        for offer in passed:
            if offer.built or (offer.covered == covered and len(kept) < room):
                if (node := self._build(offer)) is not None:
                    kept[node] = None
            else:
                self.effort.dropped = True
        return list(kept)

    def _build(self, offer: _Offer) -> _Node | None:
        """The offer's alignment, if it is legal."""
        if not offer.built and self.effort.spend(10 + len(offer.frame.symbols)):
            alignment = offer.frame.merged(offer.pattern, offer.steps)
            key = alignment.hits, frozenset([(id(r.pattern), r.columns) for r in alignment.rows])
            if key not in self.nodes:
                self.nodes[key] = self._admit(alignment, offer.loose)
            offer.built, offer.node = True, self.nodes[key]
        return offer.node

    def _admit(self, alignment: Alignment, loose: bool) -> _Node | None:
        self.effort.spent += 50 + (3 if loose else 1) * sum(
            [len(row.columns) for row in alignment.rows]
        )
        check = broken_rule_quickly if loose else broken_row_rule
        if check(alignment, empty_rules=self.costs.corpus.start is not None):
            return None
        scored = score(alignment, self.costs)
        self.found.append(scored)
        if self.best is None or (
            scored.cd > self.best.cd - 1e-6 and scored.rank() < self.best.rank()
        ):
            self.best = scored
        return _Node(scored, loose)
