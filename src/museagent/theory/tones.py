"""Note names without an octave."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from museagent.score import Pitch
from museagent.score.pitch import ORDER_OF_SHARPS
from museagent.theory.intervals import Interval

CONCERT_A_HZ = 440.0
BLACK_KEYS = frozenset({1, 3, 6, 8, 10})  # as pitch classes


@dataclass(frozen=True, slots=True, order=True)
class Tone:
    """A spelled pitch class, as its place on the line of fifths: F is -1, C is 0, G is 1 and F♯ is 6."""

    fifths: int

    @classmethod
    def spelled(cls, step: str, alter: int = 0) -> Self:
        return cls(ORDER_OF_SHARPS.index(step) - 1 + 7 * alter)

    @classmethod
    def of(cls, pitch: Pitch) -> Self:
        return cls.spelled(pitch.step, pitch.alter)

    @classmethod
    def parse(cls, name: str) -> Self:
        """Read a name such as `C`, `F#` or `E♭`. Raises `ValueError`."""
        return cls.of(Pitch.parse(name.strip() + "4"))

    @property
    def step(self) -> str:
        return ORDER_OF_SHARPS[(self.fifths + 1) % 7]

    @property
    def alter(self) -> int:
        return (self.fifths + 1) // 7

    @property
    def pitch_class(self) -> int:
        return 7 * self.fifths % 12

    def at(self, octave: int = 4) -> Pitch:
        return Pitch(self.step, octave, self.alter)

    def up_to(self, other: "Tone") -> Interval:
        """The interval up to the nearest `other`."""
        return Interval.of_fifths(other.fifths - self.fifths)

    def enharmonics(self) -> list["Tone"]:
        """The other names of the same piano key, up to double sharps and flats, the plainest first."""
        others = (Tone(self.fifths + change) for change in (-24, -12, 12, 24))
        return sorted((tone for tone in others if abs(tone.alter) <= 2), key=lambda tone: abs(tone.fifths - 2))

    def __add__(self, interval: Interval) -> "Tone":
        return Tone(self.fifths + interval.fifths)

    def __sub__(self, interval: Interval) -> "Tone":
        return Tone(self.fifths - interval.fifths)

    def __str__(self) -> str:
        return self.at().name


def spell(tones: Iterable[Tone | Pitch]) -> str:
    return ", ".join(map(str, tones))


def frequency_hz(pitch: Pitch) -> float:
    """In equal temperament."""
    return CONCERT_A_HZ * 2 ** ((pitch.midi - 69) / 12)
