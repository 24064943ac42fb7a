"""What every result can do: print, display in a notebook, save, and turn into plain values."""

from abc import ABC, abstractmethod
from typing import Any, TypeAlias

from sp_reasoner.files import Source
from sp_reasoner.views.document import Section
from sp_reasoner.views.terminal import to_text

Json: TypeAlias = dict[str, Any]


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

    def save(self, path: Source) -> None:
        """Write the view that the file's ending names."""
        raise NotImplementedError

    def __str__(self) -> str:
        return to_text(self.document())
