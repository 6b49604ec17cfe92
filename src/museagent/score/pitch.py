"""Spelled pitches."""

import re
from dataclasses import dataclass
from typing import Self

STEPS = "CDEFGAB"
SEMITONES = (0, 2, 4, 5, 7, 9, 11)
ORDER_OF_SHARPS = "FCGDAEB"

_NAME = re.compile(r"([A-Ga-g])([#♯x𝄪]*|[b♭𝄫]*|♮)(-?\d)")
_ALTERS = {"#": 1, "♯": 1, "x": 2, "𝄪": 2, "b": -1, "♭": -1, "𝄫": -2, "♮": 0}


@dataclass(frozen=True, slots=True)
class Pitch:
    """A letter, an octave (middle C is C4) and a number of semitones up or down."""

    step: str
    octave: int
    alter: int = 0

    @classmethod
    def parse(cls, name: str) -> Self:
        """Read a name such as `C4`, `F#3` or `E♭5`. Raises `ValueError`."""
        if not (found := _NAME.fullmatch(name.strip())):
            raise ValueError(f"{name!r} is not a pitch such as C4, F#3 or Eb5")
        return cls(found[1].upper(), int(found[3]), sum(_ALTERS[sign] for sign in found[2]))

    @classmethod
    def from_diatonic(cls, diatonic: int, alter: int = 0) -> Self:
        return cls(STEPS[diatonic % 7], diatonic // 7, alter)

    @property
    def diatonic(self) -> int:
        """Lines and spaces above C0."""
        return 7 * self.octave + STEPS.index(self.step)

    @property
    def midi(self) -> int:
        return 12 * (self.octave + 1) + SEMITONES[STEPS.index(self.step)] + self.alter

    @property
    def name(self) -> str:
        """The name without its octave: `F♯`."""
        return self.step + "♯" * self.alter + "♭" * -self.alter

    def transposed(self, steps: int, semitones: int) -> "Pitch":
        """Moved by an interval: a major third up is `(2, 4)`."""
        natural = Pitch.from_diatonic(self.diatonic + steps)
        return Pitch(natural.step, natural.octave, self.midi + semitones - natural.midi)

    def __str__(self) -> str:
        return f"{self.name}{self.octave}"


def key_alter(fifths: int, step: str) -> int:
    """What a key signature does to a letter: 1 for F in G major."""
    return (fifths - ORDER_OF_SHARPS.index(step) + 6) // 7
