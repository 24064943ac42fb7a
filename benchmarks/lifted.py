"""Lifted counting on large domains, and reading large knowledge bases."""

from collections.abc import Iterator
from functools import partial

from benchmarks.harness import SPR, Row, duration, seconds, whole_process, within
from pci_bridge.api.grounding import ground, uniform
from pci_bridge.api.knowledge import load_knowledge, parse_knowledge
from pci_bridge.api.maxent import ask
from pci_bridge.logic.knowledge import KnowledgeBase
from pci_bridge.maxent.results.failures import status

SMOKERS = """
signature Person = {anna, bob} smokes(Person) cancer(Person) friends(Person, Person)
conditionals
  (cancer(X) | smokes(X))[0.3]  (cancer(X) | !smokes(X))[0.05]  (smokes(X))[0.2]
  (smokes(Y) | friends(X,Y), smokes(X))[0.7] <X != Y>
  (friends(X,Y) | friends(Y,X))[1]  (friends(X,Y))[0.01] <X != Y>
  (smokes(bob) | smokes(anna))
"""

ADVISERS = """
signature Person = {anna, bob} student(Person) professor(Person) advises(Person, Person)
conditionals
  (student(X))[0.6]  (student(X) | professor(X))[0]
  (advises(X,Y) | professor(X), student(Y))[0.3] <X != Y>
  (advises(anna,bob))
"""

# The Java peers are not run here. Their times come from single runs on a machine of this kind.
TARGETS = [
    ("misanthrope", "Person", 10**6, 0.2, "Log4KR, timed apart: 7.5 s at 5, over 60 s at 6"),
    ("monkeys", "Monkey", 10**4, 2.0, "Java peers, timed apart: 9.6 s at 4"),
    ("cold", "Person", 10**3, 2.0, "Java peers, timed apart: over 60 s at 4"),
]


def solve(base: KnowledgeBase) -> None:
    """Judge both semantics, and answer the file's queries under each that is consistent."""
    for failure in ask(base).failures.values():
        if status(failure) != "inconsistent":
            raise failure


def untargeted(work: str, base: KnowledgeBase) -> Row:
    return Row(f"{work}, both semantics", duration(seconds(partial(solve, base), repeats=1)))


def run() -> Iterator[Row]:
    for name, sort, size, limit, peer in TARGETS:
        elapsed = seconds(partial(solve, load_knowledge(name, domain={sort: size})))
        yield within(f"{name}, {size:,} individuals, both semantics", elapsed, limit, peer)
    for name, sort, size, _, _ in TARGETS:
        larger = load_knowledge(name, domain={sort: 10 * size})
        yield untargeted(f"{name}, {10 * size:,} individuals", larger)

    yield untargeted(
        "cold, 1,000,000 individuals", load_knowledge("cold", domain={"Person": 10**6})
    )
    for size in (1000, 10_000):
        yield untargeted(f"smokers, {size:,}", parse_knowledge(SMOKERS, domain={"Person": size}))
    yield untargeted("advisers (3 cells), 500", parse_knowledge(ADVISERS, domain={"Person": 500}))
    for elephants, keepers in [(1000, 1000), (10**6, 1000)]:
        zoo = load_knowledge("elephant-keeper", domain={"Elephant": elephants, "Keeper": keepers})
        yield untargeted(f"{elephants:,} elephants and {keepers:,} keepers", zoo)

    million = load_knowledge("misanthrope", domain={"Person": 10**6})
    for verb in (ground, uniform):
        elapsed = seconds(partial(verb, million))
        yield Row(f"{verb.__name__}, misanthrope, 1,000,000 individuals", duration(elapsed))

    for name, sort, size, _, _ in TARGETS:
        elapsed, peak = whole_process(SPR, "maxent", name, "--domain", f"{sort}={size}")
        work = f"spr maxent {name}, {size:,} individuals, whole process"
        yield Row(work, f"{duration(elapsed)}, {peak:.2f} GB", target="2 GB", met=peak <= 2)

    for size in (10_000, 100_000):
        chain = "\n".join(f"(x{i + 1} | x{i})[0.8]" for i in range(size))
        elapsed = seconds(partial(parse_knowledge, chain), repeats=1)
        yield Row(f"reading {size:,} conditionals", duration(elapsed))
