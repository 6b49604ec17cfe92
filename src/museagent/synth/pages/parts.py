"""Masks for the parts of notes and signs, found from a drawing's shapes.

The network reads an accidental or a dot at its note. It learns that far sooner when it is also shown where they are.
"""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from museagent.synth.pages.drawing import Fill, Glyph, Region, Shape, Stroke

# A glyph's mask, and its box to the right of the origin: the width and half the height.
_BOXES = {
    "accidentalSharp": ("sharp", 1.0, 0.35),
    "accidentalFlat": ("flat", 0.9, 0.35),
    "accidentalNatural": ("natural", 0.7, 0.35),
    "gClef": ("g_clef", 2.6, 1.2),
    "fClef": ("f_clef", 2.6, 1.2),
}


def kind_of_fill(fill: Fill) -> Literal["dot", "beam", "curve"]:
    x, y = np.array(fill.points).T
    length = np.hypot(np.ptp(x), np.ptp(y))
    if length < 0.95:
        return "dot"
    area = abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2
    return "beam" if len(x) == 4 or area > 0.3 * length else "curve"


def parts_of(shapes: list[Shape]) -> Iterator[Region]:
    for shape in shapes:
        match shape:
            case Glyph() if not shape.centred and (box := _BOXES.get(shape.name.split("8")[0])):
                yield _box(box[0], shape.x, shape.x + box[1] * shape.size, shape.y, box[2])
            case Stroke(role="ledger"):
                (left, y), (right, _) = shape.points[0], shape.points[-1]
                yield _box("ledger", left, right, y, 0.2)
            case Fill() if (kind := kind_of_fill(shape)) == "dot":
                x, y = np.mean(shape.points, 0)
                yield _box(kind, x - 0.35, x + 0.35, y, 0.35)
            case Fill():
                yield Region(kind, shape.points)


def _box(name: str, left: float, right: float, y: float, reach: float) -> Region:
    return Region(name, [(left, y - reach), (right, y - reach), (right, y + reach), (left, y + reach)])
