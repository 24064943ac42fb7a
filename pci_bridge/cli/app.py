"""The `spr` application: finds the subcommand, and turns errors into messages and exit codes."""

import sys
from difflib import get_close_matches
from importlib import import_module
from typing import Any

import typer
from typer.core import TyperGroup

from sp_reasoner.errors import ReasonerError
from sp_reasoner.views.cells import visible_lines

COMMANDS = (
    "compare",
    "align",
    "maxent",
    "check",
    "ground",
    "uniform",
    "bayes",
    "evaluate",
    "convert",
    "reproduce",
    "examples",
)


class _Commands(TyperGroup):
    """Imports only the module of the command that runs, so that small jobs start quickly."""

    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            return None
        single = typer.Typer(add_completion=False, rich_markup_mode=None)
        single.command(cmd_name)(import_module(f"pci_bridge.cli.{cmd_name}").command)
        return typer.main.get_command(single)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] not in COMMANDS and not ctx.resilient_parsing:
            for near in get_close_matches(args[0], COMMANDS, n=1):
                ctx.fail(f"No such command {args[0]!r}. Did you mean {near!r}?")
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        try:
            outcome = super().invoke(ctx)
            sys.stdout.flush()  # a closed pipe must show here, where Typer handles it
        except ReasonerError as error:
            typer.echo("\n".join(visible_lines(str(error))), err=True)
            raise typer.Exit(error.exit_code) from None
        return outcome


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
