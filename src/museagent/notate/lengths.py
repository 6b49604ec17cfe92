"""Written lengths for one hand's notes. Players let go early and late, so ends snap to the hand's next onsets."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

_HELD_ON = 0.6  # how far into the next note a key must stay down to be written as a voice of its own
_LOOK_AHEAD = 12


@dataclass(slots=True)
class Placed:
    """A played note in ticks."""

    start: int
    release: float
    pitch: int
    grace: bool = False
    end: int = 0


def choose_ends(notes: Sequence[Placed], beat: int, barlines: Sequence[int]) -> None:
    """Set each `end`. The notes are in order of start, and at most one chord at a time is held under or over others."""
    chords = [list(group) for _, group in groupby((note for note in notes if not note.grace), key=lambda n: n.start)]
    starts = [chord[0].start for chord in chords]
    busy_until = 0
    for at, chord in enumerate(chords):
        start, later = starts[at], starts[at + 1 : at + 1 + _LOOK_AHEAD]
        barline = barlines[bisect_right(barlines, start) - 1]
        following = later[0] if later else barlines[-1]
        held = [
            note for note in chord if len(later) > 1 and _is_held(note, later, chords[at + 1]) and start >= busy_until
        ]
        plain = [note for note in chord if note not in held]
        for note in plain:
            note.end = _end_before(start, max(other.release for other in plain), following, beat, barline)
        if held:
            release = sum(note.release for note in held) / len(held)
            again = (starts[at + k] for k in range(1, len(later) + 1) if _shares_pitch(chords[at + k], held))
            limit = next(again, later[-1])
            ends = [end for end in later if end <= limit]
            busy_until = min(
                ends,
                key=lambda end: (
                    abs(end - start - 1.1 * (release - start)) + 0.2 * (end - start) * bool((end - barline) % beat)
                ),
            )
            for note in held:
                note.end = busy_until
    for note in notes:
        note.end = note.start if note.grace else note.end


def _is_held(note: Placed, later: Sequence[int], following: Sequence[Placed]) -> bool:
    return note.release > later[0] + _HELD_ON * (later[1] - later[0]) + 2 and not _shares_pitch(following, [note])


def _shares_pitch(chord: Sequence[Placed], others: Sequence[Placed]) -> bool:
    return any(note.pitch == other.pitch for note in chord for other in others)


def _end_before(start: int, release: float, following: int, beat: int, barline: int) -> int:
    """Up to the next note, unless the key came up so early that a rest reads better."""
    gap, sounded = following - start, release - start
    if gap <= beat and (start - barline) % beat + gap <= beat:
        return following
    if sounded > 0.6 * gap:
        return following
    unit = 12 if beat == 36 and sounded < 14 else beat
    end = barline + unit * max((start - barline) // unit + 1, round((start + 1.15 * sounded - barline) / unit))
    return min(following, end)
