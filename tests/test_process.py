"""The command as a real process: what it loads, signals, pipes, completion, and a cluster."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import pci_bridge
import sp_reasoner

SPR = str(Path(sys.executable).with_name("spr"))


def start(*arguments):
    return subprocess.Popen(
        [SPR, *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )


@pytest.fixture
def long_batch(tmp_path):
    (tmp_path / "batch.txt").write_text("smoke\n" * 200_000)
    return "align", "smoke", "--batch", tmp_path / "batch.txt"


@pytest.mark.parametrize("jobs", [1, 2])
def test_ctrl_c_ends_cleanly(long_batch, jobs):
    with start(*long_batch, "--jobs", jobs) as process:
        process.stdout.readline()
        os.killpg(process.pid, signal.SIGINT)
        _, errors = process.communicate(timeout=60)
    assert (process.returncode, errors) == (130, "")


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_closed_pipe_ends_cleanly(long_batch, jobs):
    with start(*long_batch, "--jobs", jobs) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait(timeout=60)) == ("", 141)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_a_message():
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([SPR, "examples"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr.count("\n"), "disk is full" in done.stderr) == (2, 1, True)


@pytest.mark.parametrize(
    ("arguments", "unloaded"),
    [
        ("align smoke smoke", "numpy"),
        ("align spelling cmpuxtar", "numba"),
        ("maxent misanthrope", "numba scipy"),
        ("compare", "numba scipy matplotlib jinja2"),
    ],
)
def test_small_jobs_leave_slow_libraries_unloaded(arguments, unloaded):
    command = [sys.executable, "-X", "importtime", SPR, *arguments.split()]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "typer" in loaded
    assert loaded.isdisjoint(unloaded.split())


@pytest.mark.parametrize(
    ("typed", "offered"), [("spr rep", "reproduce"), ("spr maxent --sem", "--semantics")]
)
def test_shell_completion(typed, offered):
    words = {"COMP_WORDS": typed, "COMP_CWORD": str(typed.count(" "))}
    environment = os.environ | words | {"_SPR_COMPLETE": "complete_bash"}
    assert subprocess.check_output([SPR], env=environment, text=True).split() == [offered]


def test_an_sp71_file_with_its_own_new_can_come_through_a_pipe():
    command = [SPR, "align", "/dev/stdin", "--json"]
    printed = subprocess.check_output(command, input="[ [ (j o) ] [ (N j o #N) ] ]", text=True)
    assert json.loads(printed)["alignments"][0]["projection"] == ["N", "j", "o", "#N"]


def test_a_terminal_that_lacks_a_character_is_no_error():
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert b"Wolff 1999" in subprocess.check_output([SPR, "examples"], env=environment)


def test_a_dask_cluster_gives_the_serial_results():
    from dask.distributed import Client, LocalCluster

    def run(**where):
        batch = sp_reasoner.align_batch("smoke", ["smoke", "rain", "", "fire"], **where)
        swept = pci_bridge.sweep("smoke", "fog", [1, 2, 3], **where)
        folds = pci_bridge.evaluate("tic-tac-toe", "x-wins", folds=3, **where).to_json()["methods"]
        accuracy = {method: scores["accuracy"] for method, scores in folds.items()}
        return [each.to_json() for each in batch], swept.to_json(), accuracy

    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **options) as cluster, Client(cluster) as client:
        assert run(executor=client.get_executor(), jobs=2) == run()
