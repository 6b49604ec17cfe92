"""Finding the meter, the barlines and each strike's time in the score."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from museagent.notate.accents import level_evidence, strike_times
from museagent.notate.grid import LONGEST_STEP, METERS, bar_ticks, beat_ticks, is_step, level
from museagent.notate.search import Tuning, search
from museagent.score import Meter, PlayedNote

TUNING = Tuning()
_CLUE_WEIGHTS = np.array([6.9, 7.7, 0.7])
_RARITY = np.array([-0.6, -0.6, -0.1, -0.2, 0.6, 0.3, 0.7])  # of each of `METERS`
_SLOWEST_EIGHTH_S = 0.3  # a slower 3/8 sounds the same as the far commoner 3/4
_KNOWN_TEMPO = 3.0  # in place of `Tuning.unusual_tempo`
_LAGS = np.arange(2, 13)  # in beats


@dataclass(frozen=True, slots=True)
class Rhythm:
    meter: Meter
    ticks: list[int]  # for each strike, from the first
    barlines: list[int]  # the first is at or before 0; the last is the start of the last strike's bar


def find_rhythm(
    strikes: Sequence[Sequence[PlayedNote]], *, meter: Meter | None = None, quarter_s: float | None = None
) -> Rhythm:
    """`meter`, one of `METERS`, and `quarter_s` are what the player knows."""
    meters = METERS if meter is None else (meter,)
    tuning = TUNING._replace(usual_quarter_s=quarter_s, unusual_tempo=_KNOWN_TEMPO) if quarter_s else TUNING
    paths, clues = readings(strikes, meters, tuning)
    choice = 0 if meter else int((clues @ _CLUE_WEIGHTS - _RARITY).argmax())
    best, (positions, steps) = meters[choice], paths[choice]
    seconds = strikes[-1][0].onset - strikes[0][0].onset
    if not (meter or quarter_s) and best == Meter(3, 8) and seconds > _SLOWEST_EIGHTH_S * steps.sum() / 12:
        best, positions, steps = Meter(3, 4), 2 * positions, 2 * steps
    ticks = np.cumsum(steps).tolist()
    barlines = [-int(positions[0])]
    for start in (tick - int(position) for tick, position in zip(ticks, positions, strict=True)):
        while start > barlines[-1]:
            barlines.append(min(start, barlines[-1] + bar_ticks(best)))
    return Rhythm(best, ticks, barlines)


def readings(
    strikes: Sequence[Sequence[PlayedNote]], meters: Sequence[Meter] = METERS, tuning: Tuning = TUNING
) -> tuple[list[tuple[np.ndarray, np.ndarray]], np.ndarray]:
    """For each meter, its best positions and steps, and three clues that it is the right one.

    They are the path's likelihood, how strong its downbeats sound, and how alike the music is from bar to bar.
    """
    gaps, evidence = np.diff(strike_times(strikes)), level_evidence(strikes, _weights()).astype(np.float64)
    paths, clues = [], []
    for meter in meters:
        cost, positions, steps = search(gaps, evidence, *_tables(meter), beat_ticks(meter), tuning)
        strength = evidence[np.arange(len(strikes)), _tables(meter)[0][positions]].mean()
        paths.append((positions, steps))
        clues.append((-cost / len(strikes), strength, _periodicity(strikes, positions[0] + np.cumsum(steps), meter)))
    return paths, np.array(clues)


def _periodicity(strikes: Sequence[Sequence[PlayedNote]], ticks: np.ndarray, meter: Meter) -> float:
    """How much more alike beats are whole bars apart than otherwise, in rhythm, texture and contour."""
    beat = beat_ticks(meter) if meter.beats != 3 or meter.unit == 4 else 12
    lows, highs = (np.array([pick(note.pitch for note in strike) for strike in strikes]) for pick in (min, max))
    shape = np.zeros((ticks[-1] // beat + 1, beat, 4))
    contours = (np.sign(np.diff(line, prepend=line[0])) for line in (lows, highs))
    shape[ticks // beat, ticks % beat] = np.column_stack(
        [np.full(len(ticks), 1.5), np.log2([len(s) for s in strikes]), *contours]
    )
    beats = (shape - shape.mean(axis=0)).reshape(len(shape), -1)
    if len(beats) <= 2 * _LAGS[-1]:
        return 0.0
    alike = np.array([(beats[lag:] * beats[:-lag]).mean() for lag in _LAGS]) / ((beats**2).mean() + 1e-6)
    whole_bars = _LAGS % (bar_ticks(meter) // beat) == 0
    return float(alike[whole_bars].mean() - alike[~whole_bars].mean())


@cache
def _weights() -> dict[str, np.ndarray]:
    with files("museagent.notate").joinpath("rhythm.npz").open("rb") as file:
        return dict(np.load(file))


@cache
def _tables(meter: Meter) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each position's level, and the probabilities of steps by position and by the step before."""
    bar, beat = bar_ticks(meter), beat_ticks(meter)
    steps = np.arange(LONGEST_STEP + 1)
    legal = np.array([[step > 0 and is_step(position, step) for step in steps.tolist()] for position in range(bar)])
    levels = np.array([level(meter, position) for position in range(bar)])
    habits = _weights()[f"habits_{beat}"] ** 0.8
    in_beat = _normalised(habits.sum(axis=1) + legal[:beat] * 2.0 ** -levels[(np.arange(beat)[:, None] + steps) % bar])
    by_position = _normalised(
        legal * (_weights()[f"steps_{meter.beats}_{meter.unit}"] ** 0.8 + 40 * in_beat[np.arange(bar) % beat])
    )
    return levels, by_position, _normalised(habits + 3 * in_beat[:, None])


def _normalised(counts: np.ndarray) -> np.ndarray:
    return counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1e-9)
