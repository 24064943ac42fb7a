"""Numbers and users' text as every view spells them."""

import math
import re
import textwrap
from decimal import Decimal
from numbers import Integral

from sp_reasoner.views.document import Cell, Flagged

ABSENT = "-"

UNSEEN = re.compile(
    "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]",
)
"""Controls, changes of writing direction, and code points that no file may hold."""

_ROUNDING_ERROR = 1e-14


def visible(text: str) -> str:
    r"""The text on one line, with anything that could steer a terminal spelled out.

    >>> print(visible("red\x1b[31m"))
    red\x1b[31m
    """
    if text.isprintable():
        return text
    return UNSEEN.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def visible_lines(text: str) -> list[str]:
    """The lines of a text whose line breaks and tabs are meant."""
    return [visible(line.expandtabs(4)) for line in text.rstrip("\n").split("\n")]


def width_of(text: str) -> int:
    """The cells that a text takes in a fixed-width font.

    >>> width_of("fire"), width_of("火事")
    (4, 4)
    """
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def wrap(text: str, room: int | None) -> list[str]:
    """Lines of about `room` cells. They break at spaces only, so every symbol stays whole."""
    if room is None or width_of(text) <= room:
        return [text]
    letters = max(room * len(text) // width_of(text), 1)
    return textwrap.wrap(text, letters, break_long_words=False, break_on_hyphens=False) or [""]


def number(value: float, digits: int = 4) -> str:
    """A number to `digits` decimals, or to as many as tell it from 0 and from 1.

    >>> [number(each) for each in (0.5, 0.0, 3.2e-9, 0.99999975, 1.0)]
    ['0.5000', '0.0000', '3.20e-09', '0.99999975', '1.0000']
    """
    value = float(value) + 0.0  # adding zero drops the sign of -0.0
    size = abs(value)
    if 0 < size < 10**-digits or size >= 1e15:
        return f"{value:.2e}"
    if _ROUNDING_ERROR < 1 - value < 10**-digits:
        return f"{value:.{1 - math.floor(math.log10(1 - value))}f}".rstrip("0")
    return f"{value:.{digits}f}"


def spell(cell: Cell, digits: int = 4) -> str:
    """One cell of a table."""
    match cell:
        case str():
            return visible(cell)
        case float():
            return number(cell, digits)
        case None:
            return ABSENT
        case Flagged(value, mark):
            return f"{number(value, digits)} {visible(mark)}"
        case int() | Integral():  # counts of worlds can have more digits than `str` allows
            if abs(whole := int(cell)) >= 10**30:
                return f"{Decimal(whole):.4e}"
            return f"{whole:,}" if abs(whole) >= 10_000 else str(cell)
    return number(cell, digits)


def describe_bounds(bounds: tuple[float, float]) -> str:
    """The key to the band behind a set of bars."""
    lower, upper = map(number, bounds)
    allowed = f"only {lower}" if lower == upper else f"{lower} to {upper}"
    return f"Bounds: the knowledge allows {allowed}."
