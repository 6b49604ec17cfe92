"""Copies a drawing out by hand: one pen for every line, small heads, and signs in one writer's manner."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from importlib.resources import files
from random import Random

import numpy as np
from scipy.interpolate import make_interp_spline

from museagent.synth.pages.drawing import Fill, Glyph, Shape, Stroke
from museagent.synth.pages.parts import kind_of_fill

_TURN = np.linspace(0, 2 * np.pi, 13)
_SLIPS = {"stem": 0.13, "barline": 0.25, "ledger": 0.07}  # how far from its place a stroke may end


@cache
def _manners() -> dict[str, list[list[np.ndarray]]]:
    manners: dict[str, list[list[np.ndarray]]] = {}
    for line in (files(__package__) / "pen_strokes.txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            name, text = line.split(" ", 1)
            strokes = [np.array([point.split(",") for point in stroke.split()], float) for stroke in text.split(";")]
            manners.setdefault(name, []).append(strokes)
            if name.startswith("flag"):
                manners.setdefault(name.replace("Up", "Down"), []).append([stroke * (1, -1) for stroke in strokes])
    return manners


@cache
def _smoothing(count: int) -> np.ndarray:
    """The matrix that makes a smooth line of `count` points."""
    curve = make_interp_spline(np.arange(count), np.eye(count), min(count - 1, 3))
    return curve(np.linspace(0, count - 1, 3 * count - 2 if count > 2 else 2))


class Pen:
    def __init__(self, rng: Random) -> None:
        self._rng, self._noise = rng, np.random.default_rng(rng.getrandbits(32))
        self._width, self._haste = rng.uniform(0.14, 0.3), rng.uniform(0.4, 1.3)
        self._beam = self._width if rng.random() < 0.75 else rng.uniform(0.3, 0.5)
        self._head = rng.choice((rng.uniform(0.14, 0.25), rng.uniform(0.2, 0.35), rng.uniform(0.3, 0.48)))
        self._slant, self._lean = rng.uniform(0.35, 1.0), rng.gauss(-0.04, 0.07)
        self._lift = rng.choice((0, 0, 0.5, 1, 1.3))  # of the pen, between a head and its stem
        self._staff = rng.choice((rng.uniform(0.04, 0.08), rng.uniform(0.06, 0.13)))
        self._signs = {
            name: [(stroke + self._slip(0.05, len(stroke))) * stretch for stroke in rng.choice(manners)]
            for name, manners in _manners().items()
            for stretch in [(rng.uniform(0.8, 1.25), rng.uniform(0.75, 1.15))]
        }

    def copy(self, shapes: list[Shape]) -> Iterator[Shape]:
        for shape in shapes:
            match shape:
                case Glyph() if shape.name.startswith("notehead"):
                    yield from self._notehead(shape)
                case Glyph() if shape.name in self._signs:
                    yield from self._sign(shape)
                case Stroke(role="staff"):
                    yield replace(shape, width=self._staff)
                case Stroke() if len(shape.points) == 2 and shape.width > 0.05:
                    yield self._line(np.array(shape.points), max(self._width, 0.8 * shape.width), shape.role)
                case Fill() if (kind := kind_of_fill(shape)) != "dot":
                    points = np.array(shape.points)
                    middle = ((points + points[::-1]) / 2)[: len(points) // 2]
                    if kind == "beam":
                        yield self._line(middle[[0, -1]], self._beam, "beam")
                    else:
                        yield Stroke((middle + self._slip(0.1, 1)).tolist(), self._width)
                case _:
                    yield shape

    def _slip(self, spread: float, count: int) -> np.ndarray:
        return self._noise.normal(0, spread * self._haste, (count, 2))

    def _line(self, ends: np.ndarray, width: float, role: str) -> Stroke:
        if np.hypot(*(ends[1] - ends[0])) > 0.6:
            ends = ends + self._slip(_SLIPS.get(role, 0.1), 2) * (0.7, 1)
        if role == "stem":
            ends[0, 1] += np.sign(ends[1, 1] - ends[0, 1]) * self._lift * self._rng.random()
            ends[:, 0] += self._slip(0.08, 1)[0, 0]
            ends[1, 0] += 0.5 * self._lean * (ends[1, 1] - ends[0, 1])
        bow = 0.05 + 0.012 * min(np.hypot(*(ends[1] - ends[0])), 8)
        bowed = np.array([ends[0], ends.mean(0) + self._slip(bow, 1)[0], ends[1]])
        return Stroke((_smoothing(3) @ bowed).tolist(), width)

    def _traced(self, points: np.ndarray, size: float) -> Iterator[Stroke]:
        """In short pieces, since an outline that crosses itself is not filled there."""
        for start in range(0, max(len(points) - 2, 1), 4):
            yield Stroke(points[start : start + 6].tolist(), self._width * max(size, 0.8))

    def _sign(self, glyph: Glyph) -> Iterator[Stroke]:
        strokes = self._signs[glyph.name]
        every = np.concatenate(strokes)
        origin = (every.min(0) + every.max(0)) / 2 if glyph.centred else 0
        linear = glyph.size * (np.array([[1, 0], [self._lean, 1]]) + self._slip(0.07, 2))
        for stroke in strokes:
            points = (stroke - origin + self._slip(0.055, len(stroke))) @ linear + (glyph.x, glyph.y)
            yield from self._traced(_smoothing(len(points)) @ points, glyph.size)

    def _notehead(self, glyph: Glyph) -> Iterator[Shape]:
        width, hollow = glyph.width or 1.2, glyph.name != "noteheadBlack"
        angle = self._slant * (0.5 if hollow else 1) + self._rng.gauss(0, 0.15)
        radii = np.array([0.52 * width, glyph.size * (0.42 if hollow else self._head)]) * (1 + self._slip(0.11, 1)[0])
        turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        points = np.stack([np.cos(_TURN), np.sin(_TURN)], 1) * radii @ turn + self._slip(0.02, len(_TURN))
        points += np.array([glyph.x + width / 2, glyph.y]) + self._slip(0.05, 1)
        yield from self._traced(points, glyph.size) if hollow else [Fill(points.tolist())]
