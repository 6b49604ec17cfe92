"""Finds lines of text in the network's masks or with RapidOCR's detector, and reads them with its recogniser."""

import re
from dataclasses import dataclass
from functools import cache
from importlib.metadata import files
from pathlib import Path

import cv2
import numpy as np

from museagent.sheet.detect import REGION_CELL
from museagent.sheet.prepare import PreparedPage
from museagent.sheet.sessions import session
from museagent.vocabulary import STAFF_SPACE_PX

Box = tuple[float, float, float, float]  # left, top, right, bottom
_HEIGHT_PX = 48  # the recogniser's
_LONGEST_PX = 3200
_FINDING_SCALE = 0.7


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    box: Box


def mask_boxes(mask: np.ndarray, *, bridge: float = 0.0, threshold: float = 0.5) -> list[Box]:
    """The patches of a mask, joined across gaps up to `bridge` wide."""
    binary: np.ndarray = (mask > threshold).view(np.uint8)
    if bridge:
        binary = cv2.morphologyEx(binary, cv2.MORPH_CLOSE, np.ones((1, int(bridge / REGION_CELL) | 1), np.uint8))
    stats = cv2.connectedComponentsWithStats(binary)[2][1:, :4] * REGION_CELL
    return [(left, top, left + width, top + height) for left, top, width, height in stats.tolist() if height > 0.5]


def blots(page: PreparedPage) -> list[Box]:
    """The patches of ink that could be letters. They give crisper boxes than the masks do."""
    stats = cv2.connectedComponentsWithStats((page.ink > 70).view(np.uint8))[2][1:, :4] / STAFF_SPACE_PX
    return [
        (x, y, x + width, y + height)
        for x, y, width, height in stats.tolist()
        if 0.55 < height < 10 and width < 5 * height
    ]


def text_between(page: PreparedPage, top: float, bottom: float) -> list[Box]:
    """The lines of text in a band across the page, in any type."""
    first = round(top * STAFF_SPACE_PX)
    band = page.ink[first : max(round(bottom * STAFF_SPACE_PX), first + 1)]
    size = [32 * max(round(_FINDING_SCALE * side / 32), 1) for side in band.shape[::-1]]
    likely = _run("det", cv2.resize(band, size, interpolation=cv2.INTER_AREA))[0]
    scale = np.array(band.shape[::-1] * 2) / (size * 2) / STAFF_SPACE_PX
    boxes = []
    for x, y, width, height in (
        cv2.connectedComponentsWithStats((likely > 0.3).view(np.uint8))[2][1:, :4] * scale
    ).tolist():
        margin = 0.42 * height  # the detector marks the core of a line
        boxes.append((x - margin, top + y - margin, x + width + margin, top + y + height + margin))
    return boxes


def around(boxes: list[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def cells_of(box: Box) -> tuple[slice, slice]:
    left, top, right, bottom = (max(round(side / REGION_CELL), 0) for side in box)
    return slice(top, max(bottom, top + 1)), slice(left, max(right, left + 1))


def mean_over(mask: np.ndarray, box: Box) -> float:
    cells = mask[cells_of(box)]
    return float(cells.mean()) if cells.size else 0


def lines_of(boxes: list[Box], gap: float) -> list[list[Box]]:
    """Boxes that stand side by side, at most `gap` times their height apart, from the top of the page."""
    lines: list[list[Box]] = []
    for box in sorted(boxes):
        for line in lines:
            last = line[-1]
            heights = sorted((last[3] - last[1], box[3] - box[1]))
            level = min(last[3], box[3]) - max(last[1], box[1]) > 0.55 * heights[0]
            if level and box[0] - last[2] < gap * heights[1] and heights[1] < 2.6 * heights[0]:
                line.append(box)
                break
        else:
            lines.append([box])
    return sorted(lines, key=lambda line: line[0][1])


def read_line(page: PreparedPage, boxes: list[Box]) -> list[Word]:
    """Read boxes of one line of text in one go, without the paper between them. Unreadable ones are left out."""
    height = float(np.median([box[3] - box[1] for box in boxes]))
    top, bottom = min(box[1] for box in boxes), max(box[3] for box in boxes)
    crops = []
    for box in boxes:
        upper, lower = (top, bottom) if bottom - top < 1.8 * height else (box[1], box[3])
        margin = 0.25 + 0.12 * height
        crop = page.crop((box[0] - margin, upper - margin, box[2] + margin, lower + margin), _HEIGHT_PX)
        crops.append(np.pad(crop, ((0, 0), (4, 4))))
    strip = np.hstack(crops)[:, :_LONGEST_PX]
    ends = np.cumsum([crop.shape[1] for crop in crops])
    odds = _run("rec", strip)
    characters, allowed = _alphabet()
    odds = odds[:, allowed]
    best = odds.argmax(1)
    letters: list[list[tuple[str, float]]] = [[] for _ in boxes]
    for step in np.flatnonzero((best > 0) & (best != np.roll(best, 1))):
        box_index = min(int(np.searchsorted(ends, (step + 0.5) * strip.shape[1] / len(best))), len(boxes) - 1)
        letters[box_index].append((characters[best[step]], float(odds[step, best[step]])))
    return [
        Word(re.sub(r"\bN(?:[?°º.:]+ ?|9 )(?=\d)", "No. ", text), box)
        for box, found in zip(boxes, letters, strict=True)
        if (text := "".join(letter for letter, _ in found).strip()) and np.mean([odd for _, odd in found]) > 0.55
    ]


def _run(job: str, ink: np.ndarray) -> np.ndarray:
    model = session(_model(job))
    return model.run(None, {model.get_inputs()[0].name: np.repeat(1 - ink[None, None] / np.float32(127.5), 3, 1)})[0][0]


@cache
def _model(job: str) -> Path:
    """A model file in RapidOCR's package. Its own pipeline pads every crop and takes a second to import."""
    return next(Path(str(f.locate())) for f in files("rapidocr") or () if f.suffix == ".onnx" and f"_{job}" in f.name)


@cache
def _alphabet() -> tuple[list[str], list[int]]:
    """The letters of European scripts and their classes. Stray strokes would otherwise be read as ideographs."""
    known = ["", *session(_model("rec")).get_modelmeta().custom_metadata_map["character"].splitlines(), " "]
    allowed = [index for index, letter in enumerate(known) if letter < "\u0530" or letter in "’‘“”–№♭♯"]
    return [known[index] for index in allowed], allowed
