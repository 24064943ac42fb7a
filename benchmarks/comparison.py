"""Whole comparisons on large pattern files, each checked against a sum worked out another way."""

import random
import sys
from collections.abc import Iterator, Sequence
from itertools import combinations
from math import isclose, prod
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import SPR, Row, duration, whole_process, within
from benchmarks.occasions import classes, hierarchy
from pci_bridge import compare, convert

_CLASSES, _DISEASES, _OCCASIONS = 10_000, 200, 100_000
_PYAGRUM = (
    "import sys, pyagrum; found = pyagrum.LazyPropagation(pyagrum.loadBN(sys.argv[1]));"
    "found.setEvidence(dict.fromkeys(sys.argv[2:], 'yes')); found.addTarget('d0');"
    "found.makeInference(); print(found.posterior('d0')[0])"
)

_Disease = tuple[int, dict[str, int]]
"""Its count, and that of each of its signs."""


def _options(asked: str, seen: Sequence[str]) -> list[str]:
    return [asked, *(word for each in seen for word in ("--given", each))]


def _hierarchy(path: Path) -> Iterator[Row]:
    every = classes(_CLASSES)
    path.write_text(hierarchy(_CLASSES))
    deepest = max(every, key=lambda each: each[2])
    parent = every[deepest[1]]
    common = next(each for each in every if each[2] == 3)
    for what, (number, _, _, value, count) in ("a deep", parent), ("a broad", common):
        [answer] = compare(path, f"k{number}", value).answers
        exact = count / sum(each[4] for each in every if each[3] == value)
        right = all(isclose(answer[m] or 0, exact) for m in ("sp_message", "maxent", "bayes"))
        command = SPR, "compare", str(path), "--ask", *_options(f"k{number}", [value])
        elapsed, peak = whole_process(*command)
        work = f"`spr compare` on {_CLASSES:,} classes, given an attribute of {what} class"
        ours = f"{duration(elapsed)}, {peak:.2f} GB"
        yield Row(work, ours, "", "5 s, 1 GB, exact", elapsed <= 5 and peak <= 1 and right)


def _diseases(signs: int, path: Path) -> list[_Disease]:
    rng = random.Random(signs)
    diseases = [
        (count, {f"s{each}": rng.randint(10, count - 10) for each in rng.sample(range(signs), 10)})
        for count in [rng.randint(100, 1000) for _ in range(_DISEASES)]
    ]
    lines = [f"d{at} ({count})" for at, (count, _) in enumerate(diseases)]
    lines += [f"d{at} {s} ({n})" for at, (_, own) in enumerate(diseases) for s, n in own.items()]
    path.write_text("\n".join(lines))
    return diseases


def _quickscore(diseases: Sequence[_Disease], seen: Sequence[str]) -> float:
    """P(the first disease | signs), by inclusion and exclusion over the signs that are absent."""
    both = evidence = 0.0
    for absent in (some for size in range(len(seen) + 1) for some in combinations(seen, size)):
        silent = [
            n / _OCCASIONS * prod(1 - own.get(s, 0) / n for s in absent) for n, own in diseases
        ]
        either = [1 - n / _OCCASIONS + p for (n, _), p in zip(diseases, silent, strict=True)]
        evidence += (-1) ** len(absent) * prod(either)
        both += (-1) ** len(absent) * silent[0] * prod(either[1:])
    return both / evidence


def _links(signs: int, path: Path) -> Iterator[Row]:
    diseases = _diseases(signs, path)
    seen, file = list(diseases[0][1])[:5], (str(path), "--occasions", str(_OCCASIONS))
    [answer] = compare(path, "d0", seen, occasions=_OCCASIONS).answers
    right = isclose(answer["bayes"] or 0, _quickscore(diseases, seen), rel_tol=1e-6)
    elapsed, _ = whole_process(SPR, "compare", *file, "--ask", *_options("d0", seen))
    work = f"`spr compare` on {_DISEASES} diseases with 10 of {signs} signs each, five seen"
    yield Row(work, duration(elapsed), "", "5 s, exact", elapsed <= 5 and right)
    convert(path, saved := path.with_suffix(".bif"), occasions=_OCCASIONS)
    peer, _ = whole_process(sys.executable, "-c", _PYAGRUM, str(saved), *seen)
    elapsed, _ = whole_process(SPR, "bayes", *file, "--query", *_options("d0", seen))
    given = f"pyAgrum, loading the whole network that `spr convert` makes: {duration(peer)}"
    yield within("`spr bayes` on the same pattern file", elapsed, 5, given)


def _too_wide(path: Path) -> Row:
    """Half of the signs at once need a junction tree that no memory holds."""
    _diseases(40, path)
    seen = [f"s{each}" for each in range(20)]
    [answer] = compare(path, "d0", seen, occasions=_OCCASIONS).answers
    dashes = all("too large" in answer.figures[method].note for method in ("maxent", "bayes"))
    file = str(path), "--occasions", str(_OCCASIONS)
    elapsed, _ = whole_process(SPR, "compare", *file, "--ask", *_options("d0", seen))
    work = "Twenty signs seen: two dashes with their reasons, and SP's answers"
    met = elapsed <= 2 and dashes and answer["sp_message"] is not None
    return Row(work, duration(elapsed), "", "2 s", met)


def run() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        path = Path(folder, "old.sp")
        yield from _hierarchy(path)
        for signs in 300, 40:
            yield from _links(signs, path)
        yield _too_wide(path)
