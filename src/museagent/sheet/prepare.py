"""Makes a page what the network expects: ink on even paper, staves level, at a fixed scale."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from museagent.vocabulary import STAFF_SPACE_PX

MAX_NETWORK_PIXELS = 9_000_000  # 250 by 360 staff spaces, more than an orchestral page
_SMALLEST_SPACE_PX = 4.5
_MARGIN_PX = 40


@dataclass(frozen=True, slots=True)
class PreparedPage:
    ink: np.ndarray  # uint8, 255 for black, at the network's scale; its sides are multiples of 32
    source: np.ndarray  # the same ink, as large and as turned as it came
    to_source: np.ndarray  # 2x3: from staff spaces in `ink` to pixels in `source`

    def upside_down(self) -> "PreparedPage":
        height, width = np.array(self.ink.shape) / STAFF_SPACE_PX
        turn = np.array([[-1, 0, width], [0, -1, height], [0, 0, 1]])
        return PreparedPage(cv2.rotate(self.ink, cv2.ROTATE_180), self.source, self.to_source @ turn)

    def crop(self, box: tuple[float, float, float, float], height_px: int) -> np.ndarray:
        """A box in staff spaces, level, with all the detail of the source."""
        left, top, right, bottom = box
        step = 1 / float(np.hypot(*self.to_source[:, 0]))
        matrix = self.to_source @ np.array([[step, 0, left], [0, step, top], [0, 0, 1]])
        size = max(round((right - left) / step), 1), max(round((bottom - top) / step), 1)
        cut = cv2.warpAffine(self.source, matrix, size, flags=cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR)
        return _resized(cut, height_px / size[1])


class UnreadablePageError(Exception):
    """A page that yields no music, with the reason."""


def prepare(grey: np.ndarray) -> PreparedPage:
    if min(grey.shape) < 24:
        raise UnreadablePageError("the picture is too small to hold music")
    source = _ink(grey)
    (upright, space), (sideways, other_space) = _staff_space(source), _staff_space(source.T)
    if max(upright, sideways) < 8:
        raise UnreadablePageError("no staves were found")
    turned = sideways > 1.5 * upright
    scale = STAFF_SPACE_PX / (other_space if turned else space)
    if source.size * scale**2 > 3 * MAX_NETWORK_PIXELS:
        raise UnreadablePageError("the staves are too small for so large a page")
    small = _resized(source, scale)
    angle = _skew(np.rot90(small) if turned else small) + 90 * turned
    matrix = np.vstack([cv2.getRotationMatrix2D((0, 0), angle, 1), (0, 0, 1)])

    marked = cv2.findNonZero((cv2.resize(small, None, fx=0.125, fy=0.125, interpolation=cv2.INTER_AREA) > 14).view("B"))
    if marked is None:
        raise UnreadablePageError("no staves were found")
    points = 8 * (marked.reshape(-1, 2) + 0.5) @ matrix[:2, :2].T
    matrix[:2, 2] = np.round(_MARGIN_PX - points.min(0))
    width, height = (32 * np.ceil((np.ptp(points, axis=0) + 2 * _MARGIN_PX) / 32)).astype(int).tolist()
    if width * height > MAX_NETWORK_PIXELS:
        raise UnreadablePageError("the staves are too small for so large a page")
    ink = cv2.warpAffine(small, matrix[:2], (width, height), flags=cv2.INTER_CUBIC)
    to_source = np.linalg.inv(matrix)[:2] @ np.diag([STAFF_SPACE_PX, STAFF_SPACE_PX, 1]) / scale
    return PreparedPage(ink, source, to_source)


def _resized(image: np.ndarray, scale: float) -> np.ndarray:
    size = max(round(image.shape[1] * scale), 1), max(round(image.shape[0] * scale), 1)
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)


def _ink(grey: np.ndarray) -> np.ndarray:
    """How much darker than the paper around it each pixel is, whatever the light."""
    small = _resized(grey, min(1, 900 / max(grey.shape)))
    detail = small.astype(np.float32) - cv2.medianBlur(small, 21)
    if detail.mean() > 0.3 * np.abs(detail).mean() and np.median(small) < 128:  # white on black
        grey, small = 255 - grey, 255 - small
    paper = cv2.blur(cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((25, 25), np.uint8)), (9, 9))
    ink = 255 - cv2.divide(grey, cv2.resize(np.maximum(paper, 1), grey.shape[::-1]), scale=255)
    sample = ink[::3, ::3]
    floor = float(np.median(sample))
    marked = sample[sample > floor + 30]
    black = max(float(np.percentile(marked, 85)), floor + 50) if marked.size else 255
    return cv2.LUT(ink, np.clip((np.arange(256) - floor) * 255 / (black - floor + 1e-6), 0, 255).astype(np.uint8))


def _staff_space(ink: np.ndarray) -> tuple[int, float]:
    """How many columns cross five evenly spaced thin lines, and the commonest spacing."""
    strips = cv2.blur(np.ascontiguousarray(ink), (3, 1))[:, :: max(ink.shape[1] // 250, 3)]
    edges = np.diff(np.pad(strips.T > 70, ((0, 0), (1, 1))).ravel().astype(np.int8))
    starts, ends = np.flatnonzero(edges > 0), np.flatnonzero(edges < 0)
    if len(starts) < 5:
        return 0, 0
    gaps = sliding_window_view(np.diff(starts + ends) / 2, 4)
    spaces = gaps.mean(1)
    thin = sliding_window_view(ends - starts, 5).max(1) < 0.55 * spaces
    even = np.ptp(gaps, axis=1) <= np.maximum(0.14 * spaces, 1.01)
    spaces = spaces[thin & even & (spaces >= _SMALLEST_SPACE_PX) & (spaces < ink.shape[0] / 5)]
    if not len(spaces):
        return 0, 0
    bins = np.round(np.log(spaces) * 30).astype(int)
    near = abs(bins - np.convolve(np.bincount(bins), (1, 2, 1), "same").argmax()) <= 2
    return int(near.sum()), float(spaces[near].mean())


def _skew(ink: np.ndarray) -> float:
    """The turn, in degrees, that makes rows of ink sharpest; none where the network copes as it is."""
    ys, xs = np.nonzero(ink[:, ::12] > 90)
    if not len(ys):
        return 0

    def sharpness(angle: float) -> float:
        rows = ys - 12 * xs * np.tan(np.radians(angle))
        return float((np.diff(np.bincount(((rows - rows.min()) / 2).astype(int))) ** 2).sum())

    best = float(max(np.arange(-20, 20.1, 0.25), key=sharpness))
    return best if abs(best) > 0.6 else 0
