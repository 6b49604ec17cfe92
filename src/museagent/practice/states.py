"""The top layer of the hidden Markov model: one state for each moment at which keys go down.

There are three chains of states, for both hands, the right alone and the left alone.
A set of keys is a 64-bit mask, in which keys 64 semitones apart share a bit.
"""

from collections.abc import Collection
from itertools import accumulate, groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from museagent.practice.chart import Chart
from museagent.score.lookup import Hand

CHAINS: tuple[Hand | None, ...] = (None, "right", "left")


class States(NamedTuple):
    """Parallel arrays. State `s` has the edges from `first_edge[s]` up to `first_edge[s + 1]`."""

    chain: NDArray[np.int64]  # position in `CHAINS`
    bar_index: NDArray[np.int64]
    onset: NDArray[np.float64]  # quarter notes from the start of the bar
    position: NDArray[np.float64]  # bars from the start of the score
    due: NDArray[np.uint64]  # keys that must be struck
    free: NDArray[np.uint64]  # keys that may be: ornaments, grace notes, cues
    opens_bar: NDArray[np.bool_]
    unassigned: NDArray[np.bool_]
    first_edge: NDArray[np.int64]
    edge_target: NDArray[np.int64]
    edge_quarters: NDArray[np.float64]


def build_states(chart: Chart, assigned: Collection[int] | None = None) -> States:
    """`assigned` holds the positions of the bars that the player was asked for, which settles twin passages."""
    starts = [0.0, *accumulate(chart.lengths)]
    rows: list[tuple[int, int, float, int, int, bool]] = []
    edges: list[list[tuple[int, float]]] = []
    two_hands = len({written.hand for bar in chart.struck for written in bar}) > 1
    for chain in range(len(CHAINS) if two_hands else 1):
        first = len(rows)
        rows += _moments(chart, chain, starts)
        openers = {row[1]: (state, row[2]) for state, row in enumerate(rows[first:], first) if row[5]}
        for state in range(first, len(rows)):
            bar_index, onset = rows[state][1:3]
            if state + 1 < len(rows) and rows[state + 1][1] == bar_index:
                edges.append([(state + 1, rows[state + 1][2] - onset)])
            else:
                edges.append(_onward(chart, openers, bar_index, max(chart.lengths[bar_index] - onset, 0.0)))
    chains, bars, onsets, due, free, opens = zip(*rows, strict=True)
    bar_array, onset_array = np.array(bars), np.array(onsets)
    return States(
        np.array(chains),
        bar_array,
        onset_array,
        bar_array + onset_array / np.maximum(np.array(chart.lengths)[bar_array], 0.25),
        np.array(due, np.uint64),
        np.array(free, np.uint64),
        np.array(opens),
        np.zeros(len(rows), bool) if assigned is None else ~np.isin(bar_array, list(assigned)),
        np.array([0, *accumulate(map(len, edges))]),
        np.array([target for out in edges for target, _ in out], np.int64),
        np.array([quarters for out in edges for _, quarters in out], np.float64),
    )


def _moments(chart: Chart, chain: int, starts: list[float]) -> list[tuple[int, int, float, int, int, bool]]:
    hand = CHAINS[chain]
    rows: list[tuple[int, int, float, int, int, bool]] = []
    decorations: list[tuple[float, int]] = []  # until when, which keys
    for index, bar in enumerate(chart.struck):
        notes = bar if hand is None else [written for written in bar if written.hand == hand]
        for count, (onset, together) in enumerate(groupby(notes, lambda written: written.onset)):
            now = starts[index] + onset
            decorations = [(until, keys) for until, keys in decorations if until > now + 1e-6]
            due = early = 0
            free = sum({1 << held.midi % 64 for held in chart.held[index] if held.onset == onset == 0})
            for written in together:
                key = 1 << written.midi % 64
                if written.lead:
                    early |= key
                elif written.optional:
                    free |= key
                else:
                    due |= key
                if written.decoration:
                    keys = sum({1 << midi % 64 for midi in written.decoration})
                    decorations.append((now + written.duration, keys))
            for _, keys in decorations:
                free |= keys
            if early and rows:
                rows[-1] = (*rows[-1][:4], rows[-1][4] | early, rows[-1][5])
            rows.append((chain, index, onset, due, free | early, count == 0))
    return rows


def _onward(
    chart: Chart, openers: dict[int, tuple[int, float]], bar_index: int, quarters: float
) -> list[tuple[int, float]]:
    """The states that can come first after a bar, across empty bars, each with its distance."""
    found, seen, queue = [], set(), [(bar_index, quarters)]
    for bar, distance in queue:
        for after in chart.following[bar]:
            if after not in seen:
                seen.add(after)
                if after in openers:
                    found.append((openers[after][0], distance + openers[after][1]))
                else:
                    queue.append((after, distance + chart.lengths[after]))
    return found
