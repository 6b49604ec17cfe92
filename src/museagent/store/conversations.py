"""Stored conversations."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from museagent.errors import MuseAgentError
from museagent.store.database import LARGEST_ID, reading, transaction


@dataclass(frozen=True, slots=True)
class Turn:
    question: str
    files: tuple[Path, ...]
    reply: dict[str, Any]
    focus: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Summary:
    id: int
    updated: datetime
    turns: int
    first_question: str
    files: tuple[Path, ...]


def add_turn(conversation_id: int | None, turn: Turn) -> int:
    """Append to a conversation, or start one, and return its id."""
    with transaction() as database:
        (conversation_id,) = database.execute(
            "INSERT INTO conversations VALUES (?, ?) ON CONFLICT DO UPDATE SET updated = excluded.updated RETURNING id",
            (conversation_id, datetime.now(UTC).isoformat()),
        ).fetchone()
        question = turn.question.encode(errors="replace").decode()
        details = (json.dumps(detail, default=str) for detail in (turn.files, turn.reply, turn.focus))
        database.execute("INSERT INTO turns VALUES (NULL, ?, ?, ?, ?, ?)", (conversation_id, question, *details))
    return conversation_id


def turns_of(conversation_id: int) -> list[Turn]:
    if abs(conversation_id) > LARGEST_ID:
        raise _unknown(conversation_id)
    with reading() as database:
        rows = database.execute("SELECT * FROM turns WHERE conversation = ? ORDER BY id", (conversation_id,)).fetchall()
    if not rows:
        raise _unknown(conversation_id)
    return [Turn(r["question"], _paths(r["files"]), json.loads(r["reply"]), json.loads(r["focus"])) for r in rows]


def list_conversations(*, limit: int | None = None) -> list[Summary]:
    """The latest first."""
    query = """
        SELECT id, updated,
            (SELECT count(*) FROM turns WHERE conversation = c.id),
            (SELECT question FROM turns WHERE conversation = c.id ORDER BY id LIMIT 1),
            (SELECT files FROM turns WHERE conversation = c.id ORDER BY id DESC LIMIT 1)
        FROM (SELECT * FROM conversations ORDER BY updated DESC, id DESC LIMIT ?) AS c
    """
    with reading() as database:
        rows = database.execute(query, (-1 if limit is None else limit,)).fetchall()
    return [Summary(row[0], datetime.fromisoformat(row[1]), row[2], row[3], _paths(row[4])) for row in rows]


def delete_conversation(conversation_id: int) -> None:
    if abs(conversation_id) > LARGEST_ID:
        raise _unknown(conversation_id)
    with transaction() as database:
        if not database.execute("DELETE FROM conversations WHERE id = ?", (conversation_id,)).rowcount:
            raise _unknown(conversation_id)


def delete_all_conversations() -> int:
    with transaction() as database:
        return database.execute("DELETE FROM conversations").rowcount


def _paths(text: str) -> tuple[Path, ...]:
    return tuple(map(Path, json.loads(text)))


def _unknown(conversation_id: int) -> MuseAgentError:
    return MuseAgentError(f"there is no conversation {conversation_id}; see: museagent conversations list")
