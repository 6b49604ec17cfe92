"""Fitting the harmony model's weights to analysed pieces, by an averaged perceptron with a margin."""

import json
import random
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from museagent.bench.harmony import SLACK, Label, read_piece
from museagent.errors import FileError
from museagent.files import write_atomically
from museagent.score import Score
from museagent.theory.beats import lead_in
from museagent.theory.harmony.evidence import Evidence, gather
from museagent.theory.harmony.model import KEYS, Model, build_model
from museagent.theory.harmony.search import Step, best_path, setting_of

EPOCHS = 20
_RATE = 0.25
_MARGIN = 0.5
_TRUTH_PULL = 50.0
_HELD_WORTH = 0.4  # of a beat on which the reference's chord goes on, against one on which it starts


@dataclass(frozen=True, eq=False)
class Example:
    evidence: Evidence
    wrong_key: np.ndarray  # the cost of each slot and key
    wrong_chord: np.ndarray  # of each slot and chord


def example_of(score: Score, reference: Sequence[Label]) -> Example | None:
    if (evidence := gather(score)) is None:
        return None
    model = build_model()
    keys = [(key.tonic.pitch_class, key.mode) for key in KEYS]
    chords = [
        (c.root.pitch_class, tuple(sorted((t.pitch_class - c.root.pitch_class) % 12 for t in c.tones[1:])), cadential)
        for c, cadential in model.chords
    ]
    wrong_key = np.zeros((len(evidence.slots), len(keys)), np.float32)
    wrong_chord = np.zeros((len(evidence.slots), len(chords)), np.float32)
    last = None
    for index, slot in enumerate(evidence.slots):
        place = (
            score.bars[slot.moment.bar_index].number,
            slot.moment.onset + lead_in(score, slot.moment.bar_index) + SLACK,
        )
        position = max(bisect_right(reference, place, key=lambda label: (label.bar, label.onset)) - 1, 0)
        truth = reference[position]
        onward = reference[min(position + 1, len(reference) - 1)]
        cadential = truth.root == truth.key[0] and truth.bass == onward.root == (truth.root + 7) % 12
        worth = (position != last) + _HELD_WORTH * min(slot.beats, 2)
        wrong_key[index] = [worth * (key != truth.key) for key in keys]
        wrong_chord[index] = [
            worth * (1 if root != truth.root else 0.8 if quality != truth.quality else 0.2 * (six_four != cadential))
            for root, quality, six_four in chords
        ]
        last = position
    return Example(evidence, wrong_key, wrong_chord)


def fit(
    examples: Sequence[Example], *, epochs: int = EPOCHS, progress: Callable[[int, int], None] | None = None
) -> np.ndarray:
    """Move the weights toward each piece's truest path and away from its most tempting wrong one."""
    model = build_model()
    weights = np.zeros(len(model.names), np.float32)
    squares, total = np.full_like(weights, 4.0), np.zeros_like(weights)
    shuffler = random.Random(0)
    truest: dict[Example, np.ndarray] = {}
    for epoch in range(epochs):
        for example in shuffler.sample(list(examples), len(examples)):
            cost = example.wrong_key[:, :, None] + example.wrong_chord[:, model.chord_of_state]
            if epoch < 2 or epoch % 4 == 0:
                path = best_path(example.evidence, model, weights, -_TRUTH_PULL * cost)
                truest[example] = _counts(example.evidence, model, path)
            tempting = best_path(example.evidence, model, weights, _MARGIN * cost)
            gradient = truest[example] - _counts(example.evidence, model, tempting)
            squares += gradient**2
            weights += _RATE * gradient / np.sqrt(squares)
            total += weights * (epoch >= epochs // 2)
        if progress:
            progress(epoch + 1, epochs)
    return total / (len(examples) * (epochs - epochs // 2))


def fit_to_file(pieces: Sequence[Path], output: Path, *, progress: Callable[[int, int], None] | None = None) -> None:
    examples = (example_of(*read_piece(piece)) for piece in pieces)
    weights = fit([example for example in examples if example], progress=progress)
    try:
        write_atomically(output, weights_json(weights).encode("utf-8"))
    except OSError as error:
        raise FileError(output, (error.strerror or "cannot be written").lower()) from error


def weights_json(weights: np.ndarray) -> str:
    named = {name: round(float(weight), 3) for name, weight in zip(build_model().names, weights, strict=True)}
    return json.dumps(named, indent=1, ensure_ascii=False) + "\n"


def _counts(evidence: Evidence, model: Model, path: Sequence[Step]) -> np.ndarray:
    """How much of each weight a path's score holds."""
    setting = setting_of(evidence)
    counts = np.zeros(len(model.names))

    def add(positions: np.ndarray, amounts: np.ndarray | float = 1.0) -> None:
        np.add.at(counts, positions, amounts)

    stretches, keys, numerals = np.array([(step.stretch, step.key, step.numeral) for step in path]).T
    add(model.role[:, :, model.chord_of_state[keys, numerals]], evidence.cues[stretches].transpose(1, 2, 0))
    add(model.degree[:, keys], evidence.cues[stretches, 0].T)
    add(model.signature[setting.signature[stretches], keys], evidence.beats[stretches])
    add(model.from_home[setting.home, keys], evidence.beats[stretches])
    add(model.change[setting.level[stretches], setting.inner_level[stretches]])
    for before, after in pairwise([None, *path, None]):
        old, new = ((int(KEYS[step.key].is_minor), step.numeral) if step else None for step in (before, after))
        if before and after and before.key == after.key:
            add(model.succession[:, old[0], before.numeral, after.numeral])  # type: ignore[index]
            counts[model.numeral[new]] += old != new
            continue
        if before:
            counts[model.leaving[old]] += 1
        if after:
            counts[[model.entering[new], model.numeral[new]]] += 1
        if before and after:
            counts[model.modulation[before.key, after.key]] += 1
    return counts.astype(np.float32)
