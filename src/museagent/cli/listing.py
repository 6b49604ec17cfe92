"""Printing the library's pieces and hits."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from museagent.cli import console

if TYPE_CHECKING:
    from museagent.library.records import Hit, Piece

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
        console.print_table(headings, map(_piece_row, pieces))


def _piece_row(piece: "Piece") -> tuple[object, ...]:
    title = f"{piece.title} (recording of {piece.recording_of})".strip() if piece.recording_of else piece.title
    music = piece.key, piece.meter, piece.bars or "", piece.doubtful_bars or "", page_range(piece)
    return piece.id, title, piece.fields["composer"], *music, f"{piece.path}{' (offline)' * piece.offline}"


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


def print_hits(hits: Sequence["Hit"], nothing: str, *, pictures: Path | None, json: bool) -> None:
    from museagent.api.search import write_hit_pictures

    written = write_hit_pictures(hits, pictures) if pictures else [None] * len(hits)
    if json:
        console.print_json([asdict(hit) | {"picture": picture} for hit, picture in zip(hits, written, strict=True)])
    elif not hits:
        console.say(nothing)
    else:
        console.print_table(
            ("Piece", "Title", "Composer", "Page", "Bars", "Staff", "Match", "File"), map(_hit_row, hits)
        )
        if pictures:
            console.say(f"The pictures are in {pictures}.")


def _hit_row(hit: "Hit") -> tuple[object, ...]:
    bars = hit.bar if hit.bar == hit.last_bar else f"{hit.bar}-{hit.last_bar}"
    remarks = [f"{hit.errors} differing" + ", perhaps misread" * hit.misread if hit.errors else "exact"]
    if hit.confidence is not None:
        remarks = [f"{hit.confidence:.0%}"]
    remarks += [f"{hit.transposition:+} semitones"] if hit.transposition else []
    remarks += [f"{hit.occurrences} places"] if hit.occurrences > 1 else []
    file = f"{hit.path}{' (offline)' * hit.offline}"
    return hit.piece, hit.title, hit.composer, hit.page, bars, hit.staff, ", ".join(remarks), file
