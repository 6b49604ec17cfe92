"""A MIDI file as a score, on the file's own beats."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable
from fractions import Fraction
from itertools import accumulate

from museagent.formats.draft import ZERO, Draft
from museagent.formats.limits import check_notes
from museagent.formats.midi.events import MidiEvents, MidiNote, read_events
from museagent.formats.midi.tracks import KEY, METER, TEMPO, TRACK_NAME
from museagent.formats.problems import FormatError
from museagent.formats.setting.hands import split_hands
from museagent.formats.setting.spelling import best_signature
from museagent.formats.setting.staves import GridNote, set_notes
from museagent.formats.text import decode
from museagent.score import Key, KeyChange, Mark, Meter, Metronome, Score

PLAYED_FREELY = "its notes do not keep to the file's beat, so rhythms are rough: transcribe it to find the real beat"
BARELY_STRUCK_VELOCITY = 33  # in free playing, a note this soft is marked as unstressed: a piano may not sound it
_CHORD_SECONDS = 0.04
_EXACT_GRIDS = (1, 2, 4, 3, 6, 8, 12, 16, 5, 7, 24, 32, 10, 9, 14, 20, 48, 64)  # divisions of a quarter note
_KEYBOARD_PROGRAMS = range(21)
_LONGEST_NAME = 1000  # bytes


def read_midi(data: bytes) -> Score:
    events = read_events(data)
    if not events.notes:
        raise FormatError("it holds only percussion" if events.warnings else "it holds no notes")
    check_notes(len(events.notes))
    draft = Draft()
    for warning in events.warnings:
        draft.warn(warning)
    staves = _add_parts(draft, events)
    notes = _quantised(draft, events, staves)
    _add_bars(draft, events, max(note.end for note in notes))
    starts = list(accumulate(float(bar.length) for bar in draft.bars))
    draft.expect_copies(sum(bisect_left(starts, float(n.end)) - bisect_right(starts, float(n.start)) for n in notes))
    draft.check_area()
    return set_notes(draft, notes)


def _exact(tick: int, per_quarter: float, grids: tuple[int, ...] = _EXACT_GRIDS, slack: float = 0.6) -> Fraction | None:
    near = (Fraction(round(tick * grid / per_quarter), grid) for grid in grids)
    return next((time for time in near if abs(time.numerator * per_quarter / time.denominator - tick) < slack), None)


def _quantised(draft: Draft, events: MidiEvents, staves: list[int]) -> list[GridNote]:
    """Times that lie on a grid are kept. Others go to the nearest sixteenth or triplet; an early release is made up."""
    per_quarter = events.ticks_per_quarter

    def rough(tick: int) -> Fraction:
        time = _exact(tick, per_quarter, (1, 2, 4, 3), per_quarter / 24)
        return Fraction(round(4 * tick / per_quarter), 4) if time is None else time

    def placed(tick: int) -> Fraction:
        return rough(tick) if (time := _exact(tick, per_quarter)) is None else time

    simple = _EXACT_GRIDS[:8]
    on_grid = sum(_exact(note.start, per_quarter, simple, 1.1) is not None for note in events.notes) / len(events.notes)
    sharp_ends = sum(_exact(note.end, per_quarter, simple) is not None for note in events.notes) / len(events.notes)
    place: Callable[[int], Fraction] = placed
    if free := on_grid <= 0.7:
        draft.warn(PLAYED_FREELY)
        place = _free_places(events, rough).__getitem__
    notes = []
    for note, staff in zip(events.notes, staves, strict=True):
        start, length = place(note.start), note.end - note.start
        end = placed(note.end)
        if min(on_grid, sharp_ends) <= 0.7:
            tick = note.end + min(length // 19, int(per_quarter) // 5)
            end = _exact(tick, per_quarter, simple, max(2.5, length / 50)) if on_grid > 0.7 else None  # type: ignore[assignment]
            end = rough(tick) if end is None else end
        end = end if end > start else start + Fraction(1, max(4, start.denominator))
        signs = ("unstress",) if free and note.velocity <= BARELY_STRUCK_VELOCITY else ()
        notes.append(GridNote(start, end, note.pitch, staff, articulations=signs))
    return notes


def _free_places(events: MidiEvents, rough: Callable[[int], Fraction]) -> dict[int, Fraction]:
    """A place for each onset. Keys struck together share one. Playing that heeds no click keeps its proportions."""
    ticks, per_quarter = sorted({note.start for note in events.notes}), events.ticks_per_quarter
    to_a_click = sum(abs(tick / per_quarter - rough(tick)) < 1 / 32 for tick in ticks) > 0.6 * len(ticks)
    places, struck_at, place = {}, -1.0, ZERO
    for tick in ticks:
        if events.seconds(tick) - struck_at > _CHORD_SECONDS:
            struck_at = events.seconds(tick)
            place = rough(tick) if to_a_click else Fraction(round(16 * tick / per_quarter), 16)
        places[tick] = place
    return places


def _add_parts(draft: Draft, events: MidiEvents) -> list[int]:
    """A part for each track and channel, except that a keyboard gets two staves. Returns each note's staff."""
    names = {event.track: _text(event.data) for event in events.metas[TRACK_NAME]}
    programs = events.programs
    sources: dict[tuple[int, int], list[MidiNote]] = defaultdict(list)
    for note in events.notes:
        sources[note.track, note.channel].append(note)
    order = sorted(sources)
    draft.title = names.get(0, "") if order[0][0] else ""
    staves: dict[int, int] = {}
    while order:
        track, channel = order.pop(0)
        notes, keyboard = sources[track, channel], programs.get(channel, 0) in _KEYBOARD_PROGRAMS
        paired = order and (order[0][1] == channel or (len(sources) == 2 and programs.get(order[0][1], 0) < 8))
        if keyboard and paired:
            lower = sources[order.pop(0)]
            notes, hands = notes + lower, [0] * len(notes) + [1] * len(lower)
        elif keyboard and min(note.pitch for note in notes) < 53 and max(note.pitch for note in notes) > 64:
            notes = sorted(notes, key=lambda note: (note.start, note.pitch))
            hands = split_hands([(events.seconds(note.start), events.seconds(note.end), note.pitch) for note in notes])
        else:
            hands = [0] * len(notes)
        part = draft.add_part(max(hands) + 1, names.get(track, ""))
        staves |= {id(note): part.staves[hand] for note, hand in zip(notes, hands, strict=True)}
    return [staves[id(note)] for note in events.notes]


def _text(data: bytes) -> str:
    """A name in an unknown encoding is left out."""
    try:
        return decode(data.strip(b"\0 ")[:_LONGEST_NAME]).partition("\0")[0]
    except FormatError:
        return ""


def _add_bars(draft: Draft, events: MidiEvents, end: Fraction) -> None:
    def signs(kind: int, size: int) -> list[tuple[Fraction, bytes]]:
        whole = (event for event in events.metas[kind] if len(event.data) >= size)
        return [(Fraction(round(96 * event.tick / events.ticks_per_quarter), 96), event.data) for event in whole]

    meters = {ZERO: Meter(4, 4)}
    meters |= {time: Meter(data[0], 2 ** data[1]) for time, data in signs(METER, 2) if data[0] and data[1] <= 7}
    changes, starts = sorted(meters), [ZERO]
    while starts[-1] < end:
        now, bar = starts[-1], draft.bar(len(starts) - 1)
        following = bisect_right(changes, now)
        bar.meter = meters[changes[following - 1]]
        bar.length = min([bar.meter.length, *(time - now for time in changes[following : following + 1])])
        starts.append(now + bar.length)
    if len(draft.bars) > 1 and (second := draft.bars[1].meter) and draft.bars[0].length < second.length:
        draft.bars[0].meter = second
    keys = {ZERO: Key(best_signature(note.pitch for note in events.notes))}
    for time, data in signs(KEY, 2):
        if abs(fifths := int.from_bytes(data[:1], signed=True)) <= 7:
            keys[time] = Key(fifths, "minor" if data[1] == 1 else None)
    speed = 0.0
    for time, data in signs(TEMPO, 3):
        if (microseconds := int.from_bytes(data[:3])) and time < end and abs(6e7 / microseconds - speed) > speed / 8:
            speed, index = 6e7 / microseconds, bisect_right(starts, time) - 1
            metronome = Metronome(Fraction(1), round(speed), printed=not time)
            draft.bars[index].marks.append(Mark("tempo", time - starts[index], 1, metronome=metronome))
    for time, key in keys.items():
        bar = draft.bars[min(bisect_right(starts, time), len(draft.bars)) - 1]
        bar.keys += [KeyChange(staff, ZERO, key) for part in draft.parts for staff in part.staves]
    draft.bars[-1].barline = "final"
