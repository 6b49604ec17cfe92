"""Putting a misread bar right. Signs are corrected as a reader would: the notes keep their lines, and change name."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import count
from typing import Literal

from museagent.errors import MuseAgentError
from museagent.score.accidentals import with_accidentals
from museagent.score.excerpt import excerpt
from museagent.score.lookup import clef_at, key_at
from museagent.score.marks import Moment
from museagent.score.model import Bar, Score
from museagent.score.notes import Chord, Note
from museagent.score.pitch import Pitch, key_alter
from museagent.score.resigning import fitted, with_clef, with_key, with_meter
from museagent.score.retiming import VALUES, exchanged, voice_of, with_bars, with_tuplet, with_value
from museagent.score.signs import Clef, Meter

MAX_HEADING_CHARACTERS = 200
SIGN_KINDS = ("clef", "key", "meter", "heading")  # which hold beyond their bar

Kind = Literal[
    "step",
    "accidental",
    "value",
    "tie",
    "tuplet",
    "add",
    "insert",
    "voice",
    "remove",
    "clef",
    "key",
    "meter",
    "heading",
    "confirm",
]


@dataclass(frozen=True, slots=True)
class Edit:
    """One change to one bar. Each kind uses only the fields that name it.

    `add` puts a note on a chord or in place of a rest, `insert` a new one after or before it, and `voice` one beside it
    in a voice of its own. `remove` leaves a rest, and removing a rest closes the gap. `tie` joins a note to the next on
    its line, or parts them. `confirm` says that the bar is right as it stands.
    """

    kind: Kind
    target: str = ""  # the id of a note or rest
    steps: int = 0  # step: lines and spaces up
    alter: int = 0  # accidental
    value: Fraction = Fraction(1)  # value, with `dots`
    dots: int = 0
    notes: int = 0  # tuplet: 3 starts a triplet here, and 0 undoes the tuplet that this is in
    before: bool = False  # insert
    staff: int = 1  # clef and key
    clef: Clef | None = None
    fifths: int = 0  # key
    meter: Meter | None = None
    title: str = ""  # heading, with `composer`
    composer: str = ""


def edited(score: Score, bar_index: int, edit: Edit) -> Score:
    """Raises `MuseAgentError` if the edit does not fit the bar."""
    if not 0 <= bar_index < len(score.bars):
        raise MuseAgentError(f"the score has no bar at position {bar_index}")
    if edit.kind in SIGN_KINDS:
        return _with_sign(score, bar_index, edit)
    if edit.kind == "confirm":
        return with_bars(score, {bar_index: replace(score.bars[bar_index], doubts=())})
    changed = _with_notes(score, bar_index, edit)
    bars = {at: bar for at, bar in enumerate(changed.bars) if bar is not score.bars[at] or at == bar_index}
    around = range(max(0, min(bars) - 1), max(bars) + 1)
    marked = with_accidentals(excerpt(changed, around)).bars
    bars = {at: replace(bar, chords=marked[at - around.start].chords) for at, bar in bars.items()}
    return with_bars(score, bars | {bar_index: fitted(changed, bar_index, bars[bar_index])})


def _with_sign(score: Score, index: int, edit: Edit) -> Score:
    if edit.staff not in score.staves:
        raise MuseAgentError(f"the score has no staff {edit.staff}")
    if edit.kind == "heading":
        if max(len(edit.title), len(edit.composer)) > MAX_HEADING_CHARACTERS:
            raise MuseAgentError(f"a title or a name can have at most {MAX_HEADING_CHARACTERS} characters")
        return replace(score, title=" ".join(edit.title.split()), composer=" ".join(edit.composer.split()))
    if edit.kind == "clef" and edit.clef and 1 <= edit.clef.line <= 5 and abs(edit.clef.octave) <= 2:
        return with_clef(score, index, edit.staff, edit.clef)
    if edit.kind == "key" and abs(edit.fifths) <= 7:
        return with_key(score, index, edit.staff, edit.fifths)
    if edit.kind == "meter" and edit.meter and 0 < edit.meter.beats <= 64 and edit.meter.unit in (1, 2, 4, 8, 16, 32):
        return with_meter(score, index, edit.meter)
    raise MuseAgentError(f"that is not a {edit.kind} that can be written")


def _with_notes(score: Score, index: int, edit: Edit) -> Score:
    bar = score.bars[index]
    chord = next((c for c in bar.chords if edit.target in (c.id, *(note.id for note in c.notes))), None)
    if chord is None:
        raise MuseAgentError(f"bar {bar.number} has no note or rest {edit.target!r}")
    note = next((note for note in chord.notes if note.id == edit.target), chord.notes[-1] if chord.notes else None)
    if edit.kind == "value":
        if edit.value not in VALUES or not 0 <= edit.dots <= 3:
            raise MuseAgentError("that is not a value that can be written")
        return exchanged(score, index, chord, [with_value(chord, edit.value, edit.dots)])
    if edit.kind == "tuplet":
        return with_tuplet(score, index, chord, edit.notes)
    if edit.kind == "voice":
        return _with_voice(score, index, chord, note)
    if edit.kind == "insert" and edit.before:
        return _inserted_before(score, index, chord, note)
    if edit.kind in ("add", "insert"):
        return exchanged(score, index, chord, _added(score, index, chord, note, after=edit.kind == "insert"))
    if note is None:
        if edit.kind != "remove":
            raise MuseAgentError("a rest has no pitch; add a note in its place first")
        if not any(other.staff == chord.staff and other is not chord and not other.hidden for other in bar.chords):
            raise MuseAgentError("this rest is all that the staff has in this bar")
        return exchanged(score, index, chord, [])
    if edit.kind == "remove":
        kept = tuple(other for other in chord.notes if other is not note)
        rest = Chord(chord.id, chord.onset, chord.duration, chord.staff, chord.voice, (), chord.value, chord.dots)
        left = [replace(chord, notes=kept)] if kept else [] if chord.grace else [replace(rest, tuplet=chord.tuplet)]
        before, after = (next(_tied(score, index, chord, note, way), None) for way in (-1, 1))
        score = exchanged(score, index, chord, left)
        score = _mapped(score, {before}, lambda other: replace(other, tie=False))
        return _mapped(score, {after}, lambda other: replace(other, tied=False))
    if edit.kind == "tie":
        return _with_tie(score, index, chord, note)
    return _repitched(score, index, chord, note, edit)


def _repitched(score: Score, index: int, chord: Chord, note: Note, edit: Edit) -> Score:
    """Notes tied to this one go with it, and an accidental carries on through the bar."""
    ids: set[str | None] = {note.id, *_tied(score, index, chord, note, -1), *_tied(score, index, chord, note, 1)}
    if edit.kind == "step":
        pitch = _pitch_on(score, index, chord.onset, note.staff, note.pitch.diatonic + edit.steps)
    else:
        pitch = replace(note.pitch, alter=edit.alter)
        for later in _on_line(score.bars[index], note.staff, note.pitch.diatonic, lambda at: at > chord.onset):
            if later.accidental:
                break
            ids.add(later.id)
    if abs(pitch.alter) > 2 or not 12 <= pitch.midi <= 120:
        raise MuseAgentError("that pitch is out of range")
    return _mapped(score, ids, lambda other: replace(other, pitch=pitch, accidental=False))


def _with_tie(score: Score, index: int, chord: Chord, note: Note) -> Score:
    if note.tie:
        after = next(_tied(score, index, chord, note, 1), None)
        score = _mapped(score, {note.id}, lambda other: replace(other, tie=False))
        return _mapped(score, {after}, lambda other: replace(other, tied=False))
    staves = score.part_of(chord.staff).staves
    later = [(index, c) for c in score.bars[index].chords if c.onset >= chord.end and c is not chord]
    if not any(c.voice == chord.voice and c.staff in staves and not c.hidden for _, c in later):
        later += [(index + 1, c) for bar in score.bars[index + 1 : index + 2] for c in bar.chords if not c.onset]
    for at, other in sorted(later, key=lambda pair: (pair[0], pair[1].onset, pair[1].voice != chord.voice)):
        for partner in other.notes if other.staff in staves and (at > index or other.onset == chord.end) else ():
            if partner.pitch.diatonic == note.pitch.diatonic and not partner.tied:
                held: set[str | None] = {partner.id, *_tied(score, at, other, partner, 1)}
                score = _mapped(score, {note.id}, lambda each: replace(each, tie=True))
                return _mapped(score, held, lambda each: replace(each, pitch=note.pitch, tied=True, accidental=False))
    raise MuseAgentError(f"no {note.pitch} follows straight after this one to tie it to")


def _with_voice(score: Score, index: int, chord: Chord, note: Note | None) -> Score:
    """The new note is a third below. It joins a voice of its staff that has ended, if there is one."""
    bar, staves = score.bars[index], score.part_of(chord.staff).staves
    own = [other for other in bar.chords if other.staff in staves]
    ended = {other.voice for other in own if other.staff == chord.staff}
    ended -= {other.voice for other in own if other.end > chord.onset or other is chord}
    voice = min(ended, default=max(other.voice for other in own) + 1)
    _, new = _added(score, index, chord, note, after=True)
    head = new.notes[0]
    head = replace(head, pitch=_pitch_on(score, index, chord.onset, head.staff, head.pitch.diatonic - 2))
    new = replace(new, onset=chord.onset, voice=voice, notes=(head,), tuplet=None, grace=None, beam=None)
    new = with_value(new, new.value or Fraction(1), new.dots)
    return with_bars(score, {index: replace(bar, chords=(*bar.chords, new))})


def _inserted_before(score: Score, index: int, chord: Chord, note: Note | None) -> Score:
    """The new note goes into a gap in the voice, as far as there is one."""
    old, new = _added(score, index, chord, note, after=True)
    free = max((other.end for other in voice_of(score, index, chord) if other.end <= chord.onset), default=Fraction(0))
    onset = max(free, chord.onset - new.duration)
    bar, staves = score.bars[index], score.part_of(chord.staff).staves
    fillers = [c for c in bar.chords if c.hidden and c.is_rest and c.voice == chord.voice and c.staff in staves]
    kept = tuple(c for c in bar.chords if not (c in fillers and onset < c.end <= chord.onset))
    pair = [
        replace(
            new, onset=onset, tuplet=old.tuplet, beam="begin" if chord.beam == "begin" else chord.beam and "continue"
        ),
        replace(
            old, onset=onset + new.duration, tuplet=new.tuplet, beam="continue" if chord.beam == "begin" else chord.beam
        ),
    ]
    return exchanged(with_bars(score, {index: replace(bar, chords=kept)}), index, chord, pair)


def _added(score: Score, index: int, chord: Chord, note: Note | None, *, after: bool) -> list[Chord]:
    used = {name for bar in score.bars for c in bar.chords for name in (c.id, *(note.id for note in c.notes))}
    fresh = (name for number in count(1) if (name := f"added{index}-{number}") not in used)
    staff = note.staff if note else chord.staff
    if note is None:
        line = clef_at(score, staff, Moment(index, chord.onset)).middle_line
    else:
        line = note.pitch.diatonic if after else max(other.pitch.diatonic for other in chord.notes) + 2
    new = Note(next(fresh), _pitch_on(score, index, chord.onset, staff, line), staff)
    chord = chord if chord.value else with_value(chord, Fraction(1), 0)
    if not after:
        return [replace(chord, notes=(*chord.notes, new))]
    tuplet = chord.tuplet and replace(chord.tuplet, start=False)
    follower = Chord(next(fresh), chord.end, chord.duration, chord.staff, chord.voice, (new,), chord.value, chord.dots)
    return [
        replace(chord, tuplet=chord.tuplet and replace(chord.tuplet, stop=False)),
        replace(follower, tuplet=tuplet, grace=chord.grace, beam="continue" if chord.beam != "end" else None),
    ]


def _mapped(score: Score, ids: set[str | None], change: Callable[[Note], Note]) -> Score:
    def changed(chord: Chord) -> Chord:
        return replace(chord, notes=tuple(change(note) if note.id in ids else note for note in chord.notes))

    bars = (
        replace(bar, chords=tuple(map(changed, bar.chords)))
        if any(note.id in ids for chord in bar.chords for note in chord.notes)
        else bar
        for bar in score.bars
    )
    return replace(score, bars=tuple(bars))


def _tied(score: Score, index: int, chord: Chord, note: Note, way: int) -> Iterator[str]:
    """The ids of the notes tied on after this one (`way` 1) or before it (-1), the nearest first."""
    staves, here = score.part_of(note.staff).staves, (way * index, way * chord.onset)
    while note.tie if way > 0 else note.tied:
        found = [
            ((way * at, way * other.onset), partner)
            for at in (way * here[0], way * here[0] + way)
            if 0 <= at < len(score.bars)
            for other in score.bars[at].chords
            for partner in other.notes
            if partner.pitch == note.pitch and partner.staff in staves and (partner.tied if way > 0 else partner.tie)
        ]
        if not (ahead := [pair for pair in found if pair[0] > here]):
            return
        here, note = min(ahead, key=lambda pair: pair[0])
        yield note.id


def _on_line(bar: Bar, staff: int, diatonic: int, when: Callable[[Fraction], bool]) -> list[Note]:
    chords = sorted((chord for chord in bar.chords if when(chord.onset)), key=lambda chord: chord.onset)
    return [note for chord in chords for note in chord.notes if (note.staff, note.pitch.diatonic) == (staff, diatonic)]


def _pitch_on(score: Score, index: int, onset: Fraction, staff: int, diatonic: int) -> Pitch:
    """What a notehead with no accidental means here."""
    earlier = _on_line(score.bars[index], staff, diatonic, lambda at: at < onset)
    if printed := [note for note in earlier if note.accidental]:
        return printed[-1].pitch
    natural = Pitch.from_diatonic(diatonic)
    return replace(natural, alter=key_alter(key_at(score, staff, Moment(index, onset)).fifths, natural.step))
