"""Finding the piece that each recording or MIDI file plays."""

from collections.abc import Iterator, Sequence

from museagent.library import playing
from museagent.library.catalogue import piece_row
from museagent.library.tracks import unpack_strokes
from museagent.store import library as store
from museagent.store import library_index
from museagent.store.library import Database

_MOST_ALIKE = 30  # a score may rank below other performances of it


def new_links(database: Database, midi_items: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Recordings of no known piece, each with the one that it surely plays; but not those that the user unlinked.

    Of MIDI files only these items are tried, as a library may have thousands that play none of its scores.
    """
    for row in store.unlinked_recordings(database):
        if played := _written_first(database, row["piece"], row["data"]):
            yield row["piece"], played[0]
    for row in (row for item in midi_items for row in store.pieces(database, item).fetchall()):
        tracks = library_index.tracks_of(database, row["id"], ["strokes"])
        if tracks and row["recording_of"] is None and not row["pinned"]:
            played = _written_first(database, row["id"], tracks["strokes"])
            if played and not _is_midi(database, played[0]):
                yield row["id"], played[0]


def _written_first(database: Database, recording: int, strokes: bytes) -> list[int]:
    hits = playing.identify(database, unpack_strokes(strokes), limit=_MOST_ALIKE, without=[recording])
    return sorted((hit.piece for hit in hits), key=lambda piece: _is_midi(database, piece))


def _is_midi(database: Database, piece: int) -> bool:
    return bool(piece_row(database, piece)["kind"] == "midi")
