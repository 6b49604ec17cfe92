"""An engraved page as shapes and labels, before any font or ink is chosen.

Lengths are in staff spaces, with y growing down the page.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

Points = Sequence[tuple[float, float]]
TextStyle = Literal["roman", "italic", "bold", "title", "hand", "dynamic", "finger", "tuplet"]


@dataclass(slots=True)
class Glyph:
    """A music glyph by its SMuFL name (one of `typecase.GLYPHS`), placed by its SMuFL origin."""

    name: str
    x: float
    y: float
    size: float = 1.0
    centred: bool = False  # place the centre of its box instead
    width: float | None = None  # stretch it to this, so that a head of any font meets its stem
    upright: bool = False  # turned a quarter, as in an arpeggio


@dataclass(slots=True)
class Stroke:
    points: Points
    width: float
    role: Literal["staff", "ledger", "stem", "barline", "pencil", "other"] = "other"


@dataclass(slots=True)
class Fill:
    points: Points


@dataclass(slots=True)
class Text:
    text: str
    x: float
    y: float  # the baseline, or with the anchor "centre" the middle of the ink
    size: float  # the height of a capital
    style: TextStyle = "roman"
    anchor: Literal["left", "middle", "right", "centre"] = "left"
    region: str | None = "words"  # the mask that its box joins


@dataclass(slots=True)
class Region:
    """A polygon of one of `vocabulary.REGIONS`. A line's is a band one space thick."""

    name: str
    points: Points


@dataclass(slots=True)
class Voicing:
    """How a head or rest belongs to a voice. Ids are positive and unique on the page; 0 is none."""

    chord: int
    previous: int = 0  # the chord or rest before it in its voice and bar, grace notes apart
    beam: int = 0


@dataclass(slots=True)
class Symbol:
    """A label. `attributes` holds values from `vocabulary.ATTRIBUTES`; one left out has its first value."""

    kind: str
    x: float
    y: float
    attributes: dict[str, object] = field(default_factory=dict)
    moment: int = 0  # shared by the heads and rests of a system that start together; 0 for grace notes
    voicings: dict[str, Voicing] = field(default_factory=dict)  # under "up" and "down"


Shape = Glyph | Stroke | Fill | Text


@dataclass(slots=True)
class Drawing:
    width: float
    height: float
    shapes: list[Shape] = field(default_factory=list)
    symbols: list[Symbol] = field(default_factory=list)
    regions: list[Region] = field(default_factory=list)
    by_hand: bool = False

    def add_band(self, name: str, left: float, right: float, y: float, thickness: float = 1.0) -> None:
        top, bottom = y - thickness / 2, y + thickness / 2
        self.regions.append(Region(name, [(left, top), (right, top), (right, bottom), (left, bottom)]))

    def add_staff(self, left: float, right: float, y: float, line_width: float, size: float = 1.0) -> None:
        """Five lines around the middle line `y`, with their masks."""
        for line in range(-2, 3):
            self.shapes.append(Stroke([(left, y + line * size), (right, y + line * size)], line_width, "staff"))
        self.add_band("staff", left, right, y, 4 * size)
        self.add_band("middle_line", left, right, y)
