"""Notes, and the chords and rests that hold them. Time is in quarter notes."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from museagent.score.pitch import Pitch


@dataclass(frozen=True, slots=True)
class Place:
    """Where something was read: a box in fractions of the page's width and height, from its top left."""

    page: int  # from 1, within its file
    box: tuple[float, float, float, float]  # left, top, right, bottom
    confidence: float = 1.0
    file: int = 0  # which of the files that were read as one score


@dataclass(frozen=True, slots=True)
class Note:
    """One notehead. Under an 8va the pitch is the one played; in a transposing part, the one written."""

    id: str
    pitch: Pitch
    staff: int  # where it is drawn, which differs from its chord's staff in a chord across staves
    tie: bool = False  # held into the next note
    tied: bool = False  # held from the last note, so not struck
    accidental: bool = False  # its accidental is printed
    fingering: str | None = None
    place: Place | None = None


@dataclass(frozen=True, slots=True)
class Tuplet:
    """`actual` notes in the time of `normal`; nested tuplets are multiplied out."""

    actual: int
    normal: int
    start: bool = False
    stop: bool = False


@dataclass(frozen=True, slots=True)
class Lyric:
    text: str
    verse: int = 1
    syllabic: Literal["single", "begin", "middle", "end"] = "single"


@dataclass(frozen=True, slots=True)
class Chord:
    """What one voice does at one moment: one note, several on a stem, or none for a rest."""

    id: str
    onset: Fraction  # from the start of the bar
    duration: Fraction  # as counted: 0 for a grace note, 1/3 for a triplet eighth
    staff: int  # from 1 at the top of the score, across all parts
    voice: int = 1  # unique within the part; a voice may cross staves
    notes: tuple[Note, ...] = ()
    value: Fraction | None = None  # as written, without dots: 1/2 for an eighth; None for a whole-bar rest
    dots: int = 0
    tuplet: Tuplet | None = None
    grace: Literal["acciaccatura", "appoggiatura"] | None = None
    cue: bool = False
    hidden: bool = False  # takes time but is not printed
    stem: Literal["up", "down"] | None = None
    beam: Literal["begin", "continue", "end"] | None = None  # the main beam; the others follow from the values
    articulations: tuple[str, ...] = ()  # MusicXML's names: staccato, accent, strong-accent, tenuto, ...
    ornaments: tuple[str, ...] = ()  # MusicXML's names: trill-mark, turn, mordent, inverted-mordent, ...
    fermata: bool = False
    arpeggio: bool = False
    tremolo: int = 0  # strokes
    tremolo_pair: Literal["start", "stop"] | None = None  # for a tremolo between two chords
    lyrics: tuple[Lyric, ...] = ()

    @property
    def is_rest(self) -> bool:
        return not self.notes

    @property
    def ids(self) -> tuple[str, ...]:
        """Its own, and those of its notes."""
        return self.id, *(note.id for note in self.notes)

    @property
    def end(self) -> Fraction:
        return self.onset + self.duration


def dotted(value: Fraction, dots: int) -> Fraction:
    """The length of a written value with its dots."""
    return value * (2 - Fraction(1, 2**dots))
