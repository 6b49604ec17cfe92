"""A second hearing of disputed notes: was this key struck at this moment, given the other notes that were played?

A transcriber has to find every note at once. Told the others, a network can tell which partials they account for.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numba import njit

from museagent.audio import candidates, spectrum, survey
from museagent.audio.builtin import Builtin, run_network
from museagent.audio.recording import Recording
from museagent.audio.windows import windows
from museagent.score import PlayedNote

LOWEST_OTHER, HIGHEST_OTHER = -48, 44  # semitones from the disputed key
LAGS = np.array([-150.0, -40, -12, -5, 0, 5, 14])  # frames from the disputed strike, between which others are shared
SAME_STRIKE = 2.6  # frames
_OUTSIDE = -20.0  # the log odds of a note before or after the recording, or off the keyboard


def weigh_strikes(path: Path, believed: Sequence[PlayedNote], disputed: Sequence[PlayedNote]) -> list[float]:
    """For each disputed note, the log odds that the recording has it. Believed notes count by their confidence."""
    if not disputed:
        return []
    recording = Recording(path)
    found = survey.survey(recording.blocks(survey.SAMPLE_RATE))
    engine, rate = Builtin(found.loud_rms), found.rate_in_tune(spectrum.SAMPLE_RATE)
    others, asked = _as_rows(believed, rate), _as_rows(disputed, rate)
    frames, keys = asked[:, :2].round().astype(int).T
    odds, on_keyboard = np.full(len(asked), _OUTSIDE), (keys >= 0) & (keys < spectrum.KEYS)
    for start_s, samples in windows(recording.blocks(rate), engine):
        first = round(start_s * spectrum.SAMPLE_RATE / spectrum.HOP)
        within = (frames - first) * spectrum.HOP
        here = on_keyboard & (engine.margin <= within) & (within < min(engine.window - engine.margin, len(samples)))
        if here.any():
            near = others[np.abs(others[:, 0] - first) < 2 * engine.window // spectrum.HOP]
            inputs = {
                "patches": candidates.patches(engine.spectra(samples), frames[here] - first, keys[here]),
                "others": others_around(frames[here], keys[here], near),
                "keys": keys[here],
            }
            odds[here] = run_network("witness", inputs)
    return odds.tolist()


def _as_rows(notes: Sequence[PlayedNote], rate: int) -> np.ndarray:
    rows = [(note.onset * rate / spectrum.HOP, note.pitch - spectrum.LOWEST_KEY, note.confidence) for note in notes]
    return np.array(rows).reshape(-1, 3)


@njit(cache=True)
def others_around(frames: np.ndarray, keys: np.ndarray, others: np.ndarray) -> np.ndarray:
    """(disputed note, interval, lag): how surely another key is struck there. `others` has frame, key and weight."""
    found = np.zeros((len(frames), HIGHEST_OTHER - LOWEST_OTHER + 1, len(LAGS)), np.float32)
    for index in range(len(frames)):
        for frame, key, weight in others:
            lag, interval = frame - frames[index], int(key) - keys[index]
            itself = interval == 0 and abs(lag) < SAME_STRIKE
            if LAGS[0] < lag < LAGS[-1] and LOWEST_OTHER <= interval <= HIGHEST_OTHER and not itself:
                after = np.searchsorted(LAGS, lag)
                share = (lag - LAGS[after - 1]) / (LAGS[after] - LAGS[after - 1])
                found[index, interval - LOWEST_OTHER, after] += weight * share
                found[index, interval - LOWEST_OTHER, after - 1] += weight * (1 - share)
    return found
