"""Chords as MusicXML's <note> elements."""

from collections.abc import Iterable, Sequence

from museagent.formats.beams import beam_groups, flags
from museagent.formats.musicxml.names import ARTICULATIONS, BOWINGS, ORNAMENTS, TYPES
from museagent.formats.xml import Element, add, xml_id
from museagent.score import Chord, Note

Reach = tuple[str, str, int]  # the tag, type and number of a slur's or trill line's end

_SIGNS = ("triple-flat", "flat-flat", "flat", "natural", "sharp", "double-sharp", "triple-sharp")
_ACCIDENTALS = dict(enumerate(_SIGNS, -3))


def beam_marks(chords: Sequence[Chord]) -> dict[int, list[str]]:
    """For each beamed position in a voice, the state of every beam from the main one inwards."""
    marks: dict[int, list[str]] = {}
    for group in beam_groups(chords):
        counts = [0, *(flags(chords[index]) for index in group), 0]
        for at, index in enumerate(group, 1):
            hook = "forward hook" if at == 1 else "backward hook"
            marks[index] = [
                (hook, "begin", "end", "continue")[2 * (counts[at - 1] > level) + (counts[at + 1] > level)]
                for level in range(counts[at])
            ]
    return marks


def add_chord(
    measure: Element,
    chord: Chord,
    *,
    divisions: int,
    voice: int,
    staves: tuple[int, ...],
    beams: Sequence[str],
    reaches: Iterable[Reach],
) -> None:
    members: Sequence[Note | None] = chord.notes or [None]
    for position, note in enumerate(members):
        own_id = note.id if note else chord.id
        element = add(
            measure, "note", id=xml_id(own_id) if own_id else None, print_object="no" if chord.hidden else None
        )
        if chord.grace:
            add(element, "grace", slash="yes" if chord.grace == "acciaccatura" else None)
        if position:
            add(element, "chord")
        _add_pitch(element, chord, note)
        if not chord.grace:
            add(element, "duration", chord.duration * divisions)
        for kind in _ties(note):
            add(element, "tie", type=kind)
        add(element, "voice", voice)
        _add_value(element, chord, note)
        if chord.stem and note:
            add(element, "stem", chord.stem)
        if len(staves) > 1:
            add(element, "staff", staves.index(note.staff if note and note.staff in staves else chord.staff) + 1)
        for number, state in enumerate(() if position else beams, 1):
            add(element, "beam", state, number=number)
        notations = add(element, "notations")
        _add_note_notations(notations, chord, note)
        if not position:
            _add_chord_notations(notations, chord, reaches)
            for lyric in chord.lyrics:
                words = add(element, "lyric", number=lyric.verse)
                add(words, "syllabic", lyric.syllabic)
                add(words, "text", lyric.text)
        if not len(notations):
            element.remove(notations)


def _ties(note: Note | None) -> list[str]:
    return ["stop"] * note.tied + ["start"] * note.tie if note else []


def _add_pitch(element: Element, chord: Chord, note: Note | None) -> None:
    if not note:
        add(element, "rest", measure=None if chord.value else "yes")
        return
    pitch = add(element, "pitch")
    add(pitch, "step", note.pitch.step)
    if note.pitch.alter:
        add(pitch, "alter", note.pitch.alter)
    add(pitch, "octave", max(0, min(9, note.pitch.octave)))


def _add_value(element: Element, chord: Chord, note: Note | None) -> None:
    if chord.value:
        add(element, "type", TYPES[chord.value], size="cue" if chord.cue else None)
    for _ in range(chord.dots):
        add(element, "dot")
    if note and note.accidental and note.pitch.alter in _ACCIDENTALS:
        add(element, "accidental", _ACCIDENTALS[note.pitch.alter])
    if chord.tuplet or chord.tremolo_pair:
        actual, normal = (chord.tuplet.actual, chord.tuplet.normal) if chord.tuplet else (1, 1)
        modification = add(element, "time-modification")
        add(modification, "actual-notes", 2 * actual if chord.tremolo_pair else actual)
        add(modification, "normal-notes", normal)


def _add_note_notations(notations: Element, chord: Chord, note: Note | None) -> None:
    for kind in _ties(note):
        add(notations, "tied", type=kind)
    if note and note.fingering:
        add(add(notations, "technical"), "fingering", note.fingering)
    if note and chord.arpeggio:
        add(notations, "arpeggiate", direction="up")  # MuseScore 3 complains of one without a direction


def _add_chord_notations(notations: Element, chord: Chord, reaches: Iterable[Reach]) -> None:
    if chord.tuplet and chord.tuplet.start:
        add(notations, "tuplet", type="start")
    if chord.tuplet and chord.tuplet.stop:
        add(notations, "tuplet", type="stop")
    if chord.fermata:
        add(notations, "fermata")
    ornaments = add(notations, "ornaments")
    for name in chord.ornaments:
        if name in ORNAMENTS:
            add(ornaments, name)
    if chord.tremolo:
        add(ornaments, "tremolo", min(8, chord.tremolo), type=chord.tremolo_pair or "single")
    for tag, kind, number in reaches:
        add(notations if tag == "slur" else ornaments, tag, type=kind, number=number)
    if not len(ornaments):
        notations.remove(ornaments)
    for tag, known in (("articulations", ARTICULATIONS), ("technical", BOWINGS)):
        if names := [name for name in chord.articulations if name in known]:
            group = add(notations, tag)
            for name in names:
                add(group, name)
