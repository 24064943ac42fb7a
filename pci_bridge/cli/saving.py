"""A check on an output file, for commands that write more than the usual views."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from sp_reasoner.base.errors import InputError
from sp_reasoner.base.files import Source, protect_inputs


def require_writable(path: Path, endings: Sequence[str], inputs: Iterable[Source]) -> None:
    """Refuse now, not after a long run, an output that cannot or must not be written."""
    if path.suffix.lower()[1:] not in endings:
        raise InputError(f"cannot tell how to save {str(path)!r}", f"end it with .{', .'.join(endings)}")
    if not os.path.isdir(path.parent):  # noqa: PTH112 (Path's raises on long names)
        raise InputError(f"cannot write {path}: its folder does not exist", "check the path")
    protect_inputs(path, inputs)
