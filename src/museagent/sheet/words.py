"""Reads the page's text, and sorts it into headings, part names, bar numbers, directions."""

import re
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from museagent.formats.words import words_mark
from museagent.sheet.chord_names import attach_chord_names
from museagent.sheet.detect import REGION_CELL, Detection, Symbol
from museagent.sheet.dynamics import attach_dynamic_in, attach_dynamics
from museagent.sheet.lyrics import attach_lyrics
from museagent.sheet.ocr import (
    Box,
    Word,
    around,
    blots,
    cells_of,
    lines_of,
    mask_boxes,
    mean_over,
    read_line,
    text_between,
)
from museagent.sheet.placing import Row, nearest_row
from museagent.sheet.prepare import PreparedPage
from museagent.sheet.terms import mend_direction
from museagent.sheet.written import Caption, Direction
from museagent.vocabulary import GROUP_OF

_BEATS = {4: "whole", 2: "half", 1: "quarter", 0.5: "eighth"}
_SIGN = re.compile(r"([LPT][eadc]d|[tf]r[nmuw~]*)\W*")  # "Ped." and trills, as the recogniser spells them
_IMPRINT = re.compile(r"\d{3}|.{40}|©|copyright|printed", re.IGNORECASE)  # under the last staff
_MOST_LETTERS = 700  # of directions and headings on a page; prose around a music example would cost seconds


def attach_words(rows: list[Row], detection: Detection, page: PreparedPage) -> None:
    regions = detection.regions
    text = regions["words"] + regions["lyrics"] + regions["chord_symbol"]
    signs = [s for s in detection.symbols if GROUP_OF[s.kind] in ("mark", "head") and s.confidence > 0.5]
    notes = [s for row in rows for s in row.staff.symbols if s.kind == "head" and s.confidence > 0.7]
    letters = _without(blots(page), notes + [s for s in signs if s.kind.startswith("finger") and s.confidence > 0.8])
    attach_dynamics(rows, detection.symbols, letters, page)
    taken = attach_chord_names(rows, letters, detection, page)
    heading = _heading_lines(rows, letters, page)
    for box in letters:
        if mean_over(text, box) > 0.35 and box[3] - box[1] < 4:
            text[cells_of(box)] = 1
    for left, top, right, bottom in heading + taken:
        text[cells_of((left - 0.5, top - 0.3, right + 0.5, bottom + 0.3))] = 0
    floor = max(row.staff.ys.max() for row in rows) + 9
    boxes = [box for box in mask_boxes(text, threshold=0.4) if box[1] < floor and not _is_sign(box, signs)]
    taken += attach_lyrics(rows, boxes, detection, page)
    heading = [box for box in heading if not (_is_sign(box, signs) or any(_overlap(box, other) for other in taken))]
    boxes = [box for box in boxes if not any(_overlap(box, other) for other in taken + heading)]
    count = 0.0
    for box in map(around, lines_of(heading, 1.2) + lines_of(boxes, 1.7)):
        count += 1.6 * (box[2] - box[0]) / (box[3] - box[1])
        if box[2] - box[0] > 0.7 and box[3] - box[1] > 0.9 and count < _MOST_LETTERS:
            for word in read_line(page, [box]):
                _place(rows, word, detection)
                attach_dynamic_in(rows, word.text, box)


def _without(boxes: list[Box], symbols: list[Symbol]) -> list[Box]:
    places = _places(symbols)
    return [box for box in boxes if not _within(box, places).any()]


def _heading_lines(rows: list[Row], letters: list[Box], page: PreparedPage) -> list[Box]:
    """Titles come in types that no mask knows. Each line that the detector finds is drawn tight around its letters."""
    middles = np.array(letters).reshape(-1, 2, 2).mean(1)
    lines = []
    for line in (line for band in _heading_bands(rows) for line in text_between(page, *band)):
        held = [letters[at] for at in np.flatnonzero(_within(line, middles))]
        own = [box for box in held if box[3] - box[1] < 1.5 * (line[3] - line[1])]
        fingering = line[2] - line[0] < 6 and line[3] > nearest_row(rows, line[0], line[3]).staff.y(line[0]) - 5
        if own and not fingering:
            left, top, right, bottom = around(own)
            lines.append((min(left, line[0] + 0.3), top, max(right, line[2] - 0.3), bottom))
    return lines


def _heading_bands(rows: list[Row]) -> Iterator[tuple[float, float]]:
    for row in rows:
        if row.index == 0 and row.written.bars[0].meter:
            bottom = row.staff.ys.min() - 2.3
            yield max([0, bottom - 50, *(r.staff.ys.max() + 7 for r in rows if r.staff.ys.max() < bottom)]), bottom


def _places(symbols: list[Symbol]) -> np.ndarray:
    return np.array([(symbol.x, symbol.y) for symbol in symbols]).reshape(-1, 2)


def _within(box: Box, places: np.ndarray) -> np.ndarray:
    return np.logical_and(box[:2] < places, places < box[2:]).prod(1, dtype=bool)


def _is_sign(box: Box, signs: list[Symbol]) -> bool:
    """Dynamics, "Ped." and "tr" are letters too, but have been read already."""
    small = box[2] - box[0] < 5 and box[3] - box[1] < 3
    return small and bool(
        _within(box, _places([s for s in signs if not s.kind.startswith(("metronome", "finger"))])).any()
    )


def _overlap(first: Box, second: Box) -> bool:
    return first[0] < second[2] and second[0] < first[2] and first[1] < second[3] and second[1] < first[3]


def _place(rows: list[Row], word: Word, detection: Detection) -> None:
    left, top, right, bottom = word.box
    y = (top + bottom) / 2
    row = nearest_row(rows, left, y, lean=-0.5)
    written, height = row.written, row.staff.y(left) - y
    following = next((r for r in rows if r.index == 0 and r.staff.y(left) > y and r.staff.right > left), None)
    page_width = REGION_CELL * detection.regions["words"].shape[1]
    short = _short_line_margin(rows, page_width)
    following = following or (rows[0] if short and rows[0].staff.y(left) > y else None)
    if re.fullmatch(r"\W?\d{1,3}", word.text) and row.index == 0 and 2 < height < 7 and abs(left - written.left) < 5:
        written.number = int(re.sub(r"\D", "", word.text))
    elif right < written.left + 1 and abs(height) < 8:
        if len(re.findall(r"[^\W\d]", word.text)) > 2:
            written.names[row.index] = word.text.strip(" .")
    elif following is None and height < -5 and _IMPRINT.search(word.text):
        return
    elif (text := _with_metronome(word, detection, rows)) != word.text and "=" in text and following and height < 18:
        following.bar_at(left + 1.5).directions.append(Direction("words", left + 1, 0, mend_direction(text)))
    elif following and _is_heading(word, row, following, page_width):
        span = (short or following.written.right) - following.written.left
        following.written.heading.append(
            Caption(word.text, ((left + right) / 2 - following.written.left) / span, bottom - top, bottom)
        )
    elif _SIGN.fullmatch(word.text):
        if height < 0 and word.text[0].isupper():
            row.bar_at(left + 1.5).directions.append(Direction("pedal", (left + right) / 2, row.index))
    elif abs(height) < 14 and re.search(r"[^\W\d]{3}|\w\. ?\w|=", text):
        row.bar_at(left + 1.5).directions.append(
            Direction("words", left + 1, row.index, mend_direction(text), height > 0)
        )


def _short_line_margin(rows: list[Row], width: float) -> float | None:
    """The right margin of a page whose only system stops well short of it: the heading is set across the page."""
    system = rows[0].written
    is_short = rows[-1].written is system and system.right < 0.92 * (width - system.left)
    return width - system.left if is_short else None


def _is_heading(word: Word, nearest: Row, following: Row, page_width: float) -> bool:
    left, top, right, bottom = word.box
    system = following.written
    height = following.staff.y(left) - bottom
    if abs(nearest.staff.y(left) - top) < 8 and nearest is not following:
        return False
    at_start = left < system.bars[0].left + 22 and left > system.left - 4
    opens = system.starts_page or system.bars[0].meter is not None
    set_right = opens and right > system.right - 5 and height > 4 and word.text[0].isupper() and system.bars[0].meter
    tempo = at_start and words_mark(mend_direction(word.text), Fraction(0), 1).kind == "tempo" and height < 13
    large = bottom - top > 3 and not at_start
    centred = system.starts_page and bottom - top > 2.4 and height > 4 and abs(left + right - page_width) < 6
    high = height > (5 if left < system.left - 3 else 8.5)
    return opens and not tempo and (high or bool(set_right) or large or centred)


def _with_metronome(word: Word, detection: Detection, rows: list[Row]) -> str:
    """The recogniser makes nonsense of the note before "=", so the network's reading of it is put in."""
    left, top, right, bottom = word.box
    beats = [
        symbol
        for symbol in detection.symbols
        if symbol.kind in ("metronome", "head") and left - 5 < symbol.x < right and top - 1 < symbol.y < bottom + 1
    ]
    found = re.search(r"(?:[(\[][^=]{0,8}|\S{0,2}\s?)[=:-]\s*(\d ?\d ?\d?)\W*", word.text)
    if not found or not beats:
        return (word.text[: found.start()] if found else word.text).rstrip("([ ")
    note = max(beats, key=lambda symbol: symbol.confidence)
    for event in (e for row in rows for e, items in row.members.items() if items[0].symbol is note):
        event.absent_cost, event.grace_cost, event.counted_cost = 0, 9, 9  # it was taken for a note of the music
    beat = _BEATS.get(note.best("value_up"), "quarter") + "." * bool(note.best("dots_up"))
    return f"{word.text[: found.start()]} {beat} = {found[1].replace(' ', '')}".strip()
