"""The engine that ships in the package: a scout picks possible strikes, and a judge weighs them against each other."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
from scipy.special import expit

from museagent.audio import candidates, spectrum
from museagent.audio.engines import open_network
from museagent.audio.windows import THRESHOLD
from museagent.score import PlayedNote

FRAME_S = spectrum.HOP / spectrum.SAMPLE_RATE
FAINTEST = 0.005  # the confidence of a trace for which only the scout speaks
_MARGIN_FRAMES = 60
_SHORTEST_FRAMES = 3
_CAUTION = 0.8  # scales the judge's logits, which are too sure on real pianos
_KEY_DOWN = -0.4  # a logit
_NEARLY = 2.0  # a peak whose logit falls short of a candidate's by less than this is still a trace


class Builtin:
    sample_rate = spectrum.SAMPLE_RATE
    window = 1200 * spectrum.HOP
    margin = _MARGIN_FRAMES * spectrum.HOP

    def __init__(self, loud_rms: float) -> None:
        self._gain = np.float32(spectrum.LOUD_RMS / loud_rms)

    def spectra(self, samples: np.ndarray) -> np.ndarray:
        return candidates.laid_out(spectrum.spectra(samples * self._gain))

    def hear(self, samples: np.ndarray) -> list[PlayedNote]:
        laid = self.spectra(samples)
        strikes, downs = run_network("scout", {"spectra": laid}).transpose(2, 0, 1)
        frames, keys = candidates.peaks(strikes + _NEARLY)
        judged = np.tile([-np.inf, 0, 0], (len(frames), 1))
        if (picked := strikes[frames, keys] > 0).any():
            spots = frames[picked], keys[picked]
            relations = candidates.relations(*spots, strikes[spots])
            judged[picked] = run_network("judge", {"patches": candidates.patches(laid, *spots), **relations})
        return [
            note
            for key, down in enumerate(downs.T > _KEY_DOWN)
            for note in _notes(spectrum.LOWEST_KEY + key, frames[keys == key], judged[keys == key], down)
        ]


def _notes(pitch: int, frames: np.ndarray, judged: np.ndarray, down: np.ndarray) -> Iterator[PlayedNote]:
    """One key's notes and traces, each lasting while the key is down, and what it holds over from the last window."""
    confidences, onsets = np.maximum(expit(_CAUTION * judged[:, 0]), FAINTEST), frames + judged[:, 1]
    velocities = np.rint(127 * judged[:, 2]).clip(1, 127).astype(int)
    stops = np.union1d(np.flatnonzero(~down), [*frames[confidences >= THRESHOLD], len(down)])
    ends = np.maximum(stops[np.searchsorted(stops, frames + _SHORTEST_FRAMES).clip(max=len(stops) - 1)], onsets + 1)
    for onset, end, velocity, confidence in zip(onsets, ends, velocities, confidences, strict=True):
        yield PlayedNote(float(onset) * FRAME_S, float(end) * FRAME_S, pitch, int(velocity), float(confidence))
    held_at = _MARGIN_FRAMES - _SHORTEST_FRAMES
    if held_at < len(down) and down[held_at]:
        yield PlayedNote(0.0, float(stops[np.searchsorted(stops, held_at)]) * FRAME_S, pitch)


def run_network(name: str, inputs: dict[str, np.ndarray]) -> np.ndarray:
    return np.asarray(_network(Path(__file__).with_name(f"{name}.onnx")).run(None, inputs)[0])


_network = cache(open_network)
