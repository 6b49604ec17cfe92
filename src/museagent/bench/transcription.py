"""Onset F1 and cost of transcription, on real recordings as they are and as a practice room would leave them.

A note is found if its pitch is right and its onset within 50 ms, as in MIREX. Figures are means over recordings.
"""

import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from museagent import audio
from museagent.errors import FileError, MuseAgentError
from museagent.formats import read_performance
from museagent.score import Performance, PlayedNote
from museagent.synth import piano_recording as effects

TOLERANCE_S = 0.05
CONDITIONS = ("clean", "phone", "metronome", "flat")
SETS = ("maps", "other")
RATE = 32_000
_FLAT_RATE = round(RATE * 2 ** (-50 / 1200))
_CLICK_TRUTHS = {
    "Fugue_bwv_858_VuV01M_gt": "asap/Bach_Fugue_bwv_858/VuV01M.mid",
    "Chopin_op10_n03_p17_gt": "vienna/Chopin_op10_no3_p17.mid",
}


@dataclass(frozen=True, slots=True)
class Result:
    name: str
    seconds: float
    cpu_seconds: float
    precision: float
    recall: float
    recall_with_faint: float
    velocity_correlation: float

    @property
    def f1(self) -> float:
        return 2 * self.precision * self.recall / (self.precision + self.recall or 1)


def recordings(data: Path, which: str) -> list[tuple[Path, Sequence[PlayedNote]]]:
    """Each recording of a set with the notes that were played."""
    folder = data / "performances" / "audio_midi"
    found: list[tuple[Path, Sequence[PlayedNote]]]
    if which == "maps":
        found = [(path, _read_table(path.with_suffix(".tsv"))) for path in sorted(folder.glob("maps/*.flac"))]
    elif which == "other":
        truths = {path: path.with_suffix(".mid") for path in sorted(folder.glob("k265*/*.mp3"))}
        truths |= {path: folder.parent / "align" / _CLICK_TRUTHS[path.stem] for path in folder.glob("clicks/*.mp3")}
        found = [(path, read_performance(truth).notes) for path, truth in truths.items()]
    else:
        raise MuseAgentError(f"there is no set {which!r}; choose {' or '.join(SETS)}")
    if not found:
        raise FileError(folder, "no recordings are here; give the folder of evaluation data with --data")
    return found


def matches(reference: Sequence[PlayedNote], estimate: Sequence[PlayedNote]) -> list[tuple[PlayedNote, PlayedNote]]:
    """As many one-to-one pairs as there can be, which along one key's timeline means taking the earliest."""
    waiting = sorted(estimate, key=lambda note: (note.pitch, note.onset), reverse=True)
    pairs = []
    for note in sorted(reference, key=lambda note: (note.pitch, note.onset)):
        while waiting and (waiting[-1].pitch, waiting[-1].onset) < (note.pitch, note.onset - TOLERANCE_S):
            waiting.pop()
        if waiting and waiting[-1].pitch == note.pitch and waiting[-1].onset <= note.onset + TOLERANCE_S:
            pairs.append((note, waiting.pop()))
    return pairs


def judge(name: str, truth: Sequence[PlayedNote], heard: Performance, seconds: float, cpu_seconds: float) -> Result:
    truth = [note for note in truth if note.onset < seconds]
    pairs = matches(truth, heard.notes)
    velocities = np.array([(played.velocity, found.velocity) for played, found in pairs]).T
    return Result(
        name,
        seconds,
        cpu_seconds,
        precision=100 * len(pairs) / max(1, len(heard.notes)),
        recall=100 * len(pairs) / len(truth),
        recall_with_faint=100 * len(matches(truth, heard.notes + heard.faint)) / len(truth),
        velocity_correlation=float(np.corrcoef(velocities)[0, 1]) if len(pairs) > 2 else 0.0,
    )


def run(
    cases: Sequence[tuple[Path, Sequence[PlayedNote]]],
    *,
    engine: str | None = None,
    condition: str = "clean",
    first_s: float | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Iterator[Result]:
    """Transcribe each recording, or its first seconds, under a condition."""
    if condition not in CONDITIONS:
        raise MuseAgentError(f"there is no condition {condition!r}; choose among {', '.join(CONDITIONS)}")
    for seed, (path, truth) in enumerate(cases):
        if progress:
            progress(seed, len(cases))
        sound = audio.decode(path, sample_rate=RATE)[: None if first_s is None else int(first_s * RATE)]
        stretch = RATE / _FLAT_RATE if condition == "flat" else 1.0
        with tempfile.TemporaryDirectory() as folder:
            file = path if condition == "clean" and first_s is None else spoilt(sound, condition, Path(folder), seed)
            began = time.process_time()
            heard = audio.transcribe(file, engine=engine)
            cpu_seconds = time.process_time() - began
        stretched = [replace(note, onset=note.onset * stretch) for note in truth]
        yield judge(path.stem, stretched, heard, stretch * len(sound) / RATE, cpu_seconds)


def summarise(results: Sequence[Result]) -> dict[str, float]:
    names = ("f1", "precision", "recall", "recall_with_faint", "velocity_correlation")
    means = {name: round(float(np.mean([getattr(result, name) for result in results])), 2) for name in names}
    seconds = sum(result.seconds for result in results)
    cost = sum(result.cpu_seconds for result in results) / seconds
    return {**means, "seconds": round(seconds), "cpu_per_second": round(cost, 3)}


def spoilt(sound: np.ndarray, condition: str, folder: Path, seed: int) -> Path:
    """A file in `folder` with the sound, which is at `RATE`, under a condition."""
    path = folder / ("take.m4a" if condition == "phone" else "take.wav")
    if condition == "phone":
        sound = effects.with_noise(effects.through_phone(effects.in_room(sound, RATE, seed=seed), RATE), seed=seed)
    elif condition == "metronome":
        sound = effects.with_metronome(sound, RATE)
    effects.write_sound(path, sound, _FLAT_RATE if condition == "flat" else RATE)
    return path


def _read_table(path: Path) -> list[PlayedNote]:
    rows = np.loadtxt(path, ndmin=2).tolist()
    return [PlayedNote(onset, offset, int(pitch), int(velocity)) for onset, offset, pitch, velocity in rows]
