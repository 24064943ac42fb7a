"""What every result can do: print, display in a notebook, save, and turn into plain values."""

import json
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, TypeAlias

from sp_reasoner.base.errors import InputError
from sp_reasoner.base.files import Source, write_file
from sp_reasoner.views.cells import UNSEEN, visible
from sp_reasoner.views.document import Section
from sp_reasoner.views.layout import Direction
from sp_reasoner.views.terminal import Screen, to_text

Json: TypeAlias = dict[str, Any]

VIEWS = ("html", "tex", "csv", "svg", "pdf", "png", "json", "txt")
_JSON = json.JSONEncoder(ensure_ascii=False, allow_nan=False, check_circular=False)


class Result(ABC):
    """An answer that describes itself once, for every view."""

    __slots__ = ()

    @abstractmethod
    def to_json(self) -> Json:
        """What `--json` prints: plain values at full precision."""

    @abstractmethod
    def records(self) -> list[Json]:
        """Flat rows, for `pandas.DataFrame` and for CSV."""

    @abstractmethod
    def document(self) -> Section:
        """The blocks that the terminal, HTML, LaTeX and SVG views draw."""

    def save(self, path: Source, direction: Direction | str | None = None) -> None:
        """Write the view that the file's ending names, with alignments "across" or "down"."""
        write_file(path, self._view(view_named_by(path), _direction(direction)))

    def _view(self, kind: str, direction: Direction | None) -> str | bytes:
        """Each renderer is imported only when it is used, as some are slow to load."""
        match kind:
            case "json":
                return json_line(self.to_json()) + "\n"
            case "txt":
                return to_text(self.document(), Screen(direction=direction)) + "\n"
            case "csv":
                from sp_reasoner.views.spreadsheet import to_csv

                return to_csv(self.records())
            case "tex":
                from sp_reasoner.views.latex import to_latex

                return to_latex(self.document(), direction)
            case "html":
                from sp_reasoner.views.html import to_html

                return to_html(self.document(), direction)
        from sp_reasoner.views.pictures import to_picture

        return to_picture(self.document(), kind, direction)

    def __str__(self) -> str:
        return to_text(self.document())

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {visible(self.document().title)}>"

    def __init_subclass__(cls) -> None:
        """Keep the short `repr`: attrs writes one of every field for a class that has none."""
        cls.__repr__ = cls.__repr__  # type: ignore[method-assign]

    def _repr_html_(self) -> str:
        from sp_reasoner.views.html import to_fragment

        return to_fragment(self.document())


def view_named_by(path: Source) -> str:
    """The view that a file's ending asks for.

    >>> view_named_by("report.HTML")
    'html'
    """
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in VIEWS:
        endings = ", ".join(f".{each}" for each in VIEWS)
        raise InputError(f"cannot tell how to save {str(path)!r}", f"end it with one of {endings}")
    return kind


def json_line(value: Json) -> str:
    """One JSON object on one line, with no raw control character."""
    text = _JSON.encode(value)
    if text.isprintable():
        return text
    return UNSEEN.sub(lambda found: json.dumps(found[0])[1:-1], text)


def _direction(name: str | None) -> Direction | None:
    try:
        return None if name is None else Direction(name)
    except ValueError:
        raise InputError(f"unknown direction {name!r}", "use 'across' or 'down'") from None
