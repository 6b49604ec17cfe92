"""Bars that come back, note for note or transposed."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass

from museagent.score import Score

MAX_PLACES = 40  # earlier places of a bar that are tried as the start of its repetition


@dataclass(frozen=True, slots=True)
class Repetition:
    """`length` bars from position `first` come again at `again`."""

    first: int
    again: int
    length: int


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
