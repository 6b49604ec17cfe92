"""Note-by-note matching, once the decoder has said where the player was at each moment."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

import numpy as np
from numba import njit
from numpy.typing import NDArray

from museagent.practice.chart import Chart, Written
from museagent.practice.route import Run
from museagent.score import PlayedNote

GRACE_SECONDS = 0.08
MIN_REACH_SECONDS = 0.3
MAX_REACH_SECONDS = 1.5
SLIPPED_REACH_SECONDS = 0.15
MARGIN_QUARTERS = 1.0  # notes this far beyond a run's ends may still be claimed
USUAL_PACE_SECONDS = 0.6


@dataclass(slots=True)
class Slot:
    """A written note on one pass through its bar."""

    written: Written
    run: int
    visit: int  # which of the run's bars
    position: float  # quarter notes along the run
    due: bool  # False where leaving it out is no mistake
    time: float = 0.0  # when it should have come, going by the notes around it
    reach: float = 0.0  # how many seconds away it may be found
    played: int | None = None


@dataclass(frozen=True, slots=True)
class Clock:
    """When each position of a run was reached."""

    positions: NDArray[np.float64]
    times: NDArray[np.float64]

    def at(self, positions: NDArray[np.float64] | float) -> NDArray[np.float64]:
        """Seconds; beyond the ends, at the pace of the nearest notes."""
        before = np.minimum(positions - self.positions[0], 0) * self._pace(slice(None, 6))
        after = np.maximum(positions - self.positions[-1], 0) * self._pace(slice(-6, None))
        return np.interp(positions, self.positions, self.times) + before + after

    def position_at(self, seconds: float) -> float:
        before = min(seconds - self.times[0], 0) / self._pace(slice(None, 6))
        after = max(seconds - self.times[-1], 0) / self._pace(slice(-6, None))
        return float(np.interp(seconds, self.times, self.positions) + before + after)

    def _pace(self, part: slice) -> float:
        positions, times = self.positions[part], self.times[part]
        if len(positions) < 2:
            return USUAL_PACE_SECONDS
        return max(float((times[-1] - times[0]) / (positions[-1] - positions[0])), 0.01)


def match_notes(chart: Chart, runs: Sequence[Run], notes: Sequence[PlayedNote]) -> tuple[list[Slot], list[Clock]]:
    """The slots of all runs in order, each with the note that fills it, and each run's clock."""
    slots_by_run = [_slots(chart, run, number) for number, run in enumerate(runs)]
    slots = [slot for run_slots in slots_by_run for slot in run_slots]
    for run, run_slots in zip(runs, slots_by_run, strict=True):
        by_key = {(slot.position, slot.written.midi): slot for slot in reversed(run_slots) if not slot.written.lead}
        for note, position in zip(run.notes, run.positions, strict=True):
            slot = by_key.get((position, notes[note].pitch))
            if slot and slot.played is None:
                slot.played = note
    clocks: list[Clock] = []
    for first in (True, False):
        clocks = [_set_times(run, run_slots, notes) for run, run_slots in zip(runs, slots_by_run, strict=True)]
        for clock, run_slots in zip(clocks, slots_by_run, strict=True) if first else ():
            _ask_neighbours(run_slots, clock, notes)
        _assign(slots, notes)
    return slots, clocks


def _slots(chart: Chart, run: Run, number: int) -> list[Slot]:
    first, last = min(run.positions), max(run.positions)
    return [
        Slot(written, number, visit, position, asked and first <= position <= last)
        for visit, (bar, start, hand) in enumerate(zip(run.bars, run.starts, run.hands, strict=True))
        for written in chart.struck[bar]
        if first - MARGIN_QUARTERS <= (position := start + written.onset) <= last + MARGIN_QUARTERS
        for asked in [not written.optional and hand in (None, written.hand)]
    ]


def _set_times(run: Run, slots: list[Slot], notes: Sequence[PlayedNote]) -> Clock:
    """Give each slot the time that the filled slots suggest."""
    struck: dict[float, list[float]] = defaultdict(list)
    by_hand: dict[tuple[float, str | None], list[float]] = defaultdict(list)
    for slot in slots:
        if slot.played is not None and not slot.written.lead:
            by_hand[slot.position, slot.written.hand].append(notes[slot.played].onset)
            if not slot.written.decoration:
                struck[slot.position].append(notes[slot.played].onset)
    anchors = {position: median(times) for position, times in struck.items()}
    keys = {(slot.position, slot.written.midi) for slot in slots}
    slipped: set[tuple[float, int]] = set()  # keys for which the decoder heard a neighbour
    for note, position in zip(run.notes, run.positions, strict=True):
        if (position, notes[note].pitch) not in keys:
            slipped.update((position, notes[note].pitch + step) for step in (1, -1, 2, -2))
        ends = position in (run.positions[0], run.positions[-1])
        if position not in anchors and (ends or _is_near(keys, position, notes[note].pitch)):
            anchors[position] = notes[note].onset
    positions = np.array(sorted(anchors))
    clock = Clock(positions, np.sort([anchors[position] for position in positions]))
    wanted = np.array([slot.position for slot in slots])
    times = clock.at(wanted)
    gaps = np.maximum(clock.at(wanted + 0.5) - times, times - clock.at(wanted - 0.5))
    reaches = np.clip(gaps, MIN_REACH_SECONDS, MAX_REACH_SECONDS)
    for slot, time, reach in zip(slots, times.tolist(), reaches.tolist(), strict=True):
        written = slot.written
        own = by_hand.get((slot.position, written.hand))
        slot.time, slot.reach = time, reach
        if own and not written.decoration:
            slot.time = median(own)
        if written.lead:
            slot.time -= GRACE_SECONDS * written.lead
            slot.reach += 0.4 + 2 * GRACE_SECONDS * written.lead
        elif written.chord.arpeggio or written.decoration:
            slot.reach += 0.4
        elif (slot.position, written.midi) in slipped and slot.played is None:
            slot.reach = SLIPPED_REACH_SECONDS
        if slot.played is not None and slot.due:
            slot.reach = max(slot.reach, 1.5 * abs(notes[slot.played].onset - slot.time))
    return clock


def _ask_neighbours(slots: list[Slot], clock: Clock, notes: Sequence[PlayedNote]) -> None:
    """Time each lone note by the notes round it. A stray strike of its key would otherwise vouch for itself."""
    together = defaultdict(list)
    for slot in slots:
        if slot.played is not None and not slot.written.lead:
            together[slot.position].append(slot)
    for index, position in enumerate(clock.positions[1:-1].tolist(), 1):
        sides = [index - 1, index + 1]
        between = float(np.interp(position, clock.positions[sides], clock.times[sides]))
        for slot in together[position] if len(together[position]) <= 2 else ():
            if slot.due and not slot.written.decoration and slot.played is not None:
                others = [other.time for other in together[position] if other.written.hand != slot.written.hand]
                slot.time = (between + (others or [between])[0]) / 2
                slot.reach = max(slot.reach, 1.5 * abs(notes[slot.played].onset - slot.time))


def _is_near(keys: set[tuple[float, int]], position: float, pitch: int) -> bool:
    return any((position, pitch + step) in keys for step in (0, 1, -1, 2, -2, 12, -12))


def _assign(slots: list[Slot], notes: Sequence[PlayedNote]) -> None:
    """For each key, pair its slots with its notes, in order and as near in time as can be."""
    pitches = np.array([slot.written.midi for slot in slots])
    times, reaches = np.array([slot.time for slot in slots]), np.array([slot.reach for slot in slots])
    worth = np.array([1.0 if slot.due else 0.6 for slot in slots])
    played_pitches, onsets = np.array([note.pitch for note in notes]), np.array([note.onset for note in notes])
    filled = np.full(len(slots), -1)
    for pitch in np.unique(pitches):
        wanted, offered = np.flatnonzero(pitches == pitch), np.flatnonzero(played_pitches == pitch)
        if len(offered):
            pairs = _pair_in_order(times[wanted], reaches[wanted], worth[wanted], onsets[offered])
            filled[wanted] = np.where(pairs < 0, -1, offered[pairs])
    for slot, note in zip(slots, filled.tolist(), strict=True):
        slot.played = None if note < 0 else note


@njit(cache=True)
def _pair_in_order(
    times: NDArray[np.float64], reaches: NDArray[np.float64], worth: NDArray[np.float64], onsets: NDArray[np.float64]
) -> NDArray[np.int64]:
    """For each time the index of its onset, or -1: the order-keeping pairs of the greatest total worth."""
    best = np.zeros(len(onsets) + 1)  # with the first so many onsets
    ends = np.full(len(onsets) + 1, -1)  # the last link of that pairing
    links = [(-1, -1, -1)]  # time, onset, the link before
    for row in range(len(times)):
        low, high = (
            np.searchsorted(onsets, times[row] - reaches[row]),
            np.searchsorted(onsets, times[row] + reaches[row]),
        )
        for column in range(high - 1, low - 1, -1):
            total = best[column] + worth[row] * (1.0 - 0.8 * abs(onsets[column] - times[row]) / reaches[row])
            links.append((row, column, ends[column]))
            later = column + 1
            while later <= len(onsets) and best[later] < total:
                best[later], ends[later] = total, len(links) - 1
                later += 1
    pairs = np.full(len(times), -1)
    link = ends[-1]
    while link >= 0:
        row, column, link = links[link]
        pairs[row] = column
    return pairs
