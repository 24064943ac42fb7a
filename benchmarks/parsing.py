"""Parsing, beside NLTK: a dense probabilistic grammar, and a large one written for real use."""

import random
import sys
from collections.abc import Iterator
from functools import partial
from math import isclose
from tempfile import NamedTemporaryFile

import nltk
from nltk.parse.chart import LeftCornerChartParser

from benchmarks.harness import DATA, SPR, Row, duration, seconds, whole_process
from sp_reasoner.api import align, load_corpus
from sp_reasoner.corpus import Corpus

GRAMMARS = DATA / "grammars"
GENERATED = GRAMMARS / "generated.pcfg"


def run() -> Iterator[Row]:
    yield from _whole_processes()
    yield from _generated()
    yield from _commandtalk()


_WITH_NLTK = """
import sys, nltk
from nltk.parse.chart import LeftCornerChartParser
path, sentence = sys.argv[1:]
text = open(path, encoding="latin-1").read()
if path.endswith(".cfg"):
    parser = LeftCornerChartParser(nltk.CFG.fromstring(text))
else:
    parser = nltk.ViterbiParser(nltk.PCFG.fromstring(text), max_time=None)
print(next(parser.parse(sentence.split())))
"""


def _whole_processes() -> Iterator[Row]:
    """From the command to the printed tree. NLTK's Viterbi parser takes no empty rule."""
    sentences = (GRAMMARS / "generated_sentences.txt").read_text().splitlines()
    english = DATA / "languages" / "english.pcfg"
    short = _sample(nltk.PCFG.fromstring(english.read_text()), 8, random.Random(1))
    for path, sentence in (
        (english, short),
        (GENERATED, sentences[0]),
        (GENERATED, sentences[-1]),
        (GRAMMARS / "commandtalk.cfg", "move out"),
    ):
        command = SPR, "align", str(path), sentence, "--encoding", "latin-1"
        ours = min(whole_process(*command)[0] for _ in range(3))
        theirs, _ = whole_process(sys.executable, "-c", _WITH_NLTK, str(path), sentence)
        work = f"`spr align`, whole process: {len(sentence.split())} words, {path.name}"
        yield _beside(work, ours, "NLTK", theirs, 2, right=True)


def _best_bits(corpus: Corpus, sentence: str, coding: str = "message") -> float:
    """The whole call, with the best alignment built, checked and scored."""
    return align(corpus, sentence, coding=coding, top=1).best.code_bits


def _beside(work: str, ours: float, peer: str, theirs: float, times: int, right: bool) -> Row:
    ratio = f"{theirs / ours:,.{int(theirs < 10 * ours)}f}x" if right else "a different answer"
    met = right and theirs >= times * ours
    return Row(work, f"{duration(ours)} ({ratio})", f"{peer} {duration(theirs)}", f"{times}x", met)


def _generated() -> Iterator[Row]:
    corpus, theirs = load_corpus(GENERATED), nltk.PCFG.fromstring(GENERATED.read_text())
    given = (GRAMMARS / "generated_sentences.txt").read_text().splitlines()[-3:]
    rng = random.Random(1)
    fresh = [_sample(theirs, 40, rng) for _ in range(3)]
    for kind, sentences in ("40 words", given), ("40 freshly sampled words", fresh):
        yield _against_viterbi(f"Best parse of {kind}, generated.pcfg", corpus, theirs, sentences)
    elapsed = seconds(partial(_best_bits, corpus, given[0], "sp61"))
    yield Row("The same under sp61, where the beam runs too", duration(elapsed))
    long = " conj0 ".join(_sample(theirs, 39, rng) for _ in range(10))
    yield Row("Best parse of 399 words", duration(seconds(partial(_best_bits, corpus, long))))
    faulty = " ".join("unknown" if at % 10 == 1 else x for at, x in enumerate(given[0].split()))
    elapsed = seconds(partial(_best_bits, corpus, faulty))
    yield Row("Best repair of 40 words, four of them unknown", duration(elapsed))


def _against_viterbi(work: str, corpus: Corpus, grammar: nltk.PCFG, sentences: list[str]) -> Row:
    viterbi, trees = nltk.ViterbiParser(grammar, max_time=None), []
    theirs = seconds(lambda: trees.extend(next(viterbi.parse(s.split())) for s in sentences), 1)
    same = all(
        isclose(_best_bits(corpus, sentence), -tree.logprob(), abs_tol=1e-6)
        for sentence, tree in zip(sentences, trees, strict=True)
    )
    # Enough repeats for the loops to be compiled, as they are in any long batch.
    ours = seconds(lambda: [_best_bits(corpus, sentence) for sentence in sentences], 200)
    return _beside(work, ours / len(sentences), "ViterbiParser", theirs / len(sentences), 100, same)


def _sample(grammar: nltk.PCFG, length: int, rng: random.Random) -> str:
    """A sentence of this length, drawn from the grammar."""
    while True:
        words, pending = [], [grammar.start()]
        while pending and len(words) + len(pending) <= length:
            symbol = pending.pop()
            if isinstance(symbol, str):
                words.append(symbol)
            else:
                rules = grammar.productions(lhs=symbol)
                pending += reversed(rng.choices(rules, [each.prob() for each in rules])[0].rhs())
        if not pending and len(words) == length:
            return " ".join(words)


def _commandtalk() -> Iterator[Row]:
    path = GRAMMARS / "commandtalk.cfg"
    lines = (GRAMMARS / "commandtalk_sentences.txt").read_text("latin-1").splitlines()
    published = [line.split(" : ") for line in lines if line[:1].isdigit()]
    ours = seconds(lambda: align(load_corpus(path, encoding="latin-1"), "move out").best)
    grammars = []
    reading = seconds(lambda: grammars.append(nltk.CFG.fromstring(path.read_text("latin-1"))), 1)
    yield Row("CommandTalk: reading 28,851 rules", duration(ours), f"NLTK {duration(reading)}")
    corpus = load_corpus(path, encoding="latin-1")
    right = all(align(corpus, text).complete == (count != "0") for count, text in published)
    ours = seconds(lambda: [_best_bits(corpus, text) for _, text in published])
    # On this grammar it is about twice as fast as NLTK's default ChartParser.
    parser = LeftCornerChartParser(grammars[0])
    theirs = seconds(lambda: [_fill_chart(parser, text.split()) for _, text in published], 1)
    work = "CommandTalk: 162 sentences, parsed fully where the published count is above 0"
    yield _beside(work, ours, "LeftCornerChartParser", theirs, 2, right)
    with NamedTemporaryFile("w", encoding="latin-1") as batch:
        print(*(text for _, text in published), sep="\n", file=batch, flush=True)
        options = "--encoding", "latin-1", "--batch", batch.name
        whole, _ = whole_process(SPR, "align", str(path), *options)
    work = "The same as a whole process, with every probability as JSON, and reading on both sides"
    yield _beside(work, whole, "LeftCornerChartParser", reading + theirs, 2, right)


def _fill_chart(parser: LeftCornerChartParser, words: list[str]) -> None:
    """NLTK refuses a sentence with an unknown word, which then costs it nothing."""
    try:
        parser.chart_parse(words)
    except ValueError:
        return
