"""Transkun's spectra, interval scores, velocities and fine timing, in NumPy round the exported network."""

from functools import cache
from pathlib import Path

import numpy as np
from scipy.fft import rfft
from scipy.special import erf

from museagent.audio.engines import open_network
from museagent.audio.transkun.intervals import best_intervals, strike_probabilities
from museagent.audio.transkun.model import (
    FFT_SIZE,
    FRAMES,
    HOP,
    NETWORK_FILE,
    SAMPLE_RATE,
    SOFT,
    SUSTAIN,
    SYMBOLS,
    TABLES_FILE,
    converted_model,
)
from museagent.audio.windows import PEDAL, THRESHOLD
from museagent.score import PlayedNote

FAINTEST = 0.001  # the least probability that is kept as a trace
_NEAR = 2  # frames either side that count as the same strike
_MEL_FLOOR = 1e-5

_Strike = tuple[int, int, float]  # first frame, last frame, confidence


class Transkun:
    sample_rate = SAMPLE_RATE
    window = (FRAMES - 1) * HOP
    margin = 43 * HOP

    def __init__(self, folder: Path) -> None:
        self._network = open_network(folder / NETWORK_FILE)
        with np.load(folder / TABLES_FILE) as file:
            self._tables = dict(file)
        self._mels = np.trim_zeros(self._tables["mels"], "b", axis=0)
        # A note's score is the product of two projections, of its first and last frames: one matrix does both.
        scorer = self._tables["scorer"]
        size = len(scorer) - 1
        self._pairing = scorer[:, size:-1] @ scorer[:, :size].T / np.float32(np.sqrt(size))
        self._lengths = np.abs(np.arange(FRAMES) - np.arange(FRAMES)[:, None]).astype(np.float32)

    def hear(self, samples: np.ndarray) -> list[PlayedNote]:
        spectra = self._spectra(np.pad(samples, (0, self.window - len(samples))))
        (encoded,) = self._network.run(None, {"spectra": spectra[None]})
        events = []
        for symbol, vectors in zip(SYMBOLS, encoded, strict=True):
            if symbol != SOFT and (strikes := self._strikes(self._scores(vectors))):
                events += self._notes(PEDAL if symbol == SUSTAIN else symbol, vectors, strikes)
        return events

    def _spectra(self, samples: np.ndarray) -> np.ndarray:
        """(frame, mel band, window shape)"""
        samples = np.pad((samples - samples.mean()) / (samples.std() + 1e-8), FFT_SIZE // 2)
        frames = np.lib.stride_tricks.sliding_window_view(samples, FFT_SIZE)[::HOP]
        bands = [
            np.abs(rfft(frames * window, norm="ortho")[:, : len(self._mels)]) ** 2 @ self._mels
            for window in self._tables["windows"]
        ]
        return 1 - np.log(np.stack(bands, -1) + _MEL_FLOOR) / np.float32(np.log(_MEL_FLOOR))

    def _scores(self, vectors: np.ndarray) -> np.ndarray:
        vectors = np.pad(vectors, ((0, 0), (0, 1)), constant_values=1)
        scores = vectors @ self._pairing @ vectors.T
        scores *= self._lengths
        np.fill_diagonal(scores, vectors @ self._tables["scorer"][:, -1])
        return scores

    def _strikes(self, scores: np.ndarray) -> list[_Strike]:
        """The best reading's notes, never below the threshold; then traces, never above it."""
        probabilities, ends = strike_probabilities(scores)
        strikes = []
        for begin, end in best_intervals(scores):
            strikes.append((begin, end, float(np.clip(probabilities[_near(begin)].sum(), THRESHOLD, 1))))
        for begin, _, _ in strikes:
            probabilities[_near(begin)] = 0
        while probabilities.max() >= FAINTEST / 2:
            begin = int(probabilities.argmax())
            if (confidence := float(probabilities[_near(begin)].sum())) >= FAINTEST:
                strikes.append((begin, int(ends[begin]), min(confidence, 0.98 * THRESHOLD)))
            probabilities[_near(begin)] = 0
        return strikes

    def _notes(self, pitch: int, vectors: np.ndarray, strikes: list[_Strike]) -> list[PlayedNote]:
        frames = np.array([strike[:2] for strike in strikes])
        first, last = vectors[frames.T]
        features = np.concatenate([first, last, first * last], 1)
        velocities = self._predict("velocity", features).argmax(1).clip(1).tolist()
        times = ((frames + _fraction(self._predict("timing", features)[:, :2])) * HOP / SAMPLE_RATE).tolist()
        return [
            PlayedNote(onset, offset, pitch, velocity, confidence)
            for (onset, offset), velocity, (_, _, confidence) in zip(times, velocities, strikes, strict=True)
        ]

    def _predict(self, name: str, features: np.ndarray) -> np.ndarray:
        inner, outer = self._tables[f"{name}_hidden"], self._tables[name]
        hidden = features @ inner[:-1] + inner[-1]
        return hidden * (1 + erf(hidden / 2**0.5)) / 2 @ outer[:-1] + outer[-1]


def load() -> Transkun:
    """The first call on a computer converts the model, which takes some seconds."""
    return _loaded(converted_model())


_loaded = cache(Transkun)


def _near(frame: int) -> slice:
    return slice(max(0, frame - _NEAR), frame + _NEAR + 1)


def _fraction(logits: np.ndarray) -> np.ndarray:
    """The mean of a continuous Bernoulli distribution, as a part of a frame either side of 0."""
    logits = np.where(np.abs(logits) < 1e-3, 1e-3, logits.astype(float))
    return np.clip((0.5 / np.tanh(logits / 2) - 1 / logits) / 0.99, -0.5, 0.5)
