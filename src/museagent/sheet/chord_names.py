"""Reads the chord symbols above a system."""

import re

import numpy as np

from museagent.sheet.detect import Detection
from museagent.sheet.ocr import Box, cells_of, mask_boxes, mean_over, read_line
from museagent.sheet.placing import Row, nearest_row
from museagent.sheet.prepare import PreparedPage
from museagent.sheet.written import Direction

_NAME = re.compile(r"[A-G][b#]?(maj|min|dim|aug|sus|add|[mMo°ø+\-b#()\d])*(/[A-G][b#]?)?")
_SHARP = re.compile(r"(?<=[A-G])[♯t$&‡f]")  # as the recogniser spells the signs
_FLAT = re.compile(r"(?<=[A-G])[♭hpþ]")


def attach_chord_names(rows: list[Row], letters: list[Box], detection: Detection, page: PreparedPage) -> list[Box]:
    """Returns the boxes that were taken. A name that the network does not vouch for needs others on its page."""
    tops = [row for row in rows if row.index == 0]
    words = []
    inked = np.zeros_like(detection.regions["chord_symbol"])
    for box in (box for box in letters if box[3] - box[1] < 3):
        inked[cells_of(box)] = 1
    for box in mask_boxes(inked, bridge=0.9):
        row = nearest_row(tops, box[0], box[3], lean=4)
        if 2.2 < row.staff.y(box[0]) - box[3] < 13 and 1 < box[3] - box[1] < 3.4 and box[2] - box[0] < 13:
            words.append((row, box, mean_over(detection.regions["chord_symbol"], box)))
    found = _named([word for word in words if word[2] > 0.15], page)
    if not found:  # the rest are most likely fingerings, and many
        return []
    found += _named([word for word in words if word[2] <= 0.15], page)
    if len(found) < 3 or _are_rehearsal_letters([name for *_, name in found]):
        found = [item for item in found if item[2] > 0.4]
    for row, box, _, name in found:
        x = min(box[0] + 1, (box[0] + box[2]) / 2)
        row.bar_at(x + 0.7).directions.append(Direction("chord", x, row.index, name))
    return [box for _, box, _, _ in found]


def _named(words: list[tuple[Row, Box, float]], page: PreparedPage) -> list[tuple[Row, Box, float, str]]:
    return [(row, box, look, name) for row, box, look in words if (name := _read_name(page, box))]


def _read_name(page: PreparedPage, box: Box) -> str | None:
    text = "".join(word.text for word in read_line(page, [box])).replace(" ", "")
    name = _FLAT.sub("b", _SHARP.sub("#", text[:1].replace("c", "C") + text[1:]))
    return name if _NAME.fullmatch(name) else None


def _are_rehearsal_letters(names: list[str]) -> bool:
    return "".join(sorted(names)) in "ABCDEFG"
