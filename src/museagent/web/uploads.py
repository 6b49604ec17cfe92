"""Keeping uploaded files, each lot in a folder of its own under the user's data."""

import json
import re
import shutil
import sys
import uuid
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path, PureWindowsPath
from typing import Any

from fastapi import UploadFile

from museagent.api.loading import Kind, kind_by_name, kind_of
from museagent.errors import FileError, MuseAgentError
from museagent.files import naming, write_atomically
from museagent.store.database import home

MAX_UPLOAD_BYTES = 300_000_000  # in one request
MAX_UPLOAD_FILES = 500
_STEM_BYTES = 150
_DEVICE = re.compile(r"^(con|prn|aux|nul|com\d|lpt\d)(?=$|\.)", re.IGNORECASE)  # names that Windows keeps for itself
_TICKET = ".ticket.json"  # no upload's name starts with a dot
_NOT_IN_NAMES = re.compile(r'[\x00-\x1f<>:"|?*]')  # on one system or another


def area_folder(area: str) -> Path:
    return home().absolute() / "uploads" / area


def new_folder(area: str) -> Path:
    folder = area_folder(area) / uuid.uuid4().hex
    with naming(home()):
        folder.mkdir(parents=True)
    return folder


def keep(uploads: Sequence[UploadFile], area: str, kinds: Collection[Kind]) -> list[Path]:
    """All the files or, with a `MuseAgentError`, none."""
    if not 0 < len(uploads) <= MAX_UPLOAD_FILES:
        raise MuseAgentError(f"send from 1 to {MAX_UPLOAD_FILES} files at once")
    folder = new_folder(area)
    try:
        return [_keep(upload, folder, kinds) for upload in uploads]
    except BaseException:
        shutil.rmtree(folder)
        raise


def write_ticket(folder: Path, task: dict[str, Any]) -> Path:
    """Note what is to be done with the files in a folder, in case the server stops first."""
    write_atomically(folder / _TICKET, json.dumps(task).encode())
    return folder / _TICKET


def take_tickets(area: str) -> Iterator[tuple[Path, dict[str, Any]]]:
    """Each folder whose task was cut short, and the task. It is given once, lest it be what stopped the server."""
    for ticket in sorted(area_folder(area).glob(f"*/{_TICKET}"), key=lambda ticket: ticket.stat().st_mtime):
        task = json.loads(ticket.read_bytes())
        ticket.unlink()
        yield ticket.parent, task


def _keep(upload: UploadFile, folder: Path, kinds: Collection[Kind]) -> Path:
    encoding = sys.getfilesystemencoding()
    encodable = (upload.filename or "").encode(encoding, "replace").decode(encoding)
    name = PureWindowsPath(_NOT_IN_NAMES.sub("_", encodable))  # which knows both kinds of slash
    stem = name.stem.encode()[:_STEM_BYTES].decode(errors="ignore").strip(". ") or "untitled"
    stem = _DEVICE.sub(r"\g<0>_", stem)
    path, copy = folder / f"{stem}{name.suffix[:12]}", 1
    while path.exists():
        copy += 1
        path = folder / f"{stem} {copy}{name.suffix[:12]}"
    if (kind := kind_by_name(path)) and kind not in kinds:
        wanted = "a recording or a MIDI file" if "audio" in kinds else "a PDF, a picture or a score file"
        raise FileError(path, f"this is not {wanted}")
    with naming(path), path.open("wb") as file:
        shutil.copyfileobj(upload.file, file)
    kind_of(path)
    return path
