"""Run one model over many items: in this process, on several cores, or on any executor."""

import os
import signal
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from functools import partial
from typing import Any, TypeAlias, TypeVar

Model = TypeVar("Model")
Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

Progress: TypeAlias = Callable[[int, int], None]
"""Called with the number of items done, and the number in all."""


def run_jobs(
    work: Callable[[Model, Sequence[Item]], Sequence[Outcome]],
    model: Model,
    items: Sequence[Item],
    *,
    chunk: int = 1,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Iterator[Outcome]:
    """One outcome for each item, in order. Each worker is sent the model once.

    `work` is a module-level function that answers a run of items, about `chunk` at a time.
    `jobs` is the number of workers: by default one, or with an `executor` one for each core.
    """
    task = partial(work, model)
    chunks = [items[start : start + chunk] for start in range(0, len(items), chunk)]
    answered: Iterable[Sequence[Outcome]]
    if executor is not None:
        answered = _on_executor(task, chunks, executor, jobs or os.cpu_count() or 1)
    elif jobs is not None and min(jobs, len(chunks)) > 1:
        answered = _on_cores(task, chunks, min(jobs, len(chunks)))
    else:
        answered = map(task, chunks)
    done = 0
    for outcomes in answered:
        yield from outcomes
        done += len(outcomes)
        if progress:
            progress(done, len(items))


def _on_executor(
    task: Callable[[Item], Outcome], chunks: list[Item], executor: Executor, workers: int
) -> Iterator[Outcome]:
    """A general executor cannot keep a model, so deal each worker its whole share at once."""
    shares = [
        executor.submit(_answer_share, task, chunks[worker::workers])
        for worker in range(min(workers, len(chunks)))
    ]
    for index in range(len(chunks)):
        yield shares[index % workers].result()[index // workers]


def _answer_share(task: Callable[[Item], Outcome], share: list[Item]) -> list[Outcome]:
    return [task(chunk) for chunk in share]


def _on_cores(
    task: Callable[[Item], Outcome], chunks: list[Item], workers: int
) -> Iterator[Outcome]:
    """Leaving the pool ends its workers at once, which is what Ctrl-C and a closed pipe need."""
    from multiprocessing import Pool  # slow to import, and most runs are serial

    with Pool(workers, _start_worker, (task,)) as pool:
        yield from pool.imap(_answer_chunk, chunks)


_worker_task: Callable[[Any], Any]


def _start_worker(task: Callable[[Any], Any]) -> None:
    global _worker_task
    _worker_task = task
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C


def _answer_chunk(chunk: Any) -> Any:
    return _worker_task(chunk)
