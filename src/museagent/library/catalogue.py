"""Catalogue fields: what a heading says, and the user's values over it."""

import json
import os
import re
from collections.abc import Mapping
from sqlite3 import Row
from unicodedata import normalize

from museagent.errors import MuseAgentError
from museagent.files import as_text
from museagent.library.records import FIELDS, Piece
from museagent.library.words import split_words
from museagent.score import Score
from museagent.store import library as store
from museagent.store import library_index
from museagent.store.library import Database

MAX_FIELD_CHARS = 1000

_CONTROLS = re.compile(r"(?:\x1b\[[\d;]*m|[\x00-\x1f\x7f])")
_OPUS = re.compile(
    r"\b(?:(?i:op(?:us)?|œuvre)\.? ?|(?:BWV|HWV|WoO|KV|Hob|K|D)\.? ?(?:[IVX]+[:/])?)\d+[a-z]?\b"
    r"(?:,? (?i:n[or°]\.?) ?\d+)?"
)
_ARRANGER = re.compile(r"(?i)\b(?:arr\.|arranged|transcribed|bearbeitet|arrangé)(?: (?:by|von|par))? *(.+)")


def fields_in(score: Score) -> dict[str, str]:
    """What the heading and the parts' names say. `other` is the rest of the heading, which is searched too."""
    heading = "\n".join((score.title, *score.credits, score.composer))
    opus, arranger = _OPUS.search(heading), _ARRANGER.search(heading)
    found = {
        "title": score.title,
        "composer": score.composer,
        "opus": opus[0] if opus else "",
        "arranger": arranger[1] if arranger else "",
        "scoring": ", ".join(part.name for part in score.parts if part.name.strip()),
        "other": " ".join(score.credits),
    }
    return {name: tidy(value)[:MAX_FIELD_CHARS] for name, value in found.items() if value.strip()}


def piece_row(database: Database, piece_id: int) -> Row:
    if not (row := store.piece(database, piece_id)):
        raise MuseAgentError(f"the library has no piece {piece_id}; `museagent library list` shows the numbers")
    return row


def get_piece(database: Database, piece_id: int) -> Piece:
    return piece_of(database, piece_row(database, piece_id))


def piece_of(database: Database, row: Row) -> Piece:
    locations = store.locations(database, row["item"])
    online = next((location for location in locations if os.path.exists(location.files[0])), None)  # noqa: PTH110
    location = online or locations[0]
    found, edits = json.loads(row["found"]), json.loads(row["edits"])
    return Piece(
        row["id"],
        row["kind"],
        location.path,
        location.files,
        tuple((file, page) for file, page in json.loads(row["pages"])),
        {name: edits.get(name, found.get(name, "")) for name in FIELDS},
        tuple(name for name in FIELDS if name in edits),
        row["key"],
        row["meter"],
        row["difficulty"],
        row["bars"],
        row["doubtful_bars"],
        online is None,
        tuple(other.path for other in locations if other is not location),
        row["recording_of"],
        tuple(store.recordings_of(database, row["id"])),
    )


def edit(database: Database, piece_id: int, values: Mapping[str, str | None]) -> None:
    """Set the user's values. None goes back to what was read."""
    edits = json.loads(piece_row(database, piece_id)["edits"])
    for name, value in values.items():
        if name not in FIELDS:
            raise MuseAgentError(f"there is no field {name!r}; the fields are {', '.join(FIELDS)}")
        if value and len(value) > MAX_FIELD_CHARS:
            raise MuseAgentError(f"the {name} is longer than {MAX_FIELD_CHARS:,} characters")
        edits[name] = None if value is None else tidy(value)
    kept = {name: value for name, value in edits.items() if value is not None}
    store.put_piece(database, piece_id, edits=json.dumps(kept))
    index_fields(database, piece_id)


def index_fields(database: Database, piece_id: int) -> None:
    """Make the catalogue entry searchable, with the names of the file and its folder.

    Those names stand in for a missing composer, as most scans of a movement or of a book's later pieces print none.
    """
    row = piece_row(database, piece_id)
    values = json.loads(row["found"]) | json.loads(row["edits"])
    names = " ".join(f"{place.path.parent.name} {place.path.stem}" for place in store.locations(database, row["item"]))
    values["other"] = f"{values.get('other', '')} {names}"
    values.setdefault("composer", names)
    columns = {name: " ".join(split_words(values.get(name, ""))) for name in (*FIELDS, "other")}
    library_index.put_words(database, piece_id, columns)


def tidy(text: str) -> str:
    """On one line, without control characters, and with each accent joined to its letter."""
    return " ".join(_CONTROLS.sub(" ", normalize("NFC", as_text(text))).split())
