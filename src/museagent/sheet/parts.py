"""Second opinions from the masks of accidentals, dots and curves, which do not depend on how near their note is."""

import cv2
import numpy as np
from scipy.ndimage import map_coordinates

from museagent.sheet.detect import REGION_CELL, Detection, Symbol
from museagent.vocabulary import ATTRIBUTES

_ALTERS = {"sharp": 1, "flat": -1, "natural": 0}
_ALONG = np.linspace(0.12, 0.88, 9)


def sample(mask: np.ndarray, xs: np.ndarray, ys: np.ndarray) -> np.ndarray:
    return map_coordinates(mask, np.array(np.broadcast_arrays(ys, xs)) / REGION_CELL - 0.5, order=1)


def _spots(mask: np.ndarray) -> list[tuple[float, float, float]]:
    """Each patch's centre and strength."""
    rows, columns = np.nonzero(mask > 0.25)
    patches = cv2.connectedComponents((mask > 0.25).view(np.uint8), connectivity=4)[1][rows, columns] - 1
    weights = mask[rows, columns]
    mass = np.bincount(patches, weights)
    xs, ys = ((np.bincount(patches, weights * axis) / mass + 0.5) * REGION_CELL for axis in (columns, rows))
    return list(zip(xs.tolist(), ys.tolist(), np.minimum(mass / 3.5, 1).tolist(), strict=True))


def weigh_accidentals(detection: Detection) -> None:
    """Gives each accidental that is seen to the nearest head on its level."""
    heads = [s for s in detection.symbols if s.kind == "head" and s.confidence > 0.45]
    signs = [s for s in detection.symbols if s.kind.startswith("key_") and s.confidence > 0.5]
    if not heads:
        return
    places = np.array([(s.x, s.y) for s in heads])
    for name, alter in _ALTERS.items():
        index = ATTRIBUTES["accidental"].index(alter)
        for x, y, strength in _spots(detection.regions[name]):
            ahead, level = (places - (x, y)).T
            costs = np.where((ahead > 0.5) & (ahead < 5), (level / 0.2) ** 2 + 0.6 * ahead, np.inf)
            head = heads[costs.argmin()]
            if costs.min() < 4.5 and not any(abs(s.x - x) < 0.6 and abs(s.y - y) < 0.7 for s in signs):
                odds = head.odds("accidental")
                if odds[-2:].sum() < 0.5:  # a double flat is two flats
                    gain = 0.65 * strength**2 * odds[0]
                    odds[0] -= gain
                    odds[index] += gain


def weigh_dots(detection: Detection) -> None:
    """A dot just after a head, on its level or the space beside it, makes a dotted value likelier."""
    heads = [s for s in detection.symbols if s.kind == "head"]
    if not heads:
        return
    places = np.array([(s.x, s.y) for s in heads])
    for x, y, strength in _spots(detection.regions["dot"]):
        double = sample(detection.regions["dot"], x + np.array([-0.45, 0.45]), np.array(y)).min() > 0.5
        x -= 0.3 * double
        behind, level = ((x, y) - places).T
        costs = np.where((behind > 0.7) & (behind < 2.4) & (abs(level) < 0.75), behind + abs(level + 0.15), np.inf)
        if np.isfinite(costs.min()):
            for way in ("up", "down"):
                odds = heads[costs.argmin()].odds(f"dots_{way}")
                gain = 0.5 * strength**2 * odds[0]
                odds[0] -= gain
                odds[1] += gain
                if double:
                    odds[1:3] = np.array([0.3, 0.7]) * odds[1:3].sum()


def arc_between(detection: Detection, first: Symbol, second: Symbol) -> float:
    """How clearly a curve runs from one head to the other, from 0 to 1."""
    width = second.x - first.x
    side, lift, bulge = (
        axis.reshape(-1, 1) for axis in np.meshgrid((-1, 1), (0.2, 0.5, 0.8), np.linspace(0.15, 0.5 + 0.11 * width, 6))
    )
    inset = min(0.7, 0.2 * width)
    xs = first.x + inset + _ALONG * (width - 2 * inset)
    ys = first.y + _ALONG * (second.y - first.y) + side * (lift + bulge * 4 * _ALONG * (1 - _ALONG))
    seen = np.minimum(sample(detection.regions["curve"], xs, ys) / 0.35, 1)
    return float(np.sort(seen, 1)[:, :5].mean(1).max())
