"""From played notes to a piano score."""

from bisect import bisect_right
from collections.abc import Sequence
from fractions import Fraction
from itertools import groupby, pairwise

import numpy as np

from museagent.errors import MuseAgentError
from museagent.formats.draft import ZERO, Draft
from museagent.formats.setting.hands import split_hands
from museagent.formats.setting.staves import GridNote, set_notes
from museagent.notate.accents import strike_times, strikes_of
from museagent.notate.grid import CUT_TIME, TICKS, bar_ticks, beat_ticks
from museagent.notate.keys import find_keys
from museagent.notate.lengths import Placed, choose_ends
from museagent.notate.rhythm import Rhythm, find_rhythm
from museagent.score import Key, KeyChange, Mark, Meter, Metronome, Performance, PlayedNote, Score

_LOWEST_PITCH = 12  # C0


def notate(performance: Performance, *, meter: Meter | None = None, beats_per_minute: float | None = None) -> Score:
    """A two-staff score with a meter, tempo, key, hands and voices. Raises `MuseAgentError` if there are no notes.

    The meter and a rough tempo are found unless they are given. The tempo counts the meter's beats, else quarter notes.
    """
    strikes = strikes_of([note for note in performance.notes if note.pitch >= _LOWEST_PITCH])
    if not strikes:
        raise MuseAgentError("there are no notes to write down")
    quarter_s = 60 / beats_per_minute / float(meter.beat if meter else 1) if beats_per_minute else None
    rhythm = find_rhythm(strikes, meter=Meter(4, 4) if meter == CUT_TIME else meter, quarter_s=quarter_s)
    times = strike_times(strikes)
    tick_s = _tick_seconds(times, rhythm.ticks)
    hands = _placed_hands(strikes, rhythm.ticks, times, tick_s)
    barlines = [*rhythm.barlines, rhythm.barlines[-1] + bar_ticks(rhythm.meter)]
    for hand in hands:
        choose_ends(hand, beat_ticks(rhythm.meter), barlines)
    origin = _origin(rhythm)
    draft = _frame(rhythm.meter, [origin, *barlines[1:]], [note for hand in hands for note in hand], tick_s)
    for bar in draft.bars if meter == CUT_TIME else ():
        bar.meter = meter if bar.meter == rhythm.meter else bar.meter
    for warning in performance.warnings:
        draft.warn(warning)
    notes = [
        GridNote(Fraction(note.start - origin, TICKS), Fraction(note.end - origin, TICKS), note.pitch, staff)
        for staff, hand in enumerate(hands, 1)
        for note in hand
    ]
    return set_notes(draft, notes)


def _tick_seconds(times: np.ndarray, ticks: Sequence[int]) -> float:
    reach = min(8, len(ticks) - 1)
    spans = [(times[at + reach] - times[at], ticks[at + reach] - ticks[at]) for at in range(len(ticks) - reach)]
    return float(np.median([seconds / count for seconds, count in spans if count and seconds] or [0.6 / TICKS]))


def _origin(rhythm: Rhythm) -> int:
    """Where the score starts: on the eighth at or before the first note, unless that leaves most of a bar."""
    lead = -rhythm.barlines[0]
    if 3 * lead < bar_ticks(rhythm.meter) or len(rhythm.barlines) == 1:
        return -lead
    return -(lead % (TICKS if lead % 3 and rhythm.meter.unit == 4 else 12))


def _placed_hands(
    strikes: Sequence[Sequence[PlayedNote]], ticks: Sequence[int], times: np.ndarray, tick_s: float
) -> tuple[list[Placed], list[Placed]]:
    clock = np.append(times, times[-1] + 1000 * tick_s), np.append(ticks, ticks[-1] + 1000)
    sounds, placed = [], []
    for tick, group in groupby(zip(ticks, strikes, strict=True), key=lambda pair: pair[0]):
        together = [strike for _, strike in group]
        notes = [(note, _is_grace(note, together[at + 1 :])) for at, strike in enumerate(together) for note in strike]
        for note, grace in sorted(notes, key=lambda pair: (not pair[1], pair[0].onset if pair[1] else pair[0].pitch)):
            sounds.append((note.onset if grace else together[-1][-1].onset, note.offset, note.pitch))
            placed.append(Placed(tick, float(np.interp(note.offset, *clock)), note.pitch, grace))
    hands: tuple[list[Placed], list[Placed]] = ([], [])
    for hand, own in zip(split_hands(sounds), placed, strict=True):
        hands[hand].append(own)
    return hands


def _is_grace(note: PlayedNote, later: Sequence[Sequence[PlayedNote]]) -> bool:
    """Whether a note leads into a later one written at the same time, rather than being part of a spread chord."""
    others = (other for strike in later for other in strike if abs(other.pitch - note.pitch) <= 2)
    return any(other.pitch == note.pitch or note.offset < other.onset + 0.08 for other in others)


def _frame(meter: Meter, barlines: Sequence[int], notes: Sequence[Placed], tick_s: float) -> Draft:
    """Empty bars with their meters, keys and tempo."""
    draft = Draft()
    draft.add_part(2, "Piano")
    pitches: list[list[int]] = [[] for _ in barlines[1:]]
    for note in notes:
        pitches[bisect_right(barlines, note.start) - 1].append(note.pitch)
    for index, ((start, end), key) in enumerate(zip(pairwise(barlines), find_keys(pitches), strict=True)):
        bar = draft.bar(index)
        bar.length = Fraction(end - start, TICKS)
        bar.meter = (
            Meter(int(bar.length * meter.unit / 4), meter.unit) if index and bar.length != meter.length else meter
        )
        bar.keys = [KeyChange(staff, ZERO, Key(*key)) for staff in (1, 2)]
    beat = beat_ticks(meter)
    draft.bars[0].marks.append(
        Mark("tempo", ZERO, 1, metronome=Metronome(Fraction(beat, TICKS), max(1, round(60 / beat / tick_s))))
    )
    draft.bars[-1].barline = "final"
    return draft
