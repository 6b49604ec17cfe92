"""The best way to cut a piece into chords and give each a state: Viterbi's algorithm over stretches."""

from dataclasses import dataclass

import numpy as np

from museagent.theory.harmony.evidence import MAX_SLOTS_IN_CHORD, Evidence
from museagent.theory.harmony.model import KEYS, MODES, Model
from museagent.theory.keys import MAX_SIGNATURE

_NEVER = -1e6


@dataclass(frozen=True, slots=True)
class Step:
    stretch: int
    key: int  # position in KEYS
    numeral: int


@dataclass(frozen=True, eq=False)
class Setting:
    """For each stretch, where it lies in the bar and under which signature."""

    level: np.ndarray
    inner_level: np.ndarray
    signature: np.ndarray  # as a row of `Model.signature`
    home: int


def setting_of(evidence: Evidence) -> Setting:
    levels = np.array([slot.level for slot in evidence.slots])
    inner = np.full(len(evidence.firsts), 4)
    for step in range(1, MAX_SLOTS_IN_CHORD):
        inside = evidence.firsts + step <= evidence.lasts
        inner[inside] = np.minimum(inner[inside], levels[evidence.firsts[inside] + step])
    signatures = np.clip([slot.signature for slot in evidence.slots], -MAX_SIGNATURE, MAX_SIGNATURE) + MAX_SIGNATURE
    return Setting(levels[evidence.firsts], inner, signatures[evidence.firsts], KEYS.index(evidence.home))


def best_path(evidence: Evidence, model: Model, weights: np.ndarray, bonus: np.ndarray | None = None) -> list[Step]:
    """`bonus` adds a score for each slot, key and numeral; fitting steers the search with it."""
    setting = setting_of(evidence)
    cues = evidence.cues
    chords = cues.reshape(len(cues), -1) @ weights[model.role].reshape(-1, len(model.chords))
    keys = cues[:, 0] @ weights[model.degree] + weights[model.change[setting.level, setting.inner_level]][:, None]
    keys += evidence.beats[:, None] * (
        weights[model.signature][setting.signature] + weights[model.from_home[setting.home]]
    )

    per_mode = len(KEYS) // len(MODES)
    prior, leaving, entering = (
        np.repeat(weights[t], per_mode, 0) for t in (model.numeral, model.leaving, model.entering)
    )
    succession = weights[model.succession].sum(axis=0)
    held = np.eye(succession.shape[1], dtype=bool)
    succession = np.repeat(succession + np.where(held, 0, weights[model.numeral][:, None, :]), per_mode, 0)
    by_before = np.ascontiguousarray(succession.transpose(1, 0, 2))
    entering = entering + prior
    modulation = np.where(np.eye(len(KEYS), dtype=bool), _NEVER, weights[model.modulation]).astype(np.float32)
    bounds = np.searchsorted(evidence.lasts, np.arange(len(evidence.slots) + 1))
    totals = None if bonus is None else np.concatenate([np.zeros_like(bonus[:1]), np.cumsum(bonus, axis=0)])

    # The best score of all that precedes a stretch starting at each slot, for each state of that stretch.
    opening = np.empty((len(evidence.slots) + 1, *prior.shape), np.float32)
    opening[0] = entering

    def closing(slot: int) -> np.ndarray:
        rows = slice(bounds[slot], bounds[slot + 1])
        first = evidence.firsts[bounds[slot]]
        scores = opening[first : slot + 1] + chords[rows][:, model.chord_of_state] + keys[rows, :, None]
        return scores if totals is None else scores + totals[slot + 1] - totals[first : slot + 1]

    for slot in range(len(evidence.slots)):
        best = closing(slot).max(axis=0)
        staying = (best.T[:, :, None] + by_before).max(axis=0)
        moving = ((best + leaving).max(axis=1)[:, None] + modulation).max(axis=0)
        np.maximum(staying, moving[:, None] + entering, out=opening[slot + 1])

    path: list[Step] = []
    slot = len(evidence.slots) - 1
    while slot >= 0:
        scores = closing(slot)
        onward = leaving
        if path:
            after = path[-1]
            onward = leaving + modulation[:, after.key, None] + entering[after.key, after.numeral]
            onward[after.key] = succession[after.key, :, after.numeral]
        row, key, numeral = np.unravel_index(np.argmax(scores + onward), scores.shape)
        path.append(Step(int(bounds[slot] + row), int(key), int(numeral)))
        slot = evidence.firsts[path[-1].stretch] - 1
    return path[::-1]
