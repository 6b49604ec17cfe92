"""The beam search that puts each strike on a meter's grid while it follows the tempo."""

from typing import NamedTuple

import numpy as np
from numba import njit


class Tuning(NamedTuple):
    """Costs are in nats, and tempos are logs of the seconds in a tick."""

    beam: int = 70
    timing_noise_s: float = 0.02
    timing_spread: float = 0.13  # of an interval's length
    tail: float = 2.5  # how hard large deviations are punished
    follow_s: float = 0.7  # how long the local tempo takes to follow the playing
    settle_s: float = 25.0  # and the overall tempo
    pull: float = 0.25  # how much of the expected tempo is the overall one
    drift: float = 2.0  # the cost, each second, of the squared distance between the two
    usual_quarter_s: float = 0.56
    unusual_tempo: float = 0.12  # the cost, each strike, of the squared distance from it
    accents: float = 0.6
    habit: float = 0.45  # the share of a step's probability that follows from the last step
    echo: float = 0.15  # and from the step at the same place in the last bar
    merge: float = 1.5  # the cost of writing two strikes as one chord
    merge_s: float = 0.035
    odd_bar: float = 22.0


@njit(cache=True)
def search(
    gaps: np.ndarray,
    evidence: np.ndarray,
    levels: np.ndarray,
    by_position: np.ndarray,
    by_habit: np.ndarray,
    beat: int,
    tuning: Tuning,
) -> tuple[float, np.ndarray, np.ndarray]:
    """The best path's cost, and each strike's position in its bar and its step in ticks from the strike before.

    `gaps` are the seconds between strikes. `by_position[position, step]` and `by_habit[position in the beat, last
    step, step]` are probabilities. Of the paths that reach a position at one tempo, only the best goes on.
    """
    bar, longest, count, width, bins = len(levels), by_position.shape[1] - 1, len(gaps) + 1, tuning.beam, 48
    usual = np.log(tuning.usual_quarter_s / 24)
    # A path is a row: cost, position, last step, local tempo, overall tempo, parent, this step.
    slots = np.full((bar * bins, 7), np.inf)
    for position in range(0, bar, 6):
        for slot in range(8, bins - 8, 2):
            tempo = usual + (slot - bins // 2) * 0.09
            cost = 1.2 * levels[position] + 2 * (tempo - usual) ** 2 - tuning.accents * evidence[0, levels[position]]
            slots[position * bins + slot] = np.array([cost, position, 0.0, tempo, tempo, 0.0, 0.0])
    trail = np.zeros((count, 4 * width, 3), np.int16)
    echoes = np.zeros((1, bar), np.uint8)
    paths = slots[:1].copy()
    for at in range(count):
        alive = np.flatnonzero(slots[:, 0] < slots[:, 0].min() + 40)
        before, paths = paths, slots[alive[np.argsort(slots[alive, 0])[: 4 * width if at < 24 else width]]]
        echoes = echoes[paths[:, 5].astype(np.int64)]
        for row in range(len(paths)):
            trail[at, row, 0], trail[at, row, 1], trail[at, row, 2] = paths[row, 5], paths[row, 1], paths[row, 6]
            if paths[row, 6]:
                echoes[row, int(before[int(paths[row, 5]), 1])] = int(paths[row, 6])
        if at == count - 1:
            break
        slots[:, 0] = np.inf
        gap = max(gaps[at], 0.01)
        log_gap, spread = np.log(gap), tuning.timing_spread**2 + (tuning.timing_noise_s / gap) ** 2
        follow, settle = min(0.6, gap / (gap + tuning.follow_s)), min(gap, 1.0) / min(tuning.settle_s, 2 + 0.2 * at)
        for row in range(len(paths)):
            cost, position, last, local, overall = (
                paths[row, 0],
                int(paths[row, 1]),
                int(paths[row, 2]),
                paths[row, 3],
                paths[row, 4],
            )
            cost += (
                tuning.unusual_tempo * (overall - usual) ** 2 + tuning.drift * min(gap, 1.0) * (local - overall) ** 2
            )
            expected = local + tuning.pull * (overall - local)
            ticks = min(gap / np.exp(expected), float(longest))
            for step in range(0, min(longest, int(1.9 * ticks) + 3) + 1):
                if step == 0:
                    total, tempo = cost + tuning.merge + gap / tuning.merge_s, local
                elif step < 0.35 * ticks or not by_position[position, step]:
                    continue
                else:
                    chance = (1 - tuning.habit - tuning.echo) * by_position[position, step]
                    chance += tuning.habit * by_habit[position % beat, min(last, by_habit.shape[1] - 1), step]
                    chance += tuning.echo * (echoes[row, position] == step)
                    error = log_gap - np.log(step) - expected
                    total = cost - np.log(chance) + tuning.tail * np.log1p(error**2 / (2 * tuning.tail * spread))
                    tempo = local + follow * max(-0.35, min(0.35, error + expected - local))
                end = (position + step) % bar
                for shortened in range(2 if step and end and end % beat == 0 else 1):
                    place = 0 if shortened else end
                    final = (
                        total
                        + shortened * tuning.odd_bar
                        - (step > 0) * tuning.accents * evidence[at + 1, levels[place]]
                    )
                    slot = place * bins + max(0, min(bins - 1, int((tempo - usual) / 0.09 + bins // 2)))
                    if final < slots[slot, 0]:
                        slots[slot, 0], slots[slot, 1], slots[slot, 2], slots[slot, 3] = (
                            final,
                            place,
                            step or last,
                            tempo,
                        )
                        slots[slot, 4], slots[slot, 5], slots[slot, 6] = overall + settle * (tempo - overall), row, step
    positions, steps, row = np.zeros(count, np.int64), np.zeros(count, np.int64), 0
    for at in range(count - 1, -1, -1):
        row, positions[at], steps[at] = trail[at, row, 0], trail[at, row, 1], trail[at, row, 2]
    return paths[0, 0], positions, steps
