"""`museagent storage`."""

from typing import Annotated

import typer

from museagent.cli import console

app = typer.Typer()


@app.command()
def storage(
    clear_cache: Annotated[
        bool,
        typer.Option("--clear-cache", help="Forget readings and transcriptions. They are made again when needed."),
    ] = False,
    json: console.JsonOption = False,
) -> None:
    """Show what is stored and where, or clear the cache."""
    from museagent.store import cache, database, usage

    if clear_cache:
        cache.forget_all()
        database.compact()
    used = usage.measure()
    if json:
        console.print_json(used)
        return
    console.say(f"{used.folder} holds {used.folder_bytes / 1e6:,.1f} MB.")
    rows = [
        ("Cached readings and transcriptions", f"{used.cached:,}", f"{used.cached_bytes / 1e6:,.1f} MB"),
        ("Files uploaded on the web page", f"{used.uploads:,}", f"{used.upload_bytes / 1e6:,.1f} MB"),
        ("Pieces in the library", f"{used.pieces:,}", ""),
        ("Corrections", f"{used.corrections:,}", ""),
        ("Takes", f"{used.takes:,}", ""),
        ("Conversations", f"{used.conversations:,}", ""),
    ]
    console.print_table(("What", "Count", "Size"), rows)
