"""Onset F1 on real recordings, measured as `museagent bench transcription` does."""

import json
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

import numpy as np

from lab.reference.data import Data
from lab.reference.sounds import SAMPLE_RATE
from museagent.audio import decode
from museagent.bench import transcription
from museagent.bench.runner.dataset import write_file
from museagent.score import Performance


def onsets_file(data: Data, folder: Path) -> Path:
    return folder / f"onsets-{data.sizes.recordings}-{data.sizes.recording_s}.json"


def measure_onsets(data: Data, folder: Path, hear: Callable[[np.ndarray], Performance] | None = None) -> None:
    """Into `onsets_file`, unless it is there. Without `hear`, for the product."""
    if (path := onsets_file(data, folder)).exists():
        return
    cases, seconds = transcription.recordings(data.source, "maps")[: data.sizes.recordings], data.sizes.recording_s
    results = [] if hear else list(transcription.run(cases, first_s=seconds))
    for file, truth in cases if hear else ():
        samples = decode(file, sample_rate=SAMPLE_RATE)[: seconds * SAMPLE_RATE]
        with np.errstate(invalid="ignore"):  # velocities that never vary have no correlation
            results.append(transcription.judge(file.stem, truth, hear(samples), len(samples) / SAMPLE_RATE, 0))
    figures = {"onset_f1": round(fmean(result.f1 for result in results), 1), "recordings": len(results)}
    write_file(path, json.dumps(figures).encode())
