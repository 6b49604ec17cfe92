"""Searching the library by its music and its words, and picturing a hit."""

import io
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from museagent.api.library import get_piece, piece_score
from museagent.api.loading import AnyPath, Paths, Progress, as_paths, load_score
from museagent.errors import FileError, MuseAgentError
from museagent.files import naming, write_atomically
from museagent.library.query import PATTERNS, Query
from museagent.library.records import FIELDS, Hit
from museagent.score import Pitch, Score
from museagent.store.database import reading

if TYPE_CHECKING:
    from PIL.Image import Image

LIKE_NOTES = 24  # of a longer passage, only the start is looked for


def search(
    text: str | None = None,
    *,
    like: Paths | Score | None = None,
    bars: Collection[int] | None = None,
    staff: int | None = None,
    progress: Progress | None = None,
    **criteria: Any,
) -> list[Hit]:
    """Ranked, located hits. `criteria` are those of `Query`, with catalogue fields and `lyrics` by their own names.

        search(pitch="E5 D#5 E5 D#5 E5 B4")
        search(composer="Schubert", meter="3/4")
        search(like="song.pdf", bars=range(1, 5))

    `like` finds the top line of some `bars` and a `staff` of a score, in any key and with a few notes changed.
    """
    from museagent.library import searching, syntax

    named = {name: value for name in (*FIELDS, "lyrics") if (value := criteria.pop(name, None))}
    query = Query(text, **criteria)
    query, pattern = replace(query, fields={**query.fields, **named}), None
    if like is None and (bars is not None or staff is not None):
        raise MuseAgentError("--bars and --staff choose a passage of the --like file")
    if like is not None:
        if any(getattr(query, kind) is not None for kind in PATTERNS):
            raise MuseAgentError("give --like or a pattern, not both")
        pitches = _tune(like, bars, staff, progress)[:LIKE_NOTES]
        pattern = syntax.tune_pattern(pitches)
        query = replace(query, errors=(len(pitches) - 1) // 4 if query.errors is None else query.errors)
    with reading() as database:
        return searching.search(database, query, pattern)


def hit_picture(hit: Hit) -> "Image":
    """The hit's bars cut from the scan with its notes marked, or engraved if there is no scan at hand."""
    from museagent.library import pictures

    piece = get_piece(hit.piece)
    score = piece_score(hit.piece)
    bars = range(hit.bar_index or 0, min((hit.last_bar_index or 0) + 1, len(score.bars)))
    if not bars:
        raise MuseAgentError(f"piece {hit.piece} has changed since the search; search again")
    if piece.kind == "pages" and not piece.offline:
        return pictures.cut_out(score, bars, piece.files, hit.box if hit.staff else None)
    return pictures.engraved(score, bars)


def write_hit_pictures(hits: Collection[Hit], folder: AnyPath) -> list[Path | None]:
    """Write a PNG for each hit but those on recordings, named by its rank, piece and bar."""
    paths: list[Path | None] = []
    for rank, hit in enumerate(hits, 1):
        paths.append(None if hit.bar is None else Path(folder, f"{rank:02}-piece{hit.piece}-bar{hit.bar}.png"))
        if path := paths[-1]:
            data = io.BytesIO()
            hit_picture(hit).save(data, "PNG")
            with naming(path):
                path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, data.getvalue())
    return paths


def _tune(
    like: Paths | Score, bars: Collection[int] | None, staff: int | None, progress: Progress | None
) -> list[Pitch]:
    from museagent.score.lines import top_lines

    score = like if isinstance(like, Score) else load_score(like, progress=progress)
    for line in top_lines(score):
        pitches = [note.sounding for note in line.notes if bars is None or score.bars[note.bar_index].number in bars]
        if staff in (None, line.staff) and len(pitches) >= 4:
            return pitches
    cause = "there is no line of four notes or more in the passage that was chosen"
    raise MuseAgentError(cause) if isinstance(like, Score) else FileError(as_paths(like)[0], cause)
