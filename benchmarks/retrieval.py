"""Best-match retrieval beside rapidfuzz and symspellpy, large pattern files, and bags."""

import random
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from rapidfuzz import distance, fuzz, process
from symspellpy import SymSpell, Verbosity

from benchmarks.harness import DATA, SPR, Row, duration, seconds, whole_process, within
from sp_reasoner.api import align, align_batch, best_words
from sp_reasoner.base.files import read_text
from sp_reasoner.corpus import Corpus
from sp_reasoner.formats.words import parse_words
from sp_reasoner.wordlist import WordList

WORDS = DATA / "spelling" / "words.txt"
SCORERS = {
    "ratio": fuzz.ratio,
    "OSA": distance.OSA.distance,
    "normalised OSA": distance.OSA.normalized_distance,
}

Corrector = Callable[[str], str | None]


def run() -> Iterator[Row]:
    words = parse_words(read_text(WORDS))
    lines = read_text(DATA / "spelling" / "misspellings.tsv").content.splitlines()
    pairs = [line.split("\t") for line in lines]
    peers = _peers(words)
    yield _accuracy(words, pairs[1::2], peers)  # the edit costs were chosen on the other half
    plain = WordList(list(words.counts))
    yield _accuracy(plain, pairs[1::2], _peers(plain), ", with no counts")
    with tempfile.TemporaryDirectory() as folder:
        yield from _throughput(words, [wrong for wrong, _ in pairs], peers, Path(folder))
        yield _million_patterns(Path(folder))
    yield _larger_list(words)
    yield _bags()


def _peers(words: WordList) -> dict[str, Corrector]:
    by_frequency = sorted(words.counts, key=words.counts.__getitem__, reverse=True)
    symspell = SymSpell(max_dictionary_edit_distance=2)
    for word, count in words.counts.items():
        symspell.create_dictionary_entry(word, int(count))

    def look_up(query: str) -> str | None:
        return next((each.term for each in symspell.lookup(query, Verbosity.TOP, 2)), None)

    def extract(scorer: Callable[..., float]) -> Corrector:
        return lambda query: process.extractOne(query, by_frequency, scorer=scorer)[0]

    return {"symspellpy": look_up} | {f"rapidfuzz {n}": extract(s) for n, s in SCORERS.items()}


def _accuracy(
    words: WordList, pairs: Sequence[list[str]], peers: dict[str, Corrector], note: str = ""
) -> Row:
    queries, intended = zip(*pairs, strict=True)

    def percent(answers: Sequence[str | None]) -> float:
        return 100 * sum(a == b for a, b in zip(answers, intended, strict=True)) / len(pairs)

    ours = percent(best_words(words, queries))
    theirs = {name: percent(list(map(correct, queries))) for name, correct in peers.items()}
    listed = ", ".join(f"{name} {value:.1f}%" for name, value in theirs.items())
    work = f"Top-1 on {len(pairs):,} held-out misspellings{note}"
    return Row(work, f"{ours:.1f}%", listed, "2 points above", ours >= max(theirs.values()) + 2)


def _throughput(
    words: WordList, queries: list[str], peers: dict[str, Corrector], folder: Path
) -> Iterator[Row]:
    def rate(name: str, some: list[str]) -> float:
        return len(some) / seconds(lambda: list(map(peers[name], some)), repeats=2)

    rapidfuzz = max(rate(f"rapidfuzz {name}", queries[::20]) for name in SCORERS)
    symspell = rate("symspellpy", queries)

    def row(work: str, ours: float) -> Row:
        peer = f"rapidfuzz {rapidfuzz:,.0f}, symspellpy {symspell:,.0f}"
        return Row(
            f"Queries a second, {work}",
            f"{ours:,.0f}",
            peer,
            "10x rapidfuzz",
            ours >= 10 * rapidfuzz,
        )

    yield row("`best_words`", len(queries) / seconds(lambda: best_words(words, queries)))
    yield row("`align_batch`", len(queries) / seconds(lambda: align_batch(words, queries)))
    command = SPR, "align", str(WORDS), "--format", "words"
    for batch in queries, queries * 10:
        (folder / "queries.txt").write_text("\n".join(batch), encoding="utf-8")
        runs = [whole_process(*command, "--batch", str(folder / "queries.txt")) for _ in range(3)]
        elapsed, _ = min(runs)
        yield row(f"`--batch` of {len(batch):,}, whole process", len(batch) / elapsed)
    elapsed, _ = whole_process(*command, "cmpuxtar")
    yield Row(f"One query on {len(words.counts):,} words, whole process", duration(elapsed))


def _larger_list(words: WordList) -> Row:
    """Compounds of two words, with two random substitutions in each query."""
    rng, short = random.Random(0), [word for word in words.counts if len(word) < 7]
    entries = ["".join(rng.choices(short, k=2)) for _ in range(10 * len(words.counts))]
    compounds = WordList({entry: rng.paretovariate(1) for entry in entries})
    queries = []
    for letters in map(list, rng.sample(entries, 2000)):
        for at in rng.sample(range(len(letters)), 2):
            letters[at] = rng.choice(rng.choice(short))
        queries.append("".join(letters))
    ours = len(queries) / seconds(lambda: align_batch(compounds, queries), repeats=2)
    some = queries[:20]
    peer = seconds(lambda: [process.extractOne(q, entries, scorer=fuzz.ratio) for q in some], 1)
    work = f"Queries a second, {len(compounds.counts):,} generated words, two edits each"
    return Row(work, f"{ours:,.0f}", f"rapidfuzz {len(some) / peer:,.0f}")


def _million_patterns(folder: Path) -> Row:
    rng, path = random.Random(0), folder / "million.sp"
    symbols = [f"s{number}" for number in range(100_000)]
    with path.open("w", encoding="utf-8") as file:
        for number in range(1_000_000):
            body = " ".join(rng.choices(symbols, k=4))
            print(f"p{number} {body} #p{number} ({rng.randint(1, 1000)})", file=file)
    elapsed, peak = whole_process(SPR, "align", str(path), "unseen")
    work, ours = "Load 1,000,000 patterns, whole process", f"{duration(elapsed)}, {peak:.2f} GB"
    return Row(work, ours, target="30 s, 2 GB", met=elapsed <= 30 and peak <= 2)


def _bags() -> Row:
    rng, symbols = random.Random(0), [f"s{number}" for number in range(5000)]
    corpus = Corpus([rng.sample(symbols, 4) for _ in range(20_000)])
    elapsed = seconds(lambda: align(corpus, symbols[:6], unordered=True).to_json(), repeats=1)
    return within("Unordered: 6 symbols against 20,000 linked bags, to the bound", elapsed, 5)
