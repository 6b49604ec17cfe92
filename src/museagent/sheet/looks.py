"""Looks again at a hard page, at other sizes: the network's mistakes differ, and its right answers agree."""

from collections.abc import Sequence
from dataclasses import replace
from math import prod
from statistics import fmean

import cv2
import numpy as np
from scipy.spatial import KDTree

from museagent.sheet.detect import Detection, Symbol, detect, distinct

_CLEAR = 0.955  # a page with surer heads than this, as four printed pages in five have, gets one look
_STRANGE = 0.88  # handwriting is below this
_WORSE = 0.03  # a look that is this much less sure than the first is left out


def look_at(ink: np.ndarray) -> Detection:
    """Heavy old print reads better from further off. Thin strokes and small heads read better closer and bolder."""
    first = detect(ink)
    sure = _sureness(first)
    if sure > _CLEAR:
        return first
    if sure > _STRANGE:
        others = [detect(ink, 0.88)]
    else:
        bold = cv2.convertScaleAbs(cv2.GaussianBlur(ink, (0, 0), 0.8), alpha=1.8)
        others = [detect(ink, 1.2), detect(bold, 1.15)]
    pooled = pool_looks([first, *(look for look in others if _sureness(look) > sure - _WORSE)])
    return replace(pooled, engraved=sure > _STRANGE)


def _sureness(look: Detection) -> float:
    """The mean probability that a head is there, and is all that it was taken for."""
    attributes = ("position", "accidental", "value_up", "value_down")
    heads = [symbol for symbol in look.symbols if symbol.kind == "head" and symbol.confidence > 0.3]
    return fmean([head.confidence * prod(head.odds(name).max() for name in attributes) for head in heads] or [1])


def pool_looks(looks: Sequence[Detection]) -> Detection:
    """Each look counts equally. Their symbols are changed in place."""
    symbols = list(looks[0].symbols)
    for count, look in enumerate(looks[1:], 2):
        symbols = _pooled(symbols, look.symbols, 1 / count)
    regions = {name: np.mean([look.regions[name] for look in looks], 0) for name in looks[0].regions}
    return Detection(distinct(symbols), regions)


def _pooled(ours: list[Symbol], theirs: list[Symbol], share: float) -> list[Symbol]:
    near = KDTree([(s.x, 2 * s.y) for s in theirs] or [(-9, -9)])
    twins: dict[Symbol, Symbol] = {}  # ours, by theirs
    for symbol in sorted(ours, key=lambda symbol: -symbol.confidence):
        alike = [theirs[at] for at in near.query_ball_point((symbol.x, 2 * symbol.y), 0.8)]
        alike = [other for other in alike if other.kind == symbol.kind and other not in twins]
        symbol.confidence *= 1 - share
        if twin := min(alike, key=lambda other: abs(other.x - symbol.x) + 2 * abs(other.y - symbol.y), default=None):
            twins[twin] = symbol
            weight = share * twin.confidence
            symbol.confidence += weight
            symbol.pool(twin, weight / symbol.confidence)
    new = [symbol for symbol in theirs if symbol not in twins]
    for symbol in new:
        symbol.confidence *= share
    for symbol in theirs:
        target, seen = twins.get(symbol, symbol), symbol.relations
        symbol.relations = {}
        for other, views in seen.items():
            known = target.relations.get(twins.get(other, other), views)
            target.relations[twins.get(other, other)] = [
                (1 - share) * old + share * view for old, view in zip(known, views, strict=True)
            ]
    return ours + new
