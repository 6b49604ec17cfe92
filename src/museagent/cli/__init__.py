"""The command line."""

import sys

import typer

from museagent.cli.discovery import gather
from museagent.errors import MuseAgentError


def build_app() -> typer.Typer:
    return gather("museagent.cli.commands", "Read sheet music, hear piano playing, and ask about either.")


def main() -> None:
    try:
        build_app()()
    except MuseAgentError as error:
        print(f"museagent: {error}", file=sys.stderr)
        sys.exit(1)
