"""Documents as HTML that needs no network and no script: a whole report, or a notebook's cell."""

from functools import cache, partial

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from sp_reasoner.views import drawing
from sp_reasoner.views.cells import describe_bounds, spell, visible, visible_lines
from sp_reasoner.views.document import Diagram, Plot, Section, Table
from sp_reasoner.views.graphs import draw_graph
from sp_reasoner.views.grid import Grid
from sp_reasoner.views.layout import Direction, Page
from sp_reasoner.views.svg import to_svg

NOTEBOOK_ROWS = 100
_PAGE = Page(width=112, gap=2)


def to_html(document: Section, direction: Direction | None = None) -> str:
    """One self-contained page."""
    return _render("page.html", document, direction, most_rows=None)


def to_fragment(document: Section) -> str:
    """A styled `<div>` for a notebook, with long tables cut short."""
    return _render("fragment.html", document, None, NOTEBOOK_ROWS)


def _render(
    template: str, document: Section, direction: Direction | None, most_rows: int | None
) -> str:
    return (
        _environment()
        .get_template(template)
        .render(
            document=document,
            panels=partial(_panels, direction=direction),
            grid=partial(_grid, most_rows=most_rows),
            colours=drawing.PALETTE,
            key=Markup(to_svg(drawing.key(), "Key")),
        )
    )


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        kind=lambda block: type(block).__name__,
        text=lambda text: "\n".join(visible_lines(text)),
        percent=lambda share: f"{100 * min(max(float(share), 0), 1):.2f}%",
        spell=spell,
        describe_bounds=describe_bounds,
        curves=_curves,
        graph=lambda graph: Markup(to_svg(draw_graph(graph), visible(graph.caption))),
    )
    return environment


def _grid(table: Table, most_rows: int | None) -> Grid:
    return Grid.of(Table(table.columns, table.rows[:most_rows], digits=table.digits))


def _panels(diagram: Diagram, direction: Direction | None) -> list[Markup]:
    title = visible(diagram.caption) or "Alignment"
    return [Markup(to_svg(panel, title)) for panel in drawing.draw(diagram, _PAGE, direction)]


def _curves(plot: Plot) -> Markup:
    from sp_reasoner.views.figures import chart  # Matplotlib is slow to import

    file = chart([plot], "svg").decode()
    return Markup(file[file.index("<svg") :])
