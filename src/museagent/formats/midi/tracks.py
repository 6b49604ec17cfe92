"""The chunks and events of a standard MIDI file.

mido refuses a whole file for one odd meta event, or for running status after a system-exclusive message. Keyboards and
sequencers write both, so it is used only for writing.
"""

from collections.abc import Iterator
from typing import NamedTuple

from museagent.formats.problems import FormatError

NOTE_OFF, NOTE_ON, CONTROL, PROGRAM, PRESSURE, BEND, META = 0x80, 0x90, 0xB0, 0xC0, 0xD0, 0xE0, 0xFF
TRACK_NAME, END_OF_TRACK, TEMPO, METER, KEY = 0x03, 0x2F, 0x51, 0x58, 0x59
_EXCLUSIVE = (0xF0, 0xF7)
_SYSTEM_SIZES = {0xF1: 1, 0xF2: 2, 0xF3: 1}  # of messages that belong on a cable, and that recorders leave in
_CUT_SHORT = "the MIDI file is cut short"


class Event(NamedTuple):
    tick: int
    track: int
    kind: int  # the status without its channel
    channel: int  # of a meta event, its type
    data: bytes


def read_tracks(data: bytes) -> tuple[int, list[Event]]:
    """The header's division, and the events in order of time. A RIFF wrapper and unknown chunks are passed over."""
    if (at := data.find(b"MThd", 0, 256)) < 0:
        raise FormatError("not a MIDI file")
    kind, count, division = (int.from_bytes(data[field : field + 2]) for field in range(at + 8, at + 14, 2))
    events: list[Event] = []
    tracks = 0
    while at + 8 <= len(data):
        end = at + 8 + int.from_bytes(data[at + 4 : at + 8])
        if data[at : at + 4] == b"MTrk":
            start = events[-1].tick if kind == 2 and events else 0  # these tracks follow one another
            events += _track(data[at + 8 : end], tracks, start, whole=end <= len(data))
            tracks += 1
        at = end
    if tracks < max(1, count):
        raise FormatError(_CUT_SHORT)
    return division, sorted(events, key=lambda event: event.tick)


def _track(data: bytes, track: int, tick: int, *, whole: bool) -> Iterator[Event]:
    at = running = 0
    while at < len(data) or not whole:
        delta, at = _quantity(data, at)
        tick += delta
        status = _take(data, at, 1)[0]
        status, at = (status, at + 1) if status & 0x80 else (running, at)
        if not status:
            raise FormatError(f"the MIDI file is damaged: track {track + 1} has data before any status")
        if status == META:
            kind = _take(data, at, 1)[0]
            size, at = _quantity(data, at + 1)
            yield Event(tick, track, META, kind, _take(data, at, size))
            if kind == END_OF_TRACK:
                return
        elif status in _EXCLUSIVE:
            size, at = _quantity(data, at)
            _take(data, at, size)
        elif status > 0xF0:
            size = _SYSTEM_SIZES.get(status, 0)
        else:
            running, size = status, 1 if status & 0xF0 in (PROGRAM, PRESSURE) else 2
            values = _take(data, at, size)
            clipped = values if values.isascii() else bytes(min(127, value) for value in values)
            yield Event(tick, track, status & 0xF0, status & 0x0F, clipped)
        at += size


def _take(data: bytes, at: int, size: int) -> bytes:
    if at + size > len(data):
        raise FormatError(_CUT_SHORT)
    return data[at : at + size]


def _quantity(data: bytes, at: int) -> tuple[int, int]:
    """A number of up to four bytes, seven bits in each, and the position after it."""
    value = 0
    for position in range(at, at + 4):
        byte = _take(data, position, 1)[0]
        value = value << 7 | byte & 0x7F
        if byte < 0x80:
            return value, position + 1
    raise FormatError("the MIDI file is damaged: a time or a length is too long")
