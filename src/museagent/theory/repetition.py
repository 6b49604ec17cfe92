"""Bars that come back, note for note or transposed."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from museagent.score import Pitch, Score
from museagent.theory.intervals import Interval

MAX_PLACES = 40  # earlier places of a bar that are tried as the start of its repetition


@dataclass(frozen=True, slots=True)
class Repetition:
    """`length` bars from position `first` come again at `again`."""

    first: int
    again: int
    length: int


class Stroke(NamedTuple):
    """A note, placed within a stretch of bars."""

    bar: int  # from 0
    beat: float
    duration: float
    pitch: Pitch


def resemblance(first: Sequence[Stroke], second: Sequence[Stroke], *, moved: bool = True) -> tuple[float, Interval]:
    """The share of notes that two stretches have in common, and the transposition that makes it greatest.

    A transposition may be tonal: the notes need only lie the same number of steps apart.
    """
    later = defaultdict(list)
    for stroke in second:
        later[stroke.bar, stroke.beat].append(stroke.pitch)
    moves = Counter(
        Interval(pitch.diatonic - stroke.pitch.diatonic, pitch.midi - stroke.pitch.midi)
        for stroke in set(first)
        for pitch in set(later[stroke.bar, stroke.beat])
    )
    steps: Counter[int] = Counter()
    for move, count in moves.items():
        steps[move.steps] += count if moved or not (move.steps or move.semitones) else 0
    if not (best := steps.most_common(1)) or not best[0][1]:
        return 0.0, Interval(0, 0)
    interval = max((move for move in moves if move.steps == best[0][0]), key=moves.__getitem__)
    return min(1.0, 2 * best[0][1] / (len(set(first)) + len(set(second)))), interval


def fingerprints(score: Score, staves: Collection[int] | None = None) -> list[frozenset]:
    """For each bar, its notes with their times; empty for a bar of rests."""
    return [
        frozenset(
            (chord.staff, float(chord.onset), float(chord.duration), note.pitch.midi)
            for chord in bar.chords
            if staves is None or chord.staff in staves
            for note in chord.notes
        )
        for bar in score.bars
    ]


def find_repetitions(bars: Sequence[Hashable], *, shortest: int = 2) -> list[Repetition]:
    """Going through the piece, the longest earlier stretch that each new one repeats exactly."""
    seen: dict[Hashable, list[int]] = defaultdict(list)
    found, free = [], 0
    for index, bar in enumerate(bars):
        if bar and index >= free:
            matches = [Repetition(first, index, _common_length(bars, first, index)) for first in seen[bar][:MAX_PLACES]]
            if matches and (best := max(matches, key=lambda match: match.length)).length >= shortest:
                found.append(best)
                free = index + best.length
        seen[bar].append(index)
    return found


def _common_length(bars: Sequence[Hashable], first: int, again: int) -> int:
    length = 0
    while again + length < len(bars) and first + length < again and bars[first + length] == bars[again + length]:
        length += 1
    return length
