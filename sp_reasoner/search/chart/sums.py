"""A reference set too large to list: its best members one at a time, and sums over all of it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from math import fsum, log2
from typing import Any

from attrs import define, field

from sp_reasoner.corpus import Pattern
from sp_reasoner.readings.reference import shares
from sp_reasoner.readings.rules import name_of
from sp_reasoner.readings.scoring import Scored
from sp_reasoner.search.chart.forest import Parses


@define(eq=False)
class Listed(Sequence[Scored]):
    """The best parses in order. Each is built only when someone looks at it."""

    _coming: Iterator[Scored] = field(repr=False)
    _built: list[Scored] = field(factory=list, init=False)

    def __bool__(self) -> bool:
        return bool(self._first(1))

    def __len__(self) -> int:
        return len(self._first(None))

    def __getitem__(self, index: Any) -> Any:
        return self._first(index + 1 if isinstance(index, int) and index >= 0 else None)[index]

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker sends back the parses themselves, and no copy of the corpus."""
        return list, (self._first(None),)

    def _first(self, count: int | None) -> list[Scored]:
        self._built += islice(self._coming, count and max(0, count - len(self._built)))
        return self._built


@define(eq=False)
class Sums:
    """All the full parses of New: a forest for each order of its pieces."""

    orders: Sequence[Parses]
    _shares: dict[tuple[int, tuple[int, ...]], float] = field(factory=dict, init=False)

    def log2_total(self) -> float:
        """log2 P(New)."""
        least = min(parses.total_bits for parses in self.orders)
        return log2(fsum([2.0 ** (least - parses.total_bits) for parses in self.orders])) - least

    def marks(self) -> set[str]:
        """The symbols that some parse may either match or pass over."""
        rules = (rule for parses in self.orders for rule in parses.forest.rules.values())
        return {name_of(part) for rule in rules for part in rule.parts if part.kind == "mark"}

    def holding(self, items: Callable[[Pattern], Iterable[str]]) -> dict[str, float]:
        """For each item of a pattern, the share of all parses that hold it, highest first."""
        held: defaultdict[str, float] = defaultdict(float)
        for order, weight in enumerate(shares([parses.total_bits for parses in self.orders])):
            for item, share in self._holding(order, items):
                held[item] = min(1.0, held[item] + weight * share)
        return dict(sorted(held.items(), key=lambda each: -each[1]))

    def _holding(
        self, order: int, items: Callable[[Pattern], Iterable[str]]
    ) -> Iterator[tuple[str, float]]:
        """Items that the same rules hold share a pass, as a rule does with its ID."""
        parses, holders = self.orders[order], defaultdict(list)
        for number, rule in parses.forest.rules.items():
            for item in dict.fromkeys(items(rule.pattern)):
                holders[item].append(number)
        keys = {item: (order, tuple(numbers)) for item, numbers in holders.items()}
        fresh = [key for key in dict.fromkeys(keys.values()) if key not in self._shares]
        self._shares.update(zip(fresh, parses.shares([group for _, group in fresh]), strict=True))
        return ((item, self._shares[key]) for item, key in keys.items())
