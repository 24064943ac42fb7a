"""Align one New, or many, with Old."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from os import PathLike
from typing import TypeAlias, TypeVar, Unpack

from sp_reasoner.base.errors import InputError, ReasonerError, did_you_mean
from sp_reasoner.base.files import Source
from sp_reasoner.base.jobs import Progress, run_jobs
from sp_reasoner.corpus import Corpus, PlainPatterns
from sp_reasoner.formats.loading import Old, load_corpus
from sp_reasoner.results.alignments import Alignments, Failure
from sp_reasoner.task import Options as Options
from sp_reasoner.task import Piece, Task, reading_of
from sp_reasoner.wordlist import WordList

AnyOld: TypeAlias = Old | Source | PlainPatterns
"""A model, a path, the name of a bundled example, or patterns as plain values."""
_Item = TypeVar("_Item")


def align(corpus: AnyOld, *new: Piece, **options: Unpack[Options]) -> Alignments:
    """Align New with Old. Several pieces of New match in any order.

    >>> round(align("smoke", "smoke").symbols["fire"], 5)
    0.89286
    >>> align({"fog smoke": 1, "fire smoke": 3}, "smoke").best.projection
    ('fire', 'smoke')
    """
    task = _task(corpus, options)
    [outcome] = task.search([new])
    if isinstance(outcome, ReasonerError):
        raise outcome
    return task.result(*outcome)


def align_batch(
    corpus: AnyOld,
    news: Iterable[Piece],
    *,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> list[Alignments | Failure]:
    """One result for each New, in order. A bad New gives a `Failure`, and the rest go on.

    >>> [each.to_json().get("error") for each in align_batch("smoke", ["rain", ""])]
    [None, 'New is empty; give at least one symbol']
    """
    task, items = _task(corpus, options), _listed(news)
    work, chunk = type(task).search_each, task.chunk(len(items))
    outcomes = run_jobs(
        work, task, items, chunk=chunk, jobs=jobs, executor=executor, progress=progress
    )
    return [task.report(item, outcome) for item, outcome in zip(items, outcomes, strict=True)]


def align_batch_json(
    corpus: AnyOld,
    lines: Iterable[str],
    *,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Iterator[str]:
    """`align_batch` for the lines of a file, as a stream of JSON lines that the workers write.

    Every line has a record. That of a blank or bad one is an error, with its `line` number.
    """
    task, items = _task(corpus, options), list(enumerate(_listed(lines), 1))
    work, chunk = type(task).records, task.chunk(len(items))
    return run_jobs(work, task, items, chunk=chunk, jobs=jobs, executor=executor, progress=progress)


def best_words(words: WordList | Source, queries: Iterable[str]) -> list[str | None]:
    """The word that `align` ranks first for each query: quicker, as it gives no probabilities.

    >>> best_words("spelling", ["cmpuxtar", "rivre", "42"])
    ['computer', 'river', None]
    """
    from sp_reasoner.search.words.retrieval import best_of_each  # this loads NumPy

    old = words if isinstance(words, WordList) else load_corpus(words, format="words")
    assert isinstance(old, WordList)
    return list(run_jobs(best_of_each, old, _listed(queries), chunk=10_000))


def _task(corpus: AnyOld, options: Options) -> Task:
    for name in options.keys() - Options.__annotations__.keys():
        hint = did_you_mean(name, Options.__annotations__, "see sp_reasoner.api.Options")
        raise TypeError(f"unknown option {name!r}; {hint}")
    old = _as_old(corpus, options)
    if (reading := reading_of(old, options)) != "noisy copy":
        return Task.of(old, options, reading)
    from sp_reasoner.word_task import WordTask  # this loads NumPy

    return WordTask.of(old, options, reading)


def _as_old(corpus: AnyOld, options: Options) -> Old:
    if isinstance(corpus, str | PathLike):
        encoding = options.get("encoding", "utf-8")
        return load_corpus(corpus, format=options.get("format"), encoding=encoding)
    return corpus if isinstance(corpus, Old) else Corpus(corpus)


def _listed(news: Iterable[_Item]) -> list[_Item]:
    if isinstance(news, str):
        raise InputError("a batch takes a list of New, not one string", "split it into lines")
    return list(news)
