"""Choosing the reader or writer for a file, and naming the file when it fails. Each format is imported when needed."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from os import PathLike
from pathlib import Path

from museagent.errors import FileError
from museagent.files import naming, write_atomically
from museagent.formats.limits import MAX_COMPACT_BYTES, MAX_FILE_BYTES, check_size
from museagent.formats.problems import FormatError
from museagent.formats.text import decode
from museagent.score import Performance, Score

MIDI_SUFFIXES = frozenset({".mid", ".midi"})
_XML_SUFFIXES = frozenset({".musicxml", ".xml", ".mxl", ".mei"})
SCORE_SUFFIXES = _XML_SUFFIXES | MIDI_SUFFIXES | {".abc", ".krn", ".kern"}

_WRITERS = {
    ".musicxml": ("musicxml.write", "musicxml_bytes"),
    ".xml": ("musicxml.write", "musicxml_bytes"),
    ".mxl": ("musicxml.write", "mxl_bytes"),
    ".abc": ("abc.write", "abc_bytes"),
    ".krn": ("kern.write", "kern_bytes"),
    ".kern": ("kern.write", "kern_bytes"),
    ".mei": ("mei.write", "mei_bytes"),
    ".mid": ("midi.write", "midi_bytes"),
    ".midi": ("midi.write", "midi_bytes"),
    ".svg": ("engrave", "svg_bytes"),
    ".pdf": ("engrave", "pdf_bytes"),
}
OUTPUT_SUFFIXES = frozenset(_WRITERS)
_LOOK_ALIKES = {
    (b"{\\rtf",): "it is rich text (RTF); save it as plain text",
    (b"<!doctype html", b"<html"): "it is a web page; download the score's own file from that page",
    (b"%pdf-",): "it is a PDF; give it a name that ends in .pdf",
}


def read_scores(path: str | PathLike[str]) -> list[Score]:
    """Every piece in a file: more than one in a tune book. Raises `FileError`."""
    with _blaming(path):
        return _parse(_read_bytes(Path(path)), Path(path).suffix.lower())


def read_score(path: str | PathLike[str]) -> Score:
    """Read a file in any of `SCORE_SUFFIXES`; of a tune book, the first piece, with a warning. Raises `FileError`."""
    return _first(read_scores(path))


def parse_score(text: str, suffix: str) -> Score:
    """Read music given as text, in the format of a suffix such as `.abc`. Raises `FileError`."""
    with _blaming(f"the {_normal(suffix)[1:]} text"):
        _check_size(len(text), _normal(suffix))
        return _first(_parse(text.removeprefix("\ufeff"), _normal(suffix)))


def score_bytes(score: Score, suffix: str) -> bytes:
    """The contents of a file with one of `OUTPUT_SUFFIXES`. Raises `FileError`."""
    with _blaming(f"the {_normal(suffix)[1:]} output"):
        return _serialise(score, _normal(suffix))


def write_score(score: Score, path: str | PathLike[str]) -> None:
    """Write the format that the suffix names. Raises `FileError`, leaving any old file as it was."""
    with _blaming(path):
        write_atomically(Path(path), _serialise(score, Path(path).suffix.lower()))


def read_performance(path: str | PathLike[str]) -> Performance:
    """Read a MIDI file as played notes and pedal. Raises `FileError`."""
    from museagent.formats.midi.events import read_events
    from museagent.formats.midi.performance import performance_of

    with _blaming(path):
        return performance_of(read_events(_read_bytes(Path(path))))


def write_performance(performance: Performance, path: str | PathLike[str]) -> None:
    """Write a MIDI file. Raises `FileError`, leaving any old file as it was."""
    from museagent.formats.midi.performance import performance_bytes

    with _blaming(path):
        write_atomically(Path(path), performance_bytes(performance))


def _normal(suffix: str) -> str:
    return "." + suffix.lower().removeprefix(".")


def _first(scores: list[Score]) -> Score:
    if len(scores) == 1:
        return scores[0]
    return replace(scores[0], warnings=(*scores[0].warnings, f"this is the first of {len(scores)} pieces in the file"))


def _parse(source: bytes | str, suffix: str) -> list[Score]:
    if suffix not in SCORE_SUFFIXES:
        raise FormatError(f"not a score format; these are: {', '.join(sorted(SCORE_SUFFIXES))}")
    if suffix in _XML_SUFFIXES:
        return _parse_xml(source)
    if suffix in MIDI_SUFFIXES:
        from museagent.formats.midi.read import read_midi

        return [read_midi(source if isinstance(source, bytes) else b"")]
    text = source if isinstance(source, str) else decode(source)
    if suffix == ".abc":
        from museagent.formats.abc.read import read_abc

        return read_abc(text)
    from museagent.formats.kern.read import read_kern

    return read_kern(text)


def _parse_xml(source: bytes | str) -> list[Score]:
    from museagent.formats.xml import parse_xml, unzip_score

    root = parse_xml(unzip_score(source) if isinstance(source, bytes) and source.startswith(b"PK") else source)
    is_mei = "music-encoding.org" in root.tag or root.tag == "mei"
    for element in root.iter("{*}*") if "}" in root.tag else ():
        element.tag = element.tag.rpartition("}")[2]
    if is_mei:
        from museagent.formats.mei.read import read_mei

        return read_mei(root)
    from museagent.formats.musicxml.read import read_musicxml

    return [read_musicxml(root)]


def _serialise(score: Score, suffix: str) -> bytes:
    if suffix not in _WRITERS:
        raise FormatError(f"not a format that can be written; these are: {', '.join(sorted(_WRITERS))}")
    if not score.bars or not score.parts:
        raise FormatError("there is no music to write")
    module, function = _WRITERS[suffix]
    return getattr(import_module(f"museagent.formats.{module}"), function)(score)


def _check_size(size: int, suffix: str) -> None:
    check_size(MAX_FILE_BYTES if suffix in _XML_SUFFIXES else MAX_COMPACT_BYTES, size)


def _read_bytes(path: Path) -> bytes:
    _check_size(path.stat().st_size, path.suffix.lower())
    data = path.read_bytes()
    if not data or data.isspace():
        raise FormatError("the file is empty")
    for openings, cause in _LOOK_ALIKES.items():
        if data[:100].lstrip().lower().startswith(openings):
            raise FormatError(cause)
    return data


@contextmanager
def _blaming(path: str | PathLike[str]) -> Iterator[None]:
    try:
        with naming(path):
            yield
    except FormatError as error:
        raise FileError(path, str(error)) from None
