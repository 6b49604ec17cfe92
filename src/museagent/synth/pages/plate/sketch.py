"""Music as the engraver needs it: staff positions and written values, with no pitches. Freely changed in place."""

from dataclasses import dataclass, field
from statistics import fmean

CLEF_GLYPHS = {
    "clef_G": "gClef",
    "clef_F": "fClef",
    "clef_C": "cClef",
    "clef_G8vb": "gClef8vb",
    "clef_G8va": "gClef8va",
    "clef_F8vb": "fClef8vb",
}
SketchClef = tuple[str, int]  # its kind, and the position of its line


@dataclass(eq=False, slots=True)
class Head:
    position: int
    staff: int  # from 0
    accidental: int | None = None
    tie: bool = False
    # Set by the layout, all relative to the column:
    dx: float = 0.0
    accidental_dx: float = 0.0
    shares: "Head | None" = None  # the head of another voice that stands for this one too


@dataclass(eq=False, slots=True)
class Event:
    """A chord, or with no heads a rest."""

    onset: float
    staff: int
    voice: int
    value: float
    heads: list[Head] = field(default_factory=list)
    dots: int = 0
    tuplet: tuple[int, int] = (1, 1)
    tuplet_start: bool = False
    stretch: float = 1.0  # it takes this much longer than its value says
    size: str = "normal"
    grace_order: int = 0  # negative for a grace note: -1 is the last before the main note
    up: bool = True
    beam: str | None = None
    fills_bar: bool = False
    hidden: bool = False
    rest_position: int = 0
    marks: list[str] = field(default_factory=list)
    arpeggio: bool = False
    tremolo: int = 0
    slur_to: "Event | None" = None
    lyric: str = ""
    # Set by the layout:
    x: float = 0.0  # the left edge of its heads
    dot_dx: float = 0.0
    stem_tip: float = 0.0

    @property
    def length(self) -> float:
        written = self.value * (2 - 0.5**self.dots) * self.tuplet[1] / self.tuplet[0]
        return 0 if self.grace_order else written * self.stretch

    @property
    def mean_position(self) -> float:
        return fmean(head.position for head in self.heads) if self.heads else 0


@dataclass(eq=False, slots=True)
class Measure:
    length: float
    events: list[Event]
    clefs: dict[tuple[int, float], SketchClef] = field(default_factory=dict)  # by staff and onset
    fifths: int | None = None  # where the key changes
    meter: tuple[str, ...] = ()  # where it changes: two numbers, or "common" or "cut"
    barline: str = "single"
    multi_rest: int = 0
    repeats_last: bool = False


@dataclass(slots=True)
class Sketch:
    parts: list[int]  # the number of staves in each
    measures: list[Measure]


def voices_of(events: list[Event]) -> list[list[Event]]:
    voices: dict[int, list[Event]] = {}
    for event in sorted(events, key=lambda event: (event.onset, event.grace_order)):
        voices.setdefault(event.voice, []).append(event)
    return list(voices.values())


def beams_of(events: list[Event]) -> list[list[Event]]:
    """The groups of two or more chords under one beam, grace notes apart from the others."""
    groups: list[list[Event]] = []
    for voice in voices_of(events):
        open_groups: dict[bool, list[Event]] = {}
        for event in voice:
            if not event.beam or not event.heads or event.value > 0.5 or event.hidden:
                continue
            grace = bool(event.grace_order)
            if event.beam == "begin" or grace not in open_groups:
                groups.append([])
                open_groups[grace] = groups[-1]
            open_groups[grace].append(event)
            if event.beam == "end":
                del open_groups[grace]
    return [group for group in groups if len(group) > 1]


def beam_together(events: list[Event]) -> None:
    for index, event in enumerate(events if len(events) > 1 else []):
        event.beam = "begin" if index == 0 else "end" if index == len(events) - 1 else "continue"


def point_stems(events: list[Event]) -> None:
    """By the book: away from the middle line, or up and down where a staff has several voices."""
    shown = [event for event in events if not event.hidden]
    groups = beams_of(shown)
    beamed = {event for group in groups for event in group}
    for group in groups + [[event] for event in shown if event not in beamed]:
        first, end = group[0], group[-1].onset + group[-1].length
        others = {
            other.voice
            for other in shown
            if other.staff == first.staff
            and other.voice != first.voice
            and other.onset < end - 1e-6
            and other.onset + other.length > first.onset + 1e-6
        }
        staves = {event.staff for event in group}
        for event in group:
            if len(staves) > 1:
                event.up = event.staff == max(staves)
            elif others:
                event.up = first.voice < min(others)
            else:
                event.up = bool(first.grace_order) or fmean(e.mean_position for e in group) < 0
