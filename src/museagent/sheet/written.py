"""What a page says, before it is understood: all that is kept of a page while the rest are read.

Staves count from 0 within their system. An `x` is in staff spaces, evened out between the staves of a bar.
A cost is the negative logarithm of a probability.
"""

from dataclasses import dataclass, field
from fractions import Fraction

from museagent.score import Clef, Meter, Place

ACROSS_LINES = 0  # the number of a curve that runs off the end of one line, or in at the start of the next


@dataclass(eq=False, slots=True)
class WrittenHead:
    staff: int
    position: int
    accidental: int | None
    tie: float  # the probability that a tie leaves it
    tied: float
    place: Place
    fingering: str | None = None
    arc: float = 0.0  # how clearly a curve joins it to the last head on its line or space


@dataclass(eq=False, slots=True)
class Event:
    """A chord on one stem, or with no heads a rest."""

    x: float
    y: float
    staff: int
    heads: list[WrittenHead]
    stem: str | None
    values: list[tuple[Fraction, int, float]]  # value, dots and cost; the likeliest first
    tuplets: dict[tuple[int, int], float]  # costs by ratio
    size: str
    absent_cost: float  # of its not being there
    grace_cost: float
    counted_cost: float  # of its being there and taking time
    beam: str | None
    arpeggio: bool = False
    tremolo: int = 0
    curves_from: list[int] = field(default_factory=list)  # the numbers of those that start on it, within its page
    curves_to: list[int] = field(default_factory=list)
    marks: list[str] = field(default_factory=list)
    lyrics: list[tuple[int, str, bool]] = field(default_factory=list)  # verse, syllable, and whether a hyphen follows
    # Probabilities, by the index of an earlier event of the bar:
    together: dict[int, float] = field(default_factory=dict)
    follows: dict[int, float] = field(default_factory=dict)
    beamed: dict[int, float] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Direction:
    """A sign or words (`kind` is a `MarkKind`, "pedal" or "pedal_up")."""

    kind: str
    x: float
    staff: int
    text: str = ""
    above: bool = True


@dataclass(frozen=True, slots=True)
class Stretch:
    """A line along the staff (`kind` is a `SpanKind`)."""

    kind: str
    left: float
    right: float
    staff: int
    number: int = 0  # of octaves; 0 where the line has no sign of its own


@dataclass(eq=False, slots=True)
class WrittenClef:
    staff: int
    x: float
    clef: Clef
    confidence: float = 1.0


@dataclass(eq=False, slots=True)
class WrittenBar:
    left: float
    right: float
    place: Place
    events: list[Event] = field(default_factory=list)  # from left to right
    clefs: list[WrittenClef] = field(default_factory=list)
    keys: dict[int, int] = field(default_factory=dict)  # the signature at its start, by staff
    meter: Meter | None = None
    other_meters: dict[Meter, float] = field(default_factory=dict)  # that its signature could be, and their costs
    opens: str = ""  # the kinds of its barlines
    closes: str = ""
    clarity: float = 1.0  # the probability that its faint heads and its stems were rightly taken or left
    ending: tuple[int, ...] = ()  # the numbers of one that starts here
    in_bracket: bool = False  # under a line that could be an ending's
    multi_rest: int = 0
    repeats_last: set[int] = field(default_factory=set)  # staves with a bar-repeat sign
    directions: list[Direction] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Caption:
    """A line of text that belongs to no bar."""

    text: str
    centre: float  # as a share of the width of the music
    height: float
    bottom: float = 0.0


@dataclass(eq=False, slots=True)
class WrittenSystem:
    parts: tuple[int, ...]
    sizes: tuple[float, ...]  # of its staves
    left: float
    right: float
    bars: list[WrittenBar]
    stretches: list[Stretch] = field(default_factory=list)
    heading: list[Caption] = field(default_factory=list)
    names: dict[int, str] = field(default_factory=dict)  # beside its staves
    number: int | None = None  # printed over its first bar
    next_meter: Meter | None = None  # announced at its end
    announces_key: bool = False
    indented: bool = False
    starts_page: bool = False
