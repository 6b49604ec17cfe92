"""Choosing the reader or writer for a file, and naming the file when it fails."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from museagent.errors import FileError
from museagent.files import write_atomically
from museagent.formats.kern.read import read_kern
from museagent.formats.midi.events import read_events
from museagent.formats.midi.performance import performance_bytes, performance_of
from museagent.formats.musicxml.read import read_musicxml
from museagent.formats.source import MAX_FILE_BYTES, FormatError, parse_xml, unzip_score
from museagent.score import Performance, Score

SCORE_SUFFIXES = frozenset({".musicxml", ".xml", ".mxl", ".abc", ".krn", ".kern", ".mei", ".mid", ".midi"})


def read_score(path: str | PathLike[str]) -> Score:
    """Read a file in any of `SCORE_SUFFIXES`. Raises `FileError`."""
    with _blaming(path):
        data = _read_bytes(Path(path))
        if Path(path).suffix.lower() in (".krn", ".kern"):
            return read_kern(data.decode("utf-8-sig", errors="replace"))[0]
        return read_musicxml(parse_xml(unzip_score(data) if data.startswith(b"PK") else data))


def parse_score(text: str, suffix: str) -> Score:
    """Read music given as text, in the format of a suffix such as `.abc`. Raises `FileError`."""
    with _blaming(f"the {suffix} text"):
        return read_musicxml(parse_xml(text))


def read_performance(path: str | PathLike[str]) -> Performance:
    """Read a MIDI file as played notes and pedal. Raises `FileError`."""
    with _blaming(path):
        return performance_of(read_events(_read_bytes(Path(path))))


def write_performance(performance: Performance, path: str | PathLike[str]) -> None:
    """Write a MIDI file. Raises `FileError`, leaving any old file as it was."""
    with _blaming(path):
        write_atomically(Path(path), performance_bytes(performance))


def _read_bytes(path: Path) -> bytes:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise FormatError(f"larger than {MAX_FILE_BYTES // 10**6} MB")
    if not (data := path.read_bytes()).strip():
        raise FormatError("the file is empty")
    return data


@contextmanager
def _blaming(path: str | PathLike[str]) -> Iterator[None]:
    try:
        yield
    except FormatError as error:
        raise FileError(path, str(error)) from None
    except OSError as error:
        raise FileError(path, (error.strerror or str(error)).lower()) from None
