"""Heads and rests, with all that hangs on them.

Typesetters hide, fake and rescale notes freely, so a value is what the page shows, not what the source says.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from museagent.synth.pages.drawing import Drawing, Glyph, Stroke
from museagent.synth.pages.engraved import Note, Staff, UnlabelledPage, add_notes, dot, tuplet_of
from museagent.synth.pages.lilypond.listing import Grob, Sign

ACCIDENTALS = {
    "sharp": ("accidentalSharp", 1),
    "flat": ("accidentalFlat", -1),
    "natural": ("accidentalNatural", 0),
    "doublesharp": ("accidentalDoubleSharp", 2),
    "flatflat": ("accidentalDoubleFlat", -2),
    "leftparen": ("accidentalParensLeft", None),
    "rightparen": ("accidentalParensRight", None),
}
HEADS = {
    "noteheads.sM1": ("noteheadDoubleWhole", 8),
    "noteheads.s0": ("noteheadWhole", 4),
    "noteheads.s1": ("noteheadHalf", 2),
    "noteheads.s2": ("noteheadBlack", 1),
}
_VALUE_NAMES = ("DoubleWhole", "Whole", "Half", "Quarter", "8th", "16th", "32nd", "64th", "128th")
_REST = re.compile(r"rests\.(M1|[0-7])(o?)")
_FLAG = re.compile(r"flags\.([ud])([3-7])$")
_SMALL = 0.86  # of its staff's own size


def accidental_glyph(sign: Sign) -> Glyph:
    name = sign.name.removeprefix("accidentals.")
    if name not in ACCIDENTALS:
        raise UnlabelledPage(sign.name)
    return Glyph(ACCIDENTALS[name][0], sign.x, sign.y, sign.size)


def flag_glyph(sign: Sign, stem_width: float) -> Glyph | None:
    if match := _FLAG.match(sign.name):
        name = f"flag{_VALUE_NAMES[int(match[2]) + 1]}{'Up' if match[1] == 'u' else 'Down'}"
        return Glyph(name, sign.x - stem_width, sign.y, sign.size)
    return None


def draw_notes(drawing: Drawing, grobs: Sequence[Grob], staves: Mapping[int, Staff]) -> None:
    inked = {grob.id: grob for grob in grobs if grob.has_ink}
    heads = sorted((grob for grob in grobs if grob.name == "NoteHead"), key=lambda grob: not grob.signs)
    shown: dict[tuple[int, int], list[tuple[Grob, Sign]]] = defaultdict(list)
    notes: list[tuple[Grob, Note]] = []
    for grob in heads:
        if (grob.has_ink and not grob.signs) or grob.facts["staff"] not in staves or "log" not in grob.facts:
            raise UnlabelledPage("a head that is no note")
        others = shown[grob.facts["staff"], grob.facts["position"]]
        sign = next((s for other, s in others if abs(other.facts["left"] - grob.facts["left"]) < 0.45), None)
        if grob.signs and not sign:
            others.append((grob, sign := _draw_head(drawing, grob)))
        if sign:
            notes.append((grob, _head(grob, sign, staves[grob.facts["staff"]], inked)))
    _join_stems(notes, inked)
    _settle_merged(notes, inked)
    _add_spanners(notes, grobs)
    _draw_attached(drawing, notes, inked)
    rests = [_rest(drawing, grob, staves, inked) for grob in inked.values() if grob.name.endswith("Rest")]
    add_notes(drawing, [note for _, note in notes] + [rest for rest in rests if rest])


def _draw_head(drawing: Drawing, grob: Grob) -> Sign:
    sign = grob.signs[0]
    if sign.name not in HEADS or len(grob.signs) > 1:
        raise UnlabelledPage(sign.name)
    drawing.shapes.append(Glyph(HEADS[sign.name][0], sign.left, sign.y, sign.size, width=sign.right - sign.left))
    return sign


def _note(kind: str, grob: Grob, staff: Staff, x: float, y: float, value: float, inked: Mapping[int, Grob]) -> Note:
    facts = grob.facts
    tuplet = tuplet_of(Fraction(facts.get("scale", 1)))
    if not facts.get("tuplet") and tuplet not in ((3, 2), (5, 4), (7, 4)):
        tuplet = (1, 1)  # rescaled only to fit the bar
    dots = len(inked[facts["dot"]].signs) if facts.get("dot") in inked else 0
    voice, chord = facts.get("voice", -grob.id), facts.get("column", grob.id)
    onset, length = Fraction(facts["onset"]), Fraction(facts.get("length", 0))
    return Note(
        kind, staff, x, y, voice, chord, onset, length, value, "up", dots, tuplet, grace=bool(facts.get("grace"))
    )


def _head(grob: Grob, sign: Sign, staff: Staff, inked: Mapping[int, Grob]) -> Note:
    facts = grob.facts
    value = HEADS[(grob.signs or [sign])[0].name][1]
    note = _note("head", grob, staff, sign.centre[0], sign.y, value, inked)
    if abs(2 * (staff.middle - sign.y) / staff.space - facts["position"]) > 0.3:
        raise UnlabelledPage("a head off its line")
    flags = inked[facts["flag"]].signs if facts.get("flag") in inked else []
    if facts.get("stem") in inked:
        note.way = "up" if facts["direction"] > 0 else "down"
        if facts["beam"] in inked:
            note.beam, note.value = facts["beam"], 2.0 ** -facts["beams"]
        elif match := next(filter(None, (_FLAG.match(flag.name) for flag in flags)), None):
            note.value = 2.0 ** (2 - int(match[2]))
        elif not grob.signs:
            note.value = 2 if facts["log"] < 2 else 1
    if facts.get("accidental") in inked:
        for accidental in inked[facts["accidental"]].signs:
            alter = ACCIDENTALS.get(accidental.name.removeprefix("accidentals."), (None, None))[1]
            if alter is not None and (alter or "accidental" not in note.attributes):
                note.attributes["accidental"] = alter
    if facts.get("tremolo") in inked:
        note.attributes["tremolo"] = min(len(inked[facts["tremolo"]].fills), 3)
    if sign.size < _SMALL * staff.space:
        slashed = any(flag.name.endswith("grace") for flag in flags)
        note.attributes["size"] = "acciaccatura" if slashed else "appoggiatura" if note.grace else "cue"
    elif note.grace:
        raise UnlabelledPage("a grace note of full size")
    return note


def _join_stems(notes: Sequence[tuple[Grob, Note]], inked: Mapping[int, Grob]) -> None:
    """Make one chord of stems that lie on one another, as across the staves, with the flags or beams of either."""
    stems: dict[object, list[Note]] = defaultdict(list)
    boxes = {}
    for grob, note in notes:
        if (stem := inked.get(grob.facts.get("stem", 0))) and stem.strokes:
            stems[stem.id].append(note)
            boxes[stem.id] = stem.box()
    together: dict[object, list[int]] = defaultdict(list)
    for key in sorted(boxes, key=lambda key: (not stems[key][0].beam, stems[key][0].value)):
        first, (x, top, _, bottom) = stems[key][0], boxes[key]
        earlier = together[first.staff.system, first.onset, first.way]
        for other in earlier:
            if abs(boxes[other][0] - x) < 0.15 and top < boxes[other][3] + 0.4 and boxes[other][1] < bottom + 0.4:
                leader = stems[other][0]
                for note in stems[key] if not first.beam else ():
                    note.chord, note.beam = leader.chord, leader.beam
                    note.voice, note.length = leader.voice, leader.length
                    if note.value <= 1:
                        note.value, note.tuplet = leader.value, leader.tuplet
                break
        earlier.append(key)


def _settle_merged(notes: list[tuple[Grob, Note]], inked: Mapping[int, Grob]) -> None:
    """Where voices share a head, one without a stem adds no voice, and a dot counts for each voice that has one."""
    places: dict[tuple[float, float], list[tuple[Grob, Note]]] = defaultdict(list)
    for grob, note in notes:
        places[note.x, note.y].append((grob, note))
    dotted = {note.chord for _, note in notes if note.dots}
    for place in places.values():
        for grob, note in place:
            if grob.facts["dots"] and (note.chord in dotted or any(other.dots for _, other in place)):
                note.dots = grob.facts["dots"]
        stemmed = [note for grob, note in place if grob.facts.get("stem") in inked]
        for index, (grob, note) in enumerate(notes) if stemmed and len(stemmed) < len(place) else ():
            if grob.facts.get("stem") not in inked and any(note is other for _, other in place):
                notes[index] = grob, replace(stemmed[0], attributes=note.attributes)
    notes.sort(key=lambda pair: (not pair[1].beam, pair[1].value))


def _add_spanners(notes: Sequence[tuple[Grob, Note]], grobs: Sequence[Grob]) -> None:
    under: dict[int, list[Note]] = defaultdict(list)
    for grob, note in notes:
        for key in (grob.id, grob.facts["column"], grob.facts.get("stem")):
            if key:
                under[key].append(note)
    for grob in grobs:
        marks = []
        if grob.name.endswith("Tie") and grob.fills:
            marks = [(grob.facts.get("from", 0), "tie"), (grob.facts.get("to", 0), "tied")]
        elif grob.name.endswith("Slur") and grob.fills:
            marks = [(grob.facts["from"], "slur_start"), (grob.facts["to"], "slur_end")]
        elif grob.name == "Arpeggio" and grob.signs:
            marks = [(stem, "arpeggio") for stem in grob.facts["stems"]]
        for key, name in marks:
            for note in under[key]:
                note.attributes[name] = True


def _draw_attached(drawing: Drawing, notes: Sequence[tuple[Grob, Note]], inked: Mapping[int, Grob]) -> None:
    parts = ("stem", "flag", "beam", "tremolo", "dot", "accidental")
    for key in sorted({grob.facts.get(part, 0) for grob, _ in notes for part in parts} & inked.keys()):
        part = inked[key]
        drawing.shapes += part.fills
        drawing.shapes += [replace(stroke, role="stem" if part.name == "Stem" else "other") for stroke in part.strokes]
        for sign in part.signs:
            if part.name == "Dots":
                drawing.shapes.append(dot(*sign.centre, 0.22 * sign.size))
            elif part.name.startswith("Accidental"):
                drawing.shapes.append(accidental_glyph(sign))
            elif sign.name.endswith("grace"):
                way = sign.size * (1 if sign.name == "flags.ugrace" else -1)
                ends = [(sign.x - 0.7 * sign.size, sign.y + 2.3 * way), (sign.x + 1.1 * sign.size, sign.y + 0.9 * way)]
                drawing.shapes.append(Stroke(ends, 0.13))
            elif flag := flag_glyph(sign, 0.13):
                drawing.shapes.append(flag)
            else:
                raise UnlabelledPage(sign.name)


def _rest(drawing: Drawing, grob: Grob, staves: Mapping[int, Staff], inked: Mapping[int, Grob]) -> Note | None:
    staff = staves.get(grob.facts["staff"])
    match = _REST.match(grob.signs[0].name) if len(grob.signs) == 1 else None
    if not staff or not match or grob.facts.get("bars", 1) > 1:
        return None
    sign, log = grob.signs[0], -1 if match[1] == "M1" else int(match[1])
    x, y = sign.centre
    if log in (0, 1):
        y = sign.y + sign.size * (0.27 if log == 0 else -0.27)
        if match[2]:
            drawing.shapes.append(Stroke([(x - sign.size, sign.y), (x + sign.size, sign.y)], 0.18, "ledger"))
    drawing.shapes.append(Glyph("rest" + _VALUE_NAMES[log + 1], x, y, sign.size, centred=True))
    if grob.facts.get("dot") in inked:
        drawing.shapes += [dot(*each.centre, 0.22 * each.size) for each in inked[grob.facts["dot"]].signs]
    rest = _note("rest", grob, staff, x, y, 2.0 ** (2 - log), inked)
    if sign.size < _SMALL * staff.space:
        rest.attributes["size"] = "cue"
    return rest
