"""The explanations with the fewest starts."""

from bisect import bisect_left
from collections.abc import Sequence

from sp_reasoner.search.occasions.forest import OUT_OF_ORDER, Node, Option, weighed
from sp_reasoner.search.occasions.hanging import Demand, Hanging, Spent
from sp_reasoner.search.occasions.linked import Start
from sp_reasoner.search.occasions.positions import subsets, unions_onward

_DEEPEST = 200
"""The starts that an exact search can nest. Past that it gives up, as when its work is spent."""


def fewest_starts(
    hanging: Hanging, starts: Sequence[Start], need: int, most: int
) -> tuple[Node, int] | None:
    """Every explanation of `need` with as few starts as any has, and that number.

    A head starts once at most, and one with no count of its own only if the others will not do.
    """
    counted = [each for each in starts if each.is_counted]
    tiers = [
        _Starts(hanging, each) for each in ([counted, starts] if counted != starts else [starts])
    ]
    for number in range(1, min(most, len(starts), need.bit_count()) + 1):
        if number > _DEEPEST:
            raise Spent
        for tier in tiers:
            if (root := weighed(tier.node(0, need, number))).count:
                return root, number
        if number == 1 and not tiers[-1].may_share(need):
            break
    return None


class _Starts:
    """Starts are taken in one order, and each avoids what those after it explain."""

    def __init__(self, hanging: Hanging, starts: Sequence[Start]) -> None:
        self.hanging, self.starts = hanging, starts
        self.reach = [hanging.linked.reach[each] for each in starts]
        self.onward = unions_onward(self.reach)
        self._kinds = set(self.reach)
        self._nodes: dict[tuple[int, int, int], Node] = {}
        self._able: dict[tuple[int, int], list[int]] = {}
        self._coverable: dict[tuple[int, int], bool] = {}

    def may_share(self, need: int) -> bool:
        """Whether each start can explain all that it alone reaches."""
        once = twice = 0
        for reach in self.reach:
            once, twice = once | reach, twice | once & reach
        hanging, alone = self.hanging, [need & reach & ~twice for reach in self.reach]
        demands = [
            (start, Demand(own)) for start, own in zip(self.starts, alone, strict=True) if own
        ]
        return all(weighed(hanging.node(hanging.row, *each)).count for each in demands)

    def node(self, first: int, need: int, number: int) -> Node:
        """`need` explained by `number` of the starts from `first` on."""
        if (need, number) not in self._able:
            kinds = {
                each
                for each in self._kinds
                if each & need and self._covers(need & ~each, number - 1)
            }
            self.hanging.spend(1 + len(self.reach) // 8)
            self._able[need, number] = [at for at, each in enumerate(self.reach) if each in kinds]
        key = bisect_left(self._able[need, number], first), need, number
        if key not in self._nodes:
            self._nodes[key] = Node(self._options, key)
        return self._nodes[key]

    def _covers(self, need: int, number: int) -> bool:
        """Whether so many starts can reach all of `need`, were there no clash."""
        if not need or not number:
            return not need
        if (need, number) not in self._coverable:
            self.hanging.spend(1 + len(self._kinds) // 8)
            lowest = need & -need
            rests = {need & ~each for each in self._kinds if each & lowest}
            self._coverable[need, number] = any(self._covers(each, number - 1) for each in rests)
        return self._coverable[need, number]

    def _options(self, rank: int, need: int, number: int) -> list[Option]:
        hanging, able = self.hanging, self._able[need, number]
        if rank == len(able) or need & ~self.onward[at := able[rank]]:
            return []
        if number == 1 and rank == 0:
            return [option for at in able for option in hanging.row(self.starts[at], Demand(need))]
        options = [Option(below=[(None, self.node(at + 1, need, number))])]
        may, must = need & self.reach[at], need & ~self.onward[at + 1]
        if number == 1:
            must = may
        for extra in subsets(may & ~must):
            hanging.spend(1)
            share = must | extra
            rest = need ^ share
            if share and bool(rest) == (number > 1) and self._covers(rest, number - 1):
                own = weighed(hanging.node(hanging.row, self.starts[at], Demand(share, rest & may)))
                if own.count:
                    later = [(None, self.node(at + 1, rest, number - 1))] if rest else []
                    options.append(Option(below=[(None, own), *later], late=OUT_OF_ORDER))
        return options
