"""A score as a MIDI file: a track for each staff, and the bars once each as printed."""

import math
from bisect import bisect_right
from fractions import Fraction
from itertools import accumulate

import mido

from museagent.formats.midi.events import DRUM_CHANNEL
from museagent.formats.midi.performance import Timed, file_bytes, note_messages, pedal_messages
from museagent.score import Moment, Score
from museagent.score.lookup import struck_notes

_VELOCITIES = {"ppp": 20, "pp": 34, "p": 48, "mp": 62, "mf": 76, "f": 90, "ff": 104, "fff": 118}
_CHANNELS = [channel for channel in range(16) if channel != DRUM_CHANNEL]
_MAJOR_KEYS = ("Cb", "Gb", "Db", "Ab", "Eb", "Bb", "F", "C", "G", "D", "A", "E", "B", "F#", "C#")
_GRACE = Fraction(1, 8)  # how long before its main note a grace note is played


def midi_bytes(score: Score) -> bytes:
    starts = [Fraction(0), *accumulate(bar.length for bar in score.bars)]
    notes = struck_notes(score)
    resolution = 480
    for denominator in sorted({time.denominator for note in notes for time in (note.start, note.duration)}):
        resolution = finer if (finer := math.lcm(resolution, denominator)) < 2**15 else resolution

    def tick(moment: Moment) -> int:
        return round((starts[moment.bar_index] + moment.onset) * resolution)

    tracks = [_conductor(score, starts, resolution)]
    for number, part in enumerate(score.parts):
        channel = _CHANNELS[number % len(_CHANNELS)]
        levels = sorted(
            (start + mark.onset, _VELOCITIES[mark.text])
            for start, bar in zip(starts, score.bars, strict=False)
            for mark in bar.marks
            if mark.kind == "dynamic" and mark.text in _VELOCITIES and mark.staff in part.staves
        )
        for staff in part.staves:
            track: list[Timed] = [(0, mido.MetaMessage("track_name", name=part.name))]
            lead, main = Fraction(0), None
            for note in reversed([note for note in notes if note.chord.staff == staff]):
                if note.chord.grace:
                    lead, main = (lead if main == note.start else 0) + _GRACE, note.start
                start = max(Fraction(0), note.start - lead) if note.chord.grace else note.start
                end = note.start + note.duration if note.duration else start + _GRACE
                at = bisect_right(levels, (note.start, 127))
                velocity = levels[at - 1][1] if at else _VELOCITIES["mf"]
                track += note_messages(
                    round(start * resolution), round(end * resolution), note.sounding.midi, velocity, channel
                )
            for span in score.spans:
                if span.kind == "pedal" and span.staff == staff:
                    track += pedal_messages(tick(span.start), tick(span.end), channel)
            tracks.append(track)
    return file_bytes(tracks, resolution)


def _conductor(score: Score, starts: list[Fraction], resolution: int) -> list[Timed]:
    """Title, keys, tempos and meters. A short bar gets a meter of its own, which keeps later barlines in place."""
    track: list[Timed] = [(0, mido.MetaMessage("track_name", name=score.title))]
    concert = next((part.staves[0] for part in score.parts if part.transposition[1] % 12 == 0), None)
    last = None
    for start, bar in zip(starts, score.bars, strict=False):
        tick, wholes = round(start * resolution), bar.length / 4
        regular = bar.meter and bar.meter.length == bar.length
        beats, unit = (bar.meter.beats, bar.meter.unit) if bar.meter and regular else wholes.as_integer_ratio()
        if (beats, unit) != last and 0 < beats < 256 and unit & (unit - 1) == 0:
            track.append((tick, mido.MetaMessage("time_signature", numerator=beats, denominator=unit)))
            last = (beats, unit)
        for change in bar.keys:
            if change.staff == concert and abs(change.key.fifths) <= 7:
                track.append((tick, mido.MetaMessage("key_signature", key=_MAJOR_KEYS[change.key.fifths + 7])))
        for mark in bar.marks:
            if mark.metronome and mark.metronome.quarters_per_minute >= 4:
                tempo = mido.bpm2tempo(mark.metronome.quarters_per_minute)
                track.append((tick + round(mark.onset * resolution), mido.MetaMessage("set_tempo", tempo=tempo)))
    return track
