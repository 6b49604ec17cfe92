"""From the decoder's states to the stretches of the score that were played without a break."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from museagent.practice.chart import Chart
from museagent.practice.states import CHAINS, States
from museagent.practice.viterbi import ADVANCE, JUMP, LOST
from museagent.score.lookup import Hand

MIN_ONE_HAND_BARS = 4  # for less than this, in mid-flow, a hand has dropped out rather than been rested


@dataclass(slots=True)
class Run:
    """Unbroken playing. Positions are quarter notes from the start of its first bar, with its bars laid end to end."""

    bars: list[int] = field(default_factory=list)
    starts: list[float] = field(default_factory=list)  # the position of each bar
    hands: list[Hand | None] = field(default_factory=list)  # in each bar, the one that plays alone
    notes: list[int] = field(default_factory=list)  # indices of played notes
    positions: list[float] = field(default_factory=list)  # where the decoder put each of them

    def enter(self, chart: Chart, bar_index: int, hand: Hand | None) -> None:
        self.starts.append(self.starts[-1] + chart.lengths[self.bars[-1]] if self.bars else 0.0)
        self.bars.append(bar_index)
        self.hands.append(hand)


def find_runs(chart: Chart, states: States, path: NDArray[np.int32], moves: NDArray[np.int32]) -> list[Run]:
    runs: list[Run] = []
    last = LOST
    bars, onsets, chains = (column[path].tolist() for column in (states.bar_index, states.onset, states.chain))
    for note, (state, move) in enumerate(zip(path.tolist(), moves.tolist(), strict=True)):
        if state != LOST:
            bar, onset, hand = bars[note], onsets[note], CHAINS[chains[note]]
            if last == LOST or (move == JUMP and not _is_stumble(chart, states, last, state)):
                runs.append(Run())
                runs[-1].enter(chart, bar, hand)
            elif bar != bars[note - 1] or (move == ADVANCE and onset <= onsets[note - 1]):
                for passed in _way(chart, bars[note - 1], bar):
                    runs[-1].enter(chart, passed, hand)
            runs[-1].notes.append(note)
            runs[-1].positions.append(runs[-1].starts[-1] + onset)
        last = state
    for run in runs:
        _restore_dropped_hands(run)
    return runs


def _is_stumble(chart: Chart, states: States, source: int, target: int) -> bool:
    """Whether a jump only strikes the same chord again, or leaves out less than a bar."""
    bar, target_bar = states.bar_index[source], states.bar_index[target]
    if source == target:
        return len({written.onset for written in chart.struck[bar]}) > 1
    bars_on = states.position[target] - states.position[source]
    return bool(0 < bars_on <= 1 and target_bar - bar <= 1)


def _way(chart: Chart, source: int, target: int) -> list[int]:
    """The fewest bars that lead from one bar to another, with the last."""
    ways: list[list[int]] = [[after] for after in chart.following[source]]
    seen = set(chart.following[source])
    for way in ways:
        if way[-1] == target:
            return way
        ways += [[*way, after] for after in chart.following[way[-1]] if after not in seen]
        seen.update(chart.following[way[-1]])
    return [target]


def _restore_dropped_hands(run: Run) -> None:
    if None not in run.hands:
        return
    start = 0
    for end in range(1, len(run.hands) + 1):
        if end == len(run.hands) or run.hands[end] != run.hands[start]:
            if end - start < MIN_ONE_HAND_BARS:
                run.hands[start:end] = [None] * (end - start)
            start = end
