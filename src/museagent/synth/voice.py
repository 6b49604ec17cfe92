"""A synthetic amateur's voice: in any key and tempo, out of tune, drifting, sliding, and now and then wrong."""

from collections.abc import Sequence

import numpy as np

SAMPLE_RATE = 16_000

_OUT_OF_TUNE = 0.35  # semitones, the spread of each note
_DRIFT = 0.12  # semitones, the spread that each note adds to the key
_WRONG_SHARE, _DROPPED_SHARE = 0.04, 0.04
_UNSTEADY = 0.15  # the spread of each note's length, as a share of it
_LONGEST_S = 1.6


def hum(tune: Sequence[tuple[float, float, int]], *, seed: int = 0) -> np.ndarray:
    """Mono samples, from each note's start and length in beats and its MIDI pitch."""
    rng = np.random.default_rng(seed)
    starts, lengths, written = np.array(tune, float).T
    kept = rng.random(len(tune)) > _DROPPED_SHARE
    kept[[0, -1]] = True
    starts, lengths, written = starts[kept], lengths[kept], written[kept]
    count = len(written)
    pitches = (written - written.mean()) * rng.uniform(0.92, 1.02) + rng.uniform(48, 67)
    pitches += rng.normal(0, _OUT_OF_TUNE, count) + np.cumsum(rng.normal(0, _DRIFT, count))
    pitches += (rng.random(count) < _WRONG_SHARE) * rng.choice((-2, -1, 1, 2), count)
    spacings = np.append(np.diff(starts), lengths[-1])
    seconds = spacings * rng.uniform(0.3, 0.55) / np.median(spacings) * np.exp(rng.normal(0, _UNSTEADY, count))
    sizes = (np.clip(seconds, 0.12, _LONGEST_S) * SAMPLE_RATE).astype(int)
    legato = rng.random() < 0.5
    levels = []
    for index, size in enumerate(sizes):
        level = np.full(size, rng.uniform(0.6, 1))
        if lengths[index] < spacings[index]:
            level[int(size * max(lengths[index] / spacings[index], 0.5)) :] = 0
        elif not legato or written[index] == written[(index + 1) % count]:
            level[-int(rng.uniform(0.04, 0.07) * SAMPLE_RATE) :] *= rng.uniform(0, 0.25)
        levels.append(level)
    times = np.arange(sizes.sum()) / SAMPLE_RATE
    track = _smoothed(np.repeat(pitches, sizes), rng.uniform(0.04, 0.09))
    track += rng.uniform(0.1, 0.4) * np.sin(2 * np.pi * rng.uniform(4.5, 6.5) * times)
    phase = (2 * np.pi * np.cumsum(440 * 2 ** ((track - 69) / 12)) / SAMPLE_RATE % (2 * np.pi)).astype(np.float32)
    sound = sum(rng.uniform(0.3, 1) / harmonic * np.sin(harmonic * phase) for harmonic in range(1, 8))
    sound = np.pad(0.25 * sound * _smoothed(np.concatenate(levels), 0.025), SAMPLE_RATE // 3)
    return (sound + rng.normal(0, sound.std() * 10 ** (-rng.uniform(15, 30) / 20), len(sound))).astype(np.float32)


def _smoothed(values: np.ndarray, seconds: float) -> np.ndarray:
    half = int(seconds * SAMPLE_RATE / 2)
    sums = np.cumsum(np.pad(values, half, "edge"))
    return (sums[2 * half :] - sums[: -2 * half]) / (2 * half)
