"""The units that a question, an option or an answer is cut into."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

SCOPE_KINDS = frozenset(
    {"bars", "relative", "page", "line", "hand", "staff", "part", "voice", "beat", "file", "take", "piece"}
)
SIGN_KINDS = frozenset({"dynamic", "articulation", "ornament", "tempo", "pace", "expression", "sign", "accidental"})


@dataclass(frozen=True, slots=True)
class Term:
    """A plain word (`kind` is "word", `value` its stem or concept), or something with a musical value."""

    kind: str
    value: Any
    text: str = ""


class NoteName(NamedTuple):
    step: str
    alter: int = 0
    octave: int | None = None

    def __str__(self) -> str:
        return self.step + "♯" * self.alter + "♭" * -self.alter + ("" if self.octave is None else str(self.octave))


class Tonality(NamedTuple):
    """A key, scale or chord by name."""

    root: NoteName
    quality: str
    bass: NoteName | None = None


class NoteValue(NamedTuple):
    value: Fraction
    dots: int = 0
    tuplet: bool = False
    rest: bool | None = None  # None where neither "note" nor "rest" was said


class Interval(NamedTuple):
    number: int  # 3 for a third, 10 for a tenth
    quality: str | None = None
