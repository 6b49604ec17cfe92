"""The library's items, their paths and their pieces. Every function works inside the caller's transaction."""

import json
import os
import sqlite3
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

Database = sqlite3.Connection

_PIECES = "SELECT p.*, i.kind, i.digest FROM library_pieces p JOIN library_items i ON i.id = p.item"


class Location(NamedTuple):
    path: Path
    item: int
    names: tuple[str, ...]
    stamp: str

    @property
    def files(self) -> tuple[Path, ...]:
        return tuple(self.path / name for name in self.names) or (self.path,)


def location_at(database: Database, path: Path) -> Location | None:
    row = database.execute("SELECT * FROM library_paths WHERE path = ?", (os.fsencode(path),)).fetchone()
    return row and _location(row)


def locations(database: Database, item: int | None = None) -> list[Location]:
    """Those of one item or of all, the first seen first."""
    where, values = ("", ()) if item is None else ("WHERE item = ?", (item,))
    return [_location(row) for row in database.execute(f"SELECT * FROM library_paths {where} ORDER BY id", values)]


def put_location(database: Database, location: Location) -> None:
    database.execute(
        "INSERT INTO library_paths (path, item, names, stamp) VALUES (?, ?, ?, ?) ON CONFLICT (path) "
        "DO UPDATE SET item = excluded.item, names = excluded.names, stamp = excluded.stamp",
        (os.fsencode(location.path), location.item, json.dumps(location.names), location.stamp),
    )


def delete_location(database: Database, path: Path) -> None:
    database.execute("DELETE FROM library_paths WHERE path = ?", (os.fsencode(path),))


def item(database: Database, item_id: int) -> sqlite3.Row:
    return database.execute("SELECT * FROM library_items WHERE id = ?", (item_id,)).fetchone()


def item_with(database: Database, digest: str) -> sqlite3.Row | None:
    return database.execute("SELECT * FROM library_items WHERE digest = ?", (digest,)).fetchone()


def put_item(database: Database, item_id: int | None, digest: str, kind: str, version: str) -> int:
    return _put(database, "library_items", item_id, {"digest": digest, "kind": kind, "version": version})


def delete_item(database: Database, item_id: int) -> None:
    database.execute("DELETE FROM library_items WHERE id = ?", (item_id,))


def piece(database: Database, piece_id: int) -> sqlite3.Row | None:
    return database.execute(f"{_PIECES} WHERE p.id = ?", (piece_id,)).fetchone() if abs(piece_id) < 2**63 else None


def pieces(database: Database, item_id: int | None = None) -> sqlite3.Cursor:
    where, values = ("", ()) if item_id is None else ("WHERE p.item = ?", (item_id,))
    return database.execute(f"{_PIECES} {where} ORDER BY p.item, p.position", values)


def pieces_with(database: Database, digest: str) -> list[sqlite3.Row]:
    """The pieces of the item with this content; none if it is not in the library."""
    found = item_with(database, digest)
    return pieces(database, found["id"]).fetchall() if found else []


def recordings_of(database: Database, piece_id: int) -> list[int]:
    return [row[0] for row in database.execute("SELECT id FROM library_pieces WHERE recording_of = ?", (piece_id,))]


def put_piece(database: Database, piece_id: int | None, **columns: Any) -> int:
    """Insert a piece, or change these columns of one."""
    return _put(database, "library_pieces", piece_id, columns)


def delete_piece(database: Database, piece_id: int) -> None:
    database.execute("DELETE FROM library_pieces WHERE id = ?", (piece_id,))


def score_data(database: Database, piece_id: int) -> bytes:
    return database.execute("SELECT data FROM library_scores WHERE piece = ?", (piece_id,)).fetchone()[0]


def unlinked_recordings(database: Database) -> sqlite3.Cursor:
    return database.execute(
        "SELECT s.* FROM library_items i CROSS JOIN library_pieces p ON p.item = i.id "
        "CROSS JOIN library_scores s ON s.piece = p.id "
        "WHERE i.kind = 'audio' AND p.recording_of IS NULL AND NOT p.pinned"
    )


def put_score_data(database: Database, piece_id: int, data: bytes) -> None:
    database.execute("INSERT OR REPLACE INTO library_scores VALUES (?, ?)", (piece_id, data))


def insert(database: Database, table: str, columns: Mapping[str, Any]) -> int:
    statement = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({marks(list(columns))})"
    return database.execute(statement, list(columns.values())).lastrowid or 0


def marks(values: Sequence[object]) -> str:
    return ", ".join("?" * len(values))


def _put(database: Database, table: str, row_id: int | None, columns: Mapping[str, Any]) -> int:
    if row_id is None:
        return insert(database, table, columns)
    changes = ", ".join(f"{name} = ?" for name in columns)
    database.execute(f"UPDATE {table} SET {changes} WHERE id = ?", (*columns.values(), row_id))
    return row_id


def _location(row: sqlite3.Row) -> Location:
    return Location(Path(os.fsdecode(row["path"])), row["item"], tuple(json.loads(row["names"])), row["stamp"])
