"""The command line."""

import sys
from typing import Annotated

import typer

from museagent.cli import console
from museagent.cli.discovery import finish_commands, gather
from museagent.errors import EXPECTED, one_line


def build_app() -> typer.Typer:
    app = gather("museagent.cli.commands", "Read sheet music, hear piano playing, and ask about either.")
    app.callback()(_options)
    finish_commands(app)
    return app


def main() -> None:
    try:
        build_app()()
    except EXPECTED as error:
        console.note(f"museagent: {one_line(error)}")
        sys.exit(1)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        console.say(f"museagent {version('museagent')}")
        raise typer.Exit


def _options(
    version: Annotated[bool, typer.Option("--version", help="Print the version.", callback=_print_version)] = False,
) -> None:
    pass
