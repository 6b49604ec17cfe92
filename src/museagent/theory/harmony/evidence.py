"""What the notes say about each stretch of a bar that could be one chord."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import accumulate

import numpy as np

from museagent.score import Moment, Score
from museagent.score.lookup import TimedNote, timeline
from museagent.theory.beats import bar_starts, lead_in, meter_of
from museagent.theory.key_finding import estimate_key
from museagent.theory.keys import Tonality
from museagent.theory.meters import beats_in_bar, metrical_level
from museagent.theory.tones import Tone

CUES = ("time", "present", "at start", "at end", "unresolved", "on a beat", "first bass", "lowest", "bass time")
LOWEST_TONE, TONES = -15, 35  # the line of fifths from F double flat to B double sharp
MAX_SLOTS_IN_CHORD = 12
_NO_NOTE = 999


@dataclass(frozen=True, slots=True)
class Slot:
    """From one place where the chord may change to the next."""

    moment: Moment
    start: float  # quarter notes from the start of the piece
    end: float
    beats: float
    level: int  # as `metrical_level`
    signature: int


@dataclass(frozen=True, eq=False)
class Evidence:
    slots: list[Slot]
    notes: list[list[TimedNote]]  # those that sound in each slot
    home: Tonality
    firsts: np.ndarray  # the first and last slot of each stretch, in order of the last
    lasts: np.ndarray
    cues: np.ndarray  # stretch, cue, tone
    beats: np.ndarray  # how long each stretch sounds


def gather(score: Score) -> Evidence | None:
    """None for a score with no notes."""
    if (estimate := estimate_key(score)) is None:
        return None
    notes = [timed for timed in timeline(score) if timed.duration > 0]
    slots = _slots(score, notes)
    notes = _with_bass_held(score, notes)
    edges = [slot.start for slot in slots]
    shape = (len(slots), TONES)
    time, at_start, at_end, unresolved, on_beat = (np.zeros(shape, np.float32) for _ in range(5))
    lowest, first_bass = np.full(shape, _NO_NOTE), np.full(shape, _NO_NOTE)
    sounding: list[list[TimedNote]] = [[] for _ in slots]
    for timed, resolves in zip(notes, _resolving(notes), strict=True):
        start, end, midi = float(timed.start), float(timed.start + timed.duration), timed.sounding.midi
        tone = min(max(Tone.of(timed.sounding).fifths - LOWEST_TONE, 0), TONES - 1)
        for index in range(max(bisect_right(edges, start) - 1, 0), bisect_left(edges, end)):
            slot = slots[index]
            sounding[index].append(timed)
            time[index, tone] += (min(end, slot.end) - max(start, slot.start)) / (slot.end - slot.start) * slot.beats
            lowest[index, tone] = min(lowest[index, tone], midi)
            if start <= slot.start:
                at_start[index, tone] = 1
                first_bass[index, tone] = min(first_bass[index, tone], midi)
                if slot.level < 3:
                    on_beat[index, tone] = 1
            if end >= slot.end:
                at_end[index, tone] = 1
            if not resolves and not (start < slot.start and index and timed.note.tie):
                unresolved[index, tone] = 1

    slot_beats = np.array([slot.beats for slot in slots], np.float32) * time.any(axis=1)
    firsts, lasts = _stretches(slots)

    def summed(values: np.ndarray) -> np.ndarray:
        totals = np.concatenate([np.zeros_like(values[:1], float), np.cumsum(values, axis=0, dtype=float)])
        return totals[lasts + 1] - totals[firsts]

    beats, total = summed(slot_beats), summed(time)
    floor = lowest[firsts]
    for step in range(1, MAX_SLOTS_IN_CHORD):
        floor = np.minimum(floor, lowest[np.minimum(firsts + step, lasts)])
    weight = np.sqrt(beats)[:, None]
    cues = (
        total / np.maximum(total.sum(axis=1, keepdims=True), 1e-6) * beats[:, None] * 2,
        total > 1e-6,
        at_start[firsts],
        at_end[lasts],
        (summed(unresolved) > 0) * weight,
        summed(on_beat) / np.maximum(weight, 1),
        _one_hot(first_bass)[firsts] * weight,
        _one_hot(floor) * weight,
        summed(_one_hot(lowest) * slot_beats[:, None]),
    )
    return Evidence(slots, sounding, estimate.key, firsts, lasts, np.stack(cues, axis=1).astype(np.float32), beats)


def _slots(score: Score, notes: Sequence[TimedNote]) -> list[Slot]:
    onsets: dict[int, set[Fraction]] = defaultdict(set)
    for timed in notes:
        onsets[timed.bar_index].add(timed.chord.onset)
    concert = [staff for part in score.parts if not part.transposition[1] % 12 for staff in part.staves]
    slots, signature = [], 0
    for index, (bar, start) in enumerate(zip(score.bars, bar_starts(score), strict=False)):
        signature = next((change.key.fifths for change in reversed(bar.keys) if change.staff in concert), signature)
        meter, lead = meter_of(bar), lead_in(score, index)
        levels = {onset: metrical_level(meter, onset + lead) for onset in onsets[index] | {Fraction(0)}}
        cuts = sorted(onset for onset, level in levels.items() if (level < 4 or not onset) and 0 <= onset < bar.length)
        for onset, end in zip(cuts, [*cuts[1:], bar.length], strict=False):
            times = float(start + onset), float(start + end), float((end - onset) / meter.beat)
            slots.append(Slot(Moment(index, onset), *times, min(levels[onset], 3), signature))
    return slots


def _with_bass_held(score: Score, notes: Sequence[TimedNote]) -> list[TimedNote]:
    """The ear holds the first note of a broken chord in the lowest staff for as long as the figure stays above it."""
    groups: dict[tuple[int, int], list[int]] = defaultdict(list)
    for position, timed in enumerate(notes):
        if timed.chord.staff == score.staves[-1]:
            meter = meter_of(score.bars[timed.bar_index])
            span = meter.length if beats_in_bar(meter) % 2 else meter.length / 2
            groups[timed.bar_index, (timed.chord.onset + lead_in(score, timed.bar_index)) // span].append(position)
    held = list(notes)
    for (index, _), positions in groups.items():
        figure = [notes[position] for position in positions]
        first = min(figure, key=lambda timed: (timed.start, timed.sounding.midi))
        rises = [timed.sounding.midi - first.sounding.midi for timed in figure if timed.start > first.start]
        quick = first.duration < meter_of(score.bars[index]).beat or len(rises) > len({t.start for t in figure})
        if quick and len(rises) > 1 and all(rise == 0 or rise > 2 for rise in rises):
            end = max(timed.start + timed.duration for timed in figure)
            held[positions[figure.index(first)]] = replace(first, duration=end - first.start)
    return held


def _stretches(slots: Sequence[Slot]) -> tuple[np.ndarray, np.ndarray]:
    opens = list(accumulate((0 if slot.moment.onset else index for index, slot in enumerate(slots)), max))
    pairs = [
        (first, last)
        for last in range(len(slots))
        for first in range(max(opens[last], last - MAX_SLOTS_IN_CHORD + 1), last + 1)
    ]
    firsts, lasts = np.array(pairs).T
    return firsts, lasts


def _resolving(notes: Sequence[TimedNote]) -> list[bool]:
    """Whether each note moves on by step in its own staff, as a note outside the chord usually must."""
    starting: dict[tuple[int, float], list[int]] = defaultdict(list)
    for timed in notes:
        starting[timed.chord.staff, float(timed.start)].append(timed.sounding.midi)
    return [
        any(
            1 <= abs(midi - timed.sounding.midi) <= 2
            for midi in starting.get((timed.chord.staff, float(timed.start + timed.duration)), ())
        )
        for timed in notes
    ]


def _one_hot(heights: np.ndarray) -> np.ndarray:
    return (heights == heights.min(axis=1, keepdims=True)) & (heights < _NO_NOTE)
