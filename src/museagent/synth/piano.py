"""Piano sound from a performance, built from its partials so that it needs no samples."""

import numpy as np

from museagent.score import Performance
from museagent.synth.piano_playing import damper_times

RING_S = 0.4  # after the damper falls
LONGEST_S = 6.0
_PARTIALS = 24
_DAMPING_S = 0.05
_ATTACK_S = 0.002


def render(performance: Performance, *, sample_rate: int = 16_000, cents: float = 0.0, seed: int = 0) -> np.ndarray:
    """Mono float32 samples that peak at half of full scale, of a piano tuned `cents` above A = 440 Hz."""
    rng = np.random.default_rng(seed)
    ends = damper_times(performance)
    sound = np.zeros(int((max(ends, default=0) + 2 * RING_S) * sample_rate), np.float32)
    for note, end in zip(performance.notes, ends, strict=True):
        held_s = min(end - note.onset, LONGEST_S)
        seconds = np.arange(int((held_s + RING_S) * sample_rate), dtype=np.float32) / sample_rate
        tone = _strings(note.pitch + cents / 100, note.velocity, seconds, sample_rate / 2, rng)
        tone += 0.05 * _knock(seconds, sample_rate, rng)
        envelope = (1 - np.exp(-seconds / _ATTACK_S)) * np.exp(-np.maximum(0, seconds - held_s) / _DAMPING_S)
        start = int(note.onset * sample_rate)
        sound[start : start + len(tone)] += tone * envelope * (note.velocity / 127) ** 1.7
    return sound * np.float32(0.5 / max(float(np.abs(sound).max()), 1e-9))


def _strings(
    pitch: float, velocity: int, seconds: np.ndarray, highest_hz: float, rng: np.random.Generator
) -> np.ndarray:
    """Stiff strings struck an eighth of the way along: a prompt sound, then a slower one that beats."""
    numbers = np.arange(1, _PARTIALS + 1)
    stiffness = np.exp(0.085 * (pitch - 60) - 8) + 1e-4
    hertz = 440 * 2 ** ((pitch - 69) / 12) * numbers * np.sqrt((1 + stiffness * numbers**2) / (1 + stiffness))
    brightness_hz = (300 + 8 * velocity) * 2 ** ((pitch - 60) / 40)
    sizes = (np.abs(np.sin(np.pi * numbers / 8.3)) + 0.08) / np.sqrt(numbers)
    sizes /= (1 + (hertz / brightness_hz) ** 2.5) * (1 + (100 / hertz) ** 3)
    sizes /= np.linalg.norm(sizes)
    tone = np.zeros_like(seconds)
    for frequency, size in zip(hertz.tolist(), sizes.tolist(), strict=True):
        if frequency < highest_hz:
            turn, fall = 2 * np.pi * frequency * seconds, -(2 ** ((pitch - 50) / 18) + frequency / 900) * seconds
            after = np.sin(turn * rng.normal(1, 6e-4) + rng.uniform(0, 2 * np.pi))
            tone += size * (np.exp(fall) * np.sin(turn + rng.uniform(0, 2 * np.pi)) + 0.25 * np.exp(fall / 4) * after)
    return tone


def _knock(seconds: np.ndarray, sample_rate: int, rng: np.random.Generator) -> np.ndarray:
    dulling = np.hanning(sample_rate // 600)
    noise = np.convolve(rng.normal(size=len(seconds)), dulling / np.linalg.norm(dulling), "same")
    return noise * np.exp(-seconds / 0.04)
