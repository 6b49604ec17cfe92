"""Second opinions from the masks of accidentals, dots, beams and curves, however far these are from their notes."""

import cv2
import numpy as np

from museagent.sheet.beams import weigh_beams
from museagent.sheet.detect import REGION_CELL, Detection, Symbol
from museagent.sheet.sampling import PIXEL, sample, stem_tip
from museagent.sheet.strokes import believe_hollow_heads, weigh_heads, weigh_signs
from museagent.vocabulary import ATTRIBUTES, GROUP_OF, RELATIONS

_ALTERS = {"sharp": 1, "flat": -1, "natural": 0}
_UNDER_A_BEAM = ("successive", "beamed")
_ALONG = np.linspace(0.12, 0.88, 9)


def _spots(mask: np.ndarray) -> list[tuple[float, float, float]]:
    """Each patch's centre and strength."""
    rows, columns = np.nonzero(mask > 0.25)
    patches = cv2.connectedComponents((mask > 0.25).view(np.uint8), connectivity=4)[1][rows, columns] - 1
    weights = mask[rows, columns]
    mass = np.bincount(patches, weights)
    xs, ys = ((np.bincount(patches, weights * axis) / mass + 0.5) * REGION_CELL for axis in (columns, rows))
    return list(zip(xs.tolist(), ys.tolist(), np.minimum(mass / 3.5, 1).tolist(), strict=True))


def take_second_opinions(detection: Detection, ink: np.ndarray) -> None:
    """Changes the symbols' odds in place."""
    believe_hollow_heads(detection.symbols, ink)
    if heads := [s for s in detection.symbols if s.kind == "head" and s.confidence > 0.45]:
        _weigh_accidentals(detection, heads)
        _weigh_dots(detection, heads, ink)
        _weigh_stems(detection, heads, ink)
        if detection.engraved:
            weigh_beams(heads, ink)
            weigh_heads(heads, ink)
    _weigh_repeats(detection)
    weigh_signs(detection.symbols, ink)


def _weigh_accidentals(detection: Detection, heads: list[Symbol]) -> None:
    """Gives each accidental that is seen to the nearest head on its level."""
    signs = [s for s in detection.symbols if s.kind.startswith("key_") and s.confidence > 0.5]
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


def _weigh_dots(detection: Detection, heads: list[Symbol], ink: np.ndarray) -> None:
    """A dot just after a head, on its level or the space beside it, makes a dotted value likelier."""
    places = np.array([(s.x, s.y) for s in heads])
    for x, y, strength in _spots(detection.regions["dot"]):
        across = sample(ink, x + np.linspace(-0.6, 0.6, 13), y + np.array([[-0.1], [0], [0.1]]), PIXEL).max(0)
        double = min(across[:4].max(), across[-4:].max()) - across[4:-4].min() > 120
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


def _weigh_repeats(detection: Detection) -> None:
    """On old plates a repeat's strokes run together, and its dots are the surer sign."""
    for line in detection.symbols:
        if GROUP_OF[line.kind] == "barline" and line.kind != "single":
            sides = []
            for side, kind in ((-1, "repeat_end"), (1, "repeat_start")):
                xs = line.x + side * np.linspace(0.7, 2, 7)
                dots = sample(detection.regions["dot"], xs, line.y + np.array([[-0.5], [0.5]])).min(0).max()
                sides.append(dots > (0.03 if line.kind in (kind, "repeat_both") else 0.35))
            plain = "final" if line.kind.startswith("repeat") else line.kind
            line.kind = (plain, "repeat_start", "repeat_end", "repeat_both")[2 * sides[0] + sides[1]]


def _weigh_stems(detection: Detection, heads: list[Symbol], ink: np.ndarray) -> None:
    """A stem that runs from a head into a beam has that beam's value, however long it is and whatever the head."""
    places = np.array([(s.x, s.y) for s in heads])
    for way, side in (("up", -1), ("down", 1)):
        beamed = np.array([head.has(f"value_{way}") * head.has(f"beam_{way}") for head in heads])
        for index in np.flatnonzero(beamed < 0.5):
            head = heads[index]
            x = head.x - 0.6 * side
            tip = stem_tip(ink, x, head.y, side)
            aside, along = ((places - (x, head.y)) * (1, side)).T
            passed = (abs(aside) < 1) & (along > 0.25) & (along < abs(tip - head.y) + 0.5)
            if abs(tip - head.y) < 2.2 or passed.any():
                continue
            ends = sample(detection.regions["beam"], x + np.array([[-0.9], [0.9]]), tip + np.linspace(-0.8, 0.8, 5))
            toward = 2 * int(ends.max(1).argmax()) - 1
            mates = (beamed > 0.8) & (toward * aside > 0.8) & (abs(aside) < 7) & (along < abs(tip - head.y))
            if ends.max() > 0.7 and mates.any():
                mate = heads[np.where(mates, abs(aside) + 0.2 * abs(places[:, 1] - tip), np.inf).argmin()]
                head.odds(f"value_{way}")[:] = 0.2 * head.odds(f"value_{way}") + 0.8 * mate.odds(f"value_{way}")
                head.odds(f"beam_{way}")[:] = (
                    (0, 0, 1, 0) if ends.max(1).min() > 0.7 else (0, toward > 0, 0, toward < 0)
                )
                head.relations[mate] = mate.relations[head] = [0.9 * (name in _UNDER_A_BEAM) for name in RELATIONS]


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
