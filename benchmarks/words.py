"""Finding the words of seven corpora with their spaces removed, beside two other segmenters."""

import io
import time
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from benchmarks.harness import DATA, SPR, Row, duration, whole_process
from sp_reasoner import learn_words

Divided = Sequence[Sequence[str]]

LEAST_F = {
    "br-phono": 80,
    "br-text": 73.1,
    "eng": 63.6,
    "mboshi": 52.7,
    "zho": 61.5,
    "ces": 40.1,
    "mon": 35.7,
}
PIECES = ("unigram", 1000), ("unigram", 4000), ("unigram", 8000), ("bpe", 2000), ("bpe", 8000)
LARGE = 800_000


def token_f(found: Divided, right: Divided) -> float:
    """The harmonic mean of precision and recall, in percent. A word needs both its ends right."""

    def spans(lines: Divided) -> set[tuple[int, int]]:
        sizes = list(map(len, chain.from_iterable(lines)))
        return set(zip(accumulate(sizes), sizes, strict=True))

    assert list(map("".join, found)) == list(map("".join, right))
    ours, theirs = spans(found), spans(right)
    return 200 * len(ours & theirs) / (len(ours) + len(theirs))


def sentencepiece(right: Divided) -> str:
    """Its best setting, which is chosen with the right answer in hand."""
    from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

    lines, runs = list(map("".join, right)), []
    letters = len(set("".join(lines)))
    for kind, size in PIECES:
        start, model = time.perf_counter(), io.BytesIO()
        SentencePieceTrainer.train(
            sentence_iterator=iter(lines),
            model_writer=model,
            model_type=kind,
            vocab_size=size + letters,
            hard_vocab_limit=False,
            character_coverage=1.0,
            add_dummy_prefix=False,
            normalization_rule_name="identity",
            split_by_unicode_script=False,
            split_by_number=False,
            num_threads=1,
            minloglevel=2,
        )
        found = SentencePieceProcessor(model_proto=model.getvalue()).encode(lines, out_type=str)
        runs.append((token_f(found, right), time.perf_counter() - start))
    score, elapsed = max(runs)
    return f"sentencepiece, best of {len(PIECES)} settings: {score:.1f} in {duration(elapsed)}"


def morfessor(right: Divided) -> str:
    """On the distinct lines, from random splits, which suits it best. It is too slow for all."""
    import random

    from morfessor import BaselineModel, utils

    utils.show_progress_bar = False
    random.seed(0)
    lines, start, model = list(map("".join, right)), time.perf_counter(), BaselineModel()
    model.load_data([(1, line) for line in dict.fromkeys(lines)], init_rand_split=0.5)
    model.train_batch()
    score = token_f(list(map(model.segment, lines)), right)
    return f"Morfessor: {score:.1f} in {duration(time.perf_counter() - start)}"


def _command(lines: Divided) -> tuple[float, float]:
    with TemporaryDirectory() as folder:
        path = Path(folder, "text.txt")
        path.write_text("".join("".join(line) + "\n" for line in lines), encoding="utf-8")
        return whole_process(SPR, "learn", "words", str(path), "--json")


def run() -> Iterator[Row]:
    texts = {name: (DATA / "text" / f"{name}.txt").read_text(encoding="utf-8") for name in LEAST_F}
    corpora = {name: list(map(str.split, text.splitlines())) for name, text in texts.items()}
    learn_words(map("".join, corpora["zho"]))  # compiles the loops, if this is their first use
    for name, right in corpora.items():
        start = time.perf_counter()
        found = learn_words(map("".join, right)).lines
        elapsed, score = time.perf_counter() - start, token_f(found, right)
        ours = f"{score:.1f} in {duration(elapsed)}; whole process {duration(_command(right)[0])}"
        least = LEAST_F[name]
        yield Row(f"{name}: token F", ours, sentencepiece(right), f"{least}", score >= least)
    right = corpora["br-phono"]
    elapsed, _ = _command(right)
    yield Row("br-phono: whole process", duration(elapsed), morfessor(right), "10 s", elapsed <= 10)
    lines = list(chain.from_iterable(corpora.values()))
    Random(0).shuffle(lines)
    sizes = accumulate(len("".join(line)) for line in lines)
    elapsed, peak = _command([line for line, n in zip(lines, sizes, strict=True) if n <= LARGE])
    work, ours = (
        f"{LARGE:,} letters of all seven: whole process",
        f"{duration(elapsed)}, {peak:.2f} GB",
    )
    yield Row(work, ours, "", "90 s, 2 GB", elapsed <= 90 and peak <= 2)
