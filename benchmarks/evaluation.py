"""Learnt patterns beside scikit-learn's classifiers and pyAgrum's search, and at scale."""

import gzip
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.classifiers import PEERS, peer_score
from benchmarks.harness import DATA, SPR, Row, duration, whole_process, within
from pci_bridge import DataTable, evaluate, learn_patterns, load_network, load_table
from pci_bridge.comparison.evaluation.scores import Score
from pci_bridge.factors.arrays import Ints

TABLES = (
    *(f"{name}.csv" for name in ("zoo", "vote", "soybean", "mushroom")),
    "tic-tac-toe",
    *(f"{name}.arff" for name in ("car", "nursery", "kr.vs.kp", "splice", "breast.cancer")),
    *(f"{name}.arff" for name in ("credit.a", "credit.g")),
)
"""The class is each one's last column."""
NATS = {"nltcs": 6.05, "plants": 13.35, "dna": None}
FOLDS = 5

_AGRUM = """
import sys, pyagrum as gum
learner = gum.BNLearner(sys.argv[1])
learner.setNumberOfThreads(1); learner.useGreedyHillClimbing(); learner.useScoreBIC()
dag = learner.learnDAG()
learner.useSmoothingPrior(1)
gum.saveBN(learner.learnParameters(dag, False), sys.argv[2])
"""


def _scores(table: DataTable) -> dict[str, Score]:
    result = evaluate(table, table.names[-1], folds=FOLDS)
    peers = {peer: peer_score(peer, table, table.names[-1], result.cases.folds) for peer in PEERS}
    return dict(result.methods) | peers


def _means(scores: Sequence[Mapping[str, Score]], method: str) -> tuple[float, float]:
    own = [(each[method].accuracy, each[method].log_loss_bits) for each in scores]
    accuracy, loss = np.mean(own, axis=0)
    return float(accuracy), float(loss)


def _compared(work: str, scores: Sequence[Mapping[str, Score]], has_target: bool = False) -> Row:
    def shown(method: str) -> str:
        return "{:.1%}, {:.3f}".format(*_means(scores, method))

    patterns = float(np.mean([each["sp"].fold_patterns for each in scores]))
    accuracy, loss = _means(scores, "sp")
    met = accuracy >= 0.905 and loss <= 0.335 and patterns <= 25
    return Row(
        work,
        f"{shown('sp')} bits, {patterns:.0f} patterns",
        "; ".join(f"{peer} {shown(peer)}" for peer in PEERS),
        *(("90.5%, 0.335 bits, 25 patterns", met) if has_target else ()),
    )


def _classification() -> Iterator[Row]:
    scores = []
    for name in TABLES:
        scores.append(_scores(load_table(DATA / "tables" / name if "." in name else name)))
        yield _compared(f"Accuracy and log loss on {Path(name).stem}", scores[-1:])
    yield _compared(f"Mean of those {len(TABLES)} tables, {FOLDS} folds each", scores, True)
    for method, title in {"maxent": "maximum entropy", "naive_bayes": "naive Bayes"}.items():
        yield Row(f"The same for {title}", "{:.1%}, {:.3f} bits".format(*_means(scores, method)))
    spent = {m: duration(sum(each[m].seconds for each in scores)) for m in ("sp", *PEERS)}
    peers = "; ".join(f"{peer} {spent[peer]}" for peer in PEERS)
    yield Row("Training and predicting on all those folds, warm", spent["sp"], peers)


def _measurements() -> Iterator[Row]:
    """Tables of numbers, which the peers take as they are, and we in bins."""
    from sklearn import datasets

    for name in ("iris", "wine", "breast_cancer"):
        values, labels = getattr(datasets, f"load_{name}")(return_X_y=True)
        rows = [[*row, f"c{label}"] for row, label in zip(values.tolist(), labels, strict=True)]
        table = DataTable.from_rows([f"x{at}" for at in range(len(rows[0]))], rows)
        yield _compared(f"Numeric columns: scikit-learn's {name}", [_scores(table)])


def _density(name: str, folder: Path) -> Iterator[Row]:
    """Both learn from one CSV file as whole processes, and each saved network is scored."""
    paths = [folder / f"{name}.{part}.csv" for part in ("train", "test")]
    for path in paths:
        body = gzip.decompress((DATA / "density" / f"{path.stem}.data.gz").read_bytes()).decode()
        path.write_text(_header(body.partition("\n")[0].count(",") + 1) + "\n" + body)
    network = folder / "peer.bif"
    peer_time, _ = whole_process(sys.executable, "-c", _AGRUM, str(paths[0]), str(network))
    elapsed, _ = whole_process(SPR, "learn", "patterns", str(paths[0]), "--out", f"{folder}/m.bif")
    ours, peer = (_nats(each, paths[1]) for each in (folder / "m.bif", network))
    most = NATS[name]
    yield Row(
        f"Held-out nats a row on {name}, and learning as a whole process",
        f"{ours:.3f} in {duration(elapsed)}",
        f"pyAgrum {peer:.3f} in {duration(peer_time)}",
        *((f"{most} in 20 s", ours <= most and elapsed <= 20) if most else ()),
    )


def _nats(model: Path, test: Path) -> float:
    """−log P(row) under a saved network, in which only a root called `pattern` is hidden."""
    network, table = load_network(model), load_table(test)
    names = [node.name for node in network.nodes]
    states: dict[str, Ints] = {}
    for node in network.nodes:
        if node.name in table.names:
            column = table.columns[at := table.index(node.name)]
            own = np.array([node.states.index(each) for each in column.states])
            states[node.name] = own[table.codes[:, at, None]]
        else:
            states[node.name] = np.arange(len(node.states))[None]
    logs = sum(f.log_table[tuple(states[names[at]] for at in f.scope)] for f in network.factors)
    return -float(np.logaddexp.reduce(logs, axis=1).mean())


def _header(columns: int) -> str:
    return ",".join(f"c{at}" for at in range(columns))


def _written(path: Path, codes: Ints, times: int = 1) -> str:
    body = "".join(f"v{',v'.join(map(str, row))}\n" for row in codes.tolist())
    path.write_text(_header(codes.shape[1]) + "\n" + body * times)
    return str(path)


def _planted(rows: int, patterns: int, named: int) -> tuple[Ints, set[frozenset[tuple[str, str]]]]:
    """Noise in 20 columns of 4 values, where each row copies 90% of one pattern's values."""
    rng = np.random.default_rng(0)
    codes, owner, truth = rng.integers(0, 4, (rows, 20)), rng.integers(0, patterns, rows), set()
    for pattern in range(patterns):
        own = {at: rng.integers(4) for at in rng.choice(20, named, replace=False)}
        for column, value in own.items():
            codes[(owner == pattern) & (rng.random(rows) < 0.9), column] = value
        truth.add(frozenset((f"c{column}", f"v{value}") for column, value in own.items()))
    return codes, truth


def _recovery(folder: Path) -> Iterator[Row]:
    for work, patterns, named in (("noise", 1, 0), ("noise with eight planted patterns", 8, 6)):
        codes, truth = _planted(4000, patterns, named)
        found = learn_patterns(_written(folder / "planted.csv", codes)).patterns
        told = {frozenset((t.column, t.state) for t in p.traits if t.share > 0.7) for p in found}
        ours = f"{len(found)} found, {len(told & truth)} of them exactly"
        met = len(found) == patterns and told == truth
        yield Row(f"Patterns in 4,000 rows of {work}", ours, "", f"those {patterns}", met)


def _noisy_mushrooms(rows: int) -> Ints:
    """Distinct copies of its rows, class first, with a tenth of the cells from other rows."""
    rng = np.random.default_rng(0)
    codes = np.tile(load_table(DATA / "tables" / "mushroom.csv").codes[:, :0:-1] + 1, (24, 1))
    noisy = np.where(rng.random(codes.shape) < 0.1, rng.permuted(codes, axis=0), codes)
    return rng.permutation(np.unique(noisy, axis=0))[:rows]


def _scale(folder: Path) -> Iterator[Row]:
    codes, model = _noisy_mushrooms(80_000), str(folder / "large.sp")
    large = _written(folder / "large.csv", codes)
    for options in ((), ("--target", "c0")):
        elapsed, peak = whole_process(SPR, "learn", "patterns", large, "--out", model, *options)
        work = f"Learning from {len(codes):,} distinct rows of {codes.shape[1]} columns"
        work += f"{' for a target' * bool(options)}, as a whole process"
        met = elapsed <= 60 and peak <= 2
        yield Row(work, f"{duration(elapsed)}, {peak:.2f} GB", "", "60 s, 2 GB", met)
    peaks = []
    for times in (2, 20):
        rows, out = _written(folder / "rows.csv", codes[:50_000], times), str(folder / "out.csv")
        elapsed, peak = whole_process(SPR, "predict", model, rows, "--target", "c0", "--out", out)
        peaks.append(peak)
    yield within("Predicting 1,000,000 rows, as a whole process", elapsed, 60)
    ours, met = f"{peaks[0]:.3f} GB, {peaks[1]:.3f} GB", peaks[1] <= 1.1 * peaks[0]
    yield Row("Its memory for 100,000 rows, and for 1,000,000", ours, "", "within 10%", met)


def _evaluation(folder: Path) -> Iterator[Row]:
    rng = np.random.default_rng(0)
    codes, labels = rng.integers(0, 30, (3000, 10)), rng.integers(0, 10, (3000, 1))
    leaning = np.where(rng.random(codes.shape) < 0.3, 3 * labels + codes % 3, codes)
    wide = _written(folder / "wide.csv", np.hstack([labels, leaning]))
    elapsed, _ = whole_process(SPR, "evaluate", wide, "--target", "c0")
    work = "`spr evaluate` on 3,000 rows of 10 columns with 30 values and 10 classes"
    yield within(f"{work}, as a whole process", elapsed, 5)
    mushroom = str(DATA / "tables" / "mushroom.csv")
    elapsed, _ = whole_process(SPR, "evaluate", mushroom, "--target", "class")
    yield within("`spr evaluate` on mushroom, as a whole process", elapsed, 20)


def run() -> Iterator[Row]:
    yield from _classification()
    yield from _measurements()
    with TemporaryDirectory() as folder:
        for name in NATS:
            yield from _density(name, Path(folder))
        for part in (_recovery, _scale, _evaluation):
            yield from part(Path(folder))
