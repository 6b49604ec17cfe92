"""Readings and transcriptions, kept under the content of their files and the version of what made them."""

import hashlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

from museagent.files import naming
from museagent.store import codec
from museagent.store.database import reading, transaction

T = TypeVar("T")

MAX_CACHE_BYTES = 10**9
_ENTRIES_BETWEEN_CHECKS = 100


def content_hash(path: Path) -> str:
    """The SHA-256 of a file, in hex."""
    with naming(path), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def content_key(paths: Iterable[Path], *details: object) -> str:
    """A name for these files' content, wherever they are, and for `details` of what is wanted from them."""
    parts = [*map(content_hash, paths), *map(str, details)]
    return hashlib.sha256("\0".join(parts).encode(errors="surrogatepass")).hexdigest()


def recall(key: str, version: str, kind: type[T]) -> T | None:
    """What was kept under `key` by this version, if anything."""
    with reading() as database:
        query = "SELECT data FROM perceptions WHERE key = ? AND version = ?"
        row = database.execute(query, (key, f"{version} {codec.layout(kind)}")).fetchone()
    try:
        return codec.loads(row["data"], kind) if row else None
    except ValueError:
        return None


def keep(key: str, version: str, kind: type[T], value: T) -> None:
    """Store `value`, in place of what an older version made of the same key. The oldest entries make room."""
    row = (key, f"{version} {codec.layout(kind)}", codec.dumps(value, kind))
    with transaction() as database:
        position = database.execute("INSERT OR REPLACE INTO perceptions VALUES (?, ?, ?)", row).lastrowid or 0
        if position % _ENTRIES_BETWEEN_CHECKS == 0:
            totals = "SELECT rowid AS id, sum(length(data)) OVER (ORDER BY rowid DESC) AS total FROM perceptions"
            statement = f"DELETE FROM perceptions WHERE rowid <= (SELECT max(id) FROM ({totals}) WHERE total > ?)"
            database.execute(statement, (MAX_CACHE_BYTES,))


def remembered(key: str, version: str, kind: type[T], make: Callable[[], T]) -> T:
    """The kept value, or else `make()`, which is then kept. No lock is held while it runs."""
    value = recall(key, version, kind)
    if value is None:
        value = make()
        keep(key, version, kind, value)
    return value


def forget_all() -> int:
    """Empty the cache, and return how many entries it had."""
    with transaction() as database:
        return database.execute("DELETE FROM perceptions").rowcount
