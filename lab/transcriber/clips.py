"""The clips that recordings.py wrote, and patches cut from them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numba import njit

from lab.transcriber.recordings import FRAMES, LOWEST_LEVEL, STEPS_PER_UNIT
from museagent.audio import candidates
from museagent.audio.candidates import REACH, TAPS, WIDTH

_WINDOWS, _LAGS = np.array(TAPS).T
_UNEVENNESS = 0.11  # the spread of the random response that each view of a clip gets: about 2 dB


@dataclass(frozen=True)
class Clip:
    spectra: np.ndarray
    notes: np.ndarray
    left_out: np.ndarray

    def laid_out(self) -> np.ndarray:
        return candidates.laid_out(self.spectra * np.float32(1 / STEPS_PER_UNIT) + np.float32(LOWEST_LEVEL))


def load_clips(folder: Path) -> list[Clip]:
    clips = []
    for path in sorted(folder.glob("*.notes.npy")):
        notes, spectra = np.load(path), np.load(str(path).replace(".notes.", ".spectra."), mmap_mode="r")
        for index, some in enumerate(spectra):
            own = notes[notes["clip"] == index]
            clips.append(Clip(np.asarray(some), own[own["velocity"] > 0], own[own["velocity"] == 0]))
    return clips


def inside(frames: np.ndarray) -> np.ndarray:
    """Which frames have all their taps within the clip."""
    return (frames >= -_LAGS.min()) & (frames < FRAMES - REACH)


def cut_patches(clip: Clip, frames: np.ndarray, places: np.ndarray, rng: np.random.Generator) -> torch.Tensor:
    """`candidates.patches`, quickly, and as if heard from another spot in the room."""
    knots = rng.normal(0, _UNEVENNESS * rng.uniform(0.3, 1.4), 130)
    response = np.interp(np.arange(320) / 2.5, np.arange(130), knots) + rng.normal(0, 0.04)
    patches = torch.empty(*places.shape, len(TAPS) * WIDTH)
    _cut(patches.numpy(), clip.spectra, frames, places, (response + LOWEST_LEVEL).astype(np.float32))
    return patches


@njit(fastmath=True)
def _cut(patches: np.ndarray, spectra: np.ndarray, frames: np.ndarray, places: np.ndarray, floor: np.ndarray) -> None:
    bins, step = spectra.shape[2], np.float32(1 / STEPS_PER_UNIT)
    rows, cut_at = np.full((len(_LAGS), 7 + bins + 8 + WIDTH), LOWEST_LEVEL, np.float32), -1
    for spot, frame in enumerate(frames):
        if frame != cut_at:
            cut_at = frame
            for tap in range(len(_LAGS)):
                levels, row = spectra[_WINDOWS[tap], frame + _LAGS[tap]], rows[tap]
                for index in range(bins):
                    row[7 + index] = levels[index] * step + floor[index]
                for band in range(WIDTH):
                    loudest = np.uint8(0)
                    for index in range(48):
                        loudest = max(loudest, levels[np.uint64(40 + 48 * band + index)])
                    row[7 + bins + 8 + band] = loudest * step + LOWEST_LEVEL
        for partial, place in enumerate(places[spot]):
            patch = patches[spot, partial]
            for tap in range(len(_LAGS)):
                for index in range(WIDTH):
                    patch[np.uint64(tap * WIDTH + index)] = rows[tap, np.uint64(place + index)]
