"""Scores played with rubato, spread chords, uneven touch and ornaments, for fitting and tuning `notate`."""

import random
from collections import defaultdict
from fractions import Fraction
from itertools import pairwise
from math import exp, log
from pathlib import Path

import numpy as np

from museagent.formats import read_score
from museagent.score import PlayedNote, Score
from museagent.score.excerpt import excerpt
from museagent.score.lookup import TimedNote, hand_staves, struck_notes

BARS = 48


def piano_score(path: Path) -> Score | None:
    """The first bars of a file's piano part; half the songs keep their tune too, as a piano piece would have one."""
    score = read_score(path)
    if not (hands := hand_staves(score)) or len(score.staves) > 3:
        return None
    return excerpt(score, range(BARS), staves=None if len(path.name) % 2 else hands.values())


def play(score: Score, rng: random.Random) -> list[tuple[PlayedNote, TimedNote]]:
    chords: dict[Fraction, dict[int, TimedNote]] = defaultdict(dict)
    for note in struck_notes(score):
        chords[note.start][note.sounding.midi + 128 * bool(note.chord.grace)] = note
    starts = sorted(chords)
    clock = _clock(score, starts, rng)
    looseness, legato, stress = rng.uniform(0.005, 0.018), rng.uniform(0.55, 1.0), rng.uniform(0, 4)
    played, level = [], 64.0
    for start in starts:
        level += rng.gauss(0, 3) + 0.1 * (64 - level)
        shift, roll = rng.gauss(0, looseness), 0.03 * (rng.random() < 0.015)
        for rank, (_, note) in enumerate(sorted(chords[start].items())):
            top = rank == len(chords[start]) - 1
            onset = clock(start) + shift + rng.gauss(0, looseness) + roll * rank - 0.01 * top
            length = clock(start + note.duration) - clock(start)
            touch = 0.4 if "staccato" in note.chord.articulations else legato + 0.15 * top
            offset = onset + max(0.04, length * min(1.1, touch * exp(rng.gauss(0, 0.25))) + rng.gauss(0.01, 0.03))
            velocity = round(level + 8 * top + stress * (note.chord.onset == 0) + rng.gauss(0, 6))
            if note.chord.grace:
                onset = clock(start) - rng.uniform(0.05, 0.13)
                offset = onset + 0.08
            played.append((PlayedNote(onset, offset, note.sounding.midi, velocity), note))
    return sorted(played, key=lambda pair: pair[0].onset)


def _clock(score: Score, starts: list[Fraction], rng: random.Random):
    """Seconds for a score time: a tempo that wanders, slows at phrase ends and lingers on single notes."""
    marked = next((mark.metronome for bar in score.bars[:2] for mark in bar.marks if mark.metronome), None)
    typical = float(sorted(b - a for a, b in pairwise(starts))[len(starts) // 2])
    quarter_s = 60 / marked.quarters_per_minute if marked else 0.65 * (0.5 / typical) ** 0.35
    quarter_s = max(0.09 / typical, quarter_s * exp(rng.gauss(-0.1, 0.2)))
    rubato, phrase = rng.uniform(0.02, 0.16), 4 * float(score.bars[len(score.bars) // 2].length)
    lead = float(score.bars[0].length) * (score.bars[0].number == 0)
    knots, times, wander = [*map(float, starts), float(starts[-1]) + 16], [1.0], 0.0
    for before, after in pairwise(knots):
        keep = exp(-(after - before) * quarter_s / 2.5)
        wander = keep * wander + rng.gauss(0, rubato) * (1 - keep**2) ** 0.5
        closing = 2.5 * rubato * (((before - lead) % phrase) / phrase) ** 6
        lingering = log(rng.uniform(1.2, 1.9)) * (rng.random() < 0.12 * rubato)
        times.append(
            times[-1]
            + (after - before) * quarter_s * exp(wander + closing + lingering + rng.gauss(0, 0.03 + rubato / 3))
        )
    return lambda time: float(np.interp(float(time), knots, times))
