"""Putting a misread bar right. Signs are corrected as a reader would: the notes keep their lines, and change name."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import count
from typing import Literal

from museagent.errors import MuseAgentError
from museagent.score.accidentals import with_accidentals
from museagent.score.lookup import clef_at, key_at
from museagent.score.marks import Moment
from museagent.score.model import Bar, Score
from museagent.score.notes import Chord, Note, dotted
from museagent.score.pitch import Pitch, key_alter
from museagent.score.resigning import fitted, with_clef, with_key, with_meter
from museagent.score.signs import Clef, Meter

SIGN_KINDS = ("clef", "key", "meter")
_VALUES = frozenset(Fraction(8, 2**power) for power in range(9))


@dataclass(frozen=True, slots=True)
class Edit:
    """One change to one bar. Each kind uses only the fields that name it.

    `add` puts a note on a chord or in place of a rest, and `insert` a new one after it. `remove` leaves a rest, and
    removing a rest closes the gap. `confirm` says that the bar is right as it stands.
    """

    kind: Literal["step", "accidental", "value", "add", "insert", "remove", "clef", "key", "meter", "confirm"]
    target: str = ""  # the id of a note or rest
    steps: int = 0  # step: lines and spaces up
    alter: int = 0  # accidental
    value: Fraction = Fraction(1)  # value, with `dots`
    dots: int = 0
    staff: int = 1  # clef and key
    clef: Clef | None = None
    fifths: int = 0  # key
    meter: Meter | None = None


def edited(score: Score, bar_index: int, edit: Edit) -> Score:
    """Raises `MuseAgentError` if the edit does not fit the bar."""
    if not 0 <= bar_index < len(score.bars):
        raise MuseAgentError(f"the score has no bar at position {bar_index}")
    if edit.kind in SIGN_KINDS:
        return _with_sign(score, bar_index, edit)
    if edit.kind == "confirm":
        return with_bars(score, {bar_index: replace(score.bars[bar_index], doubts=())})
    changed = _with_notes(score, bar_index, edit)
    marked = with_accidentals(changed).bars
    bars = {at: marked[at] for at, bar in enumerate(changed.bars) if bar is not score.bars[at]}
    return with_bars(score, bars | {bar_index: fitted(changed, bar_index, marked[bar_index])})


def with_bars(score: Score, bars: Mapping[int, Bar]) -> Score:
    """The score with some bars exchanged. Slurs follow their chords, and go if a chord has gone."""
    onsets = {chord.id: chord.onset for bar in bars.values() for chord in bar.chords}

    def moved(moment: Moment, chord: str | None) -> Moment | None:
        if moment.bar_index not in bars:
            return moment
        if chord is None:
            return replace(moment, onset=min(moment.onset, bars[moment.bar_index].length))
        return replace(moment, onset=onsets[chord]) if chord in onsets else None

    spans = []
    for span in score.spans:
        first, last = span.chords or (None, None)
        if (start := moved(span.start, first)) and (end := moved(span.end, last)):
            spans.append(replace(span, start=start, end=end))
    return replace(score, bars=tuple(bars.get(at, bar) for at, bar in enumerate(score.bars)), spans=tuple(spans))


def _with_sign(score: Score, index: int, edit: Edit) -> Score:
    if edit.staff not in score.staves:
        raise MuseAgentError(f"the score has no staff {edit.staff}")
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
        if edit.value not in _VALUES or not 0 <= edit.dots <= 3:
            raise MuseAgentError("that is not a value that can be written")
        return _exchanged(score, index, chord, [_with_value(chord, edit.value, edit.dots)])
    if edit.kind in ("add", "insert"):
        return _exchanged(score, index, chord, _added(score, index, chord, note, after=edit.kind == "insert"))
    if note is None:
        if edit.kind != "remove":
            raise MuseAgentError("a rest has no pitch; add a note in its place first")
        if not any(other.staff == chord.staff and other is not chord and not other.hidden for other in bar.chords):
            raise MuseAgentError("this rest is all that the staff has in this bar")
        return _exchanged(score, index, chord, [])
    if edit.kind == "remove":
        kept = tuple(other for other in chord.notes if other is not note)
        rest = Chord(chord.id, chord.onset, chord.duration, chord.staff, chord.voice, (), chord.value, chord.dots)
        left = [replace(chord, notes=kept)] if kept else [] if chord.grace else [replace(rest, tuplet=chord.tuplet)]
        before, after = (next(_tied(score, index, chord, note, way), None) for way in (-1, 1))
        score = _exchanged(score, index, chord, left)
        score = _mapped(score, {before}, lambda other: replace(other, tie=False))
        return _mapped(score, {after}, lambda other: replace(other, tied=False))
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


def _added(score: Score, index: int, chord: Chord, note: Note | None, *, after: bool) -> list[Chord]:
    used = {name for bar in score.bars for c in bar.chords for name in (c.id, *(note.id for note in c.notes))}
    fresh = (name for number in count(1) if (name := f"added{index}-{number}") not in used)
    staff = note.staff if note else chord.staff
    if note is None:
        line = clef_at(score, staff, Moment(index, chord.onset)).middle_line
    else:
        line = note.pitch.diatonic if after else max(other.pitch.diatonic for other in chord.notes) + 2
    new = Note(next(fresh), _pitch_on(score, index, chord.onset, staff, line), staff)
    chord = chord if chord.value else _with_value(chord, Fraction(1), 0)
    if not after:
        return [replace(chord, notes=(*chord.notes, new))]
    tuplet = chord.tuplet and replace(chord.tuplet, start=False)
    follower = Chord(next(fresh), chord.end, chord.duration, chord.staff, chord.voice, (new,), chord.value, chord.dots)
    return [
        replace(chord, tuplet=chord.tuplet and replace(chord.tuplet, stop=False)),
        replace(follower, tuplet=tuplet, grace=chord.grace, beam="continue" if chord.beam != "end" else None),
    ]


def _with_value(chord: Chord, value: Fraction, dots: int) -> Chord:
    ratio = Fraction(chord.tuplet.normal, chord.tuplet.actual) if chord.tuplet else 1
    duration = Fraction(0) if chord.grace else dotted(value, dots) * ratio
    return replace(chord, value=value, dots=dots, duration=duration, beam=chord.beam if value < 1 else None)


def _exchanged(score: Score, index: int, old: Chord, new: list[Chord]) -> Score:
    """The rest of the voice moves up to the new chords. A gap in it takes up what it can, and is not closed."""
    bar, staves = score.bars[index], score.part_of(old.staff).staves
    chords: list[Chord] = []
    old_end, new_end, passed = old.end, new[-1].end if new else old.onset, False
    for chord in bar.chords:
        if chord is old:
            chords, passed = chords + new, True
        elif not (passed and chord.voice == old.voice and chord.staff in staves and old_end != new_end):
            chords.append(chord)
        elif not (chord.hidden and chord.is_rest):
            chords.append(replace(chord, onset=new_end if chord.onset == old_end else max(new_end, chord.onset)))
            old_end, new_end = chord.end, chords[-1].end
    return with_bars(score, {index: replace(bar, chords=tuple(chords))})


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
