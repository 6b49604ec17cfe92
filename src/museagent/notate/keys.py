"""Key signatures for a performance: one for the piece, and another only for a long stretch far from it."""

from collections.abc import Sequence

import numpy as np

# Temperley's profiles: how often each degree occurs in a passage of the Kostka-Payne corpus.
_MAJOR = (0.748, 0.060, 0.488, 0.082, 0.670, 0.460, 0.096, 0.715, 0.104, 0.366, 0.057, 0.400)
_MINOR = (0.712, 0.084, 0.474, 0.618, 0.049, 0.460, 0.105, 0.747, 0.404, 0.067, 0.133, 0.330)
_KEYS = [(fifths, mode) for mode in ("major", "minor") for fifths in range(-5, 7)]
_CHANGE = 60.0  # nats that a new signature must save
_EDGE_BARS = 4


def find_keys(bars: Sequence[Sequence[int]]) -> list[tuple[int, str]]:
    """The fifths and mode for each bar, given the pitches that start in it."""
    tonics = np.array([(7 * fifths + 9 * (mode == "minor")) % 12 for fifths, mode in _KEYS])
    profiles = np.array(
        [np.roll(_MINOR if key[1] == "minor" else _MAJOR, t) for key, t in zip(_KEYS, tonics, strict=True)]
    )
    counts = np.sqrt([np.bincount(np.array(bar, int) % 12, minlength=12) for bar in bars])
    costs = -counts @ np.log(profiles / profiles.sum(axis=1, keepdims=True)).T
    costs = np.minimum(costs - costs.min(axis=1, keepdims=True), 5.0)
    costs[:_EDGE_BARS] *= 3
    costs[-_EDGE_BARS:] *= 2
    last = next(bar for bar in reversed(bars) if bar)
    costs[-1] += 6.0 * (tonics != min(last) % 12)
    fifths = np.array([key[0] for key in _KEYS])
    apart = np.abs((fifths[:, None] - fifths + 6) % 12 - 6)
    changes = np.where(apart > 1, _CHANGE, 4 * _CHANGE) * (1 - np.eye(len(_KEYS)))
    total, choices = costs[0] + 0.05 * np.abs(fifths), []
    for row in costs[1:]:
        choices.append((total[:, None] + changes).argmin(axis=0))
        total = (total[:, None] + changes).min(axis=0) + row
    path = [int(total.argmin())]
    for choice in reversed(choices):
        path.append(int(choice[path[-1]]))
    return [_KEYS[index] for index in reversed(path)]
