"""Documents as text for a terminal or a pipe."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import assert_never

from attrs import frozen

from sp_reasoner.views import document as blocks
from sp_reasoner.views.cells import visible_lines, width_of, wrap
from sp_reasoner.views.grid import Grid
from sp_reasoner.views.layout import Direction, Label, Page, Panel, lay_out

_PIPE_WIDTH = 100
_GUTTER = "  "
_STYLES = {
    "title": "1;4",
    "heading": "1",
    "warning": "1;33",
    "note": "2",
    "observed": "1",
    "matched": "36",
    "inferred": "3;35",
}
_KEY = "Row 0 is what was observed. Lines join matched symbols, and ^ or < marks inferred ones."


@frozen
class Screen:
    """Where text is going. With no `width`, as in a pipe, only alignments are ever wrapped."""

    width: int | None = None
    colour: bool = False
    direction: Direction | None = None

    def paint(self, text: str, style: str) -> str:
        """The text in one of the named styles, if there is colour."""
        if self.colour and text and style in _STYLES:
            return f"\x1b[{_STYLES[style]}m{text}\x1b[0m"
        return text


def to_text(document: blocks.Section, screen: Screen | None = None) -> str:
    """The whole document, with a blank line between blocks."""
    screen = screen or Screen()
    paragraphs = list(_section(document, screen, "title"))
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines)


def _section(section: blocks.Section, screen: Screen, style: str) -> Iterator[list[str]]:
    """The lines of each block. The key to the alignments follows the last in the document."""
    title = _prose(section.title, screen, style)
    if title and style == "heading" and not screen.colour:
        title.append("-" * min(max(map(width_of, title)), _PIPE_WIDTH))
    yield title
    for block in section.blocks:
        if isinstance(block, blocks.Section):
            yield from _section(block, screen, "heading")
        else:
            yield _block(block, screen)
    if style == "title" and any(blocks.find(section, blocks.Diagram)):
        yield _prose(_KEY, screen, "note")


def _block(block: blocks.Block, screen: Screen) -> list[str]:
    match block:
        case blocks.Table():
            return _prose(block.title, screen, "heading") + _table(block, screen)
        case blocks.Paragraph(text, tone):
            return _prose(text, screen, tone)
        case blocks.Bullets(items, title):
            lines = [line for item in items for line in _prose(item, screen, bullet="- ")]
            return lines and _prose(title, screen, "heading") + lines
        case blocks.Verbatim(text):
            return visible_lines(text)
        case blocks.Diagram():
            return _prose(block.caption, screen, "heading") + _diagram(block, screen)
        case blocks.Bars() | blocks.Plot() | blocks.Graph() | blocks.Details() | blocks.Section():
            return []
    assert_never(block)


def _prose(text: str, screen: Screen, style: str = "plain", bullet: str = "") -> list[str]:
    if not text:
        return []
    room = screen.width and max(screen.width - len(bullet), 1)
    lines = [piece for line in visible_lines(text) for piece in wrap(line, room)]
    return [
        screen.paint((" " * len(bullet) if index else bullet) + line, style)
        for index, line in enumerate(lines)
    ]


def _table(table: blocks.Table, screen: Screen) -> list[str]:
    grid = Grid.of(table)
    if screen.width:
        grid = grid.folded(screen.width, len(_GUTTER))
    widths = grid.widths()

    def line(row: Sequence[str]) -> str:
        return _GUTTER.join(map(_pad, row, widths, grid.numeric)).rstrip()

    return [
        *(screen.paint(line(row), "heading") for row in grid.head),
        screen.paint(line(["-" * width for width in widths]), "note"),
        *map(line, grid.body),
    ]


def _pad(text: str, width: int, flush_right: bool) -> str:
    spaces = " " * (width - width_of(text))
    return spaces + text if flush_right else text + spaces


def _diagram(diagram: blocks.Diagram, screen: Screen) -> list[str]:
    page = Page((screen.width or _PIPE_WIDTH) - len(" <"))
    panels = lay_out(diagram, page, screen.direction)
    return [line for panel in panels for line in ("", *_panel(panel, screen))][1:]


def _panel(panel: Panel, screen: Screen) -> list[str]:
    strokes = _strokes_across if panel.direction == Direction.ACROSS else _strokes_down
    lines: dict[int, list[Label]] = defaultdict(list)
    for label in {*panel.labels, *strokes(panel)}:
        lines[label.y].append(label)
    return [_line(lines[y], screen) for y in range(max(lines) + 1)]


def _strokes_across(panel: Panel) -> Iterator[Label]:
    for upper, lower in panel.links:
        for y in range(upper.y + 1, lower.y):
            yield Label(upper.x + (upper.width - 1) // 2, y, "|", 1, "plain")
    foot = panel.height
    for label in panel.labels:
        if label.role == "inferred":
            yield Label(label.x, foot, "^" * label.width, label.width, "inferred")


def _strokes_down(panel: Panel) -> Iterator[Label]:
    for left, right in panel.links:
        start = left.x + left.width + 1
        length = right.x - 1 - start
        yield Label(start, left.y, "-" * length, length, "plain")
    edge = panel.width + 1
    for label in panel.labels:
        if label.role == "inferred":
            yield Label(edge, label.y, "<", 1, "inferred")


def _line(labels: Iterable[Label], screen: Screen) -> str:
    pieces, x = [], 0
    for label in sorted(labels, key=lambda each: each.x):
        text = _pad(label.text, label.width, flush_right=True)  # a bare accent sits on a space
        pieces.append(" " * (label.x - x) + screen.paint(text, label.role))
        x = label.x + label.width
    return "".join(pieces)
