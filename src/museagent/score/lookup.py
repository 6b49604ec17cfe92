"""Finding things in a score: bars by number, signs in force, hands, and notes on one timeline."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal

from museagent.score.marks import Moment
from museagent.score.model import Part, Score
from museagent.score.notes import Chord, Note
from museagent.score.pitch import Pitch
from museagent.score.signs import TREBLE, Clef, Key

Hand = Literal["right", "left"]


@dataclass(frozen=True, slots=True)
class TimedNote:
    """A note on a timeline of quarter notes."""

    note: Note
    chord: Chord
    bar_index: int
    start: Fraction
    duration: Fraction
    sounding: Pitch


def bar_indices(score: Score, number: int) -> list[int]:
    """The positions of the bars that a musician calls `number`."""
    return [index for index, bar in enumerate(score.bars) if bar.number == number]


def clef_at(score: Score, staff: int, moment: Moment) -> Clef:
    for index in range(moment.bar_index, -1, -1):
        changes = [c for c in score.bars[index].clefs if c.staff == staff and Moment(index, c.onset) <= moment]
        if changes:
            return max(reversed(changes), key=lambda change: change.onset).clef
    return TREBLE


def key_at(score: Score, staff: int, moment: Moment) -> Key:
    for index in range(moment.bar_index, -1, -1):
        changes = [c for c in score.bars[index].keys if c.staff == staff and Moment(index, c.onset) <= moment]
        if changes:
            return max(reversed(changes), key=lambda change: change.onset).key
    return Key()


def hand_staves(score: Score) -> dict[Hand, int]:
    """The staff of each hand in the last part that has two or more; empty if there is no such part."""
    for part in reversed(score.parts):
        if len(part.staves) > 1:
            return {"right": part.staves[0], "left": part.staves[1]}
    return {}


def timeline(score: Score, order: Iterable[int] | None = None) -> Iterator[TimedNote]:
    """Every printed notehead, with the bars laid end to end in `order` (by default, as printed)."""
    transpositions = {staff: part.transposition for part in score.parts for staff in part.staves}
    now = Fraction(0)
    for index in range(len(score.bars)) if order is None else order:
        bar = score.bars[index]
        for chord in sorted(bar.chords, key=lambda chord: chord.onset):
            steps, semitones = transpositions[chord.staff]
            for note in () if chord.hidden else chord.notes:
                sounding = note.pitch.transposed(steps, semitones) if steps or semitones else note.pitch
                yield TimedNote(note, chord, index, now + chord.onset, chord.duration, sounding)
        now += bar.length


def struck_notes(score: Score, order: Iterable[int] | None = None) -> list[TimedNote]:
    """The timeline with each tied note joined to the one that was struck."""
    struck: list[TimedNote] = []
    held: dict[tuple[Part, int], int] = {}
    for timed in timeline(score, order):
        key = (score.part_of(timed.chord.staff), timed.sounding.midi)
        if timed.note.tied and key in held:
            position = held.pop(key)
            first = struck[position]
            struck[position] = replace(first, duration=timed.start + timed.duration - first.start)
        else:
            position = len(struck)
            struck.append(timed)
        if timed.note.tie:
            held[key] = position
    return struck
