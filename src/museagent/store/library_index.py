"""The library's two full-text indexes, of notes and of words, and the tracks that matches are checked against."""

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from museagent.store.library import Database, insert, marks


@dataclass(frozen=True, slots=True)
class Filter:
    """Which pieces may be found. `words` and `signs` are FTS5 expressions."""

    words: str = ""
    signs: str = ""
    keys: tuple[str, ...] = ()
    difficulty: tuple[int, int] | None = None
    pieces: tuple[int, ...] | None = None


def put_tracks(database: Database, piece: int, columns: Mapping[str, Any], grams: str) -> None:
    track = insert(database, "library_tracks", {"piece": piece, **columns})
    database.execute("INSERT INTO library_grams (rowid, grams) VALUES (?, ?)", (track, grams))


def tracks_of(database: Database, piece: int, columns: Sequence[str] = ("*",)) -> sqlite3.Row | None:
    return database.execute(f"SELECT {', '.join(columns)} FROM library_tracks WHERE piece = ?", (piece,)).fetchone()


def delete_tracks(database: Database, track: int, grams: str | None) -> None:
    """The index keeps no text, so it must be told what it held. Grams left in it point at an id never used again."""
    if grams is not None:
        statement = "INSERT INTO library_grams (library_grams, rowid, grams) VALUES ('delete', ?, ?)"
        database.execute(statement, (track, grams))
    database.execute("DELETE FROM library_tracks WHERE id = ?", (track,))


def candidates(
    database: Database, columns: Sequence[str], grams: str, only: Filter, *, sizes: range | None = None
) -> sqlite3.Cursor:
    """The tracks that satisfy an expression over grams, or all if it is empty, the oldest first."""
    source, (conditions, values) = "library_tracks t", _conditions(only)
    if sizes:
        conditions, values = ["t.size >= ? AND t.size < ?", *conditions], [sizes.start, sizes.stop, *values]
    if expression := " AND ".join(f"({part})" for part in (grams, only.signs) if part):
        source = "library_grams g CROSS JOIN library_tracks t ON t.id = g.rowid"
        conditions, values = ["library_grams MATCH ?", *conditions], [expression, *values]
    wanted = ", ".join(f"t.{column}" for column in ("piece", *columns))
    return database.execute(f"SELECT {wanted} FROM {source} WHERE {' AND '.join(conditions) or 1}", values)


def holders(database: Database, gram: str, most: int) -> list[int]:
    """The ids of up to `most` tracks that hold a gram."""
    query = "SELECT json_group_array(rowid) FROM (SELECT rowid FROM library_grams WHERE library_grams MATCH ? LIMIT ?)"
    return json.loads(database.execute(query, (gram, most)).fetchone()[0])


def track_sizes(database: Database, tracks: Sequence[int]) -> list[sqlite3.Row]:
    query = "SELECT id, piece, size FROM library_tracks INDEXED BY library_track_sizes"
    return database.execute(f"{query} WHERE id IN (SELECT value FROM json_each(?))", (json.dumps(tracks),)).fetchall()


def track_count(database: Database) -> int:
    return database.execute("SELECT count(*) FROM library_tracks").fetchone()[0]


def put_words(database: Database, piece: int, columns: Mapping[str, str]) -> None:
    """Set these columns, and keep the others."""
    old = database.execute("SELECT * FROM library_words WHERE rowid = ?", (piece,)).fetchone()
    delete_words(database, piece)
    insert(database, "library_words", {"rowid": piece, **dict(old or {}), **columns})


def delete_words(database: Database, piece: int) -> None:
    database.execute("DELETE FROM library_words WHERE rowid = ?", (piece,))


def pieces_by_words(database: Database, expression: str, only: Filter) -> Iterator[int]:
    """The best match first: a word counts most in the title and least in the lyrics."""
    conditions, values = _conditions(only, "w.rowid")
    if only.signs:
        signed = "SELECT t.piece FROM library_grams g JOIN library_tracks t ON t.id = g.rowid"
        conditions, values = [*conditions, f"+w.rowid IN ({signed} WHERE library_grams MATCH ?)"], [*values, only.signs]
    where = " AND ".join(("library_words MATCH ?", *conditions))
    order = "bm25(library_words, 12, 8, 8, 6, 4, 3, 3, 3, 8, 6, 3, 1)"
    rows = database.execute(
        f"SELECT w.rowid FROM library_words w WHERE {where} ORDER BY {order}", [expression, *values]
    )
    return (row[0] for row in rows)


def has_word(database: Database, word: str) -> bool:
    return bool(database.execute("SELECT 1 FROM library_vocabulary WHERE term = ?", (word,)).fetchone())


def vocabulary(database: Database, shortest: int, longest: int) -> list[str]:
    query = "SELECT term FROM library_vocabulary WHERE length(term) BETWEEN ? AND ?"
    return [row[0] for row in database.execute(query, (shortest, longest))]


def _conditions(only: Filter, piece: str = "t.piece") -> tuple[list[str], list[Any]]:
    conditions: list[str] = []
    values: list[Any] = []
    if only.words:
        conditions.append(f"+{piece} IN (SELECT rowid FROM library_words WHERE library_words MATCH ?)")
        values.append(only.words)
    if only.keys:
        conditions.append(f"(SELECT key FROM library_pieces WHERE id = {piece}) IN ({marks(only.keys)})")
        values += only.keys
    if only.difficulty:
        conditions.append(f"(SELECT difficulty FROM library_pieces WHERE id = {piece}) BETWEEN ? AND ?")
        values += only.difficulty
    if only.pieces is not None:
        conditions.append(f"{piece} IN (SELECT value FROM json_each(?))")
        values.append(json.dumps(only.pieces))
    return conditions, values
