"""Handling files safely: a failed write leaves the old file as it was, and threads take turns with PDFs."""

import os
import re
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path

from museagent.errors import FileError, cause_of

PDFIUM = threading.RLock()  # held around every use of PDFium, which is not thread-safe even across documents
_UNDECODED = re.compile("[\udc80-\udcff]+")


@contextmanager
def naming(path: str | PathLike[str]) -> Iterator[None]:
    """Raise any `OSError` as a `FileError` that names this path."""
    try:
        yield
    except OSError as error:
        raise FileError(path, cause_of(error)) from error


def write_atomically(path: Path, data: bytes) -> None:
    """Write beside `path`, then rename over it. Raises `FileError`."""
    with naming(path):
        target = path.resolve()
        partial = target.with_name(f".{os.getpid()}-{os.urandom(4).hex()}.partial")
        try:
            with partial.open("wb") as file:
                with suppress(OSError):  # there is no old file, or the disk keeps no permissions
                    shutil.copymode(target, partial)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


def as_text(name: str) -> str:
    """A file's name or an argument as Unicode: bytes that the locale could not decode are taken as UTF-8."""
    return _UNDECODED.sub(lambda run: run[0].encode(errors="surrogateescape").decode(errors="replace"), name)
