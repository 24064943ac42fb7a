"""Alignments as boxes and lines, ready for SVG, TikZ or Matplotlib to paint.

Lengths are in widths of one character of a fixed-width font, and y runs down the page.
"""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

from attrs import evolve, frozen

from sp_reasoner.views.cells import visible, width_of, wrap
from sp_reasoner.views.document import Diagram
from sp_reasoner.views.layout import Direction, Label, Page, Panel, Role, lay_out

Line: TypeAlias = tuple[float, float, float, float]

FONT_SIZE = 1 / 0.6
BASELINE = 0.35 * FONT_SIZE
BOX_HEIGHT = 2.5
LINE_COLOUR = "#64748B"
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#333333")
"""For methods side by side: Okabe and Ito's colours, which colour-blind readers can tell apart."""
FREE_PAGE = Page(width=130, gap=2)
"""For a picture that is not bound to paper."""

_PADDING = 0.6
_MARGIN = 1.0
_BETWEEN_PANELS = 2.0
_LINE_PITCH = {Direction.ACROSS: 1.9, Direction.DOWN: 3.0}


@frozen
class Look:
    """Each role differs in its box and its type as well as in colour."""

    ink: str
    fill: str = ""
    edge: str = ""
    dashed: bool = False
    bold: bool = False
    italic: bool = False


LOOKS: dict[Role, Look] = {
    "observed": Look("#FFFFFF", fill="#1E3A5F", edge="#1E3A5F", bold=True),
    "matched": Look("#14263D", fill="#E3EDF9", edge="#1E3A5F"),
    "inferred": Look("#7A3A00", fill="#FFF8EC", edge="#B45309", dashed=True, italic=True),
    "plain": Look("#475569"),
}


@frozen
class Box:
    """Text in a box whose centre is (x, y)."""

    x: float
    y: float
    width: float
    text: str
    role: Role

    @property
    def corner(self) -> tuple[float, float]:
        return self.x - self.width / 2, self.y - BOX_HEIGHT / 2


@frozen
class Drawing:
    """Lines, and the boxes that lie over them."""

    boxes: Sequence[Box]
    lines: Sequence[Line] = ()

    @property
    def width(self) -> float:
        return max(box.x + box.width / 2 for box in self.boxes) + _MARGIN

    @property
    def height(self) -> float:
        return max(box.y for box in self.boxes) + BOX_HEIGHT / 2 + _MARGIN


def draw(diagram: Diagram, page: Page, direction: Direction | None) -> list[Drawing]:
    """One drawing for each panel of an alignment."""
    return [_draw_panel(panel) for panel in lay_out(diagram, page, direction)]


def key() -> Drawing:
    """The three kinds of box, each holding its own name."""
    roles: tuple[Role, ...] = ("observed", "matched", "inferred")
    labels = [Label(11 * place, 0, role, 8, role) for place, role in enumerate(roles)]
    return _draw_panel(Panel(Direction.ACROSS, labels, ()))


def poster(diagrams: Iterable[Diagram], direction: Direction | None) -> Drawing:
    """Alignments one under another, with their captions and the key."""
    parts: list[Drawing] = []
    for diagram in diagrams:
        if diagram.caption:
            parts.append(_caption(diagram.caption))
        parts += draw(diagram, FREE_PAGE, direction)
    return _stack([*parts, key()])


def _caption(text: str) -> Drawing:
    lines = wrap(visible(text), FREE_PAGE.width)
    labels = [Label(0, y, line, width_of(line), "plain") for y, line in enumerate(lines)]
    return Drawing([_box(label, BOX_HEIGHT) for label in labels])


def _stack(parts: Iterable[Drawing]) -> Drawing:
    boxes: list[Box] = []
    lines: list[Line] = []
    top = 0.0
    for part in parts:
        boxes += [evolve(box, y=box.y + top) for box in part.boxes]
        lines += [(x1, y1 + top, x2, y2 + top) for x1, y1, x2, y2 in part.lines]
        top += part.height + _BETWEEN_PANELS * bool(part.lines)
    return Drawing(boxes, lines)


def _draw_panel(panel: Panel) -> Drawing:
    pitch = _LINE_PITCH[panel.direction]
    links = [(_box(first, pitch), _box(second, pitch)) for first, second in panel.links]
    return Drawing(
        [_box(label, pitch) for label in panel.labels],
        [(first.x, first.y, second.x, second.y) for first, second in links],
    )


def _box(label: Label, pitch: float) -> Box:
    x = _MARGIN + _PADDING + label.x + label.width / 2
    y = _MARGIN + BOX_HEIGHT / 2 + label.y * pitch
    return Box(x, y, label.width + 2 * _PADDING, label.text, label.role)
