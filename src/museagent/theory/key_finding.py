"""Estimating the key and mode of a whole piece or passage."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import log

from museagent.score import Moment, Score
from museagent.score.lookup import TimedNote, key_at, timeline
from museagent.theory.keys import MAX_SIGNATURE, Tonality
from museagent.theory.tones import Tone

# The rough share of a piece's time that each degree takes, by its distance in fifths from the tonic.
_PROFILES = {
    "major": {0: 0.21, 1: 0.21, 4: 0.15, 2: 0.12, -1: 0.10, 3: 0.09, 5: 0.08, 6: 0.015, -2: 0.008},
    "minor": {0: 0.21, 1: 0.22, -3: 0.14, 2: 0.11, -1: 0.10, -4: 0.07, -2: 0.05, 5: 0.05, 3: 0.02, 6: 0.01, 4: 0.01},
}
_CHROMATIC_SHARE = 0.003
_SURE_MARGIN = 0.25
_OPENING_CHORD = 0.6  # for a key whose tonic triad has every note of the first bar
_MODAL_SHARE = 0.02


@dataclass(frozen=True, slots=True)
class KeyEstimate:
    key: Tonality
    runner_up: Tonality
    clear: bool  # whether the runner-up is far behind


def estimate_key(score: Score) -> KeyEstimate | None:
    """The home key, from the signature, the notes, and how the piece starts and ends. None if it has no notes."""
    notes = [timed for timed in timeline(score) if timed.duration]
    if not notes:
        return None
    concert = [staff for part in score.parts if not part.transposition[1] % 12 for staff in part.staves]
    first = notes[0]
    signature = key_at(score, (concert or score.staves)[-1], Moment(first.bar_index, first.chord.onset))
    opening = [timed for timed in notes if timed.bar_index < first.bar_index + 8]
    whole, start = _weights(notes), _weights(opening)
    basses = [
        Tone.of(min(group, key=lambda timed: timed.sounding.midi).sounding)
        for _, group in groupby(notes, lambda timed: timed.start)
    ]
    end = max(timed.start + timed.duration for timed in notes[-50:])
    ending = [timed for timed in notes if timed.start + timed.duration == end]
    last_bar = [t for t in notes if t.bar_index == notes[-1].bar_index and t.chord.staff != notes[0].chord.staff]
    final = Tone.of(min(ending + last_bar[-8:], key=lambda timed: timed.sounding.midi).sounding)
    stated = {"major": "major", "ionian": "major", "minor": "minor", "aeolian": "minor"}.get(signature.mode or "")
    first_full = first.bar_index + (score.bars[first.bar_index].number == 0)
    opening_tones = set(_weights([timed for timed in opening if timed.bar_index <= first_full]))

    def merit(key: Tonality) -> float:
        return (
            (_fit(whole, key) + _fit(start, key)) / 2
            + {0: 0.3, 1: 0.05}.get(abs(key.fifths - signature.fifths), 0.0)
            + (0.25 if len(basses) < len(notes) else 0.5) * (final == key.tonic)  # a lone tune rests on its tonic
            + 0.05 * (basses[0] == key.tonic)
            + _OPENING_CHORD * (opening_tones <= set(key.scale.tones[:5:2]))
            + 0.1 * (key.fifths == signature.fifths and key.mode == stated == "minor")
        )

    merits = {key: merit(key) for key in _all_keys()}
    best, second = sorted(merits, key=merits.__getitem__, reverse=True)[:2]
    return KeyEstimate(best, second, merits[best] - merits[second] > _SURE_MARGIN)


def rank_keys(weights: Mapping[Tone, float], candidates: Sequence[Tonality] = ()) -> list[Tonality]:
    """Keys by how well they suit notes of these weights, the best first. Notes outside a key count most."""

    def merit(key: Tonality) -> tuple[float, float]:
        allowed = {*key.scale.tones, Tone(key.tonic.fifths + 5) if key.mode == "minor" else key.tonic}
        return -sum(weight for tone, weight in weights.items() if tone not in allowed), _fit(weights, key)

    return sorted(candidates or _all_keys(), key=merit, reverse=True)


def estimate_mode(score: Score, key: Tonality) -> Tonality:
    """The church mode on the key's tonic, if the piece keeps to the degree that marks one; else the key itself."""
    weights = _weights(list(timeline(score)))
    total = sum(weights.values()) or 1.0

    def prefers(modal: int, usual: int) -> bool:
        share, other = (weights.get(Tone(key.tonic.fifths + fifths), 0) / total for fifths in (modal, usual))
        return share > _MODAL_SHARE and share > 4 * other

    if not key.is_minor:
        return Tonality(key.tonic, "Mixolydian" if prefers(-2, 5) else "Lydian" if prefers(6, -1) else "major")
    if prefers(-5, 2):
        return Tonality(key.tonic, "Locrian" if prefers(-6, 1) else "Phrygian")
    if prefers(-2, 5):
        return Tonality(key.tonic, "Dorian" if prefers(3, -4) else "Aeolian")
    return key


def _all_keys() -> list[Tonality]:
    span = range(-MAX_SIGNATURE, MAX_SIGNATURE + 1)
    return [Tonality.of_signature(fifths, mode) for fifths in span for mode in _PROFILES]


def _weights(notes: Sequence[TimedNote]) -> dict[Tone, float]:
    names: Counter[tuple[str, int]] = Counter()
    for timed in notes:
        names[timed.sounding.step, timed.sounding.alter] += round(24 * float(timed.duration))
    return {Tone.spelled(*name): float(weight) for name, weight in names.items()}


def _fit(weights: Mapping[Tone, float], key: Tonality) -> float:
    profile = _PROFILES["minor" if key.is_minor else "major"]
    shares = (
        (weight, profile.get(tone.fifths - key.tonic.fifths, _CHROMATIC_SHARE)) for tone, weight in weights.items()
    )
    return sum(weight * log(share) for weight, share in shares) / (sum(weights.values()) or 1.0)
