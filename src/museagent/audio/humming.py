"""The notes of one voice, sung, hummed or whistled.

Pitch is tracked with the normalised difference function of YIN (de Cheveigné and Kawahara, 2002). The track is cut at
silences and dips in loudness, and each stretch is then fitted with the fewest steady pitches that explain it.
"""

from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from museagent.audio.recording import Recording

SAMPLE_RATE = 16_000
MAX_SECONDS = 40  # only the start of a longer recording is used
HOP_S = 0.01

_WINDOW = 400  # samples
_SHORTEST_PERIOD, _LONGEST_PERIOD = 7, 230  # from a whistle at 2,300 Hz to a bass at 70 Hz
_PERIODIC = 0.3  # the most that a voiced frame differs from itself a period later
_QUIET_DB = 28  # below the loud frames
_DIP_DB = 4.5
_SHORTEST_NOTE = 7  # frames
_LONGEST_NOTE = 400
_NEW_NOTE_COST = 3.5  # in squared semitones, summed over frames


@dataclass(frozen=True, slots=True)
class SungNote:
    onset: float
    offset: float
    pitch: float  # MIDI, with its fraction


@dataclass(frozen=True, slots=True)
class Singing:
    notes: tuple[SungNote, ...]
    periodic_share: float  # of the sound; near 1 for a single voice or instrument
    wavering_cents: float  # within a note, typically; near 0 for a piano

    @property
    def is_single_line(self) -> bool:
        return self.periodic_share > 0.6

    @property
    def is_voice(self) -> bool:
        return self.is_single_line and self.wavering_cents > 7

    @property
    def may_be_piano(self) -> bool:
        """Quick notes ring into one another, which sounds like a little wavering."""
        return not self.is_voice or self.wavering_cents < 12


def hear_singing(path: Path) -> Singing:
    """Raises `FileError`."""
    return track(np.concatenate(list(islice(Recording(path).blocks(SAMPLE_RATE), MAX_SECONDS))))


def track(samples: np.ndarray) -> Singing:
    """From mono samples at `SAMPLE_RATE`."""
    if len(samples) < SAMPLE_RATE // 4:
        return Singing((), 0.0, 0.0)
    pitch, roughness, level_db = _frames(samples)
    sounding = level_db > max(np.percentile(level_db, 95) - _QUIET_DB, np.percentile(level_db, 3) + 3, -80)
    voiced = sounding & (roughness < _PERIODIC)
    notes, wavering = [], []
    for start, stop in _stretches(voiced, level_db):
        steady = _without_octave_slips(pitch[start:stop])
        for first, last in pairwise(_steps(steady)):
            if last - first >= _SHORTEST_NOTE:
                core = steady[first + (last - first) // 5 : last]
                notes.append(SungNote((start + first) * HOP_S, (start + last) * HOP_S, float(np.median(core))))
                wavering.append(100 * np.median(abs(pitch[start + last - len(core) : start + last] - notes[-1].pitch)))
    return Singing(tuple(notes), float(voiced.sum() / max(sounding.sum(), 1)), float(np.median(wavering or [0])))


def _frames(samples: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each frame: its pitch, how far it is from periodic, and its level."""
    frames = sliding_window_view(samples - samples.mean(), _WINDOW + _LONGEST_PERIOD + 2)[:: round(HOP_S * SAMPLE_RATE)]
    lags = np.arange(_LONGEST_PERIOD + 2)
    spectrum = np.fft.rfft(frames, 1024) * np.fft.rfft(frames[:, :_WINDOW], 1024).conj()
    energy = np.cumsum(np.pad(frames.astype(np.float64) ** 2, ((0, 0), (1, 0))), axis=1)
    energies = energy[:, lags + _WINDOW] - energy[:, lags]
    difference = np.maximum(energies[:, :1] + energies - 2 * np.fft.irfft(spectrum)[:, lags], 0) + 1e-12
    normalised = difference * lags / np.cumsum(difference, axis=1)
    inner = normalised[:, _SHORTEST_PERIOD:-1]
    troughs = (inner <= normalised[:, _SHORTEST_PERIOD + 1 :]) & (inner < inner.min(axis=1, keepdims=True) + 0.1)
    period = _SHORTEST_PERIOD + troughs.argmax(axis=1)
    rows = np.arange(len(frames))
    before, at, after = (difference[rows, period + step] for step in (-1, 0, 1))
    exact = period + np.clip((before - after) / (2 * np.maximum(before - 2 * at + after, 1e-12)), -1, 1)
    level_db = 10 * np.log10(energies[:, 0] / _WINDOW + 1e-12)
    return 69 + 12 * np.log2(SAMPLE_RATE / exact / 440), normalised[rows, period], level_db


def _stretches(voiced: np.ndarray, level_db: np.ndarray) -> list[tuple[int, int]]:
    """Runs of voiced frames, cut where the level dips, as it does between two syllables on one pitch."""
    around = sliding_window_view(np.pad(level_db, 8, "edge"), 17)
    depth = np.minimum(around[:, :8].max(axis=1), around[:, 9:].max(axis=1)) - level_db
    dips = (depth > _DIP_DB) & (level_db <= around[:, 4:13].min(axis=1))
    edges = np.flatnonzero(np.diff(voiced & ~dips, prepend=False, append=False))
    return [(start, stop) for start, stop in edges.reshape(-1, 2).tolist() if stop - start >= _SHORTEST_NOTE]


def _without_octave_slips(pitch: np.ndarray) -> np.ndarray:
    usual = np.median(sliding_window_view(np.pad(pitch, 6, "reflect"), 13), axis=1)
    return np.where(abs(pitch - usual) > 3, usual, pitch)


def _steps(pitch: np.ndarray) -> list[int]:
    """The edges of the best fit of steady pitches, by dynamic programming."""
    centred = pitch - pitch.mean()
    sums, squares = np.cumsum([0, *centred]), np.cumsum([0, *centred**2])
    costs, origins = np.zeros(len(pitch) + 1), np.zeros(len(pitch) + 1, int)
    for stop in range(1, len(pitch) + 1):
        starts = np.arange(max(0, stop - _LONGEST_NOTE), stop)
        spread = squares[stop] - squares[starts] - (sums[stop] - sums[starts]) ** 2 / (stop - starts)
        totals = costs[starts] + spread + _NEW_NOTE_COST
        costs[stop], origins[stop] = totals.min(), starts[totals.argmin()]
    edges = [len(pitch)]
    while edges[-1]:
        edges.append(int(origins[edges[-1]]))
    return edges[::-1]
