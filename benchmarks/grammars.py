"""Recovering twelve grammars from their sentences, beside a greedy search with the same steps.

Precision is the share of the learnt grammar's sentences that the true one accepts, and recall the
share of fresh true sentences that the learnt one accepts. Solved means that both reach 0.99.
"""

import os
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from statistics import mean, median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.harness import DATA, SPR, Row, duration, whole_process
from sp_reasoner import Corpus, generate, learn_grammar, load_corpus
from sp_reasoner.base.effort import Effort
from sp_reasoner.base.jobs import run_jobs
from sp_reasoner.corpus import Symbols
from sp_reasoner.formats.grammar import grammar_corpus
from sp_reasoner.learning.grammar.climb import Climb
from sp_reasoner.learning.grammar.code import FIRST_TERMINAL, START, Code
from sp_reasoner.learning.grammar.parser import Parser
from sp_reasoner.learning.grammar.result import named
from sp_reasoner.readings.rules import find_rules, name_of

LONGEST = 30
JUDGED = 1000
FOLDER = DATA / "languages"


class Case(NamedTuple):
    name: str
    size: int
    seed: int
    corrupted: bool = False


class Score(NamedTuple):
    precision: float
    recall: float
    seconds: float

    @property
    def solved(self) -> bool:
        return min(self.precision, self.recall) >= 0.99


def _sentences(true: Corpus, case: Case) -> list[Symbols]:
    """A corrupted sentence, one in twenty, has a word replaced, inserted or deleted."""
    sentences = list(generate(true, case.size, seed=case.seed, max_length=LONGEST).sentences)
    random, words = Random(case.seed), sorted({word for each in sentences for word in each})
    for number in range(0, case.size, 20) if case.corrupted else ():
        edited, word = list(sentences[number]), random.choice(words)
        at = random.randrange(len(edited))
        edited[at : at + 1] = random.choice([[word], [word, edited[at]], []])
        sentences[number] = tuple(edited) or (word,)
    return sentences


def _accepted(judge: Corpus, source: Corpus) -> float:
    """The share of one grammar's sentences that another parses."""
    names = {judge.start: START}

    def spelt(symbols: Sequence[str]) -> str:
        return "".join(names.setdefault(each, chr(1 + len(names))) for each in symbols)

    rules = {
        spelt(list(map(name_of, (rule.slot, *rule.parts)))): 1
        for rule in find_rules(judge, range(len(judge.patterns))).rules
    }
    drawn = Counter(map(spelt, generate(source, JUDGED, seed=99, max_length=LONGEST).sentences))
    parser = Parser(drawn, Code(len(names), 1 + len(names)), Effort(1e12))
    return 1 - parser.parse(rules, JUDGED).failed / JUDGED


def _greedy(sentences: Sequence[Symbols]) -> Corpus:
    """List the sentences, and take the best step while one saves bits."""
    words = sorted({word for each in sentences for word in each})
    letter = {word: chr(n) for n, word in enumerate(words, FIRST_TERMINAL)}
    counts = Counter("".join(map(letter.__getitem__, each)) for each in sentences)
    climb = Climb(counts, Code(len(words), FIRST_TERMINAL + len(words)), Effort(1e12))
    _, rules = climb.descend({START + each: n for each, n in counts.items()}, lookahead=0)
    return grammar_corpus([(r.head, r.body, r.count) for r in named(rules, words)], "S")


def _scores(greedy: bool, cases: Sequence[Case]) -> list[Score]:
    (case,) = cases
    true = load_corpus(FOLDER / f"{case.name}.pcfg")
    sentences, start = _sentences(true, case), time.process_time()
    learnt = _greedy(sentences) if greedy else learn_grammar(sentences).corpus
    elapsed = time.process_time() - start
    return [Score(_accepted(true, learnt), _accepted(learnt, true), elapsed)]


def _run(cases: Sequence[Case], greedy: bool = False) -> dict[Case, Score]:
    return dict(zip(cases, run_jobs(_scores, greedy, cases, jobs=os.cpu_count()), strict=True))


def _summary(scores: dict[Case, Score]) -> str:
    precision, recall, seconds = zip(*scores.values(), strict=True)
    return (
        f"{sum(each.solved for each in scores.values())} of {len(scores)} solved; "
        f"precision {mean(precision):.3f}, recall {mean(recall):.3f}; "
        f"CPU median {duration(median(seconds))}, worst {duration(max(seconds))}"
    )


def run() -> Iterator[Row]:
    names = sorted(p.stem for p in FOLDER.glob("*.pcfg") if not p.stem.startswith("letters"))
    learn_grammar("orders")  # compiles the loops, if this is their first use
    for size, share in (200, 0.7), (2000, 0.8):
        scores = _run([Case(name, size, seed) for name in names for seed in range(3)])
        missed = ", ".join(sorted({case.name for case in scores if not scores[case].solved}))
        ours = _summary(scores) + f"; missed: {missed}" * bool(missed)
        peer = ""
        if size == 200:  # once, to keep the run short
            peer = "greedy: " + _summary(_run([Case(name, size, 0) for name in names], greedy=True))
        in_time = max(each.seconds for each in scores.values()) <= 60
        met = in_time and mean(each.solved for each in scores.values()) >= share
        work = f"{len(names)} grammars, 3 samples of {size:,} sentences"
        yield Row(work, ours, peer, f"{share:.0%} solved, each in 60 s", met)
    scores = _run([Case(name, 200, 0, corrupted=True) for name in names])
    yield Row(f"{len(names)} grammars, 200 sentences of which 5% are corrupted", _summary(scores))
    with TemporaryDirectory() as folder:
        path = Path(folder, "sentences.txt")
        generate(FOLDER / "english.pcfg", 2000, max_length=LONGEST).save(path)
        elapsed, peak = whole_process(SPR, "learn", "grammar", str(path))
    ours = f"{duration(elapsed)}, {peak:.2f} GB"
    yield Row("english, 2,000 sentences: whole process", ours, "", "60 s", elapsed <= 60)
