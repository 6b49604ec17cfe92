"""Letter names for MIDI pitches."""

from collections import Counter
from collections.abc import Iterable, Sequence

from museagent.score import Pitch

_BEFORE, _AFTER = 12, 24  # notes of context


def best_signature(pitches: Iterable[int]) -> int:
    """The key signature that needs the fewest accidentals."""
    counts = Counter(7 * pitch % 12 for pitch in pitches)
    return max(range(-6, 7), key=lambda fifths: (sum(counts[(fifths + k) % 12] for k in range(-1, 6)), -abs(fifths)))


def spell(pitches: Sequence[int], signatures: Sequence[int]) -> list[Pitch]:
    """Spell notes in time order, each under its key signature.

    Every nearby note votes as if it were the tonic, on the line of fifths, as in Meredith's ps13.
    """
    spelled = []
    for at, (pitch, fifths) in enumerate(zip(pitches, signatures, strict=True)):
        votes: Counter[int] = Counter()
        for other, count in Counter(near % 12 for near in pitches[max(0, at - _BEFORE) : at + _AFTER]).items():
            votes[_place(pitch, _place(other, fifths - 4) - 5)] += count
        diatonic = _place(pitch, fifths - 1)
        place = (
            diatonic if diatonic <= fifths + 5 and 3 * votes[diatonic] >= votes.total() else votes.most_common(1)[0][0]
        )
        place += 12 if place < -15 else -12 if place > 19 else 0
        step, alter = "FCGDAEB"[(place + 1) % 7], (place + 1) // 7
        spelled.append(Pitch(step, max(0, (pitch - alter) // 12 - 1), alter))
    return spelled


def _place(pitch: int, flattest: int) -> int:
    """Where a pitch lies on the line of fifths (C is 0), among the twelve places from `flattest`."""
    return flattest + (7 * pitch - flattest) % 12
