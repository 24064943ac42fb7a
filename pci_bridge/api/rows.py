"""Read the rows of a file of any length, for a model that has been learnt."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from pci_bridge.bayes.variables import Column
from pci_bridge.formats.new_rows import Chunk, parse_rows
from sp_reasoner.base.errors import InputError
from sp_reasoner.base.files import Source, locate
from sp_reasoner.base.text import Text

_BLOCK_CHARACTERS = 2**20


def read_rows(
    source: Source,
    columns: Sequence[Column],
    *,
    optional: Collection[str] = (),
    encoding: str = "utf-8",
) -> Iterator[Chunk]:
    """A CSV or ARFF file as codes of these columns, in memory that does not grow with it."""
    return parse_rows(_blocks(locate(source, "tables"), encoding), columns, optional)


def _blocks(path: Path, encoding: str) -> Iterator[Text]:
    """At least one block, and each of whole lines."""
    try:
        with path.open(encoding=encoding) as file:
            yield Text("".join(file.readlines(_BLOCK_CHARACTERS)), str(path))
            while lines := file.readlines(_BLOCK_CHARACTERS):
                yield Text("".join(lines), str(path))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}", "check the path") from None
    except (UnicodeError, LookupError):
        hint = "save the file as UTF-8, or give its --encoding"
        raise InputError(f"cannot read {path} as {encoding}", hint) from None
