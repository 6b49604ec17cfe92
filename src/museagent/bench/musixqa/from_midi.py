"""Pages from MIDI files: the top line in the treble clef and the bottom line in the bass, on a grid of sixteenths."""

import random
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from museagent.bench.musixqa.sampling import BARS, random_words, with_random_look, with_random_repeat
from museagent.bench.musixqa.sheet import ClefName, Event, Sheet, SheetBar, written
from museagent.bench.musixqa.typesetting import shortened
from museagent.errors import FileError
from museagent.formats import read_score
from museagent.score import Meter, Moment, Pitch, Score
from museagent.score.excerpt import excerpt
from museagent.score.lookup import TimedNote, key_at, struck_notes

DEFAULT_TEMPO_BPM = 120  # MIDI's own
_OCTAVES = {"treble": range(3, 7), "bass": range(1, 5)}  # notes beyond are moved in by octaves


def midi_sheet(path: Path, rng: random.Random) -> Sheet:
    """A stretch of 10 to 20 bars in one meter. It has no chord labels, as the file gives none."""
    score = _stretch(read_score(path), path, rng)
    meter = score.bars[0].meter or Meter(4, 4)
    notes = [note for note in struck_notes(score) if note.duration]
    if not notes:
        raise FileError(path, "has no notes in the bars that were drawn")
    staves = sorted({note.chord.staff for note in notes})
    low = sum(note.sounding.midi for note in notes) < 60 * len(notes)
    clefs: tuple[ClefName, ...] = ("treble", "bass") if len(staves) > 1 else ("bass",) if low else ("treble",)
    speeds = [mark.metronome.quarters_per_minute for bar in score.bars for mark in bar.marks if mark.metronome]
    sheet = Sheet(
        title=random_words(rng, rng.randint(1, 10)),
        composer=random_words(rng, rng.randint(1, 3)),
        tempo_bpm=round(speeds[0]) if speeds else DEFAULT_TEMPO_BPM,
        meter=meter,
        fifths=key_at(score, 1, Moment(0, score.bars[0].length)).fifths,
        minor=None,
        clefs=clefs,
        bars=(),
    )
    sheet = with_random_look(sheet, rng)
    lines = [
        _line([note for note in notes if note.chord.staff == staff], clef, sheet, len(score.bars))
        for clef, staff in zip(clefs, (staves[0], staves[-1]), strict=False)
    ]
    sheet = replace(sheet, bars=tuple(SheetBar(bar) for bar in zip(*lines, strict=True)))
    return with_random_repeat(shortened(sheet, len(sheet.bars)), rng)


def _stretch(score: Score, path: Path, rng: random.Random) -> Score:
    def meter_of(index: int) -> Meter | None:
        bar = score.bars[index]
        return bar.meter if bar.meter and bar.length == bar.meter.length and bar.meter.unit <= 8 else None

    runs = [list(run) for meter, run in groupby(range(len(score.bars)), meter_of) if meter]
    longest = max(runs, key=len, default=[])
    if len(longest) < 2:
        raise FileError(path, "has no two full bars in one meter")
    count = min(rng.randint(*BARS), len(longest))
    first = rng.choice(longest[: len(longest) - count + 1])
    speeds = [mark for bar in score.bars[: first + 1] for mark in bar.marks if mark.metronome]
    cut = excerpt(score, range(first, first + count))
    return replace(cut, bars=(replace(cut.bars[0], marks=tuple(speeds[-1:])), *cut.bars[1:]))


def _line(notes: Sequence[TimedNote], clef: ClefName, sheet: Sheet, bar_count: int) -> list[tuple[Event, ...]]:
    """For each bar, the outermost of the notes that start on each sixteenth."""
    length, outward = int(4 * sheet.meter.length), 1 if clef == "treble" else -1
    grid: list[TimedNote | None] = [None] * (length * bar_count)
    for note in sorted(notes, key=lambda note: (round(4 * note.start), outward * note.sounding.midi)):
        start = round(4 * note.start)
        for at in range(start, min(max(start + 1, round(4 * (note.start + note.duration))), len(grid))):
            grid[at] = note
    beat = int(4 * sheet.meter.beat) if sheet.beamed else None
    bars = []
    for opening in range(0, len(grid), length):
        events: list[Event] = []
        for sounding, run in groupby(range(opening, opening + length), grid.__getitem__):
            slots = list(run)
            first, last = slots[0], slots[-1]
            pitch = _within_reach(sounding.sounding, clef) if sounding else None
            held = last + 1 < len(grid) and grid[last + 1] is sounding
            events += written(first - opening, last + 1 - opening, pitch, beat=beat, held=held)
        bars.append(tuple(events))
    return bars


def _within_reach(pitch: Pitch, clef: ClefName) -> Pitch:
    return replace(pitch, octave=min(max(pitch.octave, _OCTAVES[clef][0]), _OCTAVES[clef][-1]))
