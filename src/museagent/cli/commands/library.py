"""`museagent library`."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from museagent.cli import console
from museagent.errors import MuseAgentError

if TYPE_CHECKING:
    from museagent.library.records import Piece, Report

MANY_DOUBTFUL = 0.2  # of a piece's bars

PieceArgument = Annotated[int, typer.Argument(help="The piece's number, from `library list`.")]
TargetArgument = Annotated[str, typer.Argument(help="A piece's number, or a file or folder.")]
JobsOption = Annotated[int | None, typer.Option(min=1, help="Processes that read. Default: one for each core.")]
ClusterOption = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Read on the Ray cluster at this address.")]
Field = Annotated[str | None, typer.Option(help="The new value.", rich_help_panel="Fields")]

group = typer.Typer(help="Keep a collection of scans, score files and recordings.", no_args_is_help=True)
app = typer.Typer()
app.add_typer(group, name="library")


@group.command()
def add(
    paths: Annotated[list[Path], typer.Argument(help="Files and folders. They are never changed.", readable=False)],
    images: Annotated[
        Literal["auto", "folder", "each"],
        typer.Option(help="Whether a folder's pictures are pages of one item. Default: if they are numbered as pages."),
    ] = "auto",
    jobs: JobsOption = None,
    cluster: ClusterOption = None,
    json: console.JsonOption = False,
) -> None:
    """Add scans, score files, MIDI and recordings. Run it again to pick up changes, or to resume."""
    from museagent.api.library import add_to_library

    with console.progress_bar("Adding") as progress:
        report = add_to_library(paths, images=images, jobs=jobs, cluster=cluster, progress=progress)
    _print_report(report, json)


@group.command()
def refresh(
    pieces: Annotated[list[int] | None, typer.Argument(help="Only these pieces.")] = None,
    jobs: JobsOption = None,
    cluster: ClusterOption = None,
    json: console.JsonOption = False,
) -> None:
    """Read again what has changed or was read by an older reader. Your edits, splits and merges stay."""
    from museagent.api.library import refresh_library

    with console.progress_bar("Reading") as progress:
        report = refresh_library(pieces or None, jobs=jobs, cluster=cluster, progress=progress)
    _print_report(report, json)


@group.command("list")
def list_all(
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
    _print_pieces(list_pieces(missing=missing, doubtful=share, offline=offline, recordings=recordings), json)


@group.command()
def show(target: TargetArgument, json: console.JsonOption = False) -> None:
    """Show everything that is known about a piece."""
    from museagent.api.library import find_pieces

    pieces = find_pieces(target)
    if json:
        console.print_json(piece_json(pieces[0]) if target.isdecimal() else list(map(piece_json, pieces)))
        return
    for piece in pieces:
        facts = piece_json(piece) | {"pages": _pages(piece), "files": None, "page": None}
        for name, value in facts.items():
            if value:
                shown = ", ".join(map(str, value)) if isinstance(value, tuple) else "yes" if value is True else value
                console.say(f"{name.replace('_', ' '):14} {shown}")
        console.say()


@group.command()
def remove(
    targets: Annotated[list[str], typer.Argument(help="Pieces' numbers, or files and folders.")],
    json: console.JsonOption = False,
) -> None:
    """Take pieces out of the library. Their files stay where they are."""
    from museagent.api.library import remove_from_library

    count = remove_from_library(targets)
    _print_done(f"Removed {_counted(count, 'piece')}.", {"removed": count}, json)


@group.command()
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
    _print_pieces([edit_piece(piece.id, values) for piece in find_pieces(target)], json)


@group.command()
def split(
    piece: PieceArgument,
    bar: Annotated[int | None, typer.Option(help="The bar at which the new piece starts.")] = None,
    page: Annotated[int | None, typer.Option(help="The page on which it starts.")] = None,
    json: console.JsonOption = False,
) -> None:
    """Cut a piece in two."""
    from museagent.api.library import split_piece

    _print_pieces(split_piece(piece, bar=bar, page=page), json)


@group.command()
def merge(
    pieces: Annotated[list[int], typer.Argument(help="Pieces that follow one another in one file.")],
    json: console.JsonOption = False,
) -> None:
    """Join pieces into one."""
    from museagent.api.library import merge_pieces

    _print_pieces([merge_pieces(pieces)], json)


@group.command()
def link(
    recording: Annotated[int, typer.Argument(help="The recording's number.")],
    piece: Annotated[int | None, typer.Argument(help="The piece that it plays. Leave it out to unlink.")] = None,
    json: console.JsonOption = False,
) -> None:
    """Say which piece a recording plays."""
    from museagent.api.library import link_recording

    _print_pieces([link_recording(recording, piece)], json)


@group.command()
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
            (number, f"{found.similarity:.0%}", piece.id, piece.title, path)
            for number, found in enumerate(groups, 1)
            for piece in found.pieces
            for path in (piece.path, *piece.copies)
        ]
        console.print_table(("Group", "Alike", "Piece", "Title", "File"), rows)


@group.command()
def export(path: Annotated[Path, typer.Argument(help="A .csv file.")], json: console.JsonOption = False) -> None:
    """Write the catalogue as CSV."""
    from museagent.api.library import export_catalogue

    export_catalogue(path)
    _print_done(f"Wrote {path}.", {"path": path}, json)


@group.command("import")
def import_csv(path: Annotated[Path, typer.Argument(help="A .csv file.")], json: console.JsonOption = False) -> None:
    """Take catalogue fields from CSV. Rows are matched by id or path."""
    from museagent.api.library import import_catalogue

    count = import_catalogue(path)
    _print_done(f"Changed {_counted(count, 'piece')}.", {"changed": count}, json)


@group.command()
def backup(
    path: Annotated[Path, typer.Argument(help="A new file, or a folder.")], json: console.JsonOption = False
) -> None:
    """Copy the database: library, readings, takes and conversations."""
    from museagent.api.library import back_up_library
    from museagent.store.database import database_path

    copy = back_up_library(path)
    _print_done(f"Wrote {copy}. To restore it, copy it to {database_path()}.", {"path": copy}, json)


def piece_json(piece: "Piece") -> dict[str, Any]:
    facts = asdict(piece)
    return {"id": piece.id, **facts.pop("fields"), **facts, "page": piece.pages[0][1] if piece.pages else None}


def _print_pieces(pieces: Sequence["Piece"], json: bool) -> None:
    if json:
        console.print_json(list(map(piece_json, pieces)))
    elif not pieces:
        console.say("There are no such pieces. `museagent library add FOLDER` adds some.")
    else:
        headings = "Piece", "Title", "Composer", "Key", "Meter", "Bars", "Doubtful", "Pages", "File"
        console.print_table(headings, map(_row, pieces))


def _row(piece: "Piece") -> tuple[object, ...]:
    title = f"{piece.title} (recording of {piece.recording_of})".strip() if piece.recording_of else piece.title
    music = piece.key, piece.meter, piece.bars or "", piece.doubtful_bars or "", _pages(piece)
    return piece.id, title, piece.fields["composer"], *music, f"{piece.path}{' (offline)' * piece.offline}"


def _pages(piece: "Piece") -> str:
    if piece.kind != "pages":
        return ""
    return "-".join(dict.fromkeys(str(sum(page)) for page in (piece.pages[0], piece.pages[-1])))


def _print_report(report: "Report", json: bool) -> None:
    """The status is 1 only if there were failures and nothing else."""
    counts = {name: len(getattr(report, name)) for name in ("added", "updated", "moved", "duplicates")}
    counts["unchanged"] = report.unchanged
    succeeded = any(counts.values())
    counts |= {"offline": len(report.offline), "failed": len(report.failures)}
    for warning in report.warnings:
        console.warn(f"{warning.path}: {warning.cause}")
    for failure in report.failures:
        console.note(f"failed: {failure.path}: {failure.cause}")
    summary = ", ".join(f"{count} {name}" for name, count in counts.items() if count) or "No music was found"
    _print_done(f"{summary}; {_counted(report.pieces, 'piece')} read.", report, json)
    if report.failures and not succeeded:
        raise typer.Exit(1)


def _print_done(text: str, data: object, json: bool) -> None:
    if json:
        console.print_json(data)
    else:
        console.say(text)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
