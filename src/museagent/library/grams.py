"""Short runs of notes as index words. The index only proposes pieces; `matching` decides."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import islice, pairwise
from math import log
from operator import mul
from typing import Any

import numpy as np

from museagent.library.codes import fifths_of
from museagent.library.tracks import Layout, Tracks, unpack_strokes
from museagent.store import library_index
from museagent.store.library import Database

ANY = -1  # in a run of symbols: exactly one, of any value
BREAK = -2  # no gram may cross it

_WEIGHTS = (1, 263, 69_191, 371_773, 785_107)
_MODULUS = 1_048_573  # the largest prime that four digits hold
_DIGITS = np.frombuffer(b"abcdefghijklmnopqrstuvwxyz012345", np.uint8)
_DEGREES = np.array([4 * fifths_of(code) % 7 for code in range(256)])
_MOST_HOLDERS = 3000  # a commoner gram gets no vote
_VOTED_TRACKS = 3000
_ENOUGH_GRAMS = 2


@dataclass(frozen=True, slots=True)
class Family:
    letter: str
    size: int
    alphabet: int = 0  # how many symbols there are, if few enough to try them all for an unknown one
    relative: bool = False  # made of the steps between symbols, so the same in every key

    def codes(self, symbols: np.ndarray) -> np.ndarray:
        """A number for each whole run of `size` symbols."""
        symbols, count = symbols.astype(np.int64), max(len(symbols) - self.size + 1, 0)
        columns = [symbols[offset : offset + count] for offset in range(self.size)]
        return self.hashed(columns)[reduce(np.bitwise_or, columns) >= 0]

    def hashed(self, columns: Sequence[Any]) -> np.ndarray:
        """From the first symbol of each run, the second of each, and so on."""
        if self.relative:
            columns = [(second - first) % (self.alphabet or 256) for first, second in pairwise(columns)]
        return np.asarray(sum(map(mul, columns, _WEIGHTS))) % _MODULUS

    def text(self, codes: np.ndarray) -> str:
        codes = np.sort(codes)
        distinct = codes[np.diff(codes, prepend=-1) > 0]
        letters = np.full((len(distinct), 6), ord(" "), np.uint8)
        letters[:, 0] = ord(self.letter)
        for place in range(4):
            letters[:, 4 - place] = _DIGITS[distinct >> 5 * place & 31]
        return letters.tobytes().decode()

    def words(self, symbols: Sequence[int] | np.ndarray) -> list[str]:
        return self.text(self.codes(np.asarray(symbols))).split()


PITCH_CLASSES = Family("p", 4, 12)
INTERVALS = Family("i", 5, 12, relative=True)
DEGREES = Family("d", 5, 7)
DURATIONS = Family("r", 5)
CHORDS = Family("c", 3)
NUMERALS = Family("n", 3)
TOPS = Family("t", 4, relative=True)  # the highest note struck at each moment
BOTTOMS = Family("b", 4, relative=True)

Run = tuple[Family, tuple[int, ...]]


def index_text(tracks: Tracks) -> str:
    """Everything that the index holds about a piece."""
    duration, chord, numeral = (_symbols(column) for column in (tracks.duration, tracks.chord, tracks.numeral))
    tops, bottoms = outer_notes(unpack_strokes(tracks.strokes))
    runs = (DURATIONS, duration), (CHORDS, chord // 2), (NUMERALS, numeral // 2), (TOPS, tops), (BOTTOMS, bottoms)
    signs = sorted({word for word, _, _ in Layout.unpacked(tracks.layout).signs})
    return melodic_text(tracks) + _text(runs) + " ".join(signs)


def melodic_text(tracks: Tracks) -> str:
    """The part of `index_text` that depends on the pitches of the lines."""
    pitch = _symbols(tracks.pitch)
    classes = np.where(pitch > 0, pitch % 12, BREAK)
    degrees = np.where(pitch > 0, _DEGREES[_symbols(tracks.degree)], BREAK)
    return _text(((PITCH_CLASSES, classes), (INTERVALS, classes), (DEGREES, degrees)))


def _symbols(column: bytes) -> np.ndarray:
    values = np.frombuffer(column, np.uint8).astype(np.int64)
    return np.where(values, values, BREAK)


def _text(runs: Iterable[tuple[Family, np.ndarray]]) -> str:
    return "".join(family.text(family.codes(symbols)) for family, symbols in runs)


def outer_notes(strokes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The highest and the lowest pitch at each moment."""
    if not len(strokes):
        return np.empty(0, np.int64), np.empty(0, np.int64)
    starts = np.flatnonzero(np.diff(strokes["time"], prepend=-np.inf))
    pitches = strokes["pitch"].astype(np.int64)
    return np.maximum.reduceat(pitches, starts), np.minimum.reduceat(pitches, starts)


def exact_expression(runs: Iterable[Run]) -> str:
    """What every piece that has these runs satisfies; empty if they are too short to tell."""
    return " AND ".join(sorted(_wanted(runs)))


def near_expression(runs: Sequence[Run]) -> str:
    """Likewise for the runs with one symbol wrong, missing or extra."""
    variants = set()
    for at in range(len(runs[0][1]) if runs else 0):
        for middle, resume in (((ANY,), at + 1), ((), at + 1), ((ANY,), at)):
            variants.add(_wanted((f, (*run[:at], *middle, *run[resume:])) for f, run in runs))
    loosest = [" AND ".join(sorted(one)) for one in variants if not any(other < one for other in variants)]
    return " OR ".join(f"({variant})" for variant in sorted(loosest)) if all(loosest) else ""


def most_alike(database: Database, words: Iterable[str], count: int) -> list[int]:
    """The pieces that hold most of these grams, a rare gram and a short piece counting for more."""
    return elected(database, votes_for(database, words), count)


def votes_for(database: Database, words: Iterable[str]) -> Counter[int]:
    """By the id of a track. Tallies can be added."""
    total = library_index.track_count(database)
    votes: Counter[int] = Counter()
    for word in set(words):
        holders = library_index.holders(database, word, _MOST_HOLDERS)
        if 0 < len(holders) < _MOST_HOLDERS:
            weight = round(1000 * log(1 + total / len(holders)))
            for track in holders:
                votes[track] += weight
    return votes


def elected(database: Database, votes: Counter[int], count: int) -> list[int]:
    rows = library_index.track_sizes(database, [track for track, _ in votes.most_common(_VOTED_TRACKS)])
    rows.sort(key=lambda row: -votes[row["id"]] / (row["size"] + 500) ** 0.3)
    return [row["piece"] for row in rows[:count]]


def _wanted(runs: Iterable[Run]) -> frozenset[str]:
    """Whole grams. Those with an unknown symbol are slow to look up, so they only make up for too few."""
    runs = list(runs)
    whole = {word for family, symbols in runs for word in family.words(symbols)}
    partial = (clause for family, symbols in runs for clause in _with_one_unknown(family, symbols))
    return frozenset((*whole, *islice(partial, max(_ENOUGH_GRAMS - len(whole), 0))))


def _with_one_unknown(family: Family, symbols: tuple[int, ...]) -> Iterator[str]:
    for start in range(len(symbols) - family.size + 1) if family.alphabet else ():
        window = symbols[start : start + family.size]
        if BREAK not in window and window.count(ANY) == 1 and window.index(ANY) not in (0, family.size - 1):
            columns = [np.arange(family.alphabet) if symbol == ANY else symbol for symbol in window]
            yield "(" + " OR ".join(family.text(family.hashed(columns)).split()) + ")"
