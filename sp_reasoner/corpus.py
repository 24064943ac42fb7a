"""Old, the stored patterns, and New, the observation to be explained by them."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, partial
from itertools import chain, pairwise, takewhile
from math import fsum, inf
from operator import eq
from sys import float_info
from typing import Any, Literal, TypeAlias

from attrs import evolve, field, frozen

from sp_reasoner.base.errors import InputError, TooLarge, did_you_mean
from sp_reasoner.base.limits import MAX_NEW_SYMBOLS
from sp_reasoner.base.text import tidy

Symbols: TypeAlias = tuple[str, ...]
Coding: TypeAlias = Literal["sp61", "message"]
Role: TypeAlias = Literal["frame", "link", "case"]


def as_symbols(value: str | Iterable[str]) -> Symbols:
    """The words of a string, or the items of anything else.

    >>> as_symbols("fog  smoke"), as_symbols(["New York"])
    (('fog', 'smoke'), ('New York',))
    """
    return tuple(tidy(value).split() if isinstance(value, str) else value)


def closer_of(symbol: str) -> str:
    """The symbol that closes this one: `#x` for `x`, and `>` for `<`."""
    return ">" if symbol == "<" else "#" + symbol


@frozen(weakref_slot=False)
class Pattern:
    """A sequence of symbols, and how often it occurs.

    `label` names it in results. `ids` gives the positions of its ID symbols, where a file marks
    them; otherwise the corpus chooses them. `role` overrules what its form says that it is.
    """

    symbols: Symbols = field(converter=as_symbols)
    frequency: float = 1
    label: str | None = None
    ids: tuple[int, ...] | None = None
    role: Role | None = None

    def __attrs_post_init__(self) -> None:
        if not self.symbols:
            raise InputError("a pattern has no symbols", "give it at least one")
        if not 0 < self.frequency < inf:
            problem = f"the pattern {str(self)!r} has the frequency {self.frequency}"
            raise InputError(problem, "give a number above 0")

    def __str__(self) -> str:
        return self.label or " ".join(self.symbols)

    @property
    def head(self) -> int:
        """The position of the symbol that says what this is: the first, or the one after `<`."""
        return int(self.symbols[0] == "<" and len(self.symbols) > 1)

    @property
    def name(self) -> str:
        """The symbol at its head."""
        symbols = self.symbols
        return symbols[0] if symbols[0] != "<" else symbols[len(symbols) > 1]

    @property
    def is_link(self) -> bool:
        """Whether it says that its head brings one other symbol."""
        if self.role:
            return self.role == "link"
        symbols = self.symbols
        return len(symbols) == 2 and symbols[0] != "<" and symbols[1] != "#" + symbols[0]

    @cached_property
    def brackets(self) -> tuple[tuple[int, int], ...]:
        """The positions that pair up: `#x` closes the nearest open `x`, and `>` the nearest `<`.

        >>> Pattern("S N #N < V > #S").brackets
        ((1, 2), (3, 5), (0, 6))
        """
        open_at: defaultdict[str, list[int]] = defaultdict(list)
        pairs = []
        for position, symbol in enumerate(self.symbols):
            if opened := open_at.get(symbol):
                pairs.append((opened.pop(), position))
            else:
                open_at[closer_of(symbol)].append(position)
        return tuple(pairs)


def commonest_first(pattern: Pattern) -> tuple[float, Symbols]:
    """A key for sorting that ignores the order of the file."""
    return -pattern.frequency, pattern.symbols


PlainPatterns: TypeAlias = Mapping[str, float] | Iterable[Pattern | str | Sequence[str]]


def _merge(patterns: PlainPatterns) -> tuple[Pattern, ...]:
    """Identical patterns become one, and their frequencies add."""
    if isinstance(patterns, str):
        raise InputError("a Corpus takes several patterns", "read a text with parse_corpus")
    if isinstance(patterns, Mapping):
        patterns = map(Pattern, patterns.keys(), patterns.values())
    merged: dict[Symbols, Pattern] = {}
    for each in patterns:
        pattern = each if isinstance(each, Pattern) else Pattern(each)
        if (first := merged.get(pattern.symbols)) is not None:
            pattern = evolve(first, frequency=first.frequency + pattern.frequency)
        merged[pattern.symbols] = pattern
    return tuple(merged.values())


@frozen
class Corpus:
    """The Old patterns, indexed so that a search meets only those that are relevant.

    >>> old = Corpus({"fog smoke": 2000, "fog horn": 10, "stage smoke": 100})
    >>> old.holding["smoke"], old.symbol_frequency("fog"), old.id_positions(old.patterns[0])
    ([0, 2], 2010.0, (0, 1))
    """

    patterns: tuple[Pattern, ...] = field(converter=_merge, repr=lambda all: f"<{len(all)}>")
    start: str | None = None
    """The start symbol, if the patterns are the rules of a grammar."""
    coding: Coding | None = field(default=None, kw_only=True)
    """How to read the patterns, unless an option says."""
    unordered: bool = field(default=False, kw_only=True)
    """Whether the order of a pattern's symbols after its head means nothing."""
    cases: bool = field(default=False, kw_only=True)
    """Whether every pattern is an occasion by itself, so that nothing chains."""
    occasions: float | None = field(default=None, kw_only=True)
    """How many occasions were watched, if heads start independently on each."""
    derived: dict[object, Any] = field(init=False, eq=False, repr=False, factory=dict)
    """What readings and searches have worked out, kept for the next New."""
    holding: dict[str, list[int]] = field(init=False, eq=False, repr=False)
    """For each symbol, the number of the pattern at each of its occurrences."""
    first_symbols: frozenset[str] = field(init=False, eq=False, repr=False)
    total_frequency: float = field(init=False, eq=False, repr=False)
    """Σ frequency over the patterns."""
    total_symbols: float = field(init=False, eq=False, repr=False)
    """Σ frequency over every occurrence of every symbol."""
    _starting: dict[str, list[int]] = field(init=False, eq=False, repr=False, factory=dict)
    _frequencies: dict[str, float] = field(init=False, eq=False, repr=False, factory=dict)
    _prefixes: dict[Symbols, int] = field(init=False, eq=False, repr=False, factory=dict)

    def __attrs_post_init__(self) -> None:
        holding = defaultdict(list)
        for number, pattern in enumerate(self.patterns):
            for symbol in pattern.symbols:
                holding[symbol].append(number)
        holding.default_factory = None
        weights = [each.frequency * len(each.symbols) for each in self.patterns]
        if not sum(weights) < float_info.max / 2:
            raise InputError("the frequencies are too large to add up", "scale them all down")
        object.__setattr__(self, "holding", holding)
        object.__setattr__(self, "first_symbols", frozenset([p.symbols[0] for p in self.patterns]))
        # fsum rounds once, so no total depends on the order of the patterns.
        object.__setattr__(self, "total_frequency", fsum([p.frequency for p in self.patterns]))
        object.__setattr__(self, "total_symbols", fsum(weights))

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker is sent the patterns alone, and indexes them itself."""
        return partial(Corpus, **self.directives), (self.patterns,)

    @property
    def directives(self) -> dict[str, Any]:
        """What the corpus says about how it is to be read."""
        names = "start", "coding", "unordered", "cases", "occasions"
        return {name: value for name in names if (value := getattr(self, name))}

    def starting(self, symbol: str) -> Sequence[int]:
        """The numbers of the patterns that start with `symbol`."""
        if symbol not in self._starting:
            holders = dict.fromkeys(self.holding.get(symbol, ()))
            self._starting[symbol] = [n for n in holders if self.patterns[n].symbols[0] == symbol]
        return self._starting[symbol]

    def headed(self, name: str) -> list[Pattern]:
        """The patterns whose head is `name`."""
        holders = map(self.patterns.__getitem__, dict.fromkeys(self.holding.get(name, ())))
        return [each for each in holders if each.name == name]

    def symbol_frequency(self, symbol: str) -> float:
        """The sum of pattern frequencies over every occurrence of `symbol`."""
        if symbol not in self._frequencies:
            numbers = self.holding.get(symbol, ())
            self._frequencies[symbol] = fsum([self.patterns[n].frequency for n in numbers])
        return self._frequencies[symbol]

    def id_positions(self, pattern: Pattern) -> tuple[int, ...]:
        """The shortest prefix that no other pattern shares, and a last symbol that starts `#`."""
        if pattern.ids is not None:
            return pattern.ids
        symbols = pattern.symbols
        if symbols not in self._prefixes:
            self._prefixes.update(self._unique_prefixes(symbols[: pattern.head + 1]))
        length = self._prefixes[symbols]
        closed = length < len(symbols) and symbols[-1].startswith("#")
        return (*range(length), len(symbols) - 1) if closed else tuple(range(length))

    def _unique_prefixes(self, start: Symbols) -> dict[Symbols, int]:
        """In sorted order, a pattern shares its longest prefix with one of its neighbours."""
        numbers = self.holding[start[-1]]
        candidates = (self.patterns[n].symbols for n in dict.fromkeys(numbers))
        rivals = sorted(each for each in candidates if each[: len(start)] == start)
        shared = [sum(takewhile(bool, map(eq, *pair))) for pair in pairwise(rivals)]
        edge = int(len(self.starting(start[0])) > 1)
        return {
            symbols: min(max(neighbours) + 1, len(symbols))
            for symbols, neighbours in zip(rivals, pairwise([edge, *shared, edge]), strict=True)
        }


def _pieces(pieces: Iterable[str | Iterable[str]]) -> tuple[Symbols, ...]:
    return tuple(filter(None, map(as_symbols, pieces)))


@frozen
class New:
    """What was observed: one sequence of symbols, or several pieces in no set order.

    A *position* counts through the pieces as they were given.

    >>> new = New(["a b", "c"])
    >>> new.symbols, new.piece_of
    (('a', 'b', 'c'), (0, 0, 1))
    """

    pieces: tuple[Symbols, ...] = field(converter=_pieces)
    symbols: Symbols = field(init=False, eq=False, repr=False)

    def __attrs_post_init__(self) -> None:
        object.__setattr__(self, "symbols", tuple(chain.from_iterable(self.pieces)))
        if not self.symbols:
            raise InputError("New is empty", "give at least one symbol")
        if len(self.symbols) > MAX_NEW_SYMBOLS:
            problem = f"New has {len(self.symbols):,} symbols, and the limit is {MAX_NEW_SYMBOLS:,}"
            raise TooLarge(problem, "split it into a batch")

    def __str__(self) -> str:
        return ", ".join(map(" ".join, self.pieces))

    @cached_property
    def piece_of(self) -> tuple[int, ...]:
        """The number of the piece at each position."""
        return tuple(number for number, piece in enumerate(self.pieces) for _ in piece)

    @cached_property
    def positions(self) -> dict[str, list[int]]:
        """Where each symbol occurs."""
        positions: dict[str, list[int]] = {}
        for position, symbol in enumerate(self.symbols):
            positions.setdefault(symbol, []).append(position)
        return positions

    def find(self, symbols: Symbols) -> frozenset[int]:
        """A position for each of these symbols: the next after the last found, else the first.

        >>> sorted(New(["a b a"]).find(("b", "a")))
        [1, 2]
        """
        if not symbols:
            raise InputError("the focus is empty", "name at least one symbol of New")
        free = {symbol: list(self.positions.get(symbol, ())) for symbol in set(symbols)}
        found = [-1]
        for symbol in symbols:
            if not (own := free[symbol]):
                hint = did_you_mean(symbol, self.positions.keys() - {symbol}, "name symbols of New")
                raise InputError(f"the focus has a {symbol!r} that New lacks", hint)
            found.append(own.pop(bisect(own, found[-1]) % len(own)))
        return frozenset(found[1:])
