"""What happens to a piano's sound on its way into a file: a room, noise, a metronome, a phone and a codec."""

from pathlib import Path

import numpy as np
from scipy.signal import butter, oaconvolve, sosfilt


def in_room(sound: np.ndarray, sample_rate: int, *, decay_s: float = 0.5, seed: int = 0) -> np.ndarray:
    """With as much reverberation as direct sound, falling by 60 dB in `decay_s`."""
    seconds = np.arange(int(decay_s * sample_rate)) / sample_rate
    response = np.random.default_rng(seed).normal(size=len(seconds)) * 1e-3 ** (seconds / decay_s) * (seconds > 0.004)
    response /= np.linalg.norm(response)
    response[0] = 1
    return (oaconvolve(sound, response)[: len(sound)] / np.sqrt(2)).astype(np.float32)


def with_noise(sound: np.ndarray, *, below_db: float = 25.0, seed: int = 0) -> np.ndarray:
    """With pink noise, so far below the sound's mean level."""
    spectrum = np.fft.rfft(np.random.default_rng(seed).normal(size=len(sound)))
    noise = np.fft.irfft(spectrum / np.sqrt(np.arange(len(spectrum)) + len(spectrum) / 200), len(sound))
    return (sound + noise * sound.std() / noise.std() * 10 ** (-below_db / 20)).astype(np.float32)


def with_metronome(sound: np.ndarray, sample_rate: int, *, per_minute: float = 96.0) -> np.ndarray:
    """With a tick whose peak is four times the sound's mean level."""
    since = np.arange(len(sound)) / sample_rate % (60 / per_minute)
    tick = (np.sin(2 * np.pi * 1760 * since) + np.sin(2 * np.pi * 2900 * since)) * np.exp(-since / 0.008)
    return (sound + 2 * sound.std() * tick).astype(np.float32)


def through_phone(sound: np.ndarray, sample_rate: int) -> np.ndarray:
    """Without the bass that a small microphone loses."""
    return sosfilt(butter(2, 150, "highpass", fs=sample_rate, output="sos"), sound).astype(np.float32)


def write_sound(path: Path, sound: np.ndarray, sample_rate: int, *, bit_rate: int = 64_000) -> None:
    """Save samples, mono or as (channel, sample), in the usual codec of the suffix: AAC for `.m4a`."""
    import av

    channels = np.ascontiguousarray(np.atleast_2d(sound) / max(1.0, np.abs(sound).max()), np.float32)
    layout = f"{len(channels)}c"
    with av.open(str(path), "w") as container:
        stream = container.add_stream(container.default_audio_codec, rate=sample_rate, layout=layout)
        assert isinstance(stream, av.AudioStream)
        stream.bit_rate = bit_rate
        for start in range(0, channels.shape[1], sample_rate):
            frame = av.AudioFrame.from_ndarray(channels[:, start : start + sample_rate].copy(), "fltp", layout)
            frame.sample_rate, frame.pts = sample_rate, start
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
