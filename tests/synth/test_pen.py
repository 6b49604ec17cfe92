from random import Random

import numpy as np
import pytest

from museagent.synth.pages.drawing import Fill, Glyph, Stroke
from museagent.synth.pages.parts import parts_of
from museagent.synth.pages.pen import Pen
from museagent.synth.pages.plate.improvise import improvise
from museagent.synth.pages.plate.page import engrave


@pytest.mark.parametrize("seed", range(4))
def test_a_pen_keeps_heads_on_their_labels(seed):
    drawing = engrave(improvise(Random(seed), 3), Random(seed))
    labels = np.array([(symbol.x, symbol.y) for symbol in drawing.symbols if symbol.kind in ("head", "metronome")])
    heads = [shape for shape in drawing.shapes if isinstance(shape, Glyph) and shape.name == "noteheadBlack"]
    written = list(Pen(Random(seed)).copy(heads))
    assert len(written) == len(heads) > 0
    assert all(np.abs(labels - np.mean(head.points, 0)).max(1).min() < 0.3 for head in written)


def test_parts_are_told_apart_by_their_shapes():
    turns, along = np.linspace(0, 6, 10), np.linspace(0, 1, 8)
    arch = np.stack([6 * along, along * (1 - along)], 1)
    shapes = [
        Fill(list(zip(0.2 * np.cos(turns), 0.2 * np.sin(turns), strict=True))),
        Fill([(0, 0), (5, 1), (5, 1.5), (0, 0.5)]),
        Fill(np.concatenate([arch * (1, 4), arch[::-1] * (1, 3.3)]).tolist()),
        Stroke([(0, 3), (2, 3)], 0.1, "ledger"),
        Stroke([(0, 0), (0, 3)], 0.1, "stem"),
        Glyph("accidentalFlat", 1, 1),
        Glyph("gClef8vb", 1, 1),
    ]
    assert [region.name for region in parts_of(shapes)] == ["dot", "beam", "curve", "ledger", "flat", "g_clef"]
