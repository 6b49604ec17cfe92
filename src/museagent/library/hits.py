"""From positions in a piece's tracks to a place on a page."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from museagent.library.catalogue import get_piece
from museagent.library.records import Box, Hit
from museagent.library.tracks import Layout
from museagent.store import library_index
from museagent.store.library import Database


class Locator:
    def __init__(self, database: Database, piece_id: int) -> None:
        self.piece = get_piece(database, piece_id)
        row = library_index.tracks_of(database, piece_id, ["layout"])
        self.layout = Layout.unpacked(row["layout"]) if row else None

    def at_bars(self, first: int, last: int, staff: int = 0, **details: Any) -> Hit:
        return self._hit(range(first, max(first, last) + 1), staff, None, details)

    def at_notes(self, first: int, last: int, **details: Any) -> Hit:
        assert self.layout
        notes = self.layout.notes[first : last + 1]
        return self._hit(notes["bar"], int(notes["staff"][0]), notes["box"], details)

    def at_chords(self, first: int, last: int, **details: Any) -> Hit:
        assert self.layout
        return self.at_bars(int(self.layout.chords["bar"][first]), int(self.layout.chords["bar"][last]), **details)

    def _hit(self, indices: Sequence[int] | np.ndarray, staff: int, boxes: Any, details: dict[str, Any]) -> Hit:
        piece = self.piece
        details |= {"offline": piece.offline}
        if self.layout is None or not len(self.layout.bars):
            return Hit(piece.id, piece.title, piece.fields["composer"], piece.path, **details)
        bars = self.layout.bars[np.asarray(indices)]
        boxes = (bars["box"] if boxes is None else boxes)[bars["line"] == bars["line"][0]]
        return Hit(
            piece.id,
            piece.title,
            piece.fields["composer"],
            piece.files[int(bars["file"][0])],
            int(bars["page"][0]),
            int(bars["number"][0]),
            int(bars["number"][-1]),
            int(indices[0]),
            int(indices[-1]),
            staff or None,
            enclosing(boxes[boxes.any(axis=1)]),
            **details,
        )


def enclosing(boxes: np.ndarray) -> Box | None:
    if not len(boxes):
        return None
    left, top, right, bottom = (round(float(edge), 4) for edge in (*boxes[:, :2].min(0), *boxes[:, 2:].max(0)))
    return left, top, right, bottom
