"""Turning paths into music: tell the kind of file, use the cache, else read or listen."""

import zlib
from collections.abc import Callable, Collection, Sequence
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Literal

from museagent.api.corrected import with_catalogue, with_corrections
from museagent.errors import FileError, MuseAgentError
from museagent.files import naming
from museagent.score import Performance, Score
from museagent.store.cache import content_key, recall, remembered

AnyPath = str | PathLike[str]
Paths = AnyPath | Sequence[AnyPath]
Progress = Callable[[int, int], None]  # done, total
Preview = Callable[[Score], None]
Kind = Literal["pages", "score", "midi", "audio"]

_PARSERS = ("formats", "notate", "score")
PROGRAMS = {
    ".capx": "capella",
    ".dorico": "Dorico",
    ".ly": "LilyPond",
    ".mscx": "MuseScore",
    ".mscz": "MuseScore",
    ".mus": "Finale",
    ".musx": "Finale",
    ".sib": "Sibelius",
}


def as_paths(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | PathLike) else [Path(path) for path in paths]


def kind_by_name(path: AnyPath) -> Kind | None:
    """What a file's suffix says that it holds. The file is not opened."""
    suffix = Path(path).suffix.lower()
    from museagent.formats import MIDI_SUFFIXES, SCORE_SUFFIXES

    if suffix in MIDI_SUFFIXES:
        return "midi"
    if suffix in SCORE_SUFFIXES:
        return "score"
    from museagent.sheet import PAGE_SUFFIXES

    if suffix in PAGE_SUFFIXES:
        return "pages"
    from museagent.audio import AUDIO_SUFFIXES

    return "audio" if suffix in AUDIO_SUFFIXES else None


def kind_of(path: AnyPath) -> Kind:
    """What a file holds. Raises `FileError` if it is missing, empty or not music."""
    path = Path(path)
    with naming(path):
        size = path.stat().st_size
    if not path.is_file():
        raise FileError(path, "is a folder, not a file" if path.is_dir() else "is not an ordinary file")
    if not size:
        raise FileError(path, "the file is empty")
    if kind := kind_by_name(path):
        return kind
    if program := PROGRAMS.get(path.suffix.lower()):
        raise FileError(path, f"this is {program}'s own format; export MusicXML, MIDI or a PDF from there")
    raise FileError(path, "not a PDF, picture, score (MusicXML, ABC, kern, MEI, MIDI) or recording, by its name")


def load_score(
    paths: Paths,
    *,
    pages: Collection[int] | None = None,
    progress: Progress | None = None,
    preview: Preview | None = None,
) -> Score:
    """One score from a score file, from a recording, or from any number of PDFs and pictures that are its pages.

    While pages are read, `preview` now and then gets the score so far, without the user's corrections.
    """
    files = as_paths(paths)
    score = load_uncorrected(files, pages=pages, progress=progress, preview=preview)
    return with_catalogue(with_corrections(score, files), files)


def load_uncorrected(
    paths: Paths,
    *,
    pages: Collection[int] | None = None,
    progress: Progress | None = None,
    preview: Preview | None = None,
) -> Score:
    """Like `load_score`, without the user's corrections."""
    files = as_paths(paths)
    kind = _common_kind(files, pages)
    if kind == "pages":
        from museagent import sheet

        def read_pages() -> Score:
            pieces = recall(_pieces_key(files, pages), sheet.reader_version(), tuple[Score, ...])
            if pieces and len(pieces) == 1:  # read already, for the library
                return pieces[0]
            return sheet.read_pages(files, pages=pages, progress=progress, preview=preview)

        return remembered(content_key(files, "score", sorted(pages or ())), sheet.reader_version(), Score, read_pages)
    if kind == "audio":
        from museagent.notate import notate

        return notate(load_performance(files[0], progress=progress))
    key = content_key(files, "score", files[0].suffix.lower())
    return remembered(key, source_version(*_PARSERS), Score, lambda: _read_score_file(files[0]))


def load_pieces(
    paths: Paths, *, pages: Collection[int] | None = None, progress: Progress | None = None
) -> tuple[Score, ...]:
    """Like `load_score`, but a book of pages or of tunes comes back as one score for each piece in it."""
    files = as_paths(paths)
    return tuple(with_corrections(piece, files) for piece in _uncorrected_pieces(files, pages, progress))


def _uncorrected_pieces(
    files: list[Path], pages: Collection[int] | None, progress: Progress | None
) -> tuple[Score, ...]:
    kind = _common_kind(files, pages)
    if kind == "score":
        from museagent.formats import read_scores

        key = content_key(files, "pieces", files[0].suffix.lower())
        return remembered(key, source_version(*_PARSERS), tuple[Score, ...], lambda: tuple(read_scores(files[0])))
    if kind != "pages":
        return (load_uncorrected(files, progress=progress),)
    from museagent import sheet

    return remembered(
        _pieces_key(files, pages),
        sheet.reader_version(),
        tuple[Score, ...],
        lambda: tuple(sheet.read_pieces(files, pages=pages, progress=progress)),
    )


def _pieces_key(files: list[Path], pages: Collection[int] | None) -> str:
    return content_key(files, "pieces", sorted(pages or ()))


def load_pasted(abc: str) -> Score:
    """A score from ABC that was typed or pasted."""
    from museagent.formats import parse_score

    version = source_version(*_PARSERS)
    return remembered(content_key([], "abc", abc), version, Score, lambda: parse_score(abc, ".abc"))


def load_performance(path: AnyPath, *, engine: str | None = None, progress: Progress | None = None) -> Performance:
    """The notes played in a recording or a MIDI file."""
    file = Path(path)
    kind = kind_of(file)
    if kind == "midi":
        from museagent.formats import read_performance

        return read_performance(file)
    if kind != "audio":
        raise FileError(file, "this is written music, not a recording or a MIDI file")
    from museagent import audio

    version = audio.engine_version(engine)  # in the key too, so that each engine keeps its own
    key = content_key([file], "performance", version)
    return remembered(key, version, Performance, lambda: audio.transcribe(file, engine=engine, progress=progress))


@cache
def source_version(*packages: str) -> str:
    """A version for results that depend only on the code of these packages of ours."""
    checksum = 0
    for package in packages:
        for file in sorted((Path(__file__).parents[1] / package).rglob("*")):
            if file.suffix in (".py", ".txt"):
                checksum = zlib.crc32(file.read_bytes(), checksum)
    return f"{checksum:08x}"


def _read_score_file(path: Path) -> Score:
    from museagent.formats import read_score

    return read_score(path)


def _common_kind(files: Sequence[Path], pages: Collection[int] | None) -> Kind:
    if not files:
        raise MuseAgentError("no file was given")
    kinds = [kind_of(file) for file in files]
    for file, kind in zip(files, kinds, strict=True):
        if kind != "pages" and len(files) > 1:
            raise FileError(file, "only PDFs and pictures can be joined into one score; take this file by itself")
        if kind != "pages" and pages:
            raise FileError(file, "pages can be chosen only from PDFs and pictures")
    return kinds[0]
