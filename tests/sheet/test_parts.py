"""Second opinions, from masks and ink drawn for the purpose."""

import cv2
import numpy as np
import pytest

from museagent.sheet.barlines import add_overlooked_barlines
from museagent.sheet.detect import REGION_CELL, Detection, Symbol
from museagent.sheet.looks import pool_looks
from museagent.sheet.parts import arc_between, take_second_opinions
from museagent.sheet.staves import Staff
from museagent.vocabulary import ATTRIBUTES, REGIONS

BLANK = np.zeros((200, 320), np.uint8)


symbol = Symbol.plain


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


def lean(head, attribute, **odds):
    values = [str(value) for value in ATTRIBUTES[attribute]]
    head.odds(attribute)[:] = 0
    for value, probability in odds.items():
        head.odds(attribute)[values.index(value)] = probability


@pytest.mark.parametrize("beams", [1, 2, 3])
def test_beams_are_counted_at_the_far_end_of_a_long_stem(beams):
    head = symbol("head", 12, 16)
    lean(head, "value_up", **{"0.5": 0.5, "0.25": 0.4, "0.125": 0.1})
    lean(head, "beam_up", begin=1)
    ink = cv2.rectangle(BLANK.copy(), (125, 50), (126, 160), 255, -1)
    for top in range(50, 50 + 8 * beams, 8):
        ink[top : top + 5, 125:160] = 255
    take_second_opinions(page(head), ink)
    assert head.best("value_up") == 2**-beams


@pytest.mark.parametrize(("ledger_line", "position"), [(True, 8), (False, 7)])
def test_a_ledger_line_beside_a_head_puts_it_on_a_line(ledger_line, position):
    head = symbol("head", 12, 8)
    lean(head, "position", **{str(position): 0.3, str(15 - position): 0.7})
    take_second_opinions(page(head), cv2.line(BLANK.copy(), (109, 80), (131, 80), 255 * ledger_line, 2))
    assert head.best("position") == position


@pytest.mark.parametrize(("bottom", "believed"), [(100, True), (115, False), (195, True)])
def test_a_faint_barline_is_believed_if_its_stroke_spans_one_staff_or_joins_two(bottom, believed):
    line = symbol("single", 12, 8)
    line.confidence = 0.2
    take_second_opinions(page(line), cv2.line(BLANK.copy(), (120, 60), (120, bottom), 255, 2))
    assert (line.confidence > 0.5) == believed


@pytest.mark.parametrize(("symbols", "found"), [([], [12]), ([symbol("head", 11.4, 10)], [])])
def test_a_stroke_across_the_staff_is_a_barline_unless_it_has_a_head(symbols, found):
    staff = Staff(np.array([0.0, 30]), np.array([8.0, 8]), np.ones(2), symbols)
    add_overlooked_barlines([staff], cv2.line(BLANK.copy(), (120, 60), (120, 100), 255))
    assert [round(line.x) for line in staff.of_group("barline")] == found


def test_looks_that_agree_outvote_one_that_saw_something_else():
    looks = [page(symbol("head", 12 + shift, 8)) for shift in (0, 0.2, -0.1)]
    looks[0].symbols.append(symbol("head", 20, 8))
    lean(looks[0].symbols[0], "accidental", **{"1": 1})
    agreed, stray = pool_looks(looks).symbols
    assert (agreed.x, agreed.confidence, agreed.best("accidental")) == (12, pytest.approx(1), None)
    assert stray.confidence == pytest.approx(1 / 3)
