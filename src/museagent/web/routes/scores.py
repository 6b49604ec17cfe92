"""Reading, showing, playing, correcting and downloading a score."""

import mimetypes
import shutil
import threading
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Query, Response, UploadFile

from museagent import formats, sheet
from museagent.api import corrections, stand
from museagent.api.library import find_pieces
from museagent.api.loading import kind_by_name
from museagent.api.picture import bar_picture, with_page_replaced
from museagent.errors import FileError, MuseAgentError
from museagent.library.walking import natural_key
from museagent.score import Score
from museagent.score.edits import Edit
from museagent.web import shelf, uploads, views
from museagent.web.jobs import Job
from museagent.web.routes.common import KEEP, TheDocument, TheJobs, picture_response

router = APIRouter(prefix="/scores", tags=["Scores"])

Semitones = Annotated[int, Query(ge=-24, le=24, description="Transposition")]

MAX_ENGRAVED_BARS = 500  # in one picture
_PAGE_PX = 2000
_DRAWING = threading.Semaphore(2)


@dataclass
class Listed:
    id: str
    title: str
    files: list[str]


@dataclass
class Opening:
    job: Job
    title: str
    is_unread: bool


def listed(document: shelf.Document) -> Listed:
    return Listed(document.id, document.title, [file.name for file in document.files])


@router.get("")
def list_scores() -> list[Listed]:
    """The last opened first."""
    return [listed(document) for document in shelf.every()]


@router.post("", status_code=201)
def upload_score(files: list[UploadFile]) -> Listed:
    """One PDF or score file, or pictures that are pages, in order of name. Open it next."""
    paths = sorted(uploads.keep(files, shelf.AREA, ("pages", "score", "midi")), key=lambda p: natural_key(p.name))
    alone = [path for path in paths if kind_by_name(path) != "pages" or path.suffix.lower() == ".pdf"]
    try:
        if alone and len(paths) > 1:
            raise FileError(alone[0], "only pictures can be joined into one score; send this file by itself")
        if not alone or kind_by_name(paths[0]) == "pages":
            shelf.pages_of(paths)
    except MuseAgentError:
        shutil.rmtree(paths[0].parent)
        raise
    return listed(shelf.add(paths, paths[0].parent))


@router.post("/{score}/open", status_code=202)
def open_score(document: TheDocument, jobs: TheJobs) -> Opening:
    """Read the score, unless that has been done or is under way. Meanwhile, getting it gives its first pages."""
    label = f"{'Reading' if document.is_unread else 'Opening'} {document.title}"
    work = partial(shelf.read, document)
    job = jobs.start(label, work, slow=document.is_unread, key=(document.id, document.stamp))
    return Opening(job, document.title, document.is_unread)


@router.get("/{score}")
def get_score(document: TheDocument, semitones: Semitones = 0) -> views.ScoreView:
    return views.score_view(document, semitones)


@router.delete("/{score}", status_code=204)
def remove_score(document: TheDocument) -> None:
    """Forget a score and delete its uploaded copy. Its corrections, takes and conversations stay."""
    if document.files[0].parent == document.folder and _in_library(document):
        raise MuseAgentError(f"{document.title} is in the library; remove it from there first")
    shelf.remove(document)


@router.put("/{score}/files/{position}")
def replace_file(document: TheDocument, position: int, file: UploadFile, page: int = 1) -> Listed:
    """Put a better scan in place of one file or, if it is a single page, of `page` of a PDF. Open the score next."""
    if not document.has_pages:
        raise MuseAgentError("only a PDF or a picture can be replaced")
    (path,) = uploads.keep([file], "incoming", ["pages"])
    try:
        if path.suffix.lower() == ".pdf" and len(document.files) > 1:
            raise FileError(path, "one picture among several can be replaced only by a picture")
        if len(shelf.pages_of([path])) == 1 and document.files[0].suffix.lower() == ".pdf":
            if (position, page) not in shelf.pages_of(document.files):
                raise MuseAgentError("the score has no such page")
            data, path = with_page_replaced(document.files[0], page, path), path.with_suffix(".pdf")
            path.write_bytes(data)
        return listed(shelf.replace_file(document, position, path))
    finally:
        shutil.rmtree(path.parent)


@router.get("/{score}/files/{position}/pages/{page}", response_class=Response)
def page_picture(document: TheDocument, position: int, page: int) -> Response:
    if not (document.has_pages and 0 <= position < len(document.files)):
        raise HTTPException(404, "the score has no such page")
    with _DRAWING:
        image = sheet.page_image(document.files[position], page)
        image.thumbnail((_PAGE_PX, _PAGE_PX))
        return picture_response(image, KEEP)


@router.get("/{score}/engraving", response_class=Response)
def engraving(
    document: TheDocument,
    first: int,
    last: int,
    semitones: Semitones = 0,
    width_mm: Annotated[int, Query(ge=40, le=400)] = 210,
    heading: bool = False,
    own_lines: bool = False,
    version: str = "",
) -> Response:
    """The bars at some positions as one SVG, in which the first has the id `bar-0`."""
    score = shelf.score_so_far(document, semitones)
    if not 0 <= first <= last < min(len(score.bars), first + MAX_ENGRAVED_BARS):
        raise HTTPException(404, f"the score has no such bars, or they are more than {MAX_ENGRAVED_BARS}")
    svg = _engraved(views.cut(score, range(first, last + 1)), width_mm, heading, own_lines)
    return Response(svg, headers=KEEP if version else None, media_type="image/svg+xml")


@router.get("/{score}/bars/{index}")
def get_bar(document: TheDocument, index: int) -> views.BarDetail:
    """The notes, rests and signs of the bar at a position."""
    return views.bar_detail(_with_bar(document, index), index)


@router.get("/{score}/bars/{index}/picture", response_class=Response)
def get_bar_picture(document: TheDocument, index: int) -> Response:
    with _DRAWING:
        return picture_response(bar_picture(_with_bar(document, index), document.files, index))


@router.post("/{score}/bars/{index}/corrections", status_code=204)
def correct_bar(document: TheDocument, index: int, edit: Edit) -> None:
    _with_bar(document, index)
    corrections.correct(document.files, index, edit)
    if edit.kind == "heading":
        shelf.read(document, lambda *_: None)  # which notes the title


@router.delete("/{score}/corrections/last")
def undo_correction(document: TheDocument) -> int:
    """Returns the position of the bar that changed back."""
    shelf.score_of(document)
    return corrections.undo_correction(document.files)


@router.get("/{score}/playback")
def playback(
    document: TheDocument, semitones: Semitones = 0, first: Annotated[int, Query(ge=0)] = 0, last: int | None = None
) -> stand.Playback:
    """The notes to sound: with repeats, unless `last` is given."""
    return stand.playback(shelf.score_so_far(document, semitones), None if last is None else range(first, last + 1))


@router.get("/{score}/download/{suffix}", response_class=Response)
def download(document: TheDocument, suffix: str, semitones: Semitones = 0) -> Response:
    """`suffix` is musicxml, mxl, pdf, mid, abc, krn, mei or svg."""
    data = formats.score_bytes(shelf.score_of(document, semitones), f".{suffix}")
    name = f"{document.files[0].stem}.{suffix}"
    disposition = f"{'inline' if suffix == 'pdf' else 'attachment'}; filename*=UTF-8''{quote(name, errors='replace')}"
    kind = mimetypes.guess_type(f"score.{suffix}")[0] or "application/octet-stream"
    return Response(data, headers={"Content-Disposition": disposition}, media_type=kind)


@lru_cache(maxsize=64)
def _engraved(score: Score, width_mm: int, heading: bool, own_lines: bool) -> str:
    with _DRAWING:
        return formats.engrave_svg(score, width_mm=width_mm, paged=False, heading=heading, own_lines=own_lines)[0]


def _with_bar(document: shelf.Document, index: int) -> Score:
    score = shelf.score_of(document)
    if not 0 <= index < len(score.bars):
        raise HTTPException(404, "the score has no such bar")
    return score


def _in_library(document: shelf.Document) -> bool:
    try:
        return bool(find_pieces(document.folder))
    except MuseAgentError:
        return False
