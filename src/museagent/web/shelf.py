"""The scores that have been opened on the page. Each is a folder with a small JSON file that names its files."""

import json
import re
import shutil
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from pathlib import Path

from fastapi import HTTPException

from museagent import sheet
from museagent.api.loading import Progress, kind_by_name, kind_of, load_score
from museagent.api.stand import transposed
from museagent.errors import FileError, MuseAgentError
from museagent.files import write_atomically
from museagent.score import Score
from museagent.store import corrections
from museagent.web import uploads

AREA = "scores"
_RECORD = ".score.json"  # no upload's name starts with a dot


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
    title = load_score(document.files, progress=progress).title.strip()
    if document.folder.is_dir() and get(document.id).files == document.files:
        reader = sheet.reader_version() if document.has_pages else ""
        _save(replace(document, title=title or document.files[0].stem, opened=time.time(), reader=reader))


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
    if not (old.exists() and old.samefile(target)):
        old.unlink(missing_ok=True)
    return _save(replace(document, files=tuple(target if file == old else file for file in document.files), reader=""))


def score_of(document: Document, semitones: int = 0) -> Score:
    if document.is_unread:
        raise HTTPException(409, "this score has not been read yet")
    return _loaded(document.files, semitones, (document.stamp, corrections.revision()))


@lru_cache(maxsize=6)
def _loaded(files: tuple[Path, ...], semitones: int, version: object) -> Score:
    score = transposed(_loaded(files, 0, version), semitones) if semitones else load_score(files)
    if not score.bars:
        raise FileError(files[0], "there are no bars of music in it")
    return score


def _save(document: Document) -> Document:
    names = [file.name if file.parent == document.folder else str(file) for file in document.files]
    write_atomically(document.folder / _RECORD, json.dumps(asdict(document) | {"files": names}).encode())
    return document
