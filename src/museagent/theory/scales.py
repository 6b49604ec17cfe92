"""Scales and modes, and the names of their degrees."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from museagent.theory.intervals import Interval
from museagent.theory.tones import Tone

MODES = ("Ionian", "Dorian", "Phrygian", "Lydian", "Mixolydian", "Aeolian", "Locrian")
DEGREE_NAMES = ("tonic", "supertonic", "mediant", "subdominant", "dominant", "submediant", "leading tone")
SOLFEGE = ("do", "re", "mi", "fa", "sol", "la", "ti")

_FORMULAS = {
    "major": "P1 M2 M3 P4 P5 M6 M7",
    "natural minor": "P1 M2 m3 P4 P5 m6 m7",
    "harmonic minor": "P1 M2 m3 P4 P5 m6 M7",
    "melodic minor": "P1 M2 m3 P4 P5 M6 M7",
    "Dorian": "P1 M2 m3 P4 P5 M6 m7",
    "Phrygian": "P1 m2 m3 P4 P5 m6 m7",
    "Lydian": "P1 M2 M3 A4 P5 M6 M7",
    "Mixolydian": "P1 M2 M3 P4 P5 M6 m7",
    "Locrian": "P1 m2 m3 P4 d5 m6 m7",
    "Ionian": "P1 M2 M3 P4 P5 M6 M7",
    "Aeolian": "P1 M2 m3 P4 P5 m6 m7",
    "major pentatonic": "P1 M2 M3 P5 M6",
    "minor pentatonic": "P1 m3 P4 P5 m7",
    "blues": "P1 m3 P4 d5 P5 m7",
    "whole-tone": "P1 M2 M3 A4 A5 A6",
    "octatonic": "P1 M2 m3 P4 d5 m6 M6 M7",
    "half-whole octatonic": "P1 m2 m3 M3 A4 P5 M6 m7",
    "chromatic": "P1 A1 M2 A2 M3 P4 A4 P5 A5 M6 A6 M7",
    "harmonic major": "P1 M2 M3 P4 P5 m6 M7",
    "Hungarian minor": "P1 M2 m3 A4 P5 m6 M7",
    "Phrygian dominant": "P1 m2 M3 P4 P5 m6 m7",
    "Lydian dominant": "P1 M2 M3 A4 P5 M6 m7",
    "double harmonic": "P1 m2 M3 P4 P5 m6 M7",
}
SCALES = {name: tuple(map(Interval.parse, formula.split())) for name, formula in _FORMULAS.items()}


@dataclass(frozen=True, slots=True)
class Scale:
    tonic: Tone
    kind: str  # one of SCALES

    @property
    def tones(self) -> tuple[Tone, ...]:
        """Upward from the tonic, which is not repeated."""
        return tuple(self.tonic + interval for interval in SCALES[self.kind])

    @property
    def falling(self) -> "Scale":
        """The form used on the way down."""
        return Scale(self.tonic, "natural minor") if self.kind == "melodic minor" else self

    def run(self, *, descending: bool = False) -> tuple[Tone, ...]:
        """One octave, from tonic to tonic."""
        return (self.tonic, *self.falling.tones[::-1]) if descending else (*self.tones, self.tonic)

    def __str__(self) -> str:
        return f"{self.tonic} {self.kind}"


def step_pattern(kind: str) -> tuple[int, ...]:
    """Semitones from each degree to the next, up to the octave."""
    return tuple(b - a for a, b in pairwise([*(interval.semitones for interval in SCALES[kind]), 12]))


def scales_of(tones: Sequence[Tone]) -> list[Scale]:
    """The scales that start on the first of these notes and consist of exactly them, however spelled."""
    wanted = {tone.pitch_class for tone in tones}
    candidates = (Scale(tones[0], kind) for kind in SCALES)
    return [scale for scale in candidates if {tone.pitch_class for tone in scale.tones} == wanted]


def degree_name(tonic: Tone, tone: Tone) -> str:
    """The technical name of a note's degree; a seventh that is a whole step below the tonic is the subtonic."""
    interval = tonic.up_to(tone)
    return "subtonic" if interval.short == "m7" else DEGREE_NAMES[interval.steps]
