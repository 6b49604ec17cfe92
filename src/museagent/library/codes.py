"""Durations, spellings and chords as single bytes, and signs as index words. No byte is zero, which ends a line."""

from fractions import Fraction
from math import log2

from museagent.score import Clef, Meter
from museagent.theory.chords import QUALITIES, ChordName
from museagent.theory.tones import Tone

STEPS_PER_DOUBLING = 16  # fine enough to tell a septuplet from a sextuplet
_MIDDLE = 128
_TRIADS = {(4, 7): 0, (3, 7): 1, (3, 6): 2, (4, 8): 3}
_C = Tone(0)


def duration_code(quarters: Fraction) -> int:
    return _byte(round(STEPS_PER_DOUBLING * log2(max(float(quarters), 1e-6))))


def fifths_code(fifths: int) -> int:
    return _byte(fifths)


def fifths_of(code: int) -> int:
    return code - _MIDDLE


def chord_code(chord: ChordName, tonic: Tone = _C) -> int:
    """The root above `tonic` and the kind of triad; odd if there is a seventh."""
    intervals = QUALITIES[chord.quality]
    triad = _TRIADS.get(tuple(interval.semitones for interval in intervals[1:3]), 4)  # type: ignore[arg-type]
    root = (chord.root.pitch_class - tonic.pitch_class) % 12
    return 2 * (1 + 5 * root + triad) + any(interval.steps == 6 for interval in intervals)


def with_seventh(code: int) -> int:
    return code | 1


def clef_word(clef: Clef) -> str:
    return f"clef{clef.sign.lower()}{clef.line}" + ("" if not clef.octave else "up" if clef.octave > 0 else "down")


def meter_word(meter: Meter) -> str:
    return f"meter{meter.beats}over{meter.unit}"


def _byte(value: int) -> int:
    return min(max(_MIDDLE + value, 1), 255)
