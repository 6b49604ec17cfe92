"""Finding a tune that was sung or hummed: in any key and tempo, out of tune, with notes added or left out.

The sung intervals and rhythm are aligned with the tune lines of every piece at once. Only steps from note to note are
compared, so a voice may drift.
"""

from collections.abc import Sequence

import numpy as np

from museagent.library import grams
from museagent.library.codes import STEPS_PER_DOUBLING
from museagent.library.hits import Locator
from museagent.library.records import Hit
from museagent.store import library_index
from museagent.store.library import Database
from museagent.store.library_index import Filter

MIN_NOTES = 5
MAX_NOTES = 40  # of a longer tune, only the start is used
MAX_PIECES = 2000  # in a larger library, the index chooses this many
MIN_CONFIDENCE = 0.15

_WRONG_PITCH, _WRONG_TIME, _LOST_NOTE = 2.2, 1.0, 1.3  # the most that each can cost
_WALL = np.float32(1e4)


def identify(database: Database, onsets_s: Sequence[float], pitches: Sequence[float], *, limit: int = 5) -> list[Hit]:
    """The likeliest pieces, from notes whose pitches are MIDI numbers with fractions."""
    sung, times = np.array(pitches[:MAX_NOTES], np.float32), np.array(onsets_s[:MAX_NOTES], np.float32)
    if len(sung) < MIN_NOTES:
        return []
    rows = library_index.candidates(database, ["tune_size", "pitch", "spacing"], "", _likely(database, sung))
    tunes = [(row["piece"], row["pitch"][:size], row["spacing"][:size]) for row in rows if (size := row["tune_size"])]
    if not tunes:
        return []
    starts = np.cumsum([0, *(len(pitch) for _, pitch, _ in tunes)])
    line = _Line(b"".join(tune[1] for tune in tunes), b"".join(tune[2] for tune in tunes))
    costs = np.minimum.reduceat(line.costs(sung, times), starts[:-1])
    hits = []
    for index in np.argsort(costs, kind="stable")[:limit]:
        confidence = float(1 / (1 + np.exp(min(9 * (costs[index] / (len(sung) - 1) - 0.62 + 1.5 / len(sung)), 50))))
        if confidence >= MIN_CONFIDENCE:
            piece, pitch, spacing = tunes[index]
            first, last = _Line(pitch, spacing).extent(sung, times)
            shift = round(float(sung.mean() - np.frombuffer(pitch, np.uint8)[first : last + 1].mean()))
            hits.append(
                Locator(database, piece).at_notes(first, last, transposition=shift, confidence=round(confidence, 3))
            )
    return hits


def _likely(database: Database, sung: np.ndarray) -> Filter:
    if library_index.track_count(database) <= MAX_PIECES:
        return Filter()
    rng = np.random.default_rng(0)
    guesses = (np.cumsum(np.round(np.diff(sung, prepend=0) + rng.normal(0, 0.25, len(sung)))) for _ in range(12))
    words = [word for guess in guesses for word in grams.INTERVALS.words(guess.astype(int) % 12)]
    return Filter(pieces=tuple(grams.most_alike(database, words, MAX_PIECES)))


class _Line:
    def __init__(self, pitch: bytes, spacing: bytes) -> None:
        notes = np.frombuffer(pitch, np.uint8)
        self.walls = np.where(notes, np.float32(0), _WALL)
        heights = notes.astype(np.float32)
        self.leaps = {back: heights - np.roll(heights, back) for back in (1, 2)}
        lengths = np.frombuffer(spacing, np.uint8).astype(np.float32) / STEPS_PER_DOUBLING
        self.pace = np.roll(lengths, 1) - np.roll(lengths, 2)  # of the step into each note, against the one before

    def costs(self, sung: np.ndarray, times: np.ndarray) -> np.ndarray:
        """What it costs for the last sung note to fall on each note."""
        lengths = np.log2(np.maximum(np.diff(times), 0.01))
        before, last = self.walls, self.walls
        for index in range(1, len(sung)):
            leap = sung[index] - sung[index - 1]
            best = np.roll(last, 1) + _mistuning(self.leaps[1], leap)
            if index > 1:
                best += np.minimum(abs(self.pace - (lengths[index - 1] - lengths[index - 2])), _WRONG_TIME) * 0.8
                over = sung[index] - sung[index - 2]
                np.minimum(best, np.roll(before, 1) + _mistuning(self.leaps[1], over) + _LOST_NOTE + 0.5, out=best)
                np.minimum(best, np.roll(before, 2) + _mistuning(self.leaps[2], over) + _LOST_NOTE + 0.9, out=best)
            left_out = np.roll(last, 2) + np.roll(self.walls, 1) + _mistuning(self.leaps[2], leap) + _LOST_NOTE
            before, last = last, np.minimum(best, left_out) + self.walls
        return last

    def extent(self, sung: np.ndarray, times: np.ndarray) -> tuple[int, int]:
        """The positions of the best match's first and last note, taking it to be as long as what was sung."""
        last = int(self.costs(sung, times).argmin())
        walls = np.flatnonzero(self.walls[:last])
        return max(last - len(sung) + 1, int(walls[-1]) + 1 if len(walls) else 0), last


def _mistuning(written: np.ndarray, sung: np.floating) -> np.ndarray:
    """Wide leaps are sung less truly."""
    error = written - sung
    error *= error
    return np.minimum(error * np.float32(0.9 / (1 + abs(sung) / 6)), _WRONG_PITCH, out=error)
