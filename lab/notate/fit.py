"""Fit `notate`'s step counts and accent network on songs: python lab/notate/fit.py SONGS_FOLDER [COUNT]

Every fifth file is left out, for tuning.
"""

import random
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
from playing import piano_score, play

from museagent import notate
from museagent.notate.accents import features, strikes_of
from museagent.notate.grid import LEVELS, LONGEST_STEP, METERS, TICKS, bar_ticks, beat_ticks, is_step, level
from museagent.score import Meter

HIDDEN = 48
LAST_STEPS = 49  # longer ones share the last row


def songs(folder: Path, *, tuning: bool) -> list[Path]:
    paths = sorted(folder.rglob("*.mxl"))
    random.Random(0).shuffle(paths)
    return [path for at, path in enumerate(paths) if (at % 5 == 0) == tuning]


def grid_place(score, note):
    """A note's meter and position in ticks, or None if the grid has no place for it."""
    bar = score.bars[note.bar_index]
    meter = bar.meter and Meter(*((4, 4) if str(bar.meter) == "2/2" else (bar.meter.beats, bar.meter.unit)))
    if meter not in METERS or note.chord.grace or (bar.length != meter.length and note.bar_index):
        return None
    position = (note.chord.onset + meter.length - bar.length) * TICKS
    return (meter, int(position)) if position.denominator == 1 and 0 <= position < bar_ticks(meter) else None


def count_steps(score, played, tables) -> None:
    places = sorted({note.start: place for _, note in played if (place := grid_place(score, note))}.items())
    last = 0
    for (start, (meter, position)), (following, _) in pairwise(places):
        step = int((following - start) * TICKS)
        if step <= LONGEST_STEP and is_step(position, step):
            tables[f"steps_{meter.beats}_{meter.unit}"][position, step] += 1
            tables[f"habits_{beat_ticks(meter)}"][position % beat_ticks(meter), min(last, LAST_STEPS - 1), step] += 1
        last = step


def train(inputs: np.ndarray, labels: np.ndarray, epochs: int = 12) -> dict[str, np.ndarray]:
    """One hidden layer, by Adam with weight decay and dropped inputs."""
    rng = np.random.default_rng(0)
    shapes = {
        "hidden": (inputs.shape[1], HIDDEN),
        "hidden_bias": HIDDEN,
        "output": (HIDDEN, LEVELS),
        "output_bias": LEVELS,
    }
    weights = {name: rng.normal(0, 0.1, shape).astype(np.float32) for name, shape in shapes.items()}
    means, squares = dict.fromkeys(shapes, 0.0), dict.fromkeys(shapes, 1e-4)
    for epoch in range(epochs):
        rate = 3e-3 * (1 - epoch / epochs)
        for batch in np.array_split(rng.permutation(len(inputs)), len(inputs) // 256):
            x = inputs[batch] * (rng.random(inputs[batch].shape, np.float32) > 0.1) / np.float32(0.9)
            hidden = np.maximum(0, x @ weights["hidden"] + weights["hidden_bias"])
            odds = np.exp(hidden @ weights["output"] + weights["output_bias"])
            error = (odds / odds.sum(1, keepdims=True) - np.eye(LEVELS, dtype=np.float32)[labels[batch]]) / len(batch)
            inner = (error @ weights["output"].T) * (hidden > 0)
            for name, slope in zip(shapes, (x.T @ inner, inner.sum(0), hidden.T @ error, error.sum(0)), strict=True):
                means[name], squares[name] = 0.9 * means[name] + 0.1 * slope, 0.99 * squares[name] + 0.01 * slope**2
                weights[name] -= rate * (means[name] / (np.sqrt(squares[name]) + 1e-8) + 0.05 * weights[name])
    return weights | {"level_prior": np.log(np.bincount(labels) / len(labels))}


def main(folder: Path, count: int) -> None:
    rng, inputs, labels = random.Random(0), [], []
    tables = {f"steps_{m.beats}_{m.unit}": np.zeros((bar_ticks(m), LONGEST_STEP + 1), np.uint32) for m in METERS}
    tables |= {f"habits_{beat}": np.zeros((beat, LAST_STEPS, LONGEST_STEP + 1), np.uint32) for beat in (24, 36)}
    for score in filter(None, map(piano_score, songs(folder, tuning=False)[:count])):
        played = play(score, rng)
        count_steps(score, played, tables)
        sources, strikes = dict(played), strikes_of([note for note, _ in played])
        for row, strike in zip(features(strikes), strikes, strict=True):
            if place := grid_place(score, sources[strike[-1]]):
                inputs.append(row)
                labels.append(level(*place))
    weights = train(np.array(inputs), np.array(labels))
    np.savez_compressed(Path(notate.__file__).with_name("rhythm.npz"), **tables, **weights)
    print(f"fitted on {len(labels):,} strikes")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 400)
