"""The brackets inside a pattern: `name #name`, `blood warm #blood`, `< N >`."""

from typing import NamedTuple

from sp_reasoner.corpus import Pattern, closer_of


class Bracket(NamedTuple):
    """It opens at `start` and closes at `end`, and its content begins at `body`."""

    label: str
    start: int
    body: int
    end: int
    is_value: bool
    """Whether it holds symbols, and no other bracket."""
    is_whole: bool
    """Whether it is all that the pattern says, as `dog … #dog` in `mammal dog … #dog #mammal`."""

    @property
    def is_empty(self) -> bool:
        return self.body == self.end


def is_closed(pattern: Pattern) -> bool:
    """Whether it ends by closing its head."""
    return pattern.symbols[-1] == closer_of(pattern.symbols[0])


def inner_brackets(pattern: Pattern) -> list[Bracket]:
    """Every bracket but the one round the pattern itself, in the order that they close.

    >>> [(each.label, each.is_value) for each in inner_brackets(Pattern("< S < N > < V go > >"))]
    [('N', False), ('V', True)]
    """
    symbols = pattern.symbols
    closed = is_closed(pattern)
    inside = " ".join(symbols[1 : len(symbols) - closed])
    if "#" not in inside and ">" not in inside:
        return []
    whole = pattern.head + 1, len(symbols) - 1 - closed
    found, previous = [], 0
    for start, end in pattern.brackets:
        body = start + 1 + (symbols[start] == "<")
        if start > pattern.head and body <= end:
            is_value = previous < body < end
            found.append(
                Bracket(symbols[body - 1], start, body, end, is_value, (start, end) == whole)
            )
        previous = end
    return found


def whole_label(pattern: Pattern) -> str:
    """The name that it opens with and closes last, as a subclass does, or else nothing."""
    inner = inner_brackets(pattern)
    return inner[-1].label if inner and inner[-1].is_whole else ""


def slot_values(pattern: Pattern) -> dict[int, str]:
    """The slot of each symbol that is a slot's value, by its position.

    >>> slot_values(Pattern("bird canfly yes #canfly #bird")), slot_values(Pattern("N dog #N"))
    ({2: 'canfly'}, {1: 'N'})
    """
    brackets = inner_brackets(pattern)
    if not brackets and is_closed(pattern):
        inside = range(pattern.head + 1, len(pattern.symbols) - 1)
        return dict.fromkeys(inside, pattern.name)
    return {at: b.label for b in brackets if b.is_value for at in range(b.body, b.end)}
