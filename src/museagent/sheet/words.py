"""Reads the page's text, and sorts it into headings, part names, bar numbers, directions and chord symbols."""

import re
from fractions import Fraction

import cv2
import numpy as np

from museagent.formats.words import words_mark
from museagent.sheet.detect import REGION_CELL, Detection, Symbol
from museagent.sheet.lyrics import attach_lyrics
from museagent.sheet.ocr import Box, Word, lines_of, mask_boxes, read_line
from museagent.sheet.placing import Row, nearest_row
from museagent.sheet.prepare import PreparedPage
from museagent.sheet.written import Caption, Direction
from museagent.vocabulary import GROUP_OF, STAFF_SPACE_PX

_BEATS = {4: "whole", 2: "half", 1: "quarter", 0.5: "eighth"}
_CHORD = re.compile(r"[A-G][b#]?(maj|min|dim|aug|sus|add|[mMo°ø+\-b#()\d])*(/[A-G][b#]?)?")
_SIGN = re.compile(r"([LPT][eadc]d|[tf]r[nmuw~]*)\W*")  # "Ped." and trills, as the recogniser spells them
_MOST_LETTERS = 700  # of directions and headings on a page; prose around a music example would cost seconds


def attach_words(rows: list[Row], detection: Detection, page: PreparedPage) -> None:
    regions = detection.regions
    text = regions["words"] + regions["lyrics"] + regions["chord_symbol"]
    for box in _heading_letters(rows, detection, page):
        left, top, right, bottom = (round(side / REGION_CELL) for side in box)
        text[top:bottom, left:right] = 1
    signs = [s for s in detection.symbols if GROUP_OF[s.kind] in ("mark", "head") and s.confidence > 0.5]
    floor = max(row.staff.ys.max() for row in rows) + 9
    boxes = [box for box in mask_boxes(text, threshold=0.4) if box[1] < floor and not _is_sign(box, signs)]
    taken = attach_lyrics(rows, boxes, detection, page) + _chord_symbols(rows, detection, page)
    letters = 0.0
    for line in lines_of([box for box in boxes if not any(_overlap(box, other) for other in taken)], 1.7):
        box = line[0][0], min(b[1] for b in line), max(b[2] for b in line), max(b[3] for b in line)
        letters += 1.6 * (box[2] - box[0]) / (box[3] - box[1])
        if box[2] - box[0] > 0.7 and box[3] - box[1] > 0.9 and letters < _MOST_LETTERS:
            for word in read_line(page, [box]):
                _place(rows, word, detection)


def _heading_letters(rows: list[Row], detection: Detection, page: PreparedPage) -> list[Box]:
    """Above the start of a piece, any blot the size of a letter is one: titles come in types that no mask knows."""
    letters: list[Box] = []
    heads = [symbol for row in rows for symbol in row.staff.of_group("head") if symbol.confidence > 0.7]
    for row in rows:
        if row.index or not row.written.bars[0].meter:
            continue
        bottom = row.staff.ys.min() - 2.5
        top = max([0, bottom - 50, *(r.staff.ys.max() + 7 for r in rows if r.staff.ys.max() < bottom)])
        band = page.ink[int(top * STAFF_SPACE_PX) : int(max(bottom, 0) * STAFF_SPACE_PX)] > 110
        stats = cv2.connectedComponentsWithStats(band.view(np.uint8))[2][1:, :4] / STAFF_SPACE_PX if band.size else ()
        for left, upper, width, height in stats:
            box = left - 0.2, top + upper, left + width + 0.2, top + upper + height
            musical = box[1] > bottom - 6 and any(_holds(box, head) for head in heads)
            if 0.65 < height < 10 and width < 4 * height and box[3] < bottom - 0.3 and left > 0.2 and not musical:
                letters.append(box)
    return letters


def _holds(box: Box, symbol: Symbol) -> bool:
    return box[0] < symbol.x < box[2] and box[1] < symbol.y < box[3]


def _is_sign(box: Box, signs: list[Symbol]) -> bool:
    """Dynamics, "Ped." and "tr" are letters too, but have been read already."""
    small = box[2] - box[0] < 5 and box[3] - box[1] < 3
    return small and any(_holds(box, sign) for sign in signs if not sign.kind.startswith(("metronome", "finger")))


def _chord_symbols(rows: list[Row], detection: Detection, page: PreparedPage) -> list[Box]:
    taken = []
    for box in mask_boxes(detection.regions["chord_symbol"], bridge=0.8):
        row = nearest_row(rows, box[0], box[3], lean=3)
        for word in read_line(page, [box]) if 1 < row.staff.y(box[0]) - box[3] < 9 else ():
            name = word.text.replace(" ", "").replace("♭", "b").replace("♯", "#")
            if _CHORD.fullmatch(name):
                row.bar_at(box[0] + 1).directions.append(Direction("chord", box[0] + 1, row.index, name))
                taken.append(box)
    return taken


def _overlap(first: Box, second: Box) -> bool:
    return first[0] < second[2] and second[0] < first[2] and first[1] < second[3] and second[1] < first[3]


def _place(rows: list[Row], word: Word, detection: Detection) -> None:
    left, top, right, bottom = word.box
    y = (top + bottom) / 2
    row = nearest_row(rows, left, y, lean=-0.5)
    written, height = row.written, row.staff.y(left) - y
    following = next((r for r in rows if r.index == 0 and r.staff.y(left) > y and r.staff.right > left), None)
    if re.fullmatch(r"\W?\d{1,3}", word.text) and row.index == 0 and 2 < height < 7 and abs(left - written.left) < 5:
        written.number = int(re.sub(r"\D", "", word.text))
    elif right < written.left + 1 and abs(height) < 8:
        if len(re.findall(r"[^\W\d]", word.text)) > 2:
            written.names[row.index] = word.text.strip(" .")
    elif following and _is_heading(word, row, following):
        span = following.written.right - following.written.left
        following.written.heading.append(
            Caption(word.text, ((left + right) / 2 - following.written.left) / span, bottom - top)
        )
    elif _SIGN.fullmatch(word.text):
        if height < 0 and word.text[0].isupper():
            row.bar_at(left + 1.5).directions.append(Direction("pedal", (left + right) / 2, row.index))
    elif abs(height) < 14 and re.search(r"[^\W\d]{3}|\w\. ?\w|=", text := _with_metronome(word, detection)):
        row.bar_at(left + 1.5).directions.append(Direction("words", left + 1, row.index, text, height > 0))


def _is_heading(word: Word, nearest: Row, following: Row) -> bool:
    left, top, right, bottom = word.box
    system = following.written
    height = following.staff.y(left) - bottom
    if abs(nearest.staff.y(left) - top) < 8 and nearest is not following:
        return False
    at_start = left < system.bars[0].left + 22 and left > system.left - 4
    opens = system.starts_page or system.bars[0].meter is not None
    set_right = opens and right > system.right - 5 and height > 4 and word.text[0].isupper() and system.bars[0].meter
    tempo = at_start and words_mark(word.text, Fraction(0), 1).kind == "tempo" and height < 13
    return (
        opens
        and not tempo
        and (height > (5 if left < system.left - 3 else 8.5) or bool(set_right) or (bottom - top > 3 and not at_start))
    )


def _with_metronome(word: Word, detection: Detection) -> str:
    """The recogniser makes nonsense of the note before "=", so the network's reading of it is put in."""
    left, top, right, bottom = word.box
    beats = [
        symbol
        for symbol in detection.symbols
        if symbol.kind in ("metronome", "head") and left - 4 < symbol.x < right and top - 1 < symbol.y < bottom + 1
    ]
    found = re.search(r"(?:[(\[][^=]{0,8}|\S{0,2}\s?)[=:]\s*(\d{2,3})\W*", word.text)
    if not found or not beats:
        return (word.text[: found.start()] if found else word.text).rstrip("([ ")
    note = max(beats, key=lambda symbol: symbol.confidence)
    beat = _BEATS.get(note.best("value_up"), "quarter") + "." * bool(note.best("dots_up"))
    return f"{word.text[: found.start()]} {beat} = {found[1]}".strip()
