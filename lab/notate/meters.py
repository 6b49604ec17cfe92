"""Fit the weights that choose a meter, for `notate/rhythm.py`: python lab/notate/meters.py SCORE..."""

import random
import sys
from pathlib import Path

import numpy as np
from fit import grid_place
from playing import piano_score, play

from museagent.notate.accents import strikes_of
from museagent.notate.grid import METERS
from museagent.notate.rhythm import readings

STRIKES = 300


def fit(pieces) -> None:
    """A softmax over the meters, from (score, played notes) pairs."""
    clues, labels = [], []
    for score, played in pieces:
        meters = {place[0] for _, note in played if (place := grid_place(score, note))}
        if len(meters) == 1:
            clues.append(readings(strikes_of([note for note, _ in played])[:STRIKES])[1])
            labels.append(METERS.index(meters.pop()))
    centred = np.array(clues) - np.mean(clues, axis=1, keepdims=True)
    spread = centred.std(axis=(0, 1))
    weights, rarity = np.zeros(3), np.zeros(len(METERS))
    for _ in range(1500):
        odds = np.exp(centred / spread @ weights - rarity)
        error = np.eye(len(METERS))[labels] - odds / odds.sum(axis=1, keepdims=True)
        weights += 0.3 * (np.einsum("pm,pmc->c", error, centred / spread) / len(labels) - 0.005 * weights)
        rarity -= 0.3 * (error.mean(axis=0) + 0.03 * rarity)
    print("weights", (weights / spread).round(1).tolist(), "rarity", rarity.round(1).tolist())
    for name, choice in (("by likelihood", centred[..., 0].argmax(axis=1)), ("fitted", odds.argmax(axis=1))):
        print(f"right {name}: {(choice == labels).sum()} of {len(labels)}")


if __name__ == "__main__":
    rng = random.Random(1)
    fit((score, play(score, rng)) for score in map(piano_score, map(Path, sys.argv[1:])) if score)
