"""Synthesise labelled clips: passages on ever new pianos, in rooms, through microphones.

python -m lab.transcriber.recordings DATA OUT --pianos 100
"""

import argparse
import math
import random
import time
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from numba import njit

from lab.transcriber.pianos import LAYERS, LEAD, LENGTH, PianoMaker, unpacked
from lab.transcriber.surroundings import RENDERED, SAMPLES, Surroundings
from museagent.audio import spectrum
from museagent.audio.spectrum import HOP, KEYS, LOUD_RMS, LOWEST_KEY, SAMPLE_RATE

FRAMES = 256  # that are kept
BEFORE = 56  # frames rendered before them, for the room to ring in
CLIPS_PER_PIANO = 80
PIANOS_PER_SURROUNDINGS = 2
MOST_NOTES = 400
FASTEST_REPEAT = 3.3  # frames
STEPS_PER_UNIT, LOWEST_LEVEL = 45, -2.0  # spectra are kept as bytes
DECIBELS_PER_DECADE = 35  # of velocity, on a typical piano
SLIPS = (-24, -19, -12, -12, -12, -7, -5, -4, -3, -2, -1, -1, 1, 1, 2, 3, 4, 5, 7, 12, 12, 12, 12, 19, 19, 24, 28)
NOTE = np.dtype(
    [(name, "i4") for name in ("clip", "key")] + [(name, "f4") for name in ("on", "off", "damped", "velocity")]
)


def passage(played: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Notes at a new tempo, key and loudness, timed in frames. Dense passages come up more often than sparse ones."""
    onsets = played[0]
    start = rng.choice(onsets) - rng.integers(6000) if rng.random() < 0.75 else rng.integers(onsets[-1])
    first = np.searchsorted(onsets, np.int32(start - 2000))
    onset, held, ringing, pitch, velocity = played[:, first : first + MOST_NOTES]
    frames_per_ms = math.exp(rng.uniform(-0.55, 0.25)) * SAMPLE_RATE / HOP / 1000
    notes = np.zeros(len(onset), NOTE)
    notes["on"] = (onset - start + rng.random(len(notes))) * frames_per_ms
    notes["off"], notes["damped"] = notes["on"] + held * frames_per_ms, notes["on"] + ringing * frames_per_ms
    notes["key"] = pitch - LOWEST_KEY + round(rng.normal(1, 5))
    notes["velocity"] = velocity + rng.normal(0, 8) + rng.normal(0, 3, len(notes))
    if rng.random() < 0.15:
        notes = notes[rng.random(len(notes)) > rng.uniform(0, 0.6)]
    if rng.random() < 0.2 and len(notes):
        notes = np.concatenate([notes, octaves(notes, rng)])
    begins = rng.choice([-100, rng.uniform(0, RENDERED), RENDERED], p=[0.87, 0.08, 0.05])
    return notes[(notes["on"] > begins) & (notes["on"] < RENDERED)]


def with_slips(notes: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The notes that sound and those left out. Slips and right notes are in both, so harmony cannot tell them apart."""
    slips = notes[rng.random(len(notes)) < 0.3]
    slips["key"] += rng.choice(SLIPS, len(slips))
    slips["on"] += rng.normal(0, 0.6, len(slips))
    slips["velocity"] += rng.normal(-4, 8, len(slips))
    both, left_out = np.append(notes, slips), rng.random(len(notes) + len(slips))
    left_out = left_out < np.repeat([0.18, 0.5], [len(notes), len(slips)])
    return both[~left_out], both[left_out]


def playable(notes: np.ndarray) -> np.ndarray:
    """On the keyboard, and with each key let go before it is struck again."""
    notes = notes[(notes["key"] >= 0) & (notes["key"] < KEYS)]
    notes["velocity"] = notes["velocity"].clip(16, 124)
    notes = np.sort(notes, order=["key", "on"])
    notes = notes[np.diff(notes["key"] * 1e3 + notes["on"], prepend=-1e3) > FASTEST_REPEAT]
    again = np.flatnonzero(np.diff(notes["key"]) == 0)
    for end in ("off", "damped"):
        notes[end][again] = np.minimum(notes[end][again], notes["on"][again + 1])
    return notes


def octaves(notes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The tune doubled above, or the bass below."""
    side = rng.choice([-1, 1])
    doubled = notes[side * notes["key"] >= np.quantile(side * notes["key"], rng.uniform(0.6, 0.9))]
    doubled["key"] += 12 * side
    doubled["on"] += rng.normal(0, rng.uniform(0, 0.6), len(doubled))
    doubled["velocity"] += rng.normal(0, 6, len(doubled))
    return doubled


def play(notes: np.ndarray, piano: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each note is a blend of two of the piano's layers, so that no two strikes are alike."""
    keys, count = notes["key"], len(notes)
    damping = math.exp(rng.uniform(0.2, 1.8)) * 2 ** ((40 - keys) / 45) * np.exp(rng.uniform(-0.35, 0.35, count))
    damping = HOP * np.where(keys > 68, 25.0, damping)  # the top keys have no dampers
    decibels = rng.uniform(24, 44) * np.log10(notes["velocity"] / 64) + rng.normal(0, 1, count)
    decibels += rng.uniform(-0.12, 0.05) * (keys - 40) - 0.25 * (keys - 62).clip(0)
    heights = np.interp(notes["velocity"] + rng.normal(0, 8, count), LAYERS, range(len(LAYERS)))
    sound = np.zeros(SAMPLES, np.float32)
    for note, height, size, fall in zip(notes, heights, 10 ** (decibels / 20), damping, strict=True):
        start, lower = int(note["on"] * HOP) - LEAD, min(int(height), len(LAYERS) - 2)
        blend = np.array([lower + 1 - height, height - lower], np.float32)
        blend *= size / np.linalg.norm(blend) ** 0.5
        _add(
            sound,
            piano[lower, note["key"]],
            piano[lower + 1, note["key"]],
            blend,
            start,
            int(note["damped"] * HOP),
            fall,
        )
    return sound


@njit(fastmath=True)
def _add(
    sound: np.ndarray, soft: np.ndarray, loud: np.ndarray, blend: np.ndarray, start: int, damped: int, fall: float
) -> None:
    left, kept = 1.0, math.exp(-1 / fall)
    for index in range(max(start, 0), min(start + LENGTH, damped + int(7 * fall), SAMPLES)):
        if index > damped:
            left *= kept
        sound[index] += left * (blend[0] * soft[index - start] + blend[1] * loud[index - start])


def roughness() -> np.ndarray:
    """As a lossy codec leaves it: bands whose level is a little off from one moment to the next."""
    error = F.interpolate(torch.randn(1, 1, FRAMES // 2, spectrum.BINS // 6), (FRAMES, spectrum.BINS), mode="bilinear")
    return random.uniform(0, 0.1) * error[0].numpy()


def record(
    played: np.ndarray, piano: np.ndarray, surroundings: Surroundings, rng: np.random.Generator, slips: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Spectra and notes. A clip may be any part of a longer recording, so its velocities follow its level.

    Notes that were left out are listed with a velocity of 0.
    """
    notes = passage(played, rng)
    notes, left_out = with_slips(notes, rng) if slips else (notes, notes[:0])
    notes, left_out["velocity"] = playable(notes), 0
    sound = torch.from_numpy(play(notes, piano, rng))
    level = max(0.3, float(sound.std()))
    size = math.sqrt(level / 2) * 10 ** ((rng.uniform(-7, 4) - (rng.random() < 0.2) * rng.uniform(0, 16)) / 20)
    spectra = spectrum.spectra(LOUD_RMS * size * surroundings.capture(sound / level).numpy())
    spectra = spectra[:, BEFORE : BEFORE + FRAMES] + (roughness() if rng.random() < 0.3 else 0)
    notes["velocity"] *= (2.5 * size / level) ** (20 / DECIBELS_PER_DECADE)
    notes = np.append(notes, left_out)
    for name in ("on", "off"):
        notes[name] -= BEFORE
    return ((spectra - LOWEST_LEVEL) * STEPS_PER_UNIT + 0.5).clip(0, 255).astype(np.uint8), notes


def main(data: Path, out: Path, seeds: range, slips: bool) -> None:
    torch.set_flush_denormal(True)
    maker, played = PianoMaker(data / "sounds.npz"), np.load(data / "notes.npz")["notes"]
    speech = unpacked(np.load(data / "sounds.npz")["speech"])
    for count, seed in enumerate(seeds):
        torch.manual_seed(seed)
        random.seed(seed)
        rng, piano = np.random.default_rng(seed), maker.make().numpy()
        if count % PIANOS_PER_SURROUNDINGS == 0:
            surroundings = Surroundings(speech / speech.std())
        clips = [record(played, piano, surroundings, rng, slips) for _ in range(CLIPS_PER_PIANO)]
        spectra, notes = zip(*clips, strict=True)
        for clip, some in enumerate(notes):
            some["clip"] = clip
        np.save(out / f"{seed:04}.spectra.npy", np.stack(spectra))
        np.save(out / f"{seed:04}.notes.npy", np.concatenate(notes))
        print(f"{time.process_time():5.0f} CPU s  piano {seed}  {sum(map(len, notes))} notes", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that prepare.py wrote")
    parser.add_argument("out", type=Path)
    parser.add_argument("--pianos", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0, help="of the first piano")
    parser.add_argument("--slips", action="store_true", help="add wrong notes and leave some out, for the witness")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    main(options.data, options.out, range(options.seed, options.seed + options.pianos), options.slips)
