"""Which accidentals must be printed."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from museagent.score.model import Bar, Score
from museagent.score.notes import Note
from museagent.score.pitch import key_alter


def with_accidentals(score: Score) -> Score:
    """Mark every accidental that the key and the earlier notes of its bar make necessary. Marked ones stay."""
    fifths: dict[int, int] = {}
    bars = []
    for bar in score.bars:
        missing = {note.id for note in _needing_accidental(bar, fifths) if not note.accidental}
        fifths.update((change.staff, change.key.fifths) for change in bar.keys)
        bars.append(_marked(bar, missing) if missing else bar)
    return replace(score, bars=tuple(bars))


def _needing_accidental(bar: Bar, opening_fifths: dict[int, int]) -> Iterator[Note]:
    alters: dict[tuple[int, str, int, Fraction | None], int] = {}
    for chord in sorted(bar.chords, key=lambda chord: (float(chord.onset), not chord.grace)):
        for note in () if chord.hidden else chord.notes:
            fifths, since, pitch = opening_fifths.get(note.staff, 0), None, note.pitch
            for change in bar.keys:
                if change.staff == note.staff and change.onset <= chord.onset:
                    fifths, since = change.key.fifths, change.onset
            line = (note.staff, pitch.step, pitch.octave, since)
            if note.accidental or (not note.tied and alters.get(line, key_alter(fifths, pitch.step)) != pitch.alter):
                alters[line] = pitch.alter
                yield note


def _marked(bar: Bar, ids: set[str]) -> Bar:
    chords = [
        replace(chord, notes=tuple(replace(n, accidental=True) if n.id in ids else n for n in chord.notes))
        if any(note.id in ids for note in chord.notes)
        else chord
        for chord in bar.chords
    ]
    return replace(bar, chords=tuple(chords))
