"""Identification from ten seconds of real playing, and from synthetic voices."""

import random
import re
import tempfile
import wave
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from museagent.api.identify import identify, identify_music
from museagent.api.loading import load_performance
from museagent.audio import decode
from museagent.bench.library_setup import Figures, data_folder, percent
from museagent.library.records import Piece
from museagent.score import Performance, Score
from museagent.score.lines import top_lines
from museagent.synth.voice import SAMPLE_RATE, hum

SECONDS = 10

# Each work that has a recording, or more than one score: what its files' paths have in them.
_WORKS = ("32-1", "k265|Twinkle", "op10_no?0?3|Op010-03", "bwv_858", "chpn-e01", "chpn_op25_e4", "mz_331_3")


@dataclass(frozen=True, slots=True)
class Clip:
    work: str  # a regular expression for the paths of its scores
    performance: Performance
    sound: Path | None = None  # there only until the next clip is made


def midi_clips(data: Path, *, clips: int = 3, seed: int = 0) -> Iterator[Clip]:
    """From anywhere in each aligned performance."""
    for path in sorted(data_folder(data, "performances/align").rglob("*.mid")):
        rng, notes = random.Random(f"{seed} {path.name}"), load_performance(path).notes
        name = f"{path.parent.name}/" if path.parent.parent.name == "asap" else re.sub(r"_p\d+$", "", path.stem)
        for _ in range(clips):
            start = rng.uniform(notes[0].onset, notes[-1].onset - SECONDS)
            yield Clip(_work(path) or name, Performance(tuple(n for n in notes if 0 <= n.onset - start < SECONDS)))


def audio_clips(data: Path, *, clips: int = 3, seed: int = 0, engine: str | None = None) -> Iterator[Clip]:
    """From anywhere in each recording that has a score. The sound is cut before it is transcribed."""
    for path in sorted(data_folder(data, "performances").glob("audio_*/**/*")):
        if path.suffix in (".mp3", ".flac", ".wav") and (work := _work(path)):
            rng, samples = random.Random(f"{seed} {path.name}"), decode(path, sample_rate=44_100)
            for _ in range(clips):
                start = rng.randint(0, max(len(samples) - 44_100 * (SECONDS + 2), 0))
                with tempfile.TemporaryDirectory() as folder:
                    clip = write_wave(Path(folder, "clip.wav"), samples[start : start + 44_100 * SECONDS], 44_100)
                    yield Clip(work, load_performance(clip, engine=engine), clip)


def measure_playing(clips: Iterable[Clip], pieces: Sequence[Piece], *, engine: str | None = None) -> dict[str, float]:
    first = wrong = falsely = count = 0
    for clip in clips:
        right = {piece.id for piece in pieces if re.search(clip.work, piece.path.as_posix())}
        hits = identify(clip.sound, engine=engine) if clip.sound else identify_music(clip.performance)
        first += bool(hits and hits[0].piece in right)
        wrong += bool(hits and hits[0].piece not in right)
        falsely += bool(identify_music(clip.performance, without=right))
        count += 1
    shares = {"right_first": first, "wrong_first": wrong, "named_when_removed": falsely}
    return {name: percent(value, count) for name, value in shares.items()} | {"clips": count}


def measure_humming(songs: Iterable[tuple[int, Score]], *, seed: int = 0) -> Figures:
    """Twelve to sixteen notes from anywhere in each song's top line, through the sound."""
    ranks = []
    for piece, score in songs:
        rng, notes = random.Random(f"{seed} {piece}"), top_lines(score)[0].notes
        start = rng.randint(0, max(len(notes) - 16, 0))
        tune = [
            (float(n.start), float(n.duration), n.sounding.midi) for n in notes[start : start + rng.randint(12, 16)]
        ]
        with tempfile.TemporaryDirectory() as folder:
            hits = identify(write_wave(Path(folder, "hum.wav"), hum(tune, seed=piece + seed), SAMPLE_RATE), sung=True)
        ranks.append(next((rank for rank, hit in enumerate(hits, 1) if hit.piece == piece), 0))
    shares = {"first": ranks.count(1), "top_five": len(ranks) - ranks.count(0)}
    return {"humming (synthetic)": {name: percent(n, len(ranks)) for name, n in shares.items()} | {"tunes": len(ranks)}}


def write_wave(path: Path, samples: np.ndarray, sample_rate: int) -> Path:
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, sample_rate, 0, "NONE", ""))
        file.writeframes((np.clip(samples, -1, 1) * 32767).astype("<i2").tobytes())
    return path


def _work(path: Path) -> str | None:
    return next((work for work in _WORKS if re.search(work, "/".join(path.parts[-2:]))), None)
