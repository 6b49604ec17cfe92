"""Reads the page's text, and sorts it into headings, part names, bar numbers, directions, chord symbols and lyrics."""

import re

import numpy as np

from museagent.sheet.detect import Detection
from museagent.sheet.ocr import Box, Word, mask_boxes, read_line
from museagent.sheet.placing import Row, nearest_row
from museagent.sheet.prepare import PreparedPage
from museagent.sheet.written import Caption, Direction

_BEATS = {4: "whole", 2: "half", 1: "quarter", 0.5: "eighth"}
_MOST_LINES = 60  # of directions on a page; a page of prose around a music example would cost a minute


def attach_words(rows: list[Row], detection: Detection, page: PreparedPage) -> None:
    regions = detection.regions
    text = np.maximum.reduce([regions[name] for name in ("words", "lyrics", "chord_symbol")])
    sung = _lyrics(rows, mask_boxes(regions["lyrics"]), page)
    for box in mask_boxes(regions["chord_symbol"], bridge=0.8):
        row = nearest_row(rows, box[0], box[3], lean=3)
        for word in read_line(page, [box]) if 1 < row.staff.y(box[0]) - box[3] < 9 else ():
            if re.match(r"[A-G]", name := word.text.replace(" ", "").replace("♭", "b").replace("♯", "#")):
                row.bar_at(box[0] + 1).directions.append(Direction("chord", box[0] + 1, row.index, name))
                sung.append(box)
    boxes = [box for box in mask_boxes(text, bridge=2.2, threshold=0.45) if not any(_overlap(box, b) for b in sung)]
    floor = max(row.staff.ys.max() for row in rows) + 9
    for line in _lines([box for box in boxes if box[1] < floor and box[2] - box[0] > 0.7], 1.3)[:_MOST_LINES]:
        box = line[0][0], min(b[1] for b in line), line[-1][2], max(b[3] for b in line)
        for word in read_line(page, [box]):
            _place(rows, word, detection)


def _overlap(first: Box, second: Box) -> bool:
    return first[0] < second[2] and second[0] < first[2] and first[1] < second[3] and second[1] < first[3]


def _lines(boxes: list[Box], gap: float) -> list[list[Box]]:
    """Boxes that stand side by side, at most `gap` times their height apart, from the top of the page."""
    lines: list[list[Box]] = []
    for box in sorted(boxes):
        for line in lines:
            last = line[-1]
            heights = sorted((last[3] - last[1], box[3] - box[1]))
            level = min(last[3], box[3]) - max(last[1], box[1]) > 0.55 * heights[0]
            if level and box[0] - last[2] < gap * heights[1] and heights[1] < 2.6 * heights[0]:
                line.append(box)
                break
        else:
            lines.append([box])
    return sorted(lines, key=lambda line: line[0][1])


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
    elif abs(height) < 14 and re.search(r"[^\W\d]{2}|\w\. ?\w|=", word.text):
        text = _with_metronome(word, detection)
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
    return opens and (height > (13 if at_start else 9) or bool(set_right) or (bottom - top > 3 and not at_start))


def _with_metronome(word: Word, detection: Detection) -> str:
    """The recogniser makes nonsense of the note before "=", so the network's reading of it is put in."""
    left, top, right, bottom = word.box
    beats = [
        symbol
        for symbol in detection.symbols
        if symbol.kind == "metronome" and left - 4 < symbol.x < right and top - 1 < symbol.y < bottom + 1
    ]
    found = re.search(r"(?:[(\[][^=]{0,8}|\S{0,2}\s?)[=:]\s*(\d{2,3})\W*", word.text)
    if not found or not beats:
        return word.text
    beat = _BEATS.get(beats[0].best("value_up"), "quarter") + "." * bool(beats[0].best("dots_up"))
    return f"{word.text[: found.start()]} {beat} = {found[1]}".strip()


def _lyrics(rows: list[Row], boxes: list[Box], page: PreparedPage) -> list[Box]:
    """Returns the boxes that were taken as sung."""
    by_row: dict[int, list[Box]] = {}
    for box in boxes:
        row = nearest_row(rows, box[0], box[1], lean=-3.5)
        if 2 < box[1] - row.staff.y(box[0]) < 14 and box[3] - box[1] > 0.7:
            by_row.setdefault(rows.index(row), []).append(box)
    taken = []
    for index, below in by_row.items():
        row = rows[index]
        lines = [line for line in _lines(below, 60) if len(line) > 2]
        for verse, line in enumerate(sorted(lines, key=lambda line: line[0][1] - row.staff.y(line[0][0])), 1):
            taken += line
            _sing(
                row,
                verse,
                [word for at in range(0, len(line), 12) for word in read_line(page, line[at : at + 12])],
                page,
            )
    return taken


def _sing(row: Row, verse: int, words: list[Word], page: PreparedPage) -> None:
    last_x = -1.0
    for word, following in zip(words, [*words[1:], None], strict=False):
        left, _, right, _ = word.box
        parted = following is not None and _has_hyphen(page, word.box, following.box)
        for found in re.finditer(r"([^\s\-_–.]+\.?)\s*([-_–]*)", word.text):
            start, end = (left + (right - left) * at / len(word.text) for at in found.span(1))
            x = min((start + end) / 2, start + 1.8)
            free = [e for e in row.events_near(x, 4.5) if e.heads and e.x > last_x + 0.5 and e.grace_cost > 0.7]
            if free and re.search(r"[^\W\d]", found[1]):
                event = min(free, key=lambda event: abs(event.x - x))
                goes_on = bool(found[2]) or (parted and found.end() == len(word.text))
                event.lyrics.append((verse, found[1], goes_on and found[1][-1].isalpha()))
                last_x = event.x


def _has_hyphen(page: PreparedPage, before: Box, after: Box) -> bool:
    """Whether short dashes, and no long line, stand between two syllables."""
    if after[0] - before[2] < 0.7:
        return False
    gap = page.crop((before[2] + 0.15, (before[1] + before[3]) / 2 - 0.2, after[0] - 0.15, before[3] + 0.1), 10)
    inked = float((gap.max(0) > 110).mean() * (after[0] - before[2] - 0.3))
    return 0.25 < inked < max(1.6, 0.4 * (after[0] - before[2]))
