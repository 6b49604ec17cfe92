"""Melodic lines: one note at a time, across barlines, with ties joined and rests left out."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from museagent.score.lookup import TimedNote, struck_notes
from museagent.score.model import Score


@dataclass(frozen=True, slots=True)
class Line:
    staff: int  # where most of it is written
    voice: int | None  # None for the top line of a staff
    notes: tuple[TimedNote, ...]


def voice_lines(score: Score, *, order: Iterable[int] | None = None, graces: bool = False) -> list[Line]:
    """A line for each voice of each part, taking the top note of its chords."""
    voices: dict[tuple[int, int], list[TimedNote]] = defaultdict(list)
    first_staff = {staff: part.staves[0] for part in score.parts for staff in part.staves}
    for timed in struck_notes(score, order):
        if graces or not timed.chord.grace:
            voices[first_staff[timed.chord.staff], timed.chord.voice].append(timed)
    lines = []
    for (_, voice), notes in sorted(voices.items()):
        tops: dict[tuple[Fraction, str], TimedNote] = {}
        for timed in notes:
            stem = (timed.start, timed.chord.id if timed.chord.grace else "")
            if stem not in tops or timed.sounding.midi > tops[stem].sounding.midi:
                tops[stem] = timed
        staves = [timed.chord.staff for timed in notes]
        lines.append(Line(max(sorted(set(staves)), key=staves.count), voice, tuple(tops.values())))
    return lines


def top_lines(score: Score, *, order: Iterable[int] | None = None) -> list[Line]:
    """A line for each staff that has notes: the highest note sounding, whichever voice has it."""
    staves: dict[int, list[TimedNote]] = defaultdict(list)
    for timed in struck_notes(score, order):
        staves[timed.chord.staff].append(timed)
    return [Line(staff, None, line) for staff, notes in sorted(staves.items()) if (line := skyline(notes))]


def melodic_lines(score: Score, *, order: Sequence[int] | None = None) -> list[Line]:
    """Every voice, and each staff's top line where that differs from all of them."""
    lines = voice_lines(score, order=order)
    known = {tuple(timed.note.id for timed in line.notes) for line in lines}
    return lines + [top for top in top_lines(score, order=order) if tuple(t.note.id for t in top.notes) not in known]


def skyline(notes: Iterable[TimedNote], *, lowest: bool = False) -> tuple[TimedNote, ...]:
    """The notes that are the highest sounding when struck, or the lowest. Grace notes are left out."""
    sign = -1 if lowest else 1
    line: list[TimedNote] = []
    for timed in sorted(notes, key=lambda timed: (timed.start, -sign * timed.sounding.midi)):
        if timed.chord.grace:
            continue
        if line and (last := line[-1]).start + last.duration > timed.start:
            covered = sign * timed.sounding.midi < sign * last.sounding.midi
            if covered or last.start == timed.start:
                continue
        line.append(timed)
    return tuple(line)
