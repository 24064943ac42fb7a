"""All marginals, beside pyAgrum and pgmpy: whole processes, compiled networks, larger inputs."""

import logging
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.harness import DATA, SPR, Row, duration, seconds, whole_process
from pci_bridge.api.bayes import infer, load_network, naive_bayes, parse_table
from pci_bridge.bayes.network import Network, Node
from pci_bridge.bayes.worlds import sample_worlds
from pci_bridge.formats.bif_writer import write_bif

Evidence = dict[str, str]
Engine = Callable[[Evidence], object]

LARGE_BYTES = 200_000
PYAGRUM = """
import json, sys, pyagrum
model = pyagrum.loadBN(sys.argv[1])
engine = pyagrum.LazyPropagation(model)
engine.setEvidence(dict(each.split("=", 1) for each in sys.argv[2:]))
engine.makeInference()
print(json.dumps({name: engine.posterior(name).tolist() for name in model.names()}))
"""


def observations(network: Network, cases: int, count: int = 5) -> list[Evidence]:
    """Parts of sampled worlds, so that each is possible."""
    random, nodes = np.random.default_rng(1), network.nodes
    return [
        {
            nodes[at].name: nodes[at].states[world[at]]
            for at in random.permutation(len(nodes))[:count]
        }
        for world in sample_worlds(network, cases, random)
    ]


def random_network(size: int, seed: int) -> Network:
    """Up to three parents for each node, from among the eight before it."""
    random, nodes = np.random.default_rng(seed), list[Node]()
    for at in range(size):
        near = nodes[-8:]
        parents = [near[each] for each in random.permutation(len(near))[: random.integers(1, 4)]]
        states = [f"s{each}" for each in range(random.integers(2, 5))]
        table = random.dirichlet([1] * len(states), [len(each.states) for each in parents])
        nodes.append(Node(f"n{at}", states, [each.name for each in parents], table))
    return Network(nodes)


def with_pgmpy(path: Path) -> Engine:
    """Variable elimination, once for each node that is not observed."""
    from pgmpy.inference import VariableElimination
    from pgmpy.readwrite import BIFReader

    logging.getLogger("pgmpy").setLevel(logging.ERROR)
    model = BIFReader(str(path)).get_model()
    engine = VariableElimination(model)
    return lambda given: [
        engine.query([name], given, show_progress=False) for name in model if name not in given
    ]


def with_pyagrum(path: Path) -> Engine:
    """Lazy propagation, its default, with one engine for all the cases."""
    import pyagrum

    model = pyagrum.loadBN(str(path))
    engine = pyagrum.LazyPropagation(model)

    def marginals(given: Evidence) -> object:
        engine.setEvidence(given)
        engine.makeInference()
        return [engine.posterior(node) for node in model.nodes()]

    return marginals


def mean_seconds(engine: Engine, cases: list[Evidence], repeats: int = 3) -> float:
    return seconds(lambda: [engine(case) for case in cases], repeats) / len(cases)


def beside(work: str, ours: float, peer: str, theirs: float, factor: int) -> Row:
    against = f"{peer} {duration(theirs)} ({theirs / ours:.1f}x)"
    return Row(work, duration(ours), against, f"{factor}x", theirs >= factor * ours)


def against_pyagrum(name: str, network: Network, path: Path) -> tuple[Row, float, float]:
    """Both sides are loaded and compiled before the clock starts."""
    cases = observations(network, 5 if len(network.nodes) < 500 else 1)
    ours = mean_seconds(lambda given: infer(network, given), cases)
    theirs = mean_seconds(with_pyagrum(path), cases, repeats=2)
    work = f"Compiled, 5 observations: {name}, {len(network.nodes):,} nodes"
    return beside(work, ours, "pyAgrum", theirs, 2), ours, theirs


def as_processes(path: Path, given: Evidence) -> Row:
    """Each side starts, reads the network, and prints every marginal as JSON."""

    def best(*command: str) -> tuple[float, float]:
        first = whole_process(*command)
        return min([first, *(whole_process(*command) for _ in range(2 * (first[0] < 3)))])

    observed = [f"{name}={state}" for name, state in given.items()]
    ours, memory = best(
        SPR, "bayes", str(path), "--json", *(f"--given={each}" for each in observed)
    )
    theirs, their_memory = best(sys.executable, "-c", PYAGRUM, str(path), *observed)
    size = path.stat().st_size
    return Row(
        f"spr bayes, whole process: {path.stem}, {size / 1e3:,.0f} kB, {len(given)} observations",
        f"{duration(ours)}, {memory:.2f} GB",
        f"pyAgrum {duration(theirs)}, {their_memory:.2f} GB ({theirs / ours:.1f}x)",
        "1x, 2 GB",
        ours <= theirs and memory <= 2,
    )


def published_networks() -> Iterator[Row]:
    ratios = []
    for path in sorted((DATA / "networks").glob("*.bif")):
        network, is_large = load_network(path), path.stat().st_size >= LARGE_BYTES
        if path.stem == "child":  # pyAgrum cannot read the names of its states
            continue
        if path.stem != "munin1":  # pyAgrum takes half a minute for each run there
            yield as_processes(path, observations(network, 1)[0])
        if is_large:
            yield as_processes(path, {})
        elif len(network.nodes) >= 30:
            row, ours, theirs = against_pyagrum(path.stem, network, path)
            ratios.append(theirs / ours)
            yield row
            slow = mean_seconds(with_pgmpy(path), observations(network, 1), repeats=1)
            yield beside(row.work, ours, "pgmpy", slow, 5)
    if ratios:
        mean = geometric_mean(ratios)
        yield Row(
            "Those compiled networks, geometric mean", f"{mean:.1f}x", "pyAgrum", "2x", mean >= 2
        )


def generated_networks() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        for size in (100, 1000):
            network, path = random_network(size, seed=size), Path(folder, "generated.bif")
            path.write_text(write_bif(network))
            yield against_pyagrum("generated", network, path)[0]
    large = random_network(10_000, seed=0)
    first = seconds(lambda: infer(large, observations(large, 1)[0]), repeats=1)
    yield Row("Compile and answer a generated network of 10,000 nodes", duration(first))


def wide_table(features: int) -> Row:
    names = [f"f{each}" for each in range(features)]
    cells = np.random.default_rng(0).integers(0, 3, (200, features + 1)).astype(str).tolist()
    text = "\n".join(map(",".join, [[*names, "class"], *cells]))
    given = dict(zip(names, cells[0], strict=False))
    elapsed = seconds(lambda: infer(naive_bayes(parse_table(text), "class"), given), repeats=1)
    return Row(f"Naive Bayes, {features:,} observed features: read, learn, ask", duration(elapsed))


def run() -> Iterator[Row]:
    yield from published_networks()
    yield from generated_networks()
    yield from map(wide_table, (1000, 10_000))
    elapsed, _ = whole_process(SPR, "bayes", "toothache", "--given", "toothache=true")
    yield Row("spr bayes toothache, whole process", duration(elapsed))
