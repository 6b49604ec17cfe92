"""Counts the beams at a stem's tip in the ink. The network cannot see that far along a long stem."""

import numpy as np

from museagent.sheet.detect import Symbol
from museagent.sheet.sampling import PIXEL, sample, stem_tip
from museagent.vocabulary import VALUES

_LONG = 6.0
_STEP = 0.05
_BACK = np.arange(-0.6, 3.4, _STEP)  # from the tip towards the head
_THINNEST, _THICKEST = 0.33, 0.72  # of a beam; a staff line is thinner, and two beams run together are thicker
_WIDEST_GAP = 0.55


def weigh_beams(heads: list[Symbol], ink: np.ndarray) -> None:
    places = np.array([(s.x, s.y) for s in heads])
    for way, side in (("up", -1), ("down", 1)):
        for head in heads:
            odds = head.odds(f"value_{way}")
            if head.has(f"value_{way}") * head.has(f"beam_{way}") < 0.5 or head.has("size") > 0.5:
                continue
            xs = head.x - 0.6 * side + np.linspace(-0.3, 0.3, 7)
            tip = stem_tip(ink, xs[3], head.y, side)
            is_long = abs(tip - head.y) > _LONG
            if is_long or odds[1:].max() < 0.99 * odds[1:].sum():
                x = xs[sample(ink, xs[:, None], np.linspace(head.y + side, tip, 20), PIXEL).mean(1).argmax()]
                aside, back = ((places - (x, tip)) * (1, -side)).T
                room = back[(abs(aside) < 1.3) & (back > 0)].min(initial=9) - 0.5
                if count := _count(ink, x, tip, side, room):
                    total = odds[1:].sum()
                    odds[VALUES.index(2**-count)] *= 300 if is_long else 15
                    odds[1:] *= total / odds[1:].sum()


def _count(ink: np.ndarray, x: float, tip: float, side: int, room: float) -> int:
    """0 unless each beam stands clear. `room` is the length of stem that is free of heads."""
    counts = []
    for aside in (-1, 1):
        xs = x + aside * np.array([[0.45], [0.6]])
        inked = sample(ink, xs, tip - side * _BACK, PIXEL).min(0) > 128
        edges = _STEP * np.flatnonzero(np.diff(inked, prepend=False, append=False)) + _BACK[0]
        count, last = 0, 0.0
        for start, end in edges.reshape(-1, 2):
            if start - last > _WIDEST_GAP:
                break
            if end - start > _THINNEST:
                if end - start > _THICKEST or end > room:
                    return 0
                count, last = count + 1, end
        counts.append(count)
    return max(counts)
