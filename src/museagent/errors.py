"""The errors that users see."""

import errno
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike

DISK_FULL = "the disk is full; free some space and try again"

_CAUSES = {
    errno.ENOSPC: DISK_FULL,
    errno.EDQUOT: DISK_FULL,
    errno.EFBIG: "this disk allows no file so large; use another",
    errno.EROFS: "the disk is read-only; use another",
}


class MuseAgentError(Exception):
    """A failure that the user can act on. The message is one line."""


class FileError(MuseAgentError):
    """A file that cannot be read or written, and why."""

    def __init__(self, path: str | PathLike[str], cause: str) -> None:
        super().__init__(path, cause)
        self.path = path
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"


class StoreError(FileError):
    """The database cannot be used. That is no fault of the file at hand, so a run over many files stops."""


class MissingExtraError(MuseAgentError):
    """A feature whose optional packages are not installed."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(feature, extra)

    def __str__(self) -> str:
        feature, extra = self.args
        return f'{feature} needs the "{extra}" extra: {_how_to_add(extra)}'


EXPECTED = (MuseAgentError, OSError, MemoryError)  # failures that are no fault of the program's


@contextmanager
def needing(feature: str, extra: str) -> Iterator[None]:
    """Goes around the imports of an extra's packages."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(feature, extra) from error


def cause_of(error: OSError) -> str:
    """The system's reason, worded to follow a file's name."""
    return _CAUSES.get(error.errno or 0) or (error.strerror or str(error)).lower()


def one_line(error: BaseException) -> str:
    """The message for one of `EXPECTED`."""
    if isinstance(error, MemoryError):
        return "out of memory; close other programs, or take fewer pages or files at once"
    if isinstance(error, OSError):
        return f"{error.filename}: {cause_of(error)}" if error.filename else cause_of(error)
    return str(error)


def _how_to_add(extra: str) -> str:
    """The command that suits the way in which this copy was installed."""
    import json
    from importlib.metadata import distribution

    installed = distribution("museagent")
    origin = json.loads(installed.read_text("direct_url.json") or "{}")
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    if (installed.read_text("INSTALLER") or "").strip() != "uv":
        return f'run: {python} -m pip install "museagent[{extra}]"'
    if origin.get("dir_info", {}).get("editable"):
        return f"in the museagent folder, run: uv sync --inexact --extra {extra}"
    return f'run: uv pip install --python {python} "museagent[{extra}]"'
