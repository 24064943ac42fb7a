"""The `spr` application: finds the subcommand, and turns errors into messages and exit codes."""

import atexit
import errno
import gc
import os
import sys
from difflib import get_close_matches
from importlib import import_module
from importlib.util import find_spec
from io import TextIOWrapper
from typing import Any, NoReturn

import typer
from typer.core import TyperGroup

from sp_reasoner.base.errors import InputError, ReasonerError, TooLarge
from sp_reasoner.views.cells import visible_lines

_CLOSED_PIPE = 141  # what a shell reports for SIGPIPE

_PLANNED = (
    "compare",
    "align",
    "maxent",
    "check",
    "ground",
    "uniform",
    "bayes",
    "learn words",
    "learn grammar",
    "learn patterns",
    "generate",
    "predict",
    "evaluate",
    "convert",
    "reproduce",
    "examples",
)


def _module(command: str) -> str:
    return "pci_bridge.cli." + command.replace(" ", "_")


COMMANDS = tuple(each for each in _PLANNED if find_spec(_module(each)))
_GROUPS = {"learn": "Find words, a grammar or patterns in raw data, by compression."}


class _Commands(TyperGroup):
    """Imports only the module of the command that runs, so that small jobs start quickly."""

    prefix = ""

    def list_commands(self, ctx: Any) -> list[str]:
        own = (each.removeprefix(self.prefix) for each in COMMANDS if each.startswith(self.prefix))
        return list(dict.fromkeys(each.split()[0] for each in own))

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in self.list_commands(ctx):
            return None
        if cmd_name in _GROUPS:
            group = _Commands(
                name=cmd_name, help=_GROUPS[cmd_name], no_args_is_help=True, rich_markup_mode=None
            )
            group.prefix = cmd_name + " "
            return group
        single = typer.Typer(add_completion=False, rich_markup_mode=None)
        single.command(cmd_name)(import_module(_module(self.prefix + cmd_name)).command)
        return typer.main.get_command(single)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        known = self.list_commands(ctx)
        if args[0] not in known and not ctx.resilient_parsing:
            for near in get_close_matches(args[0], known, n=1):
                ctx.fail(f"No such command {args[0]!r}. Did you mean {near!r}?")
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        if isinstance(sys.stdout, TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        try:
            outcome = super().invoke(ctx)
            sys.stdout.flush()  # so that a failure to write shows here
        except ReasonerError as error:
            _stop(error)
        except MemoryError:
            _stop(TooLarge("out of memory", "give --memory the amount that is free"))
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.ENOSPC):
                raise
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes at exit
            if error.errno == errno.EPIPE:
                raise typer.Exit(_CLOSED_PIPE) from None
            _stop(InputError("cannot write the output: the disk is full", "free some space"))
        return outcome


def _stop(error: ReasonerError) -> NoReturn:
    typer.echo("\n".join(visible_lines(str(error))), err=True)
    raise typer.Exit(error.exit_code)


app = typer.Typer(
    name="spr",
    cls=_Commands,
    no_args_is_help=True,
    rich_markup_mode=None,  # help texts hold brackets, as in (b|a)[0.9]
    pretty_exceptions_enable=False,
)


@app.callback()
def main() -> None:
    """Reason under uncertainty by SP alignment, maximum entropy and Bayes, side by side.

    Start with: spr compare
    """
    gc.set_threshold(100_000)  # models are many small objects, and free of cycles
    atexit.register(gc.freeze)  # a last collection would only delay the exit
