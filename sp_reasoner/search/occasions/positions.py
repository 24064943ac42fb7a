"""Sets of positions of New, as integers with a bit for each, and their order within pieces."""

from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import accumulate
from operator import or_

from sp_reasoner.corpus import New


class Order:
    """`pieces` has the positions of each piece of several symbols, and `free` all the others.

    >>> order = Order(New(["a b c", "d"]))
    >>> bin(order.free), bin(order.first(0b1110)), bin(order.after(0b0010, 0b1111))
    ('0b1000', '0b10', '0b1100')
    """

    def __init__(self, new: New) -> None:
        ends = accumulate(map(len, new.pieces))
        every = [(1 << end) - (1 << end - len(p)) for p, end in zip(new.pieces, ends, strict=True)]
        self.pieces = [each for each in every if each.bit_count() > 1]
        self.free = sum(every) - sum(self.pieces)

    def first(self, positions: int) -> int:
        """The first of these in each piece."""
        return sum([(own := positions & piece) & -own for piece in self.pieces])

    def up_to_first(self, positions: int, busy: int = 0) -> int:
        """What none of these comes before, outside the pieces that hold a `busy` position."""
        reached = self.free
        for piece in self.pieces:
            if not piece & busy:
                own = positions & piece
                reached |= piece & (own ^ (own - 1)) if own else piece
        return reached

    def after(self, taken: int, positions: int) -> int:
        """The positions that come after all that were taken from their piece."""
        for piece in self.pieces:
            positions &= ~(piece & ((1 << (taken & piece).bit_length()) - 1))
        return positions

    def is_split(self, one: int, other: int) -> bool:
        """Whether a piece has positions in both."""
        return any(one & each and other & each for each in self.pieces)


def union(sets: Iterable[int]) -> int:
    return reduce(or_, sets, 0)


def unions_onward(sets: list[int]) -> list[int]:
    """For each place, and one past the end, the union of the sets from there on."""
    return [*accumulate(reversed(sets), or_, initial=0)][::-1]


def each_position(positions: int) -> Iterator[int]:
    """The members of a set of positions, in order.

    >>> list(each_position(0b1010))
    [1, 3]
    """
    while positions:
        lowest = positions & -positions
        yield lowest.bit_length() - 1
        positions ^= lowest


def subsets(positions: int) -> Iterator[int]:
    """Every subset, from the whole to the empty one."""
    subset = positions
    while subset:
        yield subset
        subset = (subset - 1) & positions
    yield 0


def prefixes(positions: int, must: int, may: int) -> Iterator[int]:
    """The beginnings of a set that hold all of `must` and only what `may` does, longest first.

    >>> list(map(bin, prefixes(0b11101, must=0b1, may=0b10111)))
    ['0b101', '0b1']
    """
    if barred := positions & ~may:
        positions &= (barred & -barred) - 1
    while positions & must == must:
        yield positions
        if not positions:
            return
        positions ^= 1 << positions.bit_length() - 1
