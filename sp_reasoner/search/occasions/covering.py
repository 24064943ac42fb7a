"""What to cover, where nothing explains all of New."""

from collections.abc import Sequence

from sp_reasoner.readings.message.occasions import Branch, Head
from sp_reasoner.search.occasions.forest import Node, Option, Part, best_first, choice
from sp_reasoner.search.occasions.hanging import Demand, Hanging
from sp_reasoner.search.occasions.linked import Start
from sp_reasoner.search.occasions.positions import each_position, subsets

_PREFERENCE = 1e4  # covering more of New outweighs any saving in the code


class Covering(Hanging):
    """Any position may be left over, and the best explanation is the one that covers the most.

    A symbol is worth 1 + M(x), so that of two that clash the rarer stays. Nothing is summed, so
    nothing need be avoided.
    """

    may_skip = True

    def one_by_one(self, starts: Sequence[Start], need: int, most: int) -> dict[Start, int]:
        """The start that covers the most, then the best for the rest, and so on."""
        reach, covered = self.linked.reach, dict[Start, int]()
        while need and len(covered) < most:
            able = [each for each in starts if reach[each] & need and each not in covered]
            self.spend(1 + len(able) // 8)
            nodes = [self.node(self.row, each, Demand(need & reach[each])) for each in able]
            best = next(best_first(choice([Option(below=[(None, each)]) for each in nodes])), [])
            if not (share := sum([positions for option in best for positions, _ in option.hits])):
                break
            start = best[1].row
            assert isinstance(start, Start)
            covered[start], need = share, need & ~share
        return covered

    def can_take(self, reach: int, need: int) -> bool:
        return bool(need & reach)

    def sweep(
        self, whole: Branch | Head, first: int, demand: Demand, option: Option | None = None
    ) -> list[Option]:
        return self._rewarded(super().sweep(whole, first, demand, option))

    def fork(self, whole: Branch | Head, at: int, demand: Demand) -> list[Option]:
        return self._rewarded(super().fork(whole, at, demand))

    def _rewarded(self, options: list[Option]) -> list[Option]:
        worth = self.linked.symbol_bits
        for option in options:
            for positions, _ in option.hits:
                option.bits -= _PREFERENCE * sum([1 + worth[at] for at in each_position(positions)])
        return options

    def shares(self, part: Part, need: int, onward: int) -> list[int]:
        may = need & part.reach
        if part.kind == "word":
            matches = self.order.first(may)
            at_once = matches & self.order.first(need & (onward | may))
            return [at_once | each for each in subsets(matches ^ at_once)]
        if not part.ordered:
            return self.choices(part, need, may & ~onward, may)
        must = may & ~onward & self.order.free
        return self.choices(part, may, must, may) if onward & need else [may]

    def take(self, part: Part, share: int, demand: Demand, option: Option) -> Demand | None:
        """What a share in the order passes over is left over."""
        need = self.order.after(share, demand.need) | share if part.ordered else demand.need
        rest = super().take(part, share, Demand(need, 0, demand.idle), option)
        return rest and Demand(rest.need, 0, rest.idle)

    def child(self, part: Part, demand: Demand) -> Node | None:
        return super().child(part, Demand(demand.need, 0, demand.idle))
