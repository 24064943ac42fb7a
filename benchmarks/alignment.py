"""The search under `sp61`: the paper's examples, a large Old, corpora that explode, and batches."""

from collections.abc import Iterator
from functools import partial
from random import Random

from benchmarks.harness import SPR, Row, duration, seconds, whole_process, within
from sp_reasoner.api import align, align_batch_json
from sp_reasoner.corpus import Corpus
from sp_reasoner.formats.loading import load_corpus
from sp_reasoner.wordlist import WordList
from tests.oracles.hierarchies import deep_query

CALL, RADIO = "phone_alarm_call", "radio_earthquake_announcement"
PAPER = {
    "Fig 4": ("john-runs", "j o h n r u n s"),
    "Fig 4, from its code": ("john-runs", "S 0 1 #S"),
    "Table 4": ("smoke", "smoke"),
    "Fig 5": ("spelling", "c m p u x t a r"),
    "Fig 7": ("vertebrates", "description name Tibs #name purrs #description"),
    "§6.1": ("vertebrates", "description name Tibs #name flesh_eating #description"),
    "Fig 8": ("bird-or-bat", "bird Tweety"),
    "Fig 9": ("bird-or-bat", "Tweety canfly"),
    "Fig 11": ("car-faults", "Start no no yes no"),
    "§9": ("car-faults", "Start no no yes"),
    "Fig 13": ("arson", "accused petrol smoke the-barn"),
    "Fig 15": ("tweety", "bird Tweety"),
    "Fig 16": ("tweety-told", "penguin Tweety"),
    "Fig 18": (
        "analogy",
        "A small circle inside large triangle ; B large circle above small triangle #",
    ),
    "Fig 21": ("explaining-away", CALL),
    "Fig 22": ("explaining-away", f"{CALL} {RADIO}"),
}
EXPLOSIONS = {
    "cycles": (["a b", "b c", "c a", "b a", "a c"], "a b c a"),
    "a two-way road": (["A B", "B A", "B C", "C B", "C D", "D C"], "A D"),
    "1,000 near-identical patterns": ([f"a b x{n} c d e" for n in range(1000)], "a b c d e"),
    "New of one symbol, 10,000 times": (["a a", "a a a", "a b"], "a " * 10_000),
}


def run() -> Iterator[Row]:
    yield from _paper()
    elapsed = min(whole_process(SPR, "align", "smoke", "smoke")[0] for _ in range(3))
    yield within("`spr align smoke smoke`, whole process", elapsed, 0.5)
    yield from _unrelated()
    yield from _generated()
    yield from _deep()
    for name, (patterns, new) in EXPLOSIONS.items():
        elapsed = seconds(partial(_answer, Corpus(patterns), new), repeats=1)
        yield Row(f"Bounded search: {name}", duration(elapsed))
    yield _two_cores()


def _answer(old, new: str) -> None:
    align(old, new, coding=None if isinstance(old, WordList) else "sp61").to_json()


def _paper() -> Iterator[Row]:
    times = {
        where: seconds(partial(_answer, load_corpus(name), new))
        for where, (name, new) in PAPER.items()
    }
    slowest = max(times, key=times.__getitem__)
    yield within(f"Slowest of the paper's {len(times)} searches ({slowest})", times[slowest], 0.05)
    yield within("Median of the paper's searches", sorted(times.values())[len(times) // 2], 0.05)


def _unrelated() -> Iterator[Row]:
    random = Random(1)
    unrelated = [[f"u{random.randrange(50_000)}" for _ in range(5)] for _ in range(100_000)]
    for name, new in ("smoke", "smoke"), ("tweety", "bird Tweety"):
        small = load_corpus(name)
        large = Corpus([*small.patterns, *unrelated])
        before, after = (seconds(partial(_answer, old, new), repeats=20) for old in (small, large))
        work = f"{name}, after 100,000 unrelated patterns are added"
        yield Row(work, f"{after / before:.2f}x the time", "", "under 2x", after < 2 * before)


def _generated() -> Iterator[Row]:
    """Inputs that the search was not tuned to, each also at ten times the size."""
    random = Random(2)
    for size in 2_000, 20_000:
        rows = ([f"v{at}={random.randrange(3)}" for at in range(30)] for _ in range(size))
        cases = Corpus([f"case{number}", *row] for number, row in enumerate(rows))
        elapsed = seconds(partial(_answer, cases, "v3=0 v4=2"), repeats=1)
        yield Row(f"{size:,} cases of 30 symbols, two observed", duration(elapsed))
    for size in 1_000, 10_000:
        causes = Corpus({"alarm call": 1} | {f"c{n} alarm": n + 1 for n in range(size)})
        elapsed = seconds(partial(_answer, causes, "call"), repeats=1)
        yield Row(f"{size:,} rival causes, one step from New", duration(elapsed))


def _deep() -> Iterator[Row]:
    for classes, count in (50, 21), (2_000, 5):
        queries, left = [deep_query(Random(seed), classes) for seed in range(100, 100 + count)], []
        elapsed = seconds(partial(_left_over, queries, left), repeats=1) / count
        work = f"Three values of a deep class among {classes:,}, mean of {count} queries"
        yield Row(work, f"{duration(elapsed)}, {len(left)} left over", "", "none left", not left)


def _left_over(queries: list[tuple[Corpus, str]], left: list[str]) -> None:
    for old, new in queries:
        left += align(old, new, coding="sp61").unexplained


def _two_cores() -> Row:
    old, news = load_corpus("arson"), ["accused petrol smoke the-barn", "petrol smoke"] * 200
    one, two = (
        seconds(lambda jobs=jobs: list(align_batch_json(old, news, jobs=jobs)), repeats=1)
        for jobs in (1, 2)
    )
    work = f"A batch of {len(news)} searches on two cores"
    return Row(work, f"{one / two:.2f}x one core", "", "1.7x", one >= 1.7 * two)
