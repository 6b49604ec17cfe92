"""Hearing a recording of any length through overlapping windows, in constant memory."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Protocol

import numpy as np

from museagent.score import PlayedNote

PEDAL = 0  # the pitch under which engines report the sustaining pedal
THRESHOLD = 0.5  # the confidence from which an event is a note, and below which it is a trace
SAME_STRIKE_S = 0.04  # two windows may time one strike this far apart
_AT_EDGE_S = 0.25


class Engine(Protocol):
    sample_rate: int
    window: int  # samples heard at once
    margin: int  # samples at each end that only give context

    def hear(self, samples: np.ndarray) -> list[PlayedNote]:
        """Notes, pedals and faint traces, timed from the window's start. What is already sounding starts there."""


def windows(blocks: Iterable[np.ndarray], engine: Engine) -> Iterator[tuple[float, np.ndarray]]:
    """Each window with its start in seconds. The first starts before the recording; the last may be short."""
    step = engine.window - 2 * engine.margin
    start, held = -engine.margin, np.zeros(engine.margin, np.float32)
    for block in blocks:
        held = np.concatenate([held, block])
        while len(held) >= engine.window:
            yield start / engine.sample_rate, held[: engine.window]
            start, held = start + step, held[step:]
    while len(held) > engine.margin:
        yield start / engine.sample_rate, held
        start, held = start + step, held[step:]


def stitch(heard: Iterable[tuple[float, list[PlayedNote]]], engine: Engine) -> list[PlayedNote]:
    """One list, in order of onset, from each window's start and events.

    A strike belongs to the window that has it clear of the margins. A later window may lengthen the note.
    """
    window_s, margin_s = engine.window / engine.sample_rate, engine.margin / engine.sample_rate
    by_pitch: dict[int, list[PlayedNote]] = defaultdict(list)
    unfinished: dict[int, int] = {}  # by pitch, the position of the note that ran into the last window's end
    for start, events in heard:
        carried, unfinished = unfinished, {}
        for event in sorted(events, key=lambda event: event.onset):
            if event.onset > window_s - margin_s + SAME_STRIKE_S:
                continue
            kept = by_pitch[event.pitch]
            placed = replace(event, onset=start + event.onset, offset=start + event.offset)
            position = len(kept)
            if event.onset < margin_s - SAME_STRIKE_S:
                if event.pitch not in carried or event.offset < margin_s:
                    continue
                position = carried[event.pitch]
                kept[position] = replace(kept[position], offset=placed.offset)
            elif kept and placed.onset - kept[-1].onset < SAME_STRIKE_S:
                position -= 1
                if placed.confidence >= min(kept[-1].confidence, THRESHOLD):
                    kept[-1] = placed
            else:
                kept.append(placed)
            if event.offset > window_s - _AT_EDGE_S and kept[position].confidence >= THRESHOLD:
                unfinished[event.pitch] = position
    return sorted((event for kept in by_pitch.values() for event in kept), key=lambda event: (event.onset, event.pitch))
