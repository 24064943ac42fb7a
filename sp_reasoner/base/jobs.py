"""Run one model over many items: in this process, on several cores, or on any executor."""

import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from functools import partial
from threading import Thread
from typing import Any, TypeAlias, TypeVar

from sp_reasoner.base.errors import TooLarge

Model = TypeVar("Model")
Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

Progress: TypeAlias = Callable[[int, int], None]
"""Called with the number of items done, and the number in all."""

_SERIAL = {f"{each}_NUM_THREADS": "1" for each in ("OMP", "OPENBLAS", "MKL")}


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
    """Fresh processes, which never run the caller's script, and which end when this does."""
    from multiprocessing import Pipe

    from loky import ProcessPoolExecutor  # slow to import, and most runs are serial
    from loky.process_executor import TerminatedWorkerError

    watched, held = Pipe(duplex=False)
    pool = ProcessPoolExecutor(
        workers, initializer=_start_worker, initargs=(task, watched), env=_SERIAL
    )
    try:
        with _ctrl_c_held():
            answers = deque(pool.submit(_answer_chunk, chunk) for chunk in chunks)
        while answers:
            yield answers.popleft().result()
    except (TerminatedWorkerError, BrokenPipeError):
        problem = "a worker process was stopped, perhaps for want of memory"
        raise TooLarge(problem, "use fewer --jobs") from None
    finally:
        pool.shutdown(kill_workers=True)
        watched.close()
        held.close()


@contextmanager
def _ctrl_c_held() -> Iterator[None]:
    """Processes that start here inherit the hold, so Ctrl-C cannot break into their imports."""
    if sys.platform == "win32":
        yield
        return
    from multiprocessing import resource_tracker

    resource_tracker.ensure_running()  # starting it lifts any hold
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


_worker_task: Callable[[Any], Any]


def _start_worker(task: Callable[[Any], Any], parent: Any) -> None:
    global _worker_task
    _worker_task = task
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: Any) -> None:
    """Nothing is sent on this pipe. It closes if the parent is killed, which loky never sees."""
    try:
        parent.recv()
    finally:
        os._exit(1)


def _answer_chunk(chunk: Any) -> Any:
    return _worker_task(chunk)
