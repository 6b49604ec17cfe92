"""Human-like piano playing: a score with rubato, dynamics, articulation and pedal, or made-up exercises."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from museagent.score import Score
from museagent.score.lookup import struck_notes
from museagent.score.performance import Pedal, Performance, PlayedNote

LOWEST_KEY, HIGHEST_KEY = 21, 108
FASTEST_REPEAT_S = 0.07  # a key cannot be struck again sooner

_CHORDS = ((0, 4, 7), (0, 3, 7), (0, 4, 7, 10), (0, 3, 6, 9), (0, 3, 7, 10), (0, 5, 7), (0,), (0, 7))
_SCALES = ((0, 2, 4, 5, 7, 9, 11), (0, 2, 3, 5, 7, 8, 11), tuple(range(12)))

_Strike = tuple[float, float, int]  # onset and length in seconds, and pitch
_Figure = Callable[[np.random.Generator, float], Iterator[_Strike]]


def perform(score: Score, *, quarters_per_minute: float = 100.0, seed: int = 0) -> Performance:
    """The bars as printed, without repeats, as one of many possible pianists would play them."""
    rng = np.random.default_rng(seed)
    notes = struck_notes(score)
    if not notes:
        return Performance(())
    beats = np.arange(int(max(note.start + note.duration for note in notes)) + 2)
    clock = np.cumsum(60 / quarters_per_minute * np.exp(0.1 * _drift(rng, beats, 4.0)))
    starts = np.interp([float(note.start) for note in notes], beats, clock)
    ends = np.interp([float(note.start + note.duration) for note in notes], beats, clock)
    strikes = []
    for note, start, end in zip(notes, starts, ends, strict=True):
        if note.chord.grace:
            start, end = start - rng.uniform(0.05, 0.12), start
        elif "staccato" in note.chord.articulations:
            end = start + min(0.12, (end - start) / 2)
        strikes.append((start, end - start, note.sounding.midi))
    return _humanise(strikes, rng)


def improvise(seconds: float, *, seed: int = 0) -> Performance:
    """Chords, runs, arpeggios, trills and repeated notes over the whole keyboard, one or two figures at a time."""
    rng = np.random.default_rng(seed)
    figures: tuple[_Figure, ...] = (_chords, _chords, _chords, _run, _run, _alternation, _scatter)
    strikes: list[_Strike] = []
    now = 0.5
    while now < seconds:
        length = min(rng.uniform(2, 6), seconds - now)
        pulse = float(np.exp(rng.uniform(np.log(0.065), np.log(0.35))))
        for hand in range(rng.choice([1, 2, 2])):
            step = pulse * (rng.choice([1, 2, 3, 4, 8]) if hand else 1)
            for onset, held, pitch in figures[rng.integers(len(figures))](rng, step):
                if onset >= length:
                    break
                strikes.append((now + onset, held, pitch))
        now += length + rng.choice([0, 0, 0.3, 1.5])
    return _humanise(strikes, rng)


def damper_times(performance: Performance) -> list[float]:
    """When each note stops sounding: at its release, at the pedal's, or when its key is struck again."""
    downs = [pedal.onset for pedal in performance.pedals]
    next_strike: dict[int, float] = {}
    times = []
    for note in reversed(performance.notes):
        index = bisect_right(downs, note.offset) - 1
        end = max(note.offset, performance.pedals[index].offset) if index >= 0 else note.offset
        times.append(min(end, next_strike.get(note.pitch, end)))
        next_strike[note.pitch] = note.onset
    return times[::-1]


def _drift(rng: np.random.Generator, times: np.ndarray, period: float) -> np.ndarray:
    """A random curve of about unit spread that turns once in `period`."""
    knots = np.arange(times.min(), times.max() + 2 * period, period)
    return np.interp(times, knots, rng.normal(size=len(knots)))


def _humanise(strikes: list[_Strike], rng: np.random.Generator) -> Performance:
    strikes = sorted(strike for strike in strikes if LOWEST_KEY <= strike[2] <= HIGHEST_KEY)
    if not strikes:
        return Performance(())
    onsets, lengths, pitches = np.array(strikes).T
    count = len(onsets)
    on_top = np.append(np.diff(onsets) > 1e-3, True)
    velocities = rng.normal(58, 6) + 13 * _drift(rng, onsets, 5.0) + rng.normal(0, rng.uniform(3, 9), count)
    velocities += on_top * rng.uniform(0, 14) + (pitches - 60) * rng.uniform(0, 0.25)
    touch = np.clip(0.85 + 0.25 * _drift(rng, onsets, 6.0) + rng.normal(0, 0.08, count), 0.25, 1.2)
    held = np.maximum(0.04, np.minimum(lengths * touch, lengths + 0.06))
    pedals = _pedalling(np.unique(onsets), rng)
    onsets = np.maximum(0, onsets + rng.normal(0, rng.choice([0.002, 0.008, 0.015, 0.025]), count))

    notes: list[PlayedNote] = []
    last: dict[int, int] = {}
    for index in np.argsort(onsets):
        onset, pitch = float(onsets[index]), int(pitches[index])
        if pitch in last:
            before = notes[last[pitch]]
            if onset - before.onset < FASTEST_REPEAT_S:
                continue
            notes[last[pitch]] = replace(before, offset=min(before.offset, onset - 0.03))
        last[pitch] = len(notes)
        notes.append(PlayedNote(onset, onset + float(held[index]), pitch, int(min(120, max(15, velocities[index])))))
    return Performance(tuple(notes), pedals)


def _pedalling(onsets: np.ndarray, rng: np.random.Generator) -> tuple[Pedal, ...]:
    """Legato pedalling: up as a note is struck, down again just after."""
    share, typical_s = rng.choice([0, 0.3, 0.8, 1]), rng.uniform(0.5, 2.2)
    pedals, index = [], 0
    while index < len(onsets):
        end = onsets[index] + typical_s * rng.uniform(0.6, 1.6)
        following = int(np.searchsorted(onsets, end))
        if rng.random() < share:
            up = onsets[following] + 0.02 if following < len(onsets) else end
            pedals.append(Pedal(float(onsets[index] + rng.uniform(0.1, 0.2)), float(up)))
        index = following
    return tuple(pedals)


def _keys(rng: np.random.Generator, steps: tuple[int, ...]) -> np.ndarray:
    keys = np.arange(LOWEST_KEY, HIGHEST_KEY + 1)
    return keys[np.isin((keys - rng.integers(12)) % 12, steps)]


def _chords(rng: np.random.Generator, step_s: float) -> Iterator[_Strike]:
    centre, reach, most = rng.uniform(38, 90), rng.choice([7, 9, 14, 26]), rng.integers(2, 8)
    roll_s, step_s, now = rng.choice([0, 0, 0, 0, 0.03]), max(step_s, 0.13), 0.0
    while True:
        keys = _keys(rng, _CHORDS[rng.integers(len(_CHORDS))])
        keys = keys[np.abs(keys - centre) <= reach]
        chord = np.sort(rng.permutation(keys)[:most])
        for _ in range(rng.choice([1, 1, 2, 4])):
            length = step_s * rng.choice([1, 1, 2, 3])
            for place, pitch in enumerate(chord):
                yield now + place * roll_s, length, int(pitch)
            now += length


def _run(rng: np.random.Generator, step_s: float) -> Iterator[_Strike]:
    """A scale or arpeggio, alone or doubled in octaves, thirds or sixths."""
    shapes = _SCALES + _CHORDS[:4]
    steps = shapes[rng.integers(len(shapes))]
    keys, doubling = _keys(rng, steps), rng.choice([0, 0, 0, len(steps), len(steps), 2, 5])
    place, direction, turning, now = rng.integers(len(keys)), 1, rng.choice([0.03, 0.15, 0.5]), 0.0
    while True:
        for index in {place, min(place + doubling, len(keys) - 1)}:
            yield now, step_s, int(keys[index])
        if rng.random() < turning:
            direction = -direction
        if not 0 <= place + direction < len(keys):
            direction = -direction
        place, now = place + direction, now + step_s


def _alternation(rng: np.random.Generator, step_s: float) -> Iterator[_Strike]:
    """A trill, tremolo, repeated note or Alberti bass."""
    patterns = ((0, 1), (0, 2), (0, 12), (0,), (0, 7, 4, 7), (0, 7, 12), (0, 12, 19, 12))
    now = 0.0
    while True:
        root = int(rng.integers(26, 96))
        for interval in patterns[rng.integers(len(patterns))] * int(rng.integers(2, 8)):
            yield now, step_s, root + interval
            now += step_s


def _scatter(rng: np.random.Generator, step_s: float) -> Iterator[_Strike]:
    """Unrelated keys, some with a neighbour caught by mistake."""
    now = 0.0
    while True:
        pitch, length = int(rng.integers(LOWEST_KEY, HIGHEST_KEY + 1)), step_s * rng.uniform(0.5, 8)
        yield now, length, pitch
        if rng.random() < 0.25:
            yield now, length, pitch + int(rng.choice([-2, -1, 1, 2, 12]))
        now += step_s * rng.integers(1, 4)
