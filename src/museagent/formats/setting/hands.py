"""Sharing notes between two hands."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

_BEAM = 10
_REACH = 12  # semitones that a hand spans without strain
_MOST_HELD = 20  # notes that count; a file that never releases its keys would pile up thousands
_HOME = (70.0, 50.0)  # where each hand starts and drifts back to

Sound = tuple[float, float, int]  # onset and offset in seconds, and pitch; a chord's notes have one onset


@dataclass(frozen=True, slots=True)
class _Hand:
    place: float
    time: float = -10.0
    held: tuple[Sound, ...] = ()

    def play(self, notes: Sequence[Sound], home: float) -> tuple[float, "_Hand"]:
        if not notes:
            return 0.0, self
        onset, low, high = notes[0][0], notes[0][2], notes[-1][2]
        held = tuple(note for note in self.held[-_MOST_HELD:] if note[1] > onset + 0.08)
        span = max([high, *(note[2] for note in held)]) - min([low, *(note[2] for note in held)])
        centre, pause = (low + high) / 2, onset - self.time
        cost = 2.0 * max(0, high - low - _REACH) + 0.5 * min(8, max(0, span - _REACH)) + 0.06 * (high - low)
        cost += abs(centre - self.place) * (0.12 + 0.03 / (pause + 0.1)) + 2.0 * max(0, len(notes) - 4)
        cost += sum(0.07 * max(0, 60 - note[2] if home > 60 else note[2] - 62) for note in notes)
        cost += 0.25 * bool(held)
        return cost, _Hand(self.place + 0.6 * (centre - self.place), onset, (*held, *notes))


def split_hands(notes: Sequence[Sound]) -> list[int]:
    """0 for the right hand and 1 for the left, by least effort. The notes are sorted by onset and pitch."""
    paths: list[tuple[float, _Hand, _Hand, tuple]] = [(0.0, _Hand(_HOME[0]), _Hand(_HOME[1]), ())]
    for _, group in groupby(notes, key=lambda note: note[0]):
        chord = list(group)
        cuts = range(len(chord) + 1) if len(chord) <= 10 else [len(chord) // 2]
        best: dict[tuple[int, int], tuple[float, _Hand, _Hand, tuple]] = {}
        for cost, right, left, history in paths:
            for cut in cuts:
                right_cost, new_right = right.play(chord[cut:], _HOME[0])
                left_cost, new_left = left.play(chord[:cut], _HOME[1])
                total = cost + right_cost + left_cost + 0.2 * max(0.0, 5 + new_left.place - new_right.place)
                key = (round(new_right.place / 2), round(new_left.place / 2))
                if key not in best or total < best[key][0]:
                    best[key] = (total, new_right, new_left, (history, cut, len(chord)))
        paths = sorted(best.values(), key=lambda path: path[0])[:_BEAM]
    hands: list[int] = []
    history = paths[0][3]
    while history:
        history, cut, size = history
        hands += [0] * (size - cut) + [1] * cut
    return hands[::-1]
