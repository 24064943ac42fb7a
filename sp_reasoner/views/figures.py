"""Curves, bars and alignments through Matplotlib, as SVG, PDF or PNG."""

import io
import math
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle
from typing import Any

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from sp_reasoner.views import drawing
from sp_reasoner.views.cells import describe_bounds, spell, visible
from sp_reasoner.views.document import Bars, Plot
from sp_reasoner.views.fonts import MONO, SANS, families_for

_DASHES = ("-", "--", "-.", ":")
_MARKERS = "os^Dvx+"
_MOST_MARKERS = 25
_WIDTH_INCHES = 5.4
_INCHES_PER_CHARACTER = 0.08
_DPI = 200
_MOST_PIXELS = 60e6
_LONGEST_SIDE_PIXELS = 60_000
_SETTINGS = {
    "text.parse_math": False,  # users' $x$ is text
    "svg.fonttype": "none",
    "svg.hashsalt": "spr",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 11,
    "axes.titlelocation": "left",
    "axes.axisbelow": True,
    "grid.color": "#E2E8F0",
    "legend.frameon": False,
}
_NO_METADATA = {
    "svg": dict.fromkeys(("Creator", "Date", "Format", "Type")),
    "pdf": {"CreationDate": None},
    "png": {},
}
"""With no dates in it, the same result gives the same file."""


def chart(charts: Sequence[Plot | Bars], kind: str) -> bytes:
    """Charts one under another, in the file format `kind`."""
    with _settings(repr(charts), SANS):
        heights = [_height_inches(each) for each in charts]
        figure = Figure((_WIDTH_INCHES, sum(heights)), layout="constrained")
        panes = figure.subplots(len(charts), squeeze=False, height_ratios=heights)
        for each, axes in zip(charts, panes.flat, strict=True):
            axes.set_title(_fill(each.title, 52))
            if isinstance(each, Plot):
                _plot(each, axes)
            else:
                _bars(each, axes)
        return _encode(figure, kind)


def paint(picture: drawing.Drawing, kind: str) -> bytes:
    """A drawing of alignments, in the file format `kind`."""
    with _settings("".join(box.text for box in picture.boxes), MONO):
        width, height = picture.width, picture.height
        figure = Figure((width * _INCHES_PER_CHARACTER, height * _INCHES_PER_CHARACTER))
        axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
        axes.set_axis_off()
        segments = [(line[:2], line[2:]) for line in picture.lines]
        axes.add_collection(LineCollection(segments, colors=drawing.LINE_COLOUR, lw=0.7, zorder=0))
        for box in picture.boxes:
            _box(box, axes)
        return _encode(figure, kind)


@contextmanager
def _settings(text: str, font: str) -> Iterator[None]:
    """Our own style, whatever the user's is, with fonts that cover `text`."""
    fonts = [*families_for(text, font), "monospace" if font == MONO else "sans-serif"]
    with style.context(["default", {**_SETTINGS, "font.family": fonts}]):
        yield


def _encode(figure: Figure, kind: str) -> bytes:
    width, height = figure.get_size_inches()
    dpi = min(_DPI, math.sqrt(_MOST_PIXELS / (width * height)), _LONGEST_SIDE_PIXELS / height)
    file = io.BytesIO()
    with warnings.catch_warnings():
        if kind == "svg":  # its text is set by the viewer, in the viewer's fonts
            warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(file, format=kind, dpi=dpi, metadata=_NO_METADATA[kind])
    return file.getvalue()


def _fill(text: str, width: int) -> str:
    return textwrap.fill(visible(text), width, break_on_hyphens=False)


def _height_inches(chart: Plot | Bars) -> float:
    if isinstance(chart, Plot):
        return 3.5 + 0.22 * math.ceil(len(chart.curves) / _legend_columns(chart))
    return 1.1 + 0.3 * len(chart.values)


def _legend_columns(plot: Plot) -> int:
    longest = max((len(curve.label) for curve in plot.curves), default=0)
    return max(60 // (longest + 8), 1)


def _plot(plot: Plot, axes: Axes) -> None:
    """Curves differ in dash and marker too, so that those that coincide can all be seen."""
    if plot.diagonal:
        axes.plot((0, 1), (0, 1), color="#94A3B8", linewidth=0.8)
    lines = []
    looks = zip(cycle(drawing.PALETTE), cycle(_DASHES), cycle(_MARKERS))
    for curve, (colour, dashes, marker) in zip(plot.curves, looks, strict=False):
        look: dict[str, Any] = {"color": colour, "linestyle": dashes, "marker": marker}
        y = [math.nan if each is None else each for each in curve.y]
        every = max(len(y) // _MOST_MARKERS, 1)
        lines += axes.plot(curve.x, y, **look, fillstyle="none", markevery=every)
    if plot.log_x:
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:,.10g}")
        axes.tick_params(which="minor", labelbottom=False)
    elif not plot.diagonal and all(float(x).is_integer() for each in plot.curves for x in each.x):
        axes.locator_params(axis="x", integer=True, min_n_ticks=1)
    axes.ticklabel_format(axis="y", useOffset=False)
    axes.set(xlabel=_fill(plot.x_label, 60), ylabel=_fill(plot.y_label, 36))
    axes.grid()
    # Matplotlib drops a label that starts with "_", so the labels go in afterwards.
    place: dict[str, Any] = {"loc": "upper center", "bbox_to_anchor": (0.5, -0.18)}
    legend = axes.legend(lines, ["-"] * len(lines), ncols=_legend_columns(plot), **place)
    for text, curve in zip(legend.get_texts(), plot.curves, strict=True):
        text.set_text(_fill(curve.label, 52))


def _bars(bars: Bars, axes: Axes) -> None:
    if bars.bounds:
        axes.axvspan(*bars.bounds, facecolor="#E2E8F0", edgecolor="#94A3B8", zorder=0)
        axes.set_xlabel(describe_bounds(bars.bounds), fontsize="small")
    places = range(len(bars.values))
    axes.barh(places, [value or 0 for _, value in bars.values], height=0.6, color=drawing.PALETTE)
    axes.set_yticks(places, [_fill(name, 30) for name, _ in bars.values])
    axes.set(xlim=(0, 1), ylim=(len(places), -1))
    for place, (_, value) in enumerate(bars.values):
        axes.text(1.02, place, spell(value), verticalalignment="center")


def _box(box: drawing.Box, axes: Axes) -> None:
    look = drawing.LOOKS[box.role]
    if look.edge:
        outline = Rectangle(box.corner, box.width, drawing.BOX_HEIGHT, fc=look.fill, ec=look.edge)
        outline.set(linestyle="--" if look.dashed else "-", linewidth=0.7)
        axes.add_artist(outline)
    axes.text(
        box.x,
        box.y + drawing.BASELINE,
        box.text,
        color=look.ink,
        fontsize=drawing.FONT_SIZE * _INCHES_PER_CHARACTER * 72,
        fontweight="bold" if look.bold else "normal",
        fontstyle="italic" if look.italic else "normal",
        horizontalalignment="center",
    )
