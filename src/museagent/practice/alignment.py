"""Aligning a take with a score."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from museagent.errors import MuseAgentError
from museagent.practice.chart import Chart
from museagent.practice.leftovers import loose_notes, match_misplaced, ornament_notes, wrong_notes
from museagent.practice.matching import Clock, Slot, match_notes
from museagent.practice.results import OtherPieceError
from museagent.practice.route import Run, find_runs
from museagent.practice.states import States, build_states
from museagent.practice.viterbi import JUMP, LOST, LOST_NOTE, decode
from museagent.score import Performance, PlayedNote

MAX_NOTES = 60_000
MIN_NOTES = 3
GOOD_COST_PER_NOTE = 1.8
EVIDENCE_PER_NOTE, EVIDENCE_AT_LEAST = 0.8, 6.0  # by which following the score must beat being lost
TWIN_COST_PER_NOTE = 0.35
SHIFT_GAIN = 0.7  # a transposition must cut the cost to this share
SHIFT_SAMPLE_NOTES = 120
ON_TIME_SECONDS = 0.05
SHIFTS = (12, -12, 24, -24, *range(-7, 0), *range(1, 8))


@dataclass(frozen=True, slots=True)
class Alignment:
    chart: Chart
    notes: tuple[PlayedNote, ...]  # in order of onset, moved back by `shift`
    runs: list[Run]
    slots: list[Slot]
    clocks: list[Clock]  # one for each run
    ornaments: dict[int, Slot]  # by index in `notes`: the slot whose ornament it is part of
    wrong: dict[int, Slot]  # likewise: the empty slot that it stands for
    shift: int  # semitones by which the whole take lies above the score


def align(chart: Chart, performance: Performance, *, assigned: Collection[int] | None = None) -> Alignment:
    """Follow a take through the score. Raises `OtherPieceError` where it is of something else."""
    notes = tuple(sorted(performance.notes, key=lambda note: (note.onset, note.pitch)))
    if len(notes) < MIN_NOTES:
        raise MuseAgentError("there is no playing in the take" if not notes else "the take has too few notes to grade")
    if len(notes) > MAX_NOTES:
        raise MuseAgentError(f"the take has {len(notes):,} notes; the most that can be graded at once is {MAX_NOTES:,}")
    states = build_states(chart, assigned)
    pitches, onsets = np.array([note.pitch for note in notes]), np.array([note.onset for note in notes], float)
    path, moves, cost = _follow(states, pitches, onsets)
    shift = _likeliest_shift(states, pitches, onsets) if cost > GOOD_COST_PER_NOTE * len(notes) else 0
    if shift:
        moved = _follow(states, pitches - shift, onsets)
        if moved[2] < SHIFT_GAIN * cost:
            path, moves, cost = moved
            notes = tuple(replace(note, pitch=note.pitch - shift) for note in notes)
        else:
            shift = 0
    followed = int((path != LOST).sum())
    convincing = LOST_NOTE * len(notes) - cost >= EVIDENCE_PER_NOTE * followed + EVIDENCE_AT_LEAST
    runs = find_runs(chart, states, path, moves)
    slots, clocks = match_notes(chart, runs, notes) if runs else ([], [])
    if not convincing or not _is_this_piece(runs, slots, len(notes)):
        raise OtherPieceError("this sounds like another piece: the take does not follow the score, so it is not graded")
    ornaments = ornament_notes(slots, clocks, notes)
    for index, slot in wrong_notes(slots, notes, ornaments).items():  # a slip in the other hand is no part of a trill
        if slot.due and not slot.written.decoration and abs(notes[index].onset - slot.time) < ON_TIME_SECONDS:
            del ornaments[index]
    wrong = wrong_notes(slots, notes, loose_notes(slots, notes) - ornaments.keys())
    explained = {id(slot) for slot in wrong.values()}
    empty = [slot for slot in slots if id(slot) not in explained]
    match_misplaced(empty, clocks, notes, loose_notes(slots, notes) - ornaments.keys() - wrong.keys())
    return Alignment(chart, notes, runs, slots, clocks, ornaments, wrong, shift)


def _follow(states: States, pitches: np.ndarray, onsets: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """The best path, unless playing straight through explains the same notes nearly as well.

    Over a long stretch, a few slips can otherwise pay for a jump to a passage that is almost the same.
    """
    path, moves, cost = decode(states, pitches, onsets, True)
    if (moves == JUMP).sum() > 1 and (path != LOST).mean() > 0.5:
        straight = decode(states, pitches, onsets, False)
        if straight[2] - cost < TWIN_COST_PER_NOTE * (straight[0] != path).sum():
            return straight
    return path, moves, cost


def _likeliest_shift(states: States, pitches: np.ndarray, onsets: np.ndarray) -> int:
    start = max(len(pitches) - SHIFT_SAMPLE_NOTES, 0) // 2
    sample = slice(start, start + SHIFT_SAMPLE_NOTES)
    costs = {shift: decode(states, pitches[sample] - shift, onsets[sample], True)[2] / SHIFT_GAIN for shift in SHIFTS}
    costs[0] = decode(states, pitches[sample], onsets[sample], True)[2]
    return min(costs, key=costs.__getitem__)


def _is_this_piece(runs: list[Run], slots: list[Slot], played: int) -> bool:
    """Any two pieces share a scale or a chord somewhere, so only long, mostly right runs count."""
    right, wanted = [0] * len(runs), [0] * len(runs)
    for slot in slots:
        right[slot.run] += slot.played is not None
        wanted[slot.run] += slot.due or slot.played is not None
    followed = sum(
        hits for hits, asked, run in zip(right, wanted, runs, strict=True) if hits >= 0.4 * max(asked, len(run.notes))
    )
    return followed >= 0.4 * played or max(right, default=0) >= 100
