"""One line of music while it is being drawn."""

from itertools import count
from random import Random

import numpy as np

from museagent.synth.pages.drawing import Drawing, Fill, Glyph, Stroke, Symbol, Text, TextStyle
from museagent.synth.pages.plate.sketch import Head
from museagent.synth.pages.plate.style import Style

_STEPS = np.linspace(0, 1, 13)
_IDS = count(1)


class System:
    """Knows where its staves are and how far ink already reaches above and below each."""

    def __init__(self, drawing: Drawing, style: Style, rng: Random, middles: list[float]) -> None:
        self.drawing, self.style, self.rng, self.middles = drawing, style, rng, middles
        self.left = self.right = 0.0
        self.symbol_of: dict[Head, Symbol] = {}
        cells = 2 * int(drawing.width) + 2
        self._reach = {(s, side): np.full(cells, side * y, float) for s, y in enumerate(middles) for side in (-1, 1)}

    def y(self, staff: int, position: float) -> float:
        beyond = max(abs(position) - 4, 0) * (self.style.ledger_step - 1)
        return self.middles[staff] - (position + (beyond if position > 0 else -beyond)) / 2

    @staticmethod
    def new_id() -> int:
        return next(_IDS)

    def occupy(self, staff: int, left: float, right: float, *ys: float) -> None:
        for side, y in ((-1, -min(ys)), (1, max(ys))):
            cells = self._cells(staff, side, left, right)
            np.maximum(cells, y, out=cells)

    def edge(self, staff: int, side: int, left: float, right: float) -> float:
        """The farthest ink above (`side` -1) or below (1)."""
        return side * float(self._cells(staff, side, left, right).max())

    def claim(self, staff: int, side: int, left: float, right: float, height: float, *, outside: bool = True) -> float:
        """The middle of the nearest free room of that height, which is then taken."""
        edge = side * self.edge(staff, side, left, right)
        if outside:
            edge = max(edge, side * self.middles[staff] + 2)
        y = side * (edge + self.rng.uniform(0.15, 0.6) + height / 2)
        self.occupy(staff, left, right, y + side * height / 2)
        return y

    def _cells(self, staff: int, side: int, left: float, right: float) -> np.ndarray:
        row = self._reach[staff, side]
        start = min(max(int(2 * left), 0), len(row) - 1)
        return row[start : max(int(2 * right), start) + 1]

    def add(self, *shapes: Glyph | Stroke | Fill | Text) -> None:
        self.drawing.shapes += shapes

    def label(self, kind: str, x: float, y: float, **attributes: object) -> Symbol:
        self.drawing.symbols.append(symbol := Symbol(kind, x, y, attributes))
        return symbol

    def sign(self, kind: str, glyph: str, x: float, y: float, size: float = 1.0, **attributes: object) -> Symbol:
        self.add(Glyph(glyph, x, y, size, centred=True))
        return self.label(kind, x, y, **attributes)

    def lettered(self, kind: str, text: str, x: float, y: float, size: float, style: TextStyle) -> None:
        self.add(Text(text, x, y, size, style, "centre", None))
        self.label(kind, x, y)

    def dot(self, x: float, y: float, radius: float) -> None:
        self.add(Fill([(x + radius * np.cos(turn), y + radius * np.sin(turn)) for turn in _STEPS[:-1] * 2 * np.pi]))

    def arc(self, start: tuple[float, float], end: tuple[float, float], bulge: float) -> np.ndarray:
        """A slur or tie, and the points along it."""
        arch = (4 * _STEPS * (1 - _STEPS))[:, None] ** self.rng.uniform(0.7, 1) * np.array([0, 1])
        points = np.array(start) + _STEPS[:, None] * (np.array(end) - start) + arch * bulge
        thickness = arch * self.style.slur / 2 + (0, 0.02)
        self.add(Fill(np.concatenate([points + thickness, (points - thickness)[::-1]]).tolist()))
        return points
