"""The paper's constant-Q transform, and labelled clips for the two models that listen."""

import io
import random
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from museagent.bench.runner.dataset import write_file
from museagent.errors import FileError
from museagent.formats import MIDI_SUFFIXES, read_performance, read_score
from museagent.score import Performance
from museagent.score.excerpt import excerpt
from museagent.synth import piano_recording as effects
from museagent.synth.piano import render
from museagent.synth.piano_playing import damper_times, improvise, perform

SAMPLE_RATE = 16_000
HOP = 512
FRAME_S = HOP / SAMPLE_RATE
KEYS, LOWEST_KEY = 88, 21
CLIP_S = 20
MAX_SHIFT = 7  # semitones
_QUALITY = 1 / (2 ** (1 / 12) - 1)
_FLOOR = 3e-3  # of the loud frames' strongest bin


@dataclass(frozen=True)
class Clip:
    """Each is (frame, key)."""

    spectra: np.ndarray
    struck: np.ndarray
    sounding: np.ndarray


def cqt(samples: np.ndarray) -> np.ndarray:
    """Log magnitude as (frame, key), about 0 to 2 whatever the level. Frame `n` is centred on sample `n * HOP`."""
    octaves = []
    for kernel in _kernels():
        frames = np.lib.stride_tricks.sliding_window_view(np.pad(samples, len(kernel) // 2), len(kernel))
        frames = frames[: len(samples) : HOP]
        parts = np.concatenate([np.array(frames[at : at + 256]) @ kernel for at in range(0, len(frames), 256)])
        octaves.append(np.hypot(*np.split(parts, 2, axis=1)))
    magnitudes = np.hstack(octaves)
    loud = max(float(np.quantile(magnitudes.max(1), 0.9)), 1e-9)
    return (np.log1p(magnitudes / (loud * _FLOOR)) / 3).astype(np.float32)


def transposed(by_key: np.ndarray, semitones: int) -> np.ndarray:
    """Spectra or labels, moved along their last axis."""
    sources = np.arange(KEYS) - semitones
    return by_key[..., sources.clip(0, KEYS - 1)] * ((sources >= 0) & (sources < KEYS))


def coloured(spectra: np.ndarray, rng: random.Random) -> np.ndarray:
    """As from another piano and microphone: a gain that drifts over the keyboard, and wavers from bin to bin."""
    drift = np.interp(np.arange(KEYS), np.linspace(0, KEYS - 1, 7), [rng.gauss(0, 0.5) for _ in range(7)])
    gains = np.exp(drift + [rng.gauss(0, 0.25) for _ in range(KEYS)]).astype(np.float32)
    return np.log1p(np.expm1(3 * spectra.astype(np.float32)) * gains) / 3


def synthetic(song: Path, seed: int) -> tuple[np.ndarray, Performance]:
    """A passage of a song's piano part or, one time in four, exercises: on a modelled piano, in a room."""
    rng = np.random.default_rng(seed)
    played = improvise(CLIP_S, seed=seed)
    if seed % 4:
        score = read_score(song)
        start = int(rng.integers(max(1, len(score.bars) - 12)))
        passage = excerpt(score, range(start, start + 24), staves=score.staves[-2:])
        whole = perform(passage, quarters_per_minute=rng.uniform(55, 140), seed=seed)
        notes = tuple(note for note in whole.notes if note.onset < CLIP_S)
        played = Performance(notes, whole.pedals) if notes else played
    sound = render(played, sample_rate=SAMPLE_RATE, cents=rng.normal(0, 8), seed=seed)[: (CLIP_S + 1) * SAMPLE_RATE]
    sound = effects.in_room(sound, SAMPLE_RATE, decay_s=rng.uniform(0.1, 1.2), seed=seed)
    if rng.random() < 0.3:
        sound = effects.through_phone(sound, SAMPLE_RATE)
    return effects.with_noise(sound, below_db=rng.uniform(20, 50), seed=seed), played


def recorded_clips(source: Path, folder: Path) -> list[Path]:
    """One for each recording that has a MIDI file of the same name beside it, as in MAESTRO."""
    from museagent.audio import AUDIO_SUFFIXES, decode

    files = sorted(source.rglob("*"))
    notes = {file.with_suffix(""): file for file in files if file.suffix.lower() in MIDI_SUFFIXES}
    paths = []
    for file in files:
        if file.suffix.lower() in AUDIO_SUFFIXES and (midi := notes.get(file.with_suffix(""))):
            paths.append(folder / source.resolve().name / file.relative_to(source).with_suffix(".npz"))
            if not paths[-1].exists():
                write_clip(paths[-1], decode(file, sample_rate=SAMPLE_RATE), read_performance(midi))
    if not paths:
        raise FileError(source, "has no recording with a MIDI file of the same name")
    return paths


def labelled(samples: np.ndarray, played: Performance) -> Clip:
    """A strike lasts two frames, and a note sounds until its damper falls."""
    spectra = cqt(samples)
    struck, sounding = np.zeros((2, *spectra.shape), bool)
    for note, end in zip(played.notes, damper_times(played), strict=True):
        if 0 <= (key := note.pitch - LOWEST_KEY) < KEYS:
            first = round(note.onset / FRAME_S)
            struck[first : first + 2, key] = True
            sounding[first : max(first + 2, round(end / FRAME_S)), key] = True
    return Clip(spectra.astype(np.float16), struck, sounding)


def write_clip(path: Path, samples: np.ndarray, played: Performance) -> None:
    np.savez_compressed(data := io.BytesIO(), **vars(labelled(samples, played)))
    write_file(path, data.getvalue())


@lru_cache(maxsize=2048)
def load_clip(path: Path) -> Clip:
    with np.load(path) as arrays:
        return Clip(**arrays)


@cache
def _kernels() -> list[np.ndarray]:
    """For each octave, Hann-windowed cosines and then sines, as (sample, 2 * bin)."""
    kernels = []
    for low in range(0, KEYS, 12):
        cycles = 27.5 * 2 ** (np.arange(low, min(low + 12, KEYS)) / 12) / SAMPLE_RATE
        reach = int(_QUALITY / cycles[0] / 2)
        turns = np.arange(-reach, reach + 1)[:, None] * cycles
        window = np.cos(np.pi * np.clip(turns / _QUALITY, -0.5, 0.5)) ** 2
        waves = window / window.sum(0) * np.exp(2j * np.pi * turns)
        kernels.append(np.hstack([waves.real, waves.imag]).astype(np.float32))
    return kernels
