"""The ways in which rows can hang from a head so as to explain some positions of New.

A row *needs* some positions, matches those that it can, and shares out the rest among what hangs
from it. So that the same rows count once, a position that two rows could match is given to one of
them, and the other must *avoid* it: a way in which it could have matched it is dropped.

In a cycle, a head may come again below itself only after a symbol of New has been matched. The
heads passed since the last match are *idle*, and have a bit each.
"""

from collections.abc import Callable, Iterator
from itertools import accumulate, product
from math import inf, log2
from operator import or_
from typing import Any, NamedTuple

from sp_reasoner.base.effort import Effort
from sp_reasoner.readings.message.brackets import inner_brackets
from sp_reasoner.readings.message.occasions import Branch, Head, Slot
from sp_reasoner.search.occasions.forest import Node, Option, Part
from sp_reasoner.search.occasions.linked import Linked, Start, each_position, subsets

OUT_OF_ORDER = 1e-6
"""Of equally likely explanations, first come those whose rows put New in its order."""
_ALL_IDLE = -1
_PREFERENCE = 1e4  # covering more of New outweighs any saving in the code


class Spent(Exception):
    """The search has done all the work that it may."""


class _Plan(NamedTuple):
    """The parts of a row or a head, what those from each onward can reach, and what words hold."""

    parts: list[Part]
    onward: list[int]
    held: int


class Hanging:
    """Nodes for one New. A `direct` search tries fewer ways.

    There an idle row in a cycle must lead nearer to New, and a link takes all that it can or least.
    """

    def __init__(self, linked: Linked, effort: Effort, *, direct: bool = False) -> None:
        self.linked, self.effort, self.direct = linked, effort, direct
        self._nodes: dict[tuple[Any, ...], Node] = {}
        self._plans: dict[Branch | Head, _Plan] = {}
        self._idle_bits: dict[Head, int] = {}
        self._distances: dict[int, dict[Head, int]] = {}

    def node(self, make: Callable[..., list[Option]], *arguments: Any) -> Node:
        """The one node that `make` expands with these arguments."""
        key = make.__name__, *arguments
        if (node := self._nodes.get(key)) is None:
            node = self._nodes[key] = Node(make, arguments)
        return node

    def spend(self, steps: int) -> None:
        if not self.effort.spend(steps) or self.effort.spent > self.effort.allowed:
            raise Spent

    def row(self, branch: Branch, need: int, avoid: int = 0, idle: int = 0) -> list[Option]:
        """The option, if there is one, in which this row and those below it explain `need`."""
        plan, free = self._plan(branch), self.linked.free
        if avoid & free & plan.held:
            return []
        if isinstance(branch, Start) and not branch.is_counted:
            idle = _ALL_IDLE  # a first row that is idle could go, and the next head start instead
        hits = []
        if loose := need & free & plan.held:
            need, idle = need ^ loose, 0
            for part in plan.parts:
                if part.kind == "word" and part.reach & loose:
                    hits.append((part.reach & loose, part.target))
                    loose &= ~part.reach
        bits = -log2(branch.probability) if branch.probability else inf
        return (
            self._sweep(branch, 0, need, avoid, idle, Option(bits, branch, hits))
            if bits < inf
            else []
        )

    def _head(self, head: Head, need: int, avoid: int, idle: int) -> list[Option]:
        if head.links:
            return self._sweep(head, 0, need, avoid, idle, Option())
        return self._cases(head, need, avoid, idle)

    def _cases(self, head: Head, need: int, avoid: int, idle: int) -> list[Option]:
        reach, relevant = self.linked.reach, self.linked.relevant[head]
        self.spend(len(relevant) // 8)
        able = [b for b in relevant if b.role != "link" and self._can_take(reach[b], need)]
        able.sort(key=lambda each: each.pattern.symbols)
        return [option for each in able for option in self.row(each, need, avoid, idle)]

    def _can_take(self, reach: int, need: int) -> bool:
        return not need & ~reach

    def _sweep(
        self, whole: Branch | Head, at: int, need: int, avoid: int, idle: int, option: Option
    ) -> list[Option]:
        """Go on through the parts, until one has a choice of what to take."""
        parts, onward, _ = self._plan(whole)
        self.spend(1 + (len(parts) - at) // 4)
        if need and not self._can_take(onward[at], need) and not self._may_skip:
            return []
        option.hits, option.below, option.details = list(option.hits), [], []
        for at in range(at, len(parts)):  # noqa: B020
            part = parts[at]
            if not part.reach & (need | avoid):
                if part.kind != "word":
                    option.details.append(part)
                continue
            shares = self._shares(part, need, onward[at + 1])
            if len(shares) > 1:
                fork = self.node(self._fork, whole, at, need, avoid & onward[at], idle)
                fork.is_fork = True
                option.below.append((None, fork))
                return [option]
            if not shares or not (state := self._take(part, shares[0], need, avoid, idle, option)):
                return []
            need, avoid, idle = state
        return [option] if not need or self._may_skip else []

    _may_skip = False

    def _fork(
        self, whole: Branch | Head, at: int, need: int, avoid: int, idle: int
    ) -> list[Option]:
        parts, onward, _ = self._plan(whole)
        options = []
        for share in self._shares(parts[at], need, onward[at + 1]):
            option = Option(0.0, None, [], [], [])
            if state := self._take(parts[at], share, need, avoid, idle, option):
                later = onward[at + 1]
                rest = self.node(
                    self._rest, whole, at + 1, state[0] & later, state[1] & later, state[2]
                )
                options.append(option)
                option.below = [*option.below, (None, rest)]
        self.spend(len(options))
        return options

    def _rest(
        self, whole: Branch | Head, at: int, need: int, avoid: int, idle: int
    ) -> list[Option]:
        return self._sweep(whole, at, need, avoid, idle, Option())

    def _shares(self, part: Part, need: int, onward: int) -> list[int]:
        """What a part may take of `need`, leaving only what the parts after it can reach."""
        if part.kind == "word":
            share = part.reach & self._next(need)
            return [] if need & ~share & ~onward else [share]
        must, may = need & ~onward, need & part.reach
        if must & ~may:
            return []
        if must == may:
            return [] if part.ordered and self._after(must, need ^ must) != need ^ must else [must]
        return self._choices(part, need, must, may)

    def _choices(self, part: Part, need: int, must: int, may: int) -> list[int]:
        if self.direct and not part.ordered and may != must:
            return [may, must]
        loose = may & self.linked.free if part.ordered else may
        self.spend(1 << (loose & ~must).bit_count() >> 2)
        ways = [[each | must & loose for each in subsets(loose & ~must)]]
        if part.ordered:
            ways += [
                self._prefixes(need & piece, must & piece, may) for piece in self.linked.pieces
            ]
        return list(map(sum, product(*ways)))

    def _prefixes(self, need: int, must: int, may: int) -> list[int]:
        if blocked := need & ~may:
            need &= (blocked & -blocked) - 1
        prefixes = []
        while need & must == must:
            prefixes.append(need)
            if not need:
                break
            need ^= 1 << need.bit_length() - 1
        return prefixes

    def _take(
        self, part: Part, share: int, need: int, avoid: int, idle: int, option: Option
    ) -> tuple[int, int, int] | None:
        """Give a part its share. If it may be done, returns what is needed, avoided and idle."""
        rest = need ^ share
        if part.kind == "word":
            if avoid and part.reach & self._after(share, avoid) & self._up_to_next(need, share):
                return None
            if share:
                option.hits = [*option.hits, (share, part.target)]
        elif not share:
            option.details = [*option.details, part]
        else:
            own = (avoid | rest) & self._up_to_next(rest) if part.ordered else avoid
            if not (child := self._child(part, share, own & part.reach, 0 if rest else idle)):
                return None
            option.below = [*option.below, (part.slot, child)]
            if not part.ordered and any(
                share & each and rest & each for each in self.linked.pieces
            ):
                option.late += OUT_OF_ORDER
        if not share:
            return need, avoid, idle
        return rest, self._after(share, avoid) if part.ordered else avoid | share, 0

    def _child(self, part: Part, need: int, avoid: int, idle: int) -> Node | None:
        if part.kind == "adrift" and idle:
            return self.node(self._head, part.target, need, avoid, idle)
        if part.kind in ("link", "cases"):
            return self.node(
                self.row if part.kind == "link" else self._cases, part.target, need, avoid, idle
            )
        head: Head = part.target
        if (cycle := self.linked.model.cycle(head)) is None:
            return self.node(self._head, head, need, avoid, 0)
        bit = self._idle_bits.setdefault(head, 1 << len(self._idle_bits))
        if part.within not in cycle:
            idle = 0
        if idle & bit or (idle and self.direct and not self._is_nearer(head, part.within, need)):
            return None
        return self.node(self._head, head, need, avoid, bit if self.direct else idle | bit)

    def _is_nearer(self, head: Head, than: Head, need: int) -> bool:
        first = next(each_position(need))
        if first not in self._distances:
            self._distances[first] = self.linked.distances(first)
        distance = self._distances[first]
        return distance.get(head, inf) < distance.get(than, inf)

    def _next(self, need: int) -> int:
        """The first position that each piece still needs."""
        return sum([(own := need & piece) & -own for piece in self.linked.pieces])

    def _up_to_next(self, need: int, busy: int = 0) -> int:
        """The positions that nothing needed comes before, outside the pieces that are `busy`."""
        reached = self.linked.free
        for piece in self.linked.pieces:
            if not piece & busy:
                own = need & piece
                reached |= piece & (own ^ (own - 1)) if own else piece
        return reached

    def _after(self, taken: int, positions: int) -> int:
        """The positions that come after all that were taken from their piece."""
        for piece in self.linked.pieces:
            positions &= ~(piece & ((1 << (taken & piece).bit_length()) - 1))
        return positions

    def _plan(self, whole: Branch | Head) -> _Plan:
        if (plan := self._plans.get(whole)) is None:
            parts = list(self._of_head(whole)) if type(whole) is Head else self._of_row(whole)  # type: ignore[arg-type]
            onward = [*accumulate([each.reach for each in reversed(parts)], or_, initial=0)][::-1]
            held = 0
            for each in parts:
                held |= each.reach if each.kind == "word" else 0
            plan = self._plans[whole] = _Plan(parts, onward, held)
        return plan

    def _of_head(self, head: Head) -> Iterator[Part]:
        reach, cases = self.linked.reach, 0
        for link in head.links:
            yield Part("link", reach.get(link, 0), link, head)
        for each in self.linked.relevant[head]:
            cases |= reach[each] if each.role != "link" else 0
        if head.cases:
            yield Part("cases", cases, head, head)

    def _of_row(self, branch: Branch) -> list[Part]:
        """Subclasses come first, in no order. They share the row's brackets, so cannot match them."""
        linked, within = self.linked, branch.head
        words = [
            Part("word", positions, at, within, None, True)
            for at, positions in linked.words(branch)
        ]
        hosted = brought_by(branch, linked)
        if not hosted:
            return words
        places = [(each.target, each) for each in words]
        for slot, head in hosted:
            reach = linked.reach.get(head, 0)
            if slot.place == "over":
                places.append(
                    (-1, Part("head", reach & ~self._bracketed(branch, words), head, within, slot))
                )
            else:
                is_adrift = isinstance(branch, Start) and not branch.is_counted
                part = Part("adrift" if is_adrift else "head", reach, head, within, slot, True)
                places.append((slot.at + 0.5, part))
        return [part for _, part in sorted(places, key=lambda each: each[0])]

    def _bracketed(self, branch: Branch, words: list[Part]) -> int:
        if not words:
            return 0
        ends = {at for b in inner_brackets(branch.pattern) for at in (b.start, b.body - 1, b.end)}
        positions = 0
        for each in words:
            positions |= each.reach if each.target in ends else 0
        return positions


def brought_by(branch: Branch, linked: Linked) -> list[tuple[Slot, Head]]:
    """The heads that hang from a row."""
    if not isinstance(branch, Start):
        return linked.model.brings(branch)
    if (name := branch.head.name) is None:
        return []
    at, last = branch.pattern.head, len(branch.pattern.symbols) - 1
    return [
        (Slot(name, at, last, "inside") if last else Slot(name, at, None, "after"), branch.head)
    ]


class Covering(Hanging):
    """The same, where any position may be left over. The best explanation covers the most.

    What is covered is measured by M(x), so that of two symbols that clash the rarer stays.
    """

    _may_skip = True

    def row(self, branch: Branch, need: int, avoid: int = 0, idle: int = 0) -> list[Option]:
        return super().row(branch, need & self.linked.reach[branch], 0, idle)

    def _can_take(self, reach: int, need: int) -> bool:
        return bool(need & reach)

    def _sweep(
        self, whole: Branch | Head, at: int, need: int, avoid: int, idle: int, option: Option
    ) -> list[Option]:
        return self._rewarded(super()._sweep(whole, at, need, 0, idle, option))

    def _fork(
        self, whole: Branch | Head, at: int, need: int, avoid: int, idle: int
    ) -> list[Option]:
        return self._rewarded(super()._fork(whole, at, need, 0, idle))

    def _rewarded(self, options: list[Option]) -> list[Option]:
        worth = self.linked.symbol_bits
        for option in options:
            for positions, _ in option.hits:
                option.bits -= _PREFERENCE * sum([1 + worth[at] for at in each_position(positions)])
        return options

    def _shares(self, part: Part, need: int, onward: int) -> list[int]:
        may = need & part.reach
        if part.kind == "word":
            matches = self._next(may)
            at_once = matches & self._next(need & (onward | may))
            return [at_once | each for each in subsets(matches ^ at_once)]
        if not part.ordered:
            return self._choices(part, need, may & ~onward, may)
        return (
            self._choices(part, may, may & ~onward & self.linked.free, may)
            if onward & need
            else [may]
        )

    def _take(
        self, part: Part, share: int, need: int, avoid: int, idle: int, option: Option
    ) -> tuple[int, int, int] | None:
        left = self._after(share, need) | share if part.ordered else need
        state = super()._take(part, share, left, 0, idle, option)
        return state and (state[0], 0, state[2])

    def _child(self, part: Part, need: int, avoid: int, idle: int) -> Node | None:
        return super()._child(part, need, 0, idle)
