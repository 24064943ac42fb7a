"""What a result has to show, in no particular format.

A result describes itself once, as a `Section` of blocks. Every string in a block is plain text,
so each renderer escapes users' symbols in one place.
"""

from collections.abc import Iterator, Sequence
from typing import Literal, TypeAlias, TypeVar

from attrs import frozen


@frozen
class Flagged:
    """A number with a short mark beside it, which a note under the table explains."""

    value: float
    mark: str


Cell: TypeAlias = str | int | float | Flagged | None
"""`None` is a value that does not exist, and is drawn as a dash."""


@frozen
class Table:
    """Floats get `digits` decimals, or an exponent where that would hide a difference from 0."""

    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    title: str = ""
    digits: int = 4


@frozen
class Paragraph:
    text: str
    tone: Literal["plain", "note", "warning"] = "plain"


@frozen
class Bullets:
    items: Sequence[str]
    title: str = ""


@frozen
class Verbatim:
    """Text whose spacing matters: a knowledge base, a bracketed tree."""

    text: str


@frozen
class Diagram:
    """A multiple alignment: the symbol of each column, and the columns of each row.

    `rows[0]` is New. Each row lists its columns in increasing order.
    """

    symbols: Sequence[str]
    rows: Sequence[Sequence[int]]
    caption: str = ""


@frozen
class Bars:
    """Probabilities side by side, in front of the interval that the knowledge allows."""

    title: str
    values: Sequence[tuple[str, float | None]]
    bounds: tuple[float, float] | None = None


@frozen
class Curve:
    label: str
    x: Sequence[float]
    y: Sequence[float | None]


@frozen
class Plot:
    """Curves on shared axes. `diagonal` adds the line y = x, for calibration."""

    title: str
    x_label: str
    y_label: str
    curves: Sequence[Curve]
    log_x: bool = False
    diagonal: bool = False


@frozen
class Vertex:
    text: str
    role: Literal["observed", "matched", "inferred"] = "matched"


@frozen
class Graph:
    """Each arrow leads from a vertex to a later one."""

    vertices: Sequence[Vertex]
    arrows: Sequence[tuple[int, int]]
    caption: str = ""
    key: str = ""


@frozen
class Details:
    """Blocks that a page can fold away. Formats that cannot fold leave them out."""

    summary: str
    blocks: Sequence["Block"]
    opened: bool = False


@frozen
class Section:
    title: str
    blocks: Sequence["Block"]


Block: TypeAlias = (
    Table | Paragraph | Bullets | Verbatim | Diagram | Bars | Plot | Graph | Details | Section
)
"""`Bars`, `Plot` and `Graph` only illustrate, so the terminal and LaTeX leave them out."""

Kind = TypeVar("Kind", bound=Block)


def find(block: Block, kind: type[Kind]) -> Iterator[Kind]:
    """Every block of one kind, in reading order. Those in `Details` are left out."""
    if isinstance(block, kind):
        yield block
    if isinstance(block, Section):
        for inner in block.blocks:
            yield from find(inner, kind)
