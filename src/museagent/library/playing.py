"""Naming the piece that some polyphonic music comes from, at any tempo and in any key.

The index proposes pieces by their outer notes. A few stretches of the music are then aligned with each, chord by
chord, and a piece is named only if the alignment accounts for the pitches and the timing of what was given.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise, zip_longest
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from museagent.library import grams
from museagent.library.hits import Locator
from museagent.library.records import Hit
from museagent.library.tracks import STROKE, unpack_strokes
from museagent.score import Performance
from museagent.store import library_index
from museagent.store.library import Database

MIN_NOTES = 8
MIN_CONFIDENCE = 0.5

_TOGETHER_S = 0.045  # notes that follow one another so closely are a chord
_WIDEST_CHORD_S = 0.11
_STRETCH = 96  # chords
_STRETCHES = 4
_LOOSE_S = 0.12  # with the hands apart, a chord may be spread over this
_ROUND, _ROUNDS = 30, 3  # pieces aligned at once, and how many times
_SURE_CONFIDENCE = 0.8
_NEAR = 1500  # of a longer piece, only this many chords around the likeliest places are aligned
_EXTRA, _UNPLAYED, _SKIP, _STAY, _JUMP, _OFFBEAT = 0.9, 0.25, 0.8, 0.5, 7.0, 0.5  # costs, against 1 for a right note


@dataclass(frozen=True, slots=True)
class Chords:
    """Music as the moments at which keys are struck."""

    times: np.ndarray
    roll: np.ndarray  # of bool, a row for each moment and a column for each pitch
    bars: np.ndarray
    tops: np.ndarray
    bottoms: np.ndarray

    @classmethod
    def of(cls, strokes: np.ndarray) -> Self:
        opens = np.diff(strokes["time"], prepend=-np.inf) != 0
        roll = np.zeros((np.count_nonzero(opens), 128), bool)
        roll[np.cumsum(opens) - 1, strokes["pitch"]] = True
        return cls(strokes["time"][opens], roll, strokes["bar"][opens], *grams.outer_notes(strokes))

    def part(self, which: slice | np.ndarray) -> "Chords":
        return Chords(self.times[which], self.roll[which], self.bars[which], self.tops[which], self.bottoms[which])

    def loosened(self) -> "Chords":
        """With each moment that follows closely on the start of a chord taken into that chord."""
        starts = [0]
        for index, time in enumerate(self.times):
            if time - self.times[starts[-1]] > _LOOSE_S:
                starts.append(index)
        return Chords(
            self.times[starts],
            np.logical_or.reduceat(self.roll, starts),
            self.bars[starts],
            np.maximum.reduceat(self.tops, starts),
            np.minimum.reduceat(self.bottoms, starts),
        )


@dataclass(frozen=True, slots=True)
class Fit:
    piece: int
    transposition: int
    first_bar: int
    last_bar: int
    notes: int  # of what was given, those that are in the piece
    precision: float  # their share of what was given
    recall: float  # their share of the piece's notes, in the same register, along the way
    timing: float  # the share of steps that keep to the local tempo
    variety: int  # different runs of two chords among them: a trill or a repeated chord could be any piece

    @property
    def confidence(self) -> float:
        quality = self.precision * self.recall**0.5 * (0.5 + 0.5 * self.timing)
        needed = 0.28 + 2.2 / (self.variety + 1) + 0.03 * bool(self.transposition % 12)
        return float(1 / (1 + np.exp(-14 * (quality - needed))))


def strokes_played(performance: Performance) -> np.ndarray:
    """Each note takes the time of the chord that it belongs to."""
    strokes, opened, last = [], -np.inf, -np.inf
    for note in performance.notes:
        if note.onset - last > _TOGETHER_S or note.onset - opened > _WIDEST_CHORD_S:
            opened = note.onset
        last = note.onset
        strokes.append((opened, note.pitch, 0))
    return np.array(strokes, STROKE)


def identify(database: Database, strokes: np.ndarray, *, limit: int = 5, without: Collection[int] = ()) -> list[Hit]:
    """The pieces that this is surely from, the likeliest first, each at the first place that was recognised."""
    sure = [fit for fit in fits(database, strokes, without=without) if fit.confidence >= MIN_CONFIDENCE]
    return [
        Locator(database, fit.piece).at_bars(
            fit.first_bar, fit.last_bar, transposition=fit.transposition, confidence=round(fit.confidence, 3)
        )
        for fit in sure[:limit]
    ]


def fits(database: Database, strokes: np.ndarray, *, without: Collection[int] = ()) -> list[Fit]:
    """The best fit of each likely piece, good or not. A piece ranks by how well it fits all the stretches."""
    if len(strokes) < MIN_NOTES:
        return []
    by_piece = defaultdict(list)
    for given in _stretches(Chords.of(strokes)):
        for fit in _stretch_fits(database, given, without):
            by_piece[fit.piece].append(fit)
    ranked = sorted(by_piece.values(), key=lambda found: -sum(fit.confidence for fit in found))
    return [next((fit for fit in found if fit.confidence >= MIN_CONFIDENCE), found[0]) for found in ranked]


def _stretches(chords: Chords) -> Iterator[Chords]:
    count = len(chords.times)
    for start in np.linspace(0, max(count - _STRETCH, 0), min(max(round(count / _STRETCH), 1), _STRETCHES)):
        yield chords.part(slice(int(start), int(start) + _STRETCH))


def _stretch_fits(database: Database, given: Chords, without: Collection[int]) -> Iterator[Fit]:
    """Pieces are tried a round at a time, the likeliest first, until one surely fits."""
    pieces = [piece for piece in _candidates(database, given, _ROUNDS * _ROUND + len(without)) if piece not in without]
    for start in range(0, min(len(pieces), _ROUNDS * _ROUND), _ROUND):
        found = list(_round_fits(database, given, pieces[start : start + _ROUND]))
        yield from found
        if any(fit.confidence >= _SURE_CONFIDENCE for fit in found):
            return


def _candidates(database: Database, given: Chords, count: int) -> list[int]:
    """By turns, the likeliest pieces if the music is in their key, and if it is in any."""
    in_any_key, in_key = [], []
    for chords in (given, given.loosened()):
        in_any_key += grams.TOPS.words(chords.tops) + grams.BOTTOMS.words(chords.bottoms)
        for line in (chords.tops, chords.bottoms, *_hands(chords)):
            in_any_key += grams.INTERVALS.words(line % 12)
            in_key += grams.PITCH_CLASSES.words(line % 12)
    votes = grams.votes_for(database, in_any_key)
    rankings = (grams.elected(database, tally, count) for tally in (votes + grams.votes_for(database, in_key), votes))
    return [piece for piece in dict.fromkeys(chain(*zip_longest(*rankings))) if piece is not None]


def _round_fits(database: Database, given: Chords, pieces: Sequence[int]) -> Iterator[Fit]:
    trials = []
    for piece in pieces:
        row = library_index.tracks_of(database, piece, ["strokes"])
        if row and len(strokes := unpack_strokes(row["strokes"])):
            chords = Chords.of(strokes)
            trials += [(piece, shift, near) for shift, near in _placings(given, chords)]
    if not trials:
        return
    alignment = _Alignment(given, [(shift, chords) for _, shift, chords in trials])
    done = set()
    for index in np.argsort(-alignment.merits)[:12]:
        piece, shift, chords = trials[index]
        if piece not in done and (path := alignment.path(index)):
            done.add(piece)
            yield _measured(piece, shift, given, chords, path)


def _hands(chords: Chords) -> tuple[np.ndarray, np.ndarray]:
    """A guess at the tune and the bass: outer notes that are not far inside those around them."""
    ceiling = sliding_window_view(np.pad(chords.tops, 3, "edge"), 7).max(axis=1)
    floor = sliding_window_view(np.pad(chords.bottoms, 3, "edge"), 7).min(axis=1)
    return chords.tops[chords.tops > ceiling - 8], chords.bottoms[chords.bottoms < floor + 8]


def _placings(given: Chords, piece: Chords) -> Iterator[tuple[int, Chords]]:
    """Transpositions worth trying, each with the part of the piece to try it on."""
    places, shifts = [], []
    lines = [(given.tops, piece.tops, 1), (given.bottoms, piece.bottoms, 1)]
    lines += [(ours, theirs, 0) for ours, theirs in zip(_hands(given), _hands(piece), strict=True)]
    for ours, theirs, aligned in lines:
        here, there = np.nonzero(grams.TOPS.codes(ours)[:, None] == grams.TOPS.codes(theirs))
        shifts += [shift for shift, _ in set(zip((ours[here] - theirs[there]).tolist(), here.tolist(), strict=True))]
        places += there.tolist() if aligned else []
    if len(piece.times) > _NEAR and places:
        blocks = [
            block for block, _ in Counter(place // _STRETCH for place in places).most_common(_NEAR // _STRETCH // 3)
        ]
        near = np.isin(np.arange(len(piece.times)) // _STRETCH, np.add.outer(blocks, (-1, 0, 1)))
        piece = piece.part(near)
    for shift in {0, *(shift for shift, _ in Counter(shifts).most_common(1))}:
        yield shift, piece


class _Alignment:
    """The best local alignment of some chords with each of several pieces, all laid end to end."""

    def __init__(self, given: Chords, trials: Sequence[tuple[int, Chords]]) -> None:
        self.sizes = np.array([len(chords.times) + 2 for _, chords in trials])  # two walls before each
        self.starts = np.cumsum(self.sizes) - self.sizes
        gains = np.hstack([self._gains(given, shift, chords) for shift, chords in trials])
        pace = np.concatenate([np.pad(_pace(chords.times), (2, 0)) for _, chords in trials])
        self.steps = -np.minimum(abs(_pace(given.times)[:, None] - pace), 1) * np.float32(_OFFBEAT)
        self.table = np.zeros((len(gains) + 1, gains.shape[1]), np.float32)
        for row, (gain, step) in enumerate(zip(gains, self.steps, strict=True)):
            last = self.table[row]
            best = np.repeat(np.maximum(np.maximum.reduceat(last, self.starts) - _JUMP, 0), self.sizes)
            np.maximum(best, last - _STAY - np.maximum(gain, 0) * 0.7, out=best)
            np.maximum(best[1:], last[:-1] + step[1:], out=best[1:])
            np.maximum(best[2:], last[:-2] - _SKIP, out=best[2:])
            self.table[row + 1] = best + gain
        self.gains = gains
        self.merits = np.maximum.reduceat(self.table.max(axis=0), self.starts)

    @staticmethod
    def _gains(given: Chords, shift: int, piece: Chords) -> np.ndarray:
        ours = np.roll(given.roll, -shift, axis=1)
        used = ours.any(axis=0)
        right = ours[:, used].astype(np.float32) @ piece.roll[:, used].T.astype(np.float32)
        unplayed = np.minimum(piece.roll.sum(axis=1, dtype=np.float32) - right, 3)
        gains = right - _EXTRA * (ours.sum(axis=1, dtype=np.float32)[:, None] - right) - _UNPLAYED * unplayed
        return np.hstack((np.full((len(gains), 2), -1e4, np.float32), gains))

    def path(self, trial: int) -> list[tuple[int, int]]:
        """Pairs of a given chord and a chord of the piece."""
        span = slice(self.starts[trial], self.starts[trial] + self.sizes[trial])
        table, gains, steps = self.table[:, span], self.gains[:, span], self.steps[:, span]
        row, column = map(int, np.unravel_index(table.argmax(), table.shape))
        path = []
        while row > 0:
            row -= 1
            path.append((row, column - 2))
            last = table[row]
            merit, _, column = max(
                (last[column - 1] + steps[row, column], 3, column - 1),
                (last[column] - _STAY - max(gains[row, column], 0) * 0.7, 2, column),
                (last[column - 2] - _SKIP, 1, column - 2),
                (last.max() - _JUMP, 0, int(last.argmax())),
            )
            if merit <= 0:
                break
        return path[::-1]


def _pace(times: np.ndarray) -> np.ndarray:
    """How each step compares with the one before, in doublings."""
    steps = np.log2(np.maximum(np.diff(times), 1e-3))
    return np.concatenate((np.zeros(2), np.diff(steps)))[: len(times)].astype(np.float32)


def _measured(piece: int, shift: int, given: Chords, chords: Chords, path: Sequence[tuple[int, int]]) -> Fit:
    ours = np.roll(given.roll, -shift, axis=1)
    rows, columns = np.array(path).T
    hops = np.diff(columns, prepend=columns[0] - 1)
    visits = np.flatnonzero(hops)  # a chord of the piece may have been played as several
    right = np.logical_or.reduceat(ours[rows], visits) & chords.roll[columns[visits]]
    pitches = np.flatnonzero(ours.any(axis=0))
    passed = np.concatenate((columns[visits], columns[hops == 2] - 1))
    written = chords.roll[passed, pitches[0] : pitches[-1] + 1].sum()
    found = visits[right.any(axis=1)]
    jumps = np.flatnonzero((hops < 0) | (hops > 2))
    notes = int(right.sum())
    shapes = [row.tobytes() for row in right]
    return Fit(
        piece,
        shift,
        int(chords.bars[columns[0]]),
        int(chords.bars[columns].max()),
        notes,
        max(notes - 2 * len(jumps), 0) / int(ours.sum()),
        notes / max(int(written), 1),
        _timing(given.times[rows[found]], chords.times[columns[found]]),
        len(set(pairwise(shapes))),
    )


def _timing(played: np.ndarray, written: np.ndarray) -> float:
    onward = np.diff(written) > 0
    paces = np.log2(np.diff(played)[onward] / np.diff(written)[onward])
    if len(paces) < 3:
        return 0.0
    usual = np.median(sliding_window_view(np.pad(paces, 4, "reflect"), 9), axis=1)
    return float(np.mean(abs(paces - usual) < 0.6))
