"""The notes and signs of a standard MIDI file, in ticks."""

from bisect import bisect_right
from collections import defaultdict, deque
from dataclasses import dataclass, field

from museagent.formats.draft import MICROTONES, PERCUSSION
from museagent.formats.midi.tracks import BEND, CONTROL, META, NOTE_OFF, NOTE_ON, PROGRAM, TEMPO, Event, read_tracks
from museagent.formats.problems import FormatError

DRUM_CHANNEL = 9
SUSTAIN = 64
_RESET = 121  # lifts the pedal
_SILENCING = (120, 123, 124, 125, 126, 127)  # controllers that end a channel's notes
_UNBENT = b"\x00\x40"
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
    programs: dict[int, int] = field(default_factory=dict)  # by channel
    metas: dict[int, list[Event]] = field(default_factory=lambda: defaultdict(list))  # by type
    warnings: dict[str, None] = field(default_factory=dict)
    tempos: list[tuple[int, float, float]] = field(default_factory=list)  # tick, its time, seconds a tick from there

    def seconds(self, tick: int) -> float:
        start, time, rate = self.tempos[bisect_right(self.tempos, tick, key=lambda tempo: tempo[0]) - 1]
        return time + (tick - start) * rate


def read_events(data: bytes) -> MidiEvents:
    division, messages = read_tracks(data)
    frames = 256 - (division >> 8) if division & 0x8000 else 0  # a second, where time is not counted in beats
    per_quarter = (29.97 if frames == 29 else frames) * (division & 255) / 2 if frames else division
    if not per_quarter:
        raise FormatError("the MIDI file has no time resolution")
    events = MidiEvents(per_quarter, tempos=[(0, 0.0, _DEFAULT_TEMPO / 1e6 / per_quarter)])
    _pair(messages, events)
    for event in () if frames else events.metas[TEMPO]:
        if microseconds := int.from_bytes(event.data[:3]):
            events.tempos.append((event.tick, events.seconds(event.tick), microseconds / 1e6 / per_quarter))
    return events


def _pair(messages: list[Event], events: MidiEvents) -> None:
    sounding: dict[tuple[int, int], dict[int, deque[MidiNote]]] = defaultdict(dict)  # by track and channel, then key
    pedals_down: set[int] = set()
    last = messages[-1].tick if messages else 0
    for event in messages:
        tick, track, kind, channel, data = event
        if kind == NOTE_ON and data[1] and channel == DRUM_CHANNEL:
            events.warnings[PERCUSSION] = None
        elif kind == NOTE_ON and data[1]:
            events.notes.append(MidiNote(tick, last, data[0], data[1], track, channel))
            sounding[track, channel].setdefault(data[0], deque()).append(events.notes[-1])
        elif kind in (NOTE_ON, NOTE_OFF):
            if waiting := sounding[track, channel].get(data[0]):
                waiting.popleft().end = tick
        elif kind == CONTROL and data[0] in _SILENCING:
            for note in (note for waiting in sounding.pop((track, channel), {}).values() for note in waiting):
                note.end = tick
        elif kind == CONTROL and data[0] in (SUSTAIN, _RESET):
            was_down = bool(pedals_down)
            (pedals_down.add if data[0] == SUSTAIN and data[1] >= 64 else pedals_down.discard)(channel)
            if pedals_down and not was_down:
                events.pedals.append((tick, last))
            elif was_down and not pedals_down:
                events.pedals[-1] = (events.pedals[-1][0], tick)
        elif kind == BEND and data != _UNBENT and channel != DRUM_CHANNEL:
            events.warnings[MICROTONES] = None
        elif kind == PROGRAM:
            events.programs[channel] = data[0]
        elif kind == META:
            events.metas[channel].append(event)
