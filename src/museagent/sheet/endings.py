"""Reads the brackets of first and second endings, and their numbers."""

import re

import numpy as np

from museagent.sheet.detect import Detection, Symbol
from museagent.sheet.ocr import mask_boxes, read_line
from museagent.sheet.placing import Row, nearest_row
from museagent.sheet.prepare import PreparedPage
from museagent.sheet.sampling import PIXEL, sample
from museagent.sheet.written import WrittenBar

_LONGEST_LABEL = 11
_LIST = re.compile(r"[1-9]([.,]* ?([-–]|[.,]|u\.|&) ?[1-9])*")


def attach_endings(rows: list[Row], detection: Detection, page: PreparedPage) -> None:
    marks = [symbol for symbol in detection.symbols if symbol.kind.startswith("volta") and symbol.confidence > 0.5]
    for line in mask_boxes(detection.regions["volta_line"], bridge=1.5, threshold=0.4):
        left, top, right, bottom = line
        row = nearest_row(rows, left, bottom, lean=4)
        own = [mark for mark in marks if left - 1 < mark.x < right and top < mark.y < bottom + 2.5]
        for bar in row.written.bars:
            first = min((mark for mark in own if row.bar_at(mark.x + 0.5) is bar), key=lambda m: m.x, default=None)
            if first and not bar.ending:
                bar.ending = _numbers(first, page)
            start = max(bar.left, min((event.x for event in bar.events), default=bar.left) - 2)
            bar.in_bracket |= min(right, bar.right) - max(left, start) > 0.5 * (bar.right - start)
    for row in (row for row in rows if row.index == 0):
        for bar in row.written.bars:
            if not (bar.in_bracket or _has_hairline(row, bar, page.ink)):
                break
            bar.in_bracket = True


def numbers_in(label: str) -> tuple[int, ...]:
    """The passes that a label such as "1, 2" or "1.-3." names; none unless they count on by one."""
    if not (found := _LIST.match(label)):
        return ()
    named = [int(digit) for digit in re.findall(r"\d", found[0])]
    whole = list(range(named[0], named[-1] + 1))
    return tuple(whole) if named == whole or re.search("[-–]", found[0]) else ()


def _numbers(mark: Symbol, page: PreparedPage) -> tuple[int, ...]:
    """The network knows only 1, 2 and 3, each alone."""
    xs = mark.x + np.arange(0, _LONGEST_LABEL, PIXEL)
    inked = xs[sample(page.ink, xs, mark.y + np.linspace(-0.4, 0.7, 8)[:, None], PIXEL).max(0) > 70]
    right = next(iter(inked[np.diff(inked, append=np.inf) > 1.5]), mark.x + 0.5)
    words = read_line(page, [(mark.x - 0.4, mark.y - 0.7, right, mark.y + 0.8)])
    return numbers_in("".join(word.text for word in words)) or (int(mark.kind[-1]),)


def _has_hairline(row: Row, bar: WrittenBar, ink: np.ndarray) -> bool:
    """Whether one runs level over the bar's second half. The masks miss a bracket that goes on from the last line."""
    xs = np.linspace((bar.left + bar.right) / 2, bar.right - 1, 24)
    ys = np.interp(xs, row.staff.xs, row.staff.ys) - np.arange(3.5, 10, PIXEL)[:, None]
    lined = (sample(ink, xs, ys, PIXEL) > 60).mean(1) > 0.9
    return 0 < lined.sum() <= 3
