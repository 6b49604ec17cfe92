"""Beam Viterbi decoding of played notes through `States`.

Inside a state, the bottom layer says what each note is: one of the chord, a late note of the last chord, an ornament or
a slip. Each surviving path carries the keys that it still waits for and its own tempo. Any state can be jumped to, at a
cost that falls after a pause and grows with distance. One more state, `LOST`, takes playing that is not in the score.
All costs are negative log probabilities.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from museagent.practice.states import States

LOST = -1
STAY, ADVANCE, JUMP = 0, 1, 2

FREE_NOTE = 1.3
LATE_NOTE = 0.3  # on top of what was paid for missing it
OCTAVE_SLIP = 3.6
NEAR_SLIP = 4.4
SLIP_AGAIN = 2.0  # the same way as the last slip: a hand in the wrong place stays there
EXTRA_NOTE = 5.5
MISSED_NOTE = 1.8
SKIPPED_STATE = 1.2
MAX_SKIPPED_STATES = 4
JUMP_AFTER_PAUSE = 7.0
JUMP_AT_ONCE = 12.0
FAR_JUMP_AT_ONCE = 3.0  # times the logarithm of the distance: keeps a faulty take from hopping to a twin passage
JUMP_INTO_BAR = 2.5
JUMP_FORWARD = 2.0
JUMP_TO_START = 0.8  # in place of the cost of distance
CHANGE_OF_HANDS = 2.5
ONE_HAND_NOTE = 0.04
UNASSIGNED_NOTE = 0.1
LOST_NOTE = 3.3
GETTING_LOST = 9.0  # after a pause; twice that without one
BEAM = 27.0
MAX_PATHS = 1200
JUMP_SOURCES = 3

_PATH = np.dtype(
    [
        ("state", np.int64),
        ("cost", np.float64),
        ("waiting", np.uint64),  # keys of this state not struck yet
        ("owed", np.uint64),  # keys that the last states went without
        ("entered", np.float64),  # seconds
        ("pace", np.float64),  # seconds a quarter note; 0 while unknown
        ("slip", np.int64),  # 1 or -1 if the last notes were a step too high or low, else 0
        ("parent", np.int64),  # in the trail
        ("move", np.int64),
    ]
)
_NONE = np.uint64(0)


@njit(cache=True, inline="always")
def _key(pitch: int) -> np.uint64:
    return np.uint64(1) << np.uint64(pitch % 64)


@njit(cache=True)
def _missing(keys: np.uint64) -> float:
    """The cost of leaving keys out. Each costs less than the last, since a hand misses a chord as a whole."""
    cost, each = 0.0, MISSED_NOTE
    while keys:
        keys &= keys - np.uint64(1)
        cost += each
        each *= 0.8
    return cost


@njit(cache=True)
def _strike(pitch: int, waiting: np.uint64, free: np.uint64, slip: int) -> tuple[float, np.uint64, int]:
    """The cost of a note, the keys left waiting after it, and which way it slipped."""
    if waiting & _key(pitch):
        return 0.0, waiting & ~_key(pitch), 0
    if free & _key(pitch):
        return FREE_NOTE, waiting, 0
    for step in (1, -1, 12, -12, 2, -2):
        if waiting & _key(pitch - step):
            way = 0 if abs(step) == 12 else np.sign(step)
            cost = OCTAVE_SLIP if not way else SLIP_AGAIN if way == slip else NEAR_SLIP
            return cost, waiting & ~_key(pitch - step), way
    return EXTRA_NOTE, waiting, 0


@njit(cache=True)
def _offer(paths, slots, count, state, cost, waiting, owed, entered, pace, slip, parent, move) -> int:  # type: ignore[no-untyped-def]
    """Keep a path if it is the cheapest into its state. Returns the new number of paths."""
    slot = slots[state]
    if slot < 0:
        slot = slots[state] = count
        count += 1
    elif paths[slot].cost <= cost:
        return count
    path = paths[slot]
    path.state, path.cost, path.waiting, path.owed = state, cost, waiting, owed
    path.entered, path.pace, path.slip, path.parent, path.move = entered, pace, slip, parent, move
    return count


@njit(cache=True)
def _stay(states, old, paths, slots, count, pitch, now, gap) -> int:  # type: ignore[no-untyped-def]
    cost, waiting, slip = _strike(pitch, old.waiting, states.free[old.state], old.slip)
    slip = slip or old.slip
    owed = old.owed
    spread = min(max(gap - 0.04, 0.0) * 14.0, 3.0 + gap)
    if cost > 0 and owed & _key(pitch):
        cost, waiting, owed = LATE_NOTE + 0.5 * spread, old.waiting, owed & ~_key(pitch)
    elif cost == FREE_NOTE:
        cost += min(max(gap - 0.2, 0.0) * 4.0, 2.0)
    elif waiting != old.waiting:
        cost += spread * (0.3 if states.free[old.state] else 1.0)
        if cost > EXTRA_NOTE:
            cost, waiting = EXTRA_NOTE, old.waiting
    return _offer(
        paths, slots, count, old.state, old.cost + cost, waiting, owed, old.entered, old.pace, slip, old.parent, STAY
    )


@njit(cache=True)
def _advance(states, old, paths, slots, count, pitch, now, limit, stack) -> int:  # type: ignore[no-untyped-def]
    """Offer the next state, and those a few skips on. `stack` is working space."""
    elapsed = now - old.entered
    top = stack[0]
    top.state, top.cost, top.owed, top.entered, top.move = (
        old.state,
        old.cost + _missing(old.waiting),
        old.waiting,
        0,
        0,
    )
    depth = 1
    while depth:
        depth -= 1
        top = stack[depth]
        source, base, owed, distance, skips = top.state, top.cost, top.owed, top.entered, top.move
        for edge in range(states.first_edge[source], states.first_edge[source + 1]):
            state, quarters = states.edge_target[edge], distance + states.edge_quarters[edge]
            route = base + (0.3 if edge > states.first_edge[source] else 0.0)
            cost, waiting, slip = _strike(pitch, states.due[state], states.free[state], old.slip)
            if route + cost < limit:
                pace = elapsed / max(quarters, 0.01)
                if old.pace:
                    error = np.log((elapsed + 0.04) / (old.pace * quarters + 0.04))
                    cost += min(1.2 * error, 1.8) if error > 0 else min(-1.8 * error, 4.0)
                    pace = old.pace * np.exp(0.25 * min(max(error, -0.7), 0.7))
                else:
                    cost += 0.5 if elapsed > 0.05 else 3.0
                    pace = pace if elapsed > 0.05 else 0.0
                late = owed | (old.owed if elapsed < 0.25 else _NONE)
                count = _offer(
                    paths, slots, count, state, route + cost, waiting, late, now, pace, slip, old.parent, ADVANCE
                )
            due = states.due[state]
            route += _missing(due) + SKIPPED_STATE if due else 0.1
            if (skips < MAX_SKIPPED_STATES or not due) and skips < 32 and route < limit and depth < len(stack):
                top = stack[depth]
                top.state, top.cost, top.owed, top.entered, top.move = state, route, owed | due, quarters, skips + 1
                depth += 1
    return count


@njit(cache=True)
def _pause(states, old, now, gap) -> float:  # type: ignore[no-untyped-def]
    """From 0 to 1, how much the wait for this note is like a break. A long note held for its time is less so."""
    pause = min(max(np.log(max(gap, 0.01) / 0.15) / np.log(6.0), 0.0), 1.0)
    if old.state != LOST and states.first_edge[old.state] < states.first_edge[old.state + 1]:
        expected = old.pace * states.edge_quarters[states.first_edge[old.state]]
        if 0.7 * expected < now - old.entered < 1.4 * expected:
            return 0.4 * pause
    return pause


@njit(cache=True)
def _jump(states, old, paths, slots, count, pitch, now, gap, limit) -> int:  # type: ignore[no-untyped-def]
    """Offer every state that has this key."""
    pause = _pause(states, old, now, gap)
    base = old.cost + JUMP_AT_ONCE + (JUMP_AFTER_PAUSE - JUMP_AT_ONCE) * pause
    lost = old.state == LOST
    base += -JUMP_AFTER_PAUSE if lost else min(_missing(old.waiting), MISSED_NOTE)
    key = _key(pitch)
    for state in range(len(states.due) if base < limit else 0):
        if not (states.due[state] | (states.free[state] if states.opens_bar[state] else _NONE)) & key:
            continue
        cost = (
            base + (0.0 if states.opens_bar[state] else JUMP_INTO_BAR) + (0.0 if states.due[state] & key else FREE_NOTE)
        )
        if lost:
            bars = states.position[state] - states.position[0]
            cost += (CHANGE_OF_HANDS if states.chain[state] else 0.0) + (
                3.0 + 0.2 * np.log1p(bars) if bars >= 1 else 0.0
            )
        else:
            bars = states.position[state] - states.position[old.state]
            far = 0.8 * np.log1p(abs(bars)) + (JUMP_FORWARD if bars > 0 else 0.0)
            cost += min(far, JUMP_TO_START) if states.position[state] == states.position[0] else far
            cost += FAR_JUMP_AT_ONCE * (1 - pause) * np.log1p(max(abs(bars) - 2, 0))
            cost += CHANGE_OF_HANDS if states.chain[state] != states.chain[old.state] else 0.0
        if cost < limit:
            waiting = states.due[state] & ~key
            count = _offer(paths, slots, count, state, cost, waiting, _NONE, now, old.pace, 0, old.parent, JUMP)
    return count


@njit(cache=True)
def decode(
    states: States, pitches: NDArray[np.int64], onsets: NDArray[np.float64], may_jump: bool
) -> tuple[NDArray[np.int32], NDArray[np.int32], float]:
    """For each note its state and the move that reached it, and the cost of the whole path."""
    size = len(states.due) + 1  # index `LOST` is the last
    alive, paths, stack = np.zeros(size, _PATH), np.zeros(size, _PATH), np.zeros(64, _PATH)
    slots = np.full(size, -1)
    trail = np.empty((1 << 16, 2), np.int32)  # parent; state and move
    alive[0].state, alive[0].parent = LOST, -1
    living, used = 1, 0
    for step in range(len(pitches)):
        pitch, now = pitches[step], onsets[step]
        gap = now - onsets[step - 1] if step else 10.0
        best = alive[0].cost
        limit, count = best + BEAM, 0
        for rank in range(living):
            old = alive[rank]
            if old.state != LOST:
                count = _stay(states, old, paths, slots, count, pitch, now, gap)
                count = _advance(states, old, paths, slots, count, pitch, now, limit, stack)
            if old.state == LOST or (may_jump and rank < JUMP_SOURCES and old.cost < best + 4.0 and gap > 0.03):
                count = _jump(states, old, paths, slots, count, pitch, now, gap, limit)
            if old.state == LOST or (may_jump and rank == 0):
                cost = (
                    old.cost
                    + LOST_NOTE
                    + (0.0 if old.state == LOST else GETTING_LOST * (2 - _pause(states, old, now, gap)))
                )
                count = _offer(paths, slots, count, LOST, cost, _NONE, _NONE, now, 0.0, 0, old.parent, STAY)
        costs = np.empty(count)
        for slot in range(count):
            path = paths[slot]
            slots[path.state] = -1
            if path.state != LOST:
                path.cost += (
                    ONE_HAND_NOTE * (states.chain[path.state] > 0) + UNASSIGNED_NOTE * states.unassigned[path.state]
                )
            costs[slot] = path.cost
        order = np.argsort(costs, kind="mergesort")
        if used + count > len(trail):
            trail = np.concatenate((trail, np.empty((len(trail) + count, 2), np.int32)))
        living = 0
        for slot in order[:MAX_PATHS]:
            if costs[slot] > costs[order[0]] + BEAM:
                break
            alive[living] = paths[slot]
            trail[used, 0], trail[used, 1] = paths[slot].parent, paths[slot].state * 4 + paths[slot].move
            alive[living].parent = used
            living, used = living + 1, used + 1
    steps = np.empty(len(pitches), np.int32)
    link = alive[0].parent
    for step in range(len(pitches) - 1, -1, -1):
        link, steps[step] = trail[link, 0], trail[link, 1]
    return steps >> 2, steps & 3, alive[0].cost
