"""How strong a place in the bar each struck chord sounds like, judged by a small network from its surroundings."""

from collections.abc import Mapping, Sequence

import numpy as np

from museagent.score import PlayedNote

_TOGETHER_S = 0.035
_WIDEST_CHORD_S = 0.09
_NEIGHBOURS = 2
_CONTEXT = 8  # chords to either side that count as the surroundings


def strikes_of(notes: Sequence[PlayedNote]) -> list[list[PlayedNote]]:
    """Notes in time order, gathered into the chords that were struck together."""
    strikes: list[list[PlayedNote]] = []
    for note in sorted(notes, key=lambda note: note.onset):
        last = strikes[-1] if strikes else []
        close = last and note.onset - last[-1].onset < _TOGETHER_S and note.onset - last[0].onset < _WIDEST_CHORD_S
        if close and all(other.pitch != note.pitch for other in last):
            last.append(note)
        else:
            strikes.append([note])
    return strikes


def strike_times(strikes: Sequence[Sequence[PlayedNote]]) -> np.ndarray:
    return np.array([sum(note.onset for note in strike) / len(strike) for strike in strikes])


def features(strikes: Sequence[Sequence[PlayedNote]]) -> np.ndarray:
    """A row for each strike: its lengths, depth, weight and change of harmony, and those of its neighbours."""
    times = strike_times(strikes)
    gaps = np.log(np.maximum(0.03, np.diff(times, append=times[-1] + 1)))
    pace = _around(gaps)
    lows, highs = (np.array([pick(note.pitch for note in strike) for strike in strikes], float) for pick in (min, max))
    longest = np.log([max(0.05, *(note.offset - note.onset for note in strike)) for strike in strikes])
    bass_notes = [min(strike, key=lambda note: note.pitch) for strike in strikes]
    bass_length = np.log([max(0.05, note.offset - note.onset) for note in bass_notes])
    sizes = np.log([len(strike) for strike in strikes])
    loudest = np.array([max(note.velocity for note in strike) for strike in strikes]) / 15
    ends = np.sort([note.offset for strike in strikes for note in strike])
    held = np.cumsum([0] + [len(strike) for strike in strikes[:-1]]) - np.searchsorted(ends, times + 0.08, "right")
    columns = [gaps - pace, longest - pace, bass_length - pace, sizes, np.clip(held, 0, 3) / 2]
    columns += [column - _around(column) for column in (longest, sizes, loudest, lows / 8, highs / 8)]
    columns += [_run_above(lows, direction) for direction in (1, -1)]
    columns += _harmonic_changes(strikes, times)
    own = np.pad(np.column_stack(columns), ((_NEIGHBOURS, _NEIGHBOURS), (0, 0)))
    shifted = [own[shift : shift + len(times)] for shift in range(2 * _NEIGHBOURS + 1)]
    return np.column_stack([*shifted, pace + 1.3]).astype(np.float32)


def level_evidence(strikes: Sequence[Sequence[PlayedNote]], weights: Mapping[str, np.ndarray]) -> np.ndarray:
    """For each strike and metrical level, the log of how much likelier the level is than by chance."""
    hidden = np.maximum(0, features(strikes) @ weights["hidden"] + weights["hidden_bias"])
    logits = hidden @ weights["output"] + weights["output_bias"]
    return logits - np.logaddexp.reduce(logits, axis=1, keepdims=True) - weights["level_prior"]


def _around(values: np.ndarray) -> np.ndarray:
    return np.convolve(np.pad(values, _CONTEXT, "edge"), np.ones(2 * _CONTEXT + 1) / (2 * _CONTEXT + 1), "valid")


def _run_above(lows: np.ndarray, direction: int) -> np.ndarray:
    """For how many strikes, on a log scale, nothing is as low as this one."""
    padded, reach = np.pad(lows, 2 * _CONTEXT), 2 * _CONTEXT
    higher = [padded[reach + direction * step :][: len(lows)] > lows for step in range(1, reach + 1)]
    return np.log1p(np.cumprod(higher, axis=0).sum(axis=0)) / 1.5


def _harmonic_changes(strikes: Sequence[Sequence[PlayedNote]], times: np.ndarray) -> list[np.ndarray]:
    chroma = np.zeros((len(strikes) + 1, 12))
    for row, strike in enumerate(strikes, 1):
        for note in strike:
            chroma[row, note.pitch % 12] += min(1.0, max(0.05, note.offset - note.onset)) ** 0.5 * (
                1 + (note.pitch < 55)
            )
    total, changes = np.cumsum(chroma, axis=0), []
    for window_s in (0.4, 0.9, 2.0):
        before = total[:-1] - total[np.maximum(0, np.searchsorted(times, times - window_s) - 1)]
        after = total[np.searchsorted(times, times + window_s)] - total[:-1]
        change = 1 - (before * after).sum(1) / (np.linalg.norm(before, axis=1) * np.linalg.norm(after, axis=1) + 1e-6)
        changes.append(5 * (change - _around(change)))
    return changes
