"""Which of a few meanings a sentence has, by a small recurrent network over its words.

Word order decides these: "the metronome leaves you behind" is the opposite of "you leave the metronome behind".
`lab/agent/train_sense.py` fits the networks in `weights/`.
"""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from museagent.agent.language.spelling import stem, tidy

WEIGHTS = Path(__file__).with_name("weights")
OTHER = "other"  # none of the meanings
MAX_WORDS = 60


class Sense(NamedTuple):
    label: str
    chance: float
    chances: dict[str, float]  # of every label


def word_features(text: str, hint: str = "") -> list[tuple[str, ...]]:
    """A word that was never seen is still known by its stem, its start or its end. `hint` is what rules made of it."""
    text = tidy(text).lower().replace("cannot", "can not").replace("n't", " not")
    words = re.findall(r"[a-z0]+|[,;:.?=<>]", re.sub(r"\d+", "0", text))[-MAX_WORDS:]
    hinted = (f"^{hint}", f"^{hint[:-1]}", f"^{hint[-1:]}", "^^", "^^^")
    return [hinted, *((w, f"={stem(w)}", f"{w[:4]}-", f"{w[:2]}--", f"-{w[-3:]}") for w in words), hinted]


def sense_of(text: str, network: str, hint: str = "") -> Sense:
    rows, weights = _network(network)
    known = [[rows[feature] for feature in word if feature in rows] for word in word_features(text, hint)]
    odds = np.zeros(len(weights["labels"]))
    for member in range(len(weights["embedding"])):
        own = {name: array[member] for name, array in weights.items() if array.dtype.kind != "U"}
        words = np.stack([own["embedding"][word].sum(0, np.float32) for word in known]) * own["scale"]
        ways = (_states(words, own, 0), _states(words[::-1], own, 1))
        logits = own["head"] @ np.concatenate([states.max(0) for states in ways]) + own["head_bias"]
        odds += np.exp(logits - np.logaddexp.reduce(logits))
    chances = dict(zip(weights["labels"].tolist(), (odds / odds.sum()).tolist(), strict=True))
    label = max(chances, key=chances.__getitem__)
    return Sense(label, chances[label], chances)


def _states(words: np.ndarray, weights: dict[str, np.ndarray], way: int) -> np.ndarray:
    """Of an LSTM, with its gates in PyTorch's order."""
    recurrent = weights["weight_hh"][way].astype(np.float32)
    cell = np.zeros(recurrent.shape[1], np.float32)
    states = [cell]
    for given in words @ weights["weight_ih"][way].T + weights["bias_ih"][way] + weights["bias_hh"][way]:
        gates = (given + recurrent @ states[-1]).reshape(4, -1)
        taken, kept, _, shown = (1 + np.tanh(gates / 2)) / 2
        cell = kept * cell + taken * np.tanh(gates[2])
        states.append(shown * np.tanh(cell))
    return np.stack(states[1:])


@cache
def _network(name: str) -> tuple[dict[str, int], dict[str, np.ndarray]]:
    with np.load(WEIGHTS / f"{name}.npz") as stored:
        weights = dict(stored)
    return {feature: row for row, feature in enumerate(weights["features"].tolist())}, weights
