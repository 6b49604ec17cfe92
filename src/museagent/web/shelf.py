"""The scores that have been opened on the page. Each is a folder with a small JSON file that names its files."""

import json
import re
import shutil
import time
import uuid
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from pathlib import Path

from fastapi import HTTPException

from museagent import sheet
from museagent.api.corrected import Found
from museagent.api.corrections import corrected_score
from museagent.api.loading import Progress, kind_by_name, kind_of, load_score
from museagent.api.stand import transposed
from museagent.errors import FileError, MuseAgentError
from museagent.files import write_atomically
from museagent.score import Score
from museagent.store import corrections
from museagent.web import uploads

AREA = "scores"
_RECORD = ".score.json"  # no upload's name starts with a dot

_RUN = uuid.uuid4().hex[:8]  # after a restart, another version may read and engrave
_so_far: dict[tuple[str, str], Score] = {}  # of the scores that are being read, by id and stamp


@dataclass(frozen=True, slots=True)
class Document:
    id: str
    files: tuple[Path, ...]
    title: str
    opened: float
    reader: str = ""  # the version that last read its pages

    @property
    def folder(self) -> Path:
        return uploads.area_folder(AREA) / self.id

    @property
    def has_pages(self) -> bool:
        return kind_by_name(self.files[0]) == "pages"

    @property
    def is_unread(self) -> bool:
        return self.has_pages and self.reader != sheet.reader_version()

    @property
    def stamp(self) -> str:
        """Changes when a file does."""
        for file in self.files:
            kind_of(file)
        return f"{hash(tuple((file.stat().st_mtime_ns, file.stat().st_size) for file in self.files)):x}"


def add(files: Sequence[Path], folder: Path | None = None) -> Document:
    """`folder` is the one that the files were uploaded to, if they were."""
    known = next((document for document in every() if document.files == tuple(files)), None)
    return known or _save(Document((folder or uploads.new_folder(AREA)).name, tuple(files), files[0].stem, time.time()))


def get(document_id: str) -> Document:
    record = uploads.area_folder(AREA) / document_id / _RECORD
    if not re.fullmatch("[0-9a-f]{32}", document_id) or not record.is_file():
        raise HTTPException(404, "there is no such score; it may have been removed")
    data = json.loads(record.read_bytes())
    return Document(**data | {"files": tuple(record.parent / file for file in data["files"])})


def every() -> list[Document]:
    """The last opened first."""
    records = uploads.area_folder(AREA).glob(f"*/{_RECORD}")
    return sorted((get(record.parent.name) for record in records), key=lambda document: -document.opened)


def remove(document: Document) -> None:
    """Deletes only what was uploaded for it."""
    shutil.rmtree(document.folder)


def read(document: Document, progress: Progress) -> None:
    stamp = document.stamp

    def show(score: Score) -> None:
        _so_far[document.id, stamp] = score

    try:
        score = (
            load_score(document.files, progress=progress, preview=show) if document.is_unread else score_of(document)
        )
        if document.folder.is_dir() and get(document.id).files == document.files and document.stamp == stamp:
            title = score.title.strip() or document.files[0].stem
            reader = sheet.reader_version() if document.has_pages else ""
            _save(replace(document, title=title, opened=time.time(), reader=reader))
    finally:
        _so_far.pop((document.id, stamp), None)


def pages_of(files: Sequence[Path]) -> list[tuple[int, int]]:
    """Each page, as its file's position and its number there. Raises `FileError` if a file cannot be opened."""
    from museagent.sheet.sources import open_pages

    pages = []
    for position, file in enumerate(files):
        with open_pages(file) as source:
            pages += [(position, page + 1) for page in range(source.page_count)]
    return pages


def replace_file(document: Document, position: int, new: Path) -> Document:
    """The new file takes the old one's name, by which its corrections find it."""
    if not 0 <= position < len(document.files):
        raise MuseAgentError("the score has no such file")
    old = document.files[position]
    if old.parent != document.folder:
        raise FileError(old, "this file was not uploaded here; replace it on the disk, and open the score again")
    target = old.with_suffix(new.suffix)
    if target != old and target in document.files:
        raise FileError(target, "another page of this score has that name")
    new.replace(target)
    files = tuple(target if file == old else file for file in document.files)
    saved = _save(replace(document, files=files, reader=""))  # first, so that it never names a file that is gone
    if not (old.exists() and old.samefile(target)):
        old.unlink(missing_ok=True)
    return saved


def version_of(document: Document) -> str:
    """Changes whenever the finished score may have."""
    return "-".join(map(str, (_RUN, document.stamp, *corrections.revision())))


def score_of(document: Document, semitones: int = 0) -> Score:
    if document.is_unread:
        raise HTTPException(409, "this score has not been read yet")
    return _loaded(document.files, semitones, version_of(document))[0]


def corrections_of(document: Document) -> list[Found]:
    return [] if document.is_unread else _loaded(document.files, 0, version_of(document))[1]


def score_so_far(document: Document, semitones: int = 0) -> Score:
    """Like `score_of` but, of a score that is being read, the bars that there are by now."""
    if document.is_unread and (score := _so_far.get((document.id, document.stamp))):
        return score
    document = get(document.id)  # the reading may have just ended
    return Score((), ()) if document.is_unread else score_of(document, semitones)


@lru_cache(maxsize=6)
def _loaded(files: tuple[Path, ...], semitones: int, version: str) -> tuple[Score, list[Found]]:
    score, found = _loaded(files, 0, version) if semitones else corrected_score(files)
    if not score.bars:
        raise FileError(files[0], "there are no bars of music in it")
    return transposed(score, semitones), found


def _save(document: Document) -> Document:
    names = [file.name if file.parent == document.folder else str(file) for file in document.files]
    write_atomically(document.folder / _RECORD, json.dumps(asdict(document) | {"files": names}).encode())
    return document
