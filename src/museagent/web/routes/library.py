"""Browsing, adding to and searching the library."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Response, UploadFile
from pydantic import BaseModel, Field

from museagent import formats
from museagent.api import library, stand
from museagent.api.loading import Progress
from museagent.api.search import hit_picture, search
from museagent.errors import MuseAgentError
from museagent.library.query import EXAMPLES, QueryError
from museagent.library.records import Hit, Piece
from museagent.library.walking import Grouping
from museagent.web import shelf, uploads
from museagent.web.jobs import Job, Jobs
from museagent.web.routes.common import TheDocument, TheJobs, picture_response
from museagent.web.routes.scores import Listed, listed

router = APIRouter(prefix="/library", tags=["Library"])

AREA = "library"
Position = Annotated[int, Query(ge=0)]


class Search(BaseModel):
    text: str | None = Field(None, max_length=500)
    criteria: dict[str, Annotated[str, Field(max_length=2000)]] = Field({}, examples=[EXAMPLES])


@dataclass
class Shelf:
    total: int
    pieces: list[Piece]


@router.get("")
def list_pieces(offset: Position = 0, limit: Annotated[int, Query(ge=1, le=500)] = 60) -> Shelf:
    """By composer and title."""
    pieces = sorted(library.list_pieces(), key=lambda p: (p.fields["composer"].casefold(), p.name.casefold()))
    return Shelf(len(pieces), pieces[offset : offset + limit])


@router.post("", status_code=202)
def add_files(files: list[UploadFile], jobs: TheJobs) -> Job:
    """Numbered pictures are taken as the pages of one score. The result has `pieces`, `duplicates` and `failures`."""
    paths = uploads.keep(files, AREA, ("pages", "score", "midi", "audio"))
    name = paths[0].name if len(paths) == 1 else ""
    return _adding([paths[0].parent / name], "auto", jobs, uploads.write_ticket(paths[0].parent, {"file": name}))


@router.post("/scores/{score}", status_code=202)
def add_score(document: TheDocument, jobs: TheJobs) -> Job:
    """Add a score that is open on the page."""
    if len(document.files) == 1:
        return _adding(document.files, "auto", jobs)
    return _adding([document.files[0].parent], "folder", jobs)


@router.post("/search")
def find(wanted: Search) -> list[Hit]:
    if unknown := wanted.criteria.keys() - EXAMPLES.keys():
        raise MuseAgentError(f"cannot search by {min(unknown)}; choose from {', '.join(EXAMPLES)}")
    criteria: dict[str, Any] = wanted.criteria
    try:
        return search(wanted.text or None, **criteria)
    except QueryError as error:
        kind, cause = error.args
        raise MuseAgentError(f"{cause}; for example, {EXAMPLES[kind]}") from None


@router.get("/{piece}/picture", response_class=Response)
def picture(
    piece: int,
    first: Position,
    last: Position,
    staff: int | None = None,
    box: Annotated[list[float], Query()] = [],  # noqa: B006
) -> Response:
    """A hit's bars, cut from the page or engraved. `box` is the hit's four numbers."""
    marked = (box[0], box[1], box[2], box[3]) if len(box) == 4 else None
    hit = Hit(piece, "", "", Path(), bar_index=first, last_bar_index=last, staff=staff, box=marked)
    return picture_response(hit_picture(hit))


@router.get("/{piece}/playback")
def playback(piece: int, first: Position, last: Position) -> tuple[float, stand.Playback]:
    """The tempo, and the notes of some bars."""
    score = library.piece_score(piece)
    return stand.opening_tempo(score), stand.playback(score, range(first, last + 1))


@router.post("/{piece}/score")
def open_piece(piece: int) -> Listed:
    """The piece's files as a score to open. A tune from the middle of a tune book is copied out of it."""
    found = library.get_piece(piece)
    if found.kind == "audio" or found.offline:
        raise HTTPException(409, f"{found.name} is {'offline' if found.offline else 'a recording, not a score'}")
    if found.kind == "pages" or library.find_pieces(found.path)[0].id == piece:
        return listed(shelf.add(found.files))
    name = f"{found.path.stem}-{piece}.musicxml"
    if known := next((each for each in shelf.every() if each.files == (each.folder / name,)), None):
        return listed(known)
    score = library.piece_score(piece)
    path = uploads.new_folder(shelf.AREA) / name
    formats.write_score(score, path)
    return listed(shelf.add([path], path.parent))


@router.delete("/{piece}", status_code=204)
def remove_piece(piece: int) -> None:
    """Take a piece out of the catalogue. Its file stays."""
    library.remove_from_library([piece])


def resume(jobs: Jobs) -> None:
    """Add the files that were waiting when the server stopped."""
    for folder, ticket in uploads.take_tickets(AREA):
        _adding([folder / ticket["file"]], "auto", jobs)


def _adding(paths: Sequence[Path], images: Grouping, jobs: Jobs, ticket: Path | None = None) -> Job:
    def work(progress: Progress) -> dict[str, Any]:
        report = library.add_to_library(paths, images=images, jobs=1, progress=progress)
        failures = [f"{failure.path.name}: {failure.cause}" for failure in report.failures]
        return {"pieces": report.pieces, "duplicates": len(report.duplicates) + report.unchanged, "failures": failures}

    return jobs.start("Adding to the library", work, ticket=ticket)
