"""A score under construction, which every reader fills in."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Literal, TypeVar
from unicodedata import normalize

from museagent.formats.limits import MAX_BAR_QUARTERS, MAX_BARS, MAX_COPIES, MAX_STAVES, at_most, check_notes
from museagent.formats.problems import FormatError
from museagent.score import (
    BASS,
    TREBLE,
    Bar,
    Chord,
    Clef,
    ClefChange,
    Key,
    KeyChange,
    Mark,
    Meter,
    Moment,
    Part,
    Score,
    Span,
)
from museagent.score.marks import SpanKind
from museagent.score.numbering import number_bars

ZERO = Fraction(0)
_FINEST_DIVISION = 10**30  # of a quarter note; exact arithmetic slows with each digit

Sign = TypeVar("Sign", Clef, Key)

PERCUSSION = "percussion notes are left out"
TABLATURE = "tablature is shown as ordinary notes"
MICROTONES = "microtones are rounded to semitones"
ODD_KEY = "a non-traditional key signature is shown as accidentals"
POLYMETER = "the staves have different meters; the top one is used"


@dataclass(slots=True)
class BarDraft:
    chords: list[Chord] = field(default_factory=list)
    clefs: list[ClefChange] = field(default_factory=list)
    keys: list[KeyChange] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    length: Fraction = ZERO  # 0 for the meter's
    meter: Meter | None = None  # set where it changes
    unmetered: bool = False  # the meter ends here
    number: int | None = None  # as the file has it
    repeat_start: bool = False
    repeat_times: int = 0
    endings: tuple[int, ...] = ()
    barline: Literal["single", "double", "final"] = "single"
    multi_rest: int = 0
    starts: Literal["line", "page"] | None = None


class Draft:
    def __init__(self) -> None:
        self.parts: list[Part] = []
        self.bars: list[BarDraft] = []
        self.spans: list[Span] = []
        self.title = ""
        self.composer = ""
        self.credits: list[str] = []
        self.trust_numbers = False  # keep the file's bar numbers even if they only count positions
        self.taken_ids: set[str] = set()  # the file's own, which generated ones avoid
        self._given_ids: set[str] = set()
        self._counts: dict[str, int] = {}
        self._copies = 0
        self._warnings: dict[str, None] = {}
        self._open: dict[Hashable, Span] = {}
        self._early_ends: dict[Hashable, tuple[Moment, str]] = {}

    def bar(self, index: int) -> BarDraft:
        at_most(MAX_BARS, index + 1, "bars")
        while index >= len(self.bars):
            self.bars.append(BarDraft())
        return self.bars[index]

    def add_part(self, staff_count: int, name: str = "") -> Part:
        first = self.parts[-1].staves[-1] + 1 if self.parts else 1
        at_most(MAX_STAVES, first + staff_count - 1, "staves")
        self.parts.append(Part(tuple(range(first, first + staff_count)), normalize("NFC", " ".join(name.split()))))
        return self.parts[-1]

    def new_id(self, prefix: str, own: str | None = None) -> str:
        """The file's own id if it is unique, else the next free one such as `n12`."""
        if own and own not in self._given_ids:
            self._given_ids.add(own)
            return own
        while True:
            self._counts[prefix] = count = self._counts.get(prefix, 0) + 1
            if (made := f"{prefix}{count}") not in self.taken_ids:
                return made

    def expect_copies(self, count: int) -> None:
        """Call this before making notes or rests that the file does not spell out."""
        self._copies += count
        at_most(MAX_COPIES, self._copies, "notes and rests that are repeated or held over barlines")

    def check_area(self) -> None:
        """An empty bar on a staff is written as a rest."""
        check_notes(len(self.bars) * sum(len(part.staves) for part in self.parts))

    def warn(self, message: str) -> None:
        self._warnings[message] = None

    def set_meter(self, index: int, meter: Meter) -> None:
        if not (0 < meter.beats < 1000 and 0 < meter.unit <= 1024):
            raise ValueError(f"{meter} is not a meter")
        bar = self.bar(index)
        if bar.meter is None:
            bar.meter = meter
        elif bar.meter.length != meter.length:
            self.warn(POLYMETER)

    def open_span(
        self, key: Hashable, kind: SpanKind, staff: int, start: Moment, *, chord: str = "", octaves: int = 0
    ) -> None:
        """Start a span that `close_span` ends by the same key, which another voice may have done already."""
        if key in self._open and kind != "slur":
            self.close_span(key, start)
        self._open[key] = Span(kind, staff, start, start, (chord, chord) if chord else None, octaves)
        early = self._early_ends.pop(key, None)
        if early and early[0] > start:
            self.close_span(key, early[0], chord=early[1])

    def close_span(self, key: Hashable, end: Moment, *, chord: str = "") -> None:
        span = self._open.get(key)
        if span is None or end < span.start:
            self._early_ends[key] = (end, chord)
            return
        del self._open[key]
        if span.chords and span.chords[0] != chord:
            self.spans.append(replace(span, end=end, chords=(span.chords[0], chord)))
        elif not span.chords:
            self.spans.append(replace(span, end=end))

    def join_ties(self) -> None:
        """Mark as held each note that starts where a tie on its pitch ends, for formats that mark only the start."""
        parts = {staff: number for number, part in enumerate(self.parts) for staff in part.staves}
        ends: set[tuple[int, Fraction, int]] = set()
        for bar in self.bars:
            ends |= {(parts[c.staff], c.end, note.pitch.midi) for c in bar.chords for note in c.notes if note.tie}
            for at, chord in enumerate(bar.chords if ends else ()):
                held = [n for n in chord.notes if (parts[chord.staff], chord.onset, n.pitch.midi) in ends]
                if held and not chord.grace:
                    notes = tuple(replace(note, tied=True) if note in held else note for note in chord.notes)
                    bar.chords[at] = replace(chord, notes=notes)
            ends = {(part, ZERO, midi) for part, end, midi in ends if end == bar.length}

    def finish(self) -> Score:
        if not self.bars or not self.parts:
            raise FormatError("it holds no music")
        self.check_area()
        bars = self._numbered(self._frozen_bars())
        last = Moment(len(bars) - 1, bars[-1].length)
        unclosed = [replace(span, end=last) for span in self._open.values() if span.kind == "octave"]
        spans = sorted(self.spans + unclosed, key=lambda span: (span.start.bar_index, float(span.start.onset)))
        title, composer, *lines = (normalize("NFC", line) for line in (self.title, self.composer, *self.credits))
        credits = dict.fromkeys(line for line in lines if line and line not in (title, composer))
        return Score(tuple(self.parts), bars, tuple(spans), title, composer, tuple(credits), tuple(self._warnings))

    def _frozen_bars(self) -> list[Bar]:
        first = self.bars[0]
        first.clefs[:0] = [
            ClefChange(staff, ZERO, BASS if position else TREBLE)
            for part in self.parts
            for position, staff in enumerate(part.staves)
        ]
        first.keys[:0] = [KeyChange(staff, ZERO, Key()) for part in self.parts for staff in part.staves]
        clefs: dict[int, Clef] = {}
        keys: dict[int, Key] = {}
        meter = None
        bars: list[Bar] = []
        for bar, following in zip(self.bars, [*self.bars[1:], BarDraft()], strict=True):
            meter = bar.meter or (None if bar.unmetered else meter)
            length = bar.length or (meter.length if meter else Fraction(4))
            if length > MAX_BAR_QUARTERS:
                raise FormatError(f"bar {len(bars) + 1} is longer than {MAX_BAR_QUARTERS:,} quarter notes")
            if length.denominator > _FINEST_DIVISION:
                raise FormatError(f"the note lengths in bar {len(bars) + 1} have no common measure")
            following.clefs[:0] = [replace(change, onset=ZERO) for change in bar.clefs if change.onset >= length]
            following.keys[:0] = [replace(change, onset=ZERO) for change in bar.keys if change.onset >= length]
            new_clefs = [
                ClefChange(*c) for c in _changes([(c.staff, c.onset, c.clef) for c in bar.clefs], length, clefs)
            ]
            new_keys = [KeyChange(*c) for c in _changes([(c.staff, c.onset, c.key) for c in bar.keys], length, keys)]
            bars.append(
                Bar(
                    0,
                    length,
                    meter,
                    tuple(bar.chords),
                    tuple(new_clefs),
                    tuple(new_keys),
                    tuple(_without_copies(bar.marks)),
                    bar.repeat_start,
                    bar.repeat_times,
                    bar.endings,
                    bar.barline,
                    bar.multi_rest,
                    bar.starts,
                    doubts=tuple(dict.fromkeys(bar.doubts)),
                )
            )
        return bars

    def _numbered(self, bars: list[Bar]) -> tuple[Bar, ...]:
        """The file's numbers count as printed, unless they are all alike or merely positions from 1."""
        printed = {index: bar.number for index, bar in enumerate(self.bars) if bar.number is not None}
        positional = all(number == index + 1 for index, number in printed.items())
        alike = len(printed) > 2 and len(set(printed.values())) == 1
        if alike or (positional and not self.trust_numbers):
            return number_bars(bars)
        for index in range(1, len(bars)):
            if index not in printed and printed.get(index + 1, 0) - 1 == printed.get(index - 1):
                printed[index] = printed[index - 1]
        return number_bars(bars, printed)


def _changes(
    signs: Sequence[tuple[int, Fraction, Sign]], length: Fraction, in_force: dict[int, Sign]
) -> list[tuple[int, Fraction, Sign]]:
    """The last sign given at each place in a bar, where it differs from the one in force."""
    changes = []
    for (onset, staff), sign in sorted({(onset, staff): sign for staff, onset, sign in signs}.items()):
        if onset < length and in_force.get(staff) != sign:
            in_force[staff] = sign
            changes.append((staff, onset, sign))
    return changes


def _without_copies(marks: list[Mark]) -> list[Mark]:
    """Files repeat a sign for the whole system in each part."""
    kept: dict[Hashable, Mark] = {}
    for mark in marks:
        shared = mark.kind in ("tempo", "rehearsal", "segno", "coda", "jump")
        kept.setdefault((mark.kind, mark.text, mark.metronome) if shared else mark, mark)
    return list(kept.values())
