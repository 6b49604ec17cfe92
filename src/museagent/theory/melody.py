"""The melody: which notes it is, how it moves, and its motifs."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from statistics import mean

from museagent.score import Score
from museagent.score.lines import skyline
from museagent.score.lookup import TimedNote, struck_notes
from museagent.theory.intervals import Interval

MOTIF_LENGTHS = range(4, 13)  # in notes
_REGISTERS = ((48, "low"), (58, "lower-middle"), (71, "middle"), (77, "upper-middle"))


@dataclass(frozen=True, slots=True)
class Motif:
    """A figure that comes back with the same rhythm and shape, at any pitch."""

    statements: tuple[tuple[TimedNote, ...], ...]

    @property
    def notes(self) -> tuple[TimedNote, ...]:
        return self.statements[0]


def melody_of(score: Score) -> tuple[TimedNote, ...]:
    """In each bar, the top line of the highest staff that has notes."""
    notes = struck_notes(score)
    leading: dict[int, int] = {}
    for timed in notes:
        leading[timed.bar_index] = min(leading.get(timed.bar_index, timed.chord.staff), timed.chord.staff)
    return skyline(timed for timed in notes if timed.chord.staff == leading[timed.bar_index])


def tune_of(melody: Sequence[TimedNote]) -> tuple[TimedNote, ...]:
    """The melody less its introduction and interludes, if it is sung."""
    sung = {timed.chord.staff for timed in melody if timed.chord.lyrics}
    return tuple(timed for timed in melody if timed.chord.staff in sung or not sung)


def find_motifs(line: Sequence[TimedNote], *, limit: int = 3) -> list[Motif]:
    """Recurring figures that share no notes. Those that cover most, come early and have a rhythm of their own lead."""
    moves = [_move(a, b) for a, b in pairwise(line)]
    places: dict[tuple, list[int]] = defaultdict(list)
    for length in MOTIF_LENGTHS:
        for start in range(len(line) - length + 1):
            found = places[tuple(moves[start : start + length - 1])]
            if not found or start >= found[-1] + length:
                found.append(start)

    def merit(shape: tuple) -> float:
        starts = places[shape]
        character = len({time for _, time in shape}) ** 0.5 * min(len({step for step, _ in shape}), 3) ** 0.5
        opening = 4 if starts[0] == 0 else 1 / (1 + starts[0] / 100)
        return len(starts) ** 0.6 * len(shape) ** 0.6 * character * opening

    motifs: list[Motif] = []
    used: set[int] = set()
    for shape in sorted((shape for shape, starts in places.items() if len(starts) > 1), key=merit, reverse=True):
        spans = [range(start, start + len(shape) + 1) for start in places[shape]]
        if len(motifs) < limit and not any(used.intersection(span) for span in spans):
            used.update(*spans)
            motifs.append(Motif(tuple(tuple(line[index] for index in span) for span in spans)))
    return motifs


def find_sequences(line: Sequence[TimedNote]) -> list[Motif]:
    """Figures that are repeated at once at another pitch."""
    moves = [_move(a, b) for a, b in pairwise(line)]
    found, start = [], 0
    while start < len(line):
        for length in range(16, 2, -1):
            shape = moves[start : start + length - 1]
            starts = [start]
            while (
                (after := starts[-1] + length) + length <= len(line)
                and moves[after : after + length - 1] == shape
                and (line[after].sounding.diatonic - line[starts[-1]].sounding.diatonic) % 7
            ):
                starts.append(after)
            plain_run = len({step for step, _ in moves[start : start + length]}) == 1
            if len(starts) > (1 if length > 3 else 2) and not plain_run:
                found.append(Motif(tuple(tuple(line[first : first + length]) for first in starts)))
                start = starts[-1] + length - 1
                break
        start += 1
    return found


def contour(line: Sequence[TimedNote]) -> str:
    """`ascending`, `descending`, `arch`, `inverted arch`, `undulating` or `static`."""
    keys = [timed.sounding.midi for timed in line]
    third = max(len(keys) // 3, 1)
    start, middle, end = mean(keys[:third]), mean(keys[third:-third] or keys), mean(keys[-third:])
    if max(keys) - min(keys) <= 2 and keys[0] == keys[-1]:
        return "static"
    if middle > max(start, end) + 1 or middle < min(start, end) - 1:
        return "arch" if middle > start else "inverted arch"
    return "undulating" if abs(end - start) < 2 else "ascending" if end > start else "descending"


def motion_shares(line: Sequence[TimedNote]) -> dict[str, float]:
    """The shares of `repeated notes`, `stepwise motion` and `leaps`, the largest first."""
    sizes = [abs(b.sounding.diatonic - a.sounding.diatonic) for a, b in pairwise(line)]
    kinds = Counter(("repeated notes", "stepwise motion", "leaps")[min(size, 2)] for size in sizes)
    return {kind: count / len(sizes) for kind, count in kinds.most_common()}


def features(line: Sequence[TimedNote]) -> list[str]:
    """What stands out in a figure."""
    found = [kind for kind, share in motion_shares(line).items() if share >= 0.25]
    intervals = [Interval.between(a.sounding, b.sounding) for a, b in pairwise(line)]
    tests = {
        "a broken chord": any({a.steps, b.steps} <= {2, 3} for a, b in pairwise(intervals)),
        "chromatic steps": any(interval.short == "A1" for interval in intervals),
        "dotted rhythm": any(timed.chord.dots for timed in line[:-1]),
        "tuplets": any(timed.chord.tuplet for timed in line),
        "even notes": len({timed.duration for timed in line[:-1]}) == 1,
        "ornaments": any(timed.chord.ornaments for timed in line),
    }
    return found + [name for name, present in tests.items() if present]


def register(line: Sequence[TimedNote]) -> str:
    height = mean(timed.sounding.midi for timed in line)
    return next((name for limit, name in _REGISTERS if height < limit), "high")


def _move(first: TimedNote, second: TimedNote) -> tuple[int, Fraction]:
    return second.sounding.diatonic - first.sounding.diatonic, second.start - first.start
