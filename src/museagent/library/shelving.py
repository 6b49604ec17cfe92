"""Putting pieces into the library and taking them out. Each function is one part of a transaction."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from sqlite3 import Row

import numpy as np

from museagent.errors import MuseAgentError
from museagent.library import catalogue, cutting, grams
from museagent.library.entries import Entry, entry_of
from museagent.library.tracks import VERSION, Tracks, bar_places, pack_strokes
from museagent.score import Score
from museagent.store import lasting, library_index
from museagent.store import library as store
from museagent.store.library import Database


def stored_score(database: Database, piece_id: int) -> Score:
    if catalogue.piece_row(database, piece_id)["kind"] == "audio":
        raise MuseAgentError(f"piece {piece_id} is a recording, not a score")
    try:
        return lasting.unpack(store.score_data(database, piece_id), Score)
    except ValueError:
        raise MuseAgentError(f"piece {piece_id} must be read again: run `museagent library refresh`") from None


def shelve(database: Database, item: int, entries: Sequence[Entry], *, same_pages: bool = False) -> None:
    """Make these an item's pieces. Each takes over the id, and so the user's values, of the old piece most like it."""
    old = store.pieces(database, item).fetchall()
    if same_pages and any(map(_is_users, old)):
        scores = [lasting.unpack(entry.score, Score) for entry in entries]
        divided = cutting.recut(scores, [(stored_score(database, row["id"]), _is_users(row)) for row in old])
        if [len(score.bars) for score in divided] != [len(score.bars) for score in scores]:
            entries = [entry_of(score) for score in divided]
    heirs = _heirs(database, [row["id"] for row in old], entries)
    for row in old:
        if row["id"] not in heirs.values():
            remove_piece(database, row["id"])
    for position, entry in enumerate(entries):
        put_entry(database, heirs.get(position), entry, item=item, position=position)


def shelve_recording(database: Database, item: int, strokes: np.ndarray) -> None:
    """Its notes are kept where a score would be, so that it can be linked to a score that is added later."""
    old = store.pieces(database, item).fetchone()
    piece = old["id"] if old else store.put_piece(database, None, item=item, position=0, found="{}")
    store.put_score_data(database, piece, pack_strokes(strokes))
    catalogue.index_fields(database, piece)


def put_entry(database: Database, piece_id: int | None, entry: Entry, **columns: object) -> int:
    piece_id = store.put_piece(database, piece_id, **entry.columns, **columns)
    store.put_score_data(database, piece_id, entry.score)
    _unindex(database, piece_id)
    tracks = {"version": VERSION, "size": len(entry.tracks.pitch), **asdict(entry.tracks)}
    library_index.put_tracks(database, piece_id, tracks, entry.grams)
    catalogue.index_fields(database, piece_id)
    library_index.put_words(database, piece_id, {"lyrics": entry.lyrics})
    return piece_id


def remove_piece(database: Database, piece_id: int) -> None:
    _unindex(database, piece_id)
    library_index.delete_words(database, piece_id)
    store.delete_piece(database, piece_id)


def remove_item(database: Database, item: int) -> int:
    """Returns how many pieces it had."""
    rows = store.pieces(database, item).fetchall()
    for row in rows:
        remove_piece(database, row["id"])
    store.delete_item(database, item)
    return len(rows)


def split(database: Database, piece_id: int, *, bar: int | None, page: int | None) -> int:
    """Start a new piece at the first bar that has this number and is on this page, and return its id."""
    row, score = catalogue.piece_row(database, piece_id), stored_score(database, piece_id)
    places = enumerate(bar_places(score)[["number", "file", "page"]].tolist())
    fitting = [at for at, (number, file, leaf) in places if bar in (None, number) and page in (None, file + leaf)]
    if not (bar_index := next((at for at in fitting if at or bar is None), 0)):
        where = ", ".join(f"{name} {value}" for name, value in (("page", page), ("bar", bar)) if value is not None)
        raise MuseAgentError(f"piece {piece_id} " + ("already starts at " if fitting else "has no ") + where)
    first, second = map(entry_of, cutting.cut(score, [bar_index]))
    for later in store.pieces(database, row["item"]).fetchall():
        if later["position"] > row["position"]:
            store.put_piece(database, later["id"], position=later["position"] + 1)
    shared = {name: value for name, value in json.loads(row["edits"]).items() if name not in ("title", "movement")}
    put_entry(database, piece_id, first, pinned=1)
    place = {"item": row["item"], "position": row["position"] + 1}
    return put_entry(database, None, second, **place, pinned=1, edits=json.dumps(shared))


def merge(database: Database, piece_ids: Sequence[int]) -> int:
    """Join neighbours in one item. The first keeps its id, and takes the user's values that it lacks from the rest."""
    rows = sorted((catalogue.piece_row(database, one) for one in set(piece_ids)), key=lambda row: row["position"])
    ids = [row["id"] for row in rows]
    every = [row["id"] for row in store.pieces(database, rows[0]["item"])] if rows else []
    if len(ids) < 2 or every[every.index(ids[0]) :][: len(ids)] != ids:
        raise MuseAgentError("only two or more pieces that follow one another in one file or folder can be merged")
    entry = entry_of(cutting.join([stored_score(database, one) for one in ids]))
    edits = {name: value for row in reversed(rows) for name, value in json.loads(row["edits"]).items()}
    for other in ids[1:]:
        for recording in store.recordings_of(database, other):
            store.put_piece(database, recording, recording_of=ids[0])
        remove_piece(database, other)
    return put_entry(database, ids[0], entry, pinned=1, edits=json.dumps(edits))


def _is_users(row: Row) -> bool:
    return bool(row["pinned"] or json.loads(row["edits"]))


def _heirs(database: Database, old: Sequence[int], entries: Sequence[Entry]) -> dict[int, int]:
    """For positions among the entries, the old piece that shares most music; those left over pair off in order."""
    held = {}
    for piece in old:
        row = library_index.tracks_of(database, piece)
        held[piece] = set(grams.index_text(Tracks.of_row(row)).split()) if row and row["version"] == VERSION else set()
    pairs = []
    for position, entry in enumerate(entries if old else ()):
        new = set(entry.grams.split())
        shares = ((piece, len(new & held[piece]) / max(len(new | held[piece]), 1)) for piece in old)
        pairs += [(-share if share > 0.2 else 0.0, position, at, piece) for at, (piece, share) in enumerate(shares)]
    heirs: dict[int, int] = {}
    taken = set()
    for _, position, _, piece in sorted(pairs):
        if position not in heirs and piece not in taken:
            heirs[position] = piece
            taken.add(piece)
    return heirs


def _unindex(database: Database, piece_id: int) -> None:
    if row := library_index.tracks_of(database, piece_id):
        held = grams.index_text(Tracks.of_row(row)) if row["version"] == VERSION else None
        library_index.delete_tracks(database, row["id"], held)
