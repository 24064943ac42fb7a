"""How every command reports: the result on standard output, progress on standard error."""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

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
    if as_json:
        print(json_line(result.to_json()))
    else:
        print(to_text(result.document(), _screen(direction)))


def _screen(direction: Direction | None) -> Screen:
    if not sys.stdout.isatty():
        return Screen(direction=direction)
    colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return Screen(shutil.get_terminal_size().columns, colour, direction)


@contextmanager
def progress_bar(label: str) -> Iterator[Progress | None]:
    """A callback that draws a bar, if someone is there to see it."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich import console, progress

    # No refresh thread: worker processes may be forked while the bar is up.
    with progress.Progress(
        console=console.Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(label)
        yield lambda done, total: bar.update(task, completed=done, total=total, refresh=True)
