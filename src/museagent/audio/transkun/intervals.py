"""Decoding one key's semi-Markov field: which stretches of frames are notes, and how sure each strike is.

`scores[b, e]` is the gain for a note from frame `b` to frame `e`, and `scores[b, b]` for one within a single frame.
Notes may touch but not overlap, and silence gains nothing.
"""

import math

import numpy as np
from numba import njit

_NEGLIGIBLE = -12.0  # in log probability


@njit(cache=True)
def best_intervals(scores: np.ndarray) -> list[tuple[int, int]]:
    """The set of notes with the greatest total."""
    frames = len(scores)
    total = np.zeros(frames + 1)
    ends = np.full(frames, -1)
    for begin in range(frames - 1, -1, -1):
        best = total[begin + 1]
        for end in range(begin + 1, frames):
            if scores[begin, end] + total[end] > best:
                best, ends[begin] = scores[begin, end] + total[end], end
        total[begin] = best + max(scores[begin, begin], 0.0)
    intervals = []
    frame = 0
    while frame < frames:
        if scores[frame, frame] > 0:
            intervals.append((frame, frame))
        if ends[frame] >= 0:
            intervals.append((frame, ends[frame]))
        frame = max(frame + 1, ends[frame])
    return intervals


@njit(cache=True)
def strike_probabilities(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each frame, the expected number of notes that begin there, and the likeliest end of one that does."""
    frames = len(scores)
    onward = np.zeros(frames + 1)  # log of the summed weight of all that can follow, from this frame on
    leaving = np.zeros(frames)  # the same without a note within the frame itself
    for begin in range(frames - 1, -1, -1):
        weight = onward[begin + 1]
        for end in range(begin + 1, frames):
            if scores[begin, end] + onward[end] > weight + _NEGLIGIBLE:
                weight = np.logaddexp(weight, scores[begin, end] + onward[end])
        leaving[begin] = weight
        onward[begin] = weight + np.logaddexp(0.0, scores[begin, begin])

    reached = np.zeros(frames + 1)  # the probability that no note passes over this frame
    reached[0] = 1.0
    strikes, ends = np.zeros(frames), np.arange(frames)
    for begin in range(frames):
        reached[begin + 1] += reached[begin] * math.exp(onward[begin + 1] - leaving[begin])
        likeliest = strikes[begin] = reached[begin] * math.exp(scores[begin, begin] + leaving[begin] - onward[begin])
        for end in range(begin + 1, frames):
            log_share = scores[begin, end] + onward[end] - leaving[begin]
            if log_share > _NEGLIGIBLE:
                probability = reached[begin] * math.exp(log_share)
                reached[end] += probability
                strikes[begin] += probability
                if probability > likeliest:
                    likeliest, ends[begin] = probability, end
    return strikes, ends
