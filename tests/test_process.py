"""The command as a real process: what it loads, signals, pipes, completion, and a cluster."""

import json
import os
import select
import signal
import subprocess
import sys
import tomllib
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import pytest
from typer.core import TyperGroup

import pci_bridge
import sp_reasoner
from pci_bridge.cli import progress
from pci_bridge.cli.output import progress_bar

SPR = sys.executable, "-m", "pci_bridge"


def start(*arguments, env=None):
    return subprocess.Popen(
        [*SPR, *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=env,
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


def test_workers_end_when_the_command_is_killed(long_batch):
    with start(*long_batch, "--jobs", 2) as process:
        process.stdout.readline()
        process.kill()
        process.communicate(timeout=60)  # they hold its output open for as long as they live
    assert process.returncode == -signal.SIGKILL


def test_ctrl_c_during_start_up_is_quiet(tmp_path):
    (tmp_path / "typer.py").write_text("import signal; signal.raise_signal(signal.SIGINT)")
    path = os.pathsep.join([str(tmp_path), *sys.path])
    with start("examples", env=os.environ | {"PYTHONPATH": path}) as process:
        assert (process.communicate(timeout=60), process.returncode) == (("", ""), 130)


@pytest.mark.parametrize("arguments", ["examples", "--help"])
@pytest.mark.parametrize(
    ("redirection", "exit_code", "lines"), [(">&-", 2, 1), ("1</dev/null", 2, 1), ("2>&-", 0, 0)]
)
def test_closed_streams_give_no_traceback(arguments, redirection, exit_code, lines):
    command = ["sh", "-c", f'exec "$@" {redirection}', "sh", *SPR, arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (exit_code, lines)


def test_the_version_and_the_short_help(spr):
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
    assert spr("--version").stdout == f"spr {project['version']}\n"
    for command in [], ["align"]:
        assert spr(*command, "-h").stdout == spr(*command, "--help").stdout != ""


def test_arguments_are_not_expanded_on_windows(monkeypatch, spr):
    asked = {}
    monkeypatch.setattr(TyperGroup, "main", lambda self, **options: asked.update(options))
    spr("maxent", "birds", "-q", "~bird")
    assert asked["windows_expand_args"] is False


def test_a_long_run_shows_a_spinner_and_then_a_bar_that_give_way_to_output(monkeypatch):
    monkeypatch.setattr(progress, "DELAY_SECONDS", 0)
    monkeypatch.setenv("TERM", "xterm")
    ours, theirs = os.openpty()

    def read_until(wanted, seen=b""):
        while wanted.encode() not in seen:
            assert select.select([ours], [], [], 30)[0]
            seen += os.read(ours, 4096)
        return seen.decode()

    with os.fdopen(theirs, "w", 1, "utf-8") as terminal, redirect_stderr(terminal):
        with redirect_stdout(terminal), progress.status_line("Working"):
            read_until("Working 0:0")
            with progress_bar("folds") as advance:
                advance(1, 4)
                read_until("Folds " + "█" * 6 + "░" * 18 + " 1 of 4")
                print("an answer")
        assert read_until("an answer").partition("\ran answer")[0].rpartition("\r")[2].isspace()
    os.close(ours)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_a_message():
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*SPR, "examples"], stdout=full, stderr=subprocess.PIPE, text=True)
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
    command = [sys.executable, "-X", "importtime", *SPR[1:], *arguments.split()]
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
    assert subprocess.check_output([*SPR], env=environment, text=True).split() == [offered]


def test_an_sp71_file_with_its_own_new_can_come_through_a_pipe():
    command = [*SPR, "align", "/dev/stdin", "--json"]
    printed = subprocess.check_output(command, input="[ [ (j o) ] [ (N j o #N) ] ]", text=True)
    assert json.loads(printed)["alignments"][0]["projection"] == ["N", "j", "o", "#N"]


def test_a_terminal_that_lacks_a_character_is_no_error():
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert b"Wolff 1999" in subprocess.check_output([*SPR, "examples"], env=environment)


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


@pytest.mark.parametrize(
    "arguments",
    [
        "generate absent.pcfg --out x.png",
        "bayes absent.bif --out x.svg",
        "predict absent.sp absent.csv --target a --out x.pdf",
        "evaluate absent.csv --target a --predictions x.html",
    ],
)
def test_an_output_that_the_command_cannot_make_is_refused_before_any_input_is_read(spr, arguments):
    run = spr(*arguments.split())
    assert run.exit_code == 2
    assert "cannot save this as 'x." in run.stderr
