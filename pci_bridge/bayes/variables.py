"""Named variables with named states: the columns of a table, the nodes of a network."""

from collections.abc import Iterable, Mapping

import numpy as np
from attrs import field, frozen

from sp_reasoner.base.errors import InputError, Place, did_you_mean
from sp_reasoner.base.text import tidy


def label(value: object) -> str:
    """A plain Python value as a name.

    >>> label(True), label(3), label("low")
    ('true', '3', 'low')
    """
    text = str(value).lower() if isinstance(value, bool | np.bool_) else str(value)
    return text if text.isascii() else tidy(text)


def labels(values: Iterable[object]) -> tuple[str, ...]:
    """Several names. A string is one name, not its letters."""
    values = [values] if isinstance(values, str) else values
    return tuple([each if type(each) is str and each.isascii() else label(each) for each in values])


def require_distinct(names: Iterable[str], kind: str, place: Place | None = None) -> None:
    seen = set()
    for name in names:
        if name in seen:
            raise InputError(f"the {kind} {name!r} is listed twice", "rename or remove one", place)
        seen.add(name)


def look_up(name: str, positions: Mapping[str, int], kind: str) -> int:
    """The position of a name, or an error that offers the nearest."""
    if name not in positions:
        listed = ", ".join(list(positions)[:12]) + (", ..." if len(positions) > 12 else "")
        folded = next((each for each in positions if each.casefold() == name.casefold()), name)
        raise InputError(
            f"unknown {kind} {name!r}", did_you_mean(folded, positions, f"use {listed}")
        )
    return positions[name]


def positions_of(names: Iterable[str]) -> dict[str, int]:
    return {name: position for position, name in enumerate(names)}


@frozen
class Column:
    """A random variable."""

    name: str = field(converter=label)
    states: tuple[str, ...] = field(converter=labels)

    def __attrs_post_init__(self) -> None:
        if not self.states:
            raise InputError(f"{self.name!r} has no states", "list at least one")
        require_distinct(self.states, f"{self.name} state")
