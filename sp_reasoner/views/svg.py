"""Drawings as SVG. Symbols stay text, so they can be searched and edited."""

from xml.etree.ElementTree import Element, SubElement, tostring

from sp_reasoner.views.drawing import (
    BASELINE,
    BOX_HEIGHT,
    FONT_SIZE,
    LINE_COLOUR,
    LOOKS,
    Box,
    Drawing,
)

_PIXELS = 8.0
_FONTS = "DejaVu Sans Mono, Menlo, Consolas, monospace"


def to_svg(drawing: Drawing, title: str) -> str:
    """An `<svg>` element that stands alone as a file, or goes inline in a page."""
    size = _lengths(width=drawing.width, height=drawing.height)
    root = Element("svg", size, xmlns="http://www.w3.org/2000/svg", role="img")
    root.set("viewBox", f"0 0 {size['width']} {size['height']}")
    SubElement(root, "title").text = title
    SubElement(root, "rect", size, fill="white")
    links = SubElement(root, "g", stroke=LINE_COLOUR)
    for x1, y1, x2, y2 in drawing.lines:
        SubElement(links, "line", _lengths(x1=x1, y1=y1, x2=x2, y2=y2))
    font = {"font-family": _FONTS, "font-size": _length(FONT_SIZE), "text-anchor": "middle"}
    symbols = SubElement(root, "g", font)
    symbols.extend(map(_symbol, drawing.boxes))
    return tostring(root, encoding="unicode")


def _symbol(box: Box) -> Element:
    look = LOOKS[box.role]
    group = Element("g", {"class": box.role})
    if look.edge:
        x, y = box.corner
        shape = _lengths(x=x, y=y, width=box.width, height=BOX_HEIGHT, rx=0.4)
        outline = SubElement(group, "rect", shape, fill=look.fill, stroke=look.edge)
        if look.dashed:
            outline.set("stroke-dasharray", "3 2")
    text = SubElement(group, "text", _lengths(x=box.x, y=box.y + BASELINE), fill=look.ink)
    text.text = box.text
    if look.bold:
        text.set("font-weight", "bold")
    if look.italic:
        text.set("font-style", "italic")
    return group


def _length(characters: float) -> str:
    return f"{characters * _PIXELS:.1f}".removesuffix(".0")


def _lengths(**characters: float) -> dict[str, str]:
    return {name: _length(value) for name, value in characters.items()}
