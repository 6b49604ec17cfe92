"""Stored corrections."""

import json
import uuid
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from museagent.store.database import reading, transaction


@dataclass(frozen=True, slots=True)
class Stored:
    digest: str
    slot: str
    data: str
    step: str = ""


def add_step(rows: Iterable[Stored]) -> None:
    step = uuid.uuid4().hex
    with transaction() as database:
        values = [(step, row.digest, json.dumps(row.slot), row.data) for row in rows]
        database.executemany("INSERT INTO corrections VALUES (NULL, ?, ?, ?, ?)", values)


def delete_step(step: str) -> None:
    with transaction() as database:
        database.execute("DELETE FROM corrections WHERE step = ?", (step,))


def for_files(digests: Sequence[str], slots: Sequence[str]) -> list[Stored]:
    """The oldest first. Slots are kept as JSON strings, since a path need not be valid Unicode."""
    query = """
        SELECT digest, slot, data, step FROM corrections
        WHERE digest IN (SELECT value FROM json_each(?)) OR slot IN (SELECT value FROM json_each(?)) ORDER BY id
    """
    with reading() as database:
        rows = database.execute(query, (json.dumps(digests), json.dumps(list(map(json.dumps, slots))))).fetchall()
    return [Stored(row["digest"], json.loads(row["slot"]), row["data"], row["step"]) for row in rows]


def revision() -> tuple[int, int]:
    """How many corrections there are, and the last one's id: a pair that changes whenever they do."""
    with reading() as database:
        return tuple(database.execute("SELECT count(*), coalesce(max(id), 0) FROM corrections").fetchone())
