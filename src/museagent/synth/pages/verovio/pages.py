"""Turn an engraved page into a drawing: staves, barlines, clefs and signatures, then its notes and marks."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

from museagent.synth.pages.drawing import Drawing, Glyph, Stroke, Symbol
from museagent.synth.pages.engraved import Staff, UnlabelledPage, add_barline, add_sign, dot
from museagent.synth.pages.verovio.facts import Facts
from museagent.synth.pages.verovio.ink import Group, Sign, read_page
from museagent.synth.pages.verovio.marks import NAMES, draw_mark
from museagent.synth.pages.verovio.notes import draw_notes
from museagent.synth.pages.verovio.running import EngravedPage

_SMALL_CLEFS = {0xE07A: "gClef", 0xE07B: "cClef", 0xE07C: "fClef"}
_METER_KINDS = {"timeSigCommon": "time_common", "timeSigCutCommon": "time_cut"}
_BARLINE_WIDTH = 2.0  # strokes and dots that are closer than this make one barline


def draw_page(page: EngravedPage) -> Drawing:
    """Raises `UnlabelledPage` where a label could be wrong."""
    width, height, ink = read_page(page.svg, page.boxes)
    drawing = Drawing(width, height + 3)
    systems = [(system, _staves(drawing, system, page.facts)) for system in ink.find("system")]
    for system, staves in systems:
        _starts(drawing, system, sorted(staves.values(), key=lambda staff: staff.middle))
        _barlines(drawing, system, list(staves.values()))
        for group in system.find("clef", "keyAccid", "meterSig"):
            for sign in group.signs:
                _signature(drawing, sign, min(staves.values(), key=lambda staff: abs(staff.middle - sign.y)))
        drawing.shapes += [replace(s, role="ledger") for group in system.find("ledgerLines") for s in group.strokes]
    for group in ink.find():
        draw_mark(drawing, group, page.facts.attributes.get(group.id, {}))
    draw_notes(drawing, systems, page.facts)
    return drawing


def _staves(drawing: Drawing, system: Group, facts: Facts) -> Mapping[str, Staff]:
    """By their numbers. Verovio draws a staff bar by bar."""
    staves: dict[str, Staff] = {}
    pen = 0.1
    for group in (group for group in system.find("staff") if group.strokes):
        if len(group.strokes) != 5 or group.id not in facts.attributes:
            raise UnlabelledPage("an unusual staff")
        (left, top), (right, bottom) = group.strokes[0].points[0], group.strokes[-1].points[-1]
        number, pen = facts.attributes[group.id]["n"], group.strokes[0].width
        staff = Staff(system.id, left, right, (top + bottom) / 2, (bottom - top) / 4)
        staves[number] = replace(staves.get(number, staff), right=right)
    for staff in staves.values():
        drawing.add_staff(staff.left, staff.right, staff.middle, pen, staff.space)
    return staves


def _starts(drawing: Drawing, system: Group, staves: list[Staff]) -> None:
    drawing.shapes += [replace(stroke, role="barline") for stroke in system.strokes]
    braces = []
    for group in system.find("grpSym"):
        if group.fills:
            xs, ys = zip(*(point for fill in group.fills for point in fill.points), strict=True)
            braces.append((min(ys), max(ys)))
            drawing.shapes.append(Glyph("brace", max(xs) - 1.3, max(ys), (max(ys) - min(ys)) / 4, width=1.3))
        drawing.shapes += group.strokes
        drawing.shapes += [Glyph(NAMES[s.code], s.x, s.y) for s in group.signs if "bracket" in NAMES.get(s.code, "")]
    starts = [Symbol("staff_start", staff.left, staff.middle) for staff in staves]
    for upper, lower in pairwise(starts):
        braced = any(top < upper.y and lower.y < bottom for top, bottom in braces)
        if braced or system.strokes:
            upper.attributes["link_below"] = lower.attributes["link_above"] = "brace" if braced else "line"
    drawing.symbols += starts


def _barlines(drawing: Drawing, system: Group, staves: list[Staff]) -> None:
    groups = list(system.find("barLine"))
    strokes = sorted((stroke for group in groups for stroke in group.strokes), key=lambda stroke: stroke.points[0][0])
    dots = [sign.centre for group in groups for sign in group.signs if sign.code == 0xE044]
    if any(abs(stroke.points[0][1] - stroke.points[1][1]) < 0.5 for stroke in strokes):
        raise UnlabelledPage("a dashed barline")
    drawing.shapes += [*(replace(stroke, role="barline") for stroke in strokes), *(dot(x, y, 0.22) for x, y in dots)]
    for staff in staves:
        barlines: list[list[Stroke]] = []
        for stroke in strokes:
            (x, top), (_, bottom) = stroke.points
            if min(top, bottom) < staff.middle < max(top, bottom):
                if not barlines or x - barlines[-1][-1].points[0][0] > _BARLINE_WIDTH:
                    barlines.append([])
                barlines[-1].append(stroke)
        for barline in barlines:
            left, right = barline[0].points[0][0] - _BARLINE_WIDTH, barline[-1].points[0][0] + _BARLINE_WIDTH
            near = [x for x, y in dots if left < x < right and abs(y - staff.middle) < 2]
            add_barline(drawing, staff, barline, near, strokes)


def _signature(drawing: Drawing, sign: Sign, staff: Staff) -> None:
    name = _SMALL_CLEFS.get(sign.code) or NAMES.get(sign.code, "")
    position: dict[str, object] = {"position": staff.position(sign.y)}
    if name.startswith("timeSig"):
        add_sign(drawing, _METER_KINDS.get(name, f"time_{name[-1]}"), name, *sign.centre, sign.size)
        drawing.symbols[-1].attributes |= position
    elif "Clef" in name or name.startswith("accidental"):
        kind = f"clef_{name[0].upper()}{name[5:]}" if "Clef" in name else f"key_{name[10:].lower()}"
        drawing.shapes.append(Glyph(name, sign.x, sign.y, sign.size * (0.72 if sign.code in _SMALL_CLEFS else 1)))
        drawing.symbols.append(Symbol(kind, sign.centre[0], sign.y, position))
    else:
        raise UnlabelledPage("an unusual clef or signature")
