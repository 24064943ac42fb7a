"""Pattern files under `message`: class hierarchies, cases and links, beside ProbLog."""

import random
import re
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import DATA, SPR, Row, duration, seconds, whole_process, within
from sp_reasoner import Corpus, align, load_corpus, parse_corpus

_PATIENCE = 30
_PROBLOG = (
    "import sys, time; from problog import get_evaluatable; from problog.program import PrologFile;"
    "start = time.perf_counter();"
    "found = get_evaluatable().create_from(PrologFile(sys.argv[1])).evaluate();"
    "print(time.perf_counter() - start, *(f'{q} {p}' for q, p in found.items()))"
)


def classes(count: int) -> list[tuple[int, int, int, str, float]]:
    """Each class below k0: its number, parent, depth, value and frequency."""
    rng = random.Random(count)
    parents, depths = [0], [0]
    while len(parents) < count:
        if depths[parent := rng.randrange(len(parents))] < 12:
            parents.append(parent)
            depths.append(depths[parent] + 1)
    own = [float(rng.randint(1, 100)) for _ in parents]
    for number in range(count - 1, 0, -1):
        own[parents[number]] += own[number]
    values = [f"v{depth}_{rng.randrange(max(4, count // 50))}" for depth in depths]
    return list(zip(range(count), parents, depths, values, own, strict=True))


def hierarchy(count: int) -> str:
    root, *rest = classes(count)
    slots = " ".join(f"a{depth} #a{depth}" for depth in range(1, 13))
    lines = [f"k0 is {slots} #is #k0 ({root[4]})"]
    lines += [f"k{p} k{n} is a{d} {v} #a{d} #is #k{n} #k{p} ({f})" for n, p, d, v, f in rest]
    return "\n".join(lines)


def _hierarchy_program(count: int, seen: list[str]) -> str:
    every, children = classes(count), defaultdict(list)
    for number, parent, _, _, frequency in every[1:]:
        children[parent].append(f"{frequency / every[parent][4]}::k{number}")
    lines = ["k0.", *(f"{'; '.join(own)} :- k{parent}." for parent, own in children.items())]
    lines += [f"{value} :- k{number}. query(k{number})." for number, _, _, value, _ in every[1:]]
    return "\n".join([*lines, *(f"evidence({each})." for each in seen)])


def _cases() -> list[tuple[list[str], int]]:
    rng = random.Random(1)
    signs = [f"s{number}" for number in range(30)]
    return [([f"d{n % 100}", *rng.sample(signs, 6)], rng.randint(1, 1000)) for n in range(300)]


def _cases_program(seen: list[str]) -> str:
    cases = _cases()
    total = sum(frequency for _, frequency in cases)
    lines = ["; ".join(f"{f / total}::c{n}" for n, (_, f) in enumerate(cases)) + "."]
    lines += [f"{each} :- c{n}." for n, (symbols, _) in enumerate(cases) for each in symbols]
    lines += [f"query(d{number})." for number in range(100)]
    return "\n".join([*lines, *(f"evidence({each})." for each in seen)])


def _first_answer(text: str, seen: list[str]) -> tuple[float, dict[str, float]]:
    """The best time of the first question after loading, so that nothing is left from another."""
    times = []
    for _ in range(3 if len(text) < 10**6 else 1):
        corpus = parse_corpus(text)
        start = time.perf_counter()
        result = align(corpus, *seen)
        symbols = result.symbols
        times.append(time.perf_counter() - start)
        assert result.complete
        assert not result.unexplained
    return min(times), symbols


def _problog(path: Path, program: str, ours: dict[str, float]) -> tuple[str, str]:
    """Its time after its imports, with how far it differs; and as a whole process."""
    path.write_text(program)
    start = time.perf_counter()
    try:
        command = [sys.executable, "-c", _PROBLOG, str(path)]
        done = subprocess.run(command, capture_output=True, check=True, timeout=_PATIENCE)
    except subprocess.TimeoutExpired:
        return (stopped := f"ProbLog: stopped after {_PATIENCE} s"), stopped
    whole, (elapsed, *found) = time.perf_counter() - start, done.stdout.decode().split()
    pairs = zip(found[::2], found[1::2], strict=True)
    gap = max(abs(ours.get(name, 0.0) - float(probability)) for name, probability in pairs)
    return f"ProbLog {duration(float(elapsed))}; differs by {gap:.0e}", f"ProbLog {duration(whole)}"


def _rows(work: str, text: str, seen: list[str], limit: float, program: str = "") -> Iterator[Row]:
    elapsed, symbols = _first_answer(text, seen)
    with TemporaryDirectory() as folder:
        warm, whole = _problog(Path(folder, "old.pl"), program, symbols) if program else ("", "")
        yield within(work, elapsed, limit, warm)
        Path(folder, "old.sp").write_text(text)
        waited, peak = whole_process(SPR, "align", str(Path(folder, "old.sp")), *seen)
    measured = f"{duration(waited)}, {peak:.2f} GB"
    yield Row("The same as a whole process, with loading", measured, whole, "1 GB", peak <= 1)


def run() -> Iterator[Row]:
    every = classes(200)
    deepest = max(every, key=lambda each: each[2])
    seen = [
        every[parent := deepest[1]][3],
        every[every[parent][1]][3],
        every[every[every[parent][1]][1]][3],
    ]
    work = "Three attributes among 200 classes, every class's probability"
    yield from _rows(work, hierarchy(200), seen, 0.02, _hierarchy_program(200, seen))

    text = "\n".join(f"{' '.join(symbols)} ({frequency})" for symbols, frequency in _cases())
    seen = _cases()[0][0][1:4]
    yield from _rows("Three signs among 300 cases", text, seen, 0.01, _cases_program(seen))

    work = "One attribute among 100,000 classes"
    yield from _rows(work, hierarchy(100_000), [classes(100_000)[50_000][3]], 0.05)
    few_values = re.sub(r"_(\d+)", lambda value: f"_{int(value[1]) % 16}", hierarchy(100_000))
    elapsed, symbols = _first_answer(few_values, ["v9_3"])
    holders = few_values.count(" v9_3 ")
    work = f"An attribute that {holders:,} of those classes have, with {len(symbols):,} inferences"
    yield Row(work, duration(elapsed))

    rng = random.Random(2)
    links = [rng.sample(range(2000), 20) for _ in range(1000)]
    lines = [f"d{n} ({rng.randint(100, 1000)})" for n in range(1000)]
    lines += [f"d{n} s{s} ({rng.randint(1, 100)})" for n, own in enumerate(links) for s in own]
    work = "1,000 diseases linked to 20 of 2,000 signs each: five signs of one"
    yield from _rows(work, "\n".join(lines), [f"s{sign}" for sign in links[0][:5]], 0.1)
    work = "The same links, and five signs that no one disease has"
    yield from _rows(work, "\n".join(lines), [f"s{own[0]}" for own in links[:5]], 0.1)

    rules = Corpus(load_corpus(DATA / "grammars" / "generated.pcfg").patterns)
    sentences = (DATA / "grammars" / "generated_sentences.txt").read_text().splitlines()
    sentence = max(sentences, key=lambda each: len(each.split()))
    elapsed = seconds(lambda: align(rules, sentence).best, 1)
    yield Row(
        "40 words against generated.pcfg's patterns with no start symbol",
        f"{duration(elapsed)}, pruned",
    )
