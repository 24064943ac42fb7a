"""A line on standard error that shows a long run going on: a spinner, or else a bar."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from threading import Event, RLock, Thread
from typing import Any, ClassVar, TextIO, cast

DELAY_SECONDS = 1.0
_TICK_SECONDS = 0.1
_BAR_CELLS = 24


class Status:
    """The line. It appears after a delay, and gives way to whatever the command prints."""

    current: ClassVar["Status | None"] = None

    def __init__(self, label: str, screen: TextIO) -> None:
        self.label, self.screen = label, screen
        self.step: tuple[int, int] | None = None
        self._started, self._ended, self._lock = time.monotonic(), Event(), RLock()
        self._width, self._mid_line = 0, False

    def run(self) -> None:
        """Draw until the end. This is the work of a thread."""
        wait = DELAY_SECONDS
        while not self._ended.wait(wait):
            with self._lock:
                if not (self._ended.is_set() or self._mid_line):
                    self._draw(self._line(time.monotonic() - self._started))
            wait = _TICK_SECONDS

    def end(self) -> None:
        """Wipe the line for good."""
        with self._lock:
            self._ended.set()
            self._draw("")

    def write(self, stream: TextIO, text: str, is_terminal: bool) -> int:
        """Print to a stream, first wiping the line if they share the terminal."""
        with self._lock:
            if text and is_terminal:
                self._draw("")
                self._mid_line = not text.endswith("\n")
            return stream.write(text)

    def _line(self, seconds: float) -> str:
        fancy = self.screen.encoding.lower().startswith("utf")
        spinner, full, empty = ("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏", "█", "░") if fancy else ("|/-\\", "#", ".")
        parts = [spinner[int(seconds / _TICK_SECONDS) % len(spinner)], self.label]
        if step := self.step:
            done, total = step
            bar = full * (_BAR_CELLS * min(done, total) // max(total, 1))
            parts += [bar.ljust(_BAR_CELLS, empty), f"{done:,} of {total:,}"]
        return " ".join([*parts, f"{int(seconds) // 60}:{int(seconds) % 60:02}"])

    def _draw(self, line: str) -> None:
        try:
            terminal = self.screen.fileno()
            if (line or self._width) and _is_in_front(terminal):
                line = line[: (os.get_terminal_size(terminal).columns or 80) - 1]
                print(f"\r{line:{self._width}}\r", end="", file=self.screen, flush=True)
                self._width = len(line)
        except OSError:  # the terminal has gone, which need not end the work
            self._ended.set()


def _is_in_front(terminal: int) -> bool:
    """A job in the background must not draw over the shell's prompt."""
    try:
        return sys.platform == "win32" or os.tcgetpgrp(terminal) == os.getpgrp()
    except OSError:  # no shell controls it
        return True


class _Shared:
    """A stream that takes turns with the line."""

    def __init__(self, stream: TextIO, status: Status) -> None:
        self._stream, self._status, self._is_terminal = stream, status, stream.isatty()

    def write(self, text: str) -> int:
        return self._status.write(self._stream, text, self._is_terminal)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@contextmanager
def status_line(label: str) -> Iterator[None]:
    """Show that the work inside goes on, if it takes long and someone is there to see it."""
    if not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        yield
        return
    Status.current = status = Status(label, sys.stderr)
    out, errors = (cast(TextIO, _Shared(each, status)) for each in (sys.stdout, sys.stderr))
    try:
        Thread(target=status.run, daemon=True).start()
        with redirect_stdout(out), redirect_stderr(errors):
            yield
    finally:
        status.end()
        Status.current = None
