"""Inks a drawing on a bent, tilted sheet, and carries its labels along."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random

import cv2
import numpy as np

from museagent.synth.pages.drawing import Drawing, Fill, Glyph, Region, Stroke, Symbol, Text
from museagent.synth.pages.lettering import Lettering
from museagent.synth.pages.parts import parts_of
from museagent.synth.pages.pen import Pen
from museagent.synth.pages.typecase import Outline, Typecase, box_of
from museagent.vocabulary import REGIONS, STAFF_SPACE_PX

OVERSAMPLING = 2  # pixels of a painted page to one of the network's, so that ink can spread by less than a pixel
_SUBPIXEL_BITS = 3

Warp = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True, slots=True)
class PaintedPage:
    ink: np.ndarray  # uint8, 255 for black, oversampled
    regions: np.ndarray  # int32 at the network's scale, a bit for each of `REGIONS`
    symbols: list[Symbol]  # in the network's pixels


def paint(drawing: Drawing, typecase: Typecase, rng: Random) -> PaintedPage:
    lettering = Lettering(typecase, rng, by_hand=drawing.by_hand or rng.random() < 0.03)
    warp, (width, height) = _sheet(drawing, rng)
    tremble = _tremble(rng, 0.1 if lettering.by_hand else rng.choice((0, 0, 0.015, 0.04)))
    weights = {role: rng.lognormvariate(0, 0.2) for role in ("staff", "ledger", "stem", "barline", "other")}
    outlines: list[tuple[Outline, int]] = []
    staff_lines: list[Outline] = []
    regions = [*drawing.regions, *parts_of(drawing.shapes)]
    for shape in Pen(rng).copy(drawing.shapes) if drawing.by_hand else drawing.shapes:
        match shape:
            case Glyph():
                outlines.append((lettering.glyph(shape), 255))
            case Fill():
                outlines.append(([_divided(np.array(shape.points), 1.5)], 255))
            case Stroke():
                thickness = shape.width * weights.get(shape.role, 1) * rng.uniform(0.85, 1.15)
                if shape.role == "staff":
                    staff_lines.append(_stroked(shape, thickness, 6))
                else:
                    shade = rng.randint(90, 255) if shape.role == "pencil" else 255
                    outlines.append((_stroked(shape, thickness, 1.5), shade))
            case Text():
                letters = lettering.text(shape)
                outlines += [(letter, 150 if shape.style == "hand" else 255) for letter in letters]
                if letters and shape.region:
                    (left, top), (right, bottom) = box_of([contour for letter in letters for contour in letter])
                    regions.append(Region(shape.region, [(left, top), (right, top), (right, bottom), (left, bottom)]))

    fine = 2 * OVERSAMPLING
    canvas = np.zeros((height * fine, width * fine), np.uint8)
    outlines.sort(key=lambda item: item[1])
    _fill(canvas, outlines, lambda points: fine * warp(tremble(points)))
    _fill(canvas, [(outline, 255) for outline in staff_lines], lambda points: fine * warp(points))
    ink = cv2.resize(canvas, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)

    masks = np.zeros((height, width), np.int32)
    for bit, name in enumerate(REGIONS):
        if polygons := [([_divided(np.array(region.points), 6)], 1) for region in regions if region.name == name]:
            mask = np.zeros(masks.shape, np.uint8)
            _fill(mask, polygons, warp if name in ("staff", "middle_line") else lambda points: warp(tremble(points)))
            masks[mask.view(bool)] |= 1 << bit
    points = warp(tremble(np.array([(symbol.x, symbol.y) for symbol in drawing.symbols]).reshape(-1, 2))).tolist()
    return PaintedPage(ink, masks, [replace(s, x=x, y=y) for s, (x, y) in zip(drawing.symbols, points, strict=True)])


def _sheet(drawing: Drawing, rng: Random) -> tuple[Warp, tuple[int, int]]:
    """A map from staff spaces to the network's pixels, and the size of the page in them."""
    bent = rng.random() < 0.25
    scale = STAFF_SPACE_PX * (rng.uniform(0.72, 1.3) if rng.random() < 0.15 else rng.uniform(0.92, 1.08))
    tilt, shear = rng.gauss(0, 0.035 if bent else 0.006), rng.gauss(0, 0.05 if bent else 0.006)
    linear = scale * np.array([[rng.uniform(0.86, 1.12), tilt], [shear - tilt, 1]])
    curl, wave, phase = rng.uniform(0, 1.2 if bent else 0.15), rng.uniform(0.03, 0.09), rng.uniform(0, 6.3)
    corners = np.array([(0, 0), (drawing.width, 0), (0, drawing.height), (drawing.width, drawing.height)]) @ linear
    low, high = corners.min(0), corners.max(0)

    def warp(points: np.ndarray) -> np.ndarray:
        moved = points @ linear - low
        moved[:, 1] += scale * curl * np.sin(wave * points[:, 0] + 0.02 * points[:, 1] + phase)
        return moved

    return warp, (int(high[0] - low[0]), int(high[1] - low[1]))


def _tremble(rng: Random, amount: float) -> Warp:
    """The small, smooth errors of a hand or of a punch set by eye."""
    waves = [np.array([[rng.uniform(-k, k) for _ in range(2)] for _ in range(2)]) for k in (0.6, 1.1, 1.7)]
    if not amount:
        return lambda points: points
    return lambda points: points + sum(np.sin(points @ wave) for wave in waves) * np.array([amount, 0.6 * amount])


def _divided(points: np.ndarray, longest: float, *, closed: bool = True) -> np.ndarray:
    """With points added along long edges, so that they can bend."""
    ends = np.concatenate([points[1:], points[:1]]) if closed else points[1:]
    counts = (np.abs(ends - points[: len(ends)]).max(1) // longest).astype(int) + 1
    if counts.max() == 1:
        return points
    edges = [a + np.arange(n)[:, None] / n * (b - a) for a, b, n in zip(points, ends, counts, strict=False)]
    return np.concatenate(edges if closed else [*edges, points[-1:]])


def _stroked(stroke: Stroke, thickness: float, longest: float) -> Outline:
    points = _divided(np.array(stroke.points, float), longest, closed=False)
    along = np.concatenate([points[1:], points[-1:]]) - np.concatenate([points[:1], points[:-1]])
    across = along[:, ::-1] * (-1, 1) / (np.hypot(*along.T)[:, None] + 1e-9) * max(thickness - 0.025, 0.01) / 2
    return [np.concatenate([points + across, (points - across)[::-1]])]


def _fill(canvas: np.ndarray, outlines: list[tuple[Outline, int]], warp: Warp) -> None:
    if not outlines:
        return
    points = warp(np.concatenate([contour for outline, _ in outlines for contour in outline]))
    fixed = np.rint((points - 0.5) * 2**_SUBPIXEL_BITS).astype(np.int32)
    start = 0
    for outline, shade in outlines:
        contours = []
        for contour in outline:
            contours.append(fixed[start : start + len(contour)])
            start += len(contour)
        cv2.fillPoly(canvas, contours, (shade,), shift=_SUBPIXEL_BITS)
