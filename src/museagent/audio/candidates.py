"""Possible strikes, and what the built-in judge is shown of each: patches of the spectra, and its rivals."""

import numpy as np

from museagent.audio.spectrum import KEYS, SEMITONES

TAPS = (  # (window, frames from the strike)
    *((0, lag) for lag in (-11, -6, -2, 1, 4, 8, 14)),
    *((1, lag) for lag in (-6, -3, -1, 1, 2, 4, 6, 9)),
    *((2, lag) for lag in (-4, -2, -1, 0, 1, 2, 4)),
)
REACH = 14  # frames: the furthest tap
WIDTH = 5  # bins in a semitone's patch
PARTIALS = (-24, -19, -12, -7, -5, -2, -1, 0, 1, 2, 7, 12, 19, 24, 28, 31, 34, 36, 38, 40, 43)  # semitones
RIVALS = (-28, -24, -19, -12, -7, -5, -1, 1, 5, 7, 12, 19, 24)  # keys struck at once that could explain the sound
REPEATS = (-2, -1, 1, 2)  # the same key's candidates before and after
SPANS = (2, 50)  # frames either side over which all candidates are summed up
SAME_STRIKE = 2  # frames
SILENCE = -2.0
_LONGEST_REPEAT = 100  # frames


def places(partials: tuple[int, ...]) -> np.ndarray:
    """For each key, the first bins of its patches in `laid_out`. The last patch is the overview."""
    semitones = (np.arange(KEYS)[:, None] + partials + 2).clip(0, SEMITONES + 3)
    return 3 * np.pad(semitones, ((0, 0), (0, 1)), constant_values=SEMITONES + 5)


def laid_out(spectra: np.ndarray) -> np.ndarray:
    """(window, frame, bin) with silent margins, and an overview: the loudest level in each of five bands."""
    bands = np.stack([spectra[..., low : low + 48].max(-1) for low in range(40, 280, 48)], -1)
    wide = np.concatenate([np.pad(spectra, ((0, 0), (0, 0), (7, 8)), constant_values=SILENCE), bands], -1)
    return np.pad(wide, ((0, 0), (REACH, REACH), (0, 0)), constant_values=SILENCE)


def peaks(strikes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The frames and keys, in order of frame, where the scout's logit is positive and at a peak in time."""
    frames, keys = np.nonzero(strikes > 0)
    near = np.pad(strikes, ((SAME_STRIKE,) * 2, (0, 0)))[
        frames[:, None] + np.arange(2 * SAME_STRIKE + 1), keys[:, None]
    ]
    highest = near.argmax(1) == SAME_STRIKE
    return frames[highest], keys[highest]


def patches(laid: np.ndarray, frames: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """(candidate, partial, tap × bin)"""
    windows, lags = np.array(TAPS).T
    rows = np.lib.stride_tricks.sliding_window_view(laid, WIDTH, axis=2)
    found = rows[windows, frames[:, None, None] + REACH + lags, places(PARTIALS)[keys, :, None]]
    return found.reshape(len(frames), len(PARTIALS) + 1, -1)


def relations(frames: np.ndarray, keys: np.ndarray, scouted: np.ndarray) -> dict[str, np.ndarray]:
    """The judge's other inputs. `neighbours` counts candidates from 1, with 0 for none; `spans` holds slices' ends."""
    count, margin = len(frames), max(np.abs(RIVALS))
    grid = np.zeros((frames.max() + 2 * SAME_STRIKE + 1, KEYS + 2 * margin), np.int64)
    for shift in sorted(range(-SAME_STRIKE, SAME_STRIKE + 1), key=abs, reverse=True):
        grid[frames + SAME_STRIKE + shift, keys + margin] = np.arange(1, count + 1)
    rivals = grid[frames[:, None] + SAME_STRIKE, keys[:, None] + margin + RIVALS]

    by_key = np.lexsort((frames, keys))
    ranks = by_key.argsort()[:, None] + REPEATS
    repeats = by_key[ranks % count]
    gaps = np.abs(frames[repeats] - frames[:, None])
    real = (keys[repeats] == keys[:, None]) & (ranks >= 0) & (ranks < count) & (gaps <= _LONGEST_REPEAT)

    register = (1 - np.abs(keys[:, None] * 7 / (KEYS - 1) - np.arange(8))).clip(0)
    facts = [register, real * np.exp(-gaps / 6), real * np.exp(-gaps / 30), scouted[:, None] / 4]
    ends = [np.searchsorted(frames, frames[:, None] + shift) for shift in (-np.array(SPANS), np.array(SPANS) + 1)]
    return {
        "facts": np.concatenate(facts, 1).astype(np.float32),
        "neighbours": np.concatenate([rivals, real * (repeats + 1)], 1),
        "spans": np.stack(ends, -1).astype(np.int64),
    }
