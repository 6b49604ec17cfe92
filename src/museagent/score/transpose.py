"""Moving a score to another key."""

import re
from dataclasses import replace

from museagent.score.accidentals import with_accidentals
from museagent.score.marks import Mark
from museagent.score.model import Score
from museagent.score.notes import Chord, Note
from museagent.score.pitch import Pitch

_SYMBOL_NOTE = re.compile(r"(?:^|(?<=/))[A-G][#♯b♭]?")


def transpose(score: Score, steps: int, semitones: int) -> Score:
    """Notes, keys and chord symbols moved by an interval: a major third up is `(2, 4)`.

    A stretch that would need more than seven sharps or flats is respelled in its enharmonic key.
    """
    fifths = 7 * semitones - 12 * steps
    respelling: dict[int, int] = {}  # by staff: extra steps, each of which takes twelve fifths off
    bars = []
    for bar in score.bars:
        keys = []
        for change in bar.keys:
            moved = change.key.fifths + fifths
            respelling[change.staff] = extra = (moved + 6) // 12 if abs(moved) > 7 else 0
            keys.append(replace(change, key=replace(change.key, fifths=moved - 12 * extra)))
        chords = (_chord(chord, steps + respelling.get(chord.staff, 0), semitones) for chord in bar.chords)
        marks = (_mark(mark, steps + respelling.get(mark.staff, 0), semitones) for mark in bar.marks)
        bars.append(replace(bar, chords=tuple(chords), keys=tuple(keys), marks=tuple(marks)))
    return with_accidentals(replace(score, bars=tuple(bars)))


def _chord(chord: Chord, steps: int, semitones: int) -> Chord:
    notes = tuple(_note(note, steps, semitones) for note in chord.notes)
    return replace(chord, notes=notes, stem=None if steps else chord.stem)


def _note(note: Note, steps: int, semitones: int) -> Note:
    pitch = note.pitch.transposed(steps, semitones)
    while abs(pitch.alter) > 2:
        pitch = pitch.transposed(1 if pitch.alter > 0 else -1, 0)
    return replace(note, pitch=pitch, accidental=False)


def _mark(mark: Mark, steps: int, semitones: int) -> Mark:
    def moved(found: re.Match[str]) -> str:
        pitch = Pitch.parse(f"{found[0]}4").transposed(steps, semitones)
        while abs(pitch.alter) > 1:
            pitch = pitch.transposed(1 if pitch.alter > 0 else -1, 0)
        return pitch.step + "#" * pitch.alter + "b" * -pitch.alter

    return replace(mark, text=_SYMBOL_NOTE.sub(moved, mark.text)) if mark.kind == "chord" else mark
