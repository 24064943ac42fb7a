"""Maximum entropy on ground knowledge bases: chains, grids, dense cliques and real tables."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations, pairwise, product
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.conic import program
from benchmarks.harness import DATA, SPR, Row, duration, seconds, whole_process, within
from pci_bridge.api.bayes import load_table
from pci_bridge.api.knowledge import parse_knowledge
from pci_bridge.api.maxent import ask, check, fit
from pci_bridge.formats.rcl_writer import write_knowledge
from pci_bridge.logic.formulas import And, Atom, Is
from pci_bridge.logic.knowledge import Conditional, KnowledgeBase
from pci_bridge.logic.signature import Predicate, Signature
from pci_bridge.maxent.fit.newton import SOLVED

FRIENDSHIP = """
signature
  Person = {a, b, c, d, e}
  friend(Person, Person)
conditionals
  (friend(X,Y) | friend(Y,X))[0.9] <X != Y>
  (friend(X,Z) | friend(X,Y), friend(Y,Z))[0.7] <X != Y, Y != Z, X != Z>
"""


def chain(atoms: int, more: str = "") -> KnowledgeBase:
    links = (f"(x{i + 1} | x{i})[0.8]" for i in range(1, atoms))
    return parse_knowledge("\n".join(["(x1)[0.3]", *links, more]))


def grid(side: int) -> KnowledgeBase:
    random = Random(0)
    edges = [(f"x{i}_{j}", f"x{i}_{j + 1}") for i in range(side) for j in range(side - 1)]
    edges += [(f"x{i}_{j}", f"x{i + 1}_{j}") for i in range(side - 1) for j in range(side)]
    return parse_knowledge("\n".join(f"({b} | {a})[0.{random.randint(55, 75)}]" for a, b in edges))


def dense(atoms: int, conditionals: int, width: int) -> KnowledgeBase:
    """Conditionals on random atoms, read off a random distribution so that they are consistent."""
    random = np.random.default_rng(0)
    names = [Atom(f"x{i}") for i in range(atoms)]
    scopes = random.permutation(list(combinations(range(atoms), width)))[:conditionals]
    sample = random.random((4000, atoms)) < random.random((8, atoms))[random.integers(8, size=4000)]
    rules = []
    for head, *body in random.permuted(scopes, axis=1):
        share = sample[sample[:, body].all(axis=1), head].mean()
        rules.append(Conditional(names[head], And(tuple(names[i] for i in body)), round(share, 3)))
    return KnowledgeBase(Signature(predicates=[Predicate(a.predicate) for a in names]), rules)


def soybean() -> KnowledgeBase:
    """The class prior and (attribute | class, previous attribute), with add-one smoothing."""
    table = load_table(next((DATA / "tables").glob("soybean*")))
    facts = [[Is(Atom(each.name), state) for state in each.states] for each in table.columns]
    target = len(facts) - 1
    families = [(target,), (target, 0), *((target, *pair) for pair in pairwise(range(target)))]
    rules = []
    for *parents, child in families:
        seen = Counter(map(tuple, table.codes[:, [*parents, child]].tolist()))
        for states in product(*(range(len(facts[each])) for each in parents)):
            premise = And(tuple(facts[p][s] for p, s in zip(parents, states, strict=True)))
            counts = [1 + seen[*states, state] for state in range(len(facts[child]))]
            for fact, count in zip(facts[child], counts, strict=True):
                rules.append(Conditional(fact, premise, Fraction(count, sum(counts))))
    predicates = [Predicate(each.name, values=each.states) for each in table.columns]
    return KnowledgeBase(Signature(predicates=predicates), rules)


def process(
    base: KnowledgeBase, *options: str, command: Sequence[str] = (SPR, "maxent"), exit_code: int = 0
) -> tuple[float, float]:
    """The time and the peak memory of a command on the base's file."""
    with TemporaryDirectory() as folder:
        (path := Path(folder, "base.rcl")).write_text(write_knowledge(base), encoding="utf-8")
        return whole_process(*command, str(path), *options, exit_code=exit_code)


def against_cvxpy(work: str, base: KnowledgeBase, times: int) -> Iterator[Row]:
    """Accuracy is the worst gap between a conditional's probability and what it states.

    The peer stops just inside an interval, short of the greatest entropy, and so has no gap there.
    """

    def gap(fitted: Iterable[float | None]) -> float:
        pairs = zip(base.conditionals, fitted, strict=True)
        return max(abs(each.interval.excess(found or 0)) for each, found in pairs)

    solve, solved = program(base), list[float]()
    theirs, ours = seconds(lambda: solved.extend(solve()), repeats=1), seconds(lambda: fit(base))
    model = fit(base)
    found = [model.probability(each) or 0 for each in base.conditionals]
    apart = np.abs(np.subtract(found, solved)).max()
    yield Row(
        f"{work}, the fit alone",
        f"{duration(ours)}, off by {gap(found):.0e}",
        f"cvxpy with Clarabel: {duration(theirs)}, off by {gap(solved):.0e}, {apart:.0e} from ours",
        f"{times}x faster, and " + ("more accurate" if gap(solved) else f"within {SOLVED:.0e}"),
        times * ours <= theirs and gap(found) < (gap(solved) or SOLVED),
    )
    ours, _ = process(base, "--query", str(base.conditionals[0].query))
    theirs, _ = process(base, command=(sys.executable, "-m", "benchmarks.conic"))
    peer = f"cvxpy with Clarabel: {duration(theirs)}"
    yield Row(f"{work}, whole process", duration(ours), peer, "2x faster", 2 * ours <= theirs)


def solving(base: KnowledgeBase, query: str, repeats: int = 3) -> float:
    """Both semantics and one query, from the parsed knowledge base."""
    return seconds(lambda: ask(base, query), repeats)


def peak_memory(work: str, base: KnowledgeBase, query: str) -> Row:
    elapsed, peak = process(base, "--query", query)
    return Row(
        f"{work}, whole process", f"{duration(elapsed)}, {peak:.2f} GB", "", "2 GB", peak <= 2
    )


def run() -> Iterator[Row]:
    for atoms, limit in ((24, 0.05), (1000, 1), (10_000, 10)):
        yield within(f"Chain of {atoms:,} atoms", solving(chain(atoms), f"x{atoms} | x1"), limit)
    yield Row("Chain of 100,000 atoms", duration(solving(chain(100_000), "x100000 | x1", 1)))
    model, random = fit(chain(10_000)), Random(0)
    queries = ["x{} | x{}".format(*random.sample(range(1, 10_001), 2)) for _ in range(200)]
    elapsed = seconds(lambda: ask(model, queries), 1)
    yield Row("A query across the cliques of 10,000 atoms", duration(elapsed / len(queries)))
    yield within("10 x 10 grid of atoms", solving(grid(10), "x9_9 | x0_0"), 1)
    yield from against_cvxpy("16 atoms, densely connected", dense(16, 40, 6), 50)
    yield Row("16 atoms, every pair linked", duration(solving(dense(16, 120, 2), "x0")))
    yield Row("20 atoms, every pair linked", duration(solving(dense(20, 190, 2), "x0", 1)))
    friends = parse_knowledge(FRIENDSHIP)
    yield within(
        "Friendship, symmetric and transitive, 5 people", solving(friends, "friend(a,b)"), 1
    )

    yield peak_memory("The chain of 24", chain(24), "x24")
    yield peak_memory("Friendship", friends, "friend(a,b)")
    yield peak_memory("The chain of 10,000", chain(10_000), "x10000")
    yield peak_memory("The grid", grid(10), "x9_9")

    forced = chain(200, "(y | x100)[0.5] (y, x50 | x100)[0.5]")
    elapsed = seconds(lambda: ask(forced, "x50 | y", bounds=True))
    yield Row("Forced zeros and bounds, 200 atoms", duration(elapsed))
    clashing = chain(200, "(x100)[0.9] (x101)[0.1]")
    yield Row("A minimal conflict, 200 atoms", duration(seconds(lambda: check(clashing))))
    links = "".join(f"(x{i + 1} | x{i})[0.9999]" for i in range(199))
    long = parse_knowledge(f"(x0)[0.9] {links} (x199)[0.1]")
    elapsed, _ = process(long, command=(SPR, "check"), exit_code=3)
    yield within("A conflict of 201, with ranges, whole process", elapsed, 3)
    pairs = parse_knowledge("".join(f"(a{i})[0.3] (a{i}, b{i})[0.3]" for i in range(500)))
    yield Row("500 separate forced zeros", duration(seconds(lambda: fit(pairs), 1)))
    if DATA.is_dir():
        base = soybean()
        work = f"{len(base.conditionals):,} conditionals from the soybean table"
        yield within(work, seconds(lambda: fit(base)), 1)
        yield peak_memory("The same", base, str(base.conditionals[0].query))
        refusal, _ = whole_process(SPR, "maxent", f"{DATA}/knowledge/Boodtype.rcl", exit_code=4)
        yield within("Refusing Boodtype.rcl, whole process", refusal, 2)
