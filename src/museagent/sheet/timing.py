"""Gives every bar its meter and rhythm. A meter that the bars contradict was misread or never printed."""

from collections import Counter
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import takewhile

from museagent.score import Meter
from museagent.sheet.layout import Line
from museagent.sheet.rhythm import PLAIN, TICKS, Rhythm, RhythmSearch
from museagent.sheet.written import Event, WrittenBar

MAX_EVENTS = 400  # in one bar; the search grows faster than this does
_LOOK_AHEAD = 6
_SHORT_COST = 7.0
_LONGEST_PICKUP = 0.8  # of a bar; a longer one is more likely a full bar with a value misread
_METERS = {meter.length: meter for meter in (Meter(n, 8) for n in (3, 5, 7, 9))} | {
    Fraction(beats): Meter(beats, 4) for beats in range(2, 9)
}


@dataclass(eq=False, slots=True)
class TimedBar:
    line: Line
    written: WrittenBar
    events: list[Event]  # those that the rhythm is of
    silent: list[Event]  # rests that last the bar, whatever its length
    printed_meter: Meter | None
    may_be_short: bool = False
    meter: Meter | None = None
    rhythm: Rhythm = field(init=False)

    @property
    def is_full(self) -> bool:
        return self.meter is not None and self.rhythm.length == self.meter.length * TICKS


def time_bars(lines: list[Line]) -> list[TimedBar]:
    bars: list[TimedBar] = []
    announced = None
    for line in lines:
        for written in line.system.bars:
            bars.append(_untimed(line, written, written.meter or announced))
            announced = None
        announced = line.system.next_meter
    for index, bar in enumerate(bars):
        before = bars[index - 1].written.closes if index else "final"
        edges = {before, bar.written.opens, bar.written.closes} - {"single", ""}
        bar.may_be_short = bool(edges or bar.printed_meter) or bar is bars[-1]

    meter, reader = None, _Reader(bars[0])
    for index, bar in enumerate(bars):
        ahead = [bar, *takewhile(lambda later: not later.printed_meter, bars[index + 1 : index + _LOOK_AHEAD])]
        meter = bar.meter = _likeliest_meter(ahead, bar.printed_meter or meter, reader)
        bar.rhythm = reader.read(bar, meter)
        reader.move_past(bar)
    return bars


class _Reader:
    """Remembers the readings of the bars ahead, and how usual triplets have been."""

    def __init__(self, first: TimedBar) -> None:
        self._first, self._triplets = first, 0.0
        self._bars: dict[TimedBar, tuple[RhythmSearch, dict[Meter | None, Rhythm]]] = {}

    def read(self, bar: TimedBar, meter: Meter | None) -> Rhythm:
        if bar not in self._bars:
            self._bars[bar] = RhythmSearch(bar.events), {}
        search, found = self._bars[bar]
        if meter not in found:
            short_cost = 1.5 if bar.may_be_short else _SHORT_COST
            found[meter] = search.solve(meter, short_cost=short_cost, triplets=self._triplets)
            if bar is self._first and meter and _LONGEST_PICKUP < found[meter].length / (meter.length * TICKS) < 1:
                found[meter] = search.solve(meter, short_cost=_SHORT_COST)
        return found[meter]

    def fits(self, bar: TimedBar, meter: Meter) -> bool:
        rhythm = self.read(bar, meter)
        return rhythm.length == meter.length * TICKS and rhythm.cost < 2.5 + 0.15 * len(bar.events)

    def move_past(self, bar: TimedBar) -> None:
        del self._bars[bar]
        if bar.events:
            seen = sum(step.ratio != PLAIN for step in bar.rhythm.steps) if bar.is_full else 0
            self._triplets = max(0.7 * self._triplets, min(seen / 6, 1))


def _untimed(line: Line, written: WrittenBar, meter: Meter | None) -> TimedBar:
    events = [event for event in written.events if event.staff in line.staves][:MAX_EVENTS]
    silent = [event for event in events if _fills_bar(event, events, written)]
    kept = [event for event in events if event not in silent]
    if len(kept) < len(written.events):
        moved = {written.events.index(event): index for index, event in enumerate(kept)}
        tables = ("together", "follows", "beamed")
        kept = [
            replace(e, **{name: {moved[at]: p for at, p in getattr(e, name).items() if at in moved} for name in tables})  # type: ignore[arg-type]
            for e in kept
        ]
    return TimedBar(line, written, kept, [event for event in silent if event.absent_cost > 0.7], meter)


def _fills_bar(event: Event, events: list[Event], bar: WrittenBar) -> bool:
    if event.heads or event.values[0][0] < 2:
        return False
    others = [
        other for other in events if other.staff == event.staff and other is not event and other.absent_cost > 0.7
    ]
    whole = event.values[0][0] >= 4
    central = bool(events) and event.x > min(other.x for other in events) + 2
    return (whole and (not others or any(abs(o.x - event.x) < 3 for o in others) or central)) or (
        not others and central
    )


def _likeliest_meter(bars: list[TimedBar], meter: Meter | None, reader: _Reader) -> Meter | None:
    """The meter that these bars are most easily read in."""
    sounding = [bar for bar in bars if bar.events]

    def costs(candidate: Meter) -> list[float]:
        return [min(reader.read(bar, candidate).cost, 14) for bar in sounding]

    if meter and (others := bars[0].written.other_meters):
        unclear = {meter: 0.0} | others
        meter = min(unclear, key=lambda candidate: unclear[candidate] + 0.5 * sum(costs(candidate)))
    if meter and any(reader.fits(bar, meter) for bar in sounding[:2]):
        return meter
    lengths = Counter(Fraction(reader.read(bar, None).length, TICKS) for bar in sounding)
    rivals = [
        length
        for length, count in lengths.most_common(3)
        if length in _METERS and (meter is None or (length != meter.length and count >= 3))
    ]
    if not rivals:
        return meter
    best = min((_named(length, sounding, reader) for length in rivals), key=lambda candidate: sum(costs(candidate)))
    if meter is None:
        return best
    gains = [old - new for old, new in zip(costs(meter), costs(best), strict=True)]
    starts_here = gains[0] > 3 or bars[0].printed_meter is not None
    return best if starts_here and sum(gains) > 5 + 2.5 * len(gains) else meter


def _named(length: Fraction, bars: list[TimedBar], reader: _Reader) -> Meter:
    """Three quarters or two dotted ones? Compound time has notes on its dotted beats, and beams that start there."""
    if length not in (3, 6):
        return _METERS[length]
    votes = 0
    for bar in bars:
        for event, step in zip(bar.events, reader.read(bar, _METERS[length]).steps, strict=True):
            if step.ticks and event.beam in (None, "begin"):
                votes += (step.onset % (3 * TICKS // 2) == 0) - (step.onset % TICKS == 0)
    return Meter(2 * int(length), 8) if votes > 0 else Meter(3, 4 if length == 3 else 2)
