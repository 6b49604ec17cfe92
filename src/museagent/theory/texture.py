"""Estimating texture and the kind of accompaniment, bar by bar."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from fractions import Fraction
from itertools import pairwise

from museagent.score import Bar, Score

MONOPHONIC, CHORDAL, ACCOMPANIED, POLYPHONIC = "monophonic", "chordal", "melody and accompaniment", "polyphonic"
_MELODIC_STEPS = 0.45  # the share of steps above which a line is a tune and not a figure
_TOP_STAFF_LEAD = 2.0

_Strokes = list[tuple[Fraction, list[int]]]


def texture_of(bar: Bar) -> str | None:
    """None for a bar with no notes."""
    everything = _strokes(bar)
    if not everything:
        return None
    voices = sorted({(chord.staff, chord.voice) for chord in bar.chords if chord.notes})
    sounding = [
        {note.pitch.midi % 12 for chord in bar.chords if chord.onset <= onset < chord.end for note in chord.notes}
        for onset, _ in everything
    ]
    if all(len(classes) <= 1 for classes in sounding):
        return MONOPHONIC
    struck_together = sum(len(keys) >= 3 or len(keys) == len(voices) > 1 for _, keys in everything)
    if struck_together >= 0.55 * len(everything) and max(map(len, sounding)) > 2:
        return CHORDAL
    lines = [_strokes(bar, staff, voice) for staff, voice in voices]
    tunes = [line for line in lines if _is_tune(line)]
    independent = len({tuple(onset for onset, _ in line) for line in tunes}) > 1
    return POLYPHONIC if independent and any(line in tunes for line in lines[len(lines) // 2 :]) else ACCOMPANIED


def accompaniment_of(bar: Bar, staves: Iterable[int]) -> str | None:
    """What the accompanying staves do together; None if they rest."""
    merged: dict[Fraction, list[int]] = defaultdict(list)
    for staff in staves:
        for onset, keys in _strokes(bar, staff):
            merged[onset] += keys
    strokes = [sorted(keys) for _, keys in sorted(merged.items())]
    if not strokes:
        return None
    tops = [keys[-1] for keys in strokes]
    chords = [len({key % 12 for key in keys}) > 1 for keys in strokes]
    if all(keys[:2] == [strokes[0][0], strokes[0][0] + 7] for keys in strokes) and min(map(len, strokes)) == 2:
        return "a drone of open fifths"
    if len(strokes) > 1 and all(len(keys) == 2 and keys[1] - keys[0] == 12 for keys in strokes):
        return "octaves"
    if len(strokes) > 1 and chords[1] and strokes[0][0] + 4 < strokes[1][0] and not chords[0]:
        return "bass note and chords"
    if sum(chords) > 0.6 * len(chords):
        return "repeated chords" if len(strokes) > 3 and strokes[1] == strokes[2] else "block chords"
    if len(strokes) < 3:
        return "sustained bass notes"
    if len(tops) > 3 and tops[0] < tops[2] < tops[1] == tops[3]:
        return "Alberti bass"
    sizes = [abs(b - a) for a, b in pairwise(tops)]
    if sizes.count(0) > 0.6 * len(sizes):
        return "repeated notes"
    return "broken chords" if sum(size > 2 for size in sizes) >= 0.6 * len(sizes) else "a moving bass line"


def accompanying_staves(score: Score) -> tuple[int, ...]:
    """All but the top staff; under a singer or soloist, the keyboard's."""
    keyboard = next((part for part in reversed(score.parts[1:]) if len(part.staves) > 1), None)
    return keyboard.staves if keyboard else score.staves[1:]


def tuneful_staff(score: Score, bar_indices: Iterable[int]) -> int:
    """The staff whose top line moves most by step. The highest has it, unless another is clearly ahead."""
    indices = list(bar_indices)

    def merit(staff: int) -> float:
        tops = [max(keys) for index in indices for _, keys in _strokes(score.bars[index], staff)]
        sizes = [abs(b - a) for a, b in pairwise(tops)]
        zigzags = sum(a == b for a, b in zip(tops, tops[2:], strict=False))
        moving = sum(1.0 if 0 < size <= 2 else 0.3 if size else 0.0 for size in sizes) - 0.7 * zigzags
        return (max(moving, 0.0) + 0.5 * bool(tops)) * (_TOP_STAFF_LEAD if staff == score.staves[0] else 1)

    return max(score.staves, key=merit)


def tally(score: Score, bar_indices: Iterable[int], describe: Callable[[Bar], str | None]) -> dict[str, list[int]]:
    """The bars of each description, the commonest first."""
    found = {index: name for index in bar_indices if (name := describe(score.bars[index]))}
    return {name: [i for i in found if found[i] == name] for name, _ in Counter(found.values()).most_common()}


def _strokes(bar: Bar, staff: int | None = None, voice: int | None = None) -> _Strokes:
    struck: dict[Fraction, list[int]] = defaultdict(list)
    for chord in bar.chords:
        if chord.notes and not chord.grace and staff in (None, chord.staff) and voice in (None, chord.voice):
            struck[chord.onset] += [note.pitch.midi for note in chord.notes]
    return sorted(struck.items())


def _is_tune(line: _Strokes) -> bool:
    if len(line) < 3 or any(len({key % 12 for key in keys}) > 1 for _, keys in line):
        return False
    sizes = [abs(max(b) - max(a)) for (_, a), (_, b) in pairwise(line)]
    return sum(0 < size <= 2 for size in sizes) >= _MELODIC_STEPS * len(sizes)
