"""Follows each staff across the page, and gives every symbol to its staff."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import cv2
import numpy as np

from museagent.sheet.detect import REGION_CELL, Detection, Symbol
from museagent.sheet.sampling import PIXEL, sample
from museagent.vocabulary import GROUP_OF, MAX_POSITION

_SHORTEST = 9.0
_POSITIONS = np.arange(-MAX_POSITION, MAX_POSITION + 1)
_BEYOND = np.maximum(abs(_POSITIONS) - 4, 0)  # half spaces outside the staff
_SCATTER = 0.42 + 0.04 * _BEYOND  # of heads around their places


@dataclass(eq=False, slots=True)
class Staff:
    xs: np.ndarray  # points along its middle line
    ys: np.ndarray
    spaces: np.ndarray  # its own staff space there, as a share of the page's
    symbols: list[Symbol] = field(default_factory=list)  # from left to right
    positions: dict[Symbol, tuple[int, float]] = field(default_factory=dict)  # half spaces above the middle; how sure

    @property
    def left(self) -> float:
        return float(self.xs[0])

    @property
    def right(self) -> float:
        return float(self.xs[-1])

    @property
    def size(self) -> float:
        return float(np.median(self.spaces))

    def y(self, x: float) -> float:
        return float(np.interp(x, self.xs, self.ys))

    def is_ruled(self, ink: np.ndarray) -> bool:
        """Whether its lines are there. The network can take a row of ornate letters for a staff."""
        steps = np.arange(-2, 2.1, 0.5)[:, None, None]
        ys = self.ys + steps * self.spaces + np.array([[-0.15], [0], [0.15]])
        inked = sample(ink, self.xs, ys, PIXEL)
        lines, gaps = inked[::2].max(1), inked[1::2].min(1)
        return bool((np.sort(lines, 0)[1] > gaps.max(0) + 15).mean() > 0.15)

    def of_group(self, group: str) -> list[Symbol]:
        return [symbol for symbol in self.symbols if GROUP_OF[symbol.kind] == group]


def find_staves(detection: Detection) -> list[Staff]:
    """From the top down, with their symbols."""
    starts = [symbol for symbol in detection.symbols if symbol.kind == "staff_start" and symbol.confidence > 0.5]
    staves: list[Staff] = []
    for piece in sorted(_pieces(detection), key=lambda piece: piece.left):
        fresh = any(abs(s.x - piece.left) < 2 and abs(s.y - piece.ys[0]) < 1 for s in starts)
        for staff in staves:
            gap = piece.left - staff.right
            if -2 < gap < (1.5 if fresh else 25) and abs(piece.ys[0] - staff.ys[-1]) < 1 + 0.03 * gap:
                beyond = piece.xs > staff.right
                staff.xs, staff.ys = np.append(staff.xs, piece.xs[beyond]), np.append(staff.ys, piece.ys[beyond])
                staff.spaces = np.append(staff.spaces, piece.spaces[beyond])
                break
        else:
            staves.append(piece)
    staves = sorted((s for s in staves if s.right - s.left > _SHORTEST), key=lambda staff: float(staff.ys.mean()))
    if staves and detection.symbols:
        _assign(sorted(detection.symbols, key=lambda symbol: symbol.x), staves, detection.regions["ledger"])
    return [staff for staff in staves if any(s.kind != "staff_start" for s in staff.positions)]


def _pieces(detection: Detection) -> Iterator[Staff]:
    line, body = detection.regions["middle_line"], detection.regions["staff"]
    _, labels, boxes, _ = cv2.connectedComponentsWithStats((line > 0.4).view(np.uint8))
    for label, (left, top, width, height, _) in enumerate(boxes.tolist()[1:], 1):
        if width * REGION_CELL < 2.5:
            continue
        window = np.s_[max(top - 1, 0) : top + height + 1, left : left + width]
        weights = line[window] * cv2.dilate((labels[window] == label).view(np.uint8), np.ones((3, 1), np.uint8))
        rows = window[0].start + np.arange(len(weights)) @ weights / weights.sum(0)
        columns = np.arange(left, left + width)
        around = np.clip(np.round(rows).astype(int) + np.arange(-7, 8)[:, None], 0, len(body) - 1)
        heights = body[around, columns].sum(0) * REGION_CELL
        inner = np.s_[4:-4] if width > 16 else np.s_[:]  # the mask fades at the ends
        spaces = np.interp(columns, columns[inner], _smoothed(heights[inner], 41)) / 4 - 0.025
        yield Staff((columns + 0.5) * REGION_CELL, (_smoothed(rows, 9) + 0.5) * REGION_CELL, np.maximum(spaces, 0.4))


def _smoothed(values: np.ndarray, width: int) -> np.ndarray:
    return np.convolve(np.pad(values, width // 2, "edge"), np.ones(width) / width, "valid")


def _heights(ledger_step: float) -> np.ndarray:
    return _POSITIONS + np.sign(_POSITIONS) * _BEYOND * (ledger_step - 1)


def _position_odds(symbol: Symbol) -> np.ndarray:
    """On ledger lines the network tells a line from a space better than it counts them."""
    odds = symbol.odds("position")
    return odds + np.convolve(odds, (0.3, 0, 0, 0, 0.3), "same") * (_BEYOND > 2) + 1e-4


def _ledger_step(symbols: list[Symbol], heights: np.ndarray) -> float:
    """How far apart the page's ledger lines are. On old plates that is up to a third more than the staff's lines."""
    outside = [
        i for i, s in enumerate(symbols) if s.kind == "head" and s.confidence > 0.8 and 5.5 < abs(heights[i]) < 16
    ]
    odds = np.array([_position_odds(symbols[index]) for index in outside]).reshape(-1, len(_POSITIONS))

    def merit(step: float) -> float:
        fit = np.exp(-0.5 * ((heights[outside, None] - _heights(step)) / _SCATTER) ** 2)
        return float(np.log((fit * odds).sum(1) + 0.01).sum()) - 0.5 * ((step - 1.03) / 0.07) ** 2

    return float(max(np.arange(0.85, 1.4, 0.025), key=merit))


def _has_ledger_lines(head: Symbol, staff: Staff, ledgers: np.ndarray) -> bool:
    """The note of a metronome mark has none, and nor has a letter."""
    middle = staff.y(head.x)
    ys = np.linspace(middle + np.sign(head.y - middle) * 2.6, head.y, 12)
    return bool(np.sort(sample(ledgers, np.array(head.x), ys))[-5:].mean() > 0.12)


def _assign(symbols: list[Symbol], staves: list[Staff], ledgers: np.ndarray) -> None:
    """A head goes where the position that the network read agrees with the one that is measured."""
    xs, ys = np.array([(symbol.x, symbol.y) for symbol in symbols]).T
    measured = np.stack([2 * (np.interp(xs, s.xs, s.ys) - ys) / np.interp(xs, s.xs, s.spaces) for s in staves], 1)
    aside = np.stack([np.maximum(np.maximum(s.left - xs, xs - s.right), 0) for s in staves], 1)
    step = _ledger_step(symbols, measured[np.arange(len(symbols)), (np.abs(measured) + 6 * aside).argmin(1)])
    for symbol, heights, distances in zip(symbols, measured, aside, strict=True):
        group = GROUP_OF[symbol.kind]
        nearest = np.argsort(np.abs(heights) + 6 * distances)[: 2 if symbol.kind in ("head", "rest") else 1]
        misfit = (heights[nearest, None] - _heights(step)) / (_SCATTER + 0.7 * (symbol.kind == "rest"))
        fit = -0.5 * misfit**2 - 3 * distances[nearest, None]
        if group in ("head", "sign"):
            fit += np.log(_position_odds(symbol))
        which, index = np.unravel_index(fit.argmax(), fit.shape)
        staff, height = staves[nearest[which]], abs(heights[nearest[which]])
        reach = {"barline": 2.5, "start": 2.5, "mark": 30}.get(group, MAX_POSITION + 0.5)
        if height > reach or distances[nearest[which]] > 3:
            continue
        if group == "head" and height > 9 and not _has_ledger_lines(symbol, staff, ledgers):
            continue
        staff.symbols.append(symbol)
        if group != "mark":
            staff.positions[symbol] = int(_POSITIONS[index]), float(1 / np.exp(fit - fit.max()).sum())
