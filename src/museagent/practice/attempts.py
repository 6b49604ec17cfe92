"""An alignment cut into attempts at bars, which is what every check looks at."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

from museagent.formats.midi.read import PLAYED_FREELY
from museagent.practice.alignment import Alignment
from museagent.practice.directions import free_bars
from museagent.practice.matching import Slot
from museagent.practice.results import Assignment, Finding, Kind
from museagent.score import Bar, Key, Moment, Pitch, PlayedNote, Score
from museagent.score.lookup import Hand, key_at
from museagent.score.pitch import SEMITONES, STEPS, key_alter


@dataclass(slots=True)
class Attempt:
    """One pass through one bar. Positions are quarter notes along its run."""

    bar: Bar
    bar_index: int
    number: int  # from 1
    run: int
    position: float
    length: float
    hand: Hand | None  # the one that played alone
    assigned: bool
    free: bool  # the score lets the tempo change here
    pickup: float  # quarter notes of a full bar that lie before this one's start
    slots: list[Slot] = field(default_factory=list)

    @property
    def beat_length(self) -> float:
        return float(self.bar.meter.beat) if self.bar.meter else 1.0

    def beat_at(self, position: float) -> float:
        inside = min(max(position - self.position, 0.0), self.length)
        return round(1 + (self.pickup + inside) / self.beat_length, 2)

    def finding(
        self, kind: Kind, position: float, time: float, text: str, slots: Iterable[Slot] = (), **more: Any
    ) -> Finding:
        """A finding in this attempt, about some written notes. `more` holds other fields of `Finding`."""
        written = [slot.written for slot in slots]
        hands = {note.hand for note in written}
        ids = tuple(note.note.id for note in written)
        place = (self.bar.number, self.bar_index, self.number, self.beat_at(position), round(float(time), 3))
        found = Finding("", kind, *place, text, hands.pop() if len(hands) == 1 else None, ids)
        return replace(found, **more)


class Playing:
    """A take laid over its score."""

    def __init__(self, alignment: Alignment, assignment: Assignment) -> None:
        self.alignment = alignment
        self.assignment = assignment
        self.score: Score = alignment.chart.score
        self.notes: tuple[PlayedNote, ...] = alignment.notes
        self.has_rhythm = PLAYED_FREELY not in self.score.warnings  # a MIDI file that keeps to no beat has none
        self.runs: list[list[Attempt]] = []
        counts: Counter[int] = Counter()
        free = free_bars(self.score)
        wanted = None if assignment.bars is None else set(assignment.bars)
        for number, run in enumerate(alignment.runs):
            self.runs.append([])
            for index, start, hand in zip(run.bars, run.starts, run.hands, strict=True):
                counts[index] += 1
                bar = self.score.bars[index]
                assigned = wanted is None or bar.number in wanted
                length, pickup = float(bar.length), float(pickup_before(self.score, index))
                self.runs[-1].append(
                    Attempt(bar, index, counts[index], number, start, length, hand, assigned, index in free, pickup)
                )
        for slot in alignment.slots:
            self.attempt_of(slot).slots.append(slot)

    @property
    def attempts(self) -> list[Attempt]:
        return [attempt for run in self.runs for attempt in run]

    def attempt_of(self, slot: Slot) -> Attempt:
        return self.runs[slot.run][slot.visit]

    def attempt_at(self, run: int, position: float) -> Attempt:
        return self.runs[run][max(bisect_right(self.alignment.runs[run].starts, position + 1e-6) - 1, 0)]

    def note_of(self, slot: Slot) -> PlayedNote:
        assert slot.played is not None
        return self.notes[slot.played]

    def is_assigned(self, slot: Slot) -> bool:
        hand = self.assignment.hand
        return self.attempt_of(slot).assigned and (hand in (None, "both") or slot.written.hand in (hand, None))

    def key_of(self, slot: Slot) -> Key:
        return key_at(self.score, slot.written.note.staff, Moment(slot.written.bar_index, slot.written.chord.onset))


def pickup_before(score: Score, index: int) -> Fraction:
    """How far into a full bar this one starts: not 0 for a pickup, or the second half of a split bar."""
    bar = score.bars[index]
    if index and score.bars[index - 1].number == bar.number and not bar.endings:
        return score.bars[index - 1].length
    if index == 0 and bar.meter and len(score.bars) > 1:
        return max(bar.meter.length - bar.length, Fraction(0))
    return Fraction(0)


def spell(midi: int, key: Key, near: Pitch | None = None) -> Pitch:
    """A name for a played key: from the scale, else on the letter of the note that was meant, else as the key leans."""
    names = [
        Pitch(step, (midi - alter - semitones) // 12 - 1, alter)
        for step, semitones in zip(STEPS, SEMITONES, strict=True)
        for alter in (-2, -1, 0, 1, 2)
        if (midi - alter - semitones) % 12 == 0
    ]

    def oddness(name: Pitch) -> tuple[bool, ...]:
        same = near is not None and (name.step, name.alter) == (near.step, near.alter)
        plain = abs(name.alter) < 2 and name.name not in ("E♯", "B♯", "F♭", "C♭")
        letter = near is not None and name.diatonic == near.diatonic and plain and abs(midi - near.midi) == 1
        in_scale = name.alter == key_alter(key.fifths, name.step)
        return (
            not same,
            not (letter and not name.alter),
            not in_scale,
            not plain,
            not letter,
            name.alter != 0,
            (name.alter > 0) != (key.fifths >= 0),
        )

    return min(names, key=oddness)
