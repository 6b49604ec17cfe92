"""Gather the training material into two small files: single piano notes with some speech, and note lists.

    python lab/transcriber/prepare.py sounds SOURCES OUT
    python lab/transcriber/prepare.py notes CORPUS OUT

README.md says what SOURCES holds. This needs fluidsynth, espeak-ng and flite.
"""

import argparse
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import mido
import numpy as np

from museagent.audio import decode
from museagent.audio.spectrum import SAMPLE_RATE
from museagent.score.performance import Performance
from museagent.synth.piano_playing import damper_times, improvise, perform

NOTE_SAMPLES = 4 * SAMPLE_RATE
LEAD_SAMPLES = 64  # kept before each attack
SALAMANDER_LAYERS = {1: 20, 5: 45, 11: 82, 16: 120}  # the velocity that each stands for
SOUNDFONTS = {  # the step between keys, and the velocities taken
    "MuseScore_General_Full.sf3": (2, (30, 70, 115)),
    "FluidR3_GM.sf2": (3, (50, 110)),
    "GeneralUser.sf2": (3, (50, 110)),
    "TimGM6mb.sf2": (4, (90,)),
    "sf_GMbank.sf2": (4, (90,)),
}
SENTENCES = (
    "One and two and three and four and. One, two, three, one, two, three.",
    "Right, this is the second movement, from bar nine, left hand alone.",
    "Oh no, sorry, let me try that again a little more slowly.",
    "Good! Now keep your wrist low, and listen to the top of the chord.",
    "Is it recording? Hmm, I think so. Dinner will be ready in half an hour.",
)
VOICES = ("slt", "rms", "awb", "kal16", "en+f3", "en-us+m3", "de+f4", "fr+f2")  # flite's, then espeak-ng's

Sample = tuple[int, int, np.ndarray]  # pitch, velocity, sound


def pitch_of(name: str) -> int:
    letter, sharp, octave = re.findall(r"([A-G])([#s]?)(\d)", name)[0]
    return 12 * (int(octave) + 1) + "C D EF G A B".index(letter) + bool(sharp)


def from_files(folder: Path, velocity: int) -> Iterator[Sample]:
    for path in sorted(folder.rglob("*.ogg")):
        yield pitch_of(path.stem), velocity, decode(path, sample_rate=SAMPLE_RATE)


def from_soundfont(font: Path, step: int, velocities: tuple[int, ...]) -> Iterator[Sample]:
    strikes = [(pitch, velocity) for pitch in range(21, 109, step) for velocity in velocities]
    track = mido.MidiTrack()
    for pitch, velocity in strikes:  # 960 ticks a second, and six seconds a note
        track.append(mido.Message("note_on", note=pitch, velocity=velocity, time=480))
        track.append(mido.Message("note_off", note=pitch, time=4320))
        track.append(mido.Message("control_change", control=120, time=960))
    with tempfile.TemporaryDirectory() as folder:
        midi, wave = Path(folder, "notes.mid"), Path(folder, "notes.wav")
        mido.MidiFile(tracks=[track]).save(midi)
        options = ["-niq", "-R0", "-C0", "-O", "float", "-r", "32000", "-o", "synth.dynamic-sample-loading=1"]
        subprocess.run(["fluidsynth", *options, "-F", wave, font, midi], check=True)
        sound = decode(wave, sample_rate=SAMPLE_RATE)
    for index, (pitch, velocity) in enumerate(strikes):
        yield pitch, velocity, sound[(6 * index) * SAMPLE_RATE : (6 * index + 5) * SAMPLE_RATE]


def trimmed(sound: np.ndarray, pitch: int) -> np.ndarray:
    """From just before the attack, at full scale, and shorter in the treble."""
    peak = np.abs(sound).max()
    attack = int(np.argmax(np.abs(sound) > 0.08 * peak))
    length = int(np.interp(pitch, [66, 100], [NOTE_SAMPLES, NOTE_SAMPLES // 2]))
    kept = np.pad(sound, (LEAD_SAMPLES, length))[attack : attack + length] / peak
    kept *= np.minimum(1, np.linspace(8, 0, length))
    return np.pad(kept, (0, NOTE_SAMPLES - length))


def speech() -> np.ndarray:
    spoken = []
    with tempfile.TemporaryDirectory() as folder:
        wave = Path(folder, "speech.wav")
        for voice in VOICES:
            text = " ".join(SENTENCES)
            espeak, flite = ["espeak-ng", "-v", voice, "-w", wave, text], ["flite", "-voice", voice, text, wave]
            subprocess.run(espeak if "+" in voice else flite, check=True)
            sound = decode(wave, sample_rate=SAMPLE_RATE)
            spoken.append(sound / np.abs(sound).max())
    return np.concatenate(spoken)


def packed(sound: np.ndarray) -> np.ndarray:
    """Second differences of 14-bit samples, which compress well. Two running sums undo it."""
    return np.diff(np.round(sound * 8191).astype(np.int16), n=2, prepend=np.zeros((*sound.shape[:-1], 2), np.int16))


def write_sounds(sources: Path, out: Path) -> None:
    pianos = [
        [
            sample
            for layer, velocity in SALAMANDER_LAYERS.items()
            for sample in from_files(next(sources.glob(f"*piano-velocity{layer}-*/")), velocity)
        ],
        list(from_files(next(sources.glob("tonejs-instrument-piano*/")), 80)),
        *(list(from_soundfont(next(sources.rglob(name)), *choice)) for name, choice in SOUNDFONTS.items()),
    ]
    rows = [(index, *sample) for index, piano in enumerate(pianos) for sample in piano if sample[2].any()]
    np.savez_compressed(
        out / "sounds.npz",
        labels=np.array([row[:3] for row in rows]),
        notes=packed(np.stack([trimmed(sound, pitch) for _, pitch, _, sound in rows])),
        speech=packed(speech()),
    )


def performances(corpus: Path, scores: int) -> Iterator[Performance]:
    from museagent.formats import read_score

    rng = np.random.default_rng(0)
    paths = sorted(corpus.rglob("*.mxl"))
    for seed, index in enumerate(rng.permutation(len(paths))[:scores]):
        if paths[index].stat().st_size < 60_000:
            score = read_score(paths[index])
            for take in range(2):
                yield perform(score, quarters_per_minute=rng.uniform(60, 190), seed=2 * seed + take)
        for take in range(3):
            yield improvise(40, seed=3 * seed + take)


def write_notes(corpus: Path, out: Path, scores: int) -> None:
    """All the performances end to end, with times in milliseconds."""
    notes, pedals, now = [], [], 3.0
    for performance in performances(corpus, scores):
        for note, damped in zip(performance.notes, damper_times(performance), strict=True):
            times = (now + note.onset, note.offset - note.onset, damped - note.onset)
            notes.append((*(round(1000 * time) for time in times), note.pitch, note.velocity))
        pedals += [round(1000 * (now + time)) for pedal in performance.pedals for time in (pedal.onset, pedal.offset)]
        now = notes[-1][0] / 1000 + 4
    np.savez_compressed(out / "notes.npz", notes=np.array(notes, np.int32).T.copy(), pedals=np.sort(pedals))
    print(f"{len(notes)} notes, {now / 3600:.1f} hours")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["sounds", "notes"])
    parser.add_argument("source", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--scores", type=int, default=350)
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    if arguments.what == "sounds":
        write_sounds(arguments.source, arguments.out)
    else:
        write_notes(arguments.source, arguments.out, arguments.scores)
