"""A first pass over a recording, for its length, loudness and tuning."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

SAMPLE_RATE = 16_000
FRAME = 8000  # samples
SHARPEST_CENTS = 35  # neglected pianos sink, so a quarter-tone is taken as flat; the flattest is 100 below this
IN_TUNE_CENTS = 8
_PARTIALS_HZ = (130, 2700)  # above the mains hum, and below the keys that tuners stretch the most
_AGREEMENT = 0.2  # the least, from 0 to 1, at which the peaks are taken to share a tuning
_SPAN = 11  # frames over which a passage's agreement is taken
_SPAN_AGREEMENT = 0.4
_BEYOND_CHANCE = 6  # Rayleigh's statistic, which peaks at random pitches pass once in 400 times


@dataclass(frozen=True, slots=True)
class Survey:
    seconds: float
    loud_rms: float  # the level of the loud passages
    cents: float  # from A = 440 Hz; 0 if the sound has no tuning
    tuned: bool  # some passage keeps to one tuning, as speech and noise do not

    def rate_in_tune(self, sample_rate: int) -> int:
        """A flat piano is raised to pitch by taking fewer samples a second than a network expects."""
        return round(sample_rate * 2 ** (self.cents / 1200)) if abs(self.cents) > IN_TUNE_CENTS else sample_rate


def survey(blocks: Iterable[np.ndarray]) -> Survey:
    """`blocks` are at `SAMPLE_RATE`, and best a whole number of frames long."""
    levels, directions, weights, squares, count = [], [], [], [], 0
    for block in blocks:
        count += len(block)
        for frame in np.pad(block.astype(float), (0, -len(block) % FRAME)).reshape(-1, FRAME):
            levels.append(frame.std())
            hertz, sizes = _peaks(frame)
            directions.append(np.sum(sizes * np.exp(2j * np.pi * 12 * np.log2(hertz / 440))))
            weights.append(sizes.sum())
            squares.append(sizes @ sizes)
    pull = np.abs(_span_sums(directions))
    tuned = (pull > _SPAN_AGREEMENT * _span_sums(weights)) & (pull**2 > _BEYOND_CHANCE * _span_sums(squares))
    direction, cents = np.array(directions)[tuned].sum(), 0.0
    if abs(direction) > _AGREEMENT * np.array(weights)[tuned].sum():
        cents = SHARPEST_CENTS - (SHARPEST_CENTS - 100 * float(np.angle(direction)) / (2 * np.pi)) % 100
    return Survey(count / SAMPLE_RATE, _loud_level(np.array(levels)), cents, bool(tuned.any()))


def _span_sums(values: list[complex]) -> np.ndarray:
    return np.convolve(np.pad(values, _SPAN // 2), np.ones(_SPAN), "valid")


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
