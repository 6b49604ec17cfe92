"""Second opinions, from masks drawn by hand."""

import cv2
import numpy as np
import pytest

from museagent.sheet.detect import REGION_CELL, Detection, Symbol
from museagent.sheet.parts import arc_between, take_second_opinions
from museagent.vocabulary import ATTRIBUTES, KINDS, REGIONS

BLANK = np.zeros((200, 320), np.uint8)


def symbol(kind, x, y):
    odds = [np.zeros(len(KINDS)), *(np.eye(len(values))[0] for values in ATTRIBUTES.values())]
    return Symbol(kind, x, y, 1.0, np.concatenate(odds))


def page(*symbols, **spots):
    regions = {name: np.zeros((50, 80), np.float32) for name in REGIONS}
    for name, places in spots.items():
        for x, y in places:
            row, column = round(y / REGION_CELL), round(x / REGION_CELL)
            regions[name][row - 1 : row + 1, column - 1 : column + 1] = 1
    return Detection(list(symbols), regions)


def test_an_accidental_far_from_its_chord_goes_to_the_head_on_its_level():
    upper, lower, later = symbol("head", 12, 8), symbol("head", 10.8, 8.5), symbol("head", 16, 8)
    take_second_opinions(page(upper, lower, later, sharp=[(8, 8)]), BLANK)
    assert [head.best("accidental") for head in (upper, lower, later)] == [1, None, None]


def test_a_key_signature_is_not_the_first_notes_accidental():
    head = symbol("head", 12, 8)
    take_second_opinions(page(symbol("key_flat", 8, 8), head, flat=[(8, 8)]), BLANK)
    assert head.best("accidental") is None


@pytest.mark.parametrize(("sides", "kind"), [((), "final"), ((-1,), "repeat_end"), ((-1, 1), "repeat_both")])
def test_dots_decide_a_repeat_sign(sides, kind):
    line = symbol("repeat_start", 12, 8)
    take_second_opinions(page(line, dot=[(12 + 1.2 * side, y) for side in sides for y in (7.6, 8.4)]), BLANK)
    assert line.kind == kind


@pytest.mark.parametrize(("reach", "kind"), [(10, "time_common"), (16, "time_cut")])
def test_cut_time_has_a_stroke_that_stands_out(reach, kind):
    sign = symbol("time_cut" if kind == "time_common" else "time_common", 12, 8)
    take_second_opinions(page(sign), cv2.line(BLANK.copy(), (120, 80 - reach), (120, 80 + reach), 255, 2))
    assert sign.kind == kind


def test_a_curve_joins_two_heads_only_if_it_runs_all_the_way():
    along = np.linspace(0, 1, 20)
    detection = page(curve=list(zip(6.5 + 7 * along, 7.5 - 3 * along * (1 - along), strict=True)))
    first = symbol("head", 6, 8)
    assert arc_between(detection, first, symbol("head", 14, 8)) > 0.9
    assert arc_between(detection, first, symbol("head", 26, 8)) < 0.2
