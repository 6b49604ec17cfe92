"""Clefs, keys and meters."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

_CLEF_PITCH = {"G": 32, "F": 24, "C": 28}
_CLEF_NAMES = {
    ("G", 2): "treble",
    ("G", 1): "French violin",
    ("F", 4): "bass",
    ("F", 3): "baritone",
    ("F", 5): "sub-bass",
    ("C", 1): "soprano",
    ("C", 2): "mezzo-soprano",
    ("C", 3): "alto",
    ("C", 4): "tenor",
    ("C", 5): "baritone",
}


@dataclass(frozen=True, slots=True)
class Clef:
    sign: Literal["G", "F", "C"]
    line: int  # from the bottom, 1 to 5
    octave: int = 0  # -1 for the tenor's G clef with an 8 below

    @property
    def middle_line(self) -> int:
        """The `Pitch.diatonic` of a note on the middle line."""
        return _CLEF_PITCH[self.sign] + 2 * (3 - self.line) + 7 * self.octave

    @property
    def name(self) -> str:
        return _CLEF_NAMES.get((self.sign, self.line), f"{self.sign} on line {self.line}")


TREBLE = Clef("G", 2)
BASS = Clef("F", 4)


@dataclass(frozen=True, slots=True)
class Key:
    """A key signature. `mode` is set only where the source states it; a page never does."""

    fifths: int = 0  # sharps, or flats if negative
    mode: str | None = None


@dataclass(frozen=True, slots=True)
class Meter:
    beats: int
    unit: int
    symbol: Literal["common", "cut"] | None = None

    @property
    def length(self) -> Fraction:
        """Quarter notes in a full bar."""
        return Fraction(4 * self.beats, self.unit)

    @property
    def is_compound(self) -> bool:
        return self.beats > 3 and self.beats % 3 == 0

    @property
    def beat(self) -> Fraction:
        """Quarter notes in a counted beat: a dotted quarter in 6/8."""
        return Fraction(12 if self.is_compound else 4, self.unit)

    def __str__(self) -> str:
        return f"{self.beats}/{self.unit}"


@dataclass(frozen=True, slots=True)
class ClefChange:
    staff: int
    onset: Fraction
    clef: Clef


@dataclass(frozen=True, slots=True)
class KeyChange:
    staff: int
    onset: Fraction
    key: Key
