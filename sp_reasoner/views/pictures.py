"""The picture that a document gives when it is saved as SVG, PDF or PNG."""

from sp_reasoner.base.errors import InputError
from sp_reasoner.views.cells import visible
from sp_reasoner.views.document import Bars, Diagram, Plot, Section, find
from sp_reasoner.views.drawing import poster
from sp_reasoner.views.layout import Direction
from sp_reasoner.views.svg import to_svg


def to_picture(document: Section, kind: str, direction: Direction | None = None) -> str | bytes:
    """The document's curves if it has any, else its bars, else its alignments."""
    plots, bars = list(find(document, Plot)), list(find(document, Bars))
    charts = plots or bars
    diagrams = list(find(document, Diagram))
    if not charts and not diagrams:
        problem = f"this result has no alignment, curve or bars to draw as .{kind}"
        raise InputError(problem, "save it as .html, .tex or .csv")
    if not charts and kind == "svg":
        return to_svg(poster(diagrams, direction), visible(document.title))
    from sp_reasoner.views import figures  # Matplotlib is slow to import

    if charts:
        return figures.chart(charts, kind)
    return figures.paint(poster(diagrams, direction), kind)
