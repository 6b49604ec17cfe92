"""One voice of a tune, as its music is read."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, TypeVar

from museagent.formats.abc.fields import Settings, key_alters, plain_text, written_octave
from museagent.formats.abc.names import ACCIDENTALS, TUPLET_TIMES
from museagent.formats.draft import BarDraft
from museagent.formats.limits import MAX_BARS, at_most
from museagent.score import Clef, Key, Lyric, Mark, Meter, Pitch, Tuplet

Sign = str | Mark | Clef | Key  # a decoration's name, or what a field or some quoted text stands for
Item = TypeVar("Item", bound=tuple[Any, ...])

_SYLLABLE = re.compile(r"((?:\\.|[^-_*|\s])+)(-?)|([-_*|])")


@dataclass(slots=True)
class Head:
    pitch: Pitch
    accidental: bool
    tie: bool = False
    fingering: str | None = None


@dataclass(slots=True)
class Event:
    """A note, chord or rest. Later signs may still change it."""

    heads: list[Head]
    length: Fraction  # as written
    signs: list[Sign] = field(default_factory=list)
    layer: int = 0  # how many & precede it in the bar
    staff_shift: int = 0
    tuplet: Tuplet | None = None
    grace: Any = None
    hidden: bool = False
    whole_bar: bool = False
    joined: bool = False  # no space before it, so it may share a beam
    slur_starts: int = 0
    slur_stops: int = 0
    lyrics: list[Lyric] = field(default_factory=list)


@dataclass(slots=True)
class VoiceBar:
    events: list[Event] = field(default_factory=list)
    closing: list[Sign] = field(default_factory=list)  # what stands between the last note and the barline
    frame: BarDraft = field(default_factory=BarDraft)  # its meter, barlines and number


class Voice:
    def __init__(self, unit: Fraction, meter: Meter | None) -> None:
        self.unit, self.meter = unit, meter
        self.name = ""
        self.bars = [VoiceBar(frame=BarDraft(meter=meter))]
        self.signs: list[Sign] = []  # for the next event
        self.signature = key_alters(Key(), Settings())
        self.propagation = "octave"
        self.octave = self.clef_shift = self.line_shift = self.transpose = self.staff_shift = self.layer = 0
        self.percussion = self.joined = False
        self.slur_starts = 0
        self.grace: str | None = None
        self.last: Event | None = None  # the last that takes time
        self.broken = Fraction(1)
        self.tuplets: list[list[int]] = []  # for each open one: p, q, notes left, notes in all
        self.alters: dict[tuple[str, int], int] = {}
        self.sung: list[tuple[int, Event]] = []  # the notes that the next w: line is under, with their bar positions
        self.verse = 0
        self.marked: list[tuple[int, Event]] = []  # likewise for the next s: line
        self.stacking = False  # no note has come since the last s: line
        self.ahead: list[VoiceBar] = []  # the bars that an overlay has gone back over, the next one last

    def apply(self, settings: Settings) -> None:
        if settings.clef:
            self.signs.append(settings.clef)
            self.clef_shift = settings.clef_shift
        self.percussion = settings.percussion or (self.percussion and not settings.clef)
        self.octave = self.octave if settings.octave is None else settings.octave
        self.transpose = self.transpose if settings.transpose is None else settings.transpose
        self.name = self.name or settings.name or ""

    def set_key(self, key: Key, settings: Settings) -> None:
        self.signature, self.alters = key_alters(key, settings), {}
        self.signs.append(Key() if settings.explicit else key)

    def set_meter(self, meter: Meter | None) -> None:
        self.meter = meter
        if not self.bars[-1].events:
            self.bars[-1].frame.meter, self.bars[-1].frame.unmetered = meter, meter is None

    def head(self, accidental: str, letter: str, marks: str) -> Head:
        step = letter.upper()
        octave = written_octave(letter, marks) + self.octave + self.clef_shift + self.line_shift
        if not 0 <= octave <= 9:
            raise ValueError(f"{letter}{marks} is out of range")
        line = (step, octave if self.propagation == "octave" else 0)
        alter = self.alters.get(line, self.signature[step])
        if accidental:
            alter = ACCIDENTALS[accidental]
            self.alters |= {line: alter} if self.propagation != "not" else {}
        elif self.last:
            held = (head.pitch for head in self.last.heads if head.tie)
            alter = next((pitch.alter for pitch in held if (pitch.step, pitch.octave) == (step, octave)), alter)
        return Head(Pitch(step, octave, alter), bool(accidental))

    def add(self, heads: list[Head], length: Fraction, *, hidden: bool = False) -> Event:
        if self.percussion:
            heads, hidden = [], True
        event = Event(heads, length, self.signs, self.layer, self.staff_shift, grace=self.grace, hidden=hidden)
        event.joined, event.slur_starts = self.joined, self.slur_starts
        self.signs, self.joined, self.slur_starts = [], True, 0
        self.bars[-1].events.append(event)
        if self.grace:
            return event
        if self.broken != 1:
            event.length, self.broken = length * self.broken, Fraction(1)
        if self.tuplets:
            event.tuplet = self._count_in_tuplets()
        self.last = event
        if heads:
            self.sung, self.verse = [] if self.verse else self.sung, 0
            self.sung.append((len(self.bars), event))
            self.marked, self.stacking = [] if self.stacking else self.marked, False
            self.marked.append((len(self.bars), event))
        return event

    def open_tuplet(self, actual: int, normal: int, count: int) -> None:
        usual = TUPLET_TIMES.get(actual, 3 if self.meter and self.meter.is_compound else 2)
        if len(self.tuplets) > 4 or not actual:
            raise ValueError("a tuplet is empty or nested too deeply")
        self.tuplets.append([actual, normal or usual, count or actual, count or actual])

    def _count_in_tuplets(self) -> Tuplet:
        actual = normal = 1
        for tuplet in self.tuplets:
            actual, normal, tuplet[2] = actual * tuplet[0], normal * tuplet[1], tuplet[2] - 1
        _, _, left, total = self.tuplets[0]
        self.tuplets = [tuplet for tuplet in self.tuplets if tuplet[2]]
        return Tuplet(actual, normal, left == total - 1, not left)

    def break_rhythm(self, sign: str) -> None:
        short = Fraction(1, 2 ** len(sign))
        if self.last and not self.grace:
            self.last.length *= 2 - short if sign[0] == ">" else short
            self.broken = short if sign[0] == ">" else 2 - short

    def overlay(self) -> None:
        """Go back to the last barline or, from a barline, to the one before."""
        bar = self.bars[-1]
        if len(self.bars) > 1 and not any(event.layer == self.layer for event in bar.events):
            self.ahead.append(self.bars.pop())
        self._next_layer()
        self.joined, self.last, self.alters = False, None, self.alters if bar is self.bars[-1] else {}

    def _next_layer(self) -> None:
        events = self.bars[-1].events
        self.layer = events[-1].layer + 1 if events else 0

    def add_rest_bars(self, count: int, *, hidden: bool) -> None:
        self.bars[-1].frame.multi_rest = count if count > 1 and not hidden else 0
        for number in range(count):
            if number:
                self.barline("|")
            self.add([], self.meter.length if self.meter else Fraction(4), hidden=hidden).whole_bar = True

    def barline(self, text: str) -> None:
        bar = self.bars[-1]
        if self.ahead:
            self.bars.append(self.ahead.pop())
            self._next_layer()
            self.alters, self.joined, self.grace = {}, False, None
            return
        if bar.events:
            at_most(MAX_BARS, len(self.bars), "bars")
            bar.closing = [sign for sign in self.signs if not isinstance(sign, Clef | Key)]
            self.signs = [sign for sign in self.signs if isinstance(sign, Clef | Key)]
            self.bars.append(VoiceBar(frame=BarDraft(meter=self.meter, endings=bar.frame.endings)))
        self.alters, self.layer, self.joined, self.grace = {}, 0, False, None
        opening = self.bars[-1].frame
        closed = self.bars[-2].frame if len(self.bars) > 1 else BarDraft()
        if text.startswith(":") and text != ":":
            closed.repeat_times = 2 if set(text) == {":"} else len(text) - len(text.lstrip(":")) + 1
        elif text.rstrip(":") in ("||", "|]", "[|"):
            closed.barline = "final" if text.startswith("|]") else "double"
        opening.repeat_start |= text.endswith(":") and text != ":"
        if text not in ("|", ":", "[|]"):
            opening.endings = ()

    def add_lyrics(self, text: str) -> None:
        self.verse += 1
        within_word = False
        for event, (word, hyphen, _) in _aligned(self.sung, _SYLLABLE.findall(text)):
            if word:
                syllabic: Any = ("single", "begin", "end", "middle")[2 * within_word + bool(hyphen)]
                syllable = plain_text(re.sub(r"(?<!\\)~", " ", word).replace("\\-", "-"))
                event.lyrics.append(Lyric(syllable, self.verse, syllabic))
                within_word = bool(hyphen)

    def add_symbols(self, symbols: list[tuple[Sign | None, str]]) -> None:
        """An s: line: each sign, with its text."""
        self.stacking = True
        for event, (sign, _) in _aligned(self.marked, symbols):
            event.signs += [sign] if sign else []

    def finished_bars(self) -> list[VoiceBar]:
        """The bars with music. An ending that nothing closes covers only as many bars as the one before it."""
        self.bars, self.ahead = self.bars + self.ahead[::-1], []
        self.barline("|")
        bars = self.bars[:-1]
        previous = run = 0
        for bar, before in zip(bars, [VoiceBar(), *bars], strict=False):
            if bar.frame.endings != before.frame.endings:
                previous, run = run if before.frame.endings else 0, 0
            run += 1
        if bars and bars[-1].frame.endings and run > previous > 0 and not bars[-1].frame.repeat_times:
            for bar in bars[len(bars) - run + previous :]:
                bar.frame = replace(bar.frame, endings=())
        return bars


def _aligned(notes: list[tuple[int, Event]], items: Sequence[Item]) -> Iterator[tuple[Event, Item]]:
    """Each item of a w: or s: line with its note. One that ends in `|` moves on to the next bar."""
    at = 0
    bar = notes[0][0] - 1 if notes else 0
    for item in items:
        if item[-1] == "|":
            at = next((later for later in range(at, len(notes)) if notes[later][0] > bar), len(notes))
            bar = notes[at][0] if at and at < len(notes) else bar
        elif at < len(notes):
            bar = notes[at][0]
            yield notes[at][1], item
            at += 1
