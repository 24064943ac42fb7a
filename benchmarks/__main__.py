"""Run the benchmarks: `python -m benchmarks [AREA]... [--write]`."""

import argparse
import os
import platform
import re
import sys
from importlib import import_module
from pathlib import Path

from benchmarks.harness import DATA, Row
from sp_reasoner.base.files import write_file

AREAS = {
    "alignment": "Alignment",
    "occasions": "Pattern files under `message`",
    "comparison": "Comparing the methods on a corpus",
    "retrieval": "Retrieval",
    "parsing": "Parsing",
    "maxent": "Maximum entropy on the junction tree",
    "lifted": "Lifted counting",
    "knowledge": "Intervals, evidence and sampling",
    "bayes": "Bayesian networks",
    "words": "Learning words",
    "grammars": "Learning grammars",
    "evaluation": "Learning from tables",
    "commands": "Whole commands and many cores",
}
PAGE = Path(__file__).parents[1] / "docs" / "benchmarks.md"
_MET = {True: "yes", False: "**no**", None: ""}


def _line(row: Row) -> str:
    cells = (row.work, row.ours, row.peer, row.target, _MET[row.met])
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _measure(area: str) -> str:
    """The area's section of the page, printed as it is measured."""
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    lines = [
        f"### {AREAS[area]}\n",
        f"`python -m benchmarks {area}` on {machine}, Python {platform.python_version()}.\n",
        "| Work | sp-reasoner | Peer | Target | Met |\n|---|---|---|---|---|",
    ]
    print(*lines, sep="\n")
    for row in import_module(f"benchmarks.{area}").run():
        lines.append(_line(row))
        print(lines[-1], flush=True)
    print()
    return "\n".join(lines) + "\n\n"


def _record(area: str, section: str) -> None:
    old = re.compile(rf"^### {AREAS[area]}\n.*?(?=^#|\Z)", re.MULTILINE | re.DOTALL)
    write_file(PAGE, old.sub(lambda _: section, PAGE.read_text(encoding="utf-8")))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("areas", nargs="*", metavar="AREA", help=", ".join(AREAS))
    parser.add_argument("--write", action="store_true", help="put the tables in the docs")
    options = parser.parse_args()
    if unknown := set(options.areas) - set(AREAS):
        parser.error(f"no such area: {', '.join(unknown)}")
    if not DATA.is_dir():
        sys.exit(f"{DATA} is missing; set SPR_DATA as docs/benchmarks.md describes")
    for area in options.areas or AREAS:
        section = _measure(area)
        if options.write:
            _record(area, section)


main()
