"""Finding a pattern in the columns of `tracks`, with some notes wrong, missing or extra.

A match with n errors has one of the pattern's n + 1 blocks intact, which a few passes over the bytes reveal. The places
near those then advance together, one step of the pattern at a time.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from museagent.library.grams import Run
from museagent.library.tracks import DOUBTED

ERROR = 64  # the cost of an error; one more if the reader was sure of the note
_PADDING = 4
_FEW = 0.02  # of the places
_IN_A_ROW = 3  # errors


@dataclass(frozen=True, slots=True)
class Step:
    """One note or chord of a pattern."""

    allowed: Mapping[str, frozenset[int]] = field(default_factory=dict)  # by column
    heights: Mapping[str, int] = field(default_factory=dict)  # by column; only differences within a `phrase` count
    phrase: int = 0
    direction: int | None = None  # of the pitch from the last step: -1, 0 or 1
    skips: range = range(1)  # how many notes may lie between the last step and this


@dataclass(frozen=True, slots=True)
class Pattern:
    steps: tuple[Step, ...]
    runs: tuple[Run, ...] = ()  # for the index, all of one length

    @property
    def columns(self) -> list[str]:
        """Those that it reads. The first shows where lines end."""
        used = {column for step in self.steps for column in (*step.allowed, *step.heights)}
        return sorted(used) if self.is_harmonic else ["pitch", *sorted(used - {"pitch"})]

    @property
    def has_gaps(self) -> bool:
        return any(step.skips != range(1) for step in self.steps[1:])

    @property
    def is_harmonic(self) -> bool:
        return any("chord" in step.allowed or "numeral" in step.allowed for step in self.steps)


class Matches(NamedTuple):
    """Parallel arrays: the positions of each match's first and last note, and its cost."""

    first: np.ndarray
    last: np.ndarray
    cost: np.ndarray

    def chosen(self, which: np.ndarray | slice) -> "Matches":
        return Matches(self.first[which], self.last[which], self.cost[which])


def find(pattern: Pattern, columns: Mapping[str, bytes], errors: int) -> Matches:
    """The cheapest match that ends at each place, in order of place."""
    return _Finder(pattern, columns, errors).run()


def distinct(matches: Matches) -> Matches:
    """Without those that overlap a better or an earlier one, the best first."""
    kept: list[int] = []
    taken: set[int] = set()
    for index in np.lexsort((matches.first, matches.cost)):
        span = range(matches.first[index], matches.last[index] + 1)
        if taken.isdisjoint(span):
            kept.append(index)
            taken.update(span)
    return matches.chosen(np.array(kept, np.intp))


class _Finder:
    def __init__(self, pattern: Pattern, columns: Mapping[str, bytes], errors: int) -> None:
        self.steps, self.has_gaps, self.errors = pattern.steps, pattern.has_gaps, errors
        self.in_a_row = min(errors, _IN_A_ROW)
        self.limit = (errors + 1) * ERROR
        padding = bytes(_PADDING + errors + sum(step.skips.stop for step in self.steps))
        self.columns = {name: np.frombuffer(data + padding, np.uint8) for name, data in columns.items()}
        self.line = self.columns[pattern.columns[0]]

    def run(self) -> Matches:
        if not (self.has_gaps or self.errors):
            places = self._intact(range(len(self.steps)))
            return Matches(places, places + len(self.steps) - 1, np.zeros_like(places))
        reached: list[Matches] = []
        starts = np.flatnonzero(self.line > 0 if self.has_gaps else (self.line > 0) & self._near_a_block())
        for index in range(len(self.steps)):
            reached.append(_cheapest([*self._openings(index, starts), *self._arrivals(index, reached)]))
        endings = [reached[-1]]
        for dropped in range(1, self.errors + 1):
            matches = reached[-1 - dropped]
            ending = matches._replace(cost=matches.cost + dropped * self._price(matches.last + 1))
            endings.append(ending.chosen(ending.cost < self.limit))
        return _cheapest(endings)

    def _intact(self, block: range) -> np.ndarray:
        """The places from which these steps follow with no error. Whole columns are compared until few are left."""
        size, steps = len(self.line) - len(block), enumerate(block)
        fits = np.ones(size, bool)
        for offset, index in steps:
            fits &= self._fits(
                index, slice(offset, offset + size), slice(offset - 1, offset - 1 + size) if offset else None
            )
            if np.count_nonzero(fits) < _FEW * size:
                break
        places = np.flatnonzero(fits)
        for offset, index in steps:
            if len(places):
                places = places[self._fits(index, places + offset, places + (offset - 1))]
        return places

    def _fits(self, index: int, here: np.ndarray | slice, last: np.ndarray | slice | None) -> np.ndarray:
        """Whether the notes `here` fit a step, where those at `last` are the step before."""
        step, before = self.steps[index], self.steps[index - 1]
        fits = self.line[here] > 0
        for name, values in step.allowed.items():
            found = self.columns[name][here]
            fits &= found == min(values) if len(values) == 1 else _among(values, found)
        if last is not None:
            for name, height in step.heights.items() if step.phrase == before.phrase else ():
                fits &= self.columns[name][here] - self.columns[name][last] == (height - before.heights[name]) % 256
            if step.direction is not None:
                fits &= (np.less, np.equal, np.greater)[step.direction + 1](self.line[here], self.line[last])
        return fits

    def _near_a_block(self) -> np.ndarray:
        """For each place, whether a match that starts there could have a block intact."""
        near = np.zeros(len(self.line), bool)
        edges = [len(self.steps) * index // (self.errors + 1) for index in range(self.errors + 2)]
        for start, stop in pairwise(edges):
            intact = self._intact(range(start, stop))
            for shift in range(max(start - self.errors, 0), start + self.errors + 1):
                near[intact[intact >= shift] - shift] = True
        return near

    def _openings(self, index: int, places: np.ndarray) -> Iterator[Matches]:
        """Matches that start at this step, having lost those before it."""
        if index <= self.errors:
            for name, values in self.steps[index].allowed.items():
                places = places[_among(values, self.columns[name].take(places))]
            yield Matches(places, places, index * self._price(places - 1) if index else np.zeros_like(places))

    def _arrivals(self, index: int, reached: list[Matches]) -> Iterator[Matches]:
        for earlier in range(max(0, index - 1 - self.in_a_row), index):
            lost = index - earlier - 1  # steps passed over
            between = [step.skips for step in self.steps[earlier + 1 : index + 1]]
            fewest, most = sum(skips.start for skips in between), sum(skips[-1] for skips in between)
            for passed in range(fewest, most + self.in_a_row + 1):  # notes passed over
                errors = max(lost, passed - most)
                matches = reached[earlier]
                if errors:
                    matches = matches.chosen(matches.cost + errors * ERROR < self.limit)
                if len(matches.last):
                    yield self._advanced(matches, earlier, index, passed + 1, errors)

    def _advanced(self, matches: Matches, earlier: int, index: int, distance: int, errors: int) -> Matches:
        before, step = self.steps[earlier], self.steps[index]
        here, there = matches.last, matches.last + distance
        fits = np.ones(len(here), bool)
        for name, values in step.allowed.items():
            fits &= _among(values, self.columns[name].take(there))
        for name, height in step.heights.items() if step.phrase == before.phrase else ():
            column = self.columns[name]
            fits &= column.take(there) - column.take(here) == (height - before.heights[name]) % 256
        if step.direction is not None and not errors:
            fits &= np.sign(self.line[there].astype(np.int16) - self.line[there - 1]) == step.direction
        matches = matches.chosen(np.flatnonzero(fits))
        for offset in range(1, distance + 1):
            matches = matches.chosen(self.line[matches.last + offset] > 0)
        cost = matches.cost + errors * self._price(matches.last + 1) if errors else matches.cost
        return Matches(matches.first, matches.last + distance, cost)

    def _price(self, places: np.ndarray) -> np.ndarray:
        doubt = self.columns.get("doubt")
        return ERROR + (np.ones_like(places) if doubt is None else doubt[places] != DOUBTED)


def _among(values: frozenset[int], codes: np.ndarray) -> np.ndarray:
    """Like `np.isin`, and several times as fast as NumPy's look-ups, which widen each byte first."""
    return np.frombuffer(codes.tobytes().translate(_table(values)), bool)


@lru_cache(maxsize=1024)
def _table(values: frozenset[int]) -> bytes:
    return bytes(code in values for code in range(256))


def _cheapest(groups: list[Matches]) -> Matches:
    groups = [group for group in groups if len(group.last)]
    if len(groups) <= 1:
        return groups[0] if groups else Matches(*np.empty((3, 0), np.intp))
    matches = Matches(*map(np.concatenate, zip(*groups, strict=True)))
    order = np.argsort(matches.last * 2**12 + matches.cost, kind="stable")
    return matches.chosen(order[np.diff(matches.last[order], prepend=-1) > 0])
