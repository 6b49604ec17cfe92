"""The notes and signs of a standard MIDI file, in ticks."""

import io
from bisect import bisect_right
from collections import deque
from dataclasses import dataclass, field

import mido

from museagent.formats.draft import MICROTONES, PERCUSSION
from museagent.formats.problems import FormatError

MAX_MIDI_BYTES = 10_000_000
DRUM_CHANNEL = 9
SUSTAIN = 64
_DEFAULT_TEMPO = 500_000  # microseconds a quarter


@dataclass(slots=True)
class MidiNote:
    start: int
    end: int
    pitch: int
    velocity: int
    track: int
    channel: int


@dataclass(slots=True)
class MidiEvents:
    ticks_per_quarter: float
    notes: list[MidiNote] = field(default_factory=list)  # in order of start
    pedals: list[tuple[int, int]] = field(default_factory=list)
    signs: list[tuple[int, int, mido.Message]] = field(default_factory=list)  # tick, track, and a meta or program event
    warnings: dict[str, None] = field(default_factory=dict)
    tempos: list[tuple[int, float, float]] = field(default_factory=list)  # tick, its time, seconds a tick from there

    def seconds(self, tick: int) -> float:
        start, time, rate = self.tempos[bisect_right(self.tempos, tick, key=lambda tempo: tempo[0]) - 1]
        return time + (tick - start) * rate


def read_events(data: bytes) -> MidiEvents:
    file = _open(data)
    division = file.ticks_per_beat
    frames = -(division >> 8)
    per_quarter = division if division >= 0 else (29.97 if frames == 29 else frames) * (division & 255) / 2
    if not per_quarter:
        raise FormatError("the MIDI file has no time resolution")
    events = MidiEvents(per_quarter, tempos=[(0, 0.0, _DEFAULT_TEMPO / 1e6 / per_quarter)])
    messages = []
    tick = 0
    for number, track in enumerate(file.tracks):
        tick = tick if file.type == 2 else 0
        for message in track:
            tick += message.time
            messages.append((tick, number, message))
    messages.sort(key=lambda entry: entry[0])
    _pair(messages, events)
    for tick, _, message in events.signs:
        if message.type == "set_tempo" and message.tempo and division > 0:
            events.tempos.append((tick, events.seconds(tick), message.tempo / 1e6 / per_quarter))
    return events


def _open(data: bytes) -> mido.MidiFile:
    """Parse the header and tracks, passing over a RIFF wrapper and chunks of other kinds as the standard asks."""
    if len(data) > MAX_MIDI_BYTES:
        raise FormatError(f"a MIDI file larger than {MAX_MIDI_BYTES // 10**6} MB")
    if (at := data.find(b"MThd", 0, 256)) < 0:
        raise FormatError("not a MIDI file")
    chunks: list[bytes] = []
    while at + 8 <= len(data):
        end = at + 8 + int.from_bytes(data[at + 4 : at + 8])
        if not chunks or data[at : at + 4] == b"MTrk":
            chunks.append(data[at:end])
        at = end
    try:
        return mido.MidiFile(file=io.BytesIO(b"".join(chunks)), clip=True)
    except EOFError:
        raise FormatError("the MIDI file is cut short") from None
    except (OSError, ValueError, LookupError, mido.KeySignatureError) as error:
        raise FormatError(f"the MIDI file is damaged: {error}") from None


def _pair(messages: list[tuple[int, int, mido.Message]], events: MidiEvents) -> None:
    sounding: dict[tuple[int, int, int], deque[MidiNote]] = {}
    pedals_down: set[int] = set()
    last = messages[-1][0] if messages else 0
    for tick, track, message in messages:
        kind = message.type
        if kind == "note_on" and message.velocity and message.channel == DRUM_CHANNEL:
            events.warnings[PERCUSSION] = None
        elif kind == "note_on" and message.velocity:
            events.notes.append(MidiNote(tick, last, message.note, message.velocity, track, message.channel))
            sounding.setdefault((track, message.channel, message.note), deque()).append(events.notes[-1])
        elif kind in ("note_on", "note_off"):
            if waiting := sounding.get((track, message.channel, message.note)):
                waiting.popleft().end = tick
        elif kind == "control_change" and message.control == SUSTAIN:
            was_down = bool(pedals_down)
            (pedals_down.add if message.value >= 64 else pedals_down.discard)(message.channel)
            if pedals_down and not was_down:
                events.pedals.append((tick, last))
            elif was_down and not pedals_down:
                events.pedals[-1] = (events.pedals[-1][0], tick)
        elif kind == "pitchwheel" and message.pitch:
            events.warnings[MICROTONES] = None
        elif message.is_meta or kind == "program_change":
            events.signs.append((tick, track, message))
