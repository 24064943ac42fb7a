"""Documents as LaTeX. The file compiles alone, and each table or picture can be pasted out."""

from collections.abc import Iterator, Sequence
from typing import assert_never

from sp_reasoner.views import document as blocks
from sp_reasoner.views import drawing
from sp_reasoner.views.cells import visible_lines, width_of
from sp_reasoner.views.grid import Grid
from sp_reasoner.views.layout import Direction, Page
from sp_reasoner.views.tex_text import escape, glyph_definitions

_PREAMBLE = r"""\documentclass{article}
\usepackage[T1]{fontenc}
\usepackage[a4paper,margin=2cm]{geometry}
\usepackage{lmodern,booktabs,longtable,tikz}
\setlength\parindent{0pt}
\setlength\parskip{1ex}
\raggedright"""
_HEADINGS = ("section", "subsection", "subsubsection")
_TEXT_WIDTH_POINTS, _TEXT_HEIGHT_POINTS = 480, 690
_PAGE = Page(width=106, height=52, gap=2)
_CHARACTER_POINTS = 4.4
_TYPEWRITER_EM = 0.525
_TABLE_CHARACTERS = 100
_TABLE_POINTS = 9.0
_GUTTER = 3
_LONGEST_TABULAR = 40


def to_latex(document: blocks.Section, direction: Direction | None = None) -> str:
    """A whole document for pdfLaTeX."""
    parts = list(_block(document, direction, depth=0))
    if any(blocks.find(document, blocks.Diagram)):
        parts.append(_picture(drawing.key()))
    body = "\n\n".join(filter(None, parts))
    lines = [_PREAMBLE, *glyph_definitions(body), r"\begin{document}", "", body, ""]
    return "\n".join([*lines, r"\end{document}", ""])


def _block(block: blocks.Block, direction: Direction | None, depth: int) -> Iterator[str]:
    match block:
        case blocks.Section(title, inner):
            yield _command(_HEADINGS[min(depth, len(_HEADINGS) - 1)] + "*", title)
            for each in inner:
                yield from _block(each, direction, depth + 1)
        case blocks.Table():
            yield _titled(block.title, _table(Grid.of(block)))
        case blocks.Paragraph(text, tone):
            font = {"plain": "textnormal", "note": "textsl", "warning": "textbf"}[tone]
            yield from (_command(font, line) for line in visible_lines(text))
        case blocks.Bullets(items, title):
            lines = [rf"\item {escape(' '.join(visible_lines(item)))}" for item in items]
            yield _titled(title, _environment("itemize", lines, r"\itemsep0pt")) if items else ""
        case blocks.Verbatim(text):
            yield _verbatim(text)
        case blocks.Diagram():
            panels = drawing.draw(block, _PAGE, direction)
            yield _titled(block.caption, "\n\n".join(map(_picture, panels)))
        case blocks.Bars() | blocks.Plot() | blocks.Graph() | blocks.Details():
            pass
        case _:
            assert_never(block)


def _command(name: str, text: str) -> str:
    return text and rf"\{name}{{{escape(text)}}}"


def _titled(title: str, content: str) -> str:
    return _command("textbf", title) + "\\par\\nopagebreak\n" + content if title else content


def _environment(name: str, lines: Sequence[str], arguments: str = "") -> str:
    return "\n".join([rf"\begin{{{name}}}{arguments}", *lines, rf"\end{{{name}}}"])


def _font_size(points: float) -> str:
    return rf"\fontsize{{{points:.1f}}}{{{1.25 * points:.1f}}}\selectfont"


def _verbatim(text: str) -> str:
    lines = [escape(line).replace(" ", r"\ ") for line in visible_lines(text)]
    return "\n".join([r"{\ttfamily\small\parskip0pt", *(rf"\mbox{{}}{x}\par" for x in lines), "}"])


def _table(grid: Grid) -> str:
    """Long text wraps. A table that is still too wide gets smaller type."""
    grid = grid.folded(_TABLE_CHARACTERS, _GUTTER)
    scale = min(_TABLE_CHARACTERS / (sum(grid.widths()) + _GUTTER * len(grid.numeric) or 1), 1)
    head = [r"\toprule", *map(_row, grid.head), r"\midrule"]
    body = [*map(_row, grid.body), r"\bottomrule"]
    columns = "".join("r" if numeric else "l" for numeric in grid.numeric)
    if len(body) <= _LONGEST_TABULAR:
        table = _environment("tabular", head + body, f"{{{columns}}}")
    else:  # an unprinted row of the widest cells gets the columns right in one run
        widest = [max(column, key=width_of) for column in zip(*grid.body, strict=True)]
        lines = [_row(widest, r"\kill"), *head, r"\endhead", *body]
        table = _environment("longtable", lines, f"[l]{{{columns}}}")
    return f"{{{_font_size(_TABLE_POINTS * scale)}\\tabcolsep.65em\n{table}}}\\medskip"


def _row(cells: Sequence[str], end: str = r"\\") -> str:
    return f"{' & '.join(map(escape, cells))} {end}"


def _picture(picture: drawing.Drawing) -> str:
    """A TikZ picture that carries its own styles."""
    unit = min(
        _CHARACTER_POINTS, _TEXT_WIDTH_POINTS / picture.width, _TEXT_HEIGHT_POINTS / picture.height
    )
    options = [
        f"x={unit:.3f}pt, y=-{unit:.3f}pt",
        rf"every node/.style={{inner sep=0pt, rounded corners=1.5pt, text height=1.5ex, "
        rf"text depth=.25ex, minimum height={drawing.BOX_HEIGHT * unit:.1f}pt}}",
        *(
            f"{role}/.style={{{_style(look, unit / _TYPEWRITER_EM)}}}"
            for role, look in drawing.LOOKS.items()
        ),
    ]
    lines = [rf"\path (0,0) rectangle ({picture.width:.1f},{picture.height:.1f});"]
    lines += [r"\draw[gray] ({:.2f},{:.2f}) -- ({:.2f},{:.2f});".format(*x) for x in picture.lines]
    lines += [
        rf"\node[{box.role}, minimum width={box.width * unit:.1f}pt] "
        rf"at ({box.x:.2f},{box.y:.2f}) {{{escape(box.text)}}};"
        for box in picture.boxes
    ]
    return _environment("tikzpicture", lines, "[\n  " + ",\n  ".join(options) + "]")


def _style(look: drawing.Look, points: float) -> str:
    font = _font_size(points) + r"\ttfamily" + r"\bfseries" * look.bold + r"\slshape" * look.italic
    colours = {"text": look.ink, "fill": look.fill, "draw": look.edge}
    options = [f"{part}={_colour(colour)}" for part, colour in colours.items() if colour]
    return ", ".join([f"font={font}", *options, *["densely dashed"] * look.dashed])


def _colour(hexadecimal: str) -> str:
    return "{{rgb,255:red,{};green,{};blue,{}}}".format(*bytes.fromhex(hexadecimal[1:]))
