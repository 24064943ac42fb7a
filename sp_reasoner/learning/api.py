"""Learn words or a grammar from raw sequences, and draw sentences from a grammar."""

import os
from collections import Counter
from itertools import pairwise
from random import Random
from typing import TYPE_CHECKING

from sp_reasoner.base.errors import InputError, Place, TooLarge
from sp_reasoner.base.files import Source, locate, read_text
from sp_reasoner.base.jobs import Progress
from sp_reasoner.base.limits import MAX_NEW_SYMBOLS, MEMORY_GB, require_memory
from sp_reasoner.corpus import Corpus
from sp_reasoner.formats.loading import load_corpus
from sp_reasoner.learning.sampling import MAX_LENGTH, Sentences, sample
from sp_reasoner.learning.sequences import Lines, Sequences, as_sequences, parse_sequences
from sp_reasoner.learning.words.result import SHOWN, LearntWords
from sp_reasoner.wordlist import Unit

if TYPE_CHECKING:
    from sp_reasoner.learning.grammar.result import LearntGrammar

LONGEST_SENTENCE = 200
MOST_TERMINALS = 20_000
MOST_DISTINCT_SYMBOLS = 200_000
MOST_SYMBOLS = 2_000_000
MOST_SENTENCES = 1_000_000


def learn_words(
    text: Source | Lines,
    *,
    symbols: Unit | None = None,
    seed: int = 0,
    show: int = SHOWN,
    jobs: int = 1,
    encoding: str = "utf-8",
    memory_gb: float = MEMORY_GB,
    progress: Progress | None = None,
) -> LearntWords:
    """Find the recurring chunks in a file, a bundled example or a list of lines.

    >>> learn_words(["thecatsat", "thedogsat", "thecatran", "thedogran"] * 3).lines[0]
    ['the', 'cat', 'sat']
    """
    import numpy as np

    from sp_reasoner.learning.words.search import BYTES_A_SYMBOL, EXPONENTS, search

    data = _read(text, symbols, encoding, seed)
    work, hint = f"learning from {data.size:,} symbols", "use a part, fewer --jobs or more --memory"
    busy = min(max(jobs, 1), len(EXPONENTS))
    require_memory(BYTES_A_SYMBOL * (data.size + len(data.lines)) * busy, memory_gb, work, hint)
    number = {symbol: n for n, symbol in enumerate(["", *data.alphabet])}
    stream = [symbol for line in data.lines for symbol in (*line, "")]
    found = search(np.fromiter(map(number.get, stream), np.int32), seed, jobs, progress)
    join = ("" if data.unit == "letters" else " ").join
    lines: list[list[str]] = [[]]
    for start, stop in pairwise([0, *(np.flatnonzero(found.division) + 1).tolist()]):
        if stream[start]:
            lines[-1].append(join(stream[start:stop]))
        else:
            lines.append([])
    return LearntWords(data, found.trail, found.stopped_early, lines[:-1], show)


def learn_grammar(
    sentences: Source | Lines,
    *,
    symbols: Unit | None = None,
    seed: int = 0,
    jobs: int = 1,
    encoding: str = "utf-8",
    progress: Progress | None = None,
) -> "LearntGrammar":
    """Find classes, phrases and recursion in a file, a bundled example or a list of sentences.

    >>> print(learn_grammar(["a b", "a a b b", "a a a b b b", "a a a a b b b b"]).to_pcfg(), end="")
    S -> 'a' S 'b' [0.6]
    S -> 'a' 'b' [0.4]
    """
    from sp_reasoner.learning.grammar.code import FIRST_TERMINAL
    from sp_reasoner.learning.grammar.result import LearntGrammar, named
    from sp_reasoner.learning.grammar.search import search

    data = _read(sentences, symbols, encoding, seed)
    _require_small(data)
    letter = {word: chr(n) for n, word in enumerate(data.alphabet, FIRST_TERMINAL)}
    counts = Counter("".join([letter[word] for word in line]) for line in data.lines)
    found = search(counts, len(letter), seed, jobs, progress)
    return LearntGrammar(data, found.trail, found.stopped_early, named(found.rules, data.alphabet))


def generate(
    grammar: Source | Corpus,
    count: int = 10,
    *,
    seed: int = 0,
    max_length: int = MAX_LENGTH,
    encoding: str = "utf-8",
) -> Sentences:
    """Draw sentences from a grammar file, from patterns that nest, or from a learnt `corpus`.

    >>> len(generate("telescope", 3).sentences)
    3
    """
    if count < 1 or max_length < 1:
        raise InputError("the count and the greatest length must be positive", "give 1 or more")
    if count > MOST_SENTENCES or max_length > MAX_NEW_SYMBOLS:
        limits = f"{MOST_SENTENCES:,} sentences, of {MAX_NEW_SYMBOLS:,} words"
        raise TooLarge(f"the limit is {limits}", "ask for fewer, or for shorter ones")
    old = grammar if isinstance(grammar, Corpus) else load_corpus(grammar, encoding=encoding)
    if not isinstance(old, Corpus):
        raise InputError("a word list is not a grammar", "save the words as .sp")
    return sample(old, count, Random(seed), max_length)


def _read(source: Source | Lines, unit: Unit | None, encoding: str, seed: int) -> Sequences:
    if seed < 0:
        raise InputError(f"the seed {seed} is negative", "give 0 or more")
    if isinstance(source, str | os.PathLike):
        return parse_sequences(read_text(locate(source, "sequences"), encoding), unit)
    return as_sequences(source, unit)


def _require_small(data: Sequences) -> None:
    for number, line in zip(data.numbers, data.lines, strict=True):
        if len(line) > LONGEST_SENTENCE:
            problem = (
                f"a sentence has {len(line):,} {data.unit}, and the limit is {LONGEST_SENTENCE}"
            )
            raise TooLarge(problem, "put one sentence on each line", Place(data.source, number))
    for what, size, limit in (
        (data.unit, data.size, MOST_SYMBOLS),
        (
            f"{data.unit} in distinct sentences",
            sum(map(len, set(map(tuple, data.lines)))),
            MOST_DISTINCT_SYMBOLS,
        ),
        (f"distinct {data.unit}", len(data.alphabet), MOST_TERMINALS),
    ):
        if size > limit:
            problem = f"too large: there are {size:,} {what}, and the limit is {limit:,}"
            raise TooLarge(problem, "learn from a sample of the sentences")
