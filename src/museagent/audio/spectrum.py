"""What the built-in network sees: constant-Q spectra, three bins a semitone, through three lengths of window."""

from functools import cache

import numpy as np
from scipy.fft import rfft
from scipy.sparse import csr_array

SAMPLE_RATE = 16_000
HOP = 320  # samples: 50 frames a second
LOWEST_KEY = 21
KEYS = 88
SEMITONES = 98  # from the lowest key up to half the sample rate
BINS = 3 * SEMITONES
WINDOWS = (4096, 1536, 512)  # samples: the longest parts bass notes, the shortest times the attack
FFT_SIZES = (4096, 2048, 1024)
LOUD_RMS = 0.1  # a recording is scaled so that its loud passages have this level
POWER_FLOOR = 1e-10
LOG_CENTRE, LOG_SPREAD = -15.0, 4.0


@cache
def window(length: int) -> np.ndarray:
    """A Hann window that sums to 1."""
    return (np.hanning(length + 1)[:-1] * 2 / length).astype(np.float32)


@cache
def filterbank(fft_size: int) -> csr_array:
    """Triangular weights from FFT bins to constant-Q bins, never narrower than an FFT bin."""
    centres = 27.5 * 2 ** ((np.arange(BINS) - 1) / 36)
    widths = np.maximum(centres * (2 ** (1 / 36) - 1), SAMPLE_RATE / fft_size)
    frequencies = np.fft.rfftfreq(fft_size, 1 / SAMPLE_RATE)
    return csr_array(np.maximum(0, 1 - np.abs(frequencies[:, None] - centres) / widths).T.astype(np.float32))


def spectra(samples: np.ndarray) -> np.ndarray:
    """Scaled log power, as (window, frame, bin). Frame `n` is centred on sample `n * HOP`."""
    powers = []
    for length, fft_size in zip(WINDOWS, FFT_SIZES, strict=True):
        frames = np.lib.stride_tricks.sliding_window_view(np.pad(samples, length // 2), length)[: len(samples) : HOP]
        powers.append((filterbank(fft_size) @ np.abs(rfft(frames * window(length), fft_size)).T ** 2).T)
    return (np.log(np.stack(powers) + POWER_FLOOR) - LOG_CENTRE) / LOG_SPREAD
