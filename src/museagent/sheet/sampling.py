"""Looks up ink and masks: at places given in staff spaces, or patch by patch."""

from typing import NamedTuple

import cv2
import numpy as np
from scipy.ndimage import map_coordinates

from museagent.sheet.detect import REGION_CELL
from museagent.vocabulary import STAFF_SPACE_PX

PIXEL = 1 / STAFF_SPACE_PX


class Patches(NamedTuple):
    """The page's connected patches of ink, faint hairlines included."""

    labels: np.ndarray  # each pixel's patch
    boxes: np.ndarray  # each patch's left, top, width, height and area, in pixels


def patches_of(ink: np.ndarray) -> Patches:
    return Patches(*cv2.connectedComponentsWithStats((ink > 40).view(np.uint8))[1:3])


def sample(image: np.ndarray, xs: np.ndarray, ys: np.ndarray, cell: float = REGION_CELL) -> np.ndarray:
    return map_coordinates(image, np.array(np.broadcast_arrays(ys, xs)) / cell - 0.5, np.float32, order=1)


def stem_tip(ink: np.ndarray, x: float, y: float, side: int) -> float:
    """Where the ink ends, going up (-1) or down (1) from beside a head."""
    column, row = round(x * STAFF_SPACE_PX), round(y * STAFF_SPACE_PX)
    strip = ink[row + 4 * side :: side, max(column - 3, 0) : column + 3][:250]
    bare = np.flatnonzero(strip.max(1, initial=0) < 70)
    return y + side * (4 + (bare[0] if len(bare) else 0)) / STAFF_SPACE_PX
