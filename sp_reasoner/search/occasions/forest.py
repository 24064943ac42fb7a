"""Explanations, packed: a node is a choice among options, and an option is a product of nodes."""

from collections.abc import Callable, Iterator, Sequence
from heapq import heappop, heappush
from itertools import count
from math import fsum, inf, log2
from typing import Any, Literal, NamedTuple

from attrs import define, field

from sp_reasoner.readings.message.occasions import Branch, Head, Slot

OUT_OF_ORDER = 1e-6
"""Of equally likely explanations, first come those whose rows put New in its order."""
_ROW = 1e-9  # and then those with fewer rows


class Part(NamedTuple):
    """Something that can explain the positions `reach`: a word of a row, or what hangs below.

    That is a whole `head`, perhaps `adrift` as a start with no count; one `link` of it; or its
    `cases`. `within` is the head that it is part of or hangs below, and `ordered` says that the
    row sets its place in the order.
    """

    kind: Literal["word", "head", "adrift", "link", "cases"]
    reach: int
    target: Any
    within: Head
    slot: Slot | None = None
    ordered: bool = False


@define(eq=False, weakref_slot=False)
class Option:
    """Perhaps a new row, with the `hits` of the current row, what hangs below, and what is left.

    A hit is a set of positions of New, with the position in the row that matches them. `details`
    are the parts that explain nothing. `late` puts an option after others that are as likely.
    """

    bits: float = 0.0
    row: Branch | None = None
    hits: list[tuple[int, int]] = field(factory=list)
    below: list[tuple[Slot | None, "Node"]] = field(factory=list)
    details: list[Part] = field(factory=list)
    late: float = 0.0
    total: float = inf
    """−log2 of the summed probability of its explanations."""
    best: float = inf


@define(eq=False, weakref_slot=False)
class Node:
    """Its options are made when it is first weighed, and only the possible ones are kept."""

    make: Callable[..., list[Option]] | None
    arguments: tuple[Any, ...] = ()
    options: list[Option] = field(factory=list)
    total: float = inf
    best: float = inf
    count: int = -1
    """How many explanations it has."""
    is_fork: bool = False
    """Whether its options are ways to share out New, which need not exclude each other."""


def choice(options: list[Option]) -> Node:
    """A weighed node with these options."""
    return weighed(Node(lambda: options))


def weighed(root: Node) -> Node:
    """This node, with the sums and the best of everything below it worked out."""
    stack = [root]
    while stack:
        node = stack[-1]
        if node.make:
            node.options, node.make = node.make(*node.arguments), None
            stack += [child for option in node.options for _, child in option.below if child.make]
        elif stack.pop().count < 0:
            _add_up(node)
    return root


def _add_up(node: Node) -> None:
    possible, node.count = [], 0
    for option in node.options:
        total, ways = option.bits, 1
        best = total + option.late + (_ROW if option.row else 0.0)
        for _, child in option.below:
            total, best, ways = total + child.total, best + child.best, ways * child.count
        if ways:
            option.total, option.best = total, best
            possible.append(option)
            node.count += ways
    node.options = possible
    if len(possible) == 1:
        node.total, node.best = possible[0].total, possible[0].best
    elif possible:
        possible.sort(key=lambda option: round(option.best, 11))
        least = min([option.total for option in possible])
        node.total = least - log2(fsum([2.0 ** (least - option.total) for option in possible]))
        node.best = possible[0].best


def best_first(root: Node) -> Iterator[list[Option]]:
    """Each explanation as its options, depth first. Each is a detour from an earlier one."""
    turn = count(1)
    queue: list[Any] = [(0.0, 0, 0.0, (root, None), None, 0)] if root.count else []
    while queue:
        _, _, extra, waiting, taken, rank = heappop(queue)
        while waiting:
            node = waiting[0]
            option = node.options[rank]
            if rank + 1 < len(node.options):
                detour = extra + node.options[rank + 1].best - option.best
                heappush(queue, (round(detour, 11), next(turn), detour, waiting, taken, rank + 1))
            waiting, taken, rank = waiting[1], (option, taken), 0
            for _, child in reversed(option.below):
                waiting = child, waiting
        options = []
        while taken:
            option, taken = taken
            options.append(option)
        yield options[::-1]


def only(explanation: Sequence[Option]) -> Node:
    """A node that has just this explanation."""
    made: list[Node] = []
    for each in reversed(explanation):
        below = [(slot, made.pop()) for slot, _ in each.below]
        made.append(
            choice([Option(each.bits, each.row, each.hits, below, each.details, each.late)])
        )
    return made[0]
