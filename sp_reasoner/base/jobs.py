"""Run one model over many items: in this process, on several cores, or on any executor."""

import os
import signal
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from functools import partial
from typing import Any, TypeAlias, TypeVar

from sp_reasoner.base.errors import TooLarge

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
    with _one_thread():
        for outcomes in answered:
            yield from outcomes
            done += len(outcomes)
            if progress:
                progress(done, len(items))


def _one_thread() -> Any:
    """Threaded linear algebra would compete with other workers, and it rounds differently."""
    from threadpoolctl import threadpool_limits

    return threadpool_limits(1)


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
    with _one_thread():
        return [task(chunk) for chunk in share]


def _on_cores(
    task: Callable[[Item], Outcome], chunks: list[Item], workers: int
) -> Iterator[Outcome]:
    """Leaving a `Pool` ends its workers at once, which Ctrl-C and a closed pipe need."""
    import multiprocessing  # slow to import, and most runs are serial

    others = set(multiprocessing.active_children())
    with multiprocessing.Pool(workers, _start_worker, (task,)) as pool:
        started = set(multiprocessing.active_children()) - others
        answers = pool.imap(_answer_chunk, chunks)
        # A pool waits for ever for the chunk of a worker that was killed.
        while sum(each.is_alive() for each in started) >= workers:
            try:
                yield answers.next(timeout=1)
            except multiprocessing.TimeoutError:
                continue
            except StopIteration:
                return
    raise TooLarge("a worker process was stopped, perhaps for want of memory", "use fewer --jobs")


_worker_task: Callable[[Any], Any]


def _start_worker(task: Callable[[Any], Any]) -> None:
    global _worker_task
    _worker_task = task
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    _one_thread()


def _answer_chunk(chunk: Any) -> Any:
    return _worker_task(chunk)
