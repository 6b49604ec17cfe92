"""Heads and rests, with all that hangs on them."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from museagent.synth.pages.drawing import Drawing, Glyph, Stroke
from museagent.synth.pages.engraved import Note, Staff, UnlabelledPage, add_notes, tuplet_of
from museagent.synth.pages.verovio.facts import Event, Facts
from museagent.synth.pages.verovio.ink import Group, Sign
from museagent.synth.pages.verovio.marks import NAMES

_ALTERS = {0xE260: -1, 0xE261: 0, 0xE262: 1, 0xE263: 2, 0xE264: -2}
_TREMOLO_1, _DOUBLE_WHOLE_REST = 0xE220, 0xE4E2
_LEDGERED_RESTS = {0xE4F4: 0xE4E3, 0xE4F5: 0xE4E4}
_SMALL = 0.86
_SPANNERS = {"tie": ("tie", "tied"), "slur": ("slur_start", "slur_end")}


def draw_notes(drawing: Drawing, systems: list[tuple[Group, Mapping[str, Staff]]], facts: Facts) -> None:
    notes: dict[str, Note] = {}
    for system, staves in systems:
        if any(system.find("fTrem", "multiRest", "mRpt", "beatRpt", "tupletSpan")):
            raise UnlabelledPage("an abbreviation")
        for group in _events(system):
            if group.name in ("note", "chord"):
                notes |= _chord(drawing, group, facts, staves)
            elif group.signs:
                notes[group.id] = _rest(drawing, group, facts.events[group.id], staves)
        for group in system.find("beam", "beamSpan", "dots"):
            drawing.shapes += group.fills
    for group in (group for system, _ in systems for group in system.find("tie", "slur", "arpeg")):
        if group.name == "arpeg" and group.signs:
            marks = [(key, "arpeggio") for key in facts.references(group.id, "startid", "plist")]
        elif group.name != "arpeg" and group.fills:
            ends = zip(("startid", "endid"), _SPANNERS[group.name], strict=True)
            marks = [(key, name) for end, name in ends for key in facts.references(group.id, end)]
            if len(marks) < 2:
                raise UnlabelledPage(f"a {group.name} from nowhere")
        else:
            continue
        for key, name in marks:
            chord = facts.events[key].chord if group.name != "tie" and key in facts.events else None
            for other, note in notes.items():
                if note.kind == "head" and (other == key or note.chord == chord):
                    note.attributes[name] = True
    add_notes(drawing, sorted(notes.values(), key=lambda note: note.value))


def _events(parent: Group) -> Iterator[Group]:
    for group in parent.groups:
        if group.name == "bTrem":
            for stem in group.find("stem"):
                stem.signs += group.signs
            if group.signs and not any(group.find("stem")):
                raise UnlabelledPage("a tremolo without a stem")
        yield from [group] if group.name in ("note", "chord", "rest", "mRest") else _events(group)


def _note(kind: str, event: Event, staves: Mapping[str, Staff], x: float, y: float, size: float) -> Note:
    if event.staff not in staves:
        raise UnlabelledPage("a note without a staff")
    staff = staves[event.staff]
    note = Note(kind, staff, x, y, event.voice, event.chord, event.onset, event.length, float(event.value))
    note.dots, note.tuplet, note.grace = event.dots, tuplet_of(event.scale), event.grace
    if size < _SMALL * staff.space:
        note.attributes["size"] = "appoggiatura" if event.grace else "cue"
    return note


def _rest(drawing: Drawing, group: Group, event: Event, staves: Mapping[str, Staff]) -> Note:
    sign = group.signs[0]
    code = _LEDGERED_RESTS.get(sign.code, sign.code)
    if not NAMES.get(code, "").startswith("rest"):
        raise UnlabelledPage("an unusual rest")
    if code != sign.code:
        drawing.shapes.append(Stroke([(sign.centre[0] - 1, sign.y), (sign.centre[0] + 1, sign.y)], 0.16, "ledger"))
    drawing.shapes.append(Glyph(NAMES[code], *sign.centre, sign.size, centred=True))
    return replace(_note("rest", event, staves, *sign.centre, sign.size), value=2.0 ** (3 + _DOUBLE_WHOLE_REST - code))


def _chord(drawing: Drawing, group: Group, facts: Facts, staves: Mapping[str, Staff]) -> dict[str, Note]:
    notes = {}
    for member in list(group.find("note")) or [group]:
        heads = [sign for head in member.find("notehead") for sign in head.signs]
        if not heads:
            continue
        head, name = heads[0], NAMES.get(heads[0].code, "")
        if not name.startswith("notehead") or len(heads) > 1:
            raise UnlabelledPage("an unusual head")
        drawing.shapes.append(Glyph(name, head.x, head.y, head.size, width=head.width))
        note = notes[member.id] = _note("head", facts.events[member.id], staves, head.centre[0], head.y, head.size)
        for sign in (sign for accidental in member.find("accid") for sign in accidental.signs):
            if sign.code in NAMES:
                drawing.shapes.append(Glyph(NAMES[sign.code], sign.x, sign.y, sign.size))
            if sign.code in _ALTERS:
                note.attributes["accidental"] = _ALTERS[sign.code]
    stems = [stem for stem in group.find("stem") if stem.strokes]
    dotted = any(dots.fills for dots in group.find("dots"))
    if not notes and (stems or dotted or facts.events[group.id].beam):
        raise UnlabelledPage("a stem without a head")
    for note in notes.values():
        note.dots *= dotted
    for stem in stems:
        _stem(drawing, stem, list(notes.values()), facts.events[group.id].beam)
    return notes


def _stem(drawing: Drawing, stem: Group, notes: list[Note], beam: str) -> None:
    line, *slashes = stem.strokes
    drawing.shapes += [replace(line, role="stem"), *slashes]
    for sign in (sign for flag in stem.find("flag") for sign in flag.signs):
        if sign.code in NAMES:
            drawing.shapes.append(Glyph(NAMES[sign.code], sign.x, sign.y, sign.size))
    tremolo = sum(_tremolo(drawing, sign) for sign in stem.signs)
    ys = [note.y for note in notes]
    up = sum(y for _, y in line.points) < min(ys) + max(ys)
    for note in notes:
        note.way, note.beam = "up" if up else "down", beam if note.value < 1 else None
        if slashes and note.grace:
            note.attributes["size"] = "acciaccatura"
        if tremolo:
            note.attributes["tremolo"] = min(tremolo, 3)


def _tremolo(drawing: Drawing, sign: Sign) -> int:
    count = sign.code - _TREMOLO_1 + 1
    if not 1 <= count <= 3:
        return 0
    for y in (sign.y + 0.75 * (index - (count - 1) / 2) for index in range(count)):
        drawing.shapes.append(Stroke([(sign.x - 0.6, y + 0.2), (sign.x + 0.6, y - 0.2)], 0.38))
    return count
