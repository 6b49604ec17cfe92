"""Reads the dynamics: as the network saw them, as the recogniser spells them, or from among other words."""

import re

from museagent.sheet.detect import Symbol
from museagent.sheet.ocr import Box, around, read_line
from museagent.sheet.placing import Row, nearest_row
from museagent.sheet.prepare import PreparedPage
from museagent.sheet.written import Direction
from museagent.vocabulary import DYNAMICS, KINDS

_COMMONNESS = {"p": 1, "f": 1, "pp": 0.8, "mf": 0.8, "ff": 0.8, "sf": 0.6, "mp": 0.4, "fp": 0.3, "fz": 0.3}
_ANY = "|".join(DYNAMICS)
_IN_WORDS = re.compile(rf"^\(?(?P<first>{_ANY}) |(?:più|piu|meno|sempre|poco|subito) ?(?P<last>{_ANY})\b")


def attach_dynamics(rows: list[Row], symbols: list[Symbol], letters: list[Box], page: PreparedPage) -> None:
    for mark in (symbol for symbol in symbols if symbol.kind in DYNAMICS and symbol.confidence > 0.2):
        if text := _dynamic(mark, letters, page):
            _attach(rows, text, mark.x, mark.y)


def attach_dynamic_in(rows: list[Row], words: str, box: Box) -> None:
    """The "f" of "f stretto" or "più f"."""
    if found := _IN_WORDS.search(words):
        end = found.end("first" if found["first"] else "last")
        x = box[0] + (box[2] - box[0]) * (end - 0.7) / len(words)
        _attach(rows, found["first"] or found["last"], x, (box[1] + box[3]) / 2)


def _dynamic(mark: Symbol, letters: list[Box], page: PreparedPage) -> str | None:
    """The network has seen the rare dynamics as often as the common ones, and takes a number in brackets for one."""
    odds = {word: mark.odds("kind")[KINDS.index(word)] * _COMMONNESS.get(word, 0.12) for word in DYNAMICS}
    seen = max(odds, key=odds.__getitem__)
    if odds[seen] > 0.9 and mark.confidence > 0.8:
        return seen
    own = [b for b in letters if abs((b[0] + b[2]) / 2 - mark.x) < 1.9 and b[1] - 0.3 < mark.y < b[3] + 0.3]
    own = [box for box in own if box[3] - box[1] < 3.6]
    spelled = "".join(word.text for word in read_line(page, [around(own)])).lower().strip("(.) ") if own else ""
    if spelled in DYNAMICS and (mark.confidence > 0.5 or spelled == seen):
        return seen if set(spelled) == set(seen) and mark.confidence > 0.5 else spelled  # it miscounts equal letters
    return seen if mark.confidence > 0.5 and not (spelled.isdigit() or re.fullmatch("[mnw]+", spelled)) else None


def _attach(rows: list[Row], text: str, x: float, y: float) -> None:
    row = nearest_row(rows, x, y, lean=-2.5)
    # A sign that ends at a barline, with no note of its own, is for the downbeat.
    early = not any(e.heads for other in rows if other.written is row.written for e in other.events_near(x, 1.5))
    directions = row.bar_at(x + 1.5 * early).directions
    if not any(d.kind == "dynamic" and d.staff == row.index and abs(d.x - x) < 2.5 for d in directions):
        directions.append(Direction("dynamic", x, row.index, text, y < row.staff.y(x)))
