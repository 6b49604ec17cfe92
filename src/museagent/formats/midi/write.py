"""A score as a MIDI file: a track for each staff, with the repeats and jumps played."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from itertools import accumulate

import mido

from museagent.formats.midi.events import DRUM_CHANNEL
from museagent.formats.midi.performance import Timed, file_bytes, note_messages, pedal_messages
from museagent.score import Bar, Key, Part, Score, Span
from museagent.score.lookup import TimedNote, struck_notes
from museagent.score.repeats import unfold

_VELOCITIES = {
    "pppp": 12,
    "ppp": 20,
    "pp": 34,
    "p": 48,
    "mp": 62,
    "mf": 76,
    "f": 90,
    "ff": 104,
    "fff": 118,
    "ffff": 127,
}
_CHANNELS = [channel for channel in range(16) if channel != DRUM_CHANNEL]
_FIFTHS = [step + sign for sign in ("b", "", "#") for step in "FCGDAEB"]  # from F flat
_GRACE = Fraction(1, 8)  # how long before its main note a grace note is played
_DEFAULT_TEMPO = 120.0
_CLOCKS_PER_QUARTER = 24


def midi_bytes(score: Score) -> bytes:
    writer = _Writer(score)
    tracks = [list(writer.conductor())]
    for number, part in enumerate(score.parts):
        tracks += [list(writer.staff(part, staff, _CHANNELS[number % len(_CHANNELS)])) for staff in part.staves]
    return file_bytes(tracks, writer.resolution)


class _Writer:
    def __init__(self, score: Score) -> None:
        self.score, self.order = score, unfold(score)
        self.starts = [Fraction(0), *accumulate(score.bars[index].length for index in self.order)]
        notes = struck_notes(score, self.order)
        self.notes: dict[int, list[TimedNote]] = defaultdict(list)
        for note in notes:
            self.notes[note.chord.staff].append(note)
        self.resolution = 480
        for denominator in sorted({time.denominator for note in notes for time in (note.start, note.duration)}):
            self.resolution = finer if (finer := math.lcm(self.resolution, denominator)) < 2**15 else self.resolution

    def tick(self, time: Fraction) -> int:
        return max(0, round(time * self.resolution))

    def conductor(self) -> Iterator[Timed]:
        """Title, keys, tempos and meters. After a jump, the key and tempo are those printed for that place."""
        yield 0, mido.MetaMessage("track_name", name=self.score.title)
        signs = list(self._signs())
        meter, key, speed = None, None, _DEFAULT_TEMPO
        for start, index in zip(self.starts, self.order, strict=False):
            own_key, speeds = signs[index]
            if (own_meter := _meter(self.score.bars[index])) and own_meter != meter:
                beats, unit, clocks = meter = own_meter
                sign = mido.MetaMessage("time_signature", numerator=beats, denominator=unit, clocks_per_click=clocks)
                yield self.tick(start), sign
            if own_key and own_key != key and abs(own_key.fifths) <= 7:
                key, minor = own_key, own_key.mode == "minor"
                name = _FIFTHS[key.fifths + 8 + 3 * minor] + "m" * minor
                yield self.tick(start), mido.MetaMessage("key_signature", key=name)
            for onset, own_speed in sorted(speeds.items()):
                if own_speed != speed or not start + onset:
                    speed = own_speed
                    yield self.tick(start + onset), mido.MetaMessage("set_tempo", tempo=mido.bpm2tempo(speed))

    def _signs(self) -> Iterator[tuple[Key | None, dict[Fraction, float]]]:
        """For each printed bar, its key at concert pitch, and its tempos by onset."""
        concert = next((part.staves[0] for part in self.score.parts if part.transposition[1] % 12 == 0), None)
        key, speed = None, _DEFAULT_TEMPO
        for bar in self.score.bars:
            key = next((change.key for change in reversed(bar.keys) if change.staff == concert), key)
            marked = {mark.onset: mark.metronome.quarters_per_minute for mark in bar.marks if mark.metronome}
            speeds = {Fraction(0): speed} | {onset: each for onset, each in marked.items() if 4 <= each <= 10_000}
            speed = speeds[max(speeds)]
            yield key, speeds

    def staff(self, part: Part, staff: int, channel: int) -> Iterator[Timed]:
        yield 0, mido.MetaMessage("track_name", name=part.name)
        levels = sorted(
            (index, mark.onset, _VELOCITIES[mark.text])
            for index, bar in enumerate(self.score.bars)
            for mark in bar.marks
            if mark.kind == "dynamic" and mark.text in _VELOCITIES and mark.staff in part.staves
        )
        lead, main = Fraction(0), None
        for note in reversed(self.notes[staff]):
            if note.chord.grace:
                lead, main = (lead if main == note.start else 0) + _GRACE, note.start
            start = max(Fraction(0), note.start - lead) if note.chord.grace else note.start
            end = note.start + note.duration if note.duration else start + _GRACE
            at = bisect_right(levels, (note.bar_index, note.chord.onset, 127))
            velocity = levels[at - 1][2] if at else _VELOCITIES["mf"]
            yield from note_messages(self.tick(start), self.tick(end), note.sounding.midi, velocity, channel)
        pedals: dict[int, list[Span]] = defaultdict(list)
        for span in self.score.spans:
            if span.kind == "pedal" and span.staff == staff:
                pedals[span.start.bar_index].append(span)
        for position, index in enumerate(self.order):
            for span in pedals.get(index, ()):
                start = self.starts[position] + span.start.onset
                yield from pedal_messages(self.tick(start), self.tick(self._end(span, position)), channel)

    def _end(self, span: Span, position: int) -> Fraction:
        """When a span that starts in the bar played at this position ends: at a jump, if that comes first."""
        while (index := self.order[position]) < span.end.bar_index:
            position += 1
            if self.order[position : position + 1] != [index + 1]:
                return self.starts[position]
        return self.starts[position] + span.end.onset


def _meter(bar: Bar) -> tuple[int, int, int] | None:
    """Beats, unit and clocks in a beat. A short bar gets a meter of its own, which keeps later barlines in place."""
    if bar.meter and bar.meter.length == bar.length:
        beats, unit, beat = bar.meter.beats, bar.meter.unit, bar.meter.beat
    else:
        (beats, unit), beat = (bar.length / 4).as_integer_ratio(), Fraction(1)
    fits = 0 < beats < 256 and unit & (unit - 1) == 0 and unit <= 1024
    return (beats, unit, max(1, min(255, int(beat * _CLOCKS_PER_QUARTER)))) if fits else None
