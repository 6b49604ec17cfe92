"""`museagent mcp`."""

from pathlib import Path
from typing import Annotated

import typer

from museagent.cli import console
from museagent.errors import needing

app = typer.Typer()


@app.command()
def mcp(
    folders: Annotated[list[Path] | None, typer.Argument(help="The only folders that the client may read.")] = None,
    json: Annotated[bool, typer.Option("--json", help="Changes nothing: the protocol is JSON already.")] = False,
) -> None:
    """Serve the tools to an MCP client, over standard input and output."""
    with needing("the MCP server", "mcp"):
        from museagent.mcp.server import build_server

    if not folders:
        console.warn("no folder was named, so only theory and pasted ABC can be asked about")
    build_server([folder.expanduser() for folder in folders or ()]).run()
