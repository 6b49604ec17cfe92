"""Intervals: their names, sizes and inversions."""

import re
from dataclasses import dataclass
from typing import Self

from museagent.score import Pitch
from museagent.score.pitch import SEMITONES

NUMBER_NAMES = (
    *("unison", "second", "third", "fourth", "fifth", "sixth", "seventh", "octave"),
    *("ninth", "tenth", "eleventh", "twelfth", "thirteenth", "fourteenth", "fifteenth"),
)
_PERFECT = {-2: "doubly diminished", -1: "diminished", 0: "perfect", 1: "augmented", 2: "doubly augmented"}
_IMPERFECT = {
    -3: "doubly diminished",
    -2: "diminished",
    -1: "minor",
    0: "major",
    1: "augmented",
    2: "doubly augmented",
}
_LETTERS = {
    "dd": "doubly diminished",
    "d": "diminished",
    "m": "minor",
    "P": "perfect",
    "M": "major",
    "A": "augmented",
    "AA": "doubly augmented",
}
_USUAL_STEPS = (0, 1, 1, 2, 2, 3, 3, 4, 5, 5, 6, 6)


@dataclass(frozen=True, slots=True)
class Interval:
    """So many letters and semitones upward: a major third is `(2, 4)`. Both are negative for a fall."""

    steps: int
    semitones: int

    @classmethod
    def between(cls, first: Pitch, second: Pitch) -> Self:
        """The interval from the lower of two pitches up to the higher."""
        low, high = sorted((first, second), key=lambda pitch: (pitch.diatonic, pitch.midi))
        return cls(high.diatonic - low.diatonic, high.midi - low.midi)

    @classmethod
    def named(cls, quality: str, number: int) -> Self:
        """From a name such as `("minor", 3)`. Raises `ValueError` for a major fifth and the like."""
        for change, name in _qualities(number - 1).items():
            if name == quality and number > 0:
                return cls(number - 1, _plain_semitones(number - 1) + change)
        raise ValueError(f"there is no {quality} {number_name(number)}")

    @classmethod
    def parse(cls, name: str) -> Self:
        """Read a short name such as `m3`, `P5` or `A4`. Raises `ValueError`."""
        if not (found := re.fullmatch(r"(dd|AA|[dmPMA])(\d+)", name)):
            raise ValueError(f"{name!r} is not an interval such as m3, P5 or A4")
        return cls.named(_LETTERS[found[1]], int(found[2]))

    @classmethod
    def of_semitones(cls, semitones: int) -> Self:
        """The usual spelling of a size."""
        return cls(7 * (semitones // 12) + _USUAL_STEPS[semitones % 12], semitones)

    @classmethod
    def of_fifths(cls, fifths: int) -> Self:
        """The rising interval, less than an octave, that lies so far along the line of fifths."""
        steps = 4 * fifths % 7
        return cls(steps, (fifths + 12 * steps) // 7)

    @property
    def number(self) -> int:
        return abs(self.steps) + 1

    @property
    def quality(self) -> str:
        rising = -self if self.steps < 0 else self
        change = rising.semitones - _plain_semitones(rising.steps)
        return _qualities(rising.steps).get(change, "multiply " + ("augmented" if change > 0 else "diminished"))

    @property
    def fifths(self) -> int:
        """How far it moves a note along the line of fifths."""
        return 7 * self.semitones - 12 * self.steps

    @property
    def is_compound(self) -> bool:
        return self.steps > 7

    @property
    def simple(self) -> "Interval":
        """Reduced to an octave or less."""
        octaves = max(self.steps - 1, 0) // 7
        return Interval(self.steps - 7 * octaves, self.semitones - 12 * octaves)

    @property
    def inverted(self) -> "Interval":
        return Interval(7 - self.simple.steps, 12 - self.simple.semitones)

    @property
    def consonance(self) -> str:
        """`perfect consonance`, `imperfect consonance` or `dissonance`."""
        if self.quality == "perfect":
            return "perfect consonance"
        if self.quality in ("major", "minor") and self.simple.number in (3, 6):
            return "imperfect consonance"
        return "dissonance"

    @property
    def short(self) -> str:
        return next((letter for letter, name in _LETTERS.items() if name == self.quality), "?") + str(self.number)

    def above(self, pitch: Pitch) -> Pitch:
        return pitch.transposed(self.steps, self.semitones)

    def enharmonics(self) -> list["Interval"]:
        """The other spellings of this size, the plainest first."""
        others = [Interval(self.steps + change, self.semitones) for change in (-1, 1) if self.steps + change >= 0]
        return sorted((other for other in others if " " not in other.quality), key=lambda other: abs(other.fifths))

    def __neg__(self) -> "Interval":
        return Interval(-self.steps, -self.semitones)

    def __add__(self, other: "Interval") -> "Interval":
        return Interval(self.steps + other.steps, self.semitones + other.semitones)

    def __str__(self) -> str:
        return f"{self.quality} {number_name(self.number)}"


def number_name(number: int) -> str:
    if 1 <= number <= len(NUMBER_NAMES):
        return NUMBER_NAMES[number - 1]
    return f"{number}{ {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th') }"


def _plain_semitones(steps: int) -> int:
    return 12 * (steps // 7) + SEMITONES[steps % 7]


def _qualities(steps: int) -> dict[int, str]:
    return _PERFECT if steps % 7 in (0, 3, 4) else _IMPERFECT
