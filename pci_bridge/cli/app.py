"""The `spr` application: finds the subcommand, and turns errors into messages and exit codes."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from importlib import import_module
from io import TextIOWrapper
from pathlib import Path
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup

from pci_bridge.cli.progress import status_line
from sp_reasoner.base.errors import InputError, ReasonerError, TooLarge
from sp_reasoner.views.cells import visible_lines

_CLOSED_PIPE = 141  # what a shell reports for SIGPIPE
_NO_READER = (errno.EPIPE, errno.EINVAL) if sys.platform == "win32" else (errno.EPIPE,)
_UNWRITABLE = {
    errno.ENOSPC: InputError("cannot write the output: the disk is full", "free some space"),
    errno.EBADF: InputError("cannot write the output: it is closed", "redirect it to a file"),
}

COMMANDS = (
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
        module = "pci_bridge.cli." + (self.prefix + cmd_name).replace(" ", "_")
        single = typer.Typer(add_completion=False, rich_markup_mode=None)
        single.command(cmd_name)(import_module(module).command)
        return typer.main.get_command(single)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        known = self.list_commands(ctx)
        if args[0] not in known and not ctx.resilient_parsing:
            for near in get_close_matches(args[0], known, n=1):
                ctx.fail(f"No such command {args[0]!r}. Did you mean {near!r}?")
        return super().resolve_command(ctx, args)

    def main(self, *args: Any, **options: Any) -> Any:
        """Windows has no shell to expand arguments, so Typer would: `~bird` would be a folder."""
        if sys.stderr is None:
            sys.stderr = Path(os.devnull).open("w")  # noqa: SIM115
        options["windows_expand_args"] = False
        return super().main(*args, **options)

    def make_context(self, *args: Any, **options: Any) -> Any:
        with _errors_as_messages():  # this prints the help and the version
            return super().make_context(*args, **options)

    def invoke(self, ctx: Any) -> Any:
        if self.prefix:
            return super().invoke(ctx)
        with _errors_as_messages(), status_line("Working"):
            return super().invoke(ctx)


@contextmanager
def _errors_as_messages() -> Iterator[None]:
    if sys.stdout is None:
        _stop(_UNWRITABLE[errno.EBADF])
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        try:
            yield
        finally:
            sys.stdout.flush()  # so that a failure to write shows here
    except ReasonerError as error:
        _stop(error)
    except MemoryError:
        _stop(TooLarge("out of memory", "give --memory the amount that is free"))
    except OSError as error:
        if error.errno not in (*_UNWRITABLE, *_NO_READER):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes at exit
        if error.errno in _UNWRITABLE:
            _stop(_UNWRITABLE[error.errno])
        raise typer.Exit(_CLOSED_PIPE) from None


def _stop(error: ReasonerError) -> NoReturn:
    typer.echo("\n".join(visible_lines(str(error))), err=True)
    raise typer.Exit(error.exit_code)


app = typer.Typer(
    name="spr",
    cls=_Commands,
    no_args_is_help=True,
    rich_markup_mode=None,  # help texts hold brackets, as in (b|a)[0.9]
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version  # slow to import

        print("spr", version("sp-reasoner"))
        raise typer.Exit


@app.callback()
def main(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """Reason under uncertainty by SP alignment, maximum entropy and Bayes, side by side.

    Start with: spr compare
    """
