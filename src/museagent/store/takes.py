"""Graded takes, with their labels and a teacher's notes. A grading is opaque here."""

import sqlite3
from dataclasses import dataclass

from museagent.errors import MuseAgentError
from museagent.store.database import LARGEST_ID, reading, transaction


@dataclass(frozen=True, slots=True)
class StoredTake:
    id: int
    version: str
    player: str
    date: str
    piece: str
    sources: str
    grading: bytes
    dismissed: frozenset[str]
    comments: tuple[tuple[int, str], ...]


def find(recording_key: str, score_key: str) -> StoredTake | None:
    with reading() as database:
        query = "SELECT * FROM takes WHERE recording_key = ? AND score_key = ?"
        row = database.execute(query, (recording_key, score_key)).fetchone()
        return _stored(database, row) if row else None


def get(take: int) -> StoredTake:
    with reading() as database:
        return _stored(database, _row(database, take))


def labels() -> list[tuple[int, str, str]]:
    """The id, player and piece of every take, oldest first."""
    with reading() as database:
        return [tuple(row) for row in database.execute("SELECT id, player, piece FROM takes ORDER BY date, id")]


def save(
    recording_key: str, score_key: str, *, version: str, date: str, title: str, sources: str, grading: bytes
) -> int:
    """Add a take, or replace its grading and keep its labels. A new score's `title` is made unique."""
    with transaction() as database:
        query = """
            INSERT INTO takes VALUES (NULL, ?, ?, ?, '', ?, ?, ?, ?)
            ON CONFLICT (recording_key, score_key)
            DO UPDATE SET version = excluded.version, sources = excluded.sources, grading = excluded.grading
            RETURNING id"""
        row = (recording_key, score_key, version, date, _piece_name(database, score_key, title), sources, grading)
        return database.execute(query, row).fetchall()[0]["id"]


def relabel(take: int, *, player: str | None = None, date: str | None = None, piece: str | None = None) -> None:
    with transaction() as database:
        _row(database, take)
        query = "UPDATE takes SET player = coalesce(?, player), date = coalesce(?, date), piece = coalesce(?, piece)"
        database.execute(f"{query} WHERE id = ?", (player, date, piece, take))


def delete(takes: list[int]) -> None:
    """Delete all of them or, if one is unknown, none."""
    with transaction() as database:
        for take in set(takes):
            _row(database, take)
            database.execute("DELETE FROM takes WHERE id = ?", (take,))


def set_dismissed(take: int, finding: str, *, dismissed: bool) -> None:
    with transaction() as database:
        _row(database, take)
        database.execute("DELETE FROM dismissed_findings WHERE take = ? AND finding = ?", (take, finding))
        if dismissed:
            database.execute("INSERT INTO dismissed_findings VALUES (?, ?)", (take, finding))


def set_comment(take: int, bar: int, text: str) -> None:
    with transaction() as database:
        _row(database, take)
        database.execute("DELETE FROM bar_comments WHERE take = ? AND bar = ?", (take, bar))
        if text:
            database.execute("INSERT INTO bar_comments VALUES (?, ?, ?)", (take, bar, text))


def _row(database: sqlite3.Connection, take: int) -> sqlite3.Row:
    row = database.execute("SELECT * FROM takes WHERE id = ?", (take,)).fetchone() if 0 < take <= LARGEST_ID else None
    if row is None:
        raise MuseAgentError(f"there is no take {take}; `museagent takes list` shows them")
    return row


def _stored(database: sqlite3.Connection, row: sqlite3.Row) -> StoredTake:
    dismissed = database.execute("SELECT finding FROM dismissed_findings WHERE take = ?", (row["id"],))
    comments = database.execute("SELECT bar, text FROM bar_comments WHERE take = ? ORDER BY bar", (row["id"],))
    return StoredTake(
        **{name: row[name] for name in ("id", "version", "player", "date", "piece", "sources", "grading")},
        dismissed=frozenset(finding for (finding,) in dismissed),
        comments=tuple(map(tuple, comments)),
    )


def _piece_name(database: sqlite3.Connection, score_key: str, title: str) -> str:
    query = "SELECT piece FROM takes WHERE score_key = ? ORDER BY id DESC"
    if known := database.execute(query, (score_key,)).fetchone():
        return known["piece"]
    taken = {piece for (piece,) in database.execute("SELECT DISTINCT piece FROM takes")}
    return next(
        name
        for count in range(1, len(taken) + 2)
        if (name := f"{title} ({count})" if count > 1 else title) not in taken
    )
