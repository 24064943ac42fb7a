"""What the benchmarks share. Each module's `run()` yields one `Row` for each measurement."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from attrs import frozen

DATA = Path(os.environ.get("SPR_DATA", Path(__file__).parents[2] / "shared" / "data"))
SPR = str(Path(sys.executable).with_name("spr"))
AS_INSTALLED = {
    name: value
    for name, value in os.environ.items()
    if name not in ("PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED")
}
"""The environment of a timed process: with bytecode cached and output buffered, as users have."""


@frozen
class Row:
    """One line of the table. `met` is None where there is no target."""

    work: str
    ours: str
    peer: str = ""
    target: str = ""
    met: bool | None = None


def seconds(call: Callable[[], object], repeats: int = 3) -> float:
    """The best wall time of a few calls."""

    def once() -> float:
        start = time.perf_counter()
        call()
        return time.perf_counter() - start

    return min(once() for _ in range(repeats))


def whole_process(*command: str, exit_code: int = 0) -> tuple[float, float]:
    """The wall time of a fresh process in seconds, and its peak memory in GB."""
    # A child's peak starts from its parent's, so a small parent does the measuring.
    measure = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "code = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL);"
        "peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss;"
        "print(code, time.perf_counter() - start, peak)"
    )
    parent = [sys.executable, "-c", measure, *command]
    done = subprocess.run(parent, capture_output=True, text=True, env=AS_INSTALLED)
    code, elapsed, peak = done.stdout.split()
    if int(code) != exit_code:
        raise RuntimeError(f"{command} exited with {code}: {done.stderr}")
    return float(elapsed), int(peak) * (1 if sys.platform == "darwin" else 1024) / 1e9


def duration(elapsed: float) -> str:
    """Seconds or milliseconds, to three figures."""
    return f"{elapsed:.3g} s" if elapsed >= 0.9995 else f"{elapsed * 1e3:.3g} ms"


def within(work: str, elapsed: float, limit: float, peer: str = "") -> Row:
    """A row whose target is a time limit."""
    return Row(work, duration(elapsed), peer, duration(limit), elapsed <= limit)
