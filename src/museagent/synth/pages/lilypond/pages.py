"""Turn a listed page into a drawing: staves, barlines, clefs and signatures, then its notes and marks."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from museagent.synth.pages.drawing import Drawing, Glyph, Symbol
from museagent.synth.pages.engraved import Staff, UnlabelledPage, add_barline, add_sign, dot
from museagent.synth.pages.lilypond.listing import Grob, ListedPage
from museagent.synth.pages.lilypond.marks import draw_mark
from museagent.synth.pages.lilypond.notes import accidental_glyph, draw_notes

_MARGIN = 12
_Staves = Mapping[int, Staff]


def draw_page(page: ListedPage) -> Drawing:
    """Raises `UnlabelledPage` where a label could be wrong."""
    drawing = Drawing(page.width, page.height)
    named: dict[str, list[Grob]] = defaultdict(list)
    for grob in page.grobs:
        if grob.has_ink:
            named[grob.name].append(grob)
    staves = {grob.id: _staff(drawing, grob) for grob in named["StaffSymbol"]}
    if not named["NoteHead"] or not staves:
        raise UnlabelledPage("no music")
    if max(staff.right for staff in staves.values()) > page.width:
        raise UnlabelledPage("music runs off the page")
    drawing.height = min(page.height, max(staff.middle for staff in staves.values()) + _MARGIN)

    _starts(drawing, staves, [grob for name in list(named) if name.startswith("SystemStart") for grob in named[name]])
    _barlines(drawing, staves, named["BarLine"], named["SpanBar"])
    for grob in named["LedgerLineSpanner"]:
        drawing.shapes += [replace(stroke, role="ledger") for stroke in grob.strokes]
    for grob in page.grobs:
        staff = staves.get(grob.facts.get("staff", 0))
        if grob.name in ("Clef", "CueClef", "CueEndClef") and staff and grob.signs:
            _clef(drawing, staff, grob, named["ClefModifier"])
        elif grob.name in ("KeySignature", "KeyCancellation") and staff:
            _key(drawing, staff, grob)
        elif grob.name == "TimeSignature" and staff:
            _meter(drawing, staff, grob)
        elif grob.name == "PercentRepeat" and staff and grob.fills:
            xs = [x for x, _ in grob.fills[0].points]
            add_sign(drawing, "bar_repeat", "repeat1Bar", (min(xs) + max(xs)) / 2, staff.middle, staff.space)
        elif grob.has_ink:
            draw_mark(drawing, grob)
    draw_notes(drawing, page.grobs, staves)
    drawing.symbols = [s for s in drawing.symbols if 0 <= s.x <= drawing.width and 0 <= s.y <= drawing.height]
    return drawing


def _staff(drawing: Drawing, grob: Grob) -> Staff:
    if len(grob.strokes) != 5:
        raise UnlabelledPage(f"a staff of {len(grob.strokes)} lines")
    left, top, right, bottom = grob.box()
    staff = Staff(grob.facts["system"], left, right, (top + bottom) / 2, (bottom - top) / 4)
    if not 0.6 < staff.space < 1.3:
        raise UnlabelledPage("a staff of unusual size")
    drawing.add_staff(left, right, staff.middle, grob.strokes[0].width, staff.space)
    return staff


def _starts(drawing: Drawing, staves: _Staves, delimiters: Sequence[Grob]) -> None:
    spans = []
    for grob in delimiters:
        if grob.strokes:
            spans.append((grob.box()[1], grob.box()[3], "line"))
            drawing.shapes += [replace(stroke, role="barline") for stroke in grob.strokes]
        for sign in grob.signs:
            if sign.name.startswith("brace"):
                size, width = (sign.bottom - sign.top) / 4, sign.right - sign.left
                drawing.shapes.append(Glyph("brace", *sign.centre, size, centred=True, width=width))
                spans.append((sign.top, sign.bottom, "brace"))
            elif sign.name.startswith("brackettips"):
                drawing.shapes.append(
                    Glyph("bracketTop" if sign.name.endswith("up") else "bracketBottom", sign.x, sign.y)
                )
    starts = [Symbol("staff_start", s.left, s.middle) for s in sorted(staves.values(), key=lambda s: s.middle)]
    for upper, lower in pairwise(starts):
        if links := {link for top, bottom, link in spans if top < upper.y and lower.y < bottom}:
            upper.attributes["link_below"] = lower.attributes["link_above"] = "brace" if "brace" in links else "line"
    drawing.symbols += starts


def _barlines(drawing: Drawing, staves: _Staves, barlines: Sequence[Grob], spans: Sequence[Grob]) -> None:
    joins = [stroke for grob in spans for stroke in grob.strokes if stroke.points[1][1] - stroke.points[0][1] > 1.5]
    drawing.shapes += [replace(stroke, role="barline") for stroke in joins]
    for grob in barlines:
        staff = staves.get(grob.facts["staff"])
        strokes = [stroke for stroke in grob.strokes if stroke.points[1][1] - stroke.points[0][1] > 2.3]
        if not staff or not strokes:
            continue
        dots = [sign for sign in grob.signs if sign.name == "dots.dot"]
        drawing.shapes += [replace(stroke, role="barline") for stroke in strokes]
        drawing.shapes += [dot(*sign.centre, 0.23 * sign.size) for sign in dots]
        add_barline(drawing, staff, strokes, [sign.x for sign in dots], joins)


def _clef(drawing: Drawing, staff: Staff, grob: Grob, modifiers: Sequence[Grob]) -> None:
    sign = grob.signs[0]
    letter = sign.name.removeprefix("clefs.").removesuffix("_change")
    if letter not in ("G", "F", "C"):
        raise UnlabelledPage(sign.name)
    octave = ""
    for word in (word for modifier in modifiers for word in modifier.words if word.text == "8"):
        if sign.left - 1 < word.x < sign.right and sign.top - 2 < word.y < sign.bottom + 2:
            octave = "8vb" if word.y > sign.y else "8va"
    if letter + octave not in ("G8vb", "G8va", "F8vb"):
        octave = ""
    size = sign.size * (0.8 if sign.name.endswith("_change") else 1)
    drawing.shapes.append(Glyph(f"{letter.lower()}Clef{octave}", sign.x, sign.y, size))
    position = staff.position(sign.y)
    drawing.symbols.append(Symbol(f"clef_{letter}{octave}", sign.centre[0], sign.y, {"position": position}))


def _key(drawing: Drawing, staff: Staff, grob: Grob) -> None:
    for sign in grob.signs:
        name = sign.name.removeprefix("accidentals.")
        if name not in ("sharp", "flat", "natural"):
            raise UnlabelledPage(f"a key with a {name}")
        drawing.shapes.append(accidental_glyph(sign))
        drawing.symbols.append(Symbol(f"key_{name}", sign.centre[0], sign.y, {"position": staff.position(sign.y)}))


def _meter(drawing: Drawing, staff: Staff, grob: Grob) -> None:
    for sign in grob.signs:
        if sign.name == "timesig.C44":
            add_sign(drawing, "time_common", "timeSigCommon", *sign.centre, sign.size)
        elif sign.name == "timesig.C22":
            add_sign(drawing, "time_cut", "timeSigCutCommon", *sign.centre, sign.size)
    for word in grob.words:
        for place, digit in enumerate(word.text if word.text.isdecimal() else ""):
            x, y = word.x + word.width * (place + 0.5) / len(word.text), word.centre[1]
            add_sign(drawing, f"time_{digit}", f"timeSig{digit}", x, y, word.em / 4)
            drawing.symbols[-1].attributes["position"] = staff.position(y)
