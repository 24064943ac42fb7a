"""Real knowledge, as whole processes: intervals, facts about many people, and sampling."""

import json
from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np
from attrs import evolve

from benchmarks.harness import SPR, Row, duration, whole_process, within
from benchmarks.maxent import against_cvxpy, chain, dense, process
from pci_bridge.logic.knowledge import KnowledgeBase

CASES = Path(__file__).parents[1] / "tests" / "cases" / "knowledge"
SMOKERS = """smokes(Person) cancer(Person) friends(Person, Person)
conditionals
  (smokes(X))[0.25]  (cancer(X) | smokes(X))[0.3]  (cancer(X) | !smokes(X))[0.05]
  (friends(X,Y))[0.1] <X != Y>  (smokes(X) | friends(X,Y), smokes(Y))[0.5] <X != Y>
"""


def answered(folder: Path, base: Path, *options: str) -> tuple[float, list[dict[str, float]]]:
    """The time of `spr maxent`, and its answers."""
    out = folder / "answers.json"
    elapsed, _ = whole_process(SPR, "maxent", str(base), *options, "--out", str(out))
    return elapsed, json.loads(out.read_text())["answers"]


def observed(folder: Path, people: int, predicate: str, friendships: int) -> float:
    """Everyone but the person asked about is observed."""
    random, base, facts = Random(0), folder / "smokers.rcl", folder / "facts.txt"
    names = [f"p{number}" for number in range(people)]
    base.write_text(f"signature Person = {{{', '.join(names)}}} {SMOKERS}")
    lines = [f"{'!' * (random.random() > 0.25)}{predicate}({name})" for name in names[1:]]
    lines += [f"friends(p{2 * each},p{2 * each + 1})" for each in range(friendships)]
    facts.write_text("\n".join(lines))
    return answered(folder, base, "--evidence", str(facts), "--query", "cancer(p0)")[0]


def widened(base: KnowledgeBase) -> KnowledgeBase:
    """Each probability becomes an interval of up to 0.05 on either side."""
    random = Random(0)

    def near(probability: Fraction, sign: int) -> Fraction:
        moved = probability + sign * Fraction(random.randint(1, 50), 1000)
        return min(max(moved, Fraction(0)), Fraction(1))

    stated = [
        c.stating((near(c.probability, -1), near(c.probability, 1))) for c in base.conditionals
    ]
    return evolve(base, conditionals=stated)


def network(atoms: int, links: int) -> str:
    """Marginals and links at random, read off a mixture so that they are consistent."""
    random = np.random.default_rng(0)
    chances = random.uniform(0.15, 0.65, (6, atoms))[random.integers(6, size=20_000)]
    sample = random.random(chances.shape) < chances
    pairs = random.permutation(list(combinations(range(atoms), 2)))[:links]
    lines = [f"(s{each})[{sample[:, each].mean():.2f}]" for each in range(atoms)]
    lines += [f"(s{a} | s{b})[{sample[sample[:, b], a].mean():.2f}]" for a, b in pairs]
    return "\n".join(lines)


def sampled(folder: Path, atoms: int) -> tuple[str, float, float]:
    """The work, its time and its worst standard error."""
    (base := folder / "network.rcl").write_text(network(atoms, 3 * atoms))
    queries = [f"--query={each}" for each in ("s0, s1", "s5 | s7", "s0 | s1, s2")]
    elapsed, answers = answered(folder, base, *queries, "--approximate")
    error = max(each["standard_error"] for each in answers)
    return f"{atoms} atoms with {3 * atoms} links, sampled", elapsed, error


def transitive(folder: Path, people: int, *options: str) -> tuple[float, dict[str, float]]:
    elapsed, answers = answered(folder, CASES / "trans.rcl", f"--domain=P={people}", *options)
    return elapsed, answers[0]


def rows(folder: Path) -> Iterator[Row]:
    work = "Friends and smokers: {:,} people with their {} observed, and {:,} friendships"
    yield within(work.format(10_000, "smoking", 5), observed(folder, 10_000, "smokes", 5), 2)
    for people, predicate, name, friendships in [
        (10_000, "smokes", "smoking", 4000),
        (10_000, "cancer", "cancer", 5),
        (100_000, "smokes", "smoking", 5),
    ]:
        elapsed = observed(folder, people, predicate, friendships)
        yield Row(work.format(people, name, friendships), duration(elapsed))

    points, ranged = (
        process(each, "-q", "x10000")[0] for each in (chain(10_000), widened(chain(10_000)))
    )
    yield within("A chain of 10,000 intervals", ranged, 10, f"with points: {duration(points)}")
    yield from against_cvxpy("16 dense atoms with intervals", widened(dense(16, 40, 6)), 20)

    work, elapsed, error = sampled(folder, 100)
    met = elapsed <= 10 and error <= 0.005
    yield Row(work, f"{duration(elapsed)}, standard error {error:.4f}", "", "10 s, 0.005", met)
    elapsed, found = transitive(folder, 12, "--approximate")
    ours = f"{duration(elapsed)}, standard error {found['standard_error']:.4f}"
    yield Row("Transitive acquaintance, 12 people, sampled", ours, "", "30 s", elapsed <= 30)
    (elapsed, found), (slow, exact) = transitive(folder, 6, "--approximate"), transitive(folder, 6)
    gap, peer = abs(found["probability"] - exact["probability"]), f"exact: {duration(slow)}"
    ours = f"{duration(elapsed)}, off by {gap:.4f}"
    yield Row("The same, 6 people", ours, peer, "within 0.01", gap <= 0.01)

    for name, size in [("lift1145", 10**5), ("lift1145", 10**6), ("lift1267", 3000)]:
        options = "--semantics=grounding", f"--domain=P={size}", "--query=p(a)"
        elapsed, _ = answered(folder, CASES / f"{name}.rcl", *options)
        yield Row(f"A mixture among {size:,} individuals ({name}.rcl)", duration(elapsed))
    refusal, _ = whole_process(SPR, "maxent", str(CASES / "named40.rcl"), exit_code=4)
    yield within("Refusing 20 named people who all bear on each other", refusal, 2)


def run() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        (warm := Path(folder, "warm.rcl")).write_text("(a)[0.5]")
        answered(Path(folder), warm, "--approximate")  # numba compiles once, and keeps it on disk
        yield from rows(Path(folder))
