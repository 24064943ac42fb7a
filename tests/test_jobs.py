import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

from sp_reasoner.base.errors import InputError, Place, TooLarge
from sp_reasoner.base.jobs import run_jobs


class Offset:
    """A model that counts how often it is pickled."""

    sent = 0

    def __reduce__(self):
        Offset.sent += 1
        return Offset, ()


def add(model, items):
    return [model + item for item in items]


def process_ids(model, items):
    return [os.getpid() for _ in items]


def die(model, items):
    os._exit(1)


def refuse(model, items):
    raise InputError("bad", "mend it", Place("a.sp", 2, 3))


@pytest.mark.parametrize("count", [0, 1, 2, 23])
@pytest.mark.parametrize("jobs", [None, 3])
def test_outcomes_come_in_order(count, jobs):
    expected = list(range(100, 100 + count))
    assert list(run_jobs(add, 100, range(count), chunk=4, jobs=jobs)) == expected
    with ThreadPoolExecutor(2) as executor:
        outcomes = run_jobs(add, 100, range(count), chunk=4, jobs=jobs, executor=executor)
        assert list(outcomes) == expected


def test_jobs_run_in_other_processes():
    assert os.getpid() not in set(run_jobs(process_ids, None, range(8), jobs=2))


def test_an_executor_is_sent_the_model_once_for_each_worker():
    Offset.sent = 0
    with ProcessPoolExecutor(2) as executor:
        outcomes = list(run_jobs(process_ids, Offset(), range(50), jobs=2, executor=executor))
    assert (len(outcomes), Offset.sent) == (50, 2)


def test_progress_counts_items():
    seen = []
    list(run_jobs(add, 0, range(5), chunk=2, progress=lambda *step: seen.append(step)))
    assert seen == [(2, 5), (4, 5), (5, 5)]


def test_an_error_in_a_worker_keeps_its_place():
    with pytest.raises(InputError, match=r"a\.sp:2:3: bad; mend it"):
        list(run_jobs(refuse, None, range(4), jobs=2))


def test_a_worker_that_dies_is_an_error_and_no_hang():
    with pytest.raises(TooLarge, match="fewer --jobs"):
        list(run_jobs(die, None, range(4), jobs=2))


def test_a_script_needs_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import multiprocessing; multiprocessing.set_start_method('spawn')\n"
        "from sp_reasoner.base.jobs import run_jobs\n"
        "def add(model, items): return [model + item for item in items]\n"
        "print(list(run_jobs(add, 10, range(3), jobs=2)))"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=60)
    assert (done.stdout, done.stderr) == ("[10, 11, 12]\n", "")
