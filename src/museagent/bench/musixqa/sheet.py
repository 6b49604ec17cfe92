"""What is on one page. Time is in sixteenth notes, and each staff has a single line of notes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from museagent.score import Meter, Pitch
from museagent.score.pitch import STEPS, key_alter

ClefName = Literal["treble", "bass"]
Quality = Literal["major", "minor", "diminished"]

# Sixteenths: the written value as a part of a whole note, and its dots.
VALUES = {
    1: (16, 0),
    2: (8, 0),
    3: (8, 1),
    4: (4, 0),
    6: (4, 1),
    7: (4, 2),
    8: (2, 0),
    12: (2, 1),
    14: (2, 2),
    16: (1, 0),
}
_QUALITIES: dict[tuple[int, int], Quality] = {(4, 7): "major", (3, 7): "minor", (3, 6): "diminished"}


@dataclass(frozen=True, slots=True)
class Event:
    """A note, or a rest if it has no pitch. Its length is one of `VALUES`."""

    onset: int
    length: int
    pitch: Pitch | None
    tie: bool = False  # held into the next note


@dataclass(frozen=True, slots=True)
class Triad:
    tones: tuple[str, str, str]  # root, third and fifth, such as Bb
    quality: Quality

    @property
    def name(self) -> str:
        return f"{self.tones[0]} {self.quality}"

    @property
    def symbol(self) -> str:
        return self.tones[0] + {"major": "", "minor": "m", "diminished": "dim"}[self.quality]


@dataclass(frozen=True, slots=True)
class SheetBar:
    staves: tuple[tuple[Event, ...], ...]  # from the top
    chord: Triad | None = None

    @property
    def tones(self) -> frozenset[str]:
        return frozenset(tone_name(event.pitch) for staff in self.staves for event in staff if event.pitch)


@dataclass(frozen=True, slots=True)
class Sheet:
    title: str
    composer: str
    tempo_bpm: int
    meter: Meter
    fifths: int
    minor: bool | None  # None where the source does not say
    clefs: tuple[ClefName, ...]
    bars: tuple[SheetBar, ...]
    repeat: tuple[int, int] | None = None  # the first and last bar that are repeated, from 1
    beamed: bool = True
    chord_names: bool = False
    bar_numbers: bool = False
    spacing: int = 1  # 0 to 3, from tight to wide
    large: bool = False


def tone_name(pitch: Pitch) -> str:
    return pitch.step + "#" * pitch.alter + "b" * -pitch.alter


def in_key(diatonic: int, fifths: int) -> Pitch:
    return Pitch.from_diatonic(diatonic, key_alter(fifths, STEPS[diatonic % 7]))


def triads(fifths: int, *, minor: bool) -> list[Triad]:
    """The seven triads that need no accidental, from the tonic up."""
    tonic = (4 * fifths + 5 * minor) % 7
    found = []
    for degree in range(tonic, tonic + 7):
        root, third, fifth = (in_key(degree + above, fifths) for above in (0, 2, 4))
        quality = _QUALITIES[third.midi - root.midi, fifth.midi - root.midi]
        found.append(Triad((tone_name(root), tone_name(third), tone_name(fifth)), quality))
    return found


def written(start: int, stop: int, pitch: Pitch | None, *, beat: int | None, held: bool = False) -> list[Event]:
    """One sound as notes: split at each `beat` if that is given, dotted where that is enough, and else tied."""
    cuts = [start, *(at for at in range(start + 1, stop) if beat and at % beat == 0), stop]
    events = []
    for onset, end in pairwise(cuts):
        while onset < end:
            length = max(length for length in VALUES if length <= end - onset and (pitch or not VALUES[length][1]))
            events.append(Event(onset, length, pitch, tie=pitch is not None and (held or onset + length < stop)))
            onset += length
    return events


def beam_groups(events: Sequence[Event], sheet: Sheet) -> Iterator[list[Event]]:
    """The events in order, with those that share a beam in one list."""
    beat = int(4 * sheet.meter.beat)
    group: list[Event] = []
    for event in events:
        joins = sheet.beamed and group and all(each.pitch and each.length < 4 for each in (group[-1], event))
        if group and not (joins and group[-1].onset // beat == event.onset // beat):
            yield group
            group = []
        group.append(event)
    if group:
        yield group


def printed_accidentals(events: Sequence[Event], fifths: int, *, tied_in: bool) -> set[int]:
    """The onsets of the notes in one bar of one staff that need an accidental."""
    in_force: dict[int, int] = {}
    onsets = set()
    for event in events:
        if (pitch := event.pitch) and not tied_in:
            if pitch.alter != in_force.get(pitch.diatonic, key_alter(fifths, pitch.step)):
                onsets.add(event.onset)
            in_force[pitch.diatonic] = pitch.alter
        tied_in = event.tie
    return onsets


def tied_into(sheet: Sheet, index: int, staff: int) -> bool:
    return index > 0 and sheet.bars[index - 1].staves[staff][-1].tie
