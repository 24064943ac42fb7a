"""The `message` coding for unordered patterns, over the cheapest order of the rows."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from math import fsum, log2

from attrs import field, frozen


@frozen(eq=False)
class Bag:
    """A pattern with no order. A search makes each only once, so identity is equality."""

    members: frozenset[str]
    frequency: float
    label: str = ""
    symbols: tuple[str, ...] = field(init=False)

    @symbols.default
    def _sorted(self) -> tuple[str, ...]:
        return tuple(sorted(self.members))


def bag_bits(rows: Iterable[Bag], holding: Callable[[str], float], total: float) -> float:
    """B_E = Σ −log2(frequency / the total frequency of its rivals), over the cheapest order.

    A row may hang from any symbol that it shares with an earlier row, and its rivals are then the
    patterns that hold that symbol. A link costs the same in either direction, so the cheapest
    order follows a minimum spanning forest (Kruskal), with one root sent in full for each tree.

    >>> rows = [Bag(frozenset("ab"), 2), Bag(frozenset("bc"), 2)]
    >>> bag_bits(rows, {"a": 2, "b": 4, "c": 2}.get, 16)
    4.0
    """
    holders: defaultdict[str, list[int]] = defaultdict(list)
    terms = []
    for number, row in enumerate(rows):
        terms.append(-log2(row.frequency))
        for symbol in row.symbols:
            holders[symbol].append(number)
    trees = len(terms)
    parent = list(range(trees))
    for rivals, linked in sorted([(holding(s), h) for s, h in holders.items() if len(h) > 1]):
        root, *others = {_root(parent, number) for number in linked}
        for other in others:
            parent[other] = root
        trees -= len(others)
        terms.append(len(others) * log2(rivals))
    return max(0.0, fsum([*terms, trees * log2(total)]))


def _root(parent: list[int], number: int) -> int:
    while parent[number] != number:
        parent[number] = parent[parent[number]]
        number = parent[number]
    return number
