"""A score: parts, and bars that run through all of them."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from museagent.score.marks import Mark, Span
from museagent.score.notes import Chord, Place
from museagent.score.signs import ClefChange, KeyChange, Meter


@dataclass(frozen=True, slots=True)
class Part:
    staves: tuple[int, ...]  # numbered from 1 at the top of the score
    name: str = ""
    transposition: tuple[int, int] = (0, 0)  # steps and semitones from written to sounding: (-1, -2) in B flat


@dataclass(frozen=True, slots=True)
class Bar:
    """One bar of every staff. Chords of one voice are in order, a grace note before its main note."""

    number: int  # the musician's: a pickup is 0, and both halves of a bar split by a repeat sign share one
    length: Fraction  # quarter notes really in it, so less than the meter's in a pickup
    meter: Meter | None  # the one in force
    chords: tuple[Chord, ...] = ()
    clefs: tuple[ClefChange, ...] = ()  # changes only; the first bar has one for each staff
    keys: tuple[KeyChange, ...] = ()  # likewise
    marks: tuple[Mark, ...] = ()
    repeat_start: bool = False
    repeat_times: int = 0  # at a closing repeat sign, how often the section is played in all
    endings: tuple[int, ...] = ()  # the passes that play it, on every bar under a volta bracket
    barline: Literal["single", "double", "final"] = "single"
    multi_rest: int = 0  # on the first of so many bars printed as one rest
    starts: Literal["line", "page"] | None = None
    place: Place | None = None
    doubts: tuple[str, ...] = ()  # why the reading may be wrong, in words for the user

    @property
    def doubtful(self) -> bool:
        return bool(self.doubts)


@dataclass(frozen=True, slots=True)
class Score:
    parts: tuple[Part, ...]
    bars: tuple[Bar, ...]
    spans: tuple[Span, ...] = ()
    title: str = ""
    composer: str = ""
    credits: tuple[str, ...] = ()  # the heading's other lines: subtitle, opus, poet, dedication
    warnings: tuple[str, ...] = ()  # what the source had that is not here

    @property
    def staves(self) -> tuple[int, ...]:
        return tuple(staff for part in self.parts for staff in part.staves)

    def part_of(self, staff: int) -> Part:
        return next(part for part in self.parts if staff in part.staves)
