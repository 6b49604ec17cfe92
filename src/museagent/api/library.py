"""The library: adding to it, its catalogue, and looking after it. Users' files are only ever read."""

import os
import sqlite3
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path

from museagent.api.loading import AnyPath, Paths, Progress, as_paths
from museagent.errors import FileError, MuseAgentError
from museagent.files import naming, write_atomically
from museagent.library import catalogue, spreadsheet
from museagent.library.records import FIELDS, Duplicates, Imported, Piece, Report
from museagent.library.walking import Grouping
from museagent.score import Score
from museagent.store import library as store
from museagent.store.database import connect, database_path, reading, transaction


def add_to_library(
    paths: Paths,
    *,
    images: Grouping = "auto",
    jobs: int | None = None,
    cluster: str | None = None,
    progress: Progress | None = None,
) -> Report:
    """Add files and folders, skipping what is unchanged. A file that fails is reported, and stops nothing.

    `images` says whether a folder's pictures are the pages of one item (`folder`) or an item each; by default they are
    pages if they are numbered as pages. Reading takes `jobs` processes, by default one a core, or the Ray cluster at
    the address `cluster`. The processes are spawned, so a script needs its `if __name__ == "__main__"`.
    """
    from museagent.api.library_adding import Run

    return Run(jobs=jobs, cluster=cluster, progress=progress).add([_absolute(path) for path in as_paths(paths)], images)


def refresh_library(
    pieces: Iterable[int] | None = None,
    *,
    jobs: int | None = None,
    cluster: str | None = None,
    progress: Progress | None = None,
) -> Report:
    """Read again whatever has changed or was read by an older reader, or else the items of these pieces."""
    from museagent.api.library_adding import Run

    with reading() as database:
        items = None if pieces is None else [catalogue.piece_row(database, piece)["item"] for piece in pieces]
    return Run(jobs=jobs, cluster=cluster, progress=progress).refresh(items)


def list_pieces(
    under: AnyPath | None = None,
    *,
    missing: str | None = None,
    doubtful: float | None = None,
    offline: bool = False,
    recordings: bool = False,
) -> list[Piece]:
    """Every piece, or those `under` a path, without the field `missing`, with the share `doubtful` of bars in doubt."""
    if missing is not None and missing not in FIELDS:
        raise MuseAgentError(f"there is no field {missing!r}; the fields are {', '.join(FIELDS)}")
    with reading() as database:
        rows = store.pieces(database) if under is None else _rows_under(database, Path(under))
        pieces = [catalogue.piece_of(database, row) for row in rows]
    return [
        piece
        for piece in pieces
        if not (missing and piece.fields[missing])
        and (doubtful is None or piece.doubtful_bars >= max(doubtful * piece.bars, 1))
        and (piece.offline or not offline)
        and (piece.kind == "audio" or piece.recording_of or not recordings)
    ]


def is_library_empty() -> bool:
    with reading() as database:
        return store.pieces(database).fetchone() is None


def get_piece(piece: int) -> Piece:
    with reading() as database:
        return catalogue.get_piece(database, piece)


def piece_score(piece: int) -> Score:
    """The music as the library has it, even when its file is offline."""
    from museagent.library.shelving import stored_score

    with reading() as database:
        return stored_score(database, piece)


def find_pieces(target: int | AnyPath) -> list[Piece]:
    """The piece with this id, or those in a file or under a folder."""
    number = _number(target)
    return list_pieces(str(target)) if number is None else [get_piece(number)]


def remove_from_library(targets: Sequence[int | AnyPath]) -> int:
    """Forget pieces by id, or files and folders by path. Returns how many pieces went; a copy elsewhere keeps one."""
    from museagent.library import shelving

    with transaction() as database:
        numbers = {target: _number(target) for target in targets}
        rows = [catalogue.piece_row(database, number) for number in set(numbers.values()) if number is not None]
        paths = [Path(str(target)) for target, number in numbers.items() if number is None]
        locations = [location for path in paths for location in _locations_under(database, path)]
        for row in rows:
            shelving.remove_piece(database, row["id"])
        for location in locations:
            store.delete_location(database, location.path)
        items = {row["item"] for row in rows} | {location.item for location in locations}
        gone = [i for i in items if not (store.locations(database, i) and store.pieces(database, i).fetchall())]
        return len(rows) + sum(shelving.remove_item(database, item) for item in gone)


def edit_piece(piece: int, values: Mapping[str, str | None]) -> Piece:
    """Set catalogue fields. They win over what is read, now or later; None gives a field back to the reader."""
    with transaction() as database:
        catalogue.edit(database, piece, values)
        return catalogue.get_piece(database, piece)


def split_piece(piece: int, *, bar: int | None = None, page: int | None = None) -> tuple[Piece, Piece]:
    """Start a new piece at a bar, at the top of a page (counted on through a folder), or at a bar of a page."""
    from museagent.library import shelving

    if bar is None and page is None:
        raise MuseAgentError("say where the new piece starts, with --bar or --page")
    with transaction() as database:
        new = shelving.split(database, piece, bar=bar, page=page)
        return catalogue.get_piece(database, piece), catalogue.get_piece(database, new)


def merge_pieces(pieces: Sequence[int]) -> Piece:
    """Join pieces that follow one another in one item."""
    from museagent.library import shelving

    with transaction() as database:
        return catalogue.get_piece(database, shelving.merge(database, pieces))


def link_recording(recording: int, piece: int | None) -> Piece:
    """Say which piece a recording or a MIDI file plays, or that it plays none."""
    with transaction() as database:
        if catalogue.piece_row(database, recording)["kind"] not in ("audio", "midi"):
            raise MuseAgentError(f"piece {recording} is written music, not a recording")
        if piece is not None and (piece == recording or catalogue.piece_row(database, piece)["kind"] == "audio"):
            raise MuseAgentError(f"piece {piece} is a recording, not written music")
        store.put_piece(database, recording, recording_of=piece, pinned=1)
        return catalogue.get_piece(database, recording)


def piece_number(name: AnyPath) -> int | None:
    """The number that was typed in place of a file, unless a file has that name."""
    return None if Path(name).exists() else _number(str(name))


def recording_path(recording: AnyPath) -> Path:
    """A file as it is; for a number that is no file's name, the recording that has it or is linked to that piece."""
    if (number := piece_number(recording)) is None:
        return Path(recording)
    piece = get_piece(number)
    heard = [piece] if piece.kind in ("audio", "midi") else [get_piece(other) for other in piece.recordings]
    if not heard:
        raise MuseAgentError(f"the library has no recording of piece {number}")
    return min(heard, key=lambda one: (one.offline, one.kind == "midi")).path


def find_duplicates() -> list[Duplicates]:
    """Groups of pieces that are editions, rescans or copies of one work."""
    from museagent.library import duplicates

    with reading() as database:
        return duplicates.find_duplicates(database)


def catalogue_csv() -> bytes:
    return spreadsheet.csv_bytes(list_pieces())


def export_catalogue(path: AnyPath) -> None:
    if Path(path).suffix.lower() != ".csv":
        raise FileError(path, "the catalogue is written as CSV; give a name that ends in .csv")
    write_atomically(Path(path), catalogue_csv())


def import_catalogue(path: AnyPath) -> Imported:
    """Take catalogue fields from CSV, all rows or none."""
    pieces = list_pieces()
    with transaction() as database:
        return spreadsheet.import_csv(database, Path(path), pieces)


def back_up_library(path: AnyPath) -> Path:
    """Copy the whole database, safely even during a run, to a new file or into a folder. Returns the copy's path."""
    target = Path(path)
    if target.is_dir() or not (target.suffix or target.exists()):
        with naming(target):
            target.mkdir(exist_ok=True)
        target /= database_path().name
    if target.exists():
        raise FileError(target, "it exists already; a backup never replaces a file")
    try:
        with naming(target), tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as scratch:
            partial = Path(scratch, target.name)
            with closing(connect()) as database, closing(sqlite3.connect(partial)) as copy:
                database.backup(copy)
            partial.replace(target)
    except sqlite3.Error as error:
        raise FileError(target, f"{error}; check the free space there, and try again") from error
    return target


def _absolute(path: Path) -> Path:
    """With links to folders followed, as in a walk. A link to a file keeps its own name."""
    path = path.expanduser()
    return Path(os.path.realpath(path)) if path.is_dir() else Path(os.path.realpath(path.parent), path.name)


def _number(target: int | AnyPath) -> int | None:
    return int(target) if isinstance(target, int) or (isinstance(target, str) and target.isdecimal()) else None


def _rows_under(database: store.Database, path: Path) -> list[sqlite3.Row]:
    items = dict.fromkeys(location.item for location in _locations_under(database, path))
    return [row for item in items for row in store.pieces(database, item).fetchall()]


def _locations_under(database: store.Database, path: Path) -> list[store.Location]:
    root = _absolute(path)
    found = [place for place in store.locations(database) if place.path.is_relative_to(root) or root in place.files]
    if not found:
        raise FileError(path, "nothing in the library comes from this path; `museagent search` finds a piece's number")
    return found
