"""What a theory question can name."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from museagent.theory.tones import Tone


@dataclass(frozen=True, slots=True)
class Mention:
    kind: str
    value: Any
    start: int = 0
    end: int = 0


class Note(NamedTuple):
    tone: Tone
    octave: int | None = None

    def __str__(self) -> str:
        return f"{self.tone}{'' if self.octave is None else self.octave}"


class Named(NamedTuple):
    """A key, scale or chord: "C major" may be any of them."""

    tone: Tone
    kind: str
    bass: Tone | None = None


class Value(NamedTuple):
    length: Fraction
    times: Fraction = Fraction(1)
    rest: bool = False
