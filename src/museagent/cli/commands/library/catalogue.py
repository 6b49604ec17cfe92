"""Looking at the catalogue, and editing it."""

from pathlib import Path
from typing import Annotated

import typer

from museagent.cli import console
from museagent.cli.listing import EMPTY, counted, page_range, piece_json, print_done, print_pieces
from museagent.errors import MuseAgentError

MANY_DOUBTFUL = 0.2  # of a piece's bars

TargetArgument = Annotated[str, typer.Argument(help="A piece's number, or a file or folder.")]
Field = Annotated[str | None, typer.Option(help="The new value.")]

app = typer.Typer()


@app.command("list")
def list_all(
    under: Annotated[Path | None, typer.Argument(help="Only those in this file or folder.")] = None,
    missing: Annotated[str | None, typer.Option(metavar="FIELD", help="Only those without it, such as title.")] = None,
    doubtful: Annotated[
        bool, typer.Option("--doubtful", help="Only those with a fifth of their bars in doubt.")
    ] = False,
    offline: Annotated[bool, typer.Option("--offline", help="Only those whose files cannot be reached.")] = False,
    recordings: Annotated[bool, typer.Option("--recordings", help="Only recordings.")] = False,
    json: console.JsonOption = False,
) -> None:
    """List the pieces."""
    from museagent.api.library import list_pieces

    share = MANY_DOUBTFUL if doubtful else None
    pieces = list_pieces(under, missing=missing, doubtful=share, offline=offline, recordings=recordings)
    if missing or doubtful or offline or recordings:
        print_pieces(pieces, json)
    else:
        print_pieces(pieces, json, nothing=EMPTY)


@app.command()
def show(target: TargetArgument, json: console.JsonOption = False) -> None:
    """Show everything that is known about a piece."""
    from museagent.api.library import find_pieces

    pieces = find_pieces(target)
    if json:
        console.print_json(piece_json(pieces[0]) if target.isdecimal() else list(map(piece_json, pieces)))
        return
    for piece in pieces:
        facts = piece_json(piece) | {"pages": page_range(piece), "files": None, "page": None}
        for name, value in facts.items():
            if value:
                shown = ", ".join(map(str, value)) if isinstance(value, tuple) else "yes" if value is True else value
                console.say(f"{name.replace('_', ' '):14} {shown}")
        console.say()


@app.command()
def edit(
    target: TargetArgument,
    title: Field = None,
    composer: Field = None,
    opus: Field = None,
    movement: Field = None,
    arranger: Field = None,
    publisher: Field = None,
    year: Field = None,
    scoring: Field = None,
    shelfmark: Field = None,
    tags: Field = None,
    reset: Annotated[list[str] | None, typer.Option(metavar="FIELD", help="Go back to what was read.")] = None,
    json: console.JsonOption = False,
) -> None:
    """Set catalogue fields of a piece, or of every piece in a file or folder."""
    from museagent.api.library import edit_piece, find_pieces
    from museagent.library.records import FIELDS

    given = (title, composer, opus, movement, arranger, publisher, year, scoring, shelfmark, tags)
    values = dict.fromkeys(reset or ()) | {
        name: new for name, new in zip(FIELDS, given, strict=True) if new is not None
    }
    if not values:
        raise MuseAgentError('say what to change, such as --title "Für Elise"')
    print_pieces([edit_piece(piece.id, values) for piece in find_pieces(target)], json)


@app.command()
def export(path: Annotated[Path, typer.Argument(help="A .csv file.")], json: console.JsonOption = False) -> None:
    """Write the catalogue as CSV."""
    from museagent.api.library import export_catalogue

    export_catalogue(path)
    print_done(f"Wrote {path}.", {"path": path}, json)


@app.command("import")
def import_csv(path: Annotated[Path, typer.Argument(help="A .csv file.")], json: console.JsonOption = False) -> None:
    """Take catalogue fields from CSV. Rows are matched by id or path."""
    from museagent.api.library import import_catalogue
    from museagent.library.records import FIELDS

    done = import_catalogue(path)
    if done.ignored:
        console.warn(f"these columns were left out: {', '.join(done.ignored)}; the fields are {', '.join(FIELDS)}")
    print_done(f"Changed {counted(done.changed, 'piece')}.", done, json)
