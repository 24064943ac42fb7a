"""How every command reports: the result on standard output, progress on standard error."""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from pci_bridge.cli.progress import Status
from sp_reasoner.base.files import Source, protect_inputs
from sp_reasoner.base.jobs import Progress
from sp_reasoner.views.layout import Direction
from sp_reasoner.views.result import Result, json_line
from sp_reasoner.views.terminal import Screen, to_text


def report(
    result: Result,
    as_json: bool,
    out: Path | None = None,
    inputs: Iterable[Source] = (),
    direction: Direction | None = None,
) -> None:
    """Save the result if asked, never over one of `inputs`, then print it."""
    if out is not None:
        protect_inputs(out, inputs)
        result.save(out, direction)
    text = (
        json_line(result.to_json()) if as_json else to_text(result.document(), _screen(direction))
    )
    if Status.current:  # a pager may be about to take the terminal
        Status.current.end()
    print(text)


def _screen(direction: Direction | None) -> Screen:
    if not sys.stdout.isatty():
        return Screen(direction=direction)
    colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return Screen(shutil.get_terminal_size().columns, colour, direction)


@contextmanager
def progress_bar(label: str) -> Iterator[Progress | None]:
    """A callback that turns the command's spinner into a bar, if someone is there to see it."""
    if (status := Status.current) is None:
        yield None
        return

    def advance(done: int, total: int) -> None:
        status.label, status.step = label.capitalize(), (done, total)

    before = status.label, status.step
    try:
        yield advance
    finally:
        status.label, status.step = before
