"""Putting the library in order, and backing it up."""

from pathlib import Path
from typing import Annotated

import typer

from museagent.cli import console
from museagent.cli.listing import counted, piece_json, print_done, print_pieces, short_path

PieceArgument = Annotated[int, typer.Argument(help="The piece's number, from `library list`.")]

app = typer.Typer()


@app.command()
def remove(
    targets: Annotated[list[str], typer.Argument(help="Pieces' numbers, or files and folders.")],
    json: console.JsonOption = False,
) -> None:
    """Take pieces out of the library. Their files stay where they are."""
    from museagent.api.library import remove_from_library

    count = remove_from_library(targets)
    print_done(f"Removed {counted(count, 'piece')}.", {"removed": count}, json)


@app.command()
def split(
    piece: PieceArgument,
    bar: Annotated[int | None, typer.Option(help="The bar at which the new piece starts.")] = None,
    page: Annotated[int | None, typer.Option(help="The page on which it starts.")] = None,
    json: console.JsonOption = False,
) -> None:
    """Cut a piece in two."""
    from museagent.api.library import split_piece

    print_pieces(split_piece(piece, bar=bar, page=page), json)


@app.command()
def merge(
    pieces: Annotated[list[int], typer.Argument(help="Pieces that follow one another in one file.")],
    json: console.JsonOption = False,
) -> None:
    """Join pieces into one."""
    from museagent.api.library import merge_pieces

    print_pieces([merge_pieces(pieces)], json)


@app.command()
def link(
    recording: Annotated[int, typer.Argument(help="The recording's number.")],
    piece: Annotated[int | None, typer.Argument(help="The piece that it plays. Leave it out to unlink.")] = None,
    json: console.JsonOption = False,
) -> None:
    """Say which piece a recording plays."""
    from museagent.api.library import link_recording

    print_pieces([link_recording(recording, piece)], json)


@app.command()
def duplicates(json: console.JsonOption = False) -> None:
    """List editions, rescans and copies of one work."""
    from museagent.api.library import find_duplicates

    groups = find_duplicates()
    if json:
        console.print_json([{"similarity": g.similarity, "pieces": list(map(piece_json, g.pieces))} for g in groups])
    elif not groups:
        console.say("There are no duplicates.")
    else:
        rows = [
            (number, f"{found.similarity:.0%}", piece.id, piece.title, short_path(path))
            for number, found in enumerate(groups, 1)
            for piece in found.pieces
            for path in (piece.path, *piece.copies)
        ]
        console.print_table(("Group", "Alike", "Piece", "Title", "File"), rows)


@app.command()
def backup(
    path: Annotated[Path, typer.Argument(help="A folder, or a new file such as library.sqlite.")],
    json: console.JsonOption = False,
) -> None:
    """Copy the database: library, readings, takes and conversations."""
    from museagent.api.library import back_up_library
    from museagent.store.database import database_path

    copy = back_up_library(path)
    restoring = f"To restore it, stop museagent, delete any {database_path()}-wal, and copy it to {database_path()}."
    print_done(f"Wrote {copy}. {restoring}", {"path": copy}, json)
