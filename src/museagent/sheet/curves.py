"""Follows each curve from end to end, and gives its ends to the notes that it joins."""

from dataclasses import dataclass

import cv2
import numpy as np

from museagent.sheet.detect import REGION_CELL, Detection
from museagent.sheet.placing import Row
from museagent.sheet.sampling import Patches
from museagent.sheet.written import ACROSS_LINES, Event

_SHORTEST = 0.7
_LONGEST_GAP = 3.0
_FLATTEST = 0.06  # an arm of a hairpin is straight


@dataclass(frozen=True, slots=True)
class _Curve:
    xs: np.ndarray
    ys: np.ndarray

    @property
    def bulge(self) -> float:
        """How far it hangs below the straight line between its ends."""
        return float((self.ys - np.interp(self.xs, self.xs[[0, -1]], self.ys[[0, -1]])).mean())

    def joined(self, later: "_Curve") -> "_Curve | None":
        """The two as one, if a single arc runs through both where they meet."""
        gap = later.xs[0] - self.xs[-1]
        if not 0 < gap < _LONGEST_GAP or abs(later.ys[0] - self.ys[-1]) > 0.5 + 0.5 * gap:
            return None
        xs, ys = np.append(self.xs, later.xs), np.append(self.ys, later.ys)
        near = abs(xs - later.xs[0]) < gap + 5
        misfit = ys[near] - np.polynomial.Polynomial.fit(xs[near], ys[near], min(2, near.sum() - 1))(xs[near])
        return _Curve(xs, ys) if misfit.std() < 0.13 else None


def attach_curves(rows: list[Row], detection: Detection, patches: Patches) -> None:
    """Ties are among them, and are told from slurs once the notes are known."""
    for number, curve in enumerate(_curves(detection.regions["curve"], patches), 1):
        near = [row for row in rows if abs(curve.ys[[0, -1]] - row.staff.y(curve.xs[0])).min() < 14]
        first, last = (_anchor(near, curve, end) for end in (0, -1))
        if first and last and first[1].x < last[1].x and first[0].written is last[0].written:
            first[1].curves_from.append(number)
            last[1].curves_to.append(number)
        elif first and curve.xs[-1] > first[0].staff.right - 2.5:
            first[1].curves_from.append(ACROSS_LINES)
        elif last and not any(last[0].events_near(last[0].written.left, curve.xs[0] - last[0].written.left)):
            last[1].curves_to.append(ACROSS_LINES)


def _curves(mask: np.ndarray, patches: Patches) -> list[_Curve]:
    _, labels, boxes, _ = cv2.connectedComponentsWithStats((_completed(mask, patches) > 0.3).view(np.uint8))
    curves: list[_Curve] = []
    for label in np.argsort(boxes[1:, 0]) + 1:
        left, top, width, height, _ = boxes[label]
        cells = labels[top : top + height, left : left + width] == label
        rows = top + np.arange(height) @ cells / cells.sum(0)
        piece = _Curve((left + np.arange(width) + 0.5) * REGION_CELL, (rows + 0.5) * REGION_CELL)
        for index, earlier in enumerate(curves):
            if whole := earlier.joined(piece):
                curves[index] = whole
                break
        else:
            curves.append(piece)
    return [c for c in curves if (width := np.ptp(c.xs)) > _SHORTEST and (width < 3 or abs(c.bulge) > _FLATTEST)]


def _completed(mask: np.ndarray, patches: Patches) -> np.ndarray:
    """The mask loses the level middle of a long slur. A stroke that is partly in it, and touches nothing, is whole."""
    mask = mask.copy()
    labels, boxes = patches
    scale = labels.shape[1] // mask.shape[1]
    for label in np.flatnonzero((boxes[:, 2] > 25 * scale) & (boxes[:, 4] < 1.5 * scale * boxes[:, 2])):
        left, top, width, height, _ = boxes[label]
        ys, xs = np.nonzero(labels[top : top + height, left : left + width] == label)
        cells = (top + ys) // scale, (left + xs) // scale
        if mask[cells].mean() > 0.25:
            mask[cells] = 1
    return mask


def _anchor(rows: list[Row], curve: _Curve, end: int) -> tuple[Row, Event] | None:
    """The chord that one end of a curve points at: close to a head, or further off at the tip of a stem."""
    x, y = curve.xs[end], curve.ys[end]
    inward, toward = (1 if end == 0 else -1), (1 if curve.bulge < 0 else -1)
    costs = {}
    for row in rows:
        for event in (event for event in row.events_near(x, 2.8) if event.heads):
            heads = [item.symbol for item in row.members[event]]
            away = min(((head.y - y) * toward for head in heads), key=abs)
            on_stem = event.stem == ("up" if toward > 0 else "down")
            aside = (x - event.x - 0.5 * toward * on_stem) * inward
            said = max(head.has("slur_start" if end == 0 else "slur_end") for head in heads)
            reach = max(-2 * away, 0.1 * away, 0.7 * (away - (6.5 if on_stem else 2)))
            costs[event] = abs(aside - 0.3) + reach - said, row
    best = min(costs, key=lambda event: costs[event][0], default=None)
    return (costs[best][1], best) if best and costs[best][0] < 2.6 else None
