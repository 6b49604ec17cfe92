"""Check a drawing's labels against its ink alone, without trusting the engraver's account of it."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from museagent.synth.pages.drawing import Drawing, Fill, Glyph, Stroke, Symbol
from museagent.synth.pages.typecase import GLYPHS
from museagent.vocabulary import ATTRIBUTES, KINDS

_HEAD_VALUES = {"noteheadDoubleWhole": 8, "noteheadWhole": 4, "noteheadHalf": 2, "noteheadBlack": 1}
_WIDEST_MOMENT = 6
_FLAG_COUNTS = {"flag8": 1, "flag1": 2, "flag3": 3, "flag6": 4}


def faults(drawing: Drawing) -> Iterator[tuple[str, Symbol | Glyph]]:
    """Each label that disagrees with the vocabulary or with what is drawn, and how."""
    yield from (("glyph", s) for s in drawing.shapes if isinstance(s, Glyph) and s.name not in GLYPHS)
    ink = _Ink(drawing)
    for symbol in drawing.symbols:
        if symbol.kind not in KINDS or any(value not in ATTRIBUTES[key] for key, value in symbol.attributes.items()):
            yield "vocabulary", symbol
        if "position" in symbol.attributes and not ink.agrees_with_position(symbol):
            yield "position", symbol
        if symbol.kind == "head":
            for way in symbol.voicings:
                if symbol.attributes[f"value_{way}"] not in ink.values(symbol, way):
                    yield "value", symbol
    moments: dict[int, list[Symbol]] = defaultdict(list)
    for symbol in drawing.symbols:
        if symbol.kind == "head" and symbol.moment:
            moments[symbol.moment].append(symbol)
    for heads in moments.values():
        if max(head.x for head in heads) - min(head.x for head in heads) > _WIDEST_MOMENT:
            yield "moment", heads[0]
    labelled = np.array([(s.x, s.y) for s in drawing.symbols if s.kind in ("head", "metronome")]).reshape(-1, 2)
    for head, centre in zip(ink.heads, ink.head_centres, strict=True):
        if not (np.abs(labelled - centre) < (0.5, 0.2)).all(1).any():
            yield "unlabelled", head


class _Ink:
    def __init__(self, drawing: Drawing) -> None:
        glyphs = [shape for shape in drawing.shapes if isinstance(shape, Glyph)]
        self.heads = [glyph for glyph in glyphs if glyph.name in _HEAD_VALUES]
        self.head_centres = np.array([(head.x + (head.width or 0) / 2, head.y) for head in self.heads]).reshape(-1, 2)
        flags = [(g.x, g.y, _FLAG_COUNTS[g.name[:5]] + 3 * ("128" in g.name)) for g in glyphs if g.name[:4] == "flag"]
        self._flags = np.array(flags).reshape(-1, 3)
        strokes = [shape for shape in drawing.shapes if isinstance(shape, Stroke)]
        stems = [(s.points[0][0], *sorted(y for _, y in s.points)) for s in strokes if s.role == "stem"]
        self._stems = np.array(stems).reshape(-1, 3)
        self._staves = np.sort([s.points[0][1] for s in strokes if s.role == "staff"]).reshape(-1, 5)
        quads = [sorted(s.points) for s in drawing.shapes if isinstance(s, Fill) and len(s.points) == 4]
        self._beams = np.array(quads).reshape(-1, 2, 2, 2).mean(2).reshape(-1, 4)  # the middles of their two ends

    def agrees_with_position(self, symbol: Symbol) -> bool:
        positions = (self._staves[:, 2] - symbol.y) * 8 / (self._staves[:, 4] - self._staves[:, 0])
        tolerance = 0.3 if symbol.kind == "head" else 0.7
        return bool((np.abs(positions - np.array(symbol.attributes["position"])) < tolerance).any())

    def values(self, symbol: Symbol, way: str) -> set[float]:
        """What the head's shape and the stems that touch it allow."""
        distances = np.abs(self.head_centres - (symbol.x, symbol.y)).sum(1)
        if not len(distances) or distances.min() > 0.3:
            return set()
        value = _HEAD_VALUES[self.heads[distances.argmin()].name]
        x, top, bottom = self._stems.T
        touching = (np.abs(x - symbol.x) < 0.9) & (top < symbol.y + 0.5) & (bottom > symbol.y - 0.5)
        pointing = top < symbol.y - 1 if way == "up" else bottom > symbol.y + 1
        counts = set()
        for stem in self._stems[touching & pointing]:
            joined = self._stems[(np.abs(x - stem[0]) < 0.15) & (top < stem[2] + 0.4) & (bottom > stem[1] - 0.4)]
            counts |= {self._strokes(*stem), self._strokes(stem[0], joined[:, 1].min(), joined[:, 2].max())}
        if not counts:
            return {value} if way == "up" else set()
        tremolo = int(np.array(symbol.attributes.get("tremolo", 0)))
        return {2.0**-count if count > 0 else value for each in counts for count in (each, each - tremolo)}

    def _strokes(self, x: float, top: float, bottom: float) -> int:
        """How many flags or beams a stem has."""
        flag_x, flag_y, flags = self._flags.T
        if (own := flags[(np.abs(flag_x - x) < 0.2) & (top - 0.5 < flag_y) & (flag_y < bottom + 0.5)]).size:
            return int(own.max())
        left, left_y, right, right_y = self._beams.T
        ys = left_y + (right_y - left_y) * (x - left) / np.maximum(right - left, 0.01)
        ys = np.sort(ys[(left - 0.1 < x) & (x < right + 0.1) & (top - 0.35 < ys) & (ys < bottom + 0.35)])
        return int((np.diff(ys) > 0.3).sum()) + bool(ys.size)
