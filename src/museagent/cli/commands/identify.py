"""`museagent identify`."""

from pathlib import Path
from typing import Annotated

import typer

from museagent.cli import console
from museagent.cli.listing import PicturesOption, print_hits

app = typer.Typer()


@app.command()
def identify(
    files: Annotated[list[Path], typer.Argument(help="A photo or scan of a page, a recording, MIDI or a score file.")],
    pages: console.PagesOption = None,
    sung: Annotated[
        bool | None, typer.Option("--sung/--played", help="What the recording is. Default: told by its sound.")
    ] = None,
    engine: Annotated[str | None, typer.Option(help="The transcriber, for playing.")] = None,
    limit: Annotated[int, typer.Option(min=1, help="The most pieces to name.")] = 5,
    pictures: PicturesOption = None,
    json: console.JsonOption = False,
) -> None:
    """Name the piece in the library, and the place in it, from a page, some playing or a hummed tune."""
    from museagent.api.identify import identify as name

    with console.progress_bar("Reading") as progress:
        hits = name(files, pages=console.parse_numbers(pages), sung=sung, engine=engine, limit=limit, progress=progress)
    print_hits(hits, "It is not in the library.", pictures=pictures, json=json)
