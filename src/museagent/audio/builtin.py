"""The engine that ships in the package: a small network, and the reading of its output as notes."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from scipy.special import expit

from museagent.audio import spectrum
from museagent.audio.engines import BUILTIN_MODEL, open_network
from museagent.audio.windows import PEDAL, THRESHOLD
from museagent.score import PlayedNote

FRAME_S = spectrum.HOP / spectrum.SAMPLE_RATE
FAINTEST = 0.04  # the least probability that is kept as a trace
_FRAME_MULTIPLE = 4  # the network's slow path needs it
_MARGIN_FRAMES = 60
_SHORTEST_FRAMES = 3
_KEY_DOWN = 0.4
_PEDAL_DOWN = 0.5
_SHORTEST_PEDAL_FRAMES = 10

_network = cache(open_network)


class Builtin:
    sample_rate = spectrum.SAMPLE_RATE
    window = 1200 * spectrum.HOP
    margin = _MARGIN_FRAMES * spectrum.HOP

    def __init__(self, loud_rms: float) -> None:
        self._gain = np.float32(spectrum.LOUD_RMS / loud_rms)

    def hear(self, samples: np.ndarray) -> list[PlayedNote]:
        samples = np.pad(samples * self._gain, (0, -len(samples) % (_FRAME_MULTIPLE * spectrum.HOP)))
        keys, pedal = _network(BUILTIN_MODEL).run(None, {"spectra": spectrum.spectra(samples)[None]})
        return [*read_keys(keys[0]), *read_pedal(pedal[0])]


def read_keys(outputs: np.ndarray) -> Iterator[PlayedNote]:
    """A note or trace at each peak of a key's strike probability, lasting while the key is down.

    `outputs` is (4, frame, key): the logits of a strike and of the key being down, the strike's time in frames from
    this one, and its velocity from 0 to 1.
    """
    strikes, downs, shifts, velocities = outputs.transpose(0, 2, 1)
    for key, (strike, down) in enumerate(zip(expit(strikes), expit(downs) > _KEY_DOWN, strict=True)):
        pitch = spectrum.LOWEST_KEY + key
        peaks = _peaks(strike)
        stops = np.union1d(np.flatnonzero(~down), [*peaks[strike[peaks] >= THRESHOLD], len(down)])
        for frame in peaks:
            near = slice(max(0, frame - 1), frame + 2)
            times = np.arange(len(strike))[near] + shifts[key, near]
            onset = float(np.average(times, weights=strike[near] ** 2))
            end = stops[min(np.searchsorted(stops, frame + _SHORTEST_FRAMES), len(stops) - 1)]
            velocity = int(np.clip(round(127 * float(velocities[key, frame])), 1, 127))
            yield PlayedNote(
                onset * FRAME_S, max(float(end), onset + 1) * FRAME_S, pitch, velocity, float(strike[frame])
            )
        held_at = _MARGIN_FRAMES - _SHORTEST_FRAMES
        if held_at < len(down) and down[held_at]:
            yield PlayedNote(0.0, float(stops[np.searchsorted(stops, held_at)]) * FRAME_S, pitch)


def read_pedal(logits: np.ndarray) -> Iterator[PlayedNote]:
    down = np.convolve(expit(logits), np.ones(3) / 3, "same") > _PEDAL_DOWN
    for start, end in np.flatnonzero(np.diff(down, prepend=False, append=False)).reshape(-1, 2).tolist():
        if end - start >= _SHORTEST_PEDAL_FRAMES:
            yield PlayedNote(start * FRAME_S, end * FRAME_S, PEDAL)


def _peaks(strike: np.ndarray) -> np.ndarray:
    """The frames that are higher than the two on either side."""
    near = np.lib.stride_tricks.sliding_window_view(np.pad(strike, 2), 5)
    return np.flatnonzero((near.argmax(1) == 2) & (strike >= FAINTEST))
