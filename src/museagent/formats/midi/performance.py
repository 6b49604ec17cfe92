"""MIDI files as played music."""

import io
from collections.abc import Iterable

import mido

from museagent.formats.midi.events import SUSTAIN, MidiEvents
from museagent.formats.problems import FormatError
from museagent.score import Pedal, Performance, PlayedNote

_TICKS_PER_QUARTER = 1000
_TICKS_PER_SECOND = 2000  # at MIDI's default of 120 quarters a minute
_LONGEST_WAIT = 2**28 - 1  # ticks

Timed = tuple[int, mido.Message]


def performance_of(events: MidiEvents) -> Performance:
    seconds = events.seconds
    notes = [PlayedNote(seconds(note.start), seconds(note.end), note.pitch, note.velocity) for note in events.notes]
    notes.sort(key=lambda note: (note.onset, note.pitch))
    pedals = (Pedal(seconds(start), seconds(end)) for start, end in events.pedals)
    return Performance(tuple(notes), tuple(pedals), warnings=tuple(events.warnings))


def performance_bytes(performance: Performance) -> bytes:
    def tick(seconds: float) -> int:
        return max(0, round(seconds * _TICKS_PER_SECOND))

    messages: list[Timed] = [(0, mido.MetaMessage("set_tempo")), (0, mido.Message("program_change"))]
    for pedal in performance.pedals:
        messages += pedal_messages(tick(pedal.onset), tick(pedal.offset))
    for note in performance.notes:
        messages += note_messages(tick(note.onset), tick(note.offset), note.pitch, note.velocity)
    return file_bytes([messages], _TICKS_PER_QUARTER)


def note_messages(start: int, end: int, pitch: int, velocity: int, channel: int = 0) -> list[Timed]:
    pitch, velocity = int(max(0, min(127, pitch))), int(max(1, min(127, velocity)))
    return [
        (start, mido.Message("note_on", note=pitch, velocity=velocity, channel=channel)),
        (max(end, start + 1), mido.Message("note_off", note=pitch, channel=channel)),
    ]


def pedal_messages(start: int, end: int, channel: int = 0) -> list[Timed]:
    return [
        (tick, mido.Message("control_change", control=SUSTAIN, value=value, channel=channel))
        for tick, value in ((start, 127), (max(start, end), 0))
    ]


def file_bytes(tracks: Iterable[list[Timed]], ticks_per_quarter: int) -> bytes:
    """Raises `FormatError`."""
    file = mido.MidiFile(ticks_per_beat=ticks_per_quarter, charset="utf-8")
    for messages in tracks:
        track, now = file.add_track(), 0
        for tick, message in sorted(messages, key=lambda timed: (timed[0], timed[1].type == "note_on")):
            if tick - now > _LONGEST_WAIT:
                raise FormatError("a note or a silence is too long for a MIDI file")
            message.time, now = tick - now, tick
            track.append(message)
    buffer = io.BytesIO()
    file.save(file=buffer)
    return buffer.getvalue()
