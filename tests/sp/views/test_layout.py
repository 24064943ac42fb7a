from hypothesis import given
from hypothesis import strategies as st

from sp_reasoner.views.document import Diagram
from sp_reasoner.views.layout import Direction, Page, lay_out


@st.composite
def diagrams(draw):
    words = draw(st.lists(st.text("ab火", min_size=1, max_size=5), min_size=1, max_size=25))
    symbols = [f"{word}{column}" for column, word in enumerate(words)]
    row = st.sets(st.integers(0, len(symbols) - 1), min_size=1, max_size=6).map(sorted)
    return Diagram(symbols, draw(st.lists(row, min_size=1, max_size=12)))


def row_of(label, panel):
    """Read a symbol's row as a person would: from the number in line with it."""
    axis = "y" if panel.direction == Direction.ACROSS else "x"
    numbers = [each for each in panel.labels if each.role == "plain"]
    (row,) = {int(each.text) for each in numbers if getattr(each, axis) == getattr(label, axis)}
    return row


@given(diagrams(), st.integers(20, 90), st.sampled_from([None, *Direction]))
def test_the_alignment_can_be_read_back_from_its_panels(diagram, width, direction):
    rows, links = [[] for _ in diagram.rows], 0
    for panel in lay_out(diagram, Page(width), direction):
        symbols = [label for label in panel.labels if label.role != "plain"]
        for label in sorted(symbols, key=lambda each: (each.x, each.y)):
            row, column = row_of(label, panel), diagram.symbols.index(label.text)
            rows[row].append(column)
            assert (label.role == "observed") == (row == 0)
            assert (label.role == "inferred") == (column not in diagram.rows[0])
        cells = [(x, each.y) for each in panel.labels for x in range(each.x, each.x + each.width)]
        assert len(cells) == len(set(cells))
        assert panel.width <= width or len({label.text for label in symbols}) == 1
        assert all(first.text == second.text for first, second in panel.links)
        links += len(panel.links)
    assert rows == diagram.rows
    assert links == sum(map(len, rows)) - len({column for row in rows for column in row})
