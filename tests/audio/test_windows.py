from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from museagent.audio.windows import stitch, windows
from museagent.score import PlayedNote


class Oracle:
    """Hears a sample of value p as key p being down."""

    sample_rate, window, margin = 100, 1000, 100

    def hear(self, samples):
        edges = [0, *np.flatnonzero(np.diff(samples)) + 1, len(samples)]
        return [PlayedNote(a / 100, b / 100, int(samples[a])) for a, b in pairwise(edges) if samples[a]]


@given(st.lists(st.tuples(st.integers(5, 300), st.integers(5, 2500), st.integers(60, 62)), max_size=12))
def test_notes_come_through_whole_wherever_the_windows_fall(pattern):
    engine, blocks, expected = Oracle(), [], []
    for rest, length, pitch in pattern:
        start = sum(map(len, blocks)) + rest
        expected += [start / 100, (start + length) / 100, pitch]
        blocks += [np.zeros(rest), np.full(length, pitch)]
    notes = stitch(((start, engine.hear(samples)) for start, samples in windows(blocks, engine)), engine)
    assert [value for note in notes for value in (note.onset, note.offset, note.pitch)] == pytest.approx(expected)


def test_a_strike_on_the_seam_counts_once_and_a_note_beats_a_trace():
    heard = [(0.0, [PlayedNote(8.99, 9.3, 60, confidence=0.9)]), (8.0, [PlayedNote(1.01, 1.3, 60, confidence=0.2)])]
    assert [note.confidence for note in stitch(heard, Oracle())] == [0.9]
