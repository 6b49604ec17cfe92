"""Read what `dump.ily` writes: each page's layout objects ("grobs") and their ink, with y growing down."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any

from museagent.synth.pages.drawing import Fill, Points, Stroke
from museagent.synth.pages.engraved import curve

_TOKEN = re.compile(r'"((?:[^"\\]|\\.)*)"|([()])|(-?\d+\.\d*(?:e-?\d+)?)|(-?\d+(?![/\d]))|(-?\d+/\d+)|([^\s()]+)')
_THIN = 0.75  # a box no thicker than this is a line


@dataclass(frozen=True, slots=True)
class Sign:
    """A glyph of LilyPond's music font, by its origin and box."""

    name: str
    x: float
    y: float
    size: float
    left: float
    top: float
    right: float
    bottom: float

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2


@dataclass(frozen=True, slots=True)
class Word:
    """A run of letters from the left end of its baseline."""

    text: str
    face: str
    x: float
    y: float
    em: float
    width: float
    top: float
    bottom: float

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, (self.top + self.bottom) / 2

    @property
    def in_music_font(self) -> bool:
        return self.face.startswith("Emmentaler")


@dataclass(slots=True)
class Grob:
    name: str
    id: int = -1  # facts give 0 for none
    facts: dict[str, Any] = field(default_factory=dict)
    signs: list[Sign] = field(default_factory=list)
    words: list[Word] = field(default_factory=list)
    strokes: list[Stroke] = field(default_factory=list)
    fills: list[Fill] = field(default_factory=list)

    @property
    def has_ink(self) -> bool:
        return bool(self.signs or self.words or self.strokes or self.fills)

    def box(self) -> tuple[float, float, float, float]:
        """The left, top, right and bottom of its strokes' centre lines."""
        xs, ys = zip(*(point for stroke in self.strokes for point in stroke.points), strict=True)
        return min(xs), min(ys), max(xs), max(ys)


@dataclass(frozen=True, slots=True)
class ListedPage:
    width: float
    height: float
    grobs: list[Grob]  # the first holds the titles, which belong to no grob


def read_listing(path: Path) -> Iterator[ListedPage]:
    """Yield the pages that were written to the end."""
    page = None
    open_grobs: list[Grob] = []
    for line in path.read_text(encoding="utf-8", errors="replace").split("\n")[:-1]:
        if line == "(end)":
            open_grobs.pop()
            continue
        command, *arguments = _parsed(line)
        if command in ("page", "done"):
            if page:
                yield page
            open_grobs = [Grob("Titles")]
            page = ListedPage(arguments[0], arguments[1], list(open_grobs)) if arguments else None
        elif command == "grob" and page:
            open_grobs.append(
                Grob(arguments[0], arguments[1], dict(zip(arguments[2::2], arguments[3::2], strict=True)))
            )
            page.grobs.append(open_grobs[-1])
        elif "inf.0" not in line and "nan.0" not in line:
            _add_ink(open_grobs[-1], command, complex(*arguments[:2]), complex(*arguments[2:4]), arguments[4:])


def _parsed(line: str) -> list[Any]:
    lists: list[list[Any]] = [[]]
    for string, bracket, real, whole, ratio, atom in _TOKEN.findall(line):
        if bracket == "(":
            lists.append([])
        elif bracket:
            lists[-2].append(lists.pop())
        else:
            number = float(real) if real else int(whole) if whole else Fraction(ratio) if ratio else None
            lists[-1].append(atom or re.sub(r"\\(.)", r"\1", string) if number is None else number)
    return lists[0][0]


def _add_ink(grob: Grob, command: str, origin: complex, turn: complex, arguments: list[Any]) -> None:
    def place(x: float, y: float) -> tuple[float, float]:
        point = origin + turn * complex(x, y)
        return point.real, -point.imag

    upright = abs(turn.imag) < 0.01 and turn.real > 0
    match command, arguments:
        case "glyph", [name, size, left, bottom, right, top] if upright or "trill_element" in name:
            grob.signs.append(Sign(name, *place(0, 0), size * abs(turn), *place(left, top), *place(right, bottom)))
        case "text", [text, face, em, width, bottom, top] if upright and text.strip():
            size, ys = abs(turn), (place(0, top)[1], place(0, bottom)[1])
            grob.words.append(Word(text, face, *place(0, 0), em * size, width * size, *ys))
        case "draw-line", [width, x1, y1, x2, y2] if abs(x2 - x1) + abs(y2 - y1) > 0.05:
            grob.strokes.append(Stroke([place(x1, y1), place(x2, y2)], width))
        case "dashed-line", [width, on, off, dx, dy, _] if length := abs(complex(dx, dy)):
            period = max(on + off, 0.4)
            for step in range(int(length / period) + 1):
                dash = (step * period / length, (step * period + on + width) / length)
                grob.strokes.append(Stroke([place(dx * end, dy * end) for end in dash], width))
        case "round-filled-box", [left, right, bottom, top, _]:
            x, y, width, height = (right - left) / 2, (top - bottom) / 2, left + right, top + bottom
            if 0 < min(width, height) <= _THIN:
                ends = [place(x, top), place(x, -bottom)] if width < height else [place(-left, y), place(right, y)]
                grob.strokes.append(Stroke(ends, min(width, height)))
        case "polygon", [coordinates, blot, "#t"]:
            points = [place(x, y) for x, y in zip(coordinates[::2], coordinates[1::2], strict=True)]
            grob.fills.append(Fill(_thickened(points, blot)))
        case "path", [width, steps, *style]:
            for line in _path(steps):
                placed = [place(x, y) for x, y in line]
                if style[-1:] == ["#t"]:
                    grob.fills.append(Fill(_thickened(placed, width)))
                else:
                    grob.strokes.append(Stroke(placed, width))


def _thickened(points: Points, pen: float) -> Points:
    """A beam's or slur's outline with the pen's width added above and below."""
    edges = list(zip(points, [*points[1:], points[0]], strict=True))
    clockwise = sum(ax * by - bx * ay for (ax, ay), (bx, by) in edges) > 0
    runs = [bx - ax for (ax, _), (bx, _) in edges]
    rightward = [runs[index - 1] + run > 0 for index, run in enumerate(runs)]
    return [(x, y + pen / 2 * (-1 if way == clockwise else 1)) for (x, y), way in zip(points, rightward, strict=True)]


def _path(steps: list[Any]) -> list[Points]:
    lines: list[list[tuple[float, float]]] = []
    for index, step in enumerate(steps):
        if not isinstance(step, str) or step == "closepath":
            continue
        here = complex(*lines[-1][-1]) if lines else 0j
        numbers = steps[index + 1 : index + (7 if step.endswith("curveto") else 3)]
        start = here if step.startswith("r") else 0
        points = [start + complex(x, y) for x, y in zip(numbers[::2], numbers[1::2], strict=True)]
        if step.endswith("moveto") or not lines:
            lines.append([])
        if len(points) == 3:
            lines[-1] += curve(here, *points)
        elif not lines[-1] or abs(points[0] - here) > 0.01:
            lines[-1].append((points[0].real, points[0].imag))
    return [line for line in lines if len(line) > 1]
