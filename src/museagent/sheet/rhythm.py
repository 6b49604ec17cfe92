"""Searches for the likeliest reading of a bar that is valid music: each event's value, onset and voice.

Events are taken from left to right. Each either continues a voice where that ends, or enters as a new one at a moment
that the bar already has. The network's views on values and neighbours are costs; so are breaches of the rules.
"""

from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from math import gcd
from operator import itemgetter
from typing import NamedTuple

from museagent.score import Meter
from museagent.sheet.beam_groups import beam_groups, duplets, in_threes, odd_tuplets
from museagent.sheet.events import cost_of
from museagent.sheet.written import Event

TICKS = 2**7 * 3**2 * 5 * 7  # in a quarter note
_ODD = 3**2 * 5 * 7  # a moment outside all tuplets is a multiple of this
PLAIN = (1, 1)

_ENTRY = 2.2  # a voice enters in mid-bar with no rest before it
_SILENT_STAFF = 2.5  # more, if that leaves its staff empty
_EXIT = 1.5  # a voice stops early
_DISORDER = 7.0  # an event does not come after those to its left
_OVERFULL = 7.0
_SYNCOPATION = 1.2
_UNEVEN_BEAM = 0.6  # the value changes under a beam
_BROKEN_TUPLET = 6.0
_UNMARKED_TRIPLET = 3.0
_BUDGET = 360  # readings kept over a whole bar, which bounds the time that a crowded one takes
_EFFORTS = ((4, 4.0), (14, 9.0))  # readings kept at each step, and how much dearer than the best they may be


class Step(NamedTuple):
    """What one event turned out to be. With no ticks it is a grace note or, with no value either, nothing."""

    onset: int = 0
    ticks: int = 0
    value: Fraction | None = None
    dots: int = 0
    ratio: tuple[int, int] = PLAIN
    after: int | None = None  # the event that it follows in its voice

    @property
    def end(self) -> int:
        return self.onset + self.ticks


@dataclass(frozen=True, slots=True)
class Rhythm:
    steps: tuple[Step, ...]
    cost: float
    length: int


class _Reading(NamedTuple):
    cost: float
    steps: tuple[Step, ...]
    tails: dict[int, int]  # the events that a voice may still go on from, and when they end
    busy: dict[int, int]  # until when each staff has something


class _Option(NamedTuple):
    cost: float
    ratio_cost: float
    ticks: int
    value: Fraction
    dots: int
    ratio: tuple[int, int]
    grid: int  # unless syncopated, it starts on a multiple of this


class _Links(NamedTuple):
    follow: list[float]  # the cost of following each earlier event
    alone: float  # of following none
    beside: list[tuple[int, float, float, float]]  # an earlier event; the costs of starting before, with and after it


class RhythmSearch:
    """One bar's events, ready to be read under any meter."""

    def __init__(self, events: list[Event]) -> None:
        self._events = events
        self._groups = beam_groups(events)
        suggested = odd_tuplets(events, self._groups)
        self._options = [_options(event, suggested.get(index)) for index, event in enumerate(events)]
        self._links = [_links(events, index) for index in range(len(events))]

    def solve(self, meter: Meter | None, *, short_cost: float = 6.0, triplets: float = 0.0) -> Rhythm:
        """`triplets` is how usual they have been of late, from 0 to 1.

        Unmarked triplets show only at the end of a bar, too late for a narrow search. So there is a second search,
        which assumes that notes beamed in threes are triplets, and pays for that once.
        """
        best = Rhythm((), float("inf"), 0)
        length = int(meter.length * TICKS) if meter else None
        compound = meter is not None and (meter.is_compound or (meter.beats, meter.unit) == (3, 8))
        dotted_beat = Fraction(12, meter.unit) if meter and compound else None
        threes = in_threes(self._events, self._groups, dotted_beat)
        options = list(self._options)
        for index, ratio in duplets(self._events, self._groups, dotted_beat).items() if dotted_beat else ():
            options[index] = _options(self._events[index], ratio)
        triplets *= bool(threes) or not compound
        assumptions = [False, True][:: -1 if triplets > 0.7 else 1] if length and threes else [False]
        for (width, margin), assumed in product(_EFFORTS if length else _EFFORTS[:1], assumptions):
            width = max(min(width, _BUDGET // (len(self._events) + 1)), 2)
            readings = [_Reading(_UNMARKED_TRIPLET * (1 - 0.9 * triplets) * assumed, (), {}, {})]
            for index in range(len(self._events)):
                usual = None if assumed and index in threes else max(triplets, 0.7 * assumed)
                readings = self._kept(self._moves(readings, index, options[index], length, usual, margin), index, width)
            finished = (_finish(reading, length, short_cost) for reading in readings)
            best = min(best, *finished, key=lambda rhythm: rhythm.cost)
            if best.cost < 3 + 0.1 * len(self._events) and best.length == length:
                break
        return best

    def _moves(
        self,
        readings: list[_Reading],
        index: int,
        options: list[_Option],
        length: int | None,
        triplets: float | None,
        margin: float,
    ) -> list[tuple[float, _Reading, Step]]:
        """Every affordable way to add one event to a reading, cheapest first."""
        event = self._events[index]
        moves = []
        limit = float("inf")
        value, dots, _ = event.values[0]
        timeless = ((event.grace_cost, Step(value=value, dots=dots)), (event.absent_cost, Step()))
        for reading in readings:
            if reading.cost > limit:
                break
            for cost, onset, after in _entrances(reading, event.staff, self._links[index]):
                if cost > limit:
                    break
                if after is not None and onset % _ODD and (self._events[after].beam, event.beam) == ("end", "begin"):
                    cost += _BROKEN_TUPLET / 2
                last = None if after is None else reading.steps[after]
                beamed = after is not None and event.beamed.get(after, 0) > 0.5
                for option in options:
                    if cost + option.cost > limit:
                        break
                    total = cost + option.cost + _ratio_cost(option, onset, last and last.ratio, triplets, beamed)
                    if beamed and last and last.ticks != option.ticks and not (last.dots or option.dots):
                        total += _UNEVEN_BEAM
                    if onset % option.grid:
                        total += _SYNCOPATION
                    if length and onset + option.ticks > length:
                        total += _OVERFULL if onset <= length else 1.5
                    if total < limit:
                        if total + margin < limit:
                            limit = total + margin
                        moves.append((total, reading, Step(onset, *option[2:6], after)))
            moves += [(reading.cost + cost, reading, step) for cost, step in timeless if cost < 8]
        moves.sort(key=itemgetter(0))
        return [move for move in moves if move[0] <= moves[0][0] + margin]

    def _kept(self, moves: list[tuple[float, _Reading, Step]], index: int, width: int) -> list[_Reading]:
        """The cheapest readings that leave different futures open."""
        staff = self._events[index].staff
        kept: dict[tuple[object, ...], _Reading] = {}
        for cost, (_, steps, tails, busy), step in moves[: 3 * width]:
            if step.ticks:
                tails = {tail: end for tail, end in tails.items() if tail != step.after and end >= step.onset}
                tails[index] = step.end
                busy = busy | {staff: max(busy.get(staff, 0), step.end)}
            kept.setdefault(
                (step.onset, step.ratio, *sorted(tails.values())), _Reading(cost, (*steps, step), tails, busy)
            )
            if len(kept) == width:
                break
        return list(kept.values())


def _options(event: Event, suggested: tuple[int, int] | None) -> list[_Option]:
    options = []
    ratios = dict(event.tuplets)
    if suggested:  # each note of a duplet pays, where other tuplets are paid for once
        ratios[suggested] = min(ratios.get(suggested, 9), 2 / suggested[0] if suggested[1] == 3 else 3)
    for value, dots, cost in event.values:
        plain = value.numerator * TICKS // value.denominator
        for (actual, normal), ratio_cost in ratios.items():
            ticks, rest = divmod(plain * (2 ** (dots + 1) - 1) * normal, 2**dots * actual)
            if not rest and (
                ratio_cost < 2 or (actual, normal) in (PLAIN, suggested) or (actual == 3 and plain <= TICKS)
            ):
                unit = plain * normal // actual
                grid = unit if unit <= TICKS // 2 else gcd(unit, TICKS // 2 if actual == 1 else TICKS)
                options.append(
                    _Option(cost + event.counted_cost, ratio_cost, ticks, value, dots, (actual, normal), grid)
                )
    return options


def _ratio_cost(
    option: _Option, onset: int, last_ratio: tuple[int, int] | None, triplets: float | None, beamed: bool
) -> float:
    """A tuplet is paid for where it starts, and must then be finished. With `triplets` None, they are assumed."""
    if onset % _ODD:
        goes_on = option.ratio == last_ratio if last_ratio else option.ratio != PLAIN
        return min(0.1 * option.ratio_cost, 0.25) * (triplets is not None) if goes_on else _BROKEN_TUPLET
    if option.ratio != (3, 2):
        weight = 0.25 if beamed and last_ratio == option.ratio else 0.7  # views of one beam's notes err together
        return 0.8 if triplets is None and option.ratio == PLAIN else min(weight * option.ratio_cost, 5)
    off_beat = 3 * bool(onset % (3 * option.grid) and onset % TICKS)
    if triplets is None:
        return off_beat
    usual = max(triplets, 0.6 * (last_ratio == option.ratio))
    return min(0.5 + 0.8 * option.ratio_cost, 1.5 * _UNMARKED_TRIPLET) * (1 - 0.75 * usual) + off_beat


def _links(events: list[Event], index: int) -> _Links:
    event = events[index]
    follow, beside, strongest = [], [], 0.0
    for at, earlier in enumerate(events[:index]):
        gap = event.x - earlier.x
        same_way = not (earlier.stem and event.stem) or earlier.stem == event.stem
        guess = (0.5 if same_way else 0.15) if earlier.staff == event.staff else 0.01
        odds = 0.9 * event.follows[at] + 0.1 * guess if at in event.follows else guess
        if event.beam in ("continue", "end") and event.beamed.get(at, 0) > 0.5:
            odds, strongest = max(odds, 0.7), max(strongest, event.beamed[at])
        follow.append(min(0.7 * cost_of(odds), 4) + (6 if gap < 0.5 else 0))
        if index - at <= 6 or gap < 3:
            by_eye = 0.97 if gap < 0.45 else 0.6 if gap < 0.8 else 0.25 if gap < 1.7 else 0.02 if gap < 3 else 0.002
            odds = 0.85 * event.together[at] + 0.15 * by_eye if at in event.together else by_eye
            same, other = 0.7 * cost_of(odds), 0.7 * cost_of(1 - odds)
            least = min(same, other)
            beside.append((at, other - least + (_DISORDER if gap > 1.2 else 1 + 2 * gap), same - least, other - least))
    return _Links(follow, 4 * strongest, beside)


def _entrances(reading: _Reading, staff: int, links: _Links) -> list[tuple[float, int, int | None]]:
    """The costs, onsets and predecessors with which an event could begin, cheapest first."""
    steps, tails = reading.steps, reading.tails
    beside = [(steps[at].onset, before, level, later) for at, before, level, later in links.beside if steps[at].ticks]
    busy_until = reading.busy.get(staff, 0)
    found: list[tuple[float, int, int | None]] = []
    for onset in {*(other[0] for other in beside[-3:]), *tails.values(), 0}:
        order = 0.0
        for other, before, level, later in beside:
            order += before if onset < other else level if onset == other else later
        cost = reading.cost + min(order, 11)
        for end in tails.values():
            if end < onset:
                cost += _exit_cost(end)
        found.append(
            (cost + links.alone + (_ENTRY + _SILENT_STAFF * (busy_until < onset) if onset else 0), onset, None)
        )
        found += [(cost + links.follow[tail], onset, tail) for tail, end in tails.items() if end == onset]
    return sorted(found, key=itemgetter(0))


def _exit_cost(end: int) -> float:
    return _EXIT + _BROKEN_TUPLET / 2 if end % _ODD else _EXIT


def _finish(reading: _Reading, length: int | None, short_cost: float) -> Rhythm:
    reached = max(reading.busy.values(), default=length or 0)
    cost = reading.cost + sum(_exit_cost(end) for end in reading.tails.values() if end < reached)
    cost += _SILENT_STAFF * sum(end < reached for end in reading.busy.values()) + _BROKEN_TUPLET * bool(reached % _ODD)
    return Rhythm(reading.steps, cost + (short_cost if length and reached < length else 0), reached)
