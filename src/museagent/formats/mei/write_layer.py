"""A lane of chords as an MEI <layer>."""

from collections.abc import Callable, Sequence
from fractions import Fraction

from museagent.formats.beams import beam_groups, flags
from museagent.formats.lanes import Lane
from museagent.formats.mei.names import ALTERS, ARTICULATIONS, SYLLABLES, VALUES, XML_ID
from museagent.formats.xml import Element, add, xml_id
from museagent.score import Chord, Clef, ClefChange, KeyChange, Note

DURS = {value: name for name, value in VALUES.items()}
_SOUNDING = {alter: name for name, alter in reversed(ALTERS.items())}
_PRINTED = _SOUNDING | {2: "x"}
_ARTICS = {meaning: name for name, meaning in ARTICULATIONS.items()}
_WORD_POSITIONS = {meaning: name for name, meaning in SYLLABLES.items()}

Group = tuple[int, int, str]  # first and last position, and the element around them
Shift = Callable[[int, Fraction], int]  # the octaves of the line over a staff at an onset


def element_id(chord: Chord) -> str:
    """The id of the element that stands for a chord: a lone note has no chord around it."""
    return xml_id(chord.notes[0].id if len(chord.notes) == 1 else chord.id)


def signature(fifths: int) -> str:
    return f"{abs(fifths)}{'s' if fifths > 0 else 'f'}" if fifths else "0"


def add_clef(parent: Element, clef: Clef) -> None:
    shift = {"dis": 7 * abs(clef.octave) + 1, "dis.place": "above" if clef.octave > 0 else "below"}
    add(parent, "clef", shape=clef.sign, line=clef.line, **(shift if clef.octave else {}))


def add_layer(staff: Element, lane: Lane, changes: Sequence[ClefChange | KeyChange], shift: Shift) -> None:
    chords = lane.chords
    pending = sorted(changes, key=lambda change: change.onset)
    groups = _groups(chords)
    stack = [(add(staff, "layer", n=lane.layer), len(chords))]
    for at, chord in enumerate(chords):
        while pending and pending[0].onset <= chord.onset:
            _add_change(stack[-1][0], pending.pop(0))
        while groups and groups[0][0] == at:
            _, last, tag = groups.pop(0)
            stack.append((add(stack[-1][0], tag, **_group_attributes(tag, chord)), last))
        if chord.notes:
            _add_notes(stack[-1][0], chord, lane.staff, shift)
        elif not chord.grace:
            _add_rest(stack[-1][0], chord, lane.staff)
        while stack[-1][1] == at:
            stack.pop()
    for change in pending:
        _add_change(stack[0][0], change)


def _add_change(parent: Element, change: ClefChange | KeyChange) -> None:
    if isinstance(change, ClefChange):
        add_clef(parent, change.clef)
    else:
        add(parent, "keySig", sig=signature(change.key.fifths))


def _groups(chords: Sequence[Chord]) -> list[Group]:
    """Tuplets, beams and tremolos, outermost first. A beam that half overlaps a tuplet is divided at its edge."""
    groups: list[Group] = []
    start = 0
    for at, chord in enumerate(chords):
        if tuplet := chord.tuplet:
            following = next((later.tuplet for later in chords[at + 1 :] if not later.grace), None)
            start = at if tuplet.start or (groups and start <= groups[-1][1]) else start
            if tuplet.stop or not following or (following.actual, following.normal) != (tuplet.actual, tuplet.normal):
                groups.append((start, at, "tuplet"))
    tremolos: list[Group] = []
    for at, chord in enumerate(chords):
        if chord.tremolo_pair == "start":
            tremolos.append((at, at + 1, "fTrem"))
        elif chord.tremolo and chord.notes and not chord.tremolo_pair:
            tremolos.append((at, at, "bTrem"))
    for beam in beam_groups(chords):
        if not any(chords[at].tremolo_pair for at in beam):
            groups += [(first, last, "beam") for first, last in _divided(beam[0], beam[-1], groups) if first < last]
    return sorted(groups + tremolos, key=lambda group: (group[0], -group[1]))


def _divided(first: int, last: int, groups: list[Group]) -> list[tuple[int, int]]:
    for start, stop, _ in groups:
        if first < start <= last < stop:
            return _divided(first, start - 1, groups) + _divided(start, last, groups)
        if start < first <= stop < last:
            return _divided(first, stop, groups) + _divided(stop + 1, last, groups)
    return [(first, last)]


def _group_attributes(tag: str, first: Chord) -> dict[str, object]:
    if tag == "tuplet" and first.tuplet:
        return {"num": first.tuplet.actual, "numbase": first.tuplet.normal, "num.format": "count"}
    if tag in ("bTrem", "fTrem"):
        strokes = min(8, first.tremolo + flags(first))
        return {"unitdur": 4 * 2**strokes, "beams": strokes if tag == "fTrem" else None}
    return {}


def _rhythm(chord: Chord) -> dict[str, object]:
    return {"dur": DURS.get(chord.value or Fraction(4), "1024"), "dots": chord.dots or None}


def _add_rest(parent: Element, chord: Chord, home: int) -> None:
    if chord.value:
        element = add(parent, "space" if chord.hidden else "rest", **_rhythm(chord))
    else:
        element = add(parent, "mSpace" if chord.hidden else "mRest")
    if chord.id:
        element.set(XML_ID, xml_id(chord.id))
    if chord.staff != home and not chord.hidden:
        element.set("staff", str(chord.staff))


def _add_notes(parent: Element, chord: Chord, home: int, shift: Shift) -> None:
    shared = _rhythm(chord) | {
        "grace": {"acciaccatura": "unacc", "appoggiatura": "acc"}.get(chord.grace or ""),
        "cue": "true" if chord.cue else None,
        "stem.dir": chord.stem,
    }
    if len(chord.notes) == 1:
        element = _add_note(parent, chord, chord.notes[0], home, shift, shared)
    else:
        element = add(parent, "chord", staff=chord.staff if chord.staff != home else None, **shared)
        element.set(XML_ID, element_id(chord))
        for note in chord.notes:
            _add_note(element, chord, note, chord.staff, shift, {})
    if chord.hidden:
        element.set("visible", "false")
    for name in chord.articulations:
        if artic := "ten stacc" if name == "detached-legato" else _ARTICS.get(name):
            add(element, "artic", artic=artic)
    for lyric in chord.lyrics:
        verse = add(element if len(chord.notes) == 1 else element[0], "verse", n=lyric.verse)
        dash = "d" if lyric.syllabic in ("begin", "middle") else None
        add(verse, "syl", lyric.text, wordpos=_WORD_POSITIONS.get(lyric.syllabic), con=dash)


def _add_note(parent: Element, chord: Chord, note: Note, home: int, shift: Shift, shared: dict[str, object]) -> Element:
    pitch, octaves = note.pitch, shift(note.staff, chord.onset)
    alter = max(-3, min(3, pitch.alter))
    own = {
        "pname": pitch.step.lower(),
        "oct": max(0, min(9, pitch.octave - octaves)),
        "oct.ges": pitch.octave if octaves else None,
        "accid": _PRINTED[alter] if note.accidental else None,
        "accid.ges": None if note.accidental else _SOUNDING[alter],
        "staff": note.staff if note.staff != home else None,
    }
    element = add(parent, "note", **shared, **own)
    element.set(XML_ID, xml_id(note.id))
    return element
