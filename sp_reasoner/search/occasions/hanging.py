"""The ways in which rows can hang from a head so as to explain some positions of New.

A row *needs* some positions, matches those that it can, and shares out the rest among what hangs
from it. So that the same rows count once, a position that two rows could match is given to one of
them, and the other must *avoid* it: a way in which it could have matched it is dropped.

In a cycle, a head may come again below itself only after a symbol of New has been matched. The
heads passed since the last match are *idle*, and have a bit each.
"""

from collections.abc import Callable
from functools import cache, partial
from itertools import product
from math import inf, log2, prod
from typing import Any, NamedTuple

from sp_reasoner.base.effort import Effort
from sp_reasoner.readings.message.occasions import Branch, Head
from sp_reasoner.search.occasions.forest import OUT_OF_ORDER, Node, Option, Part
from sp_reasoner.search.occasions.linked import Linked, Start
from sp_reasoner.search.occasions.plans import plan_of
from sp_reasoner.search.occasions.positions import each_position, prefixes, subsets

_ALL_IDLE = -1


class Spent(Exception):
    """The search has done all the work that it may."""


class Demand(NamedTuple):
    """What is asked of a row, of a head, or of their remaining parts."""

    need: int
    avoid: int = 0
    idle: int = 0


class Hanging:
    """Nodes for one New. A `direct` search tries fewer ways.

    There an idle row in a cycle must lead nearer to New, and a link takes all that it can or least.
    """

    may_skip = False

    def __init__(self, linked: Linked, effort: Effort, *, direct: bool = False) -> None:
        self.linked, self.order, self.effort, self.direct = linked, linked.order, effort, direct
        self._nodes: dict[tuple[Any, ...], Node] = {}
        self._idle_bits: dict[Head, int] = {}
        self._plan = cache(partial(plan_of, linked=linked))
        self._distances = cache(linked.distances)

    def node(self, make: Callable[..., list[Option]], *arguments: Any) -> Node:
        """The one node that `make` expands with these arguments."""
        key = make.__name__, *arguments
        if (node := self._nodes.get(key)) is None:
            node = self._nodes[key] = Node(make, arguments)
        return node

    def spend(self, steps: int) -> None:
        self.effort.spend(steps)
        if self.effort.spent > self.effort.allowed or self.effort.dropped:
            raise Spent

    def row(self, branch: Branch, demand: Demand) -> list[Option]:
        """The option, if there is one, in which this row and those below it meet the demand."""
        plan, free = self._plan(branch), self.order.free
        if demand.avoid & free & plan.held or not branch.probability:
            return []
        if isinstance(branch, Start) and not branch.is_counted:
            # A first row that matched nothing could be dropped, and the next be the start.
            demand = demand._replace(idle=_ALL_IDLE)
        option = Option(-log2(branch.probability), branch)
        if loose := demand.need & free & plan.held:
            demand = Demand(demand.need ^ loose, demand.avoid)
            for part in plan.parts:
                if part.kind == "word" and part.reach & loose:
                    option.hits.append((part.reach & loose, part.target))
                    loose &= ~part.reach
        return self.sweep(branch, 0, demand, option)

    def _head(self, head: Head, demand: Demand) -> list[Option]:
        return self.sweep(head, 0, demand) if head.links else self._cases(head, demand)

    def _cases(self, head: Head, demand: Demand) -> list[Option]:
        reach, relevant = self.linked.reach, self.linked.relevant[head]
        self.spend(len(relevant) // 8)
        able = [b for b in relevant if b.role != "link" and self.can_take(reach[b], demand.need)]
        able.sort(key=lambda each: each.pattern.symbols)
        return [option for each in able for option in self.row(each, demand)]

    def can_take(self, reach: int, need: int) -> bool:
        return not need & ~reach

    def sweep(
        self, whole: Branch | Head, first: int, demand: Demand, option: Option | None = None
    ) -> list[Option]:
        """Go on through the parts, until one has a choice of what to take."""
        (parts, onward, _), option = self._plan(whole), option or Option()
        self.spend(1 + (len(parts) - first) // 4)
        if demand.need & ~onward[first] and not self.may_skip:
            return []
        for at, part in enumerate(parts[first:], first):
            if not part.reach & (demand.need | demand.avoid):
                option.details += [part] * (part.kind != "word")
                continue
            shares = self.shares(part, demand.need, onward[at + 1])
            if len(shares) > 1:
                fork = self.node(self.fork, whole, at, _within(demand, onward[at]))
                fork.is_fork = True
                option.below.append((None, fork))
                return [option]
            if not (shares and (rest := self.take(part, shares[0], demand, option))):
                return []
            demand = rest
        return [option] if self.may_skip or not demand.need else []

    def fork(self, whole: Branch | Head, at: int, demand: Demand) -> list[Option]:
        """An option for each share that one part may take."""
        parts, onward, _ = self._plan(whole)
        options = []
        for share in self.shares(parts[at], demand.need, onward[at + 1]):
            if rest := self.take(parts[at], share, demand, option := Option()):
                after = self.node(self.sweep, whole, at + 1, _within(rest, onward[at + 1]))
                option.below.append((None, after))
                options.append(option)
        self.spend(len(options))
        return options

    def shares(self, part: Part, need: int, onward: int) -> list[int]:
        """What a part may take of `need`, leaving only what the parts after it can reach."""
        if part.kind == "word":
            share = part.reach & self.order.first(need)
            return [] if need & ~share & ~onward else [share]
        must, may = need & ~onward, need & part.reach
        if must & ~may:
            return []
        if must == may:
            rest = need ^ must
            return [] if part.ordered and self.order.after(must, rest) != rest else [must]
        return self.choices(part, need, must, may)

    def choices(self, part: Part, need: int, must: int, may: int) -> list[int]:
        """The shares from `must` to `may`. A part with a place in the order takes beginnings."""
        if self.direct and not part.ordered and may != must:
            return [may, must]
        loose = may & self.order.free if part.ordered else may
        pieces = self.order.pieces if part.ordered else ()
        ways = [list(prefixes(need & piece, must & piece, may)) for piece in pieces]
        self.spend((prod(map(len, ways)) << (loose & ~must).bit_count()) // 4)
        ways.append([each | must & loose for each in subsets(loose & ~must)])
        return list(map(sum, product(*ways)))

    def take(self, part: Part, share: int, demand: Demand, option: Option) -> Demand | None:
        """Give a part its share, in `option`. Returns what is left to do, if that is allowed."""
        order, (need, avoid, idle) = self.order, demand
        rest = need ^ share
        if part.kind == "word":
            if avoid and part.reach & order.after(share, avoid) & order.up_to_first(need, share):
                return None
            option.hits += [(share, part.target)] * bool(share)
        elif not share:
            option.details.append(part)
        else:
            own = (avoid | rest) & order.up_to_first(rest) if part.ordered else avoid
            if not (
                child := self.child(part, Demand(share, own & part.reach, 0 if rest else idle))
            ):
                return None
            option.below.append((part.slot, child))
            option.late += OUT_OF_ORDER * (not part.ordered and order.is_split(share, rest))
        if not share:
            return demand
        return Demand(rest, order.after(share, avoid) if part.ordered else avoid | share)

    def child(self, part: Part, demand: Demand) -> Node | None:
        """The node of what hangs in a part, unless that would be an idle repeat."""
        if part.kind in ("link", "cases"):
            return self.node(self.row if part.kind == "link" else self._cases, part.target, demand)
        head, (need, avoid, idle) = part.target, demand
        if part.kind == "adrift" and idle:
            return self.node(self._head, head, demand)
        if head.frame:  # it is the same head, so this is no step round a cycle
            return self.node(self._head, head, demand)
        if (cycle := self.linked.model.cycle(head)) is None:
            return self.node(self._head, head, Demand(need, avoid))
        bit = self._idle_bits.setdefault(head, 1 << len(self._idle_bits))
        idle = idle if part.within in cycle else 0
        if idle & bit or (idle and self.direct and not self._is_nearer(head, part.within, need)):
            return None
        return self.node(self._head, head, Demand(need, avoid, bit if self.direct else idle | bit))

    def _is_nearer(self, head: Head, than: Head, need: int) -> bool:
        distance = self._distances(next(each_position(need)))
        return distance.get(head, inf) < distance.get(than, inf)


def _within(demand: Demand, reach: int) -> Demand:
    return Demand(demand.need & reach, demand.avoid & reach, demand.idle)
