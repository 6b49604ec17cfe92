"""Finds the lines that run along a staff: hairpins, trills, pedal and octave lines."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from museagent.sheet.detect import Detection, Symbol
from museagent.sheet.ocr import Box, mask_boxes
from museagent.sheet.placing import Row, nearest_row
from museagent.sheet.sampling import PIXEL, Patches, sample
from museagent.sheet.written import Stretch

_HAIRPINS = ("crescendo", "diminuendo")
_OCTAVES = {"8va": 1, "8vb": -1, "15ma": 2}


def attach_stretches(rows: list[Row], detection: Detection, ink: np.ndarray, patches: Patches) -> None:
    lines = [
        (kind, box) for kind in ("pedal", "trill") for box in mask_boxes(detection.regions[f"{kind}_line"], bridge=1.5)
    ]
    for kind, (left, top, right, bottom) in lines + _hairpins(detection, ink):
        if right - left > 2.2:
            row = nearest_row(rows, left, (top + bottom) / 2, lean={"pedal": -4, "trill": 2}.get(kind, -2.5))
            row.written.stretches.append(Stretch(kind, left, right, row.index))
    marks = [symbol for symbol in detection.symbols if symbol.confidence > 0.5]
    _pedal_brackets(rows, patches)
    _octave_lines(rows, detection, marks, ink)


def _hairpins(detection: Detection, ink: np.ndarray) -> list[tuple[str, Box]]:
    """The middle of a long one looks like either kind to the network, so the ink says which end is open."""
    seen = [(kind, box) for kind in _HAIRPINS for box in mask_boxes(detection.regions[kind], bridge=1.5)]
    found: list[tuple[str, Box]] = []
    for kind, box in sorted(seen, key=lambda item: item[1][0] - item[1][2]):
        left, top, right, bottom = box
        x, y = (left + right) / 2, (top + bottom) / 2
        if any(other[0] < x < other[2] and other[1] - 0.5 < y < other[3] + 0.5 for _, other in found):
            continue
        inked = sample(ink, np.linspace(left, right, 30), np.arange(top, bottom, PIXEL)[:, None], PIXEL) > 40
        spread = inked.any(0) * (len(inked) - inked.argmax(0) - inked[::-1].argmax(0)) * PIXEL
        first, last = np.median(spread[:10]), np.median(spread[-10:])
        if max(first, last) > 0.35:
            found.append(
                (_HAIRPINS[int(first > last)] if right - left > 15 and abs(first - last) > 0.15 else kind, box)
            )
    return found


def _octave_lines(rows: list[Row], detection: Detection, marks: list[Symbol], ink: np.ndarray) -> None:
    boxes = mask_boxes(detection.regions["octave_line"], bridge=4, threshold=0.4)
    every = [mark for mark in marks if mark.kind in _OCTAVES]
    boxes += [_traced(sign, ink) for sign in every if not any(_heads(sign, box) for box in boxes)]
    for box in boxes:
        left, top, right, bottom = box
        signs = [sign for sign in every if _heads(sign, box)]
        y = (top + bottom) / 2
        octaves = _OCTAVES[signs[0].kind] if signs else 0
        # A bare "8" may be over one staff or under the last, and the first is ten times as common.
        row = nearest_row(rows, left, y, lean=1.5 if octaves < 0 else 3)
        octaves = abs(octaves) * (1 if y < row.staff.y(left) else -1)
        if (signs and right - left > 1.5) or (right - left > 3 and left < row.written.bars[0].right):
            row.written.stretches.append(
                Stretch("octave", (signs[0].x if signs else left) - 1.4, right + 0.5, row.index, octaves)
            )


def _heads(sign: Symbol, line: Box) -> bool:
    return -2 < line[0] - sign.x < 5.5 and line[1] - 1.6 < sign.y < line[3] + 1.6


def _traced(sign: Symbol, ink: np.ndarray) -> Box:
    """The longest level hairline that runs on from a sign, across short gaps. The masks miss fine dashes."""
    xs, ys = np.arange(sign.x + 1, ink.shape[1] * PIXEL, PIXEL), sign.y + np.linspace(-1.2, 1.2, 25)[:, None]
    over, on, under = (sample(ink, xs, ys + shift, PIXEL) for shift in (-0.3, 0, 0.3))
    thin = sliding_window_view(np.pad((on > 40) & (over + under < 30), ((0, 0), (0, 50))), 50, axis=1).mean(2) > 0.2
    ends = thin.argmin(1)
    y = float(ys[ends.argmax(), 0])
    return xs[0], y, xs[0] + (ends.max() and ends.max() * PIXEL + 1), y


def _pedal_brackets(rows: list[Row], patches: Patches) -> None:
    """A hairline under a keyboard's staves with its ends turned up, as notation programs draw the pedal."""
    labels, stats = patches
    for label in np.flatnonzero((stats[:, 2] > 3 / PIXEL) & (stats[:, 3] > 0.8 / PIXEL) & (stats[:, 3] < 2 / PIXEL)):
        x, y, width, height = stats[label, :4].tolist()
        shape = labels[y : y + height, x : x + width] == label
        left, right, bottom = x * PIXEL, (x + width) * PIXEL, (y + height) * PIXEL
        row = nearest_row(rows, left, bottom, lean=-4)
        under = 0 < row.index == len(row.written.sizes) - 1 and 3 < bottom - row.staff.y(left) < 16
        upper = shape[: height // 2]
        hooked = upper[:, -4:].any() and (upper[:, :4].any() or left < row.written.bars[0].right)
        if under and hooked and shape[-4:].any(0).mean() > 0.8 and upper.mean() < 0.2:
            stretches = row.written.stretches
            seen = [s for s in stretches if s.kind == "pedal" and s.left < right and left < s.right]  # perhaps in bits
            whole = Stretch("pedal", min([left, *(s.left for s in seen)]), right, row.index)
            stretches[:] = [*(s for s in stretches if s not in seen), whole]
