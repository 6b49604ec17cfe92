"""A first pass over a recording, for its length, loudness and tuning."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

SAMPLE_RATE = 16_000
FRAME = 8000  # samples
SHARPEST_CENTS = 35  # neglected pianos sink, so a quarter-tone is taken as flat; the flattest is 100 below this
_PARTIALS_HZ = (130, 1300)  # above the mains hum, and below the partials that stiff strings make sharp
_AGREEMENT = 0.2  # the least, from 0 to 1, at which the peaks are taken to share a tuning


@dataclass(frozen=True, slots=True)
class Survey:
    seconds: float
    loud_rms: float  # the level of the loud passages
    cents: float  # from A = 440 Hz; 0 if the sound has no tuning


def survey(blocks: Iterable[np.ndarray]) -> Survey:
    """`blocks` are at `SAMPLE_RATE`, and best a whole number of frames long."""
    levels, count, direction, weight = [], 0, 0j, 0.0
    for block in blocks:
        count += len(block)
        for frame in np.pad(block.astype(float), (0, -len(block) % FRAME)).reshape(-1, FRAME):
            levels.append(frame.std())
            hertz, sizes = _peaks(frame)
            direction += np.sum(sizes * np.exp(2j * np.pi * 12 * np.log2(hertz / 440)))
            weight += sizes.sum()
    cents = 0.0
    if abs(direction) > _AGREEMENT * weight:
        cents = SHARPEST_CENTS - (SHARPEST_CENTS - 100 * float(np.angle(direction)) / (2 * np.pi)) % 100
    return Survey(count / SAMPLE_RATE, _loud_level(np.array(levels)), cents)


def _loud_level(levels: np.ndarray) -> float:
    """A high percentile among the frames where something happens, so that neither a bump nor a long wait counts."""
    near_top = np.sort(levels)[-min(len(levels), 5)] or levels.max()
    return float(np.percentile(levels[levels >= near_top / 30], 90))


def _peaks(frame: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The frequencies of the steady partials, and a weight for each."""
    low, high = (hertz * FRAME // SAMPLE_RATE for hertz in _PARTIALS_HZ)
    log = np.log(np.abs(np.fft.rfft(frame * np.hanning(FRAME))) + 1e-12)
    bins = np.arange(low, high)
    before, here, after = log[bins - 1], log[bins], log[bins + 1]
    narrow = here - np.maximum(log[bins - 3], log[bins + 3]) > 1.5
    peak = (here > before) & (here >= after) & narrow & (here > here.max() - 3.5)
    before, here, after = before[peak], here[peak], after[peak]
    places = bins[peak] + (before - after) / (2 * (before - 2 * here + after))
    return places * SAMPLE_RATE / FRAME, np.exp(here / 2)
