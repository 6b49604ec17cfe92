"""Correcting a reading. Whatever loads the same files afterwards gets the corrected score."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from museagent import sheet
from museagent.api.corrected import Found, applied, find_corrections, stored_form
from museagent.api.loading import Paths, as_paths, load_uncorrected
from museagent.errors import MuseAgentError
from museagent.score import Score
from museagent.score.edits import SIGN_KINDS, Edit, edited
from museagent.store import corrections as store
from museagent.store import library as library_store
from museagent.store.cache import content_key
from museagent.store.database import reading as database_reading

_ONE_AT_A_TIME = threading.Lock()  # each edit builds on the last


def correct(paths: Paths, bar_index: int, edit: Edit) -> None:
    """Make one change to the bar at a position, and store it. Raises `MuseAgentError` if it does not fit."""
    files = as_paths(paths)
    reading = _reading(files)
    with _ONE_AT_A_TIME:
        found = find_corrections(reading, files)
        before = applied(reading, found)
        after = edited(before, bar_index, edit)
        changed = {
            at
            for at, (old, new) in enumerate(zip(before.bars, after.bars, strict=True))
            if old is not new and old != new
        }
        if edit.kind in SIGN_KINDS:  # bars that were corrected before the sign are kept again as they now stand
            rows = [stored_form(reading, files, bar_index, sign=edit)]
            changed &= {each.bar_index for each in found if each.correction.bar}
        else:
            rows, changed = [], changed | {bar_index}
        store.add_step(rows + [stored_form(reading, files, at, bar=after.bars[at]) for at in sorted(changed)])
    _reindex(files)


def undo_correction(paths: Paths) -> int:
    """Take back the last change to this score, and return the position of its bar."""
    files = as_paths(paths)
    reading = _reading(files)
    with _ONE_AT_A_TIME:
        if not (found := find_corrections(reading, files)):
            raise MuseAgentError("there is no correction to undo")
        store.delete_step(found[-1].step)
    _reindex(files)
    return next(each.bar_index for each in found if each.step == found[-1].step)


def corrected_score(paths: Paths) -> tuple[Score, list[Found]]:
    """What `load_score` gives, and the corrections that are in it."""
    files = as_paths(paths)
    reading = _reading(files)
    found = find_corrections(reading, files)
    return applied(reading, found), found


def _reading(files: Sequence[Path]) -> Score:
    """Kept in memory, since every edit starts from it and a book takes seconds to unpack."""
    return _kept_reading(tuple(files), content_key(files, sheet.reader_version()))


@lru_cache(maxsize=2)
def _kept_reading(files: tuple[Path, ...], version: str) -> Score:
    return load_uncorrected(files)


def _reindex(files: Sequence[Path]) -> None:
    with database_reading() as database:
        pieces = library_store.pieces_with(database, content_key(files))
    if pieces:
        from museagent.api.library import refresh_library

        refresh_library([pieces[0]["id"]], jobs=1)
