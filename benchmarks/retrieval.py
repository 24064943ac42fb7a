"""Word lists beside rapidfuzz and symspellpy, and a large pattern file."""

import random
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from rapidfuzz import distance, fuzz, process
from symspellpy import SymSpell, Verbosity

from benchmarks.harness import DATA, SPR, Row, duration, seconds, whole_process
from sp_reasoner import WordList, align_batch, best_words, load_corpus

WORDS = DATA / "spelling" / "words.txt"
SCORERS = {
    "ratio": fuzz.ratio,
    "OSA": distance.OSA.distance,
    "normalised OSA": distance.OSA.normalized_distance,
}

Corrector = Callable[[str], str | None]

# Each peer reads the list and the queries, and prints its one best word for each as JSON.
_PEER = """
import json, sys
{setup}
for query in open(sys.argv[2]).read().split():
    print(json.dumps({{"new": query, "best": {best}}}))
"""
SYMSPELL = _PEER.format(
    setup="from symspellpy import SymSpell, Verbosity\n"
    "index = SymSpell(2); index.load_dictionary(sys.argv[1], 0, 1, separator=None)",
    best="[(each.term, each.distance) for each in index.lookup(query, Verbosity.TOP, 2)]",
)
RAPIDFUZZ = _PEER.format(
    setup="from rapidfuzz import fuzz, process\n"
    "words = [line.split()[0] for line in open(sys.argv[1])]",
    best="process.extractOne(query, words, scorer=fuzz.ratio)",
)


def run() -> Iterator[Row]:
    words = load_corpus(WORDS, format="words")
    lines = (DATA / "spelling" / "misspellings.tsv").read_text(encoding="utf-8").splitlines()
    pairs = [line.split("\t") for line in lines]
    queries, held_out = [wrong for wrong, _ in pairs], pairs[1::2]  # these set no price
    peers, plain = _peers(words), WordList(list(words.counts))
    with tempfile.TemporaryDirectory() as folder:
        best_words(words, queries)  # so that numba's cache is filled
        yield from _whole_processes(queries, Path(folder))
        yield from _calls(words, queries, peers["symspellpy"])
        yield _accuracy(words, held_out, peers, "held-out misspellings")
        yield _calibration(words, held_out)
        yield _accuracy(plain, held_out, _peers(plain), "held-out misspellings, with no counts")
        yield _calibration(plain, held_out, ", with no counts")
        yield _phrases()
        yield _larger_list(words)
        yield _million_patterns(Path(folder))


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
    words: WordList,
    pairs: Sequence[list[str]],
    peers: dict[str, Corrector],
    what: str,
    lead: int = 2,
) -> Row:
    queries, intended = zip(*pairs, strict=True)

    def percent(answers: Sequence[str | None]) -> float:
        return 100 * sum(a == b for a, b in zip(answers, intended, strict=True)) / len(pairs)

    ours = percent(best_words(words, queries))
    theirs = {name: percent(list(map(correct, queries))) for name, correct in peers.items()}
    listed = ", ".join(f"{name} {value:.1f}%" for name, value in theirs.items())
    target = f"{lead} points above" if lead else "level"
    met = ours >= max(theirs.values()) + lead
    return Row(f"Top-1 on {len(pairs):,} {what}", f"{ours:.1f}%", listed, target, met)


def _calibration(words: WordList, pairs: Sequence[list[str]], note: str = "") -> Row:
    """The gap between the first word's probability and how often it is right, over ten bands."""
    gaps: Counter[int] = Counter()
    for result, (_, word) in zip(align_batch(words, [q for q, _ in pairs]), pairs, strict=True):
        given = result.patterns[result.word]
        gaps[min(int(10 * given), 9)] += given - (result.word == word)
    error = sum(map(abs, gaps.values())) / len(pairs)
    return Row(f"Calibration error on the same{note}", f"{error:.3f}", "", "0.03", error <= 0.03)


def _phrases() -> Row:
    """Utterances of two to four words, with one letter dropped, changed or swapped."""
    lines = (DATA / "text" / "br-text.txt").read_text(encoding="utf-8").splitlines()
    rng = random.Random(0)
    phrases = rng.sample(sorted({each for each in lines if 1 <= each.count(" ") <= 3}), 2000)
    pairs = []
    for phrase in phrases[:200]:
        at = rng.randrange(len(phrase) - 1)
        one, two = phrase[at : at + 2]
        typed = rng.choice([two, two + one, rng.choice("abcdefghijklmnopqrstuvwxyz") + two])
        pairs.append([phrase[:at] + typed + phrase[at + 2 :], phrase])
    entries = WordList(phrases)
    return _accuracy(entries, pairs, _peers(entries), "typos in 2,000 phrases", lead=0)


def _whole_processes(queries: list[str], folder: Path) -> Iterator[Row]:
    batch = folder / "queries.txt"
    ours = SPR, "align", str(WORDS), "--format", "words", "--batch", str(batch)
    symspell, rapidfuzz = (
        (sys.executable, "-c", script, str(WORDS), str(batch)) for script in (SYMSPELL, RAPIDFUZZ)
    )

    def wait(command: Sequence[str], count: int, repeats: int = 2) -> float:
        batch.write_text("\n".join((queries * 30)[:count]), encoding="utf-8")
        return min(whole_process(*command)[0] for _ in range(repeats))

    waits = {}
    for count in 1, 3000, 63_000:
        waits[count] = own, peer = wait(ours, count), wait(symspell, count)
        theirs = {"symspellpy": peer}
        if count <= 3000:
            theirs["rapidfuzz"] = wait(rapidfuzz, count, repeats=2 if count == 1 else 1)
        listed = ", ".join(f"{name} {duration(elapsed)}" for name, elapsed in theirs.items())
        work = f"Correct {count:,} against 63,875 words, whole process"
        yield Row(work, f"{duration(own)} ({min(theirs.values()) / own:.2g}x)", listed)
    own, peer = (
        (many - few) / 60_000 for few, many in zip(waits[3000], waits[63_000], strict=True)
    )
    figures = f"{own * 1e6:.0f} µs ({peer / own:.2g}x)", f"symspellpy {peer * 1e6:.0f} µs"
    yield Row("Each further word of a `--batch`", *figures, "level", own <= peer)


def _calls(words: WordList, queries: list[str], symspell: Corrector) -> Iterator[Row]:
    peer = seconds(lambda: list(map(symspell, queries))) / len(queries)
    for call in best_words, align_batch:
        own = seconds(partial(call, words, queries)) / len(queries)
        figures = f"{own * 1e6:.0f} µs ({peer / own:.2g}x)", f"symspellpy {peer * 1e6:.0f} µs"
        yield Row(f"Each word of `{call.__name__}`, after loading", *figures)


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
