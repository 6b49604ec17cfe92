"""What is written around the notes."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

MarkKind = Literal["dynamic", "words", "tempo", "chord", "rehearsal", "segno", "coda", "jump"]
SpanKind = Literal["slur", "crescendo", "diminuendo", "octave", "pedal", "trill"]


@dataclass(frozen=True, slots=True)
class Metronome:
    beat: Fraction  # in quarter notes
    per_minute: float
    printed: bool = True  # False for a speed that a file only gives for playback

    @property
    def quarters_per_minute(self) -> float:
        return float(self.beat) * self.per_minute


@dataclass(frozen=True, slots=True)
class Mark:
    """A sign or words at one moment of a bar.

    `text` is as printed: `sf`, `dolce`, `Allegro`, `F#m7/A`. A jump's text is one of `JUMPS`.
    """

    kind: MarkKind
    onset: Fraction
    staff: int
    text: str = ""
    above: bool = True
    metronome: Metronome | None = None  # for a tempo


JUMPS = ("D.C.", "D.C. al Fine", "D.C. al Coda", "D.S.", "D.S. al Fine", "D.S. al Coda", "To Coda", "Fine")


@dataclass(frozen=True, slots=True, order=True)
class Moment:
    bar_index: int  # position in `Score.bars`, from 0
    onset: Fraction


@dataclass(frozen=True, slots=True)
class Span:
    """A mark that lasts. A slur runs from one chord's onset to another's; the others end where their effect ends."""

    kind: SpanKind
    staff: int
    start: Moment
    end: Moment
    chords: tuple[str, str] | None = None  # the ids of a slur's first and last chord
    octaves: int = 0  # for an octave line: 1 for 8va, -1 for 8vb, 2 for 15ma
