"""A graph without cycles, drawn from left to right."""

from collections import defaultdict
from itertools import accumulate

from sp_reasoner.views.cells import visible, width_of
from sp_reasoner.views.document import Graph
from sp_reasoner.views.drawing import BOX_HEIGHT, Box, Drawing

_GAP = 4.0
_PITCH = BOX_HEIGHT + 1
_PADDING = 1.2


def draw_graph(graph: Graph) -> Drawing:
    """A vertex goes one column past its furthest source, and level with its first if there is room.

    >>> from sp_reasoner.views.document import Vertex
    >>> boxes = draw_graph(Graph([Vertex(each) for each in "abc"], [(0, 1), (0, 2)])).boxes
    >>> [(round(box.x), round(box.y)) for box in boxes]
    [(2, 2), (8, 2), (8, 6)]
    """
    sources: defaultdict[int, list[int]] = defaultdict(list)
    for source, target in graph.arrows:
        sources[target].append(source)
    columns: list[int] = []
    for at in range(len(graph.vertices)):
        columns.append(max((columns[each] + 1 for each in sources[at]), default=0))
    texts = [visible(each.text) for each in graph.vertices]
    widths = [0.0] * (max(columns) + 1)
    for column, text in zip(columns, texts, strict=True):
        widths[column] = max(widths[column], width_of(text) + _PADDING)
    lefts = list(accumulate((width + _GAP for width in widths), initial=1.0))
    rows = _rows(len(texts), sources)
    boxes = [
        Box(lefts[at] + widths[at] / 2, 1 + BOX_HEIGHT / 2 + row * _PITCH, widths[at], text, v.role)
        for at, row, text, v in zip(columns, rows, texts, graph.vertices, strict=True)
    ]
    lines = []
    for source, target in graph.arrows:
        one, other = boxes[source], boxes[target]
        bend = other.x - other.width / 2 - _GAP
        lines += [(one.x, one.y, bend, one.y), (bend, one.y, bend + _GAP, other.y)]
    return Drawing(boxes, lines)


def _rows(count: int, sources: dict[int, list[int]]) -> list[int]:
    """Each leaf of the tree of first sources has a row of its own."""
    heights = [0] * count
    for at in reversed(range(count)):
        heights[at] = max(heights[at], 1)
        for first in sources[at][:1]:
            heights[first] += heights[at]
    rows: list[int] = []
    free: dict[int | None, int] = {None: 0}
    for at in range(count):
        parent = next(iter(sources[at]), None)
        rows.append(free[parent])
        free[at], free[parent] = free[parent], free[parent] + heights[at]
    return rows
