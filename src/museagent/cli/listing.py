"""Printing the library's pieces and hits."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from museagent.cli import console

if TYPE_CHECKING:
    from museagent.library.records import Hit, Piece

EMPTY = "The library is empty. `museagent library add FOLDER` fills it."

PicturesOption = Annotated[Path | None, typer.Option(help="Write a picture of each hit's bars into this folder.")]


def piece_json(piece: "Piece") -> dict[str, Any]:
    facts = asdict(piece)
    return {"id": piece.id, **facts.pop("fields"), **facts, "page": piece.pages[0][1] if piece.pages else None}


def print_pieces(pieces: Sequence["Piece"], json: bool, *, nothing: str = "There are no such pieces.") -> None:
    if json:
        console.print_json(list(map(piece_json, pieces)))
    elif not pieces:
        console.say(nothing)
    else:
        headings = "Piece", "Title", "Composer", "Key", "Meter", "Bars", "Doubtful", "Pages", "File"
        _print_filled(headings, map(_piece_row, pieces))


def _piece_row(piece: "Piece") -> tuple[object, ...]:
    title = f"{piece.title} (recording of {piece.recording_of})".strip() if piece.recording_of else piece.title
    music = piece.key, piece.meter, piece.bars or "", piece.doubtful_bars or "", page_range(piece)
    return piece.id, title, piece.fields["composer"], *music, short_path(piece.path, piece.offline)


def _print_filled(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Without the columns that are empty, as a terminal is narrow."""
    columns = [column for column in zip(headings, *rows, strict=True) if set(column[1:]) - {None, ""}]
    kept, *body = zip(*columns, strict=True)
    console.print_table(kept, body)


def short_path(path: Path, offline: bool = False) -> str:
    """From the working folder, if it is under that."""
    here = Path(os.path.realpath(os.curdir))
    return f"{path.relative_to(here) if here in path.parents[:-1] else path}{' (offline)' * offline}"


def page_range(piece: "Piece") -> str:
    if piece.kind != "pages":
        return ""
    return "-".join(dict.fromkeys(str(sum(page)) for page in (piece.pages[0], piece.pages[-1])))


def print_done(text: str, data: object, json: bool) -> None:
    if json:
        console.print_json(data)
    else:
        console.say(text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def print_hits(hits: Sequence["Hit"], nothing: str, *, pictures: Path | None, json: bool, notes: bool = True) -> None:
    """`notes` says that notes or chords were looked for, so that a hit may be called exact."""
    from museagent.api.library import is_library_empty
    from museagent.api.search import write_hit_pictures

    written = write_hit_pictures(hits, pictures) if pictures else [None] * len(hits)
    if json:
        console.print_json([asdict(hit) | {"picture": picture} for hit, picture in zip(hits, written, strict=True)])
    elif not hits:
        console.say(EMPTY if is_library_empty() else nothing)
    else:
        headings = "Piece", "Title", "Composer", "Page", "Bars", "Staff", "Match", "File"
        _print_filled(headings, (_hit_row(hit, notes) for hit in hits))
        if pictures:
            console.say(f"The pictures are in {pictures}.")


def _hit_row(hit: "Hit", notes: bool) -> tuple[object, ...]:
    bars = hit.bar if hit.bar == hit.last_bar else f"{hit.bar}-{hit.last_bar}"
    remarks = [f"{hit.errors} differing" + ", perhaps misread" * hit.misread] if hit.errors else ["exact"] * notes
    if hit.confidence is not None:
        remarks = [f"{hit.confidence:.0%}"]
    remarks += [f"{hit.transposition:+} semitones"] if hit.transposition else []
    remarks += [f"{hit.occurrences} places"] if hit.occurrences > 1 else []
    file = short_path(hit.path, hit.offline)
    return hit.piece, hit.title, hit.composer, hit.page, bars, hit.staff, ", ".join(remarks), file
