"""Opening the database, and bringing its schema up to date.

The schema is the files `schema/<version>/<area>.sql`. Each is run once, in order of version, so a change to a
released table is a file in a new folder.
"""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from museagent.errors import DISK_FULL, StoreError, cause_of

SCHEMA_FOLDER = Path(__file__).with_name("schema")
BUSY_TIMEOUT_S = 30.0
LARGEST_ID = 2**63 - 1

_ELSEWHERE = "or set MUSEAGENT_HOME to another folder"
_DAMAGED = "the database is damaged; move it and any -wal file away, then put a backup in its place or start afresh"
_CAUSES = {
    sqlite3.SQLITE_FULL: DISK_FULL,
    sqlite3.SQLITE_IOERR: f"the disk failed or is full; free some space and try again, {_ELSEWHERE}",
    sqlite3.SQLITE_BUSY: "another program has kept the database locked; try again when it has finished",
    sqlite3.SQLITE_READONLY: f"the database is read-only; allow writing to it and its folder, {_ELSEWHERE}",
    sqlite3.SQLITE_CANTOPEN: f"cannot open the database; check its folder's permissions and free space, {_ELSEWHERE}",
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
}


def home() -> Path:
    """The folder of the user's state: `MUSEAGENT_HOME`, or the platform's data directory."""
    if folder := os.environ.get("MUSEAGENT_HOME"):
        return Path(folder).expanduser()
    import platformdirs

    return platformdirs.user_data_path("museagent", appauthor=False)


def database_path() -> Path:
    return home() / "museagent.sqlite"


def connect() -> sqlite3.Connection:
    """A new connection, for one thread, with rows by name and foreign keys on. The caller commits and closes it."""
    path = database_path()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(path, timeout=BUSY_TIMEOUT_S, isolation_level="IMMEDIATE")
    except OSError as error:
        raise StoreError(path.parent, f"{cause_of(error)}; or set MUSEAGENT_HOME to another folder") from error
    except sqlite3.Error as error:
        raise _explained(error) from error
    try:
        database.row_factory = sqlite3.Row
        _use_write_ahead_log(database)
        database.execute("PRAGMA synchronous = NORMAL")
        _migrate(database, path)
        database.execute("PRAGMA foreign_keys = ON")
    except BaseException as error:
        database.close()
        if isinstance(error, sqlite3.Error):
            raise _explained(error) from error
        raise
    return database


@contextmanager
def reading() -> Iterator[sqlite3.Connection]:
    """A connection that sees one unchanging state, and holds up no writer."""
    with _transaction("BEGIN") as database:
        yield database


@contextmanager
def transaction() -> Iterator[sqlite3.Connection]:
    """A connection that holds the write lock. Everything is committed at the end, or nothing."""
    with _transaction("BEGIN IMMEDIATE") as database:
        yield database


def compact() -> None:
    """Give the space of what was deleted back to the disk, and leave no trace of it in the file."""
    with _transaction("") as database:
        database.execute("VACUUM")
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")


@contextmanager
def _transaction(begin: str) -> Iterator[sqlite3.Connection]:
    try:
        with closing(connect()) as database, database:
            database.execute(begin)
            yield database
    except sqlite3.DatabaseError as error:
        raise _explained(error) from error


def _explained(error: sqlite3.Error) -> StoreError:
    cause = _CAUSES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, f"cannot use the database: {error}")
    return StoreError(database_path(), cause)


def _use_write_ahead_log(database: sqlite3.Connection) -> None:
    # SQLite does not wait for its lock here, so two first runs would otherwise collide.
    deadline = time.monotonic() + BUSY_TIMEOUT_S
    while True:
        try:
            database.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.02)


def _migrate(database: sqlite3.Connection, path: Path) -> None:
    scripts = {(int(script.parent.name), script.stem): script for script in SCHEMA_FOLDER.glob("*/*.sql")}
    latest = max(scripts)[0]
    applied = _applied(database)
    if applied and max(applied)[0] > latest:
        raise StoreError(path, "this database was written by a newer museagent; upgrade to use it")
    if scripts.keys() <= applied:
        return
    with database:
        database.execute("BEGIN IMMEDIATE")
        database.execute("CREATE TABLE IF NOT EXISTS migrations (version INTEGER NOT NULL, area TEXT NOT NULL)")
        for step in sorted(scripts.keys() - _applied(database)):
            for statement in _statements(scripts[step].read_text(encoding="utf-8")):
                database.execute(statement)
            database.execute("INSERT INTO migrations VALUES (?, ?)", step)
        database.execute(f"PRAGMA user_version = {latest}")


def _applied(database: sqlite3.Connection) -> set[tuple[int, str]]:
    if not database.execute("PRAGMA user_version").fetchone()[0]:
        return set()
    return {(row["version"], row["area"]) for row in database.execute("SELECT * FROM migrations")}


def _statements(script: str) -> Iterator[str]:
    """One statement at a time, because `executescript` would commit half a migration."""
    pending = ""
    for piece in script.split(";"):
        pending += piece + ";"
        if sqlite3.complete_statement(pending):
            yield pending
            pending = ""
