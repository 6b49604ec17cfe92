"""Runs the page network. From here on, lengths are in staff spaces."""

from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from museagent.sheet.sessions import session
from museagent.vocabulary import ATTRIBUTES, GROUP_OF, GROUPS, KINDS, NEIGHBOURS, REGIONS, RELATIONS, STAFF_SPACE_PX

WEIGHTS = Path(__file__).parent / "weights"
REGION_CELL = 4 / STAFF_SPACE_PX
MAX_SYMBOLS = 4000
_BAND_PIXELS = 2_600_000
_OVERLAP_PX = 96
_FAINTEST = 0.13
_EXTENTS = {"head": (0.65, 0.3), "rest": (0.8, 1.5), "clef": (2, 4), "key": (0.6, 1.2), "time": (0.9, 1.1)}

_BOUNDS = pairwise(accumulate([0, len(KINDS), *map(len, ATTRIBUTES.values())]))
_COLUMNS = {name: slice(*bounds) for name, bounds in zip(("kind", *ATTRIBUTES), _BOUNDS, strict=True)}
_GROUP_KINDS = [[KINDS.index(kind) for kind in kinds] for kinds in GROUPS.values()]


@dataclass(eq=False, slots=True)
class Symbol:
    """Something seen, with the probability of every value of every attribute."""

    kind: str
    x: float
    y: float
    confidence: float  # that it is there at all
    _odds: np.ndarray
    relations: dict["Symbol", list[float]] = field(default_factory=dict)  # in the order of `RELATIONS`

    @classmethod
    def plain(cls, kind: str, x: float, y: float, confidence: float = 1.0) -> "Symbol":
        """One that the network did not read: every attribute has its first value."""
        odds = np.zeros(max(column.stop for column in _COLUMNS.values()))
        odds[[KINDS.index(kind), *(_COLUMNS[name].start for name in ATTRIBUTES)]] = 1
        return cls(kind, x, y, confidence, odds)

    def odds(self, attribute: str) -> np.ndarray:
        return self._odds[_COLUMNS[attribute]]

    def best(self, attribute: str) -> Any:
        return ATTRIBUTES[attribute][self.odds(attribute).argmax()]

    def has(self, attribute: str) -> float:
        """The probability of any value but the first, which always means "none"."""
        return 1 - float(self._odds[_COLUMNS[attribute].start])

    def pool(self, other: "Symbol", share: float) -> None:
        """Take in another look at the same thing, which counts for this share of the result."""
        self._odds = (1 - share) * self._odds + share * other._odds

    def relation(self, other: "Symbol", name: str) -> float | None:
        """None where the two are too far apart to have been compared."""
        index = RELATIONS.index(name)
        views = [view[index] for view in (self.relations.get(other), other.relations.get(self)) if view]
        return sum(views) / len(views) if views else None


@dataclass(frozen=True, slots=True)
class Detection:
    symbols: list[Symbol]
    regions: dict[str, np.ndarray]  # probabilities, in cells of `REGION_CELL`
    engraved: bool = True  # else its strokes have no set sizes


def detect(ink: np.ndarray, zoom: float = 1) -> Detection:
    """The network sees the page enlarged by about `zoom`; what it finds is given at the page's own size."""
    height, width = ink.shape
    seen = 32 * round(zoom * width / 32), 32 * round(zoom * height / 32)
    heat, regions, fine, middle, coarse = _find(cv2.resize(ink, seen, interpolation=cv2.INTER_CUBIC))
    points, groups, heights = _peaks(heat[0])
    spare = max(NEIGHBOURS + 1 - len(points), 0)
    inputs = {
        "fine": fine,
        "middle": middle,
        "coarse": coarse,
        "size": np.array(seen, np.float32),
        "points": np.pad(points, ((0, spare), (0, 0)), constant_values=-5000)[None],
        "groups": np.eye(len(GROUPS), dtype=np.float32)[np.pad(groups, (0, spare))][None],
    }
    odds, neighbours, relations = (output[0] for output in session(WEIGHTS / "interpreter.onnx").run(None, inputs))

    symbols = []
    places = points * (width, height) / seen / STAFF_SPACE_PX
    for (x, y), group, peak, row in zip(places.tolist(), groups, heights, odds, strict=False):
        kinds = _GROUP_KINDS[group]
        confidence = float(row[kinds].sum()) * min(1.0, 0.25 + 1.7 * float(peak))
        symbols.append(Symbol(KINDS[kinds[row[kinds].argmax()]], x, y, confidence, row))
    voiced = {index for index, symbol in enumerate(symbols) if symbol.kind in ("head", "rest")}
    for index in voiced:
        pairs = zip(neighbours[index].tolist(), relations[index].tolist(), strict=True)
        symbols[index].relations = {symbols[other]: views for other, views in pairs if other in voiced}
    masks = (cv2.resize(mask, (width // 4, height // 4)) for mask in regions[0])
    return Detection(distinct(symbols), dict(zip(REGIONS, masks, strict=True)))


def _find(ink: np.ndarray) -> list[np.ndarray]:
    """The finder's maps. A large page goes through in overlapping bands, to bound the memory."""
    height, width = ink.shape
    bands = 1 if ink.size <= _BAND_PIXELS else -(-3 * ink.size // (2 * _BAND_PIXELS))
    step = 32 * -(-height // (32 * bands))
    maps: list[np.ndarray] = []
    for top in range(0, height, step):
        start = max(top - _OVERLAP_PX, 0)
        band = ink[None, None, start : top + step + _OVERLAP_PX] * np.float32(1 / 255)
        parts = session(WEIGHTS / "finder.onnx").run(None, {"ink": band})
        if bands == 1:
            return parts
        maps = maps or [np.empty((*p.shape[:2], height * p.shape[3] // width, p.shape[3]), np.float32) for p in parts]
        for whole, part in zip(maps, parts, strict=True):
            stride = width // part.shape[3]
            whole[:, :, top // stride : (top + step) // stride] = part[:, :, (top - start) // stride :][
                :, :, : step // stride
            ]
    return maps


def distinct(symbols: list[Symbol]) -> list[Symbol]:
    """A large glyph can raise two peaks; the surer one stands for it."""
    kept: dict[tuple[str, int], list[Symbol]] = {}
    for symbol in sorted((s for s in symbols if s.confidence > 0.1), key=lambda symbol: -symbol.confidence):
        family = symbol.kind.split("_")[0] if GROUP_OF[symbol.kind] == "sign" else GROUP_OF[symbol.kind]
        across, down = _EXTENTS.get(family, (0.6, 0.6))
        strip = int(symbol.x / across)
        others = (other for step in (-1, 0, 1) for other in kept.get((family, strip + step), ()))
        if not any(abs(other.x - symbol.x) < across and abs(other.y - symbol.y) < down for other in others):
            kept.setdefault((family, strip), []).append(symbol)
    return [symbol for family in kept.values() for symbol in family]


def _peaks(heat: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each peak's place in pixels, its group and its height."""
    tops = np.stack([cv2.dilate(layer, np.ones((3, 3), np.uint8)) for layer in heat])
    groups, ys, xs = np.nonzero(((heat == tops) & (heat > _FAINTEST))[:, 1:-1, 1:-1])
    order = np.argsort(-heat[groups, ys + 1, xs + 1], kind="stable")[:MAX_SYMBOLS]
    groups, ys, xs = groups[order], ys[order] + 1, xs[order] + 1

    def summit(dy: int, dx: int) -> np.ndarray:
        before, at, after = (np.log(heat[groups, ys + step * dy, xs + step * dx] + 1e-6) for step in (-1, 0, 1))
        return np.clip((after - before) / (2 * (2 * at - before - after) + 1e-6), -0.5, 0.5)

    points = 2 * np.stack([xs + summit(0, 1), ys + summit(1, 0)], 1).astype(np.float32) + 1
    return points, groups, heat[groups, ys, xs]
