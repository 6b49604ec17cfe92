"""Reads lyrics, and gives each syllable to its note."""

import re

from museagent.sheet.detect import Detection
from museagent.sheet.ocr import Box, Word, lines_of, mean_over, read_line
from museagent.sheet.placing import Row, nearest_row
from museagent.sheet.prepare import PreparedPage


def attach_lyrics(rows: list[Row], boxes: list[Box], detection: Detection, page: PreparedPage) -> list[Box]:
    """Returns those of the boxes of text that were taken as sung."""
    by_row: dict[int, list[Box]] = {}
    for box in boxes:
        row = nearest_row(rows, box[0], box[1], lean=-3.5)
        if 2 < box[1] - row.staff.y(box[0]) < 14 and box[3] - box[1] > 0.7 and box[0] > row.written.left:
            by_row.setdefault(rows.index(row), []).append(box)
    taken = []
    for index, below in by_row.items():
        row = rows[index]
        lines = [line for line in lines_of(below, 60) if _is_sung(row, line, detection)]
        for verse, line in enumerate(sorted(lines, key=lambda line: line[0][1] - row.staff.y(line[0][0])), 1):
            taken += line
            words = [word for at in range(0, len(line), 12) for word in read_line(page, line[at : at + 12])]
            _sing(row, verse, words, page)
    return taken


def _is_sung(row: Row, line: list[Box], detection: Detection) -> bool:
    """Text under most of the notes that it spans, or on a voice's staff what looks at all like lyrics."""
    notes = list(row.events_near((line[0][0] + line[-1][2]) / 2, (line[-1][2] - line[0][0]) / 2 + 1))
    over_text = sum(any(box[0] - 1 < note.x < box[2] + 1 for box in line) for note in notes if note.heads)
    looks = sum(mean_over(detection.regions["lyrics"], box) for box in line)
    alone = any(size == 1 and sum(row.written.parts[:at]) == row.index for at, size in enumerate(row.written.parts))
    if alone:
        return over_text > 0 and (looks > 0.2 * len(line) or (over_text > 4 and len(line) > 2))
    return len(line) > 3 and looks > 0.5 * len(line)


def _sing(row: Row, verse: int, words: list[Word], page: PreparedPage) -> None:
    last_x = -1.0
    for word, following in zip(words, [*words[1:], None], strict=False):
        left, _, right, _ = word.box
        parted = following is not None and _has_hyphen(page, word.box, following.box)
        for found in re.finditer(r"([^\s\-_–.,]+[.,]?)\s*([-_–]*)", word.text):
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
