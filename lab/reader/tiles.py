"""An endless stream of training tiles, cut from freshly engraved pages."""

import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

import cv2
import numpy as np
import torch
from scipy.spatial import KDTree

from museagent.formats import read_score
from museagent.synth.pages import stock
from museagent.synth.pages.drawing import Drawing, Symbol
from museagent.synth.pages.paint import OVERSAMPLING, PaintedPage, paint
from museagent.synth.pages.plate.excerpts import choose_excerpt
from museagent.synth.pages.plate.improvise import improvise
from museagent.synth.pages.plate.page import engrave
from museagent.synth.pages.typecase import Typecase
from museagent.vocabulary import ATTRIBUTES, GROUP_OF, GROUPS, KINDS

# A CPU affords few pixels a step, and learns more from several small tiles than from one large one.
HEIGHT, WIDTH, POINTS = (384, 512, 208) if torch.cuda.is_available() else (256, 288, 104)
UNKNOWN = -100  # a label that takes no part in the loss
ABSENT = -5000.0  # where unused points lie
SCANNED, UNSURE = 1 << 29, 1 << 30  # among the regions: a real page, and where its labels cannot be trusted
# A point's labels: its group, its kind and attributes, then its moment and each stem's chord, previous chord and beam.
CLASSES = slice(1, 2 + len(ATTRIBUTES))
LINKS = slice(CLASSES.stop, CLASSES.stop + 7)

_SCAN_SHARE = 0.2
_OF_EVERY_HEAD = {name for name in ATTRIBUTES if not name.startswith("link") and not name.endswith(("_up", "_down"))}
_FAMILY_WORTH = {"key": 0.25, "staff": 0.25, "clef": 2, "time": 1.5, "repeat": 3, "volta": 3}  # to a tile; else 1
_WORTH = np.array([_FAMILY_WORTH.get(kind.split("_")[0], 1) for kind in KINDS])
_INDEX = {name: {value: index for index, value in enumerate(values)} for name, values in ATTRIBUTES.items()}
_RARE = {"value_up": (4, 2), "value_down": (2,), "accidental": (2, -2)}  # each adds to a symbol's worth


def encode(symbol: Symbol) -> list[int]:
    group = GROUP_OF[symbol.kind]
    known = set(symbol.attributes)
    if group == "head":
        known |= _OF_EVERY_HEAD | {"value_up", "value_down"}
    elif group in ("barline", "start"):
        known |= {"link_above", "link_below"}
    links = [symbol.moment]
    for way in ("up", "down"):
        voicing = symbol.voicings.get(way)
        links += [voicing.chord, voicing.previous, voicing.beam] if voicing else [0, 0, 0]
        known |= {f"{name}_{way}" for name in ("dots", "beam", "tuplet") if voicing}
    classes = [
        _INDEX[name].get(symbol.attributes.get(name, values[0]), UNKNOWN) if name in known else UNKNOWN
        for name, values in ATTRIBUTES.items()
    ]
    return [list(GROUPS).index(group), KINDS.index(symbol.kind), *classes, *links]


class Labelled(NamedTuple):
    """A page or a tile. The ink is oversampled."""

    ink: np.ndarray
    regions: np.ndarray
    points: np.ndarray
    labels: np.ndarray


def _labelled(page: PaintedPage) -> Labelled:
    points = np.array([(symbol.x, symbol.y) for symbol in page.symbols], np.float32).reshape(-1, 2)
    labels = np.array([encode(symbol) for symbol in page.symbols], np.int32).reshape(-1, LINKS.stop)
    return Labelled(page.ink, page.regions, points, labels)


def _stretched(path: Path, rng: Random) -> Labelled:
    """A scan that label_scans.py has labelled, at another size and slant."""
    page = Labelled(**np.load(path))
    scale = rng.uniform(0.85, 1.15)
    linear = scale * np.array([[rng.uniform(0.85, 1.1), rng.gauss(0, 0.02), 0], [rng.gauss(0, 0.012), 1, 0]])
    size = np.round(linear.diagonal() * page.regions.shape[::-1]).astype(int)
    ink = cv2.warpAffine(page.ink, linear, OVERSAMPLING * size)
    regions = cv2.warpAffine(page.regions, linear, size, flags=cv2.INTER_NEAREST, borderValue=SCANNED | UNSURE)
    return Labelled(ink, regions, (page.points @ linear[:, :2].T).astype(np.float32), page.labels)


def cut(page: Labelled, count: int, rng: Random) -> Iterator[Labelled]:
    """Tiles, mostly where symbols are dense."""
    points, labels = page.points, page.labels
    height, width = page.regions.shape
    worths = _WORTH[labels[:, 1].clip(0)]
    for name, values in _RARE.items():
        worths += 1.5 * np.isin(labels[:, 2 + list(ATTRIBUTES).index(name)], [_INDEX[name][value] for value in values])
    worths[(labels[:, 0] == 0) & (labels[:, LINKS.start + 1 :] == 0).all(1)] = 0.2  # heads of a scan's untrusted bars
    worths[KDTree(points).query_pairs(7.5, output_type="ndarray")] = -2  # symbols printed over one another

    def anywhere() -> tuple[int, int, np.ndarray]:
        left = max(0, min(rng.randint(-WIDTH // 4, width - WIDTH // 2), width - WIDTH))
        top = max(0, min(rng.randint(-HEIGHT // 4, height - HEIGHT // 2), height - HEIGHT))
        inside = np.flatnonzero(((points >= (left, top)) & (points < (left + WIDTH, top + HEIGHT))).all(1))
        return left, top, inside

    def worth(window: tuple[int, int, np.ndarray]) -> float:
        central = np.abs(points[window[2]] - window[:2] - (WIDTH / 2, HEIGHT / 2)) < (WIDTH / 2 - 30, HEIGHT / 2 - 45)
        return worths[window[2]] @ central.all(1) * (len(window[2]) <= POINTS)

    for _ in range(count):
        left, top, inside = max((anywhere() for _ in range(rng.choice((1, 3, 5, 8, 12)))), key=worth)
        if len(inside) > POINTS:
            continue
        tile_points = np.full((POINTS, 2), ABSENT, np.float32)
        tile_labels = np.full((POINTS, LINKS.stop), UNKNOWN, np.int32)
        tile_points[: len(inside)], tile_labels[: len(inside)] = points[inside] - (left, top), labels[inside]
        regions = _window(page.regions, left, top, 1)
        yield Labelled(_window(page.ink, left, top, OVERSAMPLING), regions, tile_points, tile_labels)


def _window(image: np.ndarray, left: int, top: int, scale: int) -> np.ndarray:
    part = image[scale * top : scale * (top + HEIGHT), scale * left : scale * (left + WIDTH)]
    return np.pad(part, ((0, scale * HEIGHT - part.shape[0]), (0, scale * WIDTH - part.shape[1])))


class Tiles(torch.utils.data.IterableDataset):
    """Yields the tiles of one page at a time."""

    def __init__(self, typecase: Typecase, corpus: Path, stocks: list[Path], scans: Path | None, seed: int) -> None:
        self.typecase, self.stocks, self.scans, self.seed = typecase, stocks, scans, seed
        self.songs, self.quartets = (sorted((corpus / name).rglob("*.mxl")) for name in ("lieder", "quartets"))

    def __iter__(self) -> Iterator[list[torch.Tensor]]:
        worker = torch.utils.data.get_worker_info()
        rng = Random(1000 * self.seed + (worker.id if worker else 0))
        shards = [stock.load(path) for path in self.stocks]
        sources = [
            _excerpts(self.songs, 3, rng),
            _excerpts(self.quartets, 25, rng),
            lambda: engrave(improvise(rng, 24), rng),
            lambda: rng.choice(rng.choices(shards, list(map(len, shards)))[0]),
        ]
        weights = [2.5, 2 * bool(self.quartets), 2.5, 3 * bool(self.stocks)]
        while True:
            try:
                scans = sorted(self.scans.glob("*.page")) if self.scans else []
                if rng.random() < min(len(scans) / 200, _SCAN_SHARE):
                    page = _stretched(rng.choice(scans), rng)
                else:
                    page = _labelled(paint(rng.choices(sources, weights)[0](), self.typecase, rng))
            except Exception:  # one odd piece must not end a long run
                traceback.print_exc(limit=-1)
                continue
            if tiles := list(cut(page, 14, rng)):
                yield [torch.from_numpy(np.stack(arrays)) for arrays in zip(*tiles, strict=True)]


def _excerpts(paths: list[Path], pages_per_score: int, rng: Random) -> Callable[[], Drawing]:
    waiting = []

    def draw() -> Drawing:
        if not waiting:
            waiting.extend([read_score(rng.choice(paths))] * pages_per_score)
        return engrave(choose_excerpt(waiting.pop(), rng), rng)

    return draw
